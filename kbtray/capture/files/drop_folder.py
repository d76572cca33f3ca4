"""The watched folder. Whatever is put there is captured, and stays where it is."""

import hashlib
import os
import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from kbtray.capture.intake import DROPPED_FILE, Capture
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.events import SettingsChanged, SourceChanged
from kbtray.core.i18n import tr
from kbtray.feature import SourceState
from kbtray.jobs.ledger import Job, Ledger
from kbtray.storage.atomic import storage_errors
from kbtray.vault import origins

# Version 0.1 kept every file's stamp in this one fact. Each file now has its own, named by its job's key.
_EARLIER_STAMPS = "dropped_files"
_SETTLE_SECONDS = 2
_SCAN_SECONDS = 60  # some network drives send no events
_UNFINISHED = (".crdownload", ".part", ".partial", ".download", ".downloading", ".tmp", ".swp", "~")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def folder_of(context: Context) -> Path:
    if chosen := context.settings.capture.drop_folder:
        return Path.home() / Path(chosen).expanduser()
    return context.folders.default_vault.with_name("kbtray-drop")


class DropFolder:
    name = "drop_folder"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._state = SourceState()
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._changing: dict[str, tuple[str, float]] = {}  # each file's stamp, and since when it has had it

    def start(self) -> None:
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._context.events.subscribe(SettingsChanged, self._wake)
        threading.Thread(
            target=self._run, args=[self._woken, self._stopping], name=self.name, daemon=True
        ).start()

    def stop(self) -> None:
        self._context.events.unsubscribe(self._wake)
        self._stopping.set()
        self._wake()

    def check_now(self) -> None:
        self._wake()

    def state(self) -> SourceState:
        return self._state

    def _wake(self, *_: object) -> None:
        self._woken.set()

    def _run(self, woken: threading.Event, stopping: threading.Event) -> None:
        from kbtray.vault.watching import FolderWatcher

        watcher, watched = None, None
        while not stopping.is_set():
            woken.clear()
            folder = folder_of(self._context)
            try:
                if (identity := self._checked(folder)) != watched:
                    if watcher:
                        watcher.stop()
                    watcher, watched = None, identity
                    with suppress(OSError):  # the scans still find everything
                        watcher = FolderWatcher(folder, self._wake)
                self._scan(folder)
                state = SourceState(str(folder))
            except KbtrayError as error:
                state, watched = SourceState(str(folder), str(error)), None
            if state != self._state:
                self._state = state
                self._context.events.publish(SourceChanged(self.name))
            woken.wait(_SETTLE_SECONDS if self._changing or state.problem else _SCAN_SECONDS)
            stopping.wait(0.3)  # a file being written sends events without pause
        if watcher:
            watcher.stop()

    def _checked(self, folder: Path) -> object:
        """Something that changes when the folder is replaced."""
        vault = self._context.vault.root.resolve()
        if vault.is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(vault):
            raise KbtrayError(
                tr("The drop folder and the vault must not lie inside each other. Choose another.")
            )
        with storage_errors(folder):
            folder.mkdir(exist_ok=True)
            return folder, folder.stat().st_ino

    def _scan(self, folder: Path) -> None:
        ledger, now = self._context.ledger, time.monotonic()
        waiting = _still_to_queue(ledger, dict(_stamped_files(folder)))
        earlier, self._changing = self._changing, {}
        for path, stamp in waiting.items():
            self._changing[path] = earlier[path] if earlier.get(path, [""])[0] == stamp else (stamp, now)
        still = {path for path, (_, since) in self._changing.items() if now - since >= _SETTLE_SECONDS}
        if ready := still - _being_written(still):
            ledger.add(*(_job(path, waiting[path]) for path in sorted(ready)))


def save_dropped_file(context: Context, job: Job) -> None:
    """Captures a file, and only then marks it as seen. One that has gone is queued again when it is back."""
    from kbtray.capture.files import file_notes

    path = Path(os.fsdecode(unquote_to_bytes(job.payload["path"])))
    stamp = _stamp_of(path)
    # A note that the user deleted stays deleted, though its file is still in the folder.
    if stamp and not context.vault.knows(file_notes.file_id(data := file_notes.read_file(path))):
        file_notes.save_bytes(context, data, file_notes.name_of(path), Capture(origins.DROP_FOLDER))
    context.ledger.remember(job.key, stamp)


def _still_to_queue(ledger: Ledger, stamps: dict[str, str]) -> dict[str, str]:
    """Leaves out the files that, as they now are, were seen or have a job. A refused file keeps its failed job."""
    earlier: dict[str, str] = ledger.recall(_EARLIER_STAMPS, {})
    unseen = {
        path: stamp for path, stamp in stamps.items() if ledger.recall(_key(path), earlier.get(path)) != stamp
    }
    queued = {job.key: job.payload.get("stamp") for job in ledger.about([_key(path) for path in unseen])}
    return {path: stamp for path, stamp in unseen.items() if queued.get(_key(path)) != stamp}


def _job(path: str, stamp: str) -> Job:
    return Job(DROPPED_FILE, _key(path), {"path": quote(os.fsencode(path)), "stamp": stamp})


def _key(path: str) -> str:
    return f"drop:{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}"


def _stamped_files(folder: Path) -> Iterator[tuple[str, str]]:
    for parent, folders, names in os.walk(folder.resolve()):
        folders[:] = filter(_is_wanted, folders)
        for path in (Path(parent, name) for name in names if _is_wanted(name)):
            if stamp := _stamp_of(path):
                yield str(path), stamp


def _stamp_of(path: Path) -> str:
    """Returns text that changes whenever the file does, or nothing if the file is empty or out of reach."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}" if status.st_size else ""


def _is_wanted(name: str) -> bool:
    name = name.lower()
    return not (name.startswith((".", "~$")) or name.endswith(_UNFINISHED) or name in _SYSTEM_FILES)


def _being_written(paths: Collection[str]) -> set[str]:
    """A stalled copy looks finished. macOS does not say how a file was opened, so there only time tells."""
    if sys.platform == "win32":
        return {path for path in paths if _is_locked(path)}
    import psutil

    processes = psutil.process_iter(["open_files"]) if paths and sys.platform == "linux" else ()
    return {file.path for each in processes for file in each.info["open_files"] or () if file.mode != "r"}


def _is_locked(path: str) -> bool:
    try:
        Path(path).open("rb").close()
    except OSError:
        return True
    return False
