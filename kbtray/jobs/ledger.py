"""This module keeps the queue of jobs on disk, and decides when a job that failed is tried again."""

import json
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from kbtray.core.addresses import is_web_address, without_credentials
from kbtray.core.errors import ErrorCode, StorageError
from kbtray.core.events import Events, JobsChanged
from kbtray.jobs.kinds import AnyKind, Job, JobState, Outcome
from kbtray.jobs.state import State, StateKey
from kbtray.storage.atomic import write_atomic
from kbtray.storage.database import DamagedError, Database

DAMAGE = "damaged-ledger"  # The problem of a damaged ledger is dismissed by this key, which no job has.
_DAMAGE_DISMISSED = StateKey("damage_dismissed", bool, False)
_ONLINE_AT = StateKey("online_at", float, 0.0)
JOB_COUNTS = ("queued", "running", "retrying", "failed")  # the keys that `Ledger.counts` may give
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
_LISTED = "error != '' AND NOT dismissed"
_AFRESH = "attempts = 0, error = '', code = '', dismissed = 0"
# A host's pause holds back retries and bulk work, never the first try of what the user just asked for.
_TURN = "max(due, iif(urgent AND error = '', 0, coalesce(paused_until, 0)))"
# A command waits for a job that has not failed yet, and that has one of its keys or is of one of its kinds.
_SELECTED = """error = ''
    AND (key IN (SELECT value FROM json_each(?1)) OR kind IN (SELECT value FROM json_each(?2)))"""


class JobSelection(NamedTuple):
    """A JobSelection picks the jobs that a command waits for: those with one of the keys or of the kinds."""

    keys: Collection[str] = ()
    kinds: Collection[AnyKind] = ()


class Outage(NamedTuple):
    """An Outage is one fault that many jobs share, such as a dead proxy, with the number that wait for its end."""

    error: str
    code: ErrorCode
    waiting: int


