import sys

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent

from kbtray.core.key_combinations import parse_keys
from kbtray.ui.desktop.hotkey.recording import keys_of

HELD = Qt.KeyboardModifier


@pytest.mark.parametrize(
    ("system", "key", "held", "code", "written", "label"),
    [
        ("linux", ord("K"), HELD.MetaModifier | HELD.AltModifier, 0, "Alt+Meta+K", "Alt+Super+K"),
        ("win32", ord("?"), HELD.MetaModifier | HELD.ShiftModifier, 0, "Shift+Meta+/", "Shift+Win+/"),
        ("darwin", ord("˚"), HELD.ControlModifier | HELD.AltModifier, 40, "Alt+Meta+K", "⌥⌘K"),
        ("darwin", ord(" "), HELD.MetaModifier, 49, "Ctrl+Space", "⌃Space"),
    ],
)
def test_a_key_press_is_read_and_shown_as_each_system_has_it(
    monkeypatch, system, key, held, code, written, label
):
    event = QKeyEvent(QEvent.Type.KeyPress, key, held, 0, code, 0)
    monkeypatch.setattr(sys, "platform", system)
    assert (str(keys_of(event)), parse_keys(written).label) == (written, label)
