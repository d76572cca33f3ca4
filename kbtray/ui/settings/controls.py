"""Qt's controls, made fit for a page that scrolls and saves by itself."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QSpinBox


class Choice(QComboBox):
    def __init__(self, options: Mapping[Any, str]) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.offer(options)

    def offer(self, options: Mapping[Any, str]) -> None:
        self.clear()
        for value, text in options.items():
            self.addItem(text, value)

    def select(self, value: object) -> None:
        if self.findData(value) < 0:  # set in the file to something that is not offered
            self.addItem(str(value), value)
        self.setCurrentIndex(self.findData(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a setting must not change it


class Number(QSpinBox):
    def __init__(self, least: int, most: int, suffix: str) -> None:
        super().__init__(minimum=least, maximum=most, suffix=suffix)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedSize(160, 31)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Lines(QPlainTextEdit):
    left = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.left.emit()

    def hideEvent(self, _: QHideEvent) -> None:
        self.left.emit()
