"""SIGKILL at seeded random points of capture, the Feishu inbox, merging and indexing, all in one vault.

    python -m benchmarks.kills [--kills 200] [--seed 1]

A point is a count of changes to the instance's files, so that every kill falls on a process that is writing.
A process that finishes before its point is not counted. Exits with 1 if anything was lost, doubled or left behind.
"""

import argparse
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import unquote

import psutil

from benchmarks.soak import picture
from kbtray.core.paths import own_command
from kbtray.feishu.inbox.writer import UNFINISHED
from kbtray.storage.atomic import TEMPORARY_SUFFIX
from kbtray.vault import listing
from kbtray.vault.note import Draft
from kbtray.vault.watching import FolderWatcher
from tests.support.fake_feishu import FakeFeishu
from tests.support.feishu_inbox import point_at, saved_ids, wanted_ids
from tests.support.instance import Instance, wait_for
from tests.support.site import PARAGRAPH, Site, article

MERGE_AND_UNDO = """
import sys
from kbtray.cli.console import open_app
from kbtray.recall.triage import merges
app = open_app()
merges.undo(app, merges.merge(app, *sys.argv[1:]))
merges.merge(app, *sys.argv[1:])
"""


class Trial:
    def __init__(self, kb, site, fake, seed):
        self.kb, self.site, self.chat, self.dice = kb, site, fake.group(), random.Random(seed)
        self.kills, self.spans = Counter(), {}
        self.links = set()  # accepted
        self.words = set()  # each must stay in the vault
        self.lines = set()  # the user's, in kbtray's notes
        self.own_files = {}
        self._serial = self._changes = self._point = 0
        self._strike = None
        point_at(kb, fake, self.chat)
        kb.set(sources__feishu=True, capture__trusted_hosts=["127.0.0.1"], capture__use_browser=False)
        kb.run("index")

    def on_change(self, *_):
        self._changes += 1
        if self._changes >= self._point and (strike := self._strike):
            self._strike = None
            strike()

    def capture(self):
        urls, remark, text = [self._page(), self._page()], self._word(), self._word()
        (file := self.kb.home.parent / f"{self._word()}.txt").write_text(file.stem)
        command = own_command("add", *urls, text, str(file), "--note", remark, "--json")
        printed = self._run("capture", command)
        if not printed and self.dice.random() < 0.5:  # the user tries again
            printed = self._run("capture", command)
        # The last item has been taken in by the time that a page is asked for.
        if printed or any(self.site.base + path in urls for path in self.site.paths):
            self.links.update(urls)
            self.words.update([remark, text, file.stem])

    def feishu(self):
        for _ in range(2):
            self.chat.text(f"{(word := self._word())} {(url := self._page())}")
            self.words.add(word)
            self.links.add(url)
        self.chat.image()
        self._run("feishu", own_command("daemon"), is_done=self._is_settled)

    def merge(self):
        vault, words = self.kb.app.vault, [self._word() for _ in range(4)]
        drafts = [Draft("稿", f"{PARAGRAPH}\n\n{words[n]}", {"remark": words[n + 2]}) for n in range(2)]
        paths = [vault.create(self.dice.randbytes(8).hex(), "text", draft).path for draft in drafts]
        self.words.update(words)
        self._run("merge", [sys.executable, "-P", "-c", MERGE_AND_UNDO, *paths])

    def index(self):
        for _ in range(3):
            file = self.kb.write(f"mine/{self.dice.randrange(40)}.md", f"# 我的\r\n{self._word()}\r\n")
            self.own_files[file] = file.read_bytes(), file.stat().st_mtime_ns
        self._run("index", own_command("index", *["--rebuild"] * self.dice.randrange(2)))

    def write_in_a_note(self):
        """As the user might between two runs, whatever state the last kill left it in."""
        latest = sorted(self.kb.vault.glob("2*/*.md"), key=lambda file: file.stat().st_mtime)[-5:]
        for file in self.dice.sample(latest, min(len(latest), 1)):
            self.lines.add(line := f"我写的 {self._word()}\n")
            file.write_bytes(file.read_bytes() + f"\n{line}".encode())

    def findings(self):
        """What is wrong once a daemon has been left in peace."""
        kb = self.kb
        kb.start_daemon()
        with suppress(AssertionError):
            wait_for(self._is_settled, seconds=600, interval=1)
        kb.run("index")
        notes, app = kb.notes(), kb.app
        everything = "".join(note.text for note in notes)
        sources = Counter(note.source for note in notes if note.kind == "web")
        on_disk, indexed = listing.walk(kb.vault), app.indexer.store.stamps()
        asked = [*self.words, *(data.split()[-1].decode() for data, _ in self.own_files.values())]
        answers = kb.run("search", "-", "--json", stdin="\n".join(asked)).stdout.splitlines()
        return {
            "lost links": sorted(self.links - sources.keys()),
            "lost words": [word for word in self.words if word not in everything],
            "lost messages": sorted({*wanted_ids(self.chat)} - {*saved_ids(kb)}),
            "doubled": [key for key, n in (sources + Counter(n.id for n in notes)).items() if key and n > 1],
            "doubled text": [n.path for n in notes if n.kind == "web" and n.body.count("第0节") != 1],
            "changed lines": [line for line in self.lines if everything.count(line) != 1],
            "broken links": [
                (note.path, target)
                for note in notes
                for target in re.findall(r"\]\(([^):]+)\)", note.body)
                if not ((kb.vault / note.path).parent / unquote(target)).exists()
            ],
            "unfinished": [
                n.path for n in notes if n.status or UNFINISHED in n.body or f"]({self.site.base}" in n.body
            ],
            "jobs left": [(job.kind, job.error) for job in app.ledger.unfinished() if job.error],
            "changed files": [
                str(file)
                for file, before in self.own_files.items()
                if (file.read_bytes(), file.stat().st_mtime_ns) != before
            ],
            "temporary files": [str(file) for file in kb.home.rglob(f"*{TEMPORARY_SUFFIX}")],
            "index differs": sorted(on_disk.items() ^ indexed.items()),
            "not found": [word for word, hits in zip(asked, answers, strict=True) if not json.loads(hits)],
            "faults logged": [str(file) for file in kb.files_holding(" ERROR ")],
        }

    def _run(self, scene, command, is_done=lambda: False):
        """Gives what it printed. A scene's first run is left alone, to learn how many changes it makes."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, env=self.kb.env, start_new_session=True, **pipes)
        child_first, struck = self.dice.random() < 0.3, []

        def strike():
            with suppress(psutil.Error, ProcessLookupError):
                for child in psutil.Process(process.pid).children()[:1] if child_first else ():
                    child.kill()
                    time.sleep(0.1)  # for the engine to see it
                process.kill()
                struck.append(True)

        self._changes, self._point = 0, self.dice.uniform(1, self.spans.get(scene, 1))
        self._strike = strike if scene in self.spans else None
        wait_for(lambda: process.poll() is not None or is_done(), seconds=600, interval=0.2)
        self._strike = None
        process.terminate()
        printed = process.communicate()[0]
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        if struck and process.returncode == -signal.SIGKILL:
            self.kills[scene] += 1
        else:
            assert struck or scene == "feishu" or process.returncode == 0, f"{scene} failed by itself"
            # The watcher can lag behind a short run, and too small a span would put every kill at its start.
            self.spans[scene] = max(self._changes, self.spans.get(scene, 0))
        return printed

    def _is_settled(self):
        ledger = self.kb.app.ledger
        if ledger.unfinished():
            ledger.retry(ledger.problems())  # as `kbtray retry` would; a killed child's job waits a minute
            return False
        return {*wanted_ids(self.chat)} <= {*saved_ids(self.kb)}

    def _word(self):
        self._serial += 1
        return f"w{self._serial:05}x"

    def _page(self):
        word = self._word()
        self.site.serve(f"/{word}.png", picture(self._serial), "image/png")
        return self.site.serve(f"/{word}", article(f"文章 {word}", f"见图。<img src=/{word}.png>"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="kbtray-kills-"))
    print(f"The instance is kept in {folder}")
    with ExitStack() as stack:
        kb = Instance(folder / "home")
        kb.env["XDG_DATA_HOME"] = str(folder)  # for the trash
        stack.callback(kb.close)
        trial = Trial(kb, stack.enter_context(Site()), stack.enter_context(FakeFeishu()), options.seed)
        watcher = FolderWatcher(trial.on_change)
        watcher.follow(kb.home)
        stack.callback(watcher.stop)
        scenes = [trial.capture, trial.feishu, trial.merge, trial.index]
        while trial.kills.total() < options.kills:
            trial.dice.choice(scenes)()
            trial.write_in_a_note()
            print(dict(trial.kills), "changes in a whole run:", trial.spans, flush=True)
        findings = trial.findings()
        print(f"{len(kb.notes())} notes, {len(trial.links)} links, {len(trial.chat.messages)} messages")
    for name, found in findings.items():
        print(f"{name}: {len(found)}", *found[:5])
    assert all(trial.spans.values()), "a scene changed no file, so killing it showed nothing"
    sys.exit(any(findings.values()))


if __name__ == "__main__":
    main()
