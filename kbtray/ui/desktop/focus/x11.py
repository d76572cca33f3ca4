"""This module moves the focus on X11."""

import warnings

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget
from Xlib import X
from Xlib.protocol.event import ClientMessage

from kbtray.ui.desktop import xserver
from kbtray.ui.desktop.focus.base import Focus

_FROM_TASKBAR = 2
_RETRY_MS = 15
_RETRIES = 40


class X11Focus(Focus):
    """An X11Focus asks the window manager to activate a window.

    WORKAROUND: A window manager may refuse an application's own request, so this one is sent as a taskbar's.
    """

    def __init__(self) -> None:
        super().__init__()
        self._display = xserver.connect()
        self._root = self._display.screen().root
        self._active_window = self._display.get_atom("_NET_ACTIVE_WINDOW")

    def _focus_holder(self) -> int:
        active = self._root.get_full_property(self._active_window, X.AnyPropertyType)
        return int(active.value[0]) if active and active.value else 0

    def _force_focus(self, window: QWidget, retries: int = _RETRIES) -> None:
        if not retries or not window.isVisible() or window.isActiveWindow() or self._user_left:
            return
        if self._focus_holder() != window.winId():
            # WORKAROUND: The window manager ignores the request until it has taken charge of the window.
            self._activate(window.winId())
            QTimer.singleShot(_RETRY_MS, window, lambda: self._force_focus(window, retries - 1))
        elif QApplication.focusWindow() is window.windowHandle():
            # WORKAROUND: Qt notices lost focus 100 ms late, so a window shown again sooner gets no focus event.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                QApplication.setActiveWindow(window)

    def _return_to(self, previous: int) -> None:
        self._activate(previous)

    def _activate(self, window: int) -> None:
        request = ClientMessage(
            window=window, client_type=self._active_window, data=(32, [_FROM_TASKBAR, X.CurrentTime, 0, 0, 0])
        )
        self._root.send_event(request, event_mask=X.SubstructureRedirectMask | X.SubstructureNotifyMask)
        self._display.flush()
