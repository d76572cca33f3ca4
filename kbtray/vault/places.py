"""This module decides where a capture's file goes, and tells whether a file is still where kbtray put it.

The patterns may have changed since a note was saved, and may differ between computers. So a note whose path is not
the default one carries fingerprints of its path and its name in `fields_hash`.
"""

import itertools
import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from kbtray.settings.notes import DATED_NAME, NoteSettings
from kbtray.vault.catalogue import Catalogue, name_key
from kbtray.vault.fields import REVIEW, Trace, has_trace, with_traces
from kbtray.vault.layout import VaultLayout
from kbtray.vault.linked_folders import OWN_NAME
from kbtray.vault.names import Naming, comparable, is_dated_name
from kbtray.vault.note import NEW_VERSION_SUFFIX, Note
from kbtray.vault.path_encoding import spelt

_DEFAULTS = NoteSettings(DATED_NAME)
_LIKELY_NAMES = 3  # Later names are given only when one note has several files with the same title.


def is_named_by_kbtray(note: Note) -> bool:
    """Return whether kbtray gave the file its name. A copy that the user or a sync tool made has another."""
    name = comparable(posixpath.basename(note.path))
    return is_dated_name(note.path, note.id) or has_trace(note.front, Trace.NAME, name)


def naming_of(note: Note, title: str) -> Naming | None:
    """Return what the note is named from once it has this title, or None if the user has removed its date."""
    return Naming(note.id, time, title, note.source) if (time := note.collected_at) else None


class Places:
    """Places applies the patterns `notes.file_name` and `notes.folder` to one vault."""

    def __init__(
        self, root: Path, layout: VaultLayout, catalogue: Catalogue, settings: Callable[[], NoteSettings]
    ) -> None:
        self._root, self._layout, self._catalogue, self._settings = root, layout, catalogue, settings

    def home_of(self, note: Note, title: str, status: str) -> str:
        """Return the path at which a capture with this title and status belongs. No other file has that path."""
        if not (naming := naming_of(note, title)):
            return note.path
        return self.free_path(naming, status, lambda path: path == note.path)

    def free_path(self, naming: Naming, status: str, is_own: Callable[[str], bool]) -> str:
        """Return the first of a capture's paths that is free, or that `is_own` says holds this very capture."""
        settings = self._current()
        folder = self._usable_folder(_folders(naming, status, settings))
        names = naming.file_names(settings.file_name)
        # A name with the id in it differs from others by more than its case, so a large folder need not be listed.
        taken = set() if "{id}" in settings.file_name else _names_in(self._root / folder)
        if "{time}" not in settings.file_name and self._has_earlier_twin(naming):
            next(names)  # The other computer is about to give its note that name.
        while True:
            path = posixpath.join(folder, name := next(names))
            is_taken = comparable(name) in taken or os.path.lexists(self._root / path)
            if not (is_taken or self._is_users_name(name)) or is_own(path):
                return path

    def is_at_home(self, note: Note) -> bool:
        """Return whether the note is where kbtray last put it, and so has not been moved by the user."""
        if has_trace(note.front, Trace.PATH, comparable(note.path)):
            return True
        return note.path in self._likely_paths(naming_of(note, note.title), note.status, _DEFAULTS)

    def likely_homes(self, note: Note, title: str, status: str) -> list[str]:
        """Return the paths that kbtray may have given a capture with this title and status."""
        naming, patterns = naming_of(note, title), dict.fromkeys([self._current(), _DEFAULTS])
        return [path for settings in patterns for path in self._likely_paths(naming, status, settings)]

    def traces(self, naming: Naming, status: str, path: str) -> dict[Trace, str | None]:
        """Return what a note must record about the path that it is given. The default path speaks for itself."""
        if path in self._likely_paths(naming, status, _DEFAULTS) and is_dated_name(path, naming.note_id):
            return {Trace.PATH: None, Trace.NAME: None}
        return {Trace.PATH: comparable(path), Trace.NAME: comparable(posixpath.basename(path))}

    def arrival_changes(self, note: Note, title: str, status: str) -> dict[str, object]:
        """Return the changes by which a note records the path that kbtray has just moved it to."""
        naming = naming_of(note, title)
        return with_traces(note.front, {}, self.traces(naming, status, note.path)) if naming else {}

    def remove_empty_folders(self, old_path: str) -> None:
        """Remove the folders that were named after a note's first title, now that the note has left them."""
        if "{title}" in self._settings().folder:
            home = self._layout.place("")
            with suppress(OSError):  # This ends at the first folder that is not empty.
                for folder in PurePosixPath(old_path.removeprefix(home)).parents[:-1]:
                    (self._root / home / folder).rmdir()

    def _current(self) -> NoteSettings:
        settings = self._settings()
        return (
            settings if settings.file_name else NoteSettings(self._layout.default_file_name, settings.folder)
        )

    def _likely_paths(self, naming: Naming | None, status: str, settings: NoteSettings) -> Iterator[str]:
        if naming:
            folders = _folders(naming, status, settings)
            for name in itertools.islice(naming.file_names(settings.file_name), _LIKELY_NAMES):
                yield self._layout.place("/".join([*folders, name]))

    def _is_users_name(self, name: str) -> bool:
        """Return whether one of the user's own files has this name, in any folder.

        Obsidian's `[[links]]` give no folder, so a capture with the same name could draw the links to that file.
        """
        paths = self._catalogue.paths_for(name_key(name.removesuffix(".md")))
        namesakes = {path for path in paths if comparable(posixpath.basename(path)) == comparable(name)}
        return bool(namesakes and namesakes.difference(self._catalogue.captures_among(namesakes)))

    def _has_earlier_twin(self, naming: Naming) -> bool:
        first_at = self._catalogue.first_collected_at(naming.note_id)
        return first_at is not None and first_at < int(naming.collected_at.timestamp())

    def _usable_folder(self, names: list[str]) -> str:
        """Return the path of these folders, each spelt like a folder that is already there in another case.

        A name gets an underscore if a file has it, or a link that a scan would not follow.
        """
        folder = self._layout.place("").rstrip("/")
        for depth, wanted in enumerate(names):
            name, parent = wanted, self._root / folder
            if depth or not OWN_NAME.fullmatch(wanted):
                if not os.path.lexists(parent / name):
                    name = next(
                        (each for each in _list(parent) if comparable(each) == comparable(name)), name
                    )
                while (parent / name).is_symlink() or (parent / name).is_file():
                    name += "_"
            folder = posixpath.join(folder, name)
        return folder


def _folders(naming: Naming, status: str, settings: NoteSettings) -> list[str]:
    return ["review"] if status == REVIEW else naming.folders(settings)


def _names_in(folder: Path) -> set[str]:
    """Return the names that are taken in a folder. A file that is online only, or a new version, holds its note's."""
    names = comparable("/".join(_list(folder))).replace(NEW_VERSION_SUFFIX, ".md").split("/")
    return {name[1:].removesuffix(".icloud") if name.endswith(".icloud") else name for name in names}


def _list(folder: Path) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return list(map(spelt, os.listdir(folder)))  # noqa: PTH208
    return []
