"""This module keeps a secret that is too long for one entry of the keychain."""

from contextlib import suppress
from itertools import count

from kbtray.settings.credentials import Credentials, KeychainError

# Windows allows 2,560 bytes in an entry, and each character takes two.
_PART_LENGTH = 1200


class LongSecret:
    """A LongSecret is ASCII text that is spread over several entries. Its user must hold a lock around each call.

    There are two sets of parts. A new text goes into the set that is not in use, and one small entry then switches
    over to it. So a process that is killed leaves the old text or the new one, and never a mixture.
    """

    def __init__(self, credentials: Credentials, name: str) -> None:
        self._credentials = credentials
        self._name = name

    def get(self) -> str | None:
        """Return the text, or None if there is none, or if a part of it has been removed from the keychain."""
        side, size = self._in_use()
        parts = [self._credentials.get(self._part(side, number)) or "" for number in range(size)]
        return "".join(parts) if parts and all(parts) else None

    def set(self, text: str) -> None:
        old = self._in_use()[0]
        new = "b" if old == "a" else "a"
        parts = [text[start : start + _PART_LENGTH] for start in range(0, len(text), _PART_LENGTH)]
        for number, part in enumerate(parts):
            self._credentials.set(self._part(new, number), part)
        self._credentials.set(self._name, f"{new}{len(parts)}")
        with suppress(KeychainError):  # The new text is in effect, and the caller must not think otherwise.
            self._clear(old)

    def delete(self) -> None:
        self._credentials.delete(self._name)
        self._clear("a")
        self._clear("b")

    def _in_use(self) -> tuple[str, int]:
        """Return the set that holds the text, and the number of its parts."""
        switch = self._credentials.get(self._name) or ""
        return (switch[0], int(switch[1:])) if switch[1:].isdecimal() else ("b", 0)

    def _clear(self, side: str) -> None:
        """Delete a set's parts from the last to the first, so that those which a kill leaves are found next time."""
        size = next(number for number in count() if not self._credentials.get(self._part(side, number)))
        for number in reversed(range(size)):
            self._credentials.delete(self._part(side, number))

    def _part(self, side: str, number: int) -> str:
        return f"{self._name}#{side}{number}"
