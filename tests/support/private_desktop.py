"""A desktop for each test process, so that tests share no clipboard or keychain with the user or each other."""

import json
import os
import subprocess
import sys
from pathlib import Path

_SESSION = Path(__file__).parents[2] / "scripts/desktop-session"
_REPORT_AND_WAIT = "import json, os, sys; print(json.dumps(dict(os.environ)), flush=True); sys.stdin.read()"


def enter_private_desktop():
    """Takes on its environment. It ends when the returned process's stdin is closed."""
    command = [_SESSION, sys.executable, "-c", _REPORT_AND_WAIT]
    session = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    environment = json.loads(session.stdout.readline() or "null")
    assert environment, "the test desktop did not start: run scripts/install --test"
    os.environ.clear()
    os.environ.update(environment)
    return session
