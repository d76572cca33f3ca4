"""This module adapts Qt's controls to a page that scrolls and has no Save button.

They ignore the mouse wheel, because scrolling past a setting must not change it.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QGuiApplication, QHideEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLayout, QPlainTextEdit, QScrollArea, QSpinBox, QWidget

from kbtray.core.i18n import tr
from kbtray.ui.common.background import timer
from kbtray.ui.common.widgets import Label, button, row

_CONFIRMATION_MILLISECONDS = 3_000
_LAYOUT_MILLISECONDS = 50


class Choice(QComboBox):
    """A Choice is a drop-down list. Its options map each value to the text that is shown for it."""

    def __init__(self, options: Mapping[Any, str]) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        # An option may be a long path, which must not widen the page.
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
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


class ScrollingPage(QScrollArea):
    """A ScrollingPage holds controls that may not fit their window. It never scrolls by itself."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__(widgetResizable=True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        content = _Content()
        content.setLayout(layout)
        self.setWidget(content)


class _Content(QWidget):
    """WORKAROUND: Qt acts as if Tab were pressed when the control that has the focus is disabled or hidden.

    A button that is disabled while it works would so lose the focus to the next field, and the page would scroll there.
    """

    _is_handling_key = False

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress:
            return super().event(event)
        self._is_handling_key = True  # A disabled control passes a real Tab on to its parent.
        try:
            return super().event(event)
        finally:
            self._is_handling_key = False

    def focusNextPrevChild(self, forwards: bool) -> bool:
        control = self.focusWidget()
        if control and not control.isVisible():
            # A hidden button would still answer the keyboard, so the focus moves on, but without the scroll area.
            return self.window().focusNextPrevChild(forwards)
        if control and not control.isEnabled() and not self._is_handling_key:
            return True
        return super().focusNextPrevChild(forwards)


def scroll_to(widget: QWidget) -> None:
    """Bring a widget that has just appeared into view, as soon as its page has grown to hold it."""
    area = widget.parentWidget()
    while area and not isinstance(area, ScrollingPage):
        area = area.parentWidget()
    if isinstance(area, ScrollingPage):
        QTimer.singleShot(_LAYOUT_MILLISECONDS, widget, partial(area.ensureWidgetVisible, widget, 0, 8))


def copy_button(label: str, read: Callable[[], str]) -> QLayout:
    """Return a button that puts the text from `read` on the clipboard, and says so beside it."""
    confirmation = Label(role="hint")
    fading = timer(confirmation, _CONFIRMATION_MILLISECONDS, confirmation.clear)

    def copy() -> None:
        QGuiApplication.clipboard().setText(read())
        confirmation.setText(tr("Copied."))
        fading.start()

    return row(button(label, copy), confirmation, grow=[confirmation])
