"""A small Qt app for tests to drive. It evaluates each line of input on its GUI thread and prints the result.

It plays kbtray, and also the other programs on the desktop.
"""

import dataclasses
import json
import os
import sys
import threading
import time
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDrag, QImage
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from kbtray.core.errors import KbtrayError
from kbtray.core.key_combinations import parse_keys
from kbtray.ui.desktop import session
from kbtray.ui.desktop.clipboard import open_clipboard
from kbtray.ui.desktop.focus import open_focus
from kbtray.ui.desktop.hotkey import register_hotkey

session.prepare_qt()
# Wine lacks what Qt needs to read the desktop's theme.
QApplication.setDesktopSettingsAware(False)
app = QApplication([])
app.setQuitOnLastWindowClosed(False)
session.finish_qt()

clipboard, focus = open_clipboard(), open_focus()
texts, presses, fetched, listings, hotkeys = [], [], [], [], {}
editor = QLineEdit()
popup = QLineEdit()
popup.setWindowFlags(Qt.Tool | Qt.FramelessWindowHint | Qt.WindowStaysOnTopHint)


def watch():
    clipboard.watch(
        lambda text: texts.append(text if threading.current_thread() is threading.main_thread() else None)
    )


def read():
    clip = clipboard.read()
    image = QImage.fromData(clip.image_png, "PNG")
    files = [str(file) for file in clip.files]
    return dataclasses.asdict(clip) | {"image_png": [image.width(), image.height()], "files": files}


def register(keys, action=None):
    hotkeys[keys] = register_hotkey(parse_keys(keys), action or (lambda: presses.append(keys)))


def show_popup(token=""):
    focus.take(popup, token)


def hide_popup():
    popup.hide()
    focus.give_back()


class Offer(QMimeData):
    """Records when other programs ask what formats there are, and which they fetch."""

    def formats(self):
        listings.append(True)
        return super().formats()

    def retrieveData(self, name, preferred):
        fetched.append(name)
        return super().retrieveData(name, preferred)


def offer(text=None, html=None, files=(), image=None, raw=None):
    mime = Offer()
    if text is not None:
        mime.setText(text)
    if html:
        mime.setHtml(html)
    if files:
        mime.setUrls([QUrl.fromLocalFile(file) for file in files])
    if image:
        picture = QImage(*image, QImage.Format_RGB32)
        picture.fill(Qt.red)
        mime.setImageData(picture)
    for name, content in (raw or {}).items():
        mime.setData(name, content)
    app.clipboard().setMimeData(mime)
    listings.clear()  # Those were Qt's own.


class DragSource(QLabel):
    """The mouse can drag an address out of this window."""

    address = ""

    def prepare(self, address):
        self.address = address
        self.setGeometry(10, 40, 80, 80)
        self.show()

    def mouseMoveEvent(self, _):
        mime, drag = QMimeData(), QDrag(self)
        mime.setUrls([QUrl(self.address)])
        drag.setMimeData(mime)
        drag.exec(Qt.CopyAction)

    def is_accepted(self):
        """The pointer shows whether the window under it has agreed to the drop."""
        cursor = app.overrideCursor()
        return bool(cursor and cursor.shape() == Qt.DragCopyCursor)


drag_source = DragSource(windowTitle="drag source")


def become_clipboard_manager():
    from Xlib.display import Display

    display = Display()
    window = display.create_resource_object("window", editor.winId())
    app.sync()
    window.set_selection_owner(display.get_atom("CLIPBOARD_MANAGER"), 0)
    display.sync()
    # The selection is lost when this connection closes.
    editor.connection = display


def hold_up(until_file):
    """Keep the GUI thread busy from now until that file exists."""

    def wait():
        while not Path(until_file).exists():
            time.sleep(0.01)

    QTimer.singleShot(0, wait)


def press_on_windows(*codes):
    import ctypes

    for flags, order in ((0, codes), (2, codes[::-1])):
        for code in order:
            ctypes.windll.user32.keybd_event(code, 0, flags, 0)


class Lines(QObject):
    arrived = Signal(str)

    def evaluate(self, line):
        try:
            answer = {"value": eval(line)}
        except KbtrayError as error:
            answer = {"refused": str(error)}
        except Exception as error:
            answer = {"crashed": repr(error)}
        print(json.dumps(answer, default=repr), flush=True)

    def listen(self):
        for line in sys.stdin:
            self.arrived.emit(json.loads(line))
        os._exit(0)


lines = Lines()
lines.arrived.connect(lines.evaluate, Qt.QueuedConnection)
threading.Thread(target=lines.listen, daemon=True).start()
app.exec()
