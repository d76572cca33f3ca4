"""Making a note again, from the stored page or from the site. What the user wrote is never overwritten."""

from dataclasses import replace

from kbtray.capture import stored
from kbtray.capture.intake import EXTRACT_AGAIN, FILE, PAGE, Capture
from kbtray.context import Context
from kbtray.errors import KbtrayError
from kbtray.i18n import tr
from kbtray.jobs.ledger import Job
from kbtray.vault.identity import link_id
from kbtray.vault.note import Note


def extract_again(context: Context, note_id: str, *, whole_page: bool = False) -> None:
    """A file's note is read again from its attachment."""
    note = _note(context, note_id)
    if note.get("attachment"):
        context.ledger.add(Job(FILE, note.id, urgent=True))
    elif stored.has_page(context, note.id):
        context.ledger.add(Job(EXTRACT_AGAIN, note.id, {"whole_page": whole_page}, urgent=True))
    else:
        raise _not_stored()


def fetch_again(context: Context, note_id: str) -> None:
    note = _note(context, note_id)
    if not note.source or (note.kind != "web" and note.id != link_id(note.source)):
        raise KbtrayError(tr("This note was not made from a link, so it cannot be fetched again."))
    context.ledger.add(Capture(note.get("via"), note.source, has_note=True, is_again=True).job(PAGE, note.id))


def extract_stored_page(context: Context, job: Job) -> None:
    # Late, since the popup imports this module.
    from kbtray.capture import pages
    from kbtray.capture.extraction import extract

    if not (note := context.vault.find(job.key)):
        return
    if not (page := stored.load_page(context, job.key)):
        raise _not_stored()
    article = extract(page.body, page.url, page.content_type, whole_page=job.payload["whole_page"])
    if job.payload["whole_page"]:
        article = replace(article, short_by_nature=True)  # asking for all of it is a decision to keep it
    pages.write_article(context, note, page, article, {})


def _note(context: Context, note_id: str) -> Note:
    if not (note := context.vault.find(note_id)):
        raise KbtrayError(tr("This note has been deleted."))
    return note


def _not_stored() -> KbtrayError:
    return KbtrayError(tr("The page is no longer stored. Fetch it again instead."))
