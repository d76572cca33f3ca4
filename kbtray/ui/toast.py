"""A quiet notification with buttons, which the system's own lack. It never takes the focus."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCursor, QEnterEvent, QGuiApplication
from PySide6.QtWidgets import QSystemTrayIcon

from kbtray.ui.desktop.session import on_wayland
from kbtray.ui.widgets import Card, Command, ElidedLabel, button, label, row

_WIDTH = 380
_MARGIN = 14
_LONGEST_TEXT = 220


class Toasts:
    """Shows one at a time."""

    def __init__(self, tray_icon: QSystemTrayIcon) -> None:
        self._tray_icon = tray_icon
        self._toast: _Toast | None = None

    @property
    def is_showing(self) -> bool:
        return self._toast is not None and self._toast.isVisible()

    def show(
        self, heading: str, text: str = "", commands: Sequence[Command] = (), seconds: float = 6
    ) -> None:
        text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
        if on_wayland():
            # There a window can neither choose its place nor decline the focus. The menu has the same commands.
            self._tray_icon.showMessage(heading, text.replace("<", "‹"), QSystemTrayIcon.MessageIcon.NoIcon)
            return
        if self._toast:
            self._toast.hide()
            self._toast.deleteLater()
        toast = self._toast = _Toast(heading, text, commands, seconds)
        screen = QGuiApplication.screenAt(QCursor.pos()) or QGuiApplication.primaryScreen()
        area, tray = screen.availableGeometry(), self._tray_icon.geometry()
        is_tray_below = tray.isValid() and tray.center().y() > area.center().y()
        top = (
            area.bottom() - toast.height() - _MARGIN
            if is_tray_below
            else max(area.top(), tray.bottom()) + _MARGIN
        )
        toast.move(area.right() - _WIDTH - _MARGIN, top)
        toast.show()


class _Toast(Card):
    def __init__(self, heading: str, text: str, commands: Sequence[Command], seconds: float) -> None:
        super().__init__("kbtray notice")
        self.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        title = ElidedLabel("heading")
        title.setText(heading)
        top = row(title, button("✕", self.hide, "quiet"))
        top.setStretch(0, 1)
        self.body.setContentsMargins(16, 10, 8, 10)
        self.body.setSpacing(4)
        self.body.addLayout(top)
        if text:
            self.body.addWidget(label(text))
        if commands:
            buttons = [button(command.label, partial(self._choose, command), "link") for command in commands]
            self.body.addLayout(row(None, *buttons, spacing=4))
        self.ensurePolished()
        self.setFixedSize(_WIDTH, max(self.heightForWidth(_WIDTH), 0) or self.sizeHint().height())
        self._timer = QTimer(self, singleShot=True, interval=int(seconds * 1000))
        self._timer.timeout.connect(self.hide)
        self._timer.start()

    def enterEvent(self, _: QEnterEvent) -> None:
        self._timer.stop()

    def leaveEvent(self, _: QEvent) -> None:
        self._timer.start()

    def _choose(self, command: Command) -> None:
        self.hide()
        if command.run:
            command.run()
