from contextlib import ExitStack

import pytest

from tests.support import screen
from tests.support.desktop_driver import Probe
from tests.support.gui.driver import Tray
from tests.support.input_method import fcitx  # noqa: F401
from tests.support.instance import wait_for


@pytest.fixture(autouse=True)
def trusting(desktop, kb):
    kb.set(capture__trusted_hosts=["127.0.0.1"])
    screen.xdotool("mousemove", 5, 700)


@pytest.fixture
def tray(kb, start_tray):
    return start_tray(kb)


@pytest.fixture
def start_tray(trusting):
    with ExitStack() as stack:

        def start(kb, **options):
            stack.callback((tray := Tray(kb, **options)).kill)
            tray.await_icon()
            return tray

        yield start


@pytest.fixture
def other_program():
    yield (probe := Probe())
    probe.kill()


@pytest.fixture
def opened(kb, tmp_path):
    """Stands in for the editor and the browser. Calling it waits for what was opened last."""
    record = tmp_path / "opened"
    (program := tmp_path / "bin/xdg-open").parent.mkdir()
    program.write_text(f'#!/bin/sh\nprintf %s "$1" > "{record}.part" && mv "{record}.part" "{record}"\n')
    program.chmod(0o755)
    kb.env["PATH"] = f"{program.parent}:{kb.env['PATH']}"

    def take():
        wait_for(record.exists)
        target = record.read_text()
        record.unlink()
        return target

    return take
