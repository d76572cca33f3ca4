"""Runs the popup's queries off the GUI thread: a screenful by words at once, and the rest when typing pauses."""

from PySide6.QtCore import QObject, QTimer, Signal

from kbtray.core.errors import KbtrayError
from kbtray.index.search.results import Results
from kbtray.ui.common.background import WorkQueue, in_background
from kbtray.ui.common.ui_context import UiContext

LIMIT = 30
_SCREENFUL = 8  # reading each note's text is most of a query's time
_PAUSE_MILLISECONDS = 120


class Searching(QObject):
    found = Signal(object)
    blended = Signal(object)
    failed = Signal(str)

    def __init__(self, ui: UiContext) -> None:
        super().__init__()
        self.is_waiting = False
        self.has_model = False
        self._indexer = ui.app.indexer
        self._query = ""
        self._is_blended = False
        self._is_blending_again = False
        self._words = WorkQueue("search", latest_only=True)
        self._meaning = WorkQueue("meaning", latest_only=True)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._ask_in_full)

    @property
    def is_busy(self) -> bool:
        return self.is_waiting or self._is_blending_again

    def ask(self, query: str, limit: int = _SCREENFUL) -> None:
        self.stop()
        self._query, self.is_waiting = query, True
        self._words.submit(lambda: self._by_words(query, limit), self._on_found, self._on_failure)

    def ask_again(self) -> None:
        """Results by meaning are replaced by their like, or the list would flicker at each change to the index."""
        if self._is_blended:
            self._is_blending_again = True
            self._ask_in_full()
        else:
            self.ask(self._query, LIMIT)

    def stop(self) -> None:
        self._query = ""
        self.is_waiting = self._is_blended = self._is_blending_again = False
        self._meaning.supersede()
        self._pause.stop()
        self._words.supersede()

    def wake(self) -> None:
        """The dictionary and the model load while the user starts to type."""

        def wake() -> None:
            self._indexer.searcher.wake_model()
            self._indexer.searcher.warm_up()

        in_background(wake)

    def _by_words(self, query: str, limit: int) -> Results:
        searcher = self._indexer.searcher
        self.has_model = searcher.has_model  # it may have been installed since the last query
        return searcher.search(query, limit, mode="keyword") if query.strip() else searcher.recent(LIMIT)

    def _on_found(self, results: Results) -> None:
        self.is_waiting = False
        self.found.emit(results)
        if self._query.strip() and (self.has_model or len(results.hits) == _SCREENFUL):
            self._pause.start()

    def _on_failure(self, error: KbtrayError) -> None:
        self._on_found(Results([]))
        self.failed.emit(str(error))

    def _ask_in_full(self) -> None:
        query = self._query

        def search() -> Results:
            return self._indexer.searcher.search(query, LIMIT, mode="hybrid")

        self._meaning.submit(
            search, self._on_full, lambda error: self._on_full(Results([], problem=str(error)))
        )

    def _on_full(self, results: Results) -> None:
        is_again, self._is_blending_again = self._is_blending_again, False
        self._is_blended = not results.problem
        if results.problem:
            self.failed.emit(results.problem)
        if results.hits or not results.problem:
            (self.found if is_again else self.blended).emit(results)
