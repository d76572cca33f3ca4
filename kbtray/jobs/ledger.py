"""The durable queue. A job stays here until it is done, and retrying is decided here alone."""

import json
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from kbtray.core.addresses import is_web_address, without_credentials
from kbtray.core.errors import ErrorCode, StorageError
from kbtray.core.events import Events, JobsChanged
from kbtray.storage.atomic import write_atomic
from kbtray.storage.database import DamagedError, Database

QUEUED, RUNNING, FAILED = "queued", "running", "failed"
DAMAGE = "damaged-ledger"  # the key by which that problem is dismissed. No job has it
_DAMAGE_DISMISSED = "damage_dismissed"
RETRY_SECONDS = (60, 600, 3600, 12 * 3600, 48 * 3600)
_FAILURES_TO_PAUSE = 3
_PAUSE_SECONDS = 300
_RECENTLY = 60
_RESERVE_BYTES = 2_000_000
_MIGRATIONS = [
    """
    CREATE TABLE jobs (
        kind TEXT, key TEXT, payload TEXT, host TEXT, urgent INTEGER, state TEXT, due REAL,
        attempts INTEGER DEFAULT 0, error TEXT DEFAULT '', code TEXT DEFAULT '',
        dismissed INTEGER DEFAULT 0, asked_again INTEGER DEFAULT 0, changed_at REAL,
        PRIMARY KEY (kind, key));
    CREATE INDEX jobs_by_turn ON jobs (state, kind, due);
    CREATE INDEX jobs_by_key ON jobs (key);
    CREATE TABLE hosts (host TEXT PRIMARY KEY, failures INTEGER, paused_until REAL);
    CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT)
    """
]
_COLUMNS = "kind, key, payload, host, urgent, state, due, attempts, error, code"
_AFRESH = "attempts = 0, error = '', code = '', dismissed = 0"
# A host's pause holds back retries and bulk work, never the first try of what the user just asked for.
_TURN = "max(due, iif(urgent AND error = '', 0, coalesce(paused_until, 0)))"


class Job(msgspec.Struct, frozen=True):
    kind: str
    key: str  # what it is about: a note's id, as a rule
    payload: dict[str, Any] = {}
    host: str = ""
    urgent: bool = False  # the user is waiting for it
    state: str = QUEUED
    due: float = 0
    attempts: int = 0
    error: str = ""
    code: ErrorCode = ErrorCode.NONE


class Outcome(msgspec.Struct, frozen=True):
    """With nothing set, a success."""

    error: str = ""  # empty too for a job that is merely postponed
    code: ErrorCode = ErrorCode.NONE
    may_pass: bool = False
    wait: float | None = None  # seconds, if the job could not be tried at all


