"""This benchmark times the reader: from choosing a note to its first screen, and the GUI thread's longest pause.

    scripts/desktop-session .venv/bin/python -m benchmarks.reader

The whole tray runs in this process, on a real X display. The notes are made up, from a fixed seed. Each figure is
given in the time of the clock. A pause is also given in the GUI thread's CPU time, which other programs do not disturb.
"""

import itertools
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer

from benchmarks.long_notes import ENGLISH, article, write_article
from benchmarks.popup import run_for
from kbtray.index.search.results import Hit
from kbtray.ui.main import start
from kbtray.ui.reader.reader import Reader
from tests.support.instance import Instance


def write_notes(kb):
    dice = random.Random(7)
    write_article(kb)
    kb.write("3 MB.md", article(dice, 2_000_000))
    rows = ("| " + " | ".join(dice.choices(ENGLISH, k=10)) + " |" for _ in range(10_000))
    kb.write("table of 10,000 rows.md", "\n".join(["| a " * 10 + "|", "|---" * 10 + "|", *rows]))
    kb.write("one line of 1 MB.md", " ".join(dice.choices(ENGLISH, k=200_000)))


class Pauses(QObject):
    """Pauses finds the longest time for which the GUI thread did not come back to its event loop."""

    def __init__(self):
        super().__init__()
        self._ticks = []
        self._timer = QTimer(self, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _tick(self):
        self._ticks.append((time.perf_counter(), time.thread_time()))

    def longest(self):
        """Return the longest pause since the last call, as text."""
        self._tick()
        ticks, self._ticks = self._ticks, self._ticks[-1:]
        clock, cpu = (max(b - a for a, b in itertools.pairwise(each)) for each in zip(*ticks, strict=True))
        return f"{clock * 1000:.0f} ms ({cpu * 1000:.0f} ms of CPU)"


def wait_until(condition):
    while not condition():
        run_for(0.001)


def time_first_screen(reader, name):
    started = time.perf_counter()
    reader.show_hit(Hit(f"{name}.md", name, "", "", "", time.time()), [])
    wait_until(lambda: reader.shown and reader.shown.hit.title == name)
    reader.repaint()
    return f"{(time.perf_counter() - started) * 1000:.0f} ms"


def scroll(reader, distance, steps):
    for _ in range(steps):
        reader.view.scroll_by(distance)
        run_for(0.016)
        if reader.view.is_at_end:
            return


def main():
    kb = Instance(Path(tempfile.mkdtemp()))
    write_notes(kb)
    kb.run("index")
    kb.skip_welcome()
    os.environ["KBTRAY_HOME"] = str(kb.home)  # for the tray's children
    qt, shell = start(kb.folders)
    sys.excepthook = sys.__excepthook__
    run_for(5)
    pauses = Pauses()

    def new_reader():
        reader = Reader(shell._ui)
        reader.resize(820, 760)
        reader.show()
        wait_until(lambda: reader.windowHandle().isExposed())
        return reader

    def close(reader):
        reader.close()
        reader.deleteLater()
        qt.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        run_for(1)

    reader = new_reader()
    print("100,000 characters, 50 pictures and 200 formulas")
    print("  first screen, in a new window:", time_first_screen(reader, "article"))
    run_for(0.01)
    pauses.longest()
    run_for(2)
    print("  longest pause while the rest arrives:", pauses.longest())
    scroll(reader, 120, 2000)
    print("  longest pause while scrolling to the end:", pauses.longest())
    scroll(reader, -650, 30)
    print("  longest pause while paging back:", pauses.longest())
    close(reader)
    reader = new_reader()
    print("  first screen, at the remembered place:", time_first_screen(reader, "article"))
    close(reader)

    reader = new_reader()
    for name in ("3 MB", "table of 10,000 rows", "one line of 1 MB"):
        started = time.perf_counter()
        print(f"{name}\n  first screen:", time_first_screen(reader, name))
        pauses.longest()
        wait_until(lambda: len(reader.view.document.text) > 100_000)
        print(
            f"  whole after {time.perf_counter() - started:.1f} s; longest pause until then:",
            pauses.longest(),
        )
        scroll(reader, 400, 50)
        print("  longest pause while scrolling:", pauses.longest())
    close(reader)
    sys.stdout.flush()
    shell.stop()
    os._exit(0)


if __name__ == "__main__":
    main()
