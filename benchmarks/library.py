"""This benchmark times the library: opening it, a click or a keystroke to a painted list, and tagging many notes.

    scripts/desktop-session .venv/bin/python -m benchmarks.library DATA_FOLDER [--notes 10000] [--home FOLDER]

The whole tray runs in this process, on a real X display, so that the end of painting can be seen. With `--home`, the
vault and its index are kept for the next run.
"""

import random
import time

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtTest import QTest

from benchmarks.corpus import real_questions
from benchmarks.popup import PaintWatcher, run_for, start_tray
from benchmarks.tray import report
from kbtray.index.search.results import Order

TAGGED = 500
IDLE_SECONDS = 45  # By then the tray has dropped its caches, as it has when a user comes to it.


def run_until(condition, interval=0.002):
    while not condition():
        run_for(interval)


def time_opening(shell):
    """Return the seconds until the list and the sidebar's counts have been painted."""
    started = time.perf_counter()
    shell.open_library()
    run_until(lambda: shell.windows.library.window)
    window = shell.windows.library.window
    run_until(
        lambda: (
            window.windowHandle().isExposed()
            and window._notes.keys
            and window._sidebar.rows[0].leads_to.count
        )
    )
    window.repaint()
    return time.perf_counter() - started


class Session:
    """A Session uses the open library with Qt's own key and mouse events."""

    def __init__(self, qt, window):
        self.qt, self.window, self.watcher = qt, window, PaintWatcher(window)
        window._browsing.listed.connect(window._notes.viewport().update)  # An empty list may follow itself.
        window._browsing.listed.connect(window._pane.field.update)

    def time_listing(self, action):
        return self.watcher.time(action, lambda: not self.window._browsing.is_waiting)

    def time_click(self, row):
        sidebar = self.window._sidebar
        sidebar.scrollTo(index := sidebar.model().index(row))
        run_for(0.3)
        middle = sidebar.visualRect(index).center()
        return self.time_listing(
            lambda: QTest.mouseClick(sidebar.viewport(), Qt.MouseButton.LeftButton, pos=middle)
        )

    def time_clicks(self, before_each=lambda: None):
        rows = [at for at, row in enumerate(self.window._sidebar.rows) if row.leads_to]
        times = []
        for row in random.sample(rows, len(rows)):
            before_each()
            times.append(self.time_click(row))
        return times

    def star_a_note(self):
        self.time_click(0)
        self.window._on_keys("S")

    def time_keystrokes(self, questions):
        self.time_click(0)
        self.window._on_keys("/")
        field, times = self.window._pane.field, []
        for question in questions:
            field.clear()
            run_for(0.3)
            for at in range(0, min(len(question), 12), 2):  # An input method commits a word at a time.
                (event := QInputMethodEvent()).setCommitString(question[at : at + 2])
                times.append(self.time_listing(lambda event=event: self.qt.sendEvent(field, event)))
                run_for(0.15)
        field.clear()
        return times

    def time_orders(self):
        self.time_click(0)
        times = []
        for order in [*reversed(Order)] * 3:
            run_for(0.3)
            times.append(self.time_listing(lambda order=order: self.window._navigation.sort(order)))
        return times

    def time_tagging(self, app):
        self.time_click(0)
        vault = app.vault.root
        window, notes, finished = self.window, self.window._notes, []
        notes.select(TAGGED - 1, extend=True)
        paths = app.indexer.searcher.paths_of(notes.selected_keys).values()
        before = {path: (vault / path).read_bytes() for path in paths}
        window._performer.finished.connect(lambda: finished.append(time.perf_counter()))
        window._on_keys("L")
        QTest.keyClicks(window.focusWidget(), "measured")
        started = time.perf_counter()
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Return)
        run_until(lambda: finished, 0.05)
        tagged = sum(b"measured" in (vault / path).read_bytes() for path in before)
        run_until(lambda: app.indexer.searcher.counts().tags.get("measured") == tagged, 0.05)
        found = time.perf_counter() - started
        print(
            f"tagging: {tagged} notes in {finished[0] - started:.2f} s, all found by the tag after {found:.2f} s"
        )
        started = time.perf_counter()
        window._on_keys("Z")
        run_until(lambda: len(finished) == 2, 0.05)
        same = sum((vault / path).read_bytes() == data for path, data in before.items())
        print(
            f"undoing it: {finished[1] - started:.2f} s, and {same} of {len(before)} files are as they were"
        )


def main():
    options, qt, shell = start_tray(__doc__)
    run_for(IDLE_SECONDS)
    report("first opening, after a pause", [time_opening(shell)])
    openings = []
    for _ in range(5):
        run_for(1)
        shell.windows.library.close()
        run_for(1)
        openings.append(time_opening(shell))
    report("opening again", openings)
    run_for(1)
    session = Session(qt, shell.windows.library.window)
    report("click in the sidebar to a painted list", session.time_clicks() + session.time_clicks())
    report("the same, just after a note was starred", session.time_clicks(session.star_a_note))
    report("another order to a painted list", session.time_orders())
    questions = random.Random().sample(real_questions(options.data), 30)
    report("keystroke to a painted list", session.time_keystrokes(questions))
    session.time_tagging(shell._app)
    run_for(5)
    shell.stop()


if __name__ == "__main__":
    main()
