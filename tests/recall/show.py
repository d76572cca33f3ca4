"""Shows one window by itself: `python -m tests.recall.show review|models`."""

import sys

from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from kbtray.app import App
from kbtray.paths import Folders
from kbtray.ui.desk import Desk
from kbtray.ui.review.window import ReviewWindow
from kbtray.ui.settings.models_page import ModelsPage
from kbtray.ui.toast import Toasts
from kbtray.ui.windows import bring_forward

qt, app = QApplication([]), App(Folders.locate())
desk = Desk(app, Toasts(QSystemTrayIcon()))
if sys.argv[1] == "review":
    (window := ReviewWindow(desk)).open()
else:
    (window := ModelsPage(app)).setWindowTitle("kbtray models")
    bring_forward(window)
desk.do(str, lambda _: print("ready", flush=True))
qt.exec()
