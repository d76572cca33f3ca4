"""This module keeps a recording's sound, and what has been heard of it, so that no minute is paid for twice."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from kbtray.capture.transcripts.recording import Transcript
from kbtray.context import Context
from kbtray.storage.atomic import storage_errors, write_atomic

RATE = 16_000  # samples a second, which is what speech models take
SAMPLE_BYTES = 2
# Services take up to 25 MB, but some silently stop writing after ten minutes of speech.
_PIECE_SECONDS = 240
_KEPT_SECONDS = 30 * 86_400


class Progress(msgspec.Struct, frozen=True):
    """Progress says how far a recording has been heard. It is written once the whole sound is in the workspace."""

    transcript: Transcript
    total: int  # samples
    done: int = 0
    piece_seconds: int = _PIECE_SECONDS


class Workspace:
    """A Workspace is the folder in which one recording is transcribed. `name` tells apart those of one note."""

    def __init__(self, context: Context, note_id: str, name: str = "") -> None:
        self.folder = _root(context) / f"{note_id}-{name}"
        self.download = self.folder / "download"
        self.sound = self.folder / "sound.pcm"

    def start(self) -> None:
        self.remove()
        with storage_errors(self.folder):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def load(self) -> Progress | None:
        """Return the progress, or None if the work must start from the beginning."""
        with suppress(OSError):
            progress = _progress_in(self.folder)
            if progress and self.sound.stat().st_size == progress.total * SAMPLE_BYTES:
                return progress
        return None

    def save(self, progress: Progress) -> Progress:
        write_atomic(self.folder / "progress.json", msgspec.json.encode(progress))
        return progress

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def minutes_heard(context: Context, note_id: str) -> tuple[int, int]:
    """Return how many minutes of the recording that is being transcribed are done, and how many it has."""
    found = filter(None, map(_progress_in, _root(context).glob(f"{note_id}-*")))
    return next(((each.done // (60 * RATE), each.total // (60 * RATE)) for each in found), (0, 0))


def prune(context: Context) -> None:
    """Remove the workspaces that no job needs, as after a note is deleted, and those left alone for a month."""
    for folder in _root(context).glob("*"):
        with suppress(OSError):
            is_stale = time.time() - folder.stat().st_mtime > _KEPT_SECONDS
            if is_stale or not context.ledger.has(folder.name.partition("-")[0]):
                shutil.rmtree(folder)


def _root(context: Context) -> Path:
    return context.folders.data / "speech"


def _progress_in(folder: Path) -> Progress | None:
    try:
        return msgspec.json.decode((folder / "progress.json").read_bytes(), type=Progress)
    except (OSError, msgspec.DecodeError):
        return None
