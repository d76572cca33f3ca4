"""Small parts that the windows share. Whatever text they are given is shown as text, never as markup."""

import re
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from kbtray.ui.common.commands import key_names

_UNBROKEN = re.compile(r"[!-~]{40,}")


class Label(QLabel):
    """Wraps, even inside a long path or address. `role` chooses its look in the style sheet."""

    def __init__(self, text: str = "", role: str = "", *, wraps: bool = True) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(_UNBROKEN.sub(lambda run: "\N{ZERO WIDTH SPACE}".join(run[0]), text))


class ElidedLabel(QLabel):
    """One line, cut to fit."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setText(text)

    def paintEvent(self, _: QPaintEvent) -> None:
        line = " ".join(self.text().split())
        text = self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.width())
        QPainter(self).drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class KeyButton(QPushButton):
    """Teaches a key, and does the same for the mouse."""

    def __init__(self, text: str, keys: str, run: Callable[[], object]) -> None:
        super().__init__()
        self._parts = row(
            Label(text, "hint", wraps=False), Label(key_names(keys), "key", wraps=False), spacing=6
        )
        self._parts.setContentsMargins(7, 4, 7, 4)
        self.setLayout(self._parts)
        self.setAccessibleName(text)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        _equip(self, run, "quiet")

    def sizeHint(self) -> QSize:
        return self._parts.sizeHint()


def button(text: str, run: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text.replace("&", "&&"))
    _equip(made, run, role)
    return made


def chip(run: Callable[[], object]) -> QPushButton:
    """For the mouse: the window has a key that does the same."""
    made = button("", run, "chip")
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


def change_role(widget: QWidget, role: str) -> None:
    widget.setProperty("role", role)
    widget.style().polish(widget)


def row(*widgets: QWidget | None, spacing: int = 8) -> QHBoxLayout:
    """None is empty space that stretches."""
    layout = QHBoxLayout()
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget) if widget else layout.addStretch()
    return layout


def replace_widgets(layout: QHBoxLayout | QVBoxLayout, *widgets: QWidget) -> None:
    while item := layout.takeAt(0):
        if old := item.widget():
            old.hide()
            old.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)


def line(*, vertical: bool = False) -> QFrame:
    made = QFrame()
    made.setProperty("role", "line")
    made.setFixedWidth(1) if vertical else made.setFixedHeight(1)
    return made


def _equip(made: QPushButton, run: Callable[[], object], role: str) -> None:
    made.setProperty("role", role)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: run())