class Ledger:
    def __init__(self, file: Path, events: Events, clock: Callable[[], float] = time.time) -> None:
        self._db = Database(file, _MIGRATIONS, events)
        self._reserve = file.with_suffix(".reserve")
        self._events = events
        self._clock = clock

    def add(self, *jobs: Job, delay: float = 0) -> None:
        """One job for each kind and key: adding it again starts it afresh, after any run under way."""
        try:
            self._add(jobs, delay)
        except DamagedError:
            self._add(jobs, delay)
        except StorageError:
            if not self._reserve.exists():
                raise
            self._reserve.unlink(missing_ok=True)
            self._add(jobs, delay)
        self._events.publish(JobsChanged())

    def keep_reserve(self) -> None:
        """Hold a little of the disk, to be given up for captures when it is full."""
        if not self._reserve.exists() and shutil.disk_usage(self._reserve.parent).free > 2 * _RESERVE_BYTES:
            write_atomic(self._reserve, os.urandom(_RESERVE_BYTES))  # zeros could be compressed away

    def _add(self, jobs: Iterable[Job], delay: float) -> None:
        now = self._clock()
        rows = [(j.kind, j.key, json.dumps(j.payload), j.host, j.urgent, now + delay, now) for j in jobs]
        with self._db.transaction() as db:
            db.executemany(
                f"""INSERT INTO jobs (kind, key, payload, host, urgent, state, due, changed_at)
                VALUES (?, ?, ?, ?, ?, 'queued', ?, ?)
                ON CONFLICT DO UPDATE SET payload = excluded.payload, host = excluded.host, due = excluded.due,
                    urgent = excluded.urgent, changed_at = excluded.changed_at, {_AFRESH},
                    asked_again = state = 'running', state = iif(state = 'running', state, 'queued')""",
                rows,
            )

    def claim(
        self, kind: str, busy_hosts: Collection[str] = (), keys: Collection[str] | None = None
    ) -> Job | None:
        """Marks the next due job as running. With `keys`, only a first try of one of those."""
        now = self._clock()
        rows = self._db.rows(
            f"""SELECT {_COLUMNS} FROM jobs LEFT JOIN hosts USING (host)
            WHERE state = 'queued' AND kind = ?1 AND due <= ?2 AND {_TURN} <= ?2
                AND host NOT IN (SELECT value FROM json_each(?3))
                AND (?4 IS NULL OR (error = '' AND key IN (SELECT value FROM json_each(?4))))
            ORDER BY due LIMIT 1""",
            *(kind, now, json.dumps(list(busy_hosts)), None if keys is None else json.dumps(list(keys))),
        )
        if not rows:
            return None
        sql = f"UPDATE jobs SET state = 'running', asked_again = 0 WHERE kind = ? AND key = ? RETURNING {_COLUMNS}"
        return next(map(_job, self._db.rows(sql, *rows[0][:2])), None)

    def seconds_to_next(self) -> float | None:
        """Until the next job that is not due yet."""
        now = self._clock()
        # A clock that was set back must not strand what was queued before.
        if self._db.value("SELECT 1 FROM jobs WHERE changed_at > ? LIMIT 1", now + 1):
            self._db.rows(
                "UPDATE jobs SET due = due - changed_at + ?1, changed_at = ?1 WHERE changed_at > ?1", now
            )
            self._db.rows("DELETE FROM hosts")
        sql = f"SELECT min({_TURN}) FROM jobs LEFT JOIN hosts USING (host) WHERE state = 'queued' AND {_TURN} > ?"
        due = self._db.value(sql, now)
        return None if due is None else due - now

    def settle(self, job: Job, outcome: Outcome) -> None:
        now = self._clock()
        if (
            outcome.code is ErrorCode.OFFLINE
            and abs(now - self.recall("online_at", 0)) < _RECENTLY
            and job.code is ErrorCode.OFFLINE
        ):
            outcome = Outcome(outcome.error, may_pass=True)  # other sites answer, so the fault is this one's
        with self._db.transaction() as db:
            # A row in another state was cancelled and added again, and this outcome is not its own.
            where = "WHERE kind = ? AND key = ? AND state = ? AND NOT asked_again"
            ids = (job.kind, job.key, job.state)
            if outcome == Outcome():
                db.execute(f"DELETE FROM jobs {where}", ids)
            else:
                state, delay, attempts = _next_step(job, outcome)
                db.execute(
                    f"""UPDATE jobs SET state = ?, due = ?, attempts = ?, error = ?, code = ?, changed_at = ?,
                    urgent = urgent AND ? {where}""",
                    (
                        state,
                        now + delay,
                        attempts,
                        outcome.error,
                        outcome.code,
                        now,
                        outcome.wait is not None,
                        *ids,
                    ),
                )
            db.execute(
                "UPDATE jobs SET state = 'queued' WHERE kind = ? AND key = ? AND state = 'running'", ids[:2]
            )
            if job.host and outcome == Outcome():
                db.execute("DELETE FROM hosts WHERE host = ?", (job.host,))
                self.remember("online_at", now)
            elif job.host and outcome.may_pass:
                db.execute(
                    """INSERT INTO hosts VALUES (?, 1, 0) ON CONFLICT DO UPDATE
                    SET failures = failures + 1, paused_until = iif(failures + 1 >= ?, ?, 0)""",
                    (job.host, _FAILURES_TO_PAUSE, now + _PAUSE_SECONDS),
                )
        if _has_password(job):
            self._forget_passwords()
        self._events.publish(JobsChanged())

    def requeue_running(self) -> None:
        """For a new engine: whatever was running died with the old one."""
        self._db.rows("UPDATE jobs SET state = 'queued' WHERE state = 'running'")

    def retry(self, jobs: Iterable[Job]) -> None:
        now = self._clock()
        with self._db.transaction() as db:
            for job in jobs:
                db.execute("DELETE FROM hosts WHERE host = ?", (job.host,))
                db.execute(
                    f"""UPDATE jobs SET state = 'queued', due = ?1, changed_at = ?1, urgent = 1, {_AFRESH}
                    WHERE kind = ?2 AND key = ?3 AND state != 'running'""",
                    (now, job.kind, job.key),
                )
        self._events.publish(JobsChanged())

    def dismiss(self, key: str | None = None) -> None:
        """Stop showing this problem, or all. Their retries go on, but without a link's password."""
        if key in (None, DAMAGE) and self.damaged_copy():
            self.remember(_DAMAGE_DISMISSED, True)
        self._db.rows("UPDATE jobs SET dismissed = 1 WHERE error != '' AND key = coalesce(?, key)", key)
        self._forget_passwords()
        self._events.publish(JobsChanged())

    def cancel(self, *keys: str, kinds: Collection[str] = ()) -> None:
        """Remove the jobs about these keys: all of them, or those of these kinds."""
        cancelled = self._db.rows(
            f"""DELETE FROM jobs WHERE key IN (SELECT value FROM json_each(?1))
            AND (?2 = '[]' OR kind IN (SELECT value FROM json_each(?2))) RETURNING {_COLUMNS}""",
            *(json.dumps(keys), json.dumps(list(kinds))),
        )
        if any(_has_password(_job(row)) for row in cancelled):
            self._db.erase_deleted()
        self._events.publish(JobsChanged())

    def damaged_copy(self) -> Path | None:
        """The ledger that this one replaced, until that is dismissed. New damage takes the dismissal with it."""
        copy = self._db.damaged_path
        return copy if not self.recall(_DAMAGE_DISMISSED) and copy.exists() else None

    def about(self, keys: Collection[str]) -> list[Job]:
        return self._jobs("key IN (SELECT value FROM json_each(?))", json.dumps(list(keys)))

    def has(self, key: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM jobs WHERE key = ? LIMIT 1", key))

    def unfinished(self) -> list[Job]:
        return self._jobs("true ORDER BY rowid")

    def problems(self, most: int = -1) -> list[Job]:
        return self._jobs("error != '' AND NOT dismissed ORDER BY changed_at DESC LIMIT ?", most)

    def counts(self) -> dict[str, int]:
        """How many jobs are `running`, `queued` for a first try, `retrying` later, or `failed` for good."""
        sql = "SELECT iif(state = 'queued' AND error != '', 'retrying', state), count(*) FROM jobs GROUP BY 1"
        return dict(self._db.rows(sql))

    def recall(self, name: str, default: Any = None) -> Any:
        """A small fact that must survive a restart, such as a source's cursor."""
        value = self._db.value("SELECT value FROM facts WHERE name = ?", name)
        return default if value is None else json.loads(value)

    def remember(self, name: str, value: float | str | Collection[Any] | Mapping[str, Any] | None) -> None:
        self._db.rows("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def _forget_passwords(self) -> None:
        """Those in the links of jobs that are done, dismissed or have failed for good."""
        with self._db.transaction() as db:
            ended = self._jobs("(state = 'failed' OR dismissed) AND instr(payload, '@')")
            for job in filter(_has_password, ended):
                payload = json.dumps({**job.payload, "url": without_credentials(job.payload["url"])})
                db.execute(
                    "UPDATE jobs SET payload = ? WHERE kind = ? AND key = ?", (payload, job.kind, job.key)
                )
        self._db.erase_deleted()

    def _jobs(self, where: str, *values: object) -> list[Job]:
        return [_job(row) for row in self._db.rows(f"SELECT {_COLUMNS} FROM jobs WHERE {where}", *values)]


def _next_step(job: Job, outcome: Outcome) -> tuple[str, float, int]:
    if outcome.wait is not None:
        return QUEUED, outcome.wait, job.attempts
    if outcome.may_pass and job.attempts < len(RETRY_SECONDS):
        return QUEUED, RETRY_SECONDS[job.attempts], job.attempts + 1
    return FAILED, 0, job.attempts + 1


def _has_password(job: Job) -> bool:
    url = job.payload.get("url") or ""
    return is_web_address(url) and without_credentials(url) != url


def _job(row: tuple[Any, ...]) -> Job:
    kind, key, payload, host, urgent, state, due, attempts, error, code = row
    return Job(
        kind, key, json.loads(payload), host, bool(urgent), state, due, attempts, error, ErrorCode(code)
    )
