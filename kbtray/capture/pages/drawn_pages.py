"""This module has the job that writes a drawn page, which is one that the user's own browser has read, into its note.

`drawn_intake.save_drawn_page` stored the page and queued the job. Nothing is fetched here. The browser sends the
pictures once the text is written, since only then is it known which of them belong to the article.
"""

from dataclasses import replace

from kbtray.capture.captures import Capture
from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import NOTICES, Article
from kbtray.capture.files import file_notes
from kbtray.capture.intake import note_for_link
from kbtray.capture.job_kinds import page_job
from kbtray.capture.pages import stored_pages
from kbtray.capture.pages.articles import SHORTEST_ARTICLE, store_page_of, write_article
from kbtray.capture.pages.content_types import file_name_of
from kbtray.context import Context
from kbtray.core.addresses import for_storing
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_DRAWN_PAGE
from kbtray.text.markdown import readable
from kbtray.text.overlap import share_kept
from kbtray.vault.catalogue import own_addresses
from kbtray.vault.edits import offer_fields
from kbtray.vault.identity import link_id
from kbtray.vault.note import REVIEW, Note

_MOSTLY = 0.8


def capture_drawn_page(context: Context, note_id: str, capture: Capture) -> None:
    """Write each page that waits for this note into it, the oldest first. This is the handler of `DRAWN_PAGE` jobs."""
    vault, files = context.vault, stored_pages.held_drawn_pages(context, note_id)
    if not capture.has_note or not (vault.find(note_id) or vault.knows(note_id)):
        note_for_link(context, note_id, capture)  # The vault was away, or has been replaced by another.
    failure = None
    for file in files:
        page, note, failure = stored_pages.read_page(file), vault.find(note_id), None
        try:
            if page and note:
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

    def with_address(now: Note) -> Note:
        """Record where the browser found the page, which may not be the address that was copied."""
        is_known = link_id(page.url) in map(link_id, own_addresses(now))
        urls = [] if is_known else [for_storing(page.url)]
        return offer_fields(vault, now.path, {"urls": urls, "redirected_to": None})

    if name := file_name_of(page.url, page.content_type, page.body):
        file_notes.become_file(context, note.id, page, name, with_address)
        return
    try:
        article = extract(page.body, page.url, page.content_type, largest=LARGEST_DRAWN_PAGE)
    except NOTICES as notice:
        raise KbtrayError(
            tr(
                "The page shows a sign-in, a check or an error in place of its text. Save it once that is gone."
            )
        ) from notice
    if wanted := _article_for(note, article):
        written = write_article(context, note, page, wanted, {}, with_address, awaits_browser=True)
        store_page_of(context, note, written, page, {})


def _article_for(note: Note, drawn: Article) -> Article | None:
    """Return what a note should hold now that its page has been drawn again, or None if it should stay as it is.

    A page that has grown or been edited replaces its text. A teaser, as after signing out, changes nothing. Some
    addresses show something else each time, such as a chat or the part of a document that is on the screen, and
    each is added below the last.
    """
    if note.awaits_content or note.has_only_its_link:
        return drawn
    saved = note.bare_body
    saved_length, length = (len("".join(readable(text)[0].split())) for text in (saved, drawn.markdown))
    new_length = length * (1 - share_kept(drawn.markdown, saved))
    if length < saved_length * _MOSTLY and new_length < SHORTEST_ARTICLE:
        return None
    # What a stranger was given may have been a wall, and so may a page with next to no text.
    may_be_a_wall = not note.is_from_browser or note.status == REVIEW
    if share_kept(saved, drawn.markdown) >= _MOSTLY or (may_be_a_wall and length > saved_length):
        return drawn
    if not note.is_untouched:
        return drawn  # It goes into a file beside the note, so the note keeps its text anyway.
    markdown = f"{saved}\n\n---\n\n{drawn.markdown}"
    return replace(drawn, title=note.title, markdown=markdown, content_length=saved_length + length)
