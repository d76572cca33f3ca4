"""Uses the settings page with mouse and keyboard, in a process of its own, and prints what it then shows.

The arguments are steps: `button` clicks it, and `field=text` types there.
"""

import json
import sys

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from kbtray.app import App
from kbtray.core.paths import Folders
from kbtray.ui.settings.bitable_page import BitablePage
from tests.support.instance import wait_for


def wait_in_qt(condition):
    wait_for(lambda: QApplication.processEvents() or condition())


def perform(page, step):
    name, _, text = step.partition("=")
    control = getattr(page, name)
    wait_in_qt(lambda: control.isVisible() and control.isEnabled())
    if text:
        control.selectAll()
        QTest.keyClicks(control, text)
    else:
        QTest.mouseClick(control, Qt.MouseButton.LeftButton)
    wait_in_qt(lambda: page.sync_button.isEnabled() and not page.status.text().endswith("…"))
    wait_in_qt(lambda: not (control is page.keep_button and "Another" in page.status.text()))


if __name__ == "__main__":
    qt = QApplication([])
    page = BitablePage(App(Folders.locate()))
    page.show()
    for step in sys.argv[1:]:
        perform(page, step)
    print(json.dumps([label.text() for label in page.findChildren(QLabel) if label.isVisible()]))
