"""Events are how the parts of kbtray wake each other.

An event says what to look at, but the ledger and the files are the truth. A lost event can cost a notification or
delay the index, and loses nothing.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from kbtray.core.errors import ErrorCode

log = logging.getLogger(__name__)


class Event(msgspec.Struct, frozen=True, tag=True):
    """This is the base of all events. Each can be sent to another process as JSON."""


class NoteChanged(Event, frozen=True):
    """kbtray wrote, moved or removed this note. The path is relative to the vault."""

    path: str


class IndexUpdated(Event, frozen=True):
    """The search index has changed, so a list of results may be out of date."""


class JobsChanged(Event, frozen=True):
    """A job was added to the ledger, changed or removed."""


class JobEnded(Event, frozen=True):
    """One attempt at a job is over. `error` is empty if it succeeded."""

    kind: str
    key: str
    urgent: bool
    error: str = ""
    code: ErrorCode = ErrorCode.NONE


class SourceChanged(Event, frozen=True):
    """A source, or the watcher of the vault, has a new state to show."""


class SettingsChanged(Event, frozen=True):
    """The settings file has been read again."""


class StoreReset(Event, frozen=True):
    """This event says that a damaged database or index was set aside, and must be rebuilt from the vault."""


AnyEvent = NoteChanged | IndexUpdated | JobsChanged | JobEnded | SourceChanged | SettingsChanged | StoreReset
E = TypeVar("E", bound=Event)


class Events:
    """Events passes each event to the listeners of its type, on the thread that publishes it."""

    def __init__(self) -> None:
        self._listeners: tuple[tuple[type[Event], Callable[[Any], object]], ...] = ()

    def subscribe(self, kind: type[E], listener: Callable[[E], object]) -> None:
        self._listeners += ((kind, listener),)

    def unsubscribe(self, listener: Callable[[Any], object]) -> None:
        self._listeners = tuple(entry for entry in self._listeners if entry[1] != listener)

    def publish(self, event: Event) -> None:
        for kind, listener in self._listeners:
            if isinstance(event, kind):
                try:
                    listener(event)
                except Exception:
                    log.exception("A listener of %s failed", type(event).__name__)
