"""This module keeps the small facts that must survive a restart, such as how far a chat has been read."""

import copy
import json
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import msgspec

from kbtray.storage.database import Database

T = TypeVar("T")


@dataclass(frozen=True)
class StateKey(Generic[T]):
    """A StateKey gives one fact its type and its default. The name is stored, so it must not change."""

    name: str
    value_type: type[T]
    default: T

    def of(self, *subjects: str) -> "StateKey[T]":
        """Return the key for one chat, vault or the like. The subjects fill the `{}` in the name."""
        return replace(self, name=self.name.format(*subjects))


class State:
    """The State keeps small facts across restarts, in a table of the ledger's file, where every process can read
    them.
    """

    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, key: StateKey[T]) -> T:
        stored = json.loads(self._db.value("SELECT value FROM facts WHERE name = ?", key.name) or "null")
        return copy.deepcopy(key.default) if stored is None else msgspec.convert(stored, key.value_type)

    def set(self, key: StateKey[T], value: T) -> None:
        """Store the value. One that is unchanged costs no write to the disk."""
        text = json.dumps(msgspec.to_builtins(value))
        if text != self._db.value("SELECT value FROM facts WHERE name = ?", key.name):
            self._db.rows("REPLACE INTO facts VALUES (?, ?)", key.name, text)

    def reset(self, key: StateKey[T]) -> None:
        self._db.rows("DELETE FROM facts WHERE name = ?", key.name)
