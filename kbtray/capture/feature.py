"""This module declares the capture of links, text and files, with the clipboard as its source."""

from kbtray.core.i18n import tr
from kbtray.features import Feature, SourceKind

CLIPBOARD = SourceKind("clipboard", lambda: tr("Watch the clipboard"), is_on_by_default=True)

FEATURE = Feature(
    job_kinds="kbtray.capture.job_kinds",
    sources=[CLIPBOARD],
    schedules=["kbtray.capture.pages.stored_pages:prune_if_due"],
)
