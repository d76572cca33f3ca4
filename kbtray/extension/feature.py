"""This module declares the browser extension as a source. The browser starts its host, so the engine runs nothing."""

from kbtray.core.i18n import tr
from kbtray.extension.registration.places import ExtensionPlaces
from kbtray.features import Feature, SourceKind

EXTENSION = SourceKind(
    "extension",
    lambda: tr("Browser extension"),
    needs_setup=lambda settings, folders: not ExtensionPlaces.of(folders).is_set_up,
)

FEATURE = Feature(sources=[EXTENSION])
