"""The real tray, which also evaluates each line of stdin on its GUI thread, so that tests can see what it shows."""

import json
import os
import sys
import threading
import traceback

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAccessible, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QScrollArea,
    QWidget,
)

from kbtray.core.paths import Folders
from kbtray.ui.common.background import on_gui
from kbtray.ui.main import start
from kbtray.ui.tray.clipboard_source import ClipboardSource

CONTROLS = (QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QListWidget, QPlainTextEdit)

copied, sort = [], ClipboardSource._sort
ClipboardSource._sort = lambda self, text: (sort(self, text), copied.append(text))
qt, shell = start(Folders.locate())
popup, toasts = shell._popup, shell._ui.toasts
preview = popup._preview


def listed():
    """The paths in the popup's list, or None while it is searching."""
    return None if popup._searching.is_waiting else [hit.path for hit in popup._list.hits]


def popup_keys():
    return [command.keys for command in popup._commands() if command]


def shown(window, kinds):
    return [each for each in window.findChildren(QWidget) if isinstance(each, kinds) and each.isVisible()]


def texts(window):
    """What its labels say. One that Qt would read as markup says None."""
    return [
        each.text().replace("\u200b", "") if each.textFormat() == Qt.TextFormat.PlainText else None
        for each in shown(window, QLabel)
        if each.text()
    ]


def page_images():
    """The names of the images in the preview's document."""
    formats = preview._page.document().allFormats()
    return [each.toImageFormat().name() for each in formats if each.isImageFormat()]


def page_links():
    formats = preview._page.document().allFormats()
    return sorted({each.toCharFormat().anchorHref() for each in formats} - {""})


def faults_of(window):
    """What would stop someone with only a keyboard, a screen reader or a small screen."""
    qt.processEvents()
    reached = []
    for _ in window.findChildren(QWidget):
        QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Tab)
        if window.focusWidget() in reached:
            break
        reached.append(window.focusWidget())
    controls = [
        each
        for each in shown(window, CONTROLS)
        if each.isEnabled() and not isinstance(each.parent(), CONTROLS) and not each.property("readOnly")
    ]
    assert controls
    faults = [f"unreachable: {name_of(each)}" for each in controls if each not in reached]
    faults += [f"unnamed: {each}" for each in controls if not name_of(each)]
    faults += ["too wide" for area in shown(window, QScrollArea) if area.horizontalScrollBar().maximum()]
    room = window.screen().availableSize()
    return faults + ["off the screen"] * (window.size().boundedTo(room) != window.size())


def name_of(widget):
    # On X11, Qt gives a combo box's value as its name.
    return widget.accessibleName() or (
        ""
        if isinstance(widget, QComboBox)
        else QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
    )


def scroll_over_controls(window):
    """Whether each control's value is as it was."""

    def values():
        return [each.property("currentText") or each.property("value") for each in controls]

    controls = shown(window, (QComboBox, QAbstractSpinBox))
    before, here, none = values(), QPointF(5, 5), Qt.KeyboardModifier.NoModifier
    for each in controls:
        turn = QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton, none, Qt.ScrollPhase.NoScrollPhase, False
        qt.sendEvent(each, QWheelEvent(here, here, *turn))
    return values() == before


def evaluate(line):
    try:
        answer = {"value": eval(json.loads(line))}
    except Exception:
        answer = {"crashed": traceback.format_exc()}
    print(json.dumps(answer), flush=True)


def listen():
    for line in sys.stdin:
        on_gui(evaluate, line)
    os._exit(0)


threading.Thread(target=listen, daemon=True).start()
qt.exec()
