"""This benchmark times the popup from a keystroke to its painted keyword results, and from a question to its answer.

    scripts/desktop-session .venv/bin/python -m benchmarks.popup DATA_FOLDER [--notes 10000] [--home FOLDER]

The whole tray runs in this process, on a real X display, so that the end of painting can be seen. With `--home`, the
vault and its index are kept for the next run. The vault has the real pages too, for their English words.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtGui import QInputMethodEvent, QKeyEvent

from benchmarks.corpus import real_pages, real_questions, write_notes, write_pages
from benchmarks.slips import KINDS, long_words, misspelt
from benchmarks.tray import report
from kbtray.ui.main import start
from tests.support.instance import Instance


def run_for(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(seconds * 1000), loop.quit)
    loop.exec()


class PaintWatcher(QObject):
    """A PaintWatcher waits until the window has been painted while `is_ready()` holds."""

    def __init__(self, window):
        super().__init__()
        self._loop, self._is_ready = QEventLoop(), bool
        window.installEventFilter(self)

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.UpdateRequest and self._is_ready():
            QTimer.singleShot(0, self._loop.quit)  # once this request has been painted and flushed
        return False

    def time(self, action, is_ready):
        self._is_ready, started = is_ready, time.perf_counter()
        action()
        self._loop.exec()
        self._is_ready = bool
        return time.perf_counter() - started


def start_tray(description):
    """Read the command line, prepare its vault, and start the tray in this process."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    kb = Instance(options.home or Path(tempfile.mkdtemp()))
    if not kb.vault.exists():
        write_notes(options.data, kb.vault, options.notes, 7)
        write_pages(real_pages(options.data), kb.vault / "pages")
    kb.run("index")
    kb.run("retry")  # the merge that a tray would do by itself
    kb.skip_welcome()

    os.environ["KBTRAY_HOME"] = str(kb.home)  # for the tray's children
    qt, shell = start(kb.folders)
    sys.excepthook = sys.__excepthook__
    return options, qt, shell


def main():
    options, qt, shell = start_tray(__doc__)
    run_for(5)
    popup = shell.windows.popup
    popup.open()
    run_for(1)
    watcher, field = PaintWatcher(popup), popup._query
    # When "Nothing found" follows itself nothing is painted, and the clock would run until the cursor blinks.
    popup._searching.found.connect(lambda _: field.update())

    def type_in(text):
        event = QInputMethodEvent()
        event.setCommitString(text)
        qt.sendEvent(field, event)

    def time_typing(queries, at_once):
        times = []
        for query in queries:
            field.clear()
            run_for(0.1)
            for at in range(0, len(query), at_once):
                typed = query[at : at + at_once]
                times.append(
                    watcher.time(lambda t=typed: type_in(t), lambda: not popup._searching.is_waiting)
                )
                run_for(0.15)
        return times

    chance = random.Random()
    questions = chance.sample(real_questions(options.data), 70)
    # An input method commits a word at a time.
    report("keystroke to painted keyword results", time_typing([each[:12] for each in questions[:40]], 2))
    words = sorted({word for title, _ in real_pages(options.data) for word in long_words(title)})
    slips = [misspelt(word, chance.choice(KINDS), chance) for word in chance.sample(words, 30)]
    report("the same, for English words with a slip", time_typing(slips, 1))

    enter, times = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier), []
    for question in questions[40:]:
        field.setText(f"? {question}")
        run_for(0.15)
        times.append(watcher.time(lambda: qt.sendEvent(field, enter), lambda: popup._answer.answer))
    report("question to painted answer, with no language model", times)
    shell.stop()


if __name__ == "__main__":
    main()
