"""Runs the popup's queries off the GUI thread: words at once, and meaning when it is ready."""

from PySide6.QtCore import QObject, QTimer, Signal

from kbtray.errors import KbtrayError
from kbtray.index.results import Results
from kbtray.ui.background import Queue, in_background
from kbtray.ui.desk import Desk

LIMIT = 30
_PAUSE_MILLISECONDS = 120  # the model is asked only when typing pauses


class Searching(QObject):
    found = Signal(object)
    blended = Signal(object)
    failed = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.is_waiting = False
        self.has_model = False
        self._librarian = desk.app.librarian
        self._query = ""
        self._words = Queue("search", latest_only=True)
        self._meaning = Queue("meaning", latest_only=True)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._ask_for_meaning)

    def ask(self, query: str) -> None:
        self._query, self.is_waiting = query, True
        self._pause.stop()
        self._words.submit(lambda: self._by_words(query), self._on_found, self._on_failure)

    def stop(self) -> None:
        self._query, self.is_waiting = "", False
        self._pause.stop()
        self._words.submit(str, None, str)

    def wake(self) -> None:
        """The dictionary and the model load while the user starts to type."""

        def wake() -> None:
            self._librarian.searcher.wake_model()
            self._librarian.searcher.warm_up()

        in_background(wake, None, str)

    def _by_words(self, query: str) -> Results:
        searcher = self._librarian.searcher
        self.has_model = searcher.has_model  # it may have been installed since the last query
        return searcher.search(query, LIMIT, mode="keyword") if query.strip() else searcher.recent(LIMIT)

    def _on_found(self, results: Results) -> None:
        self.is_waiting = False
        self.found.emit(results)
        if self.has_model and self._query.strip():
            self._pause.start()

    def _on_failure(self, error: KbtrayError) -> None:
        self._on_found(Results([]))
        self.failed.emit(str(error))

    def _ask_for_meaning(self) -> None:
        query = self._query

        def deliver(results: Results) -> None:
            if results.problem:
                self.failed.emit(results.problem)
            elif query == self._query and not self.is_waiting:
                self.blended.emit(results)

        def search() -> Results:
            return self._librarian.searcher.search(query, LIMIT, mode="hybrid")

        self._meaning.submit(search, deliver, lambda error: self.failed.emit(str(error)))
