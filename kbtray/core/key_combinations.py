"""Key combinations as users write them in the settings."""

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

_NAMES = {name.lower(): name for name in (*MODIFIERS, *KEYS)} | {
    "control": "Ctrl",
    "option": "Alt",
    "win": "Meta",
    "cmd": "Meta",
    "command": "Meta",
    "super": "Meta",
}


@dataclass(frozen=True)
class Keys:
    modifiers: frozenset[str]
    key: str

    def __str__(self) -> str:
        return "+".join([*(name for name in MODIFIERS if name in self.modifiers), self.key])


def parse_keys(text: str) -> Keys:
    # NFKC turns the full-width plus and letters of a Chinese input method into plain ones.
    *modifiers, key = (
        _NAMES.get(part.strip().lower(), "") for part in unicodedata.normalize("NFKC", text).split("+")
    )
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
