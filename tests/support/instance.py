"""One kbtray with a home of its own, driven as a user would drive it."""

import json
import os
import subprocess
import time
from contextlib import suppress
from functools import cached_property

from kbtray.app import App
from kbtray.core.paths import Folders, own_command
from kbtray.jobs.state import StateKey
from kbtray.vault.note import Note
from tests.support import in_process


def wait_for(condition, seconds=40, interval=0.03):
    """The condition's first true value. The limit is generous: it catches a hang, and times nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(interval)
    return value


def eventually(look, value, seconds=40):
    """Wait until `look()` gives the value, or fail with what it gave last."""
    deadline = time.monotonic() + seconds
    while (seen := look()) != value and time.monotonic() < deadline:
        time.sleep(0.01)
    assert seen == value, f"{seen!r} is not {value!r}"


class Instance:
    """Commands are real processes, unless `runs_in_process`, which is how the fixtures make an instance."""

    def __init__(self, home, *, runs_in_process=False):
        self.home = home
        self.runs_in_process = runs_in_process
        self.folders = Folders.under(home)
        self.vault = self.folders.default_vault
        self.env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        self.env |= {"KBTRAY_HOME": str(home), "LANGUAGE": "en"}
        self._processes = []

    @cached_property
    def app(self):
        """The same instance, inside the test's own process."""
        return App(self.folders)

    def set(self, **changes):
        """`capture__trusted_hosts=[...]` sets `capture.trusted_hosts`."""
        self.app.settings_file.set({key.replace("__", "."): value for key, value in changes.items()})

    def skip_welcome(self):
        self.app.state.set(StateKey("welcomed", bool, False), True)

    def run(self, *arguments, stdin="", code=0, as_process=False):
        """Run a command to its end. Pass `as_process` to test its start, its streams or what its exit ends."""
        arguments = list(map(str, arguments))
        if self.runs_in_process and not as_process and in_process.can_run(arguments, self.env):
            done = in_process.run(arguments, self.env, stdin)
        else:
            command = own_command(*arguments)
            done = subprocess.run(command, env=self.env, input=stdin, capture_output=True, encoding="utf-8")
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        return [json.loads(line) for line in self.run(*arguments, "--json", **options).stdout.splitlines()]

    def titles_found(self, query):
        return [hit["title"] for hit in self.json("search", query)[0]]

    def start(self, *arguments, **options):
        """A process that is ended with the test."""
        self._processes.append(subprocess.Popen(own_command(*map(str, arguments)), env=self.env, **options))
        return self._processes[-1]

    def start_daemon(self):
        (self.folders.data / "engine.address").unlink(missing_ok=True)
        daemon = self.start("daemon")
        wait_for((self.folders.data / "engine.address").exists)
        return daemon

    def write(self, path, text):
        """As an editor would."""
        file = self.vault / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        return file

    def notes(self, status=None):
        """Read from the files. `status=""` gives the complete ones."""
        try:
            files = sorted(file for file in self.vault.rglob("*.md") if ".kbtray" not in file.parts)
            notes = [Note(file.relative_to(self.vault).as_posix(), file.read_text("utf-8")) for file in files]
        except FileNotFoundError:  # renamed just now
            return self.notes(status)
        return [note for note in notes if status in (None, note.status)]

    def files_holding(self, text):
        return [
            file for file in self.home.rglob("*") if file.is_file() and text.encode() in file.read_bytes()
        ]

    def close(self):
        for process in self._processes:
            with suppress(BrokenPipeError), process:  # closes its pipes, and waits
                process.kill()
