"""Trials of an installed kbtray, from outside. They import none of it, and scripts/check-installed runs them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.instance import wait_for
from tests.support.site import Site


def pytest_addoption(parser):
    parser.addoption("--program", default="kbtray", help="the installed kbtray command")
    parser.addoption("--installer", help="on Windows, the installer to run in place of --program")
    parser.addoption("--model", help="a folder with an embedding model, to try search by meaning")


class Installed:
    """A user whose home folder has Chinese characters and spaces in its name."""

    def __init__(self, program, home):
        self.program, self.home = program, home
        unwanted = ("KBTRAY_", "PYTHON", "VIRTUAL_ENV", "XDG_CONFIG", "XDG_DATA", "XDG_CACHE", "XDG_STATE")
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not (name.startswith(unwanted) or name.lower().endswith("_proxy"))
        }
        self.env["LANGUAGE"] = "en"
        # Elsewhere the system's folders and keychain do not follow HOME.
        self.env["HOME" if sys.platform == "linux" else "KBTRAY_HOME"] = str(home)
        self.vault = home / ("my-kb" if sys.platform == "linux" else "vault")
        self.processes = []

    def run(self, *arguments, stdin="", code=0):
        command = [self.program, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.home, env=self.env, input=stdin, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "Warning" not in done.stderr and "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments, "--json").stdout.splitlines()]

    def titles_found(self, *query):
        return [hit["title"] for hit in self.json("search", *query)[0]]

    def start(self, *arguments, **options):
        self.processes.append(
            subprocess.Popen([self.program, *arguments], cwd=self.home, env=self.env, **options)
        )
        return self.processes[-1]

    def await_note(self, title):
        return wait_for(lambda: next(self.vault.rglob(f"*{title}*.md"), None), seconds=120)

    def stand_in_for_editor(self):
        """Gives a function that waits for what was opened, and the environment that it was opened in."""
        record, program = self.home / "opened", self.home / "bin/xdg-open"
        program.parent.mkdir()
        program.write_text('#!/bin/sh\n(echo "$1"; env) >"$HOME/part" && mv "$HOME/part" "$HOME/opened"\n')
        program.chmod(0o755)
        self.env["PATH"] = f"{program.parent}:{self.env['PATH']}"

        def opened():
            wait_for(record.exists)
            target, *variables = record.read_text().splitlines()
            return Path(target), dict(line.partition("=")[::2] for line in variables)

        return opened


@pytest.fixture
def program(request):
    if installer := request.config.getoption("installer"):
        program = Path(os.environ["LOCALAPPDATA"], "Programs/kbtray/kbtray.exe")
        if not program.exists():
            subprocess.run([installer, "/S"], check=True)
        return str(program)
    program = shutil.which(request.config.getoption("program"))
    assert program, "kbtray is not installed"
    return os.path.abspath(program)  # noqa: PTH100 (a link must stay a link)


@pytest.fixture
def kb(program, tmp_path):
    (home := tmp_path / "张 三 的家").mkdir()
    kb = Installed(program, home)
    kb.run("config", "set", "capture.trusted_hosts", '["127.0.0.1"]')
    yield kb
    for process in kb.processes:
        with process:  # closes its pipes, and waits
            process.kill()
    for log in home.rglob("kbtray.log"):
        assert " ERROR " not in (text := log.read_text("utf-8")), text


@pytest.fixture
def site():
    with Site() as server:
        yield server
