"""This module tells the repeats of a key that is held down from new presses.

WORKAROUND: X11 sends a repeat as a release and a press at the same moment. Qt marks it as a repeat only if the press
has already arrived when it reads the release, so on a busy computer a held D would trash several notes.
"""

from PySide6.QtGui import QKeyEvent

_SHORTEST_HOLD_MILLISECONDS = 15  # A program that types quickly releases each key sooner than this.


class HeldKeys:
    """HeldKeys recognises repeats, if it is told of every release."""

    def __init__(self) -> None:
        self._pressed_at = 0
        self._released: tuple[int, int] | None = None  # the key that was last held, and when it was let go

    def note_release(self, event: QKeyEvent) -> None:
        was_held = event.timestamp() - self._pressed_at >= _SHORTEST_HOLD_MILLISECONDS
        self._released = (event.key(), event.timestamp()) if was_held else None

    def is_repeat(self, event: QKeyEvent) -> bool:
        key, now = event.key(), event.timestamp()
        self._pressed_at = now
        return event.isAutoRepeat() or self._released in ((key, now), (key, now - 1))


held_keys = HeldKeys()  # All windows share it, since a key may move the focus while it is held.
