"""This module holds the control that records a hotkey."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLineEdit

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.key_combinations import parse_keys
from kbtray.ui.desktop.hotkey.recording import keys_of, recording

_KEY = Qt.Key
_MODIFIER_KEYS = (
    *(_KEY.Key_Control, _KEY.Key_Alt, _KEY.Key_AltGr, _KEY.Key_Shift, _KEY.Key_Meta),
    *(_KEY.Key_Super_L, _KEY.Key_Super_R, _KEY.Key_CapsLock, _KEY.Key_NumLock),
)


class HotkeyField(QLineEdit):
    """A HotkeyField records the keys that are pressed in it.

    Recording starts when the user enters the field, clicks it or presses Enter, and ends with a valid combination or
    Esc. Backspace clears the hotkey. `check` raises a KbtrayError for keys that may not be used.
    """

    chosen = Signal()
    refused = Signal(KbtrayError)

    def __init__(self, check: Callable[[str], object]) -> None:
        super().__init__(readOnly=True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedWidth(220)
        self._check = check
        self._keys = ""
        self._is_recording = False
        self._ends_on_release = False

    def keys(self) -> str:
        """Return the hotkey as the settings write it, or "" for none."""
        return self._keys

    def show_keys(self, keys: str) -> None:
        self._keys = keys
        label = parse_keys(keys).label if keys else ""
        is_waiting = self._is_recording and not self._ends_on_release
        self.setText("" if is_waiting else label)
        waiting = tr("Press keys to replace {keys}", keys=label) if keys else tr("Press the keys")
        self.setPlaceholderText(waiting if is_waiting else tr("None"))

    def remove_keys(self) -> None:
        self._choose("")
        self._record(False)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.deselect()
        if event.reason() != Qt.FocusReason.ActiveWindowFocusReason:
            self._record(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._record(False)

    def hideEvent(self, _: QHideEvent) -> None:
        self._record(False)

    def mousePressEvent(self, _: QMouseEvent) -> None:
        self._record(True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, pressed = event.key(), keys_of(event)
        if key in _MODIFIER_KEYS or event.isAutoRepeat():
            return
        if not pressed.modifiers and key in (_KEY.Key_Backspace, _KEY.Key_Delete):
            self.remove_keys()
        elif not pressed.modifiers and key in (_KEY.Key_Return, _KEY.Key_Enter, _KEY.Key_Space):
            self._record(True)
        elif key == _KEY.Key_Escape:
            event.setAccepted(self._is_recording)  # Otherwise it closes the window.
            self._record(False)
        else:
            self._take(str(pressed))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        # If the hotkeys came back while the keys are still down, the key's repeat would fire the new one.
        if self._ends_on_release and not event.isAutoRepeat():
            self._record(False)

    def _take(self, keys: str) -> None:
        self._record(True)
        try:
            self._check(str(parse_keys(keys)))
        except KbtrayError as error:
            self.refused.emit(error)
        else:
            self._ends_on_release = True
            self._choose(keys)

    def _choose(self, keys: str) -> None:
        self.show_keys(keys)
        self.chosen.emit()

    def _record(self, is_recording: bool) -> None:
        self._ends_on_release = False
        if is_recording != self._is_recording:
            self._is_recording = is_recording
            recording.changed.emit(is_recording)
        self.show_keys(self._keys)
