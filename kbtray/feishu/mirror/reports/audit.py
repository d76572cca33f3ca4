"""This module searches mirrored documents for overdue work, unowned to-dos, secrets, staleness and users' patterns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime

import msgspec

from kbtray.core.i18n import tr
from kbtray.feishu.mirror.model import Block
from kbtray.feishu.mirror.reports.mirrored_documents import MirroredDocument, excerpt
from kbtray.feishu.mirror.reports.sensitive import masked, secrets_in
from kbtray.text.folding import fold

RULES = ("overdue", "unowned", "sensitive", "stale", "pattern")
_DATE = re.compile(
    r"(?<![\d./-])(?:(20\d\d) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?![\d])|(?<!年)(\d\d?) ?月 ?(\d\d?) ?[日号])"
)
_DEADLINE = re.compile(
    r"截止|到期|期限|最晚|最迟|不晚于|之前|前(?:完成|提交|上线|交付)|(?<![a-z])(?:due|deadline|ddl|eta)(?![a-z])"
)
_DONE = re.compile(
    r"已完成|已上线|已交付|已取消|已关闭|☑|✅|(?<![a-z])(?<!not )(?:done|completed|cancelled)(?![a-z])"
)
_OWNER = re.compile(r"(?<![a-z0-9])@\w|(?:负责人|责任人|owner|assignee) ?: ?(?!待定|无|tbd)\w")


class AuditFinding(msgspec.Struct, frozen=True):
    """An AuditFinding is one place in a document that one of the RULES objects to. Its fields are the CSV's columns."""

    rule: str
    detail: str
    document: str
    section: str
    text: str
    url: str
    note_id: str  # not its path, which would spell out a title that is masked


def audit(
    documents: Iterable[MirroredDocument], now: datetime, stale_days: int, patterns: Sequence[str]
) -> list[AuditFinding]:
    """Return the findings, sorted by rule. Sensitive text is masked in every finding, not only in the one about it."""
    findings = []
    expressions = [re.compile(pattern) for pattern in dict.fromkeys(patterns)]
    for document in documents:
        entry, note_id = document.record.entry, document.note.id
        title = masked(entry.title)
        if not entry.absence and (days := document.days_old(now) or 0) >= stale_days:
            detail = tr("Not changed for {days} days", days=days)
            findings.append(AuditFinding("stale", detail, title, "", "", entry.url, note_id))
        dates = _Dates(document, now)
        for section, block in document.sections():
            text = _with_addresses(block)
            found = [*_sensitive(text), *_matches(text, expressions)]
            if not entry.absence:
                found += [*dates.overdue(block), *_unowned(block)]
            safe = masked(text) if found else ""
            for rule, detail, span in found:
                shown, url = excerpt(safe, *span), block.url_in(entry.url)
                findings.append(AuditFinding(rule, detail, title, masked(section), shown, url, note_id))
    return sorted(findings, key=lambda finding: RULES.index(finding.rule))


_Found = Iterator[tuple[str, str, tuple[int, int]]]  # the rule, the detail, and the span in the block's text


def _with_addresses(block: Block) -> str:
    """Return a block's text followed by the addresses of its links, since a key can hide in one."""
    text = block.text
    return " ".join([text, *dict.fromkeys(run.link for run in block.all_runs if run.link not in text)])


def _sensitive(text: str) -> _Found:
    for secret in secrets_in(text):
        names = {
            "key": tr("Key or password"),
            "id_number": tr("ID number"),
            "card_number": tr("Card number"),
            "phone": tr("Phone number"),
        }
        yield "sensitive", names[secret.kind], (secret.start, secret.end)


def _matches(text: str, expressions: Sequence[re.Pattern[str]]) -> _Found:
    for expression in expressions:
        if match := next((match for match in expression.finditer(text) if match[0]), None):
            yield "pattern", masked(expression.pattern), match.span()


def _unowned(block: Block) -> _Found:
    is_open = block.type == "todo" and not block.attributes.get("done") and block.text.strip()
    if is_open and not any(run.kind == "user" for run in block.runs) and not _OWNER.search(fold(block.text)):
        yield "unowned", tr("To-do without an owner"), (0, len(block.text))


