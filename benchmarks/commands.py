"""Times every command and assistant tool as a user meets it: cold, and beside a running tray.

    scripts/desktop-session .venv/bin/python -m benchmarks.commands DATA_FOLDER [--notes 100,10000,100000]

Wall time of the whole process. The vaults stay in the work folder, so only the first run has to index them.
"""

import argparse
import itertools
import random
import statistics
import time
import uuid
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

import anyio.from_thread
from mcp import Client, StdioServerParameters

from benchmarks.corpus import WORK, real_questions, write_notes
from benchmarks.search_speed import build
from benchmarks.vectors import give_vectors
from kbtray.core.paths import own_command
from kbtray.processes import ipc
from kbtray.settings.search import SearchSettings
from tests.support import screen
from tests.support.fake_feishu import FakeFeishu
from tests.support.instance import Instance, wait_for
from tests.support.site import Site, article

SEED = 11  # no other benchmark uses it


class Trial:
    def __init__(self, kb, site, chat, questions, repeats):
        self.seconds = defaultdict(list)
        self._kb, self._site, self._chat, self._repeats = kb, site, chat, repeats
        self._questions = itertools.cycle(questions)
        self._notes = itertools.cycle(sorted(kb.vault.glob("2025/*.md"))[:50])

    def time(self, label, action):
        started = time.perf_counter()
        result = action()
        self.seconds[label].append(time.perf_counter() - started)
        return result

    def question(self):
        return next(self._questions)

    def link(self):
        name = uuid.uuid4().hex
        return self._site.serve(f"/{name}", article(name, self.question()))

    def text(self):
        return f"{self.question()} {uuid.uuid4().hex}"

    def file(self):
        (file := self._kb.home / "dropped.txt").write_text(self.text(), "utf-8")
        return file

    def edited(self):
        """A word that only a note which was just edited has."""
        with next(self._notes).open("a", encoding="utf-8") as note:
            note.write(f"\n{(word := uuid.uuid4().hex)}\n")
        return word

    def poll(self):
        self._chat.text(self.text())
        return "feishu", "poll"

    def commands(self, state):
        commands = {
            "--help": lambda: ["--help"],
            "search": lambda: ["search", self.question()],
            "add URL": lambda: ["add", self.link()],
            "add TEXT": lambda: ["add", self.text()],
            "add FILE": lambda: ["add", self.file()],
            "related": lambda: ["related", next(self._notes)],
            "ask": lambda: ["ask", self.question()],
            "digest points": lambda: ["digest", "points", "合同"],
            "digest brief": lambda: ["digest", "brief", "铁路"],
            "digest weekly": lambda: ["digest", "weekly"],
            "feishu poll": self.poll,
            "index": lambda: ["index"],
            "status": lambda: ["status"],
            "retry": lambda: ["retry"],
            "config get": lambda: ["config", "get", "vault"],
        }
        for (label, make), _ in itertools.product(commands.items(), range(self._repeats)):
            self._run(f"{label}, {state}", *make())
        for _ in range(self._repeats):
            found = self._run(f"search after an edit, {state}", "search", word := self.edited())
            assert word in found.stdout

    def assistant(self, state):
        program, *arguments = own_command("mcp")
        client = Client(StdioServerParameters(command=program, args=arguments, env=self._kb.env))
        tools = {
            "search": lambda: {"query": self.question()},
            "read": lambda: {"path": str(next(self._notes))},
            "related": lambda: {"path": str(next(self._notes))},
            "recent": dict,
            "save": lambda: {"url": self.link()},
        }
        with anyio.from_thread.start_blocking_portal() as portal, ExitStack() as stack:
            session = portal.wrap_async_context_manager(client)
            self.time(f"MCP start, {state}", lambda: stack.enter_context(session))
            for (name, make), _ in itertools.product(tools.items(), range(self._repeats)):
                call = (client.call_tool, name, make())
                result = self.time(f"MCP {name}, {state}", lambda call=call: portal.call(*call))
                assert not result.is_error, result.content

    def restart(self):
        """Leaves the tray running."""
        kb, tray = self._kb, None

        def is_searchable():
            with suppress(ipc.NotRunningError):
                return ipc.call(kb.folders.data, ipc.ENGINE, "search", query="中国的历史", limit=20)["hits"]

        def newest_entry():
            return kb.app.indexer.store.db.value("SELECT max(id) FROM docs")

        kb.run("index")
        for _ in range(self._repeats):
            if tray:
                tray.terminate()
                tray.wait()
            before, tray = newest_entry(), kb.start()
            self.time("restart until searchable", lambda: wait_for(is_searchable, interval=0.02))
            wait_for(screen.tray_icon)
            time.sleep(1)
            wait_for(lambda: not kb.app.ledger.about(["index", "merge"]), seconds=600, interval=0.2)
            assert newest_entry() == before, "notes were indexed again"

    def _run(self, label, *arguments):
        return self.time(label, lambda: self._kb.run(*arguments))


def measure(options, count):
    with ExitStack() as stack:
        kb = Instance(options.work / f"commands-{count}")
        stack.callback(kb.close)
        if not (written := kb.home / "written").exists():
            write_notes(options.data, kb.vault, count, SEED)
            written.touch()
        fake, site = stack.enter_context(FakeFeishu()), stack.enter_context(Site())
        kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret
        kb.set(
            feishu__base_url=fake.base_url,
            feishu__app_id=fake.app_id,
            feishu__chats=[(chat := fake.group()).id],
        )
        kb.set(capture__trusted_hosts=["127.0.0.1"], sources__feishu=True)
        kb.skip_welcome()
        kb.set(search__model=SearchSettings().model if options.model else "")
        if options.model:
            build(kb.app)
            give_vectors(kb.app, options.work / "models", embedded=100)
        kb.run("index")
        questions = random.Random(SEED).sample(real_questions(options.data), 200)
        trial = Trial(kb, site, chat, questions, options.repeats)
        trial.commands("cold")
        trial.assistant("cold")
        trial.restart()
        trial.commands("with the tray")
        trial.assistant("with the tray")
        return trial.seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--notes", default="100,10000,100000")
    parser.add_argument("--model", action="store_true", help="with search by meaning")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--work", type=Path, default=WORK)
    options = parser.parse_args()
    results = {count: measure(options, int(count)) for count in options.notes.split(",")}
    print(f"{'median (worst) in seconds':36}", *(f"{count:>14}" for count in results))
    for label in next(iter(results.values())):
        times = (seconds[label] for seconds in results.values())
        print(f"{label:36}", *(f"{statistics.median(each):6.2f} ({max(each):5.2f})" for each in times))


if __name__ == "__main__":
    main()
