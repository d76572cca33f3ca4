"""This module keeps the counts in the library's sidebar current."""

from functools import partial

from PySide6.QtCore import QObject

from kbtray.app import App
from kbtray.ui.common.background import WorkQueue, timer
from kbtray.ui.library.contents import ListLoader
from kbtray.ui.library.lists import DUPLICATES, NEVER_OPENED, PROBLEMS
from kbtray.ui.library.sidebar import Sidebar

# Looking for near-duplicates is slow, so it waits until the notes have stopped changing.
_QUIET_MILLISECONDS = 1_000


class Counting(QObject):
    """Counting works the counts out in the background, the quick ones first."""

    def __init__(self, app: App, sidebar: Sidebar, loader: ListLoader) -> None:
        super().__init__(sidebar)
        self._app, self._sidebar, self._loader = app, sidebar, loader
        self._queues = {
            name: WorkQueue("counts", latest_only=True) for name in ("", NEVER_OPENED, PROBLEMS, DUPLICATES)
        }
        self._count_duplicates_soon = timer(self, _QUIET_MILLISECONDS, partial(self._count, DUPLICATES))
        self._count_problems = timer(self, _QUIET_MILLISECONDS, partial(self._count, PROBLEMS))

    def count_all(self) -> None:
        self._queues[""].submit(lambda: self._app.indexer.searcher.counts(), self._sidebar.show_counts)
        self._count(NEVER_OPENED)
        self._count(PROBLEMS)
        self._count_duplicates_soon.start()

    def count_problems_soon(self) -> None:
        if not self._count_problems.isActive():
            self._count_problems.start()

    def _count(self, name: str) -> None:
        self._queues[name].submit(
            partial(self._loader.count, name), partial(self._sidebar.show_slow_count, name)
        )

    def close(self) -> None:
        for queue in self._queues.values():
            queue.close()
