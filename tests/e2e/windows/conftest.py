from contextlib import ExitStack

import pytest

from tests.support.gui.driver import Gui


@pytest.fixture
def show(desktop, kb):
    """Show one window by itself, with the title "kbtray NAME"."""
    with ExitStack() as stack:

        def start(name):
            stack.callback((gui := Gui(kb, name)).kill)
            gui.await_window(f"kbtray {name}")
            gui.settle()
            return gui

        yield start
