"""One round of syncing. It may be cut off at any point, and the next round carries on."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from msgspec.structs import replace

from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api.client import client_of
from kbtray.feishu.bitable.marks import Marks, key_in
from kbtray.feishu.bitable.merge import has_new_link, merge
from kbtray.feishu.bitable.note_states import GONE, KEPT_OUT, SHOWN, NoteState, NoteStates, key_of
from kbtray.feishu.bitable.report import SyncReport
from kbtray.feishu.bitable.row_matcher import RowMatcher
from kbtray.feishu.bitable.store import Pair, PairStore
from kbtray.feishu.bitable.table import MOST_CREATED, MOST_READ, RemoteTable, TableRow
from kbtray.feishu.bitable.values import BLANK, Values, edit_towards, is_same_page, values_of
from kbtray.feishu.bitable.writer import RowWrite, RowWriter
from kbtray.links.link_finding import find_links
from kbtray.settings.bitable import table_in
from kbtray.vault.note import Edit, Note
from kbtray.vault.rewriting import check_valid
from kbtray.vault.store import NoteGoneError

# Feishu does not promise that every edit raises the table's revision.
_SCAN_SECONDS = 6 * 3600
_TRIES = 3

T = TypeVar("T")


def sync(context: Context, report: SyncReport, *, full: bool = False) -> None:
    """`full` reads the whole table, and brings back the rows that were deleted or refused."""
    for tries_left in reversed(range(_TRIES)):
        try:
            SyncRound(context, report).run(full=full)
            break
        except PassingError:
            if not tries_left:
                raise
    report.save(context)


class SyncRound:
    def __init__(self, context: Context, report: SyncReport) -> None:
        base, table_id = table_in(report.url)
        self._context = context
        self._vault = context.vault
        self._report = report
        self._client = client_of(context)
        self._table = RemoteTable(self._client, base, table_id, report)
        self._store = PairStore(context, base, table_id)
        self._shelf = NoteStates(context)
        self._newcomers = RowMatcher(context, self._store, self._shelf, report)
        self._writer = RowWriter(self._table, self._store, report)

    def run(self, *, full: bool = False) -> None:
        facts, table, now = self._store.facts, self._table, self._client.clock.now()
        table.columns = facts.columns
        table.probe()
        must_scan = (
            full or table.revision != facts.revision or not 0 <= now - facts.scanned_at < _SCAN_SECONDS
        )
        if must_scan or self._changed_pairs() or (self._unlisted() and not facts.full_message):
            was_cut_off, facts.revision = facts.revision is None, None
            self._store.save()
            if must_scan:
                self._scan(full=full, exactly=was_cut_off)
                facts.scanned_at = now
            self._reconcile(self._changed_pairs())
            self._reconcile(self._changed_pairs())  # notes that have just taken in a second row's words
            self._add_rows()
            facts.revision = table.revision
            self._store.save(forget=[pair for pair in self._store.pairs.values() if self._is_spent(pair)])
        pairs = self._store.pairs.values()
        self._report.time = now
        self._report.rows = sum(bool(pair.row_id) for pair in pairs)
        self._report.problems = list(filter(None, [facts.full_message, *(pair.problem for pair in pairs)]))

    @property
    def _marks(self) -> Marks:
        return Marks({field: column.id for field, column in self._table.columns.items()})

    def _changed_pairs(self) -> list[Pair]:
        pairs, state = self._store.pairs.values(), self._shelf.state
        return [pair for pair in pairs if pair.row_id and pair.seen != state(pair.twin_of or pair.key)]

    def _unlisted(self) -> list[NoteState]:
        """A row that the user deleted stays away until its note changes."""
        pairs = self._store.pairs
        return [
            entry
            for key, entry in self._shelf.entries.items()
            if entry.standing == SHOWN
            and not (key in pairs and (pairs[key].row_id or pairs[key].seen == entry.state))
        ]

    def _is_spent(self, pair: Pair) -> bool:
        entry = self._shelf.entries.get(pair.key)
        return not pair.row_id and (not entry or entry.standing == KEPT_OUT)

    def _scan(self, *, full: bool, exactly: bool) -> None:
        self._find_columns()
        pairs = list(self._store.pairs.values())
        rows = {row.id: row for row in self._table.scan(exactly=exactly)}
        stale, missing = [], []
        for pair in pairs:
            row = rows.pop(pair.row_id, None)
            is_edited = row and (row.values, row.mark) != (pair.base, pair.mark)
            is_foreign = pair.seen == GONE and not pair.base
            if pair.row_id and not row:
                missing.append(pair)
            elif (is_edited and not is_foreign) or (full and (pair.problem or not row)):
                stale.append(replace(pair, seen=""))
        self._store.save(stale)
        # First, because a row that seems new may be one of these, cut and pasted.
        self._reconcile(missing)
        if full:
            self._store.save(replace(pair, seen="") for pair in missing if not pair.row_id)
        self._newcomers.pair(list(rows.values()), self._marks)

    def _find_columns(self) -> None:
        facts = self._store.facts
        self._table.find_columns()
        is_same = all(self._table.columns[field].id == column.id for field, column in facts.columns.items())
        facts.columns = self._table.columns
        # The bases are of cells that are gone. The marks still tell what has changed in the others.
        pairs = [] if is_same else [pair for pair in self._store.pairs.values() if pair.row_id]
        self._store.save(Pair(pair.key, pair.row_id, pair.twin_of) for pair in pairs)

    def _reconcile(self, pairs: Sequence[Pair]) -> None:
        """Rows are read again just before they are written, since Feishu has no conditional update."""
        for batch in self._batches(pairs, MOST_READ):
            rows = self._table.get([pair.row_id for pair in batch])
            writes: list[RowWrite] = []
            leaving: list[Pair] = []
            try:
                for pair in batch:
                    pair.problem = ""
                    if not (row := rows[pair.row_id]):
                        pair.row_id = ""
                    elif isinstance(step := self._settle(pair, row), RowWrite):
                        writes.append(step)
                    elif step:
                        leaving.append(step)
            finally:
                self._store.save(batch)
            self._writer.update(writes)
            self._writer.delete(leaving)

    def _settle(self, pair: Pair, row: TableRow) -> RowWrite | Pair | None:
        """Brings the row's edits into the note. Gives what to write back, or the pair if its row must go."""
        if pair.sent and row.mark == pair.sent_mark:
            pair.confirm()
        pair.withdraw()
        pair.seen, key = "", pair.twin_of or pair.key
        if not (entry := self._shelf.find(key)):
            is_deleted = pair.base or self._vault.knows(key)
            if is_deleted and row.values == self._base(pair, row, BLANK) and not row.has_more:
                return pair
            pair.seen = GONE  # it has words that are nowhere else
            return None
        if not (note := self._pull(pair, row, entry)):
            return None
        entry = self._shelf.update(note)
        pair.base, pair.mark = row.values, row.mark
        is_second_row = entry.key != pair.key
        if entry.standing == KEPT_OUT or (is_second_row and not row.has_more):
            return pair
        wanted = values_of(note)
        if is_same_page(wanted.link, row.values.link):
            wanted = replace(wanted, link=row.values.link)
        if is_second_row or (wanted == row.values and self._marks.describes(row.mark, key, wanted)):
            pair.seen = self._shelf.state(key)
            return None
        pair.sent, pair.sent_mark = wanted, self._marks.new(key, wanted)
        return RowWrite(pair, entry)

    def _pull(self, pair: Pair, row: TableRow, entry: NoteState) -> Note | None:
        """None if the note cannot take the row's edits now. They wait in the row."""
        new_links: list[str] = []
        edit = Edit()

        def change(note: Note) -> Edit:
            nonlocal edit, new_links
            if key_of(note) != entry.key:
                raise NoteGoneError
            present = values_of(note)
            base = self._base(pair, row, present)
            is_leaving = self._shelf.update(note).standing == KEPT_OUT and row.values == base
            if not is_leaving:
                check_valid(note.front)
            new_links = find_links(row.values.link) if has_new_link(base, present, row.values) else []
            edit = edit_towards(note, merge(base, present, row.values))
            return edit

        try:
            note = self._vault.edit(entry.path, change)
        except WaitError:
            raise
        except (NoteGoneError, PassingError):
            return None
        except KbtrayError as error:
            pair.seen = self._shelf.state(pair.twin_of or pair.key)
            pair.problem = tr("{file} is not synced with the table. {cause}", file=entry.path, cause=error)
            return None
        self._report.notes_updated += bool(edit.fields)
        for url in new_links:
            self._newcomers.capture(url)
        return note

    def _base(self, pair: Pair, row: TableRow, note: Values) -> Values:
        if pair.base and (row.mark == pair.mark or key_in(row.mark) != (pair.twin_of or pair.key)):
            return pair.base
        return self._marks.base_from(row.mark, row.values, note, *filter(None, [pair.base]))

    def _add_rows(self) -> None:
        """Newest first, in case the table fills up."""
        facts = self._store.facts
        entries = sorted(self._unlisted(), key=lambda entry: -entry.date)
        trial = 1 if facts.full_message else 0  # one row finds out cheaply whether there is room again
        facts.full_message = ""
        for batch in (entries[:trial], *self._batches(entries[trial:], MOST_CREATED)):
            self._context.give_way()
            if not facts.full_message:
                notes = self._vault.read_many([(entry.path, entry.key) for entry in batch])
                self._writer.create([w for note, key in notes if (w := self._new_row(note, key))])

    def _new_row(self, note: Note, key: str) -> RowWrite | None:
        entry, values = self._shelf.update(note), values_of(note)
        if entry.key != key or entry.standing != SHOWN:
            return None
        earlier = self._store.pairs.get(key)
        # The same mark again, in case an earlier try is still on its way.
        is_repeat = earlier and earlier.sent == values and not earlier.base
        mark = earlier.sent_mark if earlier and is_repeat else self._marks.new(key, values)
        return RowWrite(Pair(key, sent=values, sent_mark=mark), entry)

    def _batches(self, items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
        for start in range(0, len(items), size):
            self._context.give_way()
            yield items[start : start + size]
