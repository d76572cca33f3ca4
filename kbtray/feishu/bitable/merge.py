"""This module merges a note's values with its row's, against their last common version. It does no I/O."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from kbtray.core.i18n import tr
from kbtray.feishu.bitable.values import Values, is_same_page, tidy_tags
from kbtray.text.folding import one_line
from kbtray.vault.fields import merge_remarks


def merge(base: Values, note: Values, row: Values) -> Values:
    """Return the merged values. If a field has room for only one of two new values, the row's goes into the remark."""
    title, date = note.title, note.date
    remark = _merge_text(base.remark, note.remark, row.remark)
    # Every note has a title and a date, so an emptied cell is not taken as an edit.
    if one_line(row.title) not in ("", one_line(base.title), note.title):
        if note.title == base.title:
            title = one_line(row.title)
        else:
            remark = merge_remarks(remark, tr("Title in the table: {title}", title=one_line(row.title)))
    if row.date not in (0, base.date, note.date):
        if note.date == base.date:
            date = row.date
        else:
            time = f"{datetime.fromtimestamp(row.date):%Y-%m-%d %H:%M}"
            remark = merge_remarks(remark, tr("Date in the table: {date}", date=time))
    if has_new_link(base, note, row):
        remark = merge_remarks(remark, tr("Link in the table: {link}", link=row.link))
    return Values(
        title=title,
        link=note.link,
        summary=_merge_text(base.summary, note.summary, row.summary),
        tags=tidy_tags(_merge_items(base.tags, note.tags, row.tags)),
        remark=remark,
        read=note.read if row.read == base.read else row.read,
        date=date,
    )


def has_new_link(base: Values, note: Values, row: Values) -> bool:
    return not any(is_same_page(row.link, known) for known in ("", base.link, note.link))


def _merge_text(base: str, note: str, row: str) -> str:
    if note == base:
        return row
    return "\n".join(_merge_items(base.splitlines(), note.splitlines(), row.splitlines())).strip()


def _merge_items(base: Sequence[str], note: Sequence[str], row: Sequence[str]) -> list[str]:
    """Return the note's items without those that the row has lost, followed by those that only the row has gained."""
    before, ours, theirs = Counter(base), Counter(note), Counter(row)
    lost = (before - theirs) - (before - ours)
    gained = (theirs - before) - (ours - before)
    return [*_without(note, lost), *_without(row, theirs - gained)]


def _without(items: Iterable[str], unwanted: Counter[str]) -> Iterator[str]:
    for item in items:
        unwanted[item] -= 1
        if unwanted[item] < 0:
            yield item
