"""Capture's jobs and sources."""

from kbtray.capture import intake
from kbtray.capture.files.drop_folder import DropFolder
from kbtray.capture.pages import stored_pages
from kbtray.context import Context
from kbtray.feature import Feature
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.jobs.ledger import Job
from kbtray.vault.edits import mark_failed

_PAGE_SECONDS = 300  # a fetch, the wait for a browser, and the browser
_POLITE_GAP = 0.5
_MAKE_NOTES = (intake.HELD_FILE, intake.DROPPED_FILE, intake.IMPORT)  # the others finish a note that exists


def capture_feature(context: Context) -> Feature:
    def run(job: Job) -> None:
        from kbtray.capture.handlers import HANDLERS

        HANDLERS[job.kind](context if job.kind in _MAKE_NOTES else context.in_vault_of(job.key), job)

    def record_failure(job: Job, cause: str) -> None:
        vault = context.in_vault_of(job.key).vault
        if note := vault.find(job.key):
            mark_failed(vault, note.path, cause)

    kinds = [
        JobKind(
            intake.PAGE, Lane.FRESH, run, record_failure, at_once=48, per_host=6, time_limit=_PAGE_SECONDS
        ),
        JobKind(intake.EXTRACT_AGAIN, Lane.FRESH, run, time_limit=_PAGE_SECONDS),
        JobKind(intake.TEXT, Lane.ENGINE, lambda job: intake.write_text(context, intake.Capture.of(job))),
        JobKind(intake.IMAGES, Lane.BACKGROUND, run, at_once=4),
        JobKind(intake.FILE, Lane.BACKGROUND, run, record_failure, at_once=2),
        JobKind(intake.HELD_FILE, Lane.BACKGROUND, run),
        JobKind(intake.ATTACHED_TEXT, Lane.BACKGROUND, run),
        JobKind(intake.DROPPED_FILE, Lane.BACKGROUND, run),
        JobKind(intake.IMPORT, Lane.BACKGROUND, run),
        JobKind(
            intake.IMPORTED_PAGE,
            Lane.BACKGROUND,
            run,
            record_failure,
            at_once=8,
            per_host=2,
            host_gap=_POLITE_GAP,
            time_limit=_PAGE_SECONDS,
        ),
        JobKind(intake.IMPORTED_IMAGES, Lane.BACKGROUND, run, at_once=2),
    ]
    return Feature(kinds, [DropFolder(context)], schedules=[lambda: stored_pages.prune_if_due(context)])
