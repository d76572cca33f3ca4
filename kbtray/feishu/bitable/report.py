"""How the last sync went. It is kept in the ledger, where any process can read it."""

import msgspec

from kbtray.context import Context

_FACT = "bitable_report"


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
        context.ledger.remember(_FACT, msgspec.to_builtins(self))


def last_report(context: Context) -> SyncReport | None:
    """None until the present table has been synced."""
    report = msgspec.convert(context.ledger.recall(_FACT, {}), SyncReport)
    return report if report.time and report.url == context.settings.bitable.url else None
