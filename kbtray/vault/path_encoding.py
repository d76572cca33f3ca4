"""A file's name may be bytes that are not UTF-8, or hold control characters. A path in the vault is always text.

Each such byte is spelt as a private-use character, so that databases, JSON and Qt can carry the path.
"""

import os
import re
import sys
from pathlib import PosixPath, WindowsPath
from typing import Self

from kbtray.text.decoding import decode
from kbtray.text.folding import printable

_FIRST = 0x10FE00
_SPELT = re.compile(f"[{chr(_FIRST)}-{chr(_FIRST + 0xFF)}]+")

if sys.platform == "win32":
    _SystemPath = WindowsPath
else:
    _SystemPath = PosixPath


class Root(_SystemPath):
    """The vault's folder. `root / path` is the real file, however its path is spelt."""

    def __truediv__(self, path: "str | os.PathLike[str]") -> Self:
        return super().__truediv__(_on_disk(os.fspath(path)))


def spelt(name: str) -> str:
    """A name, or a relative path, as the system gave it."""
    return name if name.isprintable() else "".join(map(_spelt_character, name))


def shown(name: str) -> str:
    """For people. Old archives from Chinese Windows unpack with their names in GBK."""
    return decode(os.fsencode(_on_disk(name)))[0] if _SPELT.search(name) else name


def _spelt_character(character: str) -> str:
    if printable(character) and not _SPELT.match(character):
        return character
    return "".join(chr(_FIRST + byte) for byte in os.fsencode(character))


def _on_disk(path: str) -> str:
    return _SPELT.sub(lambda run: os.fsdecode(bytes(ord(each) - _FIRST for each in run[0])), path)
