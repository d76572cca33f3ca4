"""This module records how the last sync went. The record is in the ledger, where any process can read it."""

import msgspec

from kbtray.context import Context
from kbtray.core.i18n import tr
from kbtray.jobs.state import StateKey


class SyncReport(msgspec.Struct):
    """A SyncReport counts what one sync did, and lists the problems that remain."""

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


LAST_REPORT = StateKey("bitable_report", SyncReport, SyncReport())
SHARE_WARNINGS: StateKey[list[str]] = StateKey(
    "bitable_share_warnings", list[str], []
)  # of the last connection


def last_report(context: Context) -> SyncReport | None:
    """Return the last report, or None if the table in the settings has not been synced yet."""
    report = context.state.get(LAST_REPORT)
    return report if report.time and report.url == context.settings.bitable.url else None


def no_table() -> str:
    return tr(
        "There is no table yet. Make one on the settings page “Feishu Bitable”, or run: kbtray feishu bitable"
    )