class _Dates:
    """This finds the overdue dates in one document.

    A past date counts in an open to-do, in a reminder, beside a word for a deadline, or in a column headed by one.
    """

    def __init__(self, document: MirroredDocument, now: datetime) -> None:
        self._now = now
        self._written = (document.modified_at or now).date()
        self._in_due_column, self._in_done_row = _table_context(document.blocks)

    def overdue(self, block: Block) -> _Found:
        text, runs = fold(block.text), [run for run in block.all_runs if run.text.strip()]
        is_struck = all("strikethrough" in run.styles for run in runs)
        is_done = block.attributes.get("done") or (block.type != "todo" and _DONE.search(text))
        if is_done or is_struck or block.id in self._in_done_row or block.type in ("code", "page", "upload"):
            return
        if reminders := [run for run in runs if run.kind == "reminder"]:
            last = max(reminders, key=lambda run: int(run.value))
            if int(last.value) < self._now.timestamp():
                start = block.text.find(last.text)
                yield "overdue", _due(last.text.split()[1]), (start, start + len(last.text))
            return
        if block.id in self._in_due_column:
            text = fold(self._in_due_column[block.id])
        elif block.type != "todo" and not _DEADLINE.search(text):
            return
        # Only the latest date counts, since the others may be a start, or a deadline that was extended.
        if (latest := max(self._dates_in(text), default=None)) and latest[0] < self._now.date():
            yield "overdue", _due(latest[0].isoformat()), (0, len(block.text)) if block.cells else latest[1]

    def _dates_in(self, text: str) -> Iterator[tuple[date, tuple[int, int]]]:
        for match in _DATE.finditer(text):
            year, month, day = map(int, match.groups()[:3]) if match[1] else (0, int(match[4]), int(match[5]))
            with suppress(ValueError):
                # A date without a year is the one nearest to when it was written.
                years = [year] if year else [self._written.year + step for step in (-1, 0, 1)]
                days = [date(each, month, day) for each in years]
                yield min(days, key=lambda each: abs(each - self._written)), match.span()


def _due(day: str) -> str:
    return tr("Due on {date}", date=day)


def _table_context(blocks: Sequence[Block]) -> tuple[dict[str, str], set[str]]:
    """Return the text under column headings such as "Deadline" by block id, and the blocks of finished rows."""
    due: dict[str, str] = {}
    done: set[str] = set()
    for rows in _tables(blocks):
        headings = [fold(" ".join(text for _, text in cell)) for cell in rows[0]]
        for row in rows[1:]:
            if _DONE.search(fold(" ".join(text for cell in row for _, text in cell))):
                done |= {block_id for cell in row for block_id, _ in cell}
            for heading, cell in zip(headings, row, strict=False):
                if _DEADLINE.search(heading):
                    due |= dict(cell)
    return due, done


_Cell = list[tuple[str, str]]  # the id and text of each block in it


def _tables(blocks: Sequence[Block]) -> Iterator[list[list[_Cell]]]:
    """Yield the rows of each sheet, Bitable and table in a document."""
    cells: dict[str, list[_Cell]] = {}
    columns: dict[str, int] = {}
    sheets: dict[str, list[list[_Cell]]] = {}
    cell_of: dict[str, _Cell] = {}
    for block in blocks:
        if block.type == "table":
            cells[block.id], columns[block.id] = [], block.attributes["columns"]
        elif block.type == "row":
            row = [[(block.id, "".join(run.text for run in cell))] for cell in block.cells]
            sheets.setdefault(block.parent, []).append(row)
        elif block.parent in cells:
            cells[block.parent].append(cell_of.setdefault(block.id, []))
        elif block.parent in cell_of:
            cell_of.setdefault(block.id, cell_of[block.parent]).append((block.id, block.text))
    yield from sheets.values()
    for table, found in cells.items():
        if found:
            yield [found[first : first + columns[table]] for first in range(0, len(found), columns[table])]
