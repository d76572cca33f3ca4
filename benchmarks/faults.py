"""Full, read-only and unplugged disks, damaged files, a busy editor and a clock that jumps, each met by the real app.

    python -m benchmarks.faults [TRIAL]...

For Linux, with a C compiler. The disks are real mounts in a namespace of its own, which needs no rights.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.core.paths import own_command
from kbtray.vault.store import NoteBusyError
from tests.support.fake_feishu import FakeFeishu
from tests.support.feishu_inbox import point_at, saved_ids, wanted_ids
from tests.support.instance import Instance, wait_for
from tests.support.site import Site, article

_YEAR = 365 * 86400
_IN_NAMESPACE = "KBTRAY_TRIAL_NAMESPACE"


def mount(*arguments):
    subprocess.run(["mount", *map(str, arguments)], check=True)


def new_disk(folder):
    folder.mkdir(parents=True, exist_ok=True)
    mount("-t", "tmpfs", "-o", "size=64m", "disk", folder)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as file:
        while file.write(bytes(65536)):
            pass


@contextmanager
def filled(disk):
    fill(disk)
    yield
    (disk / "filler").unlink()


@contextmanager
def read_only(disk):
    mount("-o", "remount,bind,ro", disk)
    yield
    mount("-o", "remount,bind,rw", disk)


@contextmanager
def unplugged(disk):
    """Its empty mount point stays, as on a real computer."""
    (shelf := disk.with_name("shelf")).mkdir()
    mount("--bind", disk, shelf)
    subprocess.run(["umount", "--lazy", disk], check=True)
    yield
    assert not any(disk.iterdir()), "something was written to the mount point"
    mount("--bind", shelf, disk)


class User:
    """Keeps count of what kbtray has accepted, to ask for it in the end."""

    def __init__(self, kb, site):
        self.kb, self.site, self.words = kb, site, []
        self._serial = 0
        self._own_file = kb.write("mine.md", "# 我的\r\nownword\r\n")

    def tries(self, *arguments):
        done = subprocess.run(own_command(*arguments), env=self.kb.env, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        assert not done.returncode or done.stderr, "it failed without a word"
        print(f"  {arguments[0]}: {done.returncode}", *dict.fromkeys(done.stderr.splitlines()))
        return done

    def captures(self):
        """A link, a text and a file. Gives what it was told."""
        self._serial += 1
        words = [f"{kind}{self._serial}x" for kind in ("link", "text", "file")]
        (file := self.kb.home.parent / f"{words[2]}.txt").write_text(words[2])
        url = self.site.serve(f"/{self._serial}", article(words[0]))
        done = self.tries("add", url, words[1], str(file))
        if len(done.stdout.splitlines()) + done.stderr.count("The capture is kept") == len(words):
            self.words += words
        return done.stderr

    def finds_everything(self):
        words = [*self.words, "ownword"]
        wait_for(
            lambda: all(len(hits) == 1 for hits in self.kb.json("search", "-", stdin="\n".join(words))),
            120,
            1,
        )
        # A file's note is found by its name while it is still pending.
        wait_for(lambda: not any(note.status for note in self.kb.notes()))
        assert self._own_file.read_bytes() == "# 我的\r\nownword\r\n".encode()
        log = self.kb.folders.data / "kbtray.log"
        errors = re.findall(rb" ERROR (.*)", log.read_bytes()) if log.exists() else []
        assert {*errors} <= {b"kbtray.index.reader: The index could not be read"}  # if it was damaged


def vault_trouble(trouble, cause, *, with_daemon):
    def trial(kb, site):
        new_disk(kb.vault)
        user = User(kb, site)
        with_daemon and kb.start_daemon()
        user.captures()
        with trouble(kb.vault):
            assert cause in user.captures()
            assert cause in kb.run("status").stdout
        assert len(user.words) == 6
        with_daemon or kb.run("retry")
        user.finds_everything()

    return trial


def whole_disk_full(*, with_daemon):
    def trial(kb, site):
        new_disk(kb.home)
        user = User(kb, site)
        daemon = kb.start_daemon()
        user.captures()
        wait_for((kb.folders.data / "ledger.reserve").exists)
        if not with_daemon:
            daemon.terminate()
            daemon.wait()
        with filled(kb.home):
            user.captures()
            assert len(user.words) == 6, "the reserve did not take the captures"
            for command in (
                "search ownword",
                "status",
                "index --rebuild",
                "config set theme dark",
                "add more",
            ):
                fill(kb.home)  # each command frees a little
                done = user.tries(*command.split())
                assert not done.returncode or "full" in done.stderr
        with_daemon or user.tries("retry")
        user.finds_everything()

    return trial


def damage(file, how):
    data, dice = file.read_bytes(), random.Random(file.name)
    half = len(data) // 2
    with file.open("r+b") as open_file:
        if how in ("emptied", "cut"):
            open_file.truncate(half if how == "cut" else 0)
        else:
            start = half if how == "half overwritten" else 0
            open_file.seek(start)
            open_file.write(dice.randbytes(len(data) - start))


def damaged(pattern, *, with_daemon):
    def trial(kb, site):
        user = User(kb, site)
        user.captures()
        for how in ("emptied", "cut", "half overwritten", "overwritten"):
            files = [file for file in kb.home.glob(pattern) if file.is_file()]
            assert files
            for file in files:
                damage(file, how)
            daemon = with_daemon and kb.start_daemon()
            assert not user.captures()
            user.finds_everything()
            if daemon:
                daemon.terminate()
                daemon.wait()

    return trial


def damaged_settings(kb, site):
    kb.run("config", "set", "vault", vault := kb.home / "elsewhere")
    kb.vault, file = vault, kb.folders.config / "settings.toml"
    user, good = User(kb, site), file.read_bytes()
    kb.start_daemon()
    for how in ("emptied", "cut", "half overwritten", "overwritten"):
        damage(file, how)
        assert str(file) in user.captures()
        assert kb.json("status")[0]["vault"] == str(vault)
        file.write_bytes(good)
        assert not user.captures()
    user.finds_everything()


def editor(kb, site):
    """One saves about 20 times a second, while kbtray adds tags to the same note."""
    (saved,) = kb.json("add", url := site.serve("/a", article("文章")))
    file, lines, stop = Path(saved["path"]), [], threading.Event()

    def write():
        while not stop.wait(random.random() / 10):
            with file.open("a", encoding="utf-8") as note:
                time.sleep(random.random() / 1000)
                note.write(line := f"line{len(lines)}x\n")
            lines.append(line)

    (writer := threading.Thread(target=write, daemon=True)).start()
    tags = [f"tag{number}" for number in range(200)]
    refused = []
    for tag in tags:
        try:
            save_link(kb.app, Capture("cli", url, tags=(tag,)))
        except NoteBusyError:
            refused.append(tag)
        time.sleep(0.03)
    stop.set()
    writer.join()
    (note,) = kb.notes()
    print(f"  {len(lines)} saves during {len(tags)} edits, of which {len(refused)} were refused")
    assert len(refused) < len(tags) / 10
    assert note.tags == [tag for tag in tags if tag not in refused] and note.text.endswith("".join(lines))


def clock_jumps(*offsets):
    def trial(kb, site):
        (clock := kb.home.parent / "clock").write_text("0")
        library, source = clock.with_suffix(".so"), Path(__file__).with_name("shifted_clock.c")
        subprocess.run(
            ["cc", "-shared", "-fPIC", f'-DOFFSET_FILE="{clock}"', "-o", library, source], check=True
        )
        kb.env["LD_PRELOAD"] = str(library)
        with FakeFeishu() as fake:
            point_at(kb, fake, chat := fake.group())
            kb.set(sources__feishu=True)
            user = User(kb, site)
            kb.start_daemon()
            years = set()
            for offset in offsets:
                kb.run("add", url := site.serve(f"/late{len(user.words)}", status=503), code=1)
                clock.with_name("next").write_text(f"{offset:+}")
                clock.with_name("next").replace(clock)
                chat.text(word := f"message{len(user.words)}x")
                site.serve(url.removeprefix(site.base), article(late := f"late{len(user.words)}x"))
                user.words += [word, late]
                assert not user.captures()
                kb.run("feishu", "poll")
                user.finds_everything()
                years |= {note.path[:4] for note in kb.notes() if note.kind == "text"}
            assert saved_ids(kb) == wanted_ids(chat)
            assert len(years) > 1, "the clock did not jump"

    return trial


_OWN_FILES = {
    "ledger": "data/ledger.sqlite*",
    "catalogue": "cache/*/catalogue.sqlite*",
    "index": "cache/vault-*/**/*",
    "data": "data/**/*",
    "cache": "cache/**/*",
    "saved-ids": "vault/.kbtray/saved/*",
}
TRIALS = {
    name + "-daemon" * daemon: trial
    for daemon in (False, True)
    for name, trial in {
        "full-vault": vault_trouble(filled, "full", with_daemon=daemon),
        "read-only-vault": vault_trouble(read_only, "Read-only", with_daemon=daemon),
        "unplugged-vault": vault_trouble(unplugged, "missing", with_daemon=daemon),
        "full-disk": whole_disk_full(with_daemon=daemon),
        **{f"damaged-{name}": damaged(files, with_daemon=daemon) for name, files in _OWN_FILES.items()},
    }.items()
} | {
    "damaged-settings": damaged_settings,
    "editor": editor,
    "clock-forward": clock_jumps(3 * _YEAR, 0),
    "clock-back": clock_jumps(-3 * _YEAR, 0),
}


def passes(name):
    print(name, flush=True)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        new_disk(folder)
        stack.callback(subprocess.run, ["umount", "--lazy", folder])
        kb = Instance(folder / "home")
        kb.env["XDG_DATA_HOME"] = str(folder)  # for the trash
        stack.callback(kb.close)
        try:
            TRIALS[name](kb, stack.enter_context(Site()))
        except Exception:
            traceback.print_exc()
            for log in kb.folders.data.glob("kbtray.log"):
                print(log.read_text(errors="replace")[-3000:])
            return False
    return True


def main():
    if not os.environ.get(_IN_NAMESPACE):
        command = ["unshare", "--map-root-user", "--mount", sys.executable, "-u", "-m", __spec__.name]
        os.execvpe(command[0], [*command, *sys.argv[1:]], os.environ | {_IN_NAMESPACE: "1"})
    names = sys.argv[1:] or [*TRIALS]
    failed = [name for name in names if not passes(name)]
    print(f"{len(names) - len(failed)} of {len(names)} passed.", *failed)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
