"""This module finds or captures the note for each row that is not paired with one yet."""

from msgspec.structs import replace

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.context import Context
from kbtray.feishu.bitable.marks import Marks, key_in
from kbtray.feishu.bitable.note_states import GONE, SHOWN, NoteStates
from kbtray.feishu.bitable.report import SyncReport
from kbtray.feishu.bitable.store import Pair, PairStore
from kbtray.feishu.bitable.table import TableRow
from kbtray.feishu.bitable.values import BLANK, digest, values_of
from kbtray.links.link_finding import copied_links, find_links
from kbtray.vault import origins
from kbtray.vault.note import Note


class RowMatcher:
    """A RowMatcher finds the note for a new row of the Bitable: the one that its mark names, or else a capture of
    the link typed into it.
    """

    def __init__(self, context: Context, store: PairStore, notes: NoteStates, report: SyncReport) -> None:
        self._context = context
        self._store = store
        self._notes = notes
        self._report = report

    def pair(self, rows: list[TableRow], marks: Marks) -> None:
        """Pair these rows, and store the pairs. One with no mark and no link is left alone: somebody may be typing."""
        paired: list[Pair] = []
        try:
            for row in sorted(rows, key=lambda row: not key_in(row.mark)):
                key = key_in(row.mark)
                # People start a new row by copying an old one, mark and all.
                is_copy = self._has_row(key) and not marks.has(row.mark, "link", row.values.link)
                pair = self._pair_by_mark(row, key, marks) if key and not is_copy else self._pair_by_link(row)
                if pair:
                    self._store.pairs[pair.key] = pair
                    paired.append(pair)
        finally:
            self._store.save(paired)

    def capture(self, url: str, title: str = "", remark: str = "") -> tuple[Note | None, bool]:
        """Save a link, and return its note and whether that is new.

        Anyone who can edit the table may have typed the link, so it is trusted no more than one from a chat.
        """
        capture = Capture(origins.FEISHU, url, title=title, remark=remark)
        accepted = save_link(self._context, capture, keep_if_away=False)
        if accepted.is_clipping:  # It is the user's own file, so the row stays as it was typed.
            return None, False
        if accepted.note:
            self._notes.update(accepted.note)
        if accepted.is_new:
            self._report.captured.append(accepted.id)
        return accepted.note, accepted.is_new

    def _pair_by_mark(self, row: TableRow, key: str, marks: Marks) -> Pair:
        was_known = key in self._store.pairs
        pair, state = self._pair_for(row, key), self._notes.by_key.get(key)
        if not (state or was_known or self._context.vault.knows(key)):
            pair.seen = GONE  # The note is another vault's, or has not reached this computer yet.
        is_alike = state and state.standing == SHOWN and state.digest == digest(row.values)
        if is_alike and not pair.twin_of and marks.describes(row.mark, key, row.values):
            return Pair(key, row.id, base=row.values, mark=row.mark, seen=self._notes.fingerprint(key))
        return pair

    def _pair_by_link(self, row: TableRow) -> Pair | None:
        """Capture a row's links, and pair it with the first. On a phone, links get pasted into the title, the first
        cell.
        """
        typed = row.values
        if not (urls := find_links(typed.link) or find_links(typed.title)):
            return None
        shared = [link for link in copied_links(typed.title) if link.url in urls]
        note, is_new = self.capture(urls[0], *(shared[0].with_own_words() if shared else ()))
        for url in urls[1:]:
            self.capture(url)
        if not note:
            return None
        # Against this base, everything that was typed counts as an edit, except the link.
        base = values_of(note) if is_new else BLANK
        pair = self._pair_for(row, note.id)
        pair.base = replace(base, link=typed.link, remark="", title=typed.title if shared else base.title)
        pair.mark = row.mark
        pair.withdraw()
        return pair

    def _pair_for(self, row: TableRow, key: str) -> Pair:
        """Return a pair of this row and note. If the note has a row already, this one is paired as a duplicate."""
        if self._has_row(key):
            return Pair(row.id, row.id, twin_of=key)
        return replace(self._store.pairs.get(key) or Pair(key), row_id=row.id, seen="")

    def _has_row(self, key: str) -> bool:
        return key in self._store.pairs and bool(self._store.pairs[key].row_id)
