"""The vault's own folder, `.kbtray/`: its format, and where kbtray's notes go."""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec

from kbtray.core.errors import StorageError
from kbtray.core.i18n import tr
from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.vault.names import is_capture_name

FORMAT = 1
OWN_FOLDER = ".kbtray"
SUBFOLDER = "kbtray"
_CARD = "vault.toml"


class _Card(msgspec.Struct):
    format: int
    folder: str = ""

    @property
    def prefix(self) -> str:
        """What the paths of kbtray's folders start with. The card is synced, so it may not lead out of the vault."""
        parts = self.folder.replace("\\", "/").replace(":", "").split("/")
        return "".join(f"{part}/" for part in parts if part and not part.startswith("."))


def subfolder_of(root: Path) -> PurePosixPath:
    """Where kbtray's folders are in a vault. `Layout` is what reports a card that cannot be read."""
    with suppress(OSError, UnicodeError, msgspec.DecodeError):
        return PurePosixPath(_read_card(root / OWN_FOLDER / _CARD).prefix)
    return PurePosixPath()


def _read_card(file: Path) -> _Card:
    return msgspec.toml.decode(file.read_text("utf-8-sig"), type=_Card)


class VaultLayout:
    def __init__(self, root: Path, in_use_mark: Path, *, is_default: bool) -> None:
        self.root = root
        self.own_folder = root / OWN_FOLDER
        self._card = self.own_folder / _CARD
        self._in_use_mark = in_use_mark
        self._is_default = is_default
        self._prefix: str | None = None

    def check(self) -> None:
        """Set up a new vault, but never take an unplugged one for an empty one."""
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
        with storage_errors(self.root):
            if not self._card.exists():
                subfolder = SUBFOLDER if self._belongs_to_someone() else ""
                self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_atomic(self._card, f'format = {FORMAT}\nfolder = "{subfolder}"\n'.encode())
            try:
                card = _read_card(self._card)
            except (UnicodeError, msgspec.DecodeError) as error:
                message = tr("{file} is damaged. Delete it, and kbtray will write it anew.", file=self._card)
                raise StorageError(message) from error
            if card.format > FORMAT:
                raise StorageError(
                    tr("{file} was written by a newer kbtray. Please upgrade.", file=self._card)
                )
            # The mark names the vault, for the jobs that outlast a change of vault.
            if not (self._in_use_mark.exists() and self._in_use_mark.read_bytes()):
                write_atomic(self._in_use_mark, os.fsencode(self.root))
        self._prefix = card.prefix

    def identity(self) -> tuple[int, int]:
        """Changes when the folder is replaced or its drive is mounted anew, which a watcher does not survive."""
        with storage_errors(self.root):
            status = self.root.stat()
        return status.st_dev, status.st_ino

    def place(self, path: str) -> str:
        """Where one of kbtray's own paths, such as `review/a.md`, lies in this vault."""
        self.check()
        return f"{self._prefix}{path}"

    def _belongs_to_someone(self) -> bool:
        if self._is_default or not self.root.is_dir():
            return False
        # Another computer's vault, synced by a tool that skips dot folders.
        captures = self.root.glob("[0-9][0-9][0-9][0-9]/*.md")
        if any(is_capture_name(path.name, path.stem[-6:]) for path in captures):
            return False
        return any(
            entry.name == ".obsidian" or not entry.name.startswith(".") for entry in self.root.iterdir()
        )
