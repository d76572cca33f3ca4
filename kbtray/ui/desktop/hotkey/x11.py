"""This module registers a hotkey on X11."""

from PySide6.QtCore import QSocketNotifier, QTimer
from Xlib import XK, X, error

from kbtray.ui.desktop import xserver
from kbtray.ui.desktop.hotkey.base import Hotkey

_MASKS = {"Ctrl": X.ControlMask, "Alt": X.Mod1Mask, "Shift": X.ShiftMask, "Meta": X.Mod4Mask}
# WORKAROUND: X11 counts Caps Lock and Num Lock as modifiers, so the key is grabbed in each state of the two.
_LOCKS = (0, X.LockMask, X.Mod2Mask, X.LockMask | X.Mod2Mask)


class X11Hotkey(Hotkey):
    """An X11Hotkey grabs the keys on a connection of its own, which Qt's event loop watches."""

    def _register(self) -> None:
        self._display = xserver.connect()
        try:
            self._grab()
        except Exception:
            self._display.close()
            raise
        self._released_at = -1
        self._notifier = QSocketNotifier(self._display.fileno(), QSocketNotifier.Type.Read)
        self._notifier.activated.connect(self._process)

    def _unregister(self) -> None:
        self._notifier.setEnabled(False)
        # Waiting for the server lets the same keys be registered again at once.
        self._display.screen().root.ungrab_key(X.AnyKey, X.AnyModifier)
        self._display.sync()
        self._display.close()

    def _grab(self) -> None:
        key = "space" if self.keys.key == "Space" else self.keys.key
        # The keysym of an ASCII character is its code.
        keysym = ord(key.lower()) if len(key) == 1 else XK.string_to_keysym(key)
        if not (keycode := self._display.keysym_to_keycode(keysym)):
            raise self._not_on_keyboard()
        mask = sum(_MASKS[name] for name in self.keys.modifiers)
        taken = error.CatchError(error.BadAccess)
        root = self._display.screen().root
        for locks in _LOCKS:
            root.grab_key(keycode, mask | locks, False, X.GrabModeAsync, X.GrabModeAsync, onerror=taken)
        self._display.sync()
        if taken.get_error():
            raise self._taken()

    def _process(self) -> None:
        while self._display.pending_events():
            event = self._display.next_event()
            if event.type == X.KeyRelease:
                self._released_at = event.time
            # WORKAROUND: X11 repeats a held key, as a release and a press that have the same time.
            elif event.type == X.KeyPress and event.time != self._released_at:
                # The callback may release the hotkey, so it runs after this loop has ended.
                QTimer.singleShot(0, self._on_press)
