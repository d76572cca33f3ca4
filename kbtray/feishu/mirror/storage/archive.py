"""This module keeps Feishu's replies as they came, compressed, beside each document's record."""

import gzip
import hashlib
import json
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.links import document_id
from kbtray.feishu.mirror.model import DocumentRecord, ListedDocument
from kbtray.feishu.mirror.render.replies import Snapshot
from kbtray.storage.atomic import storage_errors, write_atomic

_RECORD_FILE = "card.json"
_DAY = 86400


class Archive:
    """An Archive keeps Feishu's replies on disk, in a folder for each document.

    The notes and the tables can be rebuilt from it alone.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def keep(self, token: str, revision: int, snapshot: Snapshot) -> str:
        """Store a document's replies, and return the name to read them by. Identical replies are stored once."""
        data = _encoded(snapshot)
        name = f"r{revision}-{_digest(data)}.json.gz"
        self._write(self._folder_of(token) / name, gzip.compress(data, 6, mtime=0))
        return name

    def keep_listing(self, token: str, entries: Sequence[ListedDocument], snapshot: Snapshot) -> None:
        """Store a listing's replies if it lists something new. Their bytes cannot tell, since page tokens always
        differ.
        """
        file = self._folder_of(token) / f"listing-{_digest(msgspec.json.encode(entries))}.json.gz"
        if not file.exists():
            self._write(file, gzip.compress(_encoded(snapshot), 6, mtime=0))

    def snapshot(self, record: DocumentRecord) -> Snapshot:
        file = self._folder_of(record.entry.token) / record.snapshot
        try:
            return dict(json.loads(gzip.decompress(file.read_bytes())))
        except (OSError, EOFError, TypeError, ValueError, zlib.error) as error:
            raise damaged() from error

    def record(self, token: str) -> DocumentRecord | None:
        return _read_record(self._folder_of(token) / _RECORD_FILE)

    def records(self) -> list[DocumentRecord]:
        """Return every readable record, in the order of the notes' paths."""
        found = filter(None, map(_read_record, self._folder.glob(f"*/{_RECORD_FILE}")))
        return sorted(found, key=lambda record: record.home)

    def entries(self) -> list[ListedDocument]:
        return [record.entry for record in self.records()]

    def damaged_records(self) -> list[Path]:
        return [file for file in sorted(self._folder.glob(f"*/{_RECORD_FILE}")) if not _read_record(file)]

    def put(self, record: DocumentRecord) -> None:
        self._write(self._folder_of(record.entry.token) / _RECORD_FILE, msgspec.json.encode(record))

    def prune(self, days: int) -> None:
        """Delete replies older than so many days, except each document's current ones, which `replay` needs."""
        current = {self._folder_of(record.entry.token) / record.snapshot for record in self.records()}
        # A sync writes the replies a moment before the record that names them.
        oldest = time.time() - max(days * _DAY, 3600)
        with storage_errors(self._folder):
            for file in set(self._folder.glob("*/*.json.gz")) - current:
                if file.stat().st_mtime < oldest:
                    file.unlink(missing_ok=True)

    def _folder_of(self, token: str) -> Path:
        """Return a document's folder. Its name ends in a digest, because many file systems ignore the case of a
        token.
        """
        readable = "".join(filter(str.isalnum, token))[:40]
        return self._folder / f"{readable}-{document_id(token)[:6]}"

    def _write(self, file: Path, data: bytes) -> None:
        with storage_errors(self._folder):
            if not file.exists() or file.read_bytes() != data:
                for folder in (self._folder, file.parent):
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_atomic(file, data)


def damaged() -> KbtrayError:
    return KbtrayError(tr("The stored replies are missing or damaged. Run: kbtray feishu sync --full"))


def _read_record(file: Path) -> DocumentRecord | None:
    """Return a record, or None if it is lost or damaged. Its document is then simply read again."""
    with suppress(OSError, ValueError):
        return msgspec.json.decode(file.read_bytes(), type=DocumentRecord)
    return None


def _encoded(snapshot: Snapshot) -> bytes:
    return json.dumps(snapshot, separators=(",", ":"), ensure_ascii=False).encode(errors="backslashreplace")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
