"""This module writes and reads a row's mark, which is the cell that kbtray keeps for itself.

A mark holds the note's key, a nonce, and a digest of each field as both sides last agreed on it. It is written in the
same batch as the fields. So the nonce tells whether a write whose reply was lost took place, and the digests tell
which side has changed when the stored base is lost or another computer has synced.
"""

import itertools
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from kbtray.core.addresses import is_web_address
from kbtray.feishu.bitable.values import FIELDS, Values, digest
from kbtray.vault.identity import ID, link_id

_DIGEST = 8
_MARK = re.compile(rf"({ID.pattern})-[0-9a-f]+-([0-9a-f]{{{_DIGEST * len(FIELDS)}}})")
_MOST_DISPUTED_TAGS = 10


def key_in(mark: str) -> str:
    """Return the key of the note that a mark names, or "" if the text is not a mark."""
    return match[1] if (match := _MARK.fullmatch(mark)) else ""


class Marks:
    """Marks makes and checks a table's marks: the cell in each row that names its note and fingerprints its last
    synced values.

    A field's digest covers its column's id, so the empty cells of a column that was made anew do not look like edits.
    """

    def __init__(self, column_ids: Mapping[str, str]) -> None:
        self._column_ids = column_ids

    def new(self, key: str, values: Values) -> str:
        return f"{key}-{os.urandom(3).hex()}-{self._digests(values)}"

    def describes(self, mark: str, key: str, values: Values) -> bool:
        """Say whether a mark was made for this note with exactly these values."""
        return key_in(mark) == key and mark.endswith(self._digests(values))

    def has(self, mark: str, name: str, value: object) -> bool:
        """Say whether a mark was made when the field of this name had this value."""
        start = FIELDS.index(name) * _DIGEST
        match = _MARK.fullmatch(mark)
        return match is not None and match[2][start : start + _DIGEST] == self._digest(name, value)

    def base_from(self, mark: str, *versions: Values) -> Values:
        """Rebuild the agreed values, by taking each field from whichever version matches the mark.

        A field that no version matches is left blank, so that a merge keeps what both sides have.
        """
        found: dict[str, Any] = {}
        for name in FIELDS:
            known = [getattr(version, name) for version in versions]
            for value in itertools.chain(known, _mixtures(known) if name == "tags" else ()):
                if self.has(mark, name, value):
                    found[name] = value
                    break
        return Values(**found)

    def _digests(self, values: Values) -> str:
        return "".join(self._digest(name, getattr(values, name)) for name in FIELDS)

    def _digest(self, name: str, value: Any) -> str:
        if name == "link" and is_web_address(value):
            value = link_id(value)
        return digest([self._column_ids[name], value], _DIGEST)


def _mixtures(versions: list[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """Yield each set of tags that there may have been before both sides changed them, unless there are too many."""
    common = set(versions[0]).intersection(*versions)
    disputed = set().union(*versions) - common
    if len(disputed) > _MOST_DISPUTED_TAGS:
        return
    for count in range(len(disputed) + 1):
        for chosen in itertools.combinations(disputed, count):
            yield tuple(sorted(common.union(chosen)))
