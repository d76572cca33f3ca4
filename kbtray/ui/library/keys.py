"""This module gives the library its single keys. The popup's longer keys for the same commands work here too."""

from dataclasses import replace

from kbtray.ui.common.commands import Command, Commands

UNDO = "Z"
_LETTERS = {
    "Ctrl+E": "R",
    "Ctrl+Shift+E": "U",
    "Ctrl+S": "K",
    "Ctrl+D": "D",
    "Ctrl+M": "M",
    "Ctrl+R": "T",
    "Ctrl+Z": UNDO,
    "Ctrl+B": "S",
    "Ctrl+T": "L",
    "Ctrl+Y": "Shift+L",
    "Ctrl+Shift+P": "P",
    "Ctrl+Shift+T": "A",
}
_SAME_AS = {
    **_LETTERS,
    "Del": "D",
    "Space": "PgDown",
    "Shift+Space": "PgUp",
    "Right": "Tab",
    "Left": "Shift+Backtab",
    "Shift+/": "/",  # Some keyboards need Shift for it.
    "Ctrl++": "Ctrl+=",
    "Ctrl+Shift++": "Ctrl+=",
    "Menu": "Ctrl+K",
}
FOLLOWED_BY_TEXT = ("C", "T", "L", "Shift+L", "F2", "Ctrl+F")  # Each opens a field, if it applies.
SOMETIMES_OFFERED = (UNDO, "A", "K", "M", "N")  # To press one of these in vain is no sign of typing.
# A key that is held down may move and scroll, but must not decide on notes that were never seen.
_REPEATED = ("Up", "Down", "Tab", "Backtab", "F3", "=", "-")


def usual_keys(pressed: str) -> str:
    """Return the keys under which the library knows this key press."""
    return _SAME_AS.get(pressed, pressed)


def may_repeat(keys: str) -> bool:
    return keys.endswith(_REPEATED)


def with_letters(commands: Commands) -> list[Command]:
    return [replace(each, keys=_LETTERS.get(each.keys, each.keys)) for each in commands if each]
