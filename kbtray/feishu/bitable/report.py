"""How the last sync went. It is kept in the ledger, where any process can read it."""

import msgspec

from kbtray.context import Context
from kbtray.jobs.state import StateKey


class SyncReport(msgspec.Struct):
    url: str = ""
    time: float = 0
    rows: int = 0
    rows_added: int = 0
    rows_updated: int = 0
    rows_removed: int = 0
    notes_updated: int = 0
    captured: list[str] = []  # ids of new notes
    calls: int = 0
    problems: list[str] = []

    def save(self, context: Context) -> None:
        context.state.set(_LAST_REPORT, self)


_LAST_REPORT = StateKey("bitable_report", SyncReport, SyncReport())


def last_report(context: Context) -> SyncReport | None:
    """None until the present table has been synced."""
    report = context.state.get(_LAST_REPORT)
    return report if report.time and report.url == context.settings.bitable.url else None
