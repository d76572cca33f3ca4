"""This module opens the SQLite files that kbtray's threads and processes share, and recovers from damage to them."""

import logging
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from kbtray.core.errors import KbtrayError, StorageError
from kbtray.core.events import Events, StoreReset
from kbtray.core.i18n import tr
from kbtray.storage.atomic import disk_full, storage_errors
from kbtray.storage.locks import Lock

log = logging.getLogger(__name__)

_DAMAGE = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
_FULL = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE}
_UNAVAILABLE = {sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY}


class DamagedError(StorageError):
    """The file was damaged and has been replaced by an empty one, so trying again will work."""


class _Opened(NamedTuple):
    connection: sqlite3.Connection
    inode: int | None


class Database:
    """A Database is one SQLite file, which it creates, migrates and, if it is damaged, starts afresh.

    `migrations[n]` takes the schema from version n to n + 1. A file with a `derived_version` can be rebuilt from
    the vault: it is emptied when that version changes, and is not flushed at each commit. Any other file is kept
    beside its replacement when it is damaged.

    Connections are pooled, not kept for each thread. Threads come and go with each job, and only a full garbage
    collection would close a finished thread's connection.
    """

    def __init__(
        self, path: Path, migrations: Sequence[str], events: Events, *, derived_version: int = 0
    ) -> None:
        self.path = path
        self.damaged_path = path.with_suffix(".damaged")
        self._migrations = migrations
        self._events = events
        self._derived_version = derived_version
        self._idle: list[_Opened] = []
        self._this_thread = threading.local()
        weakref.finalize(self, _close_all, self._idle).atexit = False

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Run one statement and return its rows. If the file proves damaged, run it again on the empty replacement."""
        try:
            return self._run(sql, values)
        except DamagedError:
            return self._run(sql, values)

    def column(self, sql: str, *values: object) -> list[Any]:
        """Return the values of a query that selects one column."""
        return [value for (value,) in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        """Return the first value of a query's first row, or None if it has no rows."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """Run a block as one transaction, which this thread's calls to `rows`, `column` and `value` join."""
        self.rows("PRAGMA user_version")  # This replaces a file that is too damaged to be opened.
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with connection:
                yield connection

    def erase_deleted(self) -> None:
        """Erase deleted and replaced data, which can be read in the file and its journal until this is done."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def free_memory(self) -> None:
        """Free the memory of idle connections, each of which keeps up to 2 MB of pages.

        One connection stays open, since a full disk could prevent the journal from being opened again.
        """
        with self._connection() as connection:
            _close_all(self._idle)
            connection.execute("PRAGMA shrink_memory")

    def _run(self, sql: str, values: Sequence[object]) -> list[Any]:
        with self._connection() as connection:
            return connection.execute(sql, values).fetchall()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """Lend the connection of this thread's transaction, or else any that is free."""
        if connection := getattr(self._this_thread, "connection", None):
            yield connection
            return
        inode = self._inode()
        try:
            opened = self._take_idle(inode) or self._open()
            self._this_thread.connection, inode = opened
            try:
                yield opened.connection
            finally:
                self._this_thread.connection = None
                self._idle.append(opened)
        except sqlite3.DatabaseError as error:
            self._explain(error, inode)
            raise

    def _take_idle(self, inode: int | None) -> _Opened | None:
        """Return an idle connection to the present file. Another process, or the user, may have replaced the file."""
        with suppress(IndexError):
            while (opened := self._idle.pop()).inode != inode:
                opened.connection.close()
            return opened
        return None

    def _open(self) -> _Opened:
        with storage_errors(self.path.parent):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with Lock(self.path.with_suffix(".lock")):
                return _Opened(self._connect(), self._inode())

    def _connect(self) -> sqlite3.Connection:
        if self._inode() is None:
            self._remove_files()  # A journal that is left from a deleted file would damage the new one.
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None, check_same_thread=False)
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute(f"PRAGMA synchronous = {'NORMAL' if self._derived_version else 'FULL'}")
            if not self._derived_version:
                connection.execute("PRAGMA secure_delete = ON")  # The default differs between builds.
            (found,) = connection.execute("PRAGMA user_version").fetchone()
            if self._derived_version and found not in (0, self._derived_version):
                connection.close()
                self._remove_files()
                return self._connect()
            self._migrate(connection, found)
        except BaseException:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: sqlite3.Connection, found: int) -> None:
        wanted = self._derived_version or len(self._migrations)
        if found > wanted:
            raise KbtrayError(tr("{file} was written by a newer kbtray. Please upgrade.", file=self.path))
        if found < wanted:
            steps = ";".join(self._migrations[found:])
            connection.executescript(f"BEGIN; {steps}; PRAGMA user_version = {wanted}; COMMIT")

    def _inode(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None

    def _remove_files(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _set_aside(self, inode: int | None) -> None:
        log.warning("%s is damaged, and starts again empty", self.path.name)
        _close_all(self._idle)
        with storage_errors(self.path.parent), Lock(self.path.with_suffix(".lock")):
            if inode and self._inode() == inode:  # Otherwise another process has already replaced it.
                if not self._derived_version:
                    self.path.replace(self.damaged_path)
                self._remove_files()
        self._events.publish(StoreReset())

    def _explain(self, error: sqlite3.DatabaseError, inode: int | None) -> None:
        """Raise an error that the user can act on, if the cause is one of those. Any other error is a bug."""
        code = getattr(error, "sqlite_errorcode", 0)
        cause = code & 0xFF
        message = tr("Cannot write to {place}: {cause}.", place=self.path, cause=error)
        if cause in _DAMAGE:
            self._set_aside(inode)
            raise DamagedError(message, seconds=0) from error
        if code in _FULL:
            raise disk_full(self.path.parent) from error
        if cause in _UNAVAILABLE:
            raise StorageError(message) from error


def _close_all(idle: list[_Opened]) -> None:
    with suppress(IndexError):
        while True:
            idle.pop().connection.close()
