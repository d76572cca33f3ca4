"""This module tells the extension how a save has ended, and which pictures its note wants."""

from kbtray.capture.job_kinds import DRAWN_PAGE
from kbtray.capture.pages.images import remote_addresses
from kbtray.core.errors import StorageError
from kbtray.core.i18n import tr
from kbtray.core.limits import MOST_IMAGES
from kbtray.extension.answers.views import as_many_as_fit, find_note, view_of
from kbtray.extension.messages import Finish, Finished
from kbtray.extension.session import Session
from kbtray.jobs.kinds import JobState
from kbtray.vault import origins
from kbtray.vault.edits import new_version_of


def finish(session: Session, request: Finish) -> Finished:
    app, jobs = session.app, session.await_text(request.note)
    try:
        note = find_note(app, request.note)
    except StorageError as away:
        return Finished(
            None, tr("{cause} The capture is kept, and will be saved when it can be.", cause=away)
        )
    if not note:
        return Finished(None, tr("This note has been deleted."))
    error = next((job.error for job in jobs if job.error), "")
    if not note.awaits_content and any(
        job.kind == DRAWN_PAGE.name and job.state is JobState.FAILED for job in jobs
    ):
        # The note keeps its earlier text and the popup says why, so no problem is left to list.
        app.ledger.cancel(request.note, kinds=[DRAWN_PAGE])
    if not error and not note.is_untouched and (app.vault.root / new_version_of(note.path)).exists():
        error = tr("You have edited this note, so the new text is beside it.")
    is_selection = note.get("via") == origins.BROWSER and not note.is_of_a_link
    wants_pictures = app.settings.capture.save_images and (note.is_from_browser or is_selection)
    addresses = remote_addresses(app.vault, note)[:MOST_IMAGES] if wants_pictures else []
    return Finished(view_of(app, note), error, as_many_as_fit(addresses))
