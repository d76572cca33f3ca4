"""These functions are run in real children by `test_child.py`."""

import os
import time
from pathlib import Path

from kbtray.capture.files.readers import in_child, pdf
from kbtray.core import errors
from kbtray.net.http_client import StatusError
from kbtray.processes import parent


def echo(path: Path, data: bytes):
    print("A library prints.", flush=True)
    return path.name, data


def fail(how: str):
    redirected = errors.PrivateAddressError("private")
    redirected.code = errors.ErrorCode.PRIVATE_REDIRECT
    raise {
        "offline": errors.OfflineError("no network \udcff", 7),
        "postponed": errors.Postponed(2.5),
        "status": StatusError("refused", 403),
        "redirected": redirected,
    }[how]


def meet_a_bug(secret: str):
    os.write(2, secret.encode())
    return {}[secret]


def lack_a_library():
    raise ImportError("libnothing.so is missing")


def crash(code: int):
    os._exit(code)


def hang(pid_file: Path):
    pid_file.write_text(str(os.getpid()))
    time.sleep(600)


def hold_memory():
    held = b"x" * 300_000_000
    time.sleep(600)
    return len(held)


def add_up(numbers: list[int]):
    return sum(parent.consult(number) for number in numbers)


def read_with_a_bug(secret: str):
    pdf.read = lambda _: meet_a_bug(secret)
    return in_child.read(Path(secret), ".pdf")


def ignore_jobs(lane: str):
    time.sleep(600)
