"""This module keeps the library's list filled, and never moves a row under the user's hands.

A list gets its order when it is chosen or searched. After that a changed note is drawn anew in its row, and a deleted
one is removed. Once the user is in the list, notes that arrive are only counted, until the user asks to see them.
"""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.index.job_kinds import INDEX
from kbtray.index.search.results import Hit, Order
from kbtray.ui.common.background import WorkQueue, ignore, timer
from kbtray.ui.common.commands import Action
from kbtray.ui.library.contents import SCREENFUL, Contents, ListLoader, ListRequest
from kbtray.ui.notes.note_list import NoteList

_FIRST_LIMIT, _FULL_LIMIT, _NO_LIMIT = SCREENFUL, 200, 10**9
_PAUSE_MILLISECONDS = 150
_ROWS_AHEAD = 20  # These rows beyond the view are loaded too, so that scrolling shows no empty ones.


class Browsing(QObject):
    """Browsing runs the library's queries off the GUI thread, and puts their results into the list."""

    listed = Signal()  # The list that was waited for is there.
    changed = Signal()  # The number of rows or of arrivals has changed.
    failed = Signal(str)

    def __init__(self, app: App, notes: NoteList, loader: ListLoader, request: ListRequest) -> None:
        super().__init__(notes)
        self.request = request
        self.contents = Contents()
        self.is_waiting = False  # The list does not answer the request yet.
        self.is_in_hand = False  # The user has used this list or one of its notes.
        self.is_note_chosen = False  # The user went to the selected note, and has changed nothing since.
        self.is_indexing = False
        self.arrivals = 0  # notes that belong in the list, but came after it was shown
        self._app, self._notes, self._loader = app, notes, loader
        self._limit, self._mode = _FIRST_LIMIT, "keyword"
        self._is_extending = False
        self._current_keys: set[int] = set()  # Their hits have been read since the index last changed.
        self._taken_out: set[int] = set()
        self._put_back: set[int] = set()  # The index may not have these again yet.
        self._first, self._more, self._again, self._rows = self._queues = [
            WorkQueue(name, latest_only=True) for name in ("list", "more of the list", "list again", "rows")
        ]
        self._pause = timer(self, _PAUSE_MILLISECONDS, self._search_in_full)
        notes.view_moved.connect(self._load_what_is_in_view)

    def show(self, request: ListRequest, selected_key: int | None = None) -> None:
        """List what is requested from the top, or with this note selected if it is in the list."""
        self.request, self.is_waiting, self._is_extending = request, True, False
        self._limit, self._mode = _FIRST_LIMIT if selected_key is None else _FULL_LIMIT, "keyword"
        self._pause.stop()
        for queue in self._queues:
            queue.supersede()
        load = partial(self._load, request, self._limit, self._mode, selected_key)
        self._first.submit(load, partial(self._on_loaded, selected_key), self._on_failure)

    def refresh(self) -> None:
        """Follow a change to the notes."""
        self._current_keys.clear()
        self._load_what_is_in_view()
        request, limit, mode = self.request, self._limit, self._mode
        listed, taken_out = list(self._notes.keys), set(self._taken_out)

        def compare() -> tuple[Contents, set[int], set[int]]:
            now = self._load(request, limit, mode, None)
            gone = set(listed).difference(now.keys)
            if now.listing:  # A note that no longer fits the list keeps its row.
                gone -= self._app.indexer.searcher.paths_of(gone).keys()
            return now, set(now.keys).difference(listed, taken_out) if now.is_complete else set(), gone

        self._again.submit(compare, lambda found: self._on_compared(*found))

    def select_all(self) -> None:
        """Select every note that the request matches, once they have all been found."""

        def select() -> None:
            self.is_waiting = False
            self._notes.selectAll()
            self.listed.emit()

        if self.contents.is_complete:
            self._notes.selectAll()
        else:
            self.is_waiting = True  # The next keys are meant for all of them.
            self._extend(_NO_LIMIT, select)

    def take_out(self, keys: Sequence[int]) -> Action:
        """Remove these rows at once, and return what puts them back if the same list is still shown."""
        request, hits = self.request, {key: self._notes.hits[key] for key in keys if key in self._notes.hits}
        self._taken_out.update(keys)
        places = self._notes.remove_keys(keys)
        self.changed.emit()

        def put_back() -> None:
            self._taken_out.difference_update(keys)
            if self.request == request and places:
                listed = set(self._notes.keys)
                self._put_back.update(places)
                self._notes.hits.update(hits)
                self._notes.insert_keys({key: row for key, row in places.items() if key not in listed})
                self._notes.select_key(next(iter(places)))
                self.changed.emit()

        return put_back

    def close(self) -> None:
        for queue in self._queues:
            queue.close()

    @property
    def _must_keep_still(self) -> bool:
        return self.is_in_hand or bool(self._notes.verticalScrollBar().value())

    def _load(self, request: ListRequest, limit: int, mode: str, selected_key: int | None) -> Contents:
        """Return the contents, with the hits of the first screen."""
        contents = self._loader.load(request, limit, mode)
        if contents.listing:
            row = _row_of(selected_key, contents.keys)
            keys = contents.keys[max(row - SCREENFUL, 0) : row + SCREENFUL]
            contents.hits = self._loader.rows(contents.listing, keys)
        self.is_indexing = not contents.keys and bool(self._app.ledger.unfinished(INDEX))
        return contents

    def _on_loaded(self, selected_key: int | None, contents: Contents) -> None:
        self.is_waiting, self.arrivals = False, 0
        self.is_in_hand, self.is_note_chosen = selected_key in contents.keys, False
        self._taken_out.clear()
        self._put_back.clear()
        self._replace(contents, contents.keys, _row_of(selected_key, contents.keys))
        if contents.listing and (contents.listing.words or not contents.is_complete):
            self._pause.start()
        self.listed.emit()

    def _on_failure(self, error: KbtrayError) -> None:
        self._on_loaded(None, Contents())
        self.failed.emit(str(error))

    def _replace(self, contents: Contents, keys: list[int], row: int) -> None:
        self.contents, self._current_keys = contents, set(contents.hits)
        self._notes.show_keys(keys, contents.hits, contents.listing.words if contents.listing else (), row)
        self.changed.emit()

    def _search_in_full(self) -> None:
        """Find more of the matches once typing pauses, by meaning too if they are listed by relevance."""
        if self.request.order is Order.BEST:
            self._mode = "hybrid"
        self._extend(_FULL_LIMIT)

    def _extend(self, limit: int, then: Action = ignore) -> None:
        def extend(more: Contents) -> None:
            self._is_extending = False
            if self._must_keep_still:
                listed = {*self._notes.keys, *self._taken_out}
                self.contents = more
                self._notes.append_keys([key for key in more.keys if key not in listed])
                self.changed.emit()
            else:
                self._replace(more, more.keys, 0)
            if more.listing and more.listing.problem:
                self.failed.emit(more.listing.problem)
            then()

        def fail(error: KbtrayError) -> None:
            if self.is_waiting:  # Better no notes than some, when keys are waiting to act on all.
                self._on_failure(error)
            else:
                self.failed.emit(str(error))

        self._pause.stop()
        self._limit, self._is_extending = max(limit, self._limit), True
        load = partial(self._load, self.request, self._limit, self._mode, None)
        self._more.submit(load, extend, fail)

    def _on_compared(self, now: Contents, arrivals: set[int], gone: set[int]) -> None:
        if not now.listing:
            self.contents.duplicates |= now.duplicates
            self.contents.problems |= now.problems
            self._notes.update_hits(now.hits)
        self._put_back.difference_update(now.keys)
        self._notes.remove_keys(list(gone - self._put_back))
        arrivals = arrivals.difference(self._notes.keys)
        self.arrivals = len(arrivals)
        if arrivals and not self._notes.keys:
            self._on_loaded(None, now)
        elif arrivals and not self._must_keep_still:
            self.arrivals = 0
            self._notes.insert_keys({key: row for row, key in enumerate(now.keys) if key in arrivals})
            self._notes.scrollToTop()
        self.changed.emit()

    def _load_what_is_in_view(self) -> None:
        notes, listing = self._notes, self.contents.listing
        if self.is_waiting or not listing:
            return
        rows = notes.rows_in_view(_ROWS_AHEAD)
        keys = [*notes.keys[rows.start : rows.stop], *notes.keys[max(notes.row, 0) : notes.row + 1]]
        if wanted := [key for key in keys if key not in self._current_keys]:
            self._rows.submit(partial(self._loader.rows, listing, wanted), self._on_rows)
        is_near_the_end = rows.stop == len(notes.keys) and not listing.is_complete
        if is_near_the_end and self._limit >= _FULL_LIMIT and not self._is_extending:
            self._extend(self._limit * 3)

    def _on_rows(self, hits: dict[int, Hit]) -> None:
        self._current_keys.update(hits)
        self._notes.update_hits(hits)


def _row_of(key: int | None, keys: list[int]) -> int:
    return keys.index(key) if key is not None and key in keys else 0
