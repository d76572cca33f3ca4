"""This module has the job that writes a drawn page, which is one that the user's own browser has read, into its note.

`drawn_intake.save_drawn_page` stored the page and queued the job. Nothing is fetched here. The browser sends the
pictures once the text is written, since only then is it known which of them belong to the article.
"""

from kbtray.capture.captures import Capture
from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import NOTICES, Article
from kbtray.capture.files import file_notes
from kbtray.capture.intake import note_for_link
from kbtray.capture.job_kinds import page_job
from kbtray.capture.pages import parts, stored_pages
from kbtray.capture.pages.articles import store_page_of, write_article
from kbtray.capture.pages.content_types import file_name_of
from kbtray.capture.pages.images import with_new_version
from kbtray.capture.pages.late_text import without_late_text
from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_DRAWN_PAGE
from kbtray.vault.edits import offer_fields
from kbtray.vault.note import Note
from kbtray.vault.store import Vault


def capture_drawn_page(context: Context, note_id: str, capture: Capture) -> None:
    """Write each page that waits for this note into it. This is the handler of `DRAWN_PAGE` jobs."""
    vault, files = context.vault, stored_pages.held_drawn_pages(context, note_id)
    if not capture.has_note or not (vault.find(note_id) or vault.knows(note_id)):
        note_for_link(context, note_id, capture)  # The vault was away, or has been replaced by another.
    failure = None
    for held in files:
        note, failure = vault.find(note_id), None
        # A page that has stopped the extractor time after time is given up, once another has filled its note.
        is_hopeless = stored_pages.tries_of(held) >= stored_pages.MOST_TRIES
        page = stored_pages.read_page(file := stored_pages.count_try(held))
        try:
            if page and note and (note.awaits_content or not is_hopeless):
                _write(context, note, page)
        except (WaitError, PassingError):
            raise
        except KbtrayError as error:
            failure = error
            if page and note and note.awaits_content:  # The user can still ask for the whole of it.
                stored_pages.keep_page(context, note.id, page)
        file.unlink(missing_ok=True)
    if failure:
        raise failure
    if not files and (note := vault.find(note_id)) and note.awaits_content:
        # The user has retried a page that gave no text, so kbtray now tries to fetch it.
        context.ledger.add(page_job(Capture.of_note(note), note.id))


def _write(context: Context, note: Note, page: stored_pages.StoredPage) -> None:
    vault = context.vault

    def without_redirect(now: Note) -> Note:
        return offer_fields(vault, now.path, {"redirected_to": None})

    if name := file_name_of(page.url, page.content_type, page.body):
        file_notes.become_file(context, note.id, page, name, without_redirect)
        return
    try:
        article = extract(page.body, page.url, page.content_type, largest=LARGEST_DRAWN_PAGE)
    except NOTICES as notice:
        raise KbtrayError(
            tr(
                "The page shows a sign-in, a check or an error in place of its text. Save it once that is gone."
            )
        ) from notice
    wanted = _article_for(vault, note, article)
    written = write_article(context, note, page, wanted, {}, without_redirect, awaits_browser=True)
    store_page_of(context, note, written, page, {})


def _article_for(vault: Vault, note: Note, drawn: Article) -> Article:
    """Return what a note should hold now that its page has been drawn, or raise if it should stay as it is."""
    if note.awaits_content or note.has_only_its_link:
        return drawn
    # The text of a note that the user has edited goes on in the file beside it.
    *_, latest = with_new_version(vault, note)
    if article := parts.merged(note, without_late_text(latest).bare_body, drawn):
        return article
    raise KbtrayError(
        tr(
            "The page shows only some of what its note has, so the note is unchanged. "
            "To add a passage, highlight it."
        )
    )
