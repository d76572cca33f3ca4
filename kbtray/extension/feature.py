"""This module declares the browser extension as a source. The browser starts its host, so the engine runs nothing."""

from kbtray.core.i18n import tr
from kbtray.extension.registration.places import ExtensionPlaces
from kbtray.features import Feature, SourceKind
from kbtray.settings.section import Section


class ExtensionSettings(Section, frozen=True):
    """These settings say how pages from the browser extension are saved."""

    public_sites: tuple[str, ...] = ()  # Pages of these sites are not marked private.


EXTENSION = SourceKind(
    "extension",
    lambda: tr("Browser extension"),
    needs_setup=lambda settings, folders: not ExtensionPlaces.of(folders).is_set_up,
)

FEATURE = Feature(sources=[EXTENSION], settings={"extension": ExtensionSettings})
