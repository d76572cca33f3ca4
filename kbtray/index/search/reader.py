"""This module keeps a snapshot of the index current, and lets one thread at a time read it."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from kbtray.core.errors import KbtrayError
from kbtray.core.events import StoreReset
from kbtray.core.i18n import tr
from kbtray.index.search.columns import Columns
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.store import IndexStore
from kbtray.storage.database import DamagedError
from kbtray.text.words import Tokenizer

log = logging.getLogger(__name__)

T = TypeVar("T")


class IndexDamagedError(KbtrayError):
    """The index could not be read, and a rebuild has been asked for."""

    def __init__(self) -> None:
        super().__init__(tr("The index was damaged, and is being rebuilt."))


class IndexReader:
    """An IndexReader gives searches a current view of the index from any thread, and recovers when it cannot be
    read.
    """

    def __init__(self, store: IndexStore, tokenizer: Tokenizer) -> None:
        self._store = store
        self._tokenizer = tokenizer
        self._columns = Columns(store.db)
        self._lock = threading.Lock()
        self._generation: int | None = None
        self._snapshot: Snapshot | None = None
        self._was_synced = False

    def read(self, question: Callable[[Snapshot], T]) -> T:
        """Call `question` with a snapshot of the index as it is now, and return its answer."""
        with self._lock:
            try:
                return self._read(question)
            except DamagedError:
                raise IndexDamagedError from None
            except KbtrayError:
                raise
            except Exception:
                # A merge has just removed a segment, or one is damaged, which can raise nearly anything.
                self._generation = None
                if self._store.drop_damaged():
                    log.exception("The index could not be read")
                    self._store.events.publish(StoreReset())
                    raise IndexDamagedError from None
                return self._read(question)

    def read_columns(self, question: Callable[[Columns], T]) -> T:
        """Answer a question that needs no words. It takes no lock, so it holds up no search."""
        try:
            with self._store.db.transaction(write=False):
                return question(self._columns)
        except DamagedError:
            raise IndexDamagedError from None

    def free_memory(self) -> None:
        """Free the cached columns, scores and pages, and close the segments that have been merged away."""
        self._columns.forget()
        if self._snapshot:
            with suppress(KbtrayError):  # The next search will report it.
                self.read(Snapshot.forget_scores)
                self._store.db.free_memory()

    def _read(self, question: Callable[[Snapshot], T]) -> T:
        with self._store.db.transaction(write=False):
            generation = self._store.db.value("SELECT generation FROM state")
            was_synced, self._was_synced = self._was_synced, self._store.has_been_synced
            if self._snapshot is None or generation != self._generation:
                if not self._was_synced:  # Perhaps nobody else has noticed that the old file is gone.
                    self._store.events.publish(StoreReset())
                    if was_synced:
                        raise IndexDamagedError
                before = self._snapshot.segments if self._snapshot else {}
                self._snapshot, self._generation = Snapshot(self._store, before, self._columns), generation
                self._tokenizer.use_own_words(self._store.own_words())
                for name in before.keys() - self._snapshot.segments.keys():
                    before[name].close()
            return question(self._snapshot)
