"""A quiet notification with buttons, which the system's own lack. It never takes the focus."""

import time
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QSystemTrayIcon

from kbtray.core.i18n import tr
from kbtray.ui.common.commands import Command
from kbtray.ui.common.widgets import ElidedLabel, Label, button, row
from kbtray.ui.common.windows import FloatingWindow, working_area
from kbtray.ui.desktop.session import on_wayland

_WIDTH = 380
_MARGIN = 14
_LONGEST_TEXT = 220
_OFFER_SECONDS = 60


class Toasts:
    """Shows one at a time."""

    def __init__(self, tray_icon: QSystemTrayIcon) -> None:
        self._tray_icon = tray_icon
        self._toast: _Toast | None = None
        self._offer: list[Command] = []
        self._offered_at = 0.0

    @property
    def is_showing(self) -> bool:
        return self._toast is not None and self._toast.isVisible()

    def offer(self) -> list[Command]:
        """The last notice's buttons as a menu, since the keyboard cannot reach them."""
        return self._offer if time.monotonic() - self._offered_at < _OFFER_SECONDS else []

    def show(
        self, heading: str, text: str = "", commands: Sequence[Command] = (), seconds: float = 6
    ) -> None:
        text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
        commands = [Command(each.label, partial(self._choose, each)) for each in commands]
        self._offer = [Command(heading, children=[Command(text), None, *commands])] if commands else []
        self._offered_at = time.monotonic()
        if on_wayland():
            # There a window can neither choose its place nor decline the focus.
            self._tray_icon.showMessage(heading, text.replace("<", "‹"), QSystemTrayIcon.MessageIcon.NoIcon)
            return
        if self._toast:
            self._toast.hide()
            self._toast.deleteLater()
        toast = self._toast = _Toast(heading, text, commands, seconds)
        area, tray = working_area(), self._tray_icon.geometry()
        is_tray_below = tray.isValid() and tray.center().y() > area.center().y()
        top = (
            area.bottom() - toast.height() - _MARGIN
            if is_tray_below
            else max(area.top(), tray.bottom()) + _MARGIN
        )
        toast.move(area.right() - _WIDTH - _MARGIN, top)
        toast.show()

    def _choose(self, command: Command) -> None:
        self._offer = []
        if self._toast:
            self._toast.hide()
        if command.run:
            command.run()


class _Toast(FloatingWindow):
    def __init__(self, heading: str, text: str, commands: Sequence[Command], seconds: float) -> None:
        super().__init__("kbtray notice")
        self.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        close = button("✕", self.hide, "quiet")
        close.setAccessibleName(tr("Close"))
        top = row(ElidedLabel(heading, "heading"), close)
        top.setStretch(0, 1)
        self.body.setContentsMargins(16, 10, 8, 10)
        self.body.setSpacing(4)
        self.body.addLayout(top)
        if text:
            self.body.addWidget(Label(text))
        if commands:
            buttons = [button(each.label, each.run, "link") for each in commands if each.run]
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
