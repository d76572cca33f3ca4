"""This module opens the library, and lets go of it when it is closed, so that the idle tray stays small."""

import time
from functools import cached_property, partial

from PySide6.QtCore import QTimer

from kbtray.index.search.results import Hit
from kbtray.jobs.state import StateKey
from kbtray.ui.common.background import WorkQueue, ignore, in_background
from kbtray.ui.common.commands import Action
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.windows import bring_forward
from kbtray.ui.desktop.focus import open_focus
from kbtray.ui.desktop.focus.base import Focus
from kbtray.ui.library import lists
from kbtray.ui.library.contents import ProblemSource
from kbtray.ui.library.window import LibraryLayout, LibraryWindow

_WARM_UP_MILLISECONDS = 1_500
_INDEXING_SECONDS = 15
_LAYOUT = StateKey("library.layout", LibraryLayout, LibraryLayout())


class LibraryLauncher:
    """The LibraryLauncher holds the library's window for as long as it is open, and its layout in between."""

    def __init__(self, ui: UiContext, problems: ProblemSource, on_closed: Action) -> None:
        self.window: LibraryWindow | None = None
        self._ui, self._problems, self._after_closing = ui, problems, on_closed
        self._layout: LibraryLayout | None = None

    def open(
        self,
        name: str = "",
        query: str = "",
        selected: Hit | None = None,
        token: str = "",
        then: Action = ignore,
    ) -> None:
        """Bring the library forward. If it is open already and nothing is asked for, it stays where the user left it.

        `name` is that of a list, and `token` is the activation token of a second launch. `then` is called once the
        window is there.
        """

        def open_with(layout: LibraryLayout) -> None:
            self._layout = layout
            is_new = self.window is None
            window = self.window = self.window or self._build(layout)
            if is_new or name or query or selected:
                window.show_list(name, query, selected)
            if is_new and layout.is_maximised:
                window.showMaximized()
            elif is_new:
                bring_forward(window)
            self._focus.take(window, token)
            then()

        if self._layout:
            open_with(self._layout)
        else:
            in_background(
                lambda: self._ui.app.state.get(_LAYOUT), open_with, lambda _: open_with(LibraryLayout())
            )

    def open_at(self, path: str, token: str = "") -> None:
        """Bring the library forward, and select the note at this path as soon as the index has it."""

        def select(hit: Hit | None) -> None:
            if hit and self.window:
                self.window.show_list(lists.ALL, selected=hit)
            elif self.window:  # It is in an excluded folder, or the index is far behind.
                self._ui.open_note(path)

        find = partial(self._finding.submit, partial(self._await_hit, path), select, self._ui.complain)
        self.open(token=token, then=find)

    def close(self) -> None:
        if self.window:
            self.window.close()

    def _await_hit(self, path: str) -> Hit | None:
        """Return the note as a list knows it. One that was saved just now may still be on its way into the index."""
        searcher, deadline = self._ui.app.indexer.searcher, time.monotonic() + _INDEXING_SECONDS
        while not (hit := searcher.hit(path)) and time.monotonic() < deadline:
            time.sleep(0.05)
        return hit

    @cached_property
    def _finding(self) -> WorkQueue:
        return WorkQueue("note to show", latest_only=True)

    @cached_property
    def _focus(self) -> Focus:
        return open_focus()

    def _build(self, layout: LibraryLayout) -> LibraryWindow:
        window = LibraryWindow(self._ui, self._problems, layout)
        window.closed.connect(self._on_closed)
        # The dictionary is loaded once the first note is up, so that the first keystroke need not wait for it.
        warm_up = partial(in_background, lambda: self._ui.app.indexer.searcher.warm_up())
        QTimer.singleShot(_WARM_UP_MILLISECONDS, window, warm_up)
        return window

    def _on_closed(self, layout: LibraryLayout) -> None:
        self.window, self._layout = None, layout
        self._after_closing()
        self._ui.work.submit(lambda: self._ui.app.state.set(_LAYOUT, layout))
