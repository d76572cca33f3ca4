"""The shape and place of windows."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QCursor, QGuiApplication, QPainterPath, QRegion, QResizeEvent
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

_RADIUS = 12
_ROOM_FOR_FRAME = QSize(20, 48)


class FloatingWindow(QWidget):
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


def working_area() -> QRect:
    """Of the screen that the pointer is on."""
    return (QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()).availableGeometry()


def fitting(size: QSize) -> QSize:
    """At 200%, a full HD screen is only 540 high."""
    return size.boundedTo(working_area().size() - _ROOM_FOR_FRAME)


def bring_forward(window: QWidget) -> None:
    if not window.isVisible():
        window.resize(fitting(window.size()))
    window.showNormal()
    window.raise_()
    window.activateWindow()
