"""This module watches the drop folder. Whatever is put there is captured, and stays where it is.

A file's stamp is its size and time of change. A file is queued when its stamp has stayed the same for a moment, and
differs from the one that it had when it was last captured.
"""

import hashlib
import os
import sys
import threading
import time
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import quote

import psutil

from kbtray.capture.job_kinds import DROPPED_FILE, DroppedFile
from kbtray.capture.source import Source, SourceState
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.events import SettingsChanged
from kbtray.core.i18n import tr
from kbtray.jobs.ledger import Ledger
from kbtray.jobs.state import StateKey
from kbtray.storage.atomic import storage_errors
from kbtray.vault.watching import FolderWatcher

SEEN_STAMP = StateKey("{}", str, "")  # Each file has one of these, named by its job's key.
_EARLIER_STAMPS = StateKey("dropped_files", dict[str, str], {})  # Version 0.1 kept all the stamps here.
_SETTLE_SECONDS = 2
_SCAN_SECONDS = 60  # Some network drives send no events.
_UNFINISHED = (".crdownload", ".part", ".partial", ".download", ".downloading", ".tmp", ".swp", "~")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")


def folder_of(context: Context) -> Path:
    """Return the drop folder that the user chose, or else the default one."""
    if chosen := context.settings.capture.drop_folder:
        return Path.home() / Path(chosen).expanduser()
    return context.folders.default_vault.with_name("kbtray-drop")


class DropFolder(Source):
    """This source queues a job for each file in the drop folder, once the file has stopped changing."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._changing: dict[str, tuple[str, float]] = {}  # each file's stamp, and since when it has had it

    def start(self) -> None:
        self.context.events.subscribe(SettingsChanged, self._wake)
        threading.Thread(target=self._run, name="drop folder", daemon=True).start()

    def stop(self) -> None:
        self.context.events.unsubscribe(self._wake)
        self._stopping.set()
        self._wake()

    def check_now(self) -> None:
        self._wake()

    def _wake(self, *_: object) -> None:
        self._woken.set()

    def _run(self) -> None:
        watcher = FolderWatcher(self._wake)
        while not self._stopping.is_set():
            self._woken.clear()
            folder, problem = folder_of(self.context), ""
            try:
                watcher.follow(folder, self._checked(folder))
                self._scan(folder)
            except KbtrayError as error:
                watcher.stop()
                problem = str(error)
            self.report(SourceState(str(folder), problem))
            self._woken.wait(_SETTLE_SECONDS if self._changing or problem else _SCAN_SECONDS)
            self._stopping.wait(0.3)  # A file that is being written sends events without pause.
        watcher.stop()

    def _checked(self, folder: Path) -> object:
        """Make sure that the folder exists and may be used. Return a number that changes if it is replaced."""
        vault = self.context.vault.root.resolve()
        if vault.is_relative_to(folder.resolve()) or folder.resolve().is_relative_to(vault):
            message = tr("The drop folder and the vault must not lie inside each other. Choose another.")
            raise KbtrayError(message)
        with storage_errors(folder):
            folder.mkdir(exist_ok=True)
            return folder.stat().st_ino

    def _scan(self, folder: Path) -> None:
        ledger, now = self.context.ledger, time.monotonic()
        waiting = _still_to_queue(ledger, dict(_stamped_files(folder)))
        earlier, self._changing = self._changing, {}
        for path, stamp in waiting.items():
            self._changing[path] = earlier[path] if earlier.get(path, [""])[0] == stamp else (stamp, now)
        still = {path for path, (_, since) in self._changing.items() if now - since >= _SETTLE_SECONDS}
        if ready := sorted(still - _being_written(still)):
            dropped = {_key(path): DroppedFile(quote(os.fsencode(path)), waiting[path]) for path in ready}
            ledger.add(*(DROPPED_FILE.job(key, file) for key, file in dropped.items()))


def _still_to_queue(ledger: Ledger, stamps: dict[str, str]) -> dict[str, str]:
    """Return the stamps of the files that, as they are now, have not been captured and have no job.

    A file that was refused keeps its failed job, so it is not queued again until it changes.
    """
    earlier = ledger.state.get(_EARLIER_STAMPS)
    seen = {path: ledger.state.get(SEEN_STAMP.of(_key(path))) or earlier.get(path) for path in stamps}
    unseen = {path: stamp for path, stamp in stamps.items() if seen[path] != stamp}
    jobs = ledger.about([_key(path) for path in unseen])
    queued = {job.key: DROPPED_FILE.payload_of(job).stamp for job in jobs}
    return {path: stamp for path, stamp in unseen.items() if queued.get(_key(path)) != stamp}


def _key(path: str) -> str:
    return f"drop:{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}"


def _stamped_files(folder: Path) -> Iterator[tuple[str, str]]:
    for parent, folders, names in os.walk(folder.resolve()):
        folders[:] = filter(_is_wanted, folders)
        for path in (Path(parent, name) for name in names if _is_wanted(name)):
            if stamp := stamp_of(path):
                yield str(path), stamp


def stamp_of(path: Path) -> str:
    """Return text that changes whenever the file does, or nothing if the file is empty or out of reach."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}" if status.st_size else ""


def _is_wanted(name: str) -> bool:
    name = name.lower()
    return not (name.startswith((".", "~$")) or name.endswith(_UNFINISHED) or name in _SYSTEM_FILES)


def _being_written(paths: Collection[str]) -> set[str]:
    """Return the files that some process has open for writing, since a stalled copy looks finished.

    macOS does not say how a file was opened, so there only time tells.
    """
    if sys.platform == "win32":
        return {path for path in paths if _is_locked(path)}
    if not paths or sys.platform != "linux":
        return set()
    processes = psutil.process_iter(["open_files"])
    return {file.path for each in processes for file in each.info["open_files"] or () if file.mode != "r"}


def _is_locked(path: str) -> bool:
    try:
        Path(path).open("rb").close()
    except OSError:
        return True
    return False
