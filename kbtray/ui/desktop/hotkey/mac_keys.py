"""This module gives the codes by which macOS knows the keys that a hotkey may use."""

from kbtray.core.key_combinations import FUNCTION_KEYS

# A key code is a place on the US keyboard. These are in order of code, with "?" for keys not offered.
_CHARACTERS = "ASDFHGZXCV?BQWERYT123465=97-80]OU[IP?LJ'K;\\,/NM.? `"
_FUNCTION_CODES = (122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90)

KEY_CODES = {"Space" if key == " " else key: code for code, key in enumerate(_CHARACTERS) if key != "?"}
KEY_CODES |= dict(zip(FUNCTION_KEYS, _FUNCTION_CODES, strict=True))
