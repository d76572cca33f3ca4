"""This module says how things stand, for the tray and `kbtray status` alike."""

from pathlib import Path

import msgspec

from kbtray.app import App
from kbtray.capture.source import SourceState
from kbtray.core.addresses import for_storing
from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.power import is_on_battery
from kbtray.features import all_sources
from kbtray.index.job_kinds import EMBED
from kbtray.jobs.kinds import Job, JobState
from kbtray.jobs.ledger import DAMAGE, JOB_COUNTS, Outage
from kbtray.processes import ipc
from kbtray.vault import listing
from kbtray.vault.origins import origin_of

_MOST_PROBLEMS = 50
# People copy links to such pages all day long, so these failures of a copied link raise no alarm.
_PRIVATE = (ErrorCode.PRIVATE_HOST, ErrorCode.PRIVATE_REDIRECT)
_TURNED_AWAY = (ErrorCode.SIGN_IN, ErrorCode.ONE_TIME_LINK, ErrorCode.WALL, *_PRIVATE)


class Problem(msgspec.Struct, frozen=True):
    """A Problem is one thing that has gone wrong, with what the tray needs to offer a cure."""

    cause: str
    title: str = ""
    key: str = ""  # of the job, if there is one to retry or dismiss
    path: str = ""
    url: str = ""
    code: ErrorCode = ErrorCode.NONE
    is_quiet: bool = False  # listed, but no cause for alarm
    waiting: int = 0  # the jobs that it holds up, if the fault lies with none of them


class SourceStatus(msgspec.Struct, frozen=True):
    """A SourceStatus gives a source's switch, and the line that it has to say about itself."""

    is_on: bool
    detail: str = ""


class VectorProgress(msgspec.Struct, frozen=True):
    """VectorProgress says how far the search model has come in reading the notes."""

    done: int
    total: int
    is_paused: bool  # The computer is on battery.

    @property
    def line(self) -> str:
        return tr("Search by meaning: {progress}", progress=self.without_label)

    @property
    def without_label(self) -> str:
        counts = {"done": f"{self.done:,}", "total": f"{self.total:,}"}
        if self.is_paused:
            return tr("{done} of {total} notes read, paused on battery", **counts)
        return tr("{done} of {total} notes read", **counts)


class Status(msgspec.Struct, frozen=True):
    """The Status is what `kbtray status --json` prints."""

    vault: str
    notes: int
    is_running: bool
    jobs: dict[str, int]
    sources: dict[str, SourceStatus]
    problems: list[Problem]
    more_problems: int = 0  # those that `problems` has no room for
    vectors: VectorProgress | None = None  # only while some notes are waiting for theirs


def read_status(app: App, most_problems: int | None = _MOST_PROBLEMS) -> Status:
    """Read how things stand. Of the failed jobs, the latest `most_problems` are listed, or all for None."""
    states = source_states(app)
    sources = {
        kind.name: SourceStatus(kind.is_on(app.settings), states.get(kind.name, SourceState()).detail)
        for kind in all_sources()
    }
    causes = [app.settings_file.problem, *(state.problem for state in states.values())]
    notes, jobs, failures = 0, dict.fromkeys(JOB_COUNTS, 0), []
    outages: dict[str, Problem] = {}
    unlisted, vectors = 0, None
    try:
        jobs |= app.ledger.counts()
        outages = {outage.error: _outage(outage) for outage in app.ledger.outages()}
        failed = app.ledger.problems(-1 if most_problems is None else most_problems, without=outages)
        failures = [_problem(app, job) for job in failed]
        if len(failed) == most_problems:
            waiting = sum(outage.waiting for outage in outages.values())
            unlisted = max(app.ledger.count_problems() - waiting - len(failed), 0)
        if copy := app.ledger.damaged_copy():
            failures.insert(0, _damage(copy))
        notes = app.vault.catalogue.count()
        app.vault.layout.check()
        if not (notes or states):  # After an upgrade, the catalogue is empty until the vault is scanned.
            notes = len(listing.walk(app.vault.root))
        vectors = vector_progress(app) if app.ledger.unfinished(EMBED) else None
    except KbtrayError as error:
        causes.append(str(error))
    general = [Problem(cause) for cause in dict.fromkeys(causes) if cause and cause not in outages]
    specific = [problem for problem in failures if problem.url or problem.cause not in causes]
    problems = [*general, *outages.values(), *specific]
    return Status(str(app.vault.root), notes, bool(states), jobs, sources, problems, unlisted, vectors)


def source_states(app: App) -> dict[str, SourceState]:
    """Return what each running source says about itself, by name. With no tray or daemon there is none."""
    try:
        answer = ipc.call(app.folders.data, ipc.ENGINE, "states", timeout=2)
    except ipc.NotRunningError:
        return {}
    return msgspec.convert(answer, dict[str, SourceState])


def vector_progress(app: App) -> VectorProgress | None:
    """Return how far the search model has come, or None if it has no note left to read."""
    if not (waiting := app.indexer.count_awaiting_vectors()):
        return None
    total, jobs = app.indexer.store.count(), app.ledger.unfinished(EMBED)
    is_running = any(job.state is JobState.RUNNING for job in jobs)
    return VectorProgress(total - waiting, total, not is_running and is_on_battery())


def _outage(outage: Outage) -> Problem:
    title = tr("{count} waiting", count=outage.waiting)
    return Problem(outage.error, title, code=outage.code, waiting=outage.waiting)


def _damage(copy: Path) -> Problem:
    cause = tr(
        "The job queue was damaged and has started again empty. Run kbtray retry for the failed links, and add "
        "again anything that was waiting for a missing vault. Then dismiss this in the tray menu or with "
        "kbtray retry --dismiss. The old queue is kept as {file}.",
        file=copy,
    )
    return Problem(cause, key=DAMAGE)


def _problem(app: App, job: Job) -> Problem:
    entry = app.vault.catalogue.entry(job.key)
    url, origin = job.link.url and for_storing(job.link.url), origin_of(job.link.via)
    kind = app.job_kinds.get(job.kind)
    is_quiet = (
        (kind is not None and kind.is_quiet)
        or origin.is_bulk
        or job.code is ErrorCode.IMAGES
        or (origin.is_unasked and job.code in _TURNED_AWAY)
    )
    path = str(app.vault.root / entry.path) if entry else ""
    return Problem(job.error, entry.title if entry else url, job.key, path, url, job.code, is_quiet)
