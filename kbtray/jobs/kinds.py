"""This module defines a job, the kind that it belongs to, and the outcome of one attempt at it."""

from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import Any, Generic, TypeVar

import msgspec

from kbtray.core.errors import ErrorCode

P = TypeVar("P")


class Lane(Enum):
    """A lane is the place where the engine runs a kind of job."""

    ENGINE = "engine"  # threads of the engine itself, for light work that shares its state
    FRESH = "fresh"  # a child process, for what the user is waiting for
    BACKGROUND = "background"  # a child process of low priority


class JobState(StrEnum):
    """A job is in one of these states until it succeeds, and then it is deleted."""

    QUEUED = "queued"
    RUNNING = "running"
    FAILED = "failed"


class NoPayload(msgspec.Struct, frozen=True):
    """This is the payload of a job whose key says everything."""


class JobLink(msgspec.Struct, frozen=True):
    """A JobLink is the address that a job is about, and the way it came.

    Any payload may have these two fields, and the list of problems shows them.
    """

    url: str = ""  # The ledger removes a password from it when the job has ended.
    via: str = ""


class Job(msgspec.Struct, frozen=True):
    """A Job is one row of the ledger. Make it with `JobKind.job`, and read it with `JobKind.payload_of`."""

    kind: str
    key: str  # what it is about, which is usually a note's id
    payload: dict[str, Any] = {}
    host: str = ""
    urgent: bool = False  # whether the user is waiting for it
    state: JobState = JobState.QUEUED
    due: float = 0
    attempts: int = 0
    error: str = ""
    code: ErrorCode = ErrorCode.NONE

    @property
    def link(self) -> JobLink:
        return msgspec.convert(self.payload, JobLink)


class Outcome(msgspec.Struct, frozen=True):
    """An Outcome says how one attempt at a job ended. With no field set, it succeeded."""

    error: str = ""  # also empty for a job that was merely postponed
    code: ErrorCode = ErrorCode.NONE
    may_pass: bool = False  # whether trying again could help
    wait: float | None = None  # seconds, if the job could not be tried at all


@dataclass(frozen=True)
class JobKind(Generic[P]):
    """A JobKind declares one kind of job: what it carries, what runs it, and where.

    Attributes:
        name: This is stored in the ledger, so it must not change. The same holds for the payload's fields.
        payload_type: This is the msgspec Struct that a job of this kind carries.
        lane: Says where the engine runs it.
        handler: Names a function `(context, key, payload)`. A crash makes it run again, so it must be safe
            to do twice.
        at_once: Limits how many run at the same time.
        per_host: Limits how many of those may be for one host.
        host_gap: Gives the seconds between two starts on one host.
        time_limit: Gives the seconds after which the job is stopped. Only a child process can be stopped.
        follows_note: Makes it run in the vault that holds its note, even if the user has changed vaults.
        marks_note_failed: Has a failure written into the note's `status` and `error`.
        is_awaited: Makes a command wait for the first try.
        is_quiet: Has a failure listed among the problems without raising the alarm.
    """

    name: str
    payload_type: type[P]
    lane: Lane
    handler: str
    at_once: int = 1
    per_host: int = 1
    host_gap: float = 0
    time_limit: float | None = None
    follows_note: bool = False
    marks_note_failed: bool = False
    is_awaited: bool = True
    is_quiet: bool = False

    def job(
        self, key: str | None = None, payload: P | None = None, *, host: str = "", urgent: bool = False
    ) -> Job:
        """Make a job. Without a key it is the only one of its kind, and without a payload it has the defaults."""
        fields = msgspec.to_builtins(self.payload_type() if payload is None else payload)
        return Job(self.name, self.name if key is None else key, fields, host, urgent)

    def payload_of(self, job: Job) -> P:
        return msgspec.convert(job.payload, self.payload_type)


AnyKind = JobKind[Any]
