"""This module decides the shape, size and place of windows."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QCursor, QGuiApplication, QPainterPath, QRegion, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from kbtray.ui.common.widgets import column

_RADIUS = 12
_ROOM_FOR_FRAME = QSize(20, 48)


class FloatingWindow(QWidget):
    """A FloatingWindow has round corners and no frame, and stays above the others. Give `card` its layout."""

    def __init__(self, title: str) -> None:
        kind = Qt.WindowType
        super().__init__(None, kind.Tool | kind.FramelessWindowHint | kind.WindowStaysOnTopHint)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self.card = QFrame()
        self.card.setObjectName("card")
        self.setLayout(column(self.card))

    def resizeEvent(self, _: QResizeEvent) -> None:
        # WORKAROUND: X11 without a compositor paints transparent corners black, so they are cut off.
        if QGuiApplication.platformName() == "xcb":
            outline = QPainterPath()
            outline.addRoundedRect(QRectF(self.rect()), _RADIUS, _RADIUS)
            self.setMask(QRegion(outline.toFillPolygon().toPolygon()))


def working_area() -> QRect:
    """Return the part of the pointer's screen that the desktop's panels leave free."""
    return (QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()).availableGeometry()


def fit_to_screen(size: QSize) -> QSize:
    """Shrink a window's size to fit the screen. Scaled to 200%, a full HD screen is only 540 pixels high."""
    return size.boundedTo(working_area().size() - _ROOM_FOR_FRAME)


def bring_forward(window: QWidget) -> None:
    """Show an ordinary window in front of the others, and give it the keyboard."""
    if not window.isVisible():
        window.resize(fit_to_screen(window.size()))
    window.showNormal()
    window.raise_()
    window.activateWindow()
