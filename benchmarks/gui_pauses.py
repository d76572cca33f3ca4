"""This benchmark finds the longest pause of the tray's GUI thread during an import, a Feishu sync and an index rebuild.

    scripts/desktop-session .venv/bin/python -m benchmarks.gui_pauses DATA_FOLDER [--notes 10000] [--home FOLDER]

A pause is the time between two ticks of a 2 ms timer in the tray's process. Each trial runs with the popup closed, and
again with it open on a query. The sites and the fake Feishu run in this process, so that their work is not the tray's.
The trials add notes to the vault of `--home`, so give it a copy. Exits with 1 if the target is missed.
"""

import argparse
import gc
import json
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import articles, write_notes
from benchmarks.feishu_mirror import build_wiki
from kbtray.core.paths import Folders
from kbtray.jobs.kinds import JobState
from tests.support import screen
from tests.support.fake_feishu import FakeFeishu
from tests.support.fake_feishu.cloud import Cloud
from tests.support.feishu_mirror import connect
from tests.support.instance import Instance, wait_for
from tests.support.site import Site, article

TARGET_SECONDS = 0.05
HOSTS = 20  # each is asked for two pages a second at most
QUERY = "历史 检索"  # the notes that arrive match it


class Pause(NamedTuple):
    """A Pause has a length, and the CPU time spent meanwhile. One with next to none was the machine's doing."""

    seconds: float
    in_tray: float
    in_gui_thread: float
    in_collector: float

    def __str__(self):
        return "{:.0f} ms (CPU: tray {:.0f}, GUI thread {:.0f}, collector {:.0f})".format(
            *(1000 * t for t in self)
        )


def run_tray():
    """Run the real tray, and answer each line of stdin with its pauses since the last."""
    from PySide6.QtCore import Qt, QTimer

    from kbtray.ui.common.background import on_gui
    from kbtray.ui.main import start

    qt, shell = start(Folders.locate())
    pauses, collecting, began = [], 0.0, 0.0

    def time_collection(phase, _):
        nonlocal collecting, began
        if phase == "start":
            began = time.thread_time()
        else:
            collecting += time.thread_time() - began

    def clocks():
        return time.perf_counter(), time.process_time(), time.thread_time(), collecting

    def tick():
        nonlocal last
        before, last = last, clocks()
        pause = Pause(*(now - then for now, then in zip(last, before, strict=True)))
        if pause.seconds > 0.01 or not pauses or pause > pauses[-1]:
            pauses.append(pause)

    def obey(order):
        if "import" in order:
            shell._manual.import_links(Path(order["import"]))
        if "query" in order:
            shell.windows.popup._query.setText(order["query"])
        print(json.dumps(pauses), flush=True)
        pauses.clear()

    def listen():
        for line in sys.stdin:
            on_gui(obey, json.loads(line))

    last = clocks()
    gc.callbacks.append(time_collection)
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer, timeout=tick)
    timer.start()
    threading.Thread(target=listen, daemon=True).start()
    qt.exec()


class Trials:
    def __init__(self, options, stack):
        self._options = options
        self._scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        kb = self._kb = Instance(options.home or self._scratch / "home")
        if not kb.vault.exists():
            write_notes(options.data, kb.vault, options.notes, 7)
        self._sites = [stack.enter_context(Site()) for _ in range(HOSTS)]
        self._cloud = Cloud(stack.enter_context(FakeFeishu()))
        kb.set(capture__trusted_hosts=["127.0.0.1"], capture__save_images=False, capture__use_browser=False)
        settings = kb.app.settings_file.path
        stack.callback(settings.write_bytes, settings.read_bytes())  # so that a kept home forgets the fake
        connect(kb, self._cloud.fake)
        kb.skip_welcome()
        kb.run("index")
        code = "from benchmarks.gui_pauses import run_tray; run_tray()"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._tray = subprocess.Popen([sys.executable, "-c", code], env=kb.env, text=True, **pipes)
        stack.callback(self._tray.wait)
        stack.callback(self._tray.kill)
        wait_for(screen.tray_icon)
        self.settle()

    def tell(self, order=None):
        print(json.dumps(order or {}), file=self._tray.stdin, flush=True)
        return sorted(Pause(*each) for each in json.loads(self._tray.stdout.readline()))

    def wait_for(self, condition):
        wait_for(lambda: condition() or self._tray.poll() is not None, seconds=7200, interval=1)
        assert self._tray.poll() is None, "the tray has ended"

    def settle(self):
        def is_idle():
            counts = self._kb.app.ledger.counts()
            return not (counts.get(JobState.QUEUED) or counts.get(JobState.RUNNING))

        time.sleep(3)
        self.wait_for(is_idle)

    def run_import(self):
        batch, urls = uuid.uuid4().hex[:6], []
        for number, (title, body) in enumerate(articles(self._options.data, self._options.links, batch)):
            page = article(title, *body.replace("<", " ").split("\n\n"))
            urls.append(self._sites[number % HOSTS].serve(f"/{batch}/{number}", page))
        export = self._scratch / f"{batch}.html"
        export.write_text("<DL>" + "".join(f'<DT><A HREF="{url}">A link</A>' for url in urls))
        self.tell({"import": str(export)})
        self.wait_for(lambda: sum(batch in p for site in self._sites for p in site.paths) >= len(urls))

    def run_sync(self):
        space, _ = build_wiki(self._cloud, self._options.documents)
        self._kb.run("feishu", "sync", space.url)

    def run_rebuild(self):
        self._kb.run("index", "--rebuild")


def main():
    names = ["import", "sync", "rebuild"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--notes", type=int, default=10_000, help="the size of a new vault")
    parser.add_argument("--home", type=Path)
    parser.add_argument("--links", type=int, default=2000)
    parser.add_argument("--documents", type=int, default=200)
    parser.add_argument("--trials", nargs="+", choices=names, default=names)
    parser.add_argument("--popup", nargs="+", choices=["closed", "open"], default=["closed", "open"])
    options = parser.parse_args()
    worst = 0
    with ExitStack() as stack:
        trials = Trials(options, stack)
        for popup in sorted(options.popup):
            if popup == "open":
                screen.open_popup()
                trials.tell({"query": QUERY})
                time.sleep(2)
            for name in options.trials:
                trials.tell()
                started = time.monotonic()
                getattr(trials, f"run_{name}")()
                trials.settle()
                pauses = trials.tell()
                assert bool(screen.window(screen.POPUP)) == (popup == "open")
                worst = max(worst, pauses[-1].seconds)
                print(
                    f"{name}, popup {popup}, {time.monotonic() - started:.0f} s: longest pause {pauses[-1]};",
                    f"busiest {max(pauses, key=lambda pause: pause.in_tray)};",
                    f"{sum(pause.seconds > TARGET_SECONDS for pause in pauses)} over 50 ms,",
                    f"{sum(pause.seconds > 0.02 for pause in pauses)} over 20 ms",
                    flush=True,
                )
    sys.exit(worst > TARGET_SECONDS)


if __name__ == "__main__":
    main()
