"""This module keeps each computer's log of the ids that it has saved, which is how a deleted note stays deleted.

A line is an id, after its capture's time where that is known: `1798788622-3f9a1c7e52b04d68`.
"""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

from kbtray.storage.atomic import storage_errors
from kbtray.vault.note import Note


class SavedIds:
    """SavedIds records every note id that was ever saved, which keeps a deleted note deleted.

    It reads the logs of all the computers that share the vault, and appends to this one's.

    No two computers write to one file, so a sync tool never meets a conflict.
    """

    def __init__(self, folder: Path, computer: str) -> None:
        self._folder = folder
        self._own_log = folder / f"{computer}.log"
        self._logs: dict[Path, tuple[int, set[str]]] = {}
        self._reading = threading.Lock()

    def __contains__(self, note_id: str) -> bool:
        return bool(self._logs_with(note_id))

    def is_another_computers(self, note_id: str) -> bool:
        """Return whether another computer has saved the id, and this one has not."""
        logs = self._logs_with(note_id)
        return bool(logs) and self._own_log not in logs

    def is_shared(self, note_id: str) -> bool:
        """Return whether another computer has saved the id, whether or not this one has too."""
        return any(log != self._own_log for log in self._logs_with(note_id))

    def has_other_computers(self) -> bool:
        """Return whether any other computer has saved into this vault."""
        with storage_errors(self._folder):
            return any(log != self._own_log for log in self._folder.glob("*.log"))

    def has_any(self) -> bool:
        with storage_errors(self._folder):
            return any(self._folder.glob("*.log"))

    def captured_here(self, note: Note) -> bool:
        """Return whether this computer made this capture. Another's capture of the link has a different time."""
        return self._own_log in self._logs_with_capture(note)

    def has_capture(self, note_id: str, captured_at: float) -> bool:
        """Return whether this computer has made the note for this very capture, whatever has become of it since."""
        if self._own_log not in self._logs_with(note_id):
            return False
        with storage_errors(self._folder):
            return _line(note_id, captured_at) in self._own_log.read_bytes()

    def is_anothers_twin(self, note: Note) -> bool:
        """Return whether this file is another computer's to finish, even if this one has saved the id too.

        Both may have made the very same file, as from one Feishu message. Then the first by name finishes it.
        """
        return self.is_shared(note.id) and self._logs_with_capture(note)[:1] != [self._own_log]

    def own_after(self, offset: int) -> tuple[list[str], int]:
        """Return the ids that this computer has saved past an offset in its log, and the offset to go on from."""
        with storage_errors(self._folder):
            return _read(self._own_log, offset) if self._own_log.exists() else ([], 0)

    def add(self, note_id: str, captured_at: float = 0) -> None:
        """Log an id and flush it to disk. A fresh capture of a deleted note gets a line of its own."""
        line, is_logged = _line(note_id, captured_at), self._own_log in self._logs_with(note_id)
        with storage_errors(self._folder):
            if is_logged and (not captured_at or line in self._own_log.read_bytes()):
                return
        self._append(line)

    def add_all(self, ids: Iterable[str]) -> None:
        """Log the ids that no computer has logged, with one flush for them all."""
        is_logged = self.snapshot()
        if lines := [_line(each, 0) for each in dict.fromkeys(ids) if not is_logged(each)]:
            self._append(b"".join(lines))

    def snapshot(self) -> Callable[[str], bool]:
        """Return a test of whether an id is logged, which does not look at the disk again for each of thousands."""
        with self._reading, storage_errors(self._folder):
            logged = [self._ids_in(log) for log in self._folder.glob("*.log")]
        return lambda note_id: any(note_id in ids for ids in logged)

    def _append(self, lines: bytes) -> None:
        with storage_errors(self._folder):
            self._folder.mkdir(exist_ok=True)
            with self._own_log.open("ab") as log:
                log.write(lines)
                log.flush()
                os.fsync(log.fileno())

    def _logs_with_capture(self, note: Note) -> list[Path]:
        line = _line(note.id, note.timestamp)
        with storage_errors(self._folder):
            return sorted(log for log in self._logs_with(note.id) if line in log.read_bytes())

    def _logs_with(self, note_id: str) -> list[Path]:
        with self._reading, storage_errors(self._folder):
            return [log for log in self._folder.glob("*.log") if note_id in self._ids_in(log)]

    def _ids_in(self, log: Path) -> set[str]:
        offset, ids = self._logs.get(log, (0, set()))
        added, offset = _read(log, offset)
        ids.update(added)
        self._logs[log] = (offset, ids)
        return ids


def _line(note_id: str, captured_at: float) -> bytes:
    return (f"{int(captured_at)}-{note_id}\n" if captured_at else f"{note_id}\n").encode()


def _read(log: Path, offset: int) -> tuple[list[str], int]:
    """Return the ids on the whole lines past an offset, and the new offset. A log that has shrunk is read afresh.

    A write that a full disk cut short runs into the next line, so only the end of a line is taken for its id.
    """
    if (size := log.stat().st_size) == offset:
        return [], offset
    with log.open("rb") as file:
        offset = file.seek(offset if size > offset else 0)
        added = file.read().rpartition(b"\n")[0]
    return [line[-16:] for line in added.decode(errors="replace").split()], offset + len(added) + bool(added)
