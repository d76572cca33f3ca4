"""This module writes rows. Each write is stored before it is sent, and confirmed afterwards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kbtray.core.i18n import tr
from kbtray.feishu.api.refusals import RefusalError
from kbtray.feishu.bitable.columns import write_cells
from kbtray.feishu.bitable.note_states import NoteState
from kbtray.feishu.bitable.report import SyncReport
from kbtray.feishu.bitable.store import Pair, PairStore
from kbtray.feishu.bitable.table import RemoteTable, changed_meanwhile
from kbtray.feishu.bitable.values import BLANK

_TABLE_FULL = 1254103
_BAD_VALUE = {*range(1254060, 1254070), 1254130}
_REPEATED_TOKEN = {1254608, 1255006}
_MOST_REFUSED = 5  # Finding a bad row costs many calls. If this many are bad, the fault is the table's.


@dataclass(frozen=True)
class RowWrite:
    """A RowWrite is a row that is about to be written. Its pair holds the new values, in `sent` and `sent_mark`."""

    pair: Pair
    note: NoteState


Send = Callable[[Sequence[RowWrite]], None]


class RowWriter:
    """A RowWriter creates, updates and deletes rows in batches, and records each outcome in the pairs."""

    def __init__(self, table: RemoteTable, store: PairStore, report: SyncReport) -> None:
        self._table = table
        self._store = store
        self._report = report
        self._refused = 0

    def create(self, writes: Sequence[RowWrite]) -> None:
        self._write(writes, self._create)

    def update(self, writes: Sequence[RowWrite]) -> None:
        self._write(writes, self._update)

    def delete(self, pairs: Sequence[Pair]) -> None:
        if pairs:
            self._table.delete([pair.row_id for pair in pairs])
            self._store.save(forget=pairs)
            self._report.rows_removed += len(pairs)

    def _write(self, writes: Sequence[RowWrite], send: Send) -> None:
        if writes:
            self._store.save(write.pair for write in writes)
            try:
                self._send(writes, send)
            finally:
                self._store.save(write.pair for write in writes)

    def _send(self, writes: Sequence[RowWrite], send: Send) -> None:
        """Send a batch. Feishu refuses a batch as a whole, so it is then halved until the bad row stands alone."""
        try:
            send(writes)
        except RefusalError as error:
            if error.number in _REPEATED_TOKEN:
                for write in writes:
                    write.pair.withdraw()
                raise changed_meanwhile() from None
            if error.number not in (*_BAD_VALUE, _TABLE_FULL) or self._refused >= _MOST_REFUSED:
                raise
            if len(writes) > 1:
                for half in (writes[: len(writes) // 2], writes[len(writes) // 2 :]):
                    if not (self._store.facts.full_message and send == self._create):
                        self._send(half, send)
            elif error.number == _TABLE_FULL:
                self._store.facts.full_message = str(error)
            else:
                self._refused += 1
                pair, note = writes[0].pair, writes[0].note
                pair.withdraw()
                pair.seen = note.fingerprint
                pair.problem = tr(
                    "Feishu refused the row of {file} with code {number}.",
                    file=note.path,
                    number=error.number,
                )
        else:
            for write in writes:
                write.pair.confirm()
                write.pair.seen = write.note.fingerprint

    def _create(self, writes: Sequence[RowWrite]) -> None:
        row_ids = self._table.create([self._cells(write.pair) for write in writes])
        if any(write.pair.sent_mark not in row_ids for write in writes):
            raise changed_meanwhile()  # The next scan finds the rows by their marks.
        for write in writes:
            write.pair.row_id = row_ids[write.pair.sent_mark]
        self._report.rows_added += len(writes)

    def _update(self, writes: Sequence[RowWrite]) -> None:
        self._table.update({write.pair.row_id: self._cells(write.pair) for write in writes})
        self._report.rows_updated += sum(write.pair.sent != write.pair.base for write in writes)

    def _cells(self, pair: Pair) -> dict[str, object]:
        return write_cells(self._table.columns, pair.base or BLANK, pair.sent or BLANK, pair.sent_mark)
