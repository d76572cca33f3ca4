"""This module turns any file name into printable text and back, so that databases, JSON and Qt can carry the path.

A name may hold control characters, or bytes that are not UTF-8. Each such byte is spelt as a private-use character.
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
    """A Root is the vault's folder.

    `root / path` names the real file, even if its name had to be escaped in the path.
    """

    def __truediv__(self, path: "str | os.PathLike[str]") -> Self:
        return super().__truediv__(_on_disk(os.fspath(path)))


def spelt(name: str) -> str:
    """Return a name or relative path that the system gave, with its unprintable bytes spelt as characters."""
    return name if name.isprintable() else "".join(map(_spelt_character, name))


def shown(name: str) -> str:
    """Return a spelt name as people should see it. Old archives from Chinese Windows unpack with names in GBK."""
    return decode(os.fsencode(_on_disk(name)))[0] if _SPELT.search(name) else name


def _spelt_character(character: str) -> str:
    if printable(character) and not _SPELT.match(character):
        return character
    return "".join(chr(_FIRST + byte) for byte in os.fsencode(character))


def _on_disk(path: str) -> str:
    return _SPELT.sub(lambda run: os.fsdecode(bytes(ord(each) - _FIRST for each in run[0])), path)
