"""This module reads a hotkey as the user writes it in the settings, such as `Ctrl+Alt+K`."""

import string
import sys
import unicodedata
from dataclasses import dataclass

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr

# "Ctrl" is the Control key on every system, and "Meta" the Windows or Command key.
MODIFIERS = ("Ctrl", "Alt", "Shift", "Meta")
FUNCTION_KEYS = tuple(f"F{number}" for number in range(1, 21))
PUNCTUATION = "`-=[]\\;',./"
KEYS = (*string.ascii_uppercase, *string.digits, *PUNCTUATION, "Space", *FUNCTION_KEYS)

_MAC_SYMBOLS = {"Ctrl": "⌃", "Alt": "⌥", "Shift": "⇧", "Meta": "⌘"}
_ALIASES = {"control": "Ctrl", "option": "Alt"} | dict.fromkeys(("win", "cmd", "command", "super"), "Meta")
_NAMES = {name.lower(): name for name in (*MODIFIERS, *KEYS)} | _ALIASES


@dataclass(frozen=True)
class Keys:
    """Keys holds one key and the modifiers that are held down with it."""

    modifiers: frozenset[str]
    key: str

    def __str__(self) -> str:
        return "+".join([*(name for name in MODIFIERS if name in self.modifiers), self.key])

    @property
    def label(self) -> str:
        """Return the keys as this system's users know them, such as ⌃⌥K on a Mac."""
        if sys.platform == "darwin":
            return "".join([*(_MAC_SYMBOLS[name] for name in MODIFIERS if name in self.modifiers), self.key])
        return str(self).replace("Meta", "Win" if sys.platform == "win32" else "Super")


def parse_keys(text: str) -> Keys:
    """Read a combination, and refuse one that is not valid or that other programs need for typing."""
    # NFKC turns the full-width plus and letters of a Chinese input method into plain ones.
    parts = unicodedata.normalize("NFKC", text).split("+")
    *modifiers, key = (_NAMES.get(part.strip().lower(), "") for part in parts)
    if key not in KEYS or not set(modifiers) <= set(MODIFIERS):
        raise KbtrayError(
            tr(
                '"{text}" is not a hotkey. Join Ctrl, Alt, Shift or Meta to one letter, digit, '
                "punctuation key, F-key or Space, as in Ctrl+Alt+K.",
                text=text,
            )
        )
    keys = Keys(frozenset(modifiers), key)
    if _is_needed_for_typing(keys):
        raise KbtrayError(
            tr("{keys} is needed for typing in other programs. Add a modifier, as in Ctrl+Alt+K.", keys=keys)
        )
    return keys


def _is_needed_for_typing(keys: Keys) -> bool:
    if keys.key in FUNCTION_KEYS:
        return False
    on_mac = sys.platform == "darwin"
    held = keys.modifiers - {"Shift"}
    # On a Mac, Option with a character key types another character.
    types_character = not held or (on_mac and held == {"Alt"} and keys.key != "Space")
    edits = keys.modifiers == {"Meta" if on_mac else "Ctrl"} and keys.key in {"A", "C", "V", "X", "Z"}
    return types_character or edits
