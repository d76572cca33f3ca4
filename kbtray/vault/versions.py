"""This module keeps the texts that kbtray has replaced, outside the vault, as copies of the whole file."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.vault.catalogue import own_addresses
from kbtray.vault.identity import link_id, origin_id
from kbtray.vault.note import Note

KEPT_DAYS = 365
_NANOSECONDS = 1_000_000_000


@dataclass(frozen=True)
class Version:
    """A Version is one earlier text of a note."""

    file: Path  # named by the time at which it was replaced, in nanoseconds

    @property
    def replaced_at(self) -> datetime:
        return datetime.fromtimestamp(int(self.file.stem) // _NANOSECONDS).astimezone()

    def read(self) -> Note:
        with storage_errors(self.file):
            return Note(self.file.name, self.file.read_bytes().decode(errors="replace"))


class Versions:
    """Versions keeps each note's earlier texts in a folder of their own, so that the user can have one back."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of(self, note: Note) -> list[Version]:
        """Return the note's earlier texts, the latest first, with those of the notes that were folded into it."""
        folded = {self._folder / link_id(url) for url in own_addresses(note)} if note.id else set()
        return _versions_in(self._folder_of(note), *(folded - {self._folder_of(note)}))

    def keep(self, note: Note) -> None:
        """Save a copy of a note whose text is about to be replaced. Doing so twice keeps one copy."""
        latest = next(iter(self.of(note)), None)
        if latest and ((kept := latest.read()).title, kept.bare_body) == (note.title, note.bare_body):
            return
        # A clock that was set back must not change their order.
        replaced_at = max(time.time_ns(), int(latest.file.stem) + 1 if latest else 0)
        write_atomic(self._folder_of(note) / f"{replaced_at}.md", note.text.encode(errors="replace"))

    def all(self) -> list[Version]:
        return [version for folder in self._folder.glob("*") for version in _versions_in(folder)]

    def prune(self) -> None:
        """Delete the versions that were replaced more than `KEPT_DAYS` ago."""
        oldest = time.time() - KEPT_DAYS * 86_400
        for folder in self._folder.glob("*"):
            with suppress(OSError):  # Removing a folder fails while it still has versions, as it should.
                for version in _versions_in(folder):
                    if version.replaced_at.timestamp() < oldest:
                        version.file.unlink()
                folder.rmdir()

    def _folder_of(self, note: Note) -> Path:
        return self._folder / (note.id or origin_id("path", note.path))


def _versions_in(*folders: Path) -> list[Version]:
    files = [file for folder in folders for file in folder.glob("*.md") if file.stem.isdecimal()]
    return [Version(file) for file in sorted(files, key=lambda file: int(file.stem), reverse=True)]
