"""This module syncs the notes with the table. A round may be cut off at any point, and the next one carries on."""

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
from kbtray.feishu.bitable.report import LAST_REPORT, SyncReport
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

_SCAN_SECONDS = 6 * 3600  # The table is read this often, since an edit is not certain to raise its revision.
_TRIES = 3

T = TypeVar("T")


def sync(context: Context, report: SyncReport, *, full: bool = False) -> None:
    """Sync the table, and store the report. `full` reads every row, and restores deleted or refused ones.

    A round is given up when somebody edits the table at the wrong moment, or when the reply to a write is lost. The
    client cannot repeat such a call, so a new round starts from what Feishu has now. Leaving that to the ledger would
    fail a command that the user is waiting for.
    """
    for tries_left in reversed(range(_TRIES)):
        try:
            SyncRound(context, report).run(full=full)
            break
        except PassingError:
            if not tries_left:
                raise
    context.state.set(LAST_REPORT, report)


class SyncRound:
    """A SyncRound is one attempt to make the table and the notes agree."""

    def __init__(self, context: Context, report: SyncReport) -> None:
        base, table_id = table_in(report.url)
        self._context = context
        self._vault = context.vault
        self._report = report
        self._client = client_of(context)
        self._table = RemoteTable(self._client, base, table_id, report)
        self._store = PairStore(context, base, table_id)
        self._notes = NoteStates(context)
        self._matcher = RowMatcher(context, self._store, self._notes, report)
        self._writer = RowWriter(self._table, self._store, report)

    def run(self, *, full: bool = False) -> None:
        """Scan the table if it has changed, merge each changed pair, and add the rows of new notes.

        The stored revision is None meanwhile, so a round that is cut off makes the next one scan.
        """
        facts, table, now = self._store.facts, self._table, self._client.clock.now()
        table.columns = facts.columns
        table.revision = table.read_revision()
        is_scan_recent = 0 <= now - facts.scanned_at < _SCAN_SECONDS
        must_scan = full or table.revision != facts.revision or not is_scan_recent
        if must_scan or self._changed_pairs() or (self._notes_without_rows() and not facts.full_message):
            was_cut_off, facts.revision = facts.revision is None, None
            self._store.save()
            if must_scan:
                self._scan(full=full, exactly=was_cut_off)
                facts.scanned_at = now
            self._reconcile(self._changed_pairs())
            self._reconcile(self._changed_pairs())  # Merging a duplicate row has changed its note again.
            self._add_rows()
            facts.revision = table.revision
            self._store.save(forget=[pair for pair in self._store.pairs.values() if self._is_obsolete(pair)])
        pairs = self._store.pairs.values()
        self._report.time = now
        self._report.rows = sum(bool(pair.row_id) for pair in pairs)
        self._report.problems = list(filter(None, [facts.full_message, *(pair.problem for pair in pairs)]))

    @property
    def _marks(self) -> Marks:
        return Marks({field: column.id for field, column in self._table.columns.items()})

    def _changed_pairs(self) -> list[Pair]:
        pairs, fingerprint = self._store.pairs.values(), self._notes.fingerprint
        return [pair for pair in pairs if pair.row_id and pair.seen != fingerprint(pair.note_key)]

    def _notes_without_rows(self) -> list[NoteState]:
        """Return the notes that need a row. One whose row the user has deleted needs none until it changes."""
        pairs, fingerprint = self._store.pairs, self._notes.fingerprint
        settled = {key for key, pair in pairs.items() if pair.row_id or pair.seen == fingerprint(key)}
        states = self._notes.by_key.values()
        return [state for state in states if state.standing == SHOWN and state.key not in settled]

    def _is_obsolete(self, pair: Pair) -> bool:
        """Say whether a pair can be forgotten, because it has no row and its note is not to get one."""
        state = self._notes.by_key.get(pair.key)
        return not pair.row_id and (not state or state.standing == KEPT_OUT)

    def _scan(self, *, full: bool, exactly: bool) -> None:
        """Read every row. Mark the pairs of edited rows as changed, and pair the rows that are new."""
        self._find_columns()
        pairs = list(self._store.pairs.values())
        rows = {row.id: row for row in self._table.scan(exactly=exactly)}
        stale, missing = [], []
        for pair in pairs:
            row = rows.pop(pair.row_id, None)
            is_edited = row and (row.values, row.mark) != (pair.base, pair.mark)
            is_foreign = pair.seen == GONE and not pair.base  # Its note has never been in this vault.
            if pair.row_id and not row:
                missing.append(pair)
            elif (is_edited and not is_foreign) or (full and (pair.problem or not row)):
                stale.append(replace(pair, seen=""))
        self._store.save(stale)
        self._reconcile(missing)  # This comes first, since a new row may be one of these, cut and pasted.
        if full:
            self._store.save(replace(pair, seen="") for pair in missing if not pair.row_id)
        self._matcher.pair(list(rows.values()), self._marks)

    def _find_columns(self) -> None:
        """Find the columns. If one has been replaced, forget every pair's base, which describes cells that are gone.

        The rows' marks still tell what has changed in the other columns.
        """
        facts = self._store.facts
        self._table.find_columns()
        is_same = all(self._table.columns[field].id == column.id for field, column in facts.columns.items())
        facts.columns = self._table.columns
        pairs = [] if is_same else [pair for pair in self._store.pairs.values() if pair.row_id]
        self._store.save(Pair(pair.key, pair.row_id, pair.twin_of) for pair in pairs)

    def _reconcile(self, pairs: Sequence[Pair]) -> None:
        """Merge each pair, and write the results to the table.

        The rows are read again just before they are written, since Feishu has no conditional update.
        """
        for batch in self._batches(pairs, MOST_READ):
            rows = self._table.get([pair.row_id for pair in batch])
            writes: list[RowWrite] = []
            leaving: list[Pair] = []
            try:
                for pair in batch:
                    pair.problem = ""
                    if not (row := rows[pair.row_id]):
                        pair.row_id = ""
                    elif isinstance(step := self._merge_pair(pair, row), RowWrite):
                        writes.append(step)
                    elif step:
                        leaving.append(step)
            finally:
                self._store.save(batch)
            self._writer.update(writes)
            self._writer.delete(leaving)

    def _merge_pair(self, pair: Pair, row: TableRow) -> RowWrite | Pair | None:
        """Bring a row's edits into its note.

        Return what to write back to the row, the pair itself if the row must be deleted, or None if it stays as it
        is.
        """
        if pair.sent and row.mark == pair.sent_mark:
            pair.confirm()
        pair.withdraw()
        pair.seen, key = "", pair.note_key
        if not (state := self._notes.find(key)):
            is_deleted = pair.base or self._vault.knows(key)
            if is_deleted and row.values == self._base(pair, row, BLANK) and not row.has_more:
                return pair
            pair.seen = GONE  # The row stays, since it may hold the only copy of its words.
            return None
        if not (note := self._edit_note(pair, row, state)):
            return None
        state = self._notes.update(note)
        pair.base, pair.mark = row.values, row.mark
        is_second_row = state.key != pair.key
        if state.standing == KEPT_OUT or (is_second_row and not row.has_more):
            return pair
        wanted = values_of(note)
        if is_same_page(wanted.link, row.values.link):
            wanted = replace(wanted, link=row.values.link)
        if is_second_row or (wanted == row.values and self._marks.describes(row.mark, key, wanted)):
            pair.seen = self._notes.fingerprint(key)
            return None
        pair.sent, pair.sent_mark = wanted, self._marks.new(key, wanted)
        return RowWrite(pair, state)

    def _edit_note(self, pair: Pair, row: TableRow, state: NoteState) -> Note | None:
        """Merge a row into its note, and return the note. If it cannot be edited now, return None: the row keeps the
        edits.
        """
        new_links: list[str] = []
        edit = Edit()

        def change(note: Note) -> Edit:
            nonlocal edit, new_links
            if key_of(note) != state.key:
                raise NoteGoneError
            present = values_of(note)
            base = self._base(pair, row, present)
            is_leaving = self._notes.update(note).standing == KEPT_OUT and row.values == base
            if not is_leaving:
                check_valid(note.front)
            new_links = find_links(row.values.link) if has_new_link(base, present, row.values) else []
            edit = edit_towards(note, merge(base, present, row.values))
            return edit

        try:
            note = self._vault.edit(state.path, change)
        except WaitError:
            raise
        except (NoteGoneError, PassingError):
            return None
        except KbtrayError as error:
            pair.seen = self._notes.fingerprint(pair.note_key)
            pair.problem = tr("{file} is not synced with the table. {cause}", file=state.path, cause=error)
            return None
        self._report.notes_updated += bool(edit.fields)
        for url in new_links:
            self._matcher.capture(url)
        return note

    def _base(self, pair: Pair, row: TableRow, note: Values) -> Values:
        """Return the last values that both sides had. If another computer has written the row since, its mark tells."""
        if pair.base and (row.mark == pair.mark or key_in(row.mark) != pair.note_key):
            return pair.base
        return self._marks.base_from(row.mark, row.values, note, *filter(None, [pair.base]))

    def _add_rows(self) -> None:
        """Create the missing rows, newest first in case the table fills up."""
        facts = self._store.facts
        states = sorted(self._notes_without_rows(), key=lambda state: -state.date)
        trial = 1 if facts.full_message else 0  # One row shows cheaply whether a full table has room again.
        facts.full_message = ""
        for batch in (states[:trial], *self._batches(states[trial:], MOST_CREATED)):
            self._context.give_way()
            if not facts.full_message:
                notes = self._vault.read_many([(state.path, state.key) for state in batch])
                self._writer.create([w for note, key in notes if (w := self._new_row(note, key))])

    def _new_row(self, note: Note, key: str) -> RowWrite | None:
        state, values = self._notes.update(note), values_of(note)
        if state.key != key or state.standing != SHOWN:
            return None
        earlier = self._store.pairs.get(key)
        # An earlier attempt may still be on its way. With the same mark, Feishu can tell that this is a repeat.
        is_repeat = earlier and earlier.sent == values and not earlier.base
        mark = earlier.sent_mark if earlier and is_repeat else self._marks.new(key, values)
        return RowWrite(Pair(key, sent=values, sent_mark=mark), state)

    def _batches(self, items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
        for start in range(0, len(items), size):
            self._context.give_way()
            yield items[start : start + size]
