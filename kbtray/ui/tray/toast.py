"""This module shows kbtray's own notifications. Unlike the system's, they have buttons."""

import time
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QEnterEvent
from PySide6.QtWidgets import QPushButton, QSystemTrayIcon

from kbtray.core.i18n import tr
from kbtray.ui.common.background import timer
from kbtray.ui.common.commands import Action, Command
from kbtray.ui.common.widgets import ElidedLabel, Label, button, column, row
from kbtray.ui.common.windows import FloatingWindow, working_area
from kbtray.ui.desktop.session import on_wayland

_WIDTH = 380
_MARGIN = 14
_BUTTONS_WIDTH = 354
_BUTTON_GAP = 4
_LONGEST_TEXT = 220
_OFFER_SECONDS = 60
_WARNING_SECONDS = 15


class Toasts:
    """Toasts shows one notification at a time, on the tray's side of the screen. It never takes the focus."""

    def __init__(self, tray_icon: QSystemTrayIcon) -> None:
        self._tray_icon = tray_icon
        self._toast: _Toast | None = None
        self._is_asking = False
        self._after_question: Action | None = None  # shows the notification that is waiting its turn
        self._last_commands: list[Command] = []
        self._last_words = ("", "")
        self._shown_at = 0.0

    @property
    def is_showing(self) -> bool:
        return self._toast is not None and self._toast.isVisible()

    @property
    def has_buttons(self) -> bool:
        """Tell whether a notification can have buttons. The system's own, which Wayland needs, cannot."""
        return not on_wayland()

    def last_commands(self) -> list[Command]:
        """Return the buttons of a recent notification as a submenu, since the keyboard cannot reach them."""
        return self._last_commands if time.monotonic() - self._shown_at < _OFFER_SECONDS else []

    def show(
        self,
        heading: str,
        text: str = "",
        commands: Sequence[Command] = (),
        seconds: float = 6,
        hint: str = "",
    ) -> None:
        """Replace the current notification with one that has a button for each command.

        A long text is cut short, but the hint below it is not.

        On Wayland the system's own notification is used. It has no buttons, and it may read "<" as markup.
        """
        if self._is_asking:
            self._after_question = partial(self.show, heading, text, commands, seconds, hint)
        else:
            self._display(heading, text, commands, seconds, hint)

    def warn(self, cause: str, commands: Sequence[Command] = ()) -> None:
        """Announce a problem that is not about one capture, unless the last notification has only just done so."""
        heading = tr("kbtray needs your attention")
        if self._last_words != (heading, cause) or time.monotonic() - self._shown_at > _WARNING_SECONDS:
            self.show(heading, cause, commands, seconds=_WARNING_SECONDS)

    def ask(self, heading: str, text: str, commands: Sequence[Command], seconds: float) -> None:
        """Show a question. Other notifications wait for it, so that its buttons do not change under the pointer."""
        self._display(heading, text, commands, seconds)
        self._is_asking = self.is_showing

    def withdraw_question(self) -> None:
        """Hide the question if one is showing, and show the latest notification that has waited for it."""
        if self._is_asking:
            self._close()

    def _display(
        self, heading: str, text: str, commands: Sequence[Command], seconds: float, hint: str = ""
    ) -> None:
        self._last_words, self._shown_at = (heading, text), time.monotonic()
        text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
        commands = [Command(each.label, partial(self._choose, each)) for each in commands]
        submenu = Command(heading, children=[Command(text), None, *commands])
        self._last_commands = [submenu] if commands else []
        if not self.has_buttons:
            # WORKAROUND: A Wayland window can neither choose its place nor decline the focus.
            message = f"{text}\n{hint}".strip().replace("<", "‹")
            self._tray_icon.showMessage(heading, message, QSystemTrayIcon.MessageIcon.NoIcon)
            return
        if self._toast:
            self._toast.discard()
        toast = self._toast = _Toast(heading, text, hint, commands, seconds, self._close)
        area, tray = working_area(), self._tray_icon.geometry()
        if tray.isValid() and tray.center().y() > area.center().y():
            top = area.bottom() - toast.height() - _MARGIN
        else:
            top = max(area.top(), tray.bottom()) + _MARGIN
        toast.move(area.right() - _WIDTH - _MARGIN, top)
        toast.show()

    def _close(self) -> None:
        if self._toast:
            self._toast.hide()
        self._is_asking = False
        waiting, self._after_question = self._after_question, None
        if waiting:
            waiting()

    def _choose(self, command: Command) -> None:
        self._last_commands = []
        self._close()
        if command.run:
            command.run()


class _Toast(FloatingWindow):
    """A _Toast calls `close` after some seconds, but not while the pointer is on it."""

    def __init__(
        self, heading: str, text: str, hint: str, commands: Sequence[Command], seconds: float, close: Action
    ) -> None:
        super().__init__("kbtray notice")
        self.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        cross = button("✕", close, "quiet")
        cross.setAccessibleName(tr("Close"))
        title = ElidedLabel(heading, "heading")
        body = column(row(title, cross, grow=[title]), spacing=4, margins=(16, 10, 8, 10))
        self.card.setLayout(body)
        if text:
            body.addWidget(Label(text))
        if hint:
            body.addWidget(Label(hint, "hint"))
        for buttons in _in_rows([button(each.label, each.run, "link") for each in commands if each.run]):
            body.addLayout(row(None, *buttons, spacing=_BUTTON_GAP))
        self.ensurePolished()
        self.setFixedSize(_WIDTH, max(self.heightForWidth(_WIDTH), 0) or self.sizeHint().height())
        self._timer = timer(self, int(seconds * 1000), close)
        self._timer.start()

    def discard(self) -> None:
        self._timer.stop()
        self.hide()
        self.deleteLater()

    def enterEvent(self, _: QEnterEvent) -> None:
        self._timer.stop()

    def leaveEvent(self, _: QEvent) -> None:
        self._timer.start()


def _in_rows(buttons: list[QPushButton]) -> list[list[QPushButton]]:
    """Split the buttons into as few rows as fit a notification."""
    rows: list[list[QPushButton]] = []
    room = 0
    for each in buttons:
        each.ensurePolished()
        if (width := each.sizeHint().width()) > room:
            rows.append([])
            room = _BUTTONS_WIDTH
        rows[-1].append(each)
        room -= width + _BUTTON_GAP
    return rows
