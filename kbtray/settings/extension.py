"""This module defines the `[extension]` table of the settings."""

from kbtray.settings.section import Section


class ExtensionSettings(Section, frozen=True):
    """These settings say how pages from the browser extension are saved."""

    public_sites: tuple[str, ...] = ()  # Pages of these sites are not marked private, even on an intranet.