class Ledger:
    """The Ledger holds each job until it has succeeded. Any process may add jobs, but only the engine runs them."""

    def __init__(self, file: Path, events: Events, clock: Callable[[], float] = time.time) -> None:
        self._db = Database(file, _MIGRATIONS, events)
        self.state = State(self._db)
        self._reserve = file.with_suffix(".reserve")
        self._events = events
        self._clock = clock

    def add(self, *jobs: Job, delay: float = 0) -> None:
        """Queue the jobs. One that has the kind and key of an earlier one replaces it, after any run under way."""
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
            write_atomic(self._reserve, os.urandom(_RESERVE_BYTES))  # A file system could compress zeros.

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
        self, kind: AnyKind, busy_hosts: Collection[str] = (), only: JobSelection | None = None
    ) -> Job | None:
        """Mark the next due job of this kind as running, and return it."""
        rows = self._db.rows(
            f"""SELECT kind, key FROM jobs LEFT JOIN hosts USING (host)
            WHERE state = 'queued' AND kind = ?3 AND due <= ?4 AND {_TURN} <= ?4
                AND host NOT {_among(5)} AND (?6 OR {_SELECTED}) ORDER BY due LIMIT 1""",
            *_parameters(only or JobSelection()),
            *(kind.name, self._clock(), json.dumps(list(busy_hosts)), only is None),
        )
        if not rows:
            return None
        sql = f"UPDATE jobs SET state = 'running', asked_again = 0 WHERE kind = ? AND key = ? RETURNING {_COLUMNS}"
        return next(map(_job, self._db.rows(sql, *rows[0])), None)

    def count_runnable(self, only: JobSelection, kinds: Collection[AnyKind], within: float) -> int:
        """Count the selected keys that have a job of these kinds running, or one that `claim` gives within seconds."""
        sql = f"""SELECT count(DISTINCT key) FROM jobs LEFT JOIN hosts USING (host)
            WHERE {_SELECTED} AND kind {_among(3)} AND (state = 'running' OR {_TURN} <= ?4)"""
        return int(self._db.value(sql, *_parameters(only), _names(kinds), self._clock() + within))

    def seconds_to_next(self) -> float | None:
        """Return the seconds until the next job comes due, or None if no job is waiting for its time."""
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
        """Record how an attempt ended: delete the job, queue it for later, or mark it as failed for good."""
        now = self._clock()
        if (
            outcome.code is ErrorCode.OFFLINE
            and abs(now - self.state.get(_ONLINE_AT)) < _RECENTLY
            and job.code is ErrorCode.OFFLINE
        ):
            # Other sites have just answered, so this computer is online and the fault is this site's.
            outcome = Outcome(outcome.error, may_pass=True)
        with self._db.transaction() as db:
            # A row in another state was cancelled and added again, and this outcome is not its own.
            where = "WHERE kind = ? AND key = ? AND state = ? AND NOT asked_again"
            ids = (job.kind, job.key, job.state)
            if outcome == Outcome():
                db.execute(f"DELETE FROM jobs {where}", ids)
            else:
                state, delay, attempts = _next_step(job, outcome)
                stays_urgent = outcome.wait is not None
                db.execute(
                    f"""UPDATE jobs SET state = ?, due = ?, attempts = ?, error = ?, code = ?, changed_at = ?,
                    urgent = urgent AND ? {where}""",
                    (state, now + delay, attempts, outcome.error, outcome.code, now, stays_urgent, *ids),
                )
            db.execute(
                "UPDATE jobs SET state = 'queued' WHERE kind = ? AND key = ? AND state = 'running'", ids[:2]
            )
            if job.host and outcome == Outcome():
                db.execute("DELETE FROM hosts WHERE host = ?", (job.host,))
                self.state.set(_ONLINE_AT, now)
                # The proxy may be back, so the rest need not wait.
                if job.urgent or job.code is ErrorCode.PROXY:
                    sql = "UPDATE jobs SET due = min(due, ?) WHERE state = 'queued' AND code = ?"
                    db.execute(sql, (now, ErrorCode.PROXY))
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
        """Queue the running jobs again. A new engine calls this, since they died with the old one."""
        self._db.rows("UPDATE jobs SET state = 'queued' WHERE state = 'running'")

    def retry(self, jobs: Iterable[Job]) -> None:
        """Make these jobs due now, as the user has asked, and end the pause of their hosts."""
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
            self.state.set(_DAMAGE_DISMISSED, True)
        self._db.rows("UPDATE jobs SET dismissed = 1 WHERE error != '' AND key = coalesce(?, key)", key)
        self._forget_passwords()
        self._events.publish(JobsChanged())

    def cancel(self, *keys: str, kinds: Collection[AnyKind] = ()) -> None:
        """Remove the jobs about these keys: all of them, or those of these kinds."""
        cancelled = self._db.rows(
            f"DELETE FROM jobs WHERE key {_among(1)} AND (?2 = '[]' OR kind {_among(2)}) RETURNING {_COLUMNS}",
            *(json.dumps(keys), _names(kinds)),
        )
        if any(_has_password(_job(row)) for row in cancelled):
            self._db.erase_deleted()
        self._events.publish(JobsChanged())

    def damaged_copy(self) -> Path | None:
        """Return the damaged ledger that this one replaced, until the user has dismissed that problem."""
        copy = self._db.damaged_path
        return copy if not self.state.get(_DAMAGE_DISMISSED) and copy.exists() else None

    def about(self, keys: Collection[str], *kinds: AnyKind) -> list[Job]:
        """Return the jobs that have these keys: all of them, or those of these kinds."""
        where = f"key {_among(1)} AND (?2 = '[]' OR kind {_among(2)})"
        return self._jobs(where, json.dumps(list(keys)), _names(kinds))

    def error_about(self, keys: Collection[str]) -> str:
        """Return the error of a job that has one of these keys, or nothing if none has failed."""
        return next((job.error for job in self.about(keys) if job.error), "")

    def has(self, key: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM jobs WHERE key = ? LIMIT 1", key))

    def unfinished(self, *kinds: AnyKind) -> list[Job]:
        """Return the jobs, oldest first: all of them, or those of these kinds."""
        return self._jobs(f"?1 = '[]' OR kind {_among(1)} ORDER BY rowid", _names(kinds))

    def count(self, *kinds: AnyKind, has_error: bool = False) -> int:
        """Count the jobs of these kinds that have not failed yet or, with `has_error`, those that have."""
        sql = f"SELECT count(*) FROM jobs WHERE kind {_among(1)} AND (error != '') = ?2"
        return int(self._db.value(sql, _names(kinds), has_error))

    def problems(self, most: int = -1, without: Collection[str] = ()) -> list[Job]:
        """Return the jobs whose failure is listed, the latest first, but none whose error is in `without`."""
        where = f"{_LISTED} AND error NOT {_among(1)} ORDER BY changed_at DESC LIMIT ?2"
        return self._jobs(where, json.dumps(list(without)), most)

    def count_problems(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM jobs WHERE {_LISTED}"))

    def outages(self) -> list[Outage]:
        """Return each fault that is never one job's own, and each lack of a connection that holds up several jobs."""
        sql = f"""SELECT error, code, count(*) FROM jobs WHERE {_LISTED} AND (code {_among(1)} OR code = ?2)
            GROUP BY error, code HAVING code != ?2 OR count(*) > 1"""
        rows = self._db.rows(sql, json.dumps([ErrorCode.PROXY, ErrorCode.FEISHU_GRANT]), ErrorCode.OFFLINE)
        return [Outage(error, ErrorCode(code), waiting) for error, code, waiting in rows]

    def counts(self) -> dict[str, int]:
        """Count the jobs that are `running`, `queued` for a first try, `retrying` later, or `failed` for good."""
        sql = "SELECT iif(state = 'queued' AND error != '', 'retrying', state), count(*) FROM jobs GROUP BY 1"
        return dict(self._db.rows(sql))

    def _forget_passwords(self) -> None:
        """Erase the passwords in the links of jobs that are done, dismissed or have failed for good."""
        with self._db.transaction() as db:
            ended = self._jobs("(state = 'failed' OR dismissed) AND instr(payload, '@')")
            for job in filter(_has_password, ended):
                payload = json.dumps({**job.payload, "url": without_credentials(job.link.url)})
                db.execute(
                    "UPDATE jobs SET payload = ? WHERE kind = ? AND key = ?", (payload, job.kind, job.key)
                )
        self._db.erase_deleted()

    def _jobs(self, where: str, *values: object) -> list[Job]:
        return [_job(row) for row in self._db.rows(f"SELECT {_COLUMNS} FROM jobs WHERE {where}", *values)]


def _next_step(job: Job, outcome: Outcome) -> tuple[JobState, float, int]:
    """Return the state of a job that did not succeed, the seconds until its next try, and its attempts."""
    if outcome.wait is not None:
        return JobState.QUEUED, outcome.wait, job.attempts
    if outcome.may_pass and job.attempts < len(RETRY_SECONDS):
        return JobState.QUEUED, RETRY_SECONDS[job.attempts], job.attempts + 1
    return JobState.FAILED, 0, job.attempts + 1


def _has_password(job: Job) -> bool:
    url = job.link.url
    return is_web_address(url) and without_credentials(url) != url


def _among(number: int) -> str:
    """Return the SQL that tests membership of a JSON array, which is given as the parameter of this number."""
    return f"IN (SELECT value FROM json_each(?{number}))"


def _names(kinds: Collection[AnyKind]) -> str:
    return json.dumps([kind.name for kind in kinds])


def _parameters(selection: JobSelection) -> tuple[str, str]:
    return json.dumps(list(selection.keys)), _names(selection.kinds)


def _job(row: tuple[Any, ...]) -> Job:
    kind, key, payload, host, urgent, state, due, attempts, error, code = row
    return Job(
        kind,
        key,
        json.loads(payload),
        host,
        bool(urgent),
        JobState(state),
        due,
        attempts,
        error,
        ErrorCode(code),
    )
