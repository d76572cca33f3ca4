"""This module adapts Qt's controls to a page that scrolls and has no Save button.

They ignore the mouse wheel, because scrolling past a setting must not change it.
"""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QSpinBox


class Choice(QComboBox):
    """A Choice is a drop-down list. Its options map each value to the text that is shown for it."""

    def __init__(self, options: Mapping[Any, str]) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.offer(options)

    def offer(self, options: Mapping[Any, str]) -> None:
        """Fill the list anew from a mapping of each value to the text that is shown for it."""
        self.clear()
        for value, text in options.items():
            self.addItem(text, value)

    def select(self, value: object) -> None:
        """Show the option that has this value, and add one if there is none."""
        if self.findData(value) < 0:  # The settings file may hold a value that is not on offer.
            self.addItem(str(value), value)
        self.setCurrentIndex(self.findData(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Number(QSpinBox):
    """A Number is a field for a whole number between two bounds."""

    def __init__(self, least: int, most: int, suffix: str) -> None:
        super().__init__(minimum=least, maximum=most, suffix=suffix)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFixedSize(160, 31)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Lines(QPlainTextEdit):
    """Lines is a control of the settings for a list, with one item on each line.

    It emits `left` when the user leaves it or it is hidden, as the cue to save.
    """

    left = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.left.emit()

    def hideEvent(self, _: QHideEvent) -> None:
        self.left.emit()
