"""This module takes encoded data, such as base64 and long runs of hex digits, out of a text that is to be searched."""

import re

# A SHA-256 hash has 64 digits, and people do search for one.
_LONGEST_HASH = 64
_DATA_ADDRESS = re.compile(r"data:[\w.+/=;-]{0,100};base64,[A-Za-z0-9+/=%]+")
# Data may be wrapped into long lines, and then ends with a shorter one.
_LINE = "[A-Za-z0-9+/_-]"
_RUN = re.compile(
    rf"(?<!{_LINE}){_LINE}{{60,}}+(?:\n *+{_LINE}{{60,}}+)*+(?:\n *+{_LINE}++(?===?$))?=*", re.MULTILINE
)
_HEX = re.compile(r"(?:0x)?[0-9a-fA-F\s]+")
_SWITCH = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])")
# Random letters and digits switch between their kinds more than twice as often as this, and names less often.
_SWITCHES_IN_DATA = 0.22
_LONGEST_NAME = 300


def without_encoded(text: str) -> str:
    """Return the text with a space in place of each run of encoded data."""
    return _RUN.sub(lambda run: " " if _is_data(run[0]) else run[0], _DATA_ADDRESS.sub(" ", text))


def _is_data(run: str) -> bool:
    longest = max(map(len, run.split()))
    if _HEX.fullmatch(run):
        return longest > _LONGEST_HASH + len("0x")
    # Addresses and paths are long too, but most are in one case.
    if run.islower() or run.isupper():
        return False
    switches = len(_SWITCH.findall(run))
    return switches >= _SWITCHES_IN_DATA * len(run) or (switches > 0 and longest > _LONGEST_NAME)
