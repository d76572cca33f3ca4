"""This module shows kbtray's own notifications. Unlike the system's, they have buttons."""

import time
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QSystemTrayIcon

from kbtray.core.i18n import tr
from kbtray.ui.common.background import timer
from kbtray.ui.common.commands import Command
from kbtray.ui.common.widgets import ElidedLabel, Label, button, column, row
from kbtray.ui.common.windows import FloatingWindow, working_area
from kbtray.ui.desktop.session import on_wayland

_WIDTH = 380
_MARGIN = 14
_LONGEST_TEXT = 220
_OFFER_SECONDS = 60


class Toasts:
    """Toasts shows one notification at a time, on the tray's side of the screen. It never takes the focus."""

    def __init__(self, tray_icon: QSystemTrayIcon) -> None:
        self._tray_icon = tray_icon
        self._toast: _Toast | None = None
        self._last_commands: list[Command] = []
        self._shown_at = 0.0

    @property
    def is_showing(self) -> bool:
        return self._toast is not None and self._toast.isVisible()

    def last_commands(self) -> list[Command]:
        """Return the buttons of a recent notification as a submenu, since the keyboard cannot reach them."""
        return self._last_commands if time.monotonic() - self._shown_at < _OFFER_SECONDS else []

    def show(
        self, heading: str, text: str = "", commands: Sequence[Command] = (), seconds: float = 6
    ) -> None:
        """Replace the current notification with one that has a button for each command.

        On Wayland the system's own notification is used. It has no buttons, and it may read "<" as markup.
        """
        text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
        commands = [Command(each.label, partial(self._choose, each)) for each in commands]
        submenu = Command(heading, children=[Command(text), None, *commands])
        self._last_commands = [submenu] if commands else []
        self._shown_at = time.monotonic()
        if on_wayland():
            # WORKAROUND: A Wayland window can neither choose its place nor decline the focus.
            self._tray_icon.showMessage(heading, text.replace("<", "‹"), QSystemTrayIcon.MessageIcon.NoIcon)
            return
        if self._toast:
            self._toast.hide()
            self._toast.deleteLater()
        toast = self._toast = _Toast(heading, text, commands, seconds)
        area, tray = working_area(), self._tray_icon.geometry()
        if tray.isValid() and tray.center().y() > area.center().y():
            top = area.bottom() - toast.height() - _MARGIN
        else:
            top = max(area.top(), tray.bottom()) + _MARGIN
        toast.move(area.right() - _WIDTH - _MARGIN, top)
        toast.show()

    def _choose(self, command: Command) -> None:
        self._last_commands = []
        if self._toast:
            self._toast.hide()
        if command.run:
            command.run()


class _Toast(FloatingWindow):
    """A _Toast hides itself after some seconds, but not while the pointer is on it."""

    def __init__(self, heading: str, text: str, commands: Sequence[Command], seconds: float) -> None:
        super().__init__("kbtray notice")
        self.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        close = button("✕", self.hide, "quiet")
        close.setAccessibleName(tr("Close"))
        title = ElidedLabel(heading, "heading")
        body = column(row(title, close, grow=[title]), spacing=4, margins=(16, 10, 8, 10))
        self.card.setLayout(body)
        if text:
            body.addWidget(Label(text))
        if commands:
            buttons = [button(each.label, each.run, "link") for each in commands if each.run]
            body.addLayout(row(None, *buttons, spacing=4))
        self.ensurePolished()
        self.setFixedSize(_WIDTH, max(self.heightForWidth(_WIDTH), 0) or self.sizeHint().height())
        self._timer = timer(self, int(seconds * 1000), self.hide)
        self._timer.start()

    def enterEvent(self, _: QEnterEvent) -> None:
        self._timer.stop()

    def leaveEvent(self, _: QEvent) -> None:
        self._timer.start()
