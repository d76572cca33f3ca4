"""This module declares the drop folder as a source."""

from kbtray.core.i18n import tr
from kbtray.features import Feature, SourceKind

DROP_FOLDER = SourceKind(
    "drop_folder", lambda: tr("Drop folder"), "kbtray.capture.files.drop_folder:DropFolder"
)

FEATURE = Feature(sources=[DROP_FOLDER])
