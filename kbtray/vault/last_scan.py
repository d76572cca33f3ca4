"""This module lets one scan of the vault answer many look-ups of deleted notes.

Only a scan can tell a deleted note from one that the user has moved. But a file that is moved, renamed or put back
from the trash changes the modification time of its new folder. So it is enough to watch the folders' times, and to
compare the names in a changed folder with the catalogue. kbtray's own new notes are already there, and cause no scan.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

from kbtray.vault import listing
from kbtray.vault.catalogue import Catalogue
from kbtray.vault.path_encoding import spelt

TRUSTED_SECONDS = 30  # Some drives do not update a folder's time, so no scan is trusted for long.
_TICK_SECONDS = 2  # Two changes that are closer than this may leave a folder with the same time.


class LastScan:
    """A LastScan lets look-ups of deleted notes share one scan of the vault, by telling whether a note can have
    arrived since.
    """

    def __init__(self, root: Path, catalogue: Catalogue) -> None:
        self._root, self._catalogue = root, catalogue
        self._subfolders: dict[str, set[str]] = {}
        self._checked: dict[str, float] = {}  # each folder's time when it last held nothing new
        self._expires_at, self._note_count = 0.0, 0

    def add_folder(self, folder: str) -> None:
        """Remember a folder that the scan is about to list."""
        self._subfolders[folder] = set()  # If it cannot be listed now, each later check tries again.
        with suppress(OSError):
            self._subfolders[folder] = self._list(folder)[1]

    def finish(self) -> None:
        """Start trusting the scan, now that the catalogue has all that it found."""
        self._expires_at, self._note_count = time.monotonic() + TRUSTED_SECONDS, self._catalogue.count()

    def is_current(self) -> bool:
        """Return whether the catalogue still lists every note. It may have been emptied, since it is a cache."""
        if time.monotonic() >= self._expires_at or self._catalogue.count() < self._note_count:
            return False
        try:
            return all(map(self._has_nothing_new, self._subfolders))
        except OSError:
            return False

    def _has_nothing_new(self, folder: str) -> bool:
        now, changed_at = time.time(), (self._root / folder).stat().st_mtime
        if self._checked.get(folder) == changed_at:
            return True
        files, subfolders = self._list(folder)
        unknown = filter(listing.is_note_name, self._catalogue.unknown_among(files))
        # A note that is online only stays out of the catalogue, so it must not cause a scan.
        has_new_note = any(listing.stamp(self._root / path) != listing.UNAVAILABLE for path in unknown)
        if has_new_note or subfolders - self._subfolders[folder]:
            return False
        if abs(now - changed_at) > _TICK_SECONDS:
            self._checked[folder] = changed_at
        return True

    def _list(self, folder: str) -> tuple[set[str], set[str]]:
        """Return the paths of the files in a folder, and those of its subfolders and other links."""
        with os.scandir(self._root / folder) as entries:
            is_file = {folder + spelt(each.name): _is_file(each) for each in entries if each.name[0] != "."}
        files = {path for path in is_file if is_file[path]}
        return files, is_file.keys() - files


def _is_file(entry: os.DirEntry[str]) -> bool:
    """Return whether it is a file. Unlike `entry.is_file`, this never raises for a link that cannot be followed."""
    return entry.is_file(follow_symlinks=False) or (entry.is_symlink() and os.path.isfile(entry))  # noqa: PTH113
