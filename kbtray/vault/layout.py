"""This module looks after `.kbtray/`, whose `vault.toml` gives the vault's format and says where kbtray's notes go."""

import itertools
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec

from kbtray.core.errors import StorageError
from kbtray.core.i18n import tr
from kbtray.settings.notes import DATED_NAME, PLAIN_NAME
from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.vault.names import is_dated_name
from kbtray.vault.note import Note

FORMAT = 1
OWN_FOLDER = ".kbtray"
SUBFOLDER = "kbtray"
_MANIFEST = "vault.toml"
_SAMPLED_FILES, _SAMPLED_BYTES = 20, 20_000


class _Manifest(msgspec.Struct):
    format: int
    folder: str = ""
    plain_names: bool = False

    @property
    def prefix(self) -> str:
        """Return what the paths of kbtray's folders start with.

        The file may have come from another computer, so nothing in it is allowed to lead out of the vault.
        """
        parts = self.folder.replace("\\", "/").replace(":", "").split("/")
        return "".join(f"{part}/" for part in parts if part and not part.startswith("."))


def subfolder_of(root: Path) -> PurePosixPath:
    """Return where kbtray's folders are in a vault. A damaged manifest is left for `VaultLayout` to report."""
    with suppress(OSError, UnicodeError, msgspec.DecodeError):
        return PurePosixPath(_read_manifest(root / OWN_FOLDER / _MANIFEST).prefix)
    return PurePosixPath()


def _read_manifest(file: Path) -> _Manifest:
    return msgspec.toml.decode(file.read_text("utf-8-sig"), type=_Manifest)


class VaultLayout:
    """A VaultLayout sets a folder up as a vault, notices when it is missing, and places kbtray's folders in it.

    `in_use_mark` is a file outside the vault. It tells an unplugged vault from one that has never been set up.
    """

    def __init__(self, root: Path, in_use_mark: Path, *, is_default: bool) -> None:
        self.root = root
        self.own_folder = root / OWN_FOLDER
        self._in_use_mark = in_use_mark
        self._is_default = is_default
        self._prefix: str | None = None
        self._has_plain_names = False

    def check(self) -> None:
        """Set up a new vault, or raise StorageError if one that was in use is missing."""
        if self._prefix is not None and self.own_folder.is_dir():
            return
        if not self.own_folder.is_dir() and self._in_use_mark.exists():
            message = tr(
                "The vault {vault} is missing or has lost its .kbtray folder. "
                "Connect its drive, or choose the vault again in the settings.",
                vault=self.root,
            )
            raise StorageError(message, seconds=5)
        self.adopt()

    def adopt(self) -> None:
        """Use this folder as it is now, because the user chose it."""
        file = self.own_folder / _MANIFEST
        with storage_errors(self.root):
            if not file.exists():
                subfolder = SUBFOLDER if self._belongs_to_someone() else ""
                self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
                text = f'format = {FORMAT}\nfolder = "{subfolder}"\n'
                # A vault that has dated names was in use, and has only lost its manifest.
                if (self.root / ".obsidian").is_dir() and not _has_dated_names(self.root / subfolder):
                    text += "plain_names = true\n"
                write_atomic(file, text.encode())
            try:
                manifest = _read_manifest(file)
            except (UnicodeError, msgspec.DecodeError) as error:
                message = tr("{file} is damaged. Delete it, and kbtray will write it anew.", file=file)
                raise StorageError(message) from error
            if manifest.format > FORMAT:
                raise StorageError(tr("{file} was written by a newer kbtray. Please upgrade.", file=file))
            # The mark holds the vault's path, for jobs that are still queued when the user changes vaults.
            if not (self._in_use_mark.exists() and self._in_use_mark.read_bytes()):
                write_atomic(self._in_use_mark, os.fsencode(self.root))
        self._has_plain_names, self._prefix = manifest.plain_names, manifest.prefix

    @property
    def default_file_name(self) -> str:
        """Return the pattern that applies while `notes.file_name` is empty. It is chosen when the vault is adopted."""
        self.check()
        return PLAIN_NAME if self._has_plain_names else DATED_NAME

    def identity(self) -> tuple[int, int]:
        """Return a value that changes when the folder is replaced or mounted anew, which no watcher survives."""
        with storage_errors(self.root):
            status = self.root.stat()
        return status.st_dev, status.st_ino

    def place(self, path: str) -> str:
        """Return where one of kbtray's own paths, such as `review/a.md`, lies in this vault."""
        self.check()
        return f"{self._prefix}{path}"

    def _belongs_to_someone(self) -> bool:
        """Return whether the folder already holds the user's own files, so that kbtray should keep to a subfolder."""
        if self._is_default or not self.root.is_dir():
            return False
        # Captures show that it is another computer's vault, synced by a tool that skips dot folders.
        if _has_dated_names(self.root) or (not (self.root / SUBFOLDER).is_dir() and _has_captures(self.root)):
            return False
        return any(each.name == ".obsidian" or not each.name.startswith(".") for each in self.root.iterdir())


def _has_dated_names(folder: Path) -> bool:
    return any(is_dated_name(file.name, file.stem[-6:]) for file in folder.glob("[0-9][0-9][0-9][0-9]/*.md"))


def _has_captures(folder: Path) -> bool:
    """Return whether the folders of years hold notes of kbtray's under any name, going by a few of their files."""
    for file in itertools.islice(folder.glob("[0-9][0-9][0-9][0-9]/**/*.md"), _SAMPLED_FILES):
        with suppress(OSError), file.open("rb") as opened:
            if Note("", opened.read(_SAMPLED_BYTES).decode(errors="replace")).id:
                return True
    return False
