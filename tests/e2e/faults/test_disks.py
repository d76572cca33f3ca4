"""The quickest of the trials in benchmarks/faults.py, which mounts real disks."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest


# The tray's tests fill a disk too.
@pytest.mark.parametrize("trial", [pytest.param("full-vault", marks=pytest.mark.slow), "read-only-vault"])
def test_captures_outlive_a_disk_that_cannot_be_written(trial, tmp_path):
    probe = ["unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "disk", tmp_path]
    if not shutil.which("unshare") or subprocess.run(probe).returncode:
        pytest.skip("no mount namespaces here")
    command = [sys.executable, "-m", "benchmarks.faults", trial]
    assert subprocess.run(command, cwd=Path(__file__).parents[3]).returncode == 0
