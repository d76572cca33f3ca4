"""Small parts that the windows share. Whatever text they are given is shown as text, never as markup."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import (
    QGuiApplication,
    QKeySequence,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QRegion,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QMenu,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

_MENU_WIDTH = 420
_RADIUS = 12


@dataclass(frozen=True)
class Command:
    """An entry of a menu, a button, or a key."""

    label: str
    run: Callable[[], object] | None = None  # without it or `children`, the entry only informs
    keys: str = ""
    checked: bool | None = None
    children: "Iterable[Command | None] | None" = None


def label(text: str = "", role: str = "") -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(True)
    made.setProperty("role", role)
    return made


def button(text: str, run: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text.replace("&", "&&"))
    made.setProperty("role", role)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: run())
    return made


def row(*widgets: QWidget | None, spacing: int = 8) -> QHBoxLayout:
    """None is empty space that stretches."""
    layout = QHBoxLayout()
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget) if widget else layout.addStretch()
    return layout


def line(*, vertical: bool = False) -> QFrame:
    made = QFrame()
    made.setProperty("role", "line")
    made.setFixedWidth(1) if vertical else made.setFixedHeight(1)
    return made


def key_names(keys: str) -> str:
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def fill_menu(menu: QMenu, commands: Iterable[Command | None]) -> None:
    """None is a separator."""
    for old in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
        old.deleteLater()
    menu.clear()
    for command in commands:
        if command is None:
            menu.addSeparator()
            continue
        text = menu.fontMetrics().elidedText(
            " ".join(command.label.split()), Qt.TextElideMode.ElideRight, _MENU_WIDTH
        )
        text = text.replace("&", "&&")
        if command.children is not None:
            fill_menu(submenu := menu.addMenu(text), command.children)
            submenu.setEnabled(not submenu.isEmpty())
            continue
        action = menu.addAction(f"{text}\t{key_names(command.keys)}" if command.keys else text)
        action.setCheckable(command.checked is not None)
        action.setChecked(bool(command.checked))
        action.setEnabled(command.run is not None)
        if command.run:
            action.triggered.connect(lambda _=False, run=command.run: run())


class ElidedLabel(QLabel):
    """One line, cut to fit."""

    def __init__(self, role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, _: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        QPainter(self).drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class Card(QWidget):
    """A frameless window with round corners, above the others. Its content goes in `body`."""

    def __init__(self, title: str) -> None:
        super().__init__(
            None, Qt.WindowType.Tool | Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowStaysOnTopHint
        )
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        frame = QFrame(self)
        frame.setObjectName("card")
        outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.addWidget(frame)
        self.body = QVBoxLayout(frame)

    def resizeEvent(self, _: QResizeEvent) -> None:
        # X11 may have no compositor, and then transparent corners are black.
        if QGuiApplication.platformName() == "xcb":
            outline = QPainterPath()
            outline.addRoundedRect(QRectF(self.rect()), _RADIUS, _RADIUS)
            self.setMask(QRegion(outline.toFillPolygon().toPolygon()))


def bring_forward(window: QWidget) -> None:
    window.showNormal()
    window.raise_()
    window.activateWindow()
