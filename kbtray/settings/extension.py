"""This module defines the `[extension]` table of the settings."""

from kbtray.settings.section import Section


class ExtensionSettings(Section, frozen=True):
    """These settings say how pages from the browser extension are saved."""

    # Pages of these sites are not marked private, even on an intranet. A subdomain is a site of its own.
    public_sites: tuple[str, ...] = ()
