"""The cell that kbtray keeps for itself: the note's key, a nonce, and a digest of each field as last agreed.

It is written in the same batch as the fields. So the nonce tells whether a write whose reply was lost took
place, and the digests tell which side has changed when the stored base is lost or another computer has synced.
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
    return match[1] if (match := _MARK.fullmatch(mark)) else ""


class Marks:
    """A digest covers its column's id, so the empty cells of a column that was made anew are no edit."""

    def __init__(self, column_ids: Mapping[str, str]) -> None:
        self._column_ids = column_ids

    def new(self, key: str, values: Values) -> str:
        return f"{key}-{os.urandom(3).hex()}-{self._digests(values)}"

    def describes(self, mark: str, key: str, values: Values) -> bool:
        return key_in(mark) == key and mark.endswith(self._digests(values))

    def has(self, mark: str, name: str, value: object) -> bool:
        start = FIELDS.index(name) * _DIGEST
        match = _MARK.fullmatch(mark)
        return match is not None and match[2][start : start + _DIGEST] == self._digest(name, value)

    def base_from(self, mark: str, *versions: Values) -> Values:
        """A field that no version has as agreed is left blank, so that a merge keeps what both sides have."""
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
    """What the tags may have been before both sides changed them."""
    common = set(versions[0]).intersection(*versions)
    disputed = set().union(*versions) - common
    for count in range(len(disputed) + 1 if len(disputed) <= _MOST_DISPUTED_TAGS else 0):
        for chosen in itertools.combinations(disputed, count):
            yield tuple(sorted(common.union(chosen)))
