"""This module decides which rows the popup lists when results arrive.

Until the user goes into the list, it is simply the best results with the first selected. From then on its rows keep
their order, so that Down always leads to a note that has not been seen.
"""

from PySide6.QtCore import QObject, Signal

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit, Results
from kbtray.ui.common.background import WorkQueue
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.notes.note_list import NoteList


class ResultRows(QObject):
    """ResultRows puts each answer to the popup's query into its list."""

    filled = Signal(object)  # the results

    def __init__(self, ui: UiContext, notes: NoteList) -> None:
        super().__init__(notes)
        self.is_in_hand = False  # The user has chosen or changed one of these results.
        self._ui, self._notes = ui, notes
        self._looking_up = WorkQueue("rows")

    def take_in_hand(self) -> None:
        self.is_in_hand = self._notes.isVisible()

    def show_first(self, results: Results) -> None:
        self._fill(results, results.hits, 0)

    def show_more(self, results: Results) -> None:
        """List the full results. If the user has gone into the list, the rows down to the cursor stay as they are."""
        passed = self._notes.listed[: self._notes.row + 1] if self.is_in_hand else []
        keys = {hit.key for hit in passed}
        self._fill(
            results, passed + [hit for hit in results.hits if hit.key not in keys], max(len(passed) - 1, 0)
        )

    def show_changed(self, results: Results) -> None:
        """Follow a change to the notes. A row in the user's hands stays for as long as its note exists."""
        if not self.is_in_hand:
            self.show_first(results)
            return
        found, keys, searcher = (
            {hit.key: hit for hit in results.hits},
            list(self._notes.keys),
            self._ui.app.indexer.searcher,
        )

        def as_they_are() -> dict[int, Hit]:
            paths = searcher.paths_of(key for key in keys if key not in found)
            return {hit.key: hit for hit in map(searcher.hit, paths.values()) if hit} | found

        def show(now: dict[int, Hit]) -> None:
            # Newer results may have been listed meanwhile.
            if self.is_in_hand and self._notes.keys == keys:
                self._keep_order(results, now)

        self._looking_up.submit(as_they_are, show)

    def go_to(self, path: str) -> None:
        """Select a linked or related note, by putting it into the list below the current one."""

        def insert(hit: Hit | None) -> None:
            if hit:
                hits = [other for other in self._notes.listed if other.key != hit.key]
                hits.insert(row := min(self._notes.row + 1, len(hits)), hit)
                self._notes.show_hits(hits, self._notes.words, row)
                self.take_in_hand()

        self._looking_up.submit(lambda: self._ui.app.indexer.searcher.hit(path), insert, self._ui.complain)

    def _keep_order(self, results: Results, now: dict[int, Hit]) -> None:
        notes = self._notes
        hits = [now[key] for key in notes.keys if key in now]
        for place, hit in enumerate(results.hits):
            if hit.key not in notes.keys:
                hits.insert(place, hit)
        if notes.current and notes.current.key in now:
            row = [hit.key for hit in hits].index(notes.current.key)
        elif notes.keys and not notes.current:
            row = len(hits)  # The cursor stays on the row that leads to the library.
        else:
            row = min(notes.row, len(hits) - 1)
        self._fill(results, hits, row)

    def _fill(self, results: Results, hits: list[Hit], row: int) -> None:
        self._notes.closing_row = tr("See them all in the library") if hits and not hits[-1].is_guess else ""
        self._notes.show_hits(hits, results.words, row)
        self.filled.emit(results)
