"""This module holds the small widgets and the layouts that the windows share.

Whatever text they are given is shown as text, never as markup. A `role`, such as "title", "hint" or "primary", chooses
a widget's look in resources/style.qss.
"""

import re
from collections.abc import Collection

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QStackedWidget,
    QWidget,
)

from kbtray.ui.common.commands import Action, key_names
from kbtray.ui.common.theme import colours, tinted

_UNBROKEN = re.compile(r"[!-~]{40,}")

Part = QWidget | QLayout | None
Margins = tuple[int, int, int, int]  # left, top, right and bottom


class Label(QLabel):
    """A Label shows plain text, and wraps even inside a long path or address."""

    def __init__(self, text: str = "", role: str = "", *, wraps: bool = True) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        """Show the text, with an invisible place to break between the characters of any very long word."""
        super().setText(_UNBROKEN.sub(lambda run: "\N{ZERO WIDTH SPACE}".join(run[0]), text))


class ElidedLabel(QLabel):
    """An ElidedLabel shows one line of plain text, and cuts it to the width that it is given."""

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
    """A KeyButton shows an action beside its key. It teaches the key, and does the same for the mouse."""

    def __init__(self, text: str, keys: str, run: Action, *, is_wide: bool = False) -> None:
        super().__init__()
        label, key = (
            Label(text, "" if is_wide else "hint", wraps=False),
            Label(key_names(keys), "key", wraps=False),
        )
        if is_wide:
            self._parts = row(label, None, key, margins=(14, 8, 10, 8))
            self.setMinimumWidth(260)
        else:
            self._parts = row(label, key, spacing=6, margins=(7, 4, 7, 4))
        self.setLayout(self._parts)
        self.setAccessibleName(text)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        _set_up_button(self, run, "wide" if is_wide else "quiet")

    def sizeHint(self) -> QSize:
        return self._parts.sizeHint()


class IconButton(QPushButton):
    """An IconButton shows a line icon in the theme's colours. Its tip names the action and its key."""

    def __init__(self, icon: str, text: str, keys: str, run: Action) -> None:
        super().__init__()
        self._icon, self._colour = icon, "muted"
        self.setFixedSize(30, 30)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.describe(text, keys)
        _set_up_button(self, run, "quiet")

    def describe(self, text: str, keys: str) -> None:
        self.setAccessibleName(text)
        self.setToolTip(f"{text}   {key_names(keys)}".strip())

    def show_icon(self, icon: str, colour: str = "muted") -> None:
        """Change the icon. `colour` names a field of the theme's `Colours`."""
        self._icon, self._colour = icon, colour
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colour = getattr(colours(), self._colour if self.isEnabled() else "border")
        QPainter(self).drawPixmap(6, 6, tinted(self._icon, colour, 18))


def button(text: str, run: Action, role: str = "") -> QPushButton:
    """Return a push button that calls `run`."""
    made = QPushButton(text.replace("&", "&&"))
    _set_up_button(made, run, role)
    return made


def chip(run: Action) -> QPushButton:
    """Return a small round button with no text yet. It takes no focus, so its window must offer a key as well."""
    made = button("", run, "chip")
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


def change_role(widget: QWidget, role: str) -> None:
    """Give a widget another look. Qt consults the style sheet again only when it is told to."""
    widget.setProperty("role", role)
    widget.style().polish(widget)


def row(
    *parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0), grow: Collection[QWidget] = ()
) -> QBoxLayout:
    """Return a layout that puts the parts side by side.

    A part that is None is empty space that stretches. The widgets that are named in `grow` share the spare room.
    """
    layout = QBoxLayout(QBoxLayout.Direction.LeftToRight)
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part, stretch=1 if part in grow else 0)
    return layout


def column(
    *parts: Part, spacing: int = 0, margins: Margins = (0, 0, 0, 0), grow: Collection[QWidget] = ()
) -> QBoxLayout:
    """Return a layout that puts the parts one below another. The arguments are those of `row`."""
    layout = row(*parts, spacing=spacing, margins=margins, grow=grow)
    layout.setDirection(QBoxLayout.Direction.TopToBottom)  # The empty spaces now stretch downwards too.
    return layout


def panel(layout: QLayout) -> QWidget:
    """Wrap a layout in a widget, so that it can be hidden or stacked."""
    made = QWidget()
    made.setLayout(layout)
    return made


def stack(*pages: QWidget) -> QStackedWidget:
    """Return a widget that shows one of these pages at a time, beginning with the first."""
    made = QStackedWidget()
    for page in pages:
        made.addWidget(page)
    return made


def replace_widgets(layout: QLayout, *widgets: QWidget) -> None:
    """Delete the layout's widgets, and add these instead."""
    while item := layout.takeAt(0):
        if old := item.widget():
            old.hide()
            old.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)


def divider(*, vertical: bool = False) -> QFrame:
    """Return a thin line to put between two parts of a window."""
    made = QFrame()
    made.setProperty("role", "line")
    if vertical:
        made.setFixedWidth(1)
    else:
        made.setFixedHeight(1)
    return made


def _set_up_button(made: QPushButton, run: Action, role: str) -> None:
    made.setProperty("role", role)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: run())  # The lambda drops the `checked` argument that Qt would pass.
