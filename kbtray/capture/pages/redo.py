"""This module makes a note again: from the stored page, from the site, or from a text that it had before."""

from dataclasses import dataclass

from msgspec import structs

from kbtray.capture.captures import Capture
from kbtray.capture.job_kinds import EXTRACT_AGAIN, FILE, MAKING_TEXT, PAGE, ExtractOrder, page_job
from kbtray.capture.pages import stored_pages
from kbtray.context import Context
from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr
from kbtray.jobs.kinds import Job
from kbtray.vault.edits import new_version_of, restore_content
from kbtray.vault.note import Note
from kbtray.vault.versions import Version


class DifferentPageError(KbtrayError):
    """A page that was fetched again differs so much from its note that the note was left alone.

    Fetching with `force` takes it all the same.
    """

    code = ErrorCode.DIFFERENT_PAGE


@dataclass(frozen=True)
class Result:
    """A Result tells the user what making a note again has changed."""

    note: Note
    message: str
    replaced: Version | None = None  # the text that the note had, if it has another now


class Attempt:
    """An Attempt follows the job that makes a note again, and tells its result. Create it before the job is queued."""

    def __init__(self, context: Context, note: Note) -> None:
        if note.id and (found := context.vault.find(note.id)) and found.path != note.path:
            raise KbtrayError(tr("This is a copy of {file}. Choose that note instead.", file=found.path))
        self._context = context
        self._before = note
        self._versions = context.vault.versions.of(note)

    @property
    def is_over(self) -> bool:
        """Return whether the job has succeeded, and so left the ledger, or has failed."""
        return all(job.error for job in self._jobs())

    def result(self) -> Result:
        """Return what has changed, or raise the job's error if it failed."""
        context = self._context
        if failed := next((job for job in self._jobs() if job.error), None):
            is_question = failed.code is ErrorCode.DIFFERENT_PAGE
            # Neither job may stay: a question is not a problem, and permission to replace the text is for now only.
            if is_question or PAGE.payload_of(failed).is_forced:
                context.ledger.cancel(self._before.id, kinds=MAKING_TEXT)
            raise DifferentPageError(failed.error) if is_question else KbtrayError(failed.error)
        note = _note(context, self._before.id)
        if new := [version for version in context.vault.versions.of(note) if version not in self._versions]:
            return Result(note, tr("The text was replaced, and the earlier one is kept."), new[0])
        if note.body != self._before.body:
            return Result(note, tr("Saved"))
        if not note.is_untouched and (context.vault.root / new_version_of(note.path)).exists():
            return Result(note, tr("You have edited this note, so the new text is beside it."))
        return Result(note, tr("The text is the same as before."))

    def _jobs(self) -> list[Job]:
        return self._context.ledger.about([self._before.id], *MAKING_TEXT)


def extract_again(context: Context, note_id: str, *, whole_page: bool = False) -> None:
    """Queue a new extraction from the stored page or, for a file's note, from its attachment."""
    note = _note(context, note_id)
    if note.attachment:
        job = FILE.job(note.id, urgent=True)
    elif stored_pages.has_page(context, note.id):
        job = EXTRACT_AGAIN.job(note.id, ExtractOrder(whole_page), urgent=True)
    else:
        raise not_stored()
    _queue_instead(context, job)


def fetch_again(context: Context, note_id: str, *, force: bool = False) -> None:
    """Queue a new fetch of a note's link. With `force`, even a different page replaces the text."""
    note = _note(context, note_id) if note_id else None
    if not (note and note.is_of_a_link):
        raise KbtrayError(tr("This note was not made from a link, so it cannot be fetched again."))
    if note.is_from_browser:
        raise KbtrayError(tr("This page was saved from your browser. Save it there again to update it."))
    capture = structs.replace(Capture.of_note(note), is_again=True, is_forced=force)
    _queue_instead(context, page_job(capture, note.id))


def restore_version(context: Context, note: Note, version: Version) -> Note:
    """Give a note an earlier text, together with the stored page that this text came from."""
    vault = context.vault
    with vault.locked():
        now = vault.read(note.path) if (vault.root / note.path).exists() else _note(context, note.id)
        earlier = version.read()
        restored = restore_content(vault, now.path, earlier)
        stored_pages.bring_page_back(context, now, earlier)
    return restored


def _queue_instead(context: Context, job: Job) -> None:
    """Queue a job in place of any earlier try at making the same note's text."""
    context.ledger.cancel(job.key, kinds=MAKING_TEXT)
    context.ledger.add(job)


def _note(context: Context, note_id: str) -> Note:
    if not (note := context.vault.find(note_id)):
        raise KbtrayError(tr("This note has been deleted."))
    return note


def not_stored() -> KbtrayError:
    return KbtrayError(tr("The page is no longer stored. Fetch it again instead."))
