import subprocess
import sys

import pytest

REFILL = """
import gc
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QMenu
from kbtray.ui.common.commands import Command, fill_menu

qt, menu = QApplication([]), QMenu()
for _ in range(20):
    fill_menu(menu, [Command("Recent", children=[Command("A note", print)])])
    qt.sendPostedEvents(None, QEvent.Type.DeferredDelete)
gc.collect()
print(sum(isinstance(each, QMenu) for each in gc.get_objects()))
"""


@pytest.mark.usefixtures("desktop")
def test_a_menu_that_is_filled_again_keeps_no_old_submenu():
    assert subprocess.check_output([sys.executable, "-c", REFILL], text=True).split() == ["2"]
