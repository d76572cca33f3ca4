"""Two daemons share one vault through real Syncthing, and both capture.

    python -m benchmarks.syncthing [--rounds 5]

Needs `syncthing` (Debian's 1.19 was used). It listens on loopback only, and its discovery, relays, NAT traversal,
upgrades and reports are off from its first start. Exits with 1 unless both end with the same notes, each once.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.soak import picture
from tests.support.fake_feishu import FakeFeishu
from tests.support.feishu_inbox import point_at
from tests.support.instance import Instance, wait_for
from tests.support.site import Site, article

_QUIET_SECONDS = 15
_OPTIONS = {
    "globalAnnounceEnabled": "false",
    "localAnnounceEnabled": "false",
    "relaysEnabled": "false",
    "natEnabled": "false",
    "stunKeepaliveStartS": "0",
    "autoUpgradeIntervalH": "0",
    "urAccepted": "-1",
    "crashReportingEnabled": "false",
    "startBrowser": "false",
    "reconnectionIntervalS": "5",
}


class Computer:
    def __init__(self, folder):
        self.kb = Instance(folder / "home")
        self.kb.env["XDG_DATA_HOME"] = str(folder)  # for the trash
        self.kb.vault.mkdir(parents=True)
        self._home, self._syncthing = folder / "syncthing", None
        self._command("generate", "--no-default-folder", "--skip-port-probing")  # keys only; no network
        self.device = self._command("serve", "--device-id").strip()
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"tcp://127.0.0.1:{free.getsockname()[1]}"

    def share_with(self, other):
        file = self._home / "config.xml"
        config = ElementTree.parse(file).getroot()
        for name, value in (_OPTIONS | {"listenAddress": self.address}).items():
            (option,) = config.findall(f"options/{name}")
            option.text = value
        config.find("gui").set("enabled", "false")
        watch = 'fsWatcherEnabled="true" fsWatcherDelayS="1" rescanIntervalS="5" pullerPauseS="5"'
        for element in (
            f'<device id="{other.device}"><address>{other.address}</address></device>',
            f"""<folder id="vault" path="{self.kb.vault}" {watch}><maxConflicts>-1</maxConflicts>
                <device id="{self.device}"/><device id="{other.device}"/></folder>""",
        ):
            config.append(ElementTree.fromstring(element))
        file.write_bytes(ElementTree.tostring(config))

    def connect(self):
        flags = ["--no-browser", "--no-restart", "--no-upgrade", "--no-default-folder"]
        with (self._home / "output.log").open("ab") as log:
            self._syncthing = subprocess.Popen(
                ["syncthing", "serve", f"--home={self._home}", *flags],
                env={"PATH": os.environ["PATH"], "HOME": str(self._home)},
                stdout=log,
                stderr=log,
            )

    def disconnect(self):
        if self._syncthing:
            self._syncthing.terminate()
            self._syncthing.wait()

    def add(self, *arguments):
        return self.kb.start("add", *arguments, stdout=subprocess.DEVNULL)

    def files(self):
        with suppress(FileNotFoundError):  # renamed just now
            found = {file.relative_to(self.kb.vault): file for file in self.kb.vault.rglob("*")}
            kept = {path: file for path, file in found.items() if not file.name.startswith(".syncthing.")}
            return {str(path): file.read_bytes() for path, file in kept.items() if file.is_file()}
        return self.files()

    def _command(self, name, *flags):
        command = ["syncthing", name, f"--home={self._home}", *flags]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Trial:
    def __init__(self, computers, site):
        self.computers, self.site = computers, site
        self.links = {}  # each with the words that its note must hold
        self._serial = 0

    def capture(self, apart):
        """Each saves a link of its own, and one that the other saves too, with different words."""
        shared, adding = self._page(), []
        for computer in self.computers:
            urls, word = [shared, self._page()], self._word()
            for url in urls:
                self.links[url] += [word, f"t{word}"]
            adding.append(computer.add(*urls, "--tag", f"t{word}", "--note", word))
            wait_for(lambda: any(note.source == urls[1] for note in computer.kb.notes()), 120)  # noqa: B023
            time.sleep(apart)
        for process in adding:
            process.wait()
        return shared

    def capture_at_once(self):
        """As with a clipboard that both computers share."""
        word = self._word()
        self.links[url := self.site.serve(f"/{word}", article(word))] = [word]
        for process in [computer.add(url) for computer in self.computers]:
            process.wait()

    def share_in_feishu(self, chat):
        """Both computers run the inbox."""
        word = self._word()
        self.links[url := self.site.serve(f"/{word}", article(word))] = [word]
        chat.text(f"请看 {url}")

    def write_in(self, computer, url):
        (note,) = [note for note in computer.kb.notes() if note.source == url]
        self.links[url].append(word := self._word())
        computer.kb.write(note.path, f"{note.text}\n{word}\n")

    def delete(self, computer, url):
        (note,) = [note for note in computer.kb.notes() if note.source == url]
        (computer.kb.vault / note.path).unlink()
        del self.links[url]

    def settle(self):
        seen, since = None, 0

        def is_quiet():
            nonlocal seen, since
            now = [computer.files() for computer in self.computers]
            if now != seen or any(computer.kb.app.ledger.unfinished() for computer in self.computers):
                seen, since = now, time.monotonic()
            return now[0] == now[1] and time.monotonic() - since > _QUIET_SECONDS

        with suppress(AssertionError):
            wait_for(is_quiet, seconds=400, interval=0.5)

    def findings(self):
        first, second = (computer.files() for computer in self.computers)
        notes = self.computers[0].kb.notes()
        texts = {note.source: note.text for note in notes if note.kind == "web"}
        asked = [f"type:web {words[0]}" for words in self.links.values()]
        return {
            "different files": sorted({path for path, _ in first.items() ^ second.items()}),
            "conflict copies": [path for path in first if ".sync-conflict-" in path],
            "doubled": [key for key, count in Counter(note.id for note in notes).items() if count > 1],
            "lost": [
                word for url, words in self.links.items() for word in words if word not in texts.get(url, "")
            ],
            "back from the dead": sorted(texts.keys() - self.links.keys()),
            "unfinished": [note.path for note in notes if note.status or f"]({self.site.base}" in note.body],
            "not found once": [
                word
                for computer in self.computers
                for word, hits in zip(
                    asked, computer.kb.json("search", "-", stdin="\n".join(asked)), strict=True
                )
                if len(hits) != 1
            ],
            "problems": [
                each for computer in self.computers for each in computer.kb.json("status")[0]["problems"]
            ],
        }

    def _word(self):
        self._serial += 1
        return f"w{self._serial:05}x"

    def _page(self):
        """Like many a real page, it is slow and never quite the same twice."""
        word = self._word()
        self.site.serve(f"/{word}.png", picture(self._serial), "image/png")

        def answer(request):
            time.sleep(2)
            request.reply(
                article(f"文章 {word}", f"阅读 {len(self.site.requests)} 次。<img src=/{word}.png>")
            )

        self.links[url := self.site.handle(f"/{word}", answer)] = [word]
        return url


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    folder = Path(tempfile.mkdtemp(prefix="kbtray-syncthing-"))
    print(f"The instances are kept in {folder}", flush=True)
    with ExitStack() as stack:
        computers = one, other = Computer(folder / "one"), Computer(folder / "other")
        trial = Trial(computers, stack.enter_context(Site()))
        chat = (fake := stack.enter_context(FakeFeishu())).group()
        for computer, peer in ((one, other), (other, one)):
            stack.callback(computer.kb.close)
            stack.callback(computer.disconnect)
            computer.kb.set(capture__trusted_hosts=["127.0.0.1"], capture__use_browser=False)
            point_at(computer.kb, fake, chat)
            computer.kb.set(sources__feishu=True)
            computer.kb.start_daemon()
            computer.share_with(peer)
            computer.connect()
        trial.settle()
        for number in range(rounds):
            trial.capture(apart=1 + number)
            trial.capture_at_once()
            trial.share_in_feishu(chat)
        trial.settle()
        other.disconnect()
        for number in range(rounds):
            shared = trial.capture(apart=1 + number)
            trial.write_in(computers[number % 2], shared)
        trial.delete(other, [*trial.links][1])
        other.connect()
        trial.settle()
        findings = trial.findings()
        print(f"{len(trial.links)} links, {4 * rounds} of them saved on both; {len(one.kb.notes())} notes")
    for name, found in findings.items():
        print(f"{name}: {len(found)}", *found[:5])
    sys.exit(any(findings.values()))


if __name__ == "__main__":
    main()
