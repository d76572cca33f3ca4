"""Shows one window by itself: `python -m tests.e2e.windows.show review|models`."""

import sys

from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from kbtray.app import App
from kbtray.core.paths import Folders
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.windows import bring_forward
from kbtray.ui.review.window import ReviewWindow
from kbtray.ui.settings.models_page import ModelsPage
from kbtray.ui.tray.toast import Toasts

qt, app = QApplication([]), App(Folders.locate())
ui = UiContext(app, Toasts(QSystemTrayIcon()))
if sys.argv[1] == "review":
    (window := ReviewWindow(ui)).open()
else:
    (window := ModelsPage(app)).setWindowTitle("kbtray models")
    bring_forward(window)
ui.do(str, lambda _: print("ready", flush=True))
qt.exec()
