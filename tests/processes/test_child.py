import sys

import pytest

from kbtray.processes import child

# Like the python.exe of a Windows virtual environment, it only starts the real one.
LAUNCHER = "import subprocess, sys; subprocess.run([sys.executable, '-S', '-c', sys.argv[1]])"
WORKER = """
import sys
held = b"x" * 80_000_000
print('["result", 1]', flush=True)
sys.stdin.read()
"""


def test_the_memory_cap_holds_behind_a_launcher(monkeypatch):
    monkeypatch.setattr(child, "own_command", lambda _: [sys.executable, "-S", "-c", LAUNCHER, WORKER])
    with pytest.raises(child.StoppedError, match="too much memory"):
        child.ask("work", None, int, seconds=60, memory=60_000_000)
