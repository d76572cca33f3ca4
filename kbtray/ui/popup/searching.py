"""This module runs the popup's queries off the GUI thread."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from kbtray.core.errors import KbtrayError
from kbtray.index.job_kinds import INDEX
from kbtray.index.search.results import Results
from kbtray.ui.common.background import WorkQueue, timer
from kbtray.ui.common.ui_context import UiContext

LIMIT = 30
_SCREENFUL = 9  # Reading each note's text takes most of a query's time, so the quick search asks for few.
_PAUSE_MILLISECONDS = 120


class Searching(QObject):
    """Searching runs the popup's queries off the GUI thread.

    It answers each twice, so that the list keeps up with typing.

    A quick search finds a screenful by words at once. When typing pauses, a full search finds the rest, by meaning
    too.
    """

    found = Signal(object)  # results that replace the list
    found_more = Signal(object)  # the full results for the query whose first results are listed
    found_again = Signal(object)  # the results of the same query, after the index has changed
    failed = Signal(str)

    def __init__(self, ui: UiContext) -> None:
        super().__init__()
        self.is_waiting = False  # The list does not answer the current query yet.
        self.has_model = False
        self.is_indexing = False
        self._indexer, self._ledger = ui.app.indexer, ui.app.ledger
        self._query = ""
        self._has_full_results = False
        self._is_refreshing = False
        self._quick = WorkQueue("search", latest_only=True)
        self._full = WorkQueue("meaning", latest_only=True)
        self._pause = timer(self, _PAUSE_MILLISECONDS, self._search_in_full)

    @property
    def is_busy(self) -> bool:
        """Tell whether a quick search or a refresh is under way."""
        return self.is_waiting or self._is_refreshing

    def search(self, query: str) -> None:
        """Start the quick search for a new query, and drop any earlier one. An empty query lists recent notes."""
        self.stop()
        self._query, self.is_waiting = query, True
        self._quick.submit(
            lambda: self._by_words(query, _SCREENFUL), self._on_quick_results, self._on_failure
        )

    def search_again(self) -> None:
        """Repeat the query after a change to the index.

        Full results are replaced by full ones, with no quick search first, or the list would flicker at each change.
        """
        self._is_refreshing = True
        if self._has_full_results:
            self._search_in_full()
        else:
            work = partial(self._by_words, self._query, LIMIT)
            self._quick.submit(work, self._on_quick_results, self._on_failure)

    def stop(self) -> None:
        """Forget the query, and drop the results that are on their way."""
        self._query = ""
        self.is_waiting = self._has_full_results = self._is_refreshing = False
        self._full.supersede()
        self._pause.stop()
        self._quick.supersede()

    def _by_words(self, query: str, limit: int) -> Results:
        searcher = self._indexer.searcher
        self.has_model = searcher.has_model  # It may have been installed since the last query.
        if query.strip():
            results = searcher.search(query, limit, mode="keyword", is_hurried=True)
        else:
            results = searcher.recent(LIMIT)
        self.is_indexing = not results.hits and bool(self._ledger.unfinished(INDEX))
        return results

    def _on_quick_results(self, results: Results) -> None:
        signal = self.found if self.is_waiting else self.found_again
        self.is_waiting = self._is_refreshing = False
        signal.emit(results)
        may_find_more = self.has_model or results.was_cut_short or len(results.hits) == _SCREENFUL
        if self._query.strip() and may_find_more:
            self._pause.start()

    def _on_failure(self, error: KbtrayError) -> None:
        self._on_quick_results(Results([]))
        self.failed.emit(str(error))

    def _search_in_full(self) -> None:
        query = self._query
        self._full.submit(
            lambda: self._indexer.searcher.search(query, LIMIT, mode="hybrid"),
            self._on_full_results,
            lambda error: self._on_full_results(Results([], problem=str(error))),
        )

    def _on_full_results(self, results: Results) -> None:
        is_refresh, self._is_refreshing = self._is_refreshing, False
        self._has_full_results = not results.problem
        if results.problem:
            self.failed.emit(results.problem)
        if results.hits or not results.problem:
            signal = self.found_again if is_refresh else self.found_more
            signal.emit(results)
