"""This module reads a hotkey from a key press, and lets the live hotkeys know when one is being recorded."""

import sys

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence

from kbtray.core.key_combinations import Keys
from kbtray.ui.desktop.hotkey.mac_keys import KEY_CODES

# With Shift held, Qt reports the character that is typed. A hotkey names the key.
_UNSHIFTED = dict(zip('~!@#$%^&*()_+{}|:"<>?', "`1234567890-=[]\\;',./", strict=True))


class _Recording(QObject):
    changed = Signal(bool)  # whether the user is recording a hotkey


recording = _Recording()


def keys_of(event: QKeyEvent) -> Keys:
    """Return the combination that was pressed. It may not be one that `parse_keys` allows."""
    flag = Qt.KeyboardModifier
    control, meta = flag.ControlModifier, flag.MetaModifier
    key = QKeySequence(event.key()).toString()
    if event.modifiers() & flag.ShiftModifier:
        key = _UNSHIFTED.get(key, key)
    if sys.platform == "darwin":
        control, meta = meta, control  # On a Mac, Qt calls the Command key Ctrl and the Control key Meta.
        # Option changes the character, and macOS registers a hotkey by the key's place on the keyboard.
        key = next((name for name, code in KEY_CODES.items() if code == event.nativeVirtualKey()), key)
    flags = {"Ctrl": control, "Alt": flag.AltModifier, "Shift": flag.ShiftModifier, "Meta": meta}
    return Keys(frozenset(name for name, held in flags.items() if event.modifiers() & held), key)
