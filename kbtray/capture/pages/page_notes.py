"""This module has the job that turns a pending link into a complete note.

`intake.save_link` wrote the pending note and queued the job. `capture_page` fetches the link and checks that it got
the right page. `articles.write_article` then writes the text into the note.

The user may edit, move or delete the note during the fetch, so each step finds it again by its id under the vault's
lock. A crash makes the job run again, so each step is safe to repeat.

A wall is a page that a site shows in place of the article, such as a sign-in or consent page. See `walls`.
"""

from dataclasses import replace

from kbtray.capture.captures import Capture
from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import NOTICES, SHORTEST_ARTICLE
from kbtray.capture.files import file_notes
from kbtray.capture.intake import save_link
from kbtray.capture.job_kinds import ExtractOrder
from kbtray.capture.pages import images, late_text, parts, rescue, stored_pages, walls
from kbtray.capture.pages.articles import ENOUGH_KEPT, is_short, store_page_of, write_article
from kbtray.capture.pages.fetch_errors import OneTimeLinkError
from kbtray.capture.pages.fetching import Fetched, fetch
from kbtray.capture.pages.redo import DifferentPageError, not_stored
from kbtray.context import Context
from kbtray.core.errors import Postponed
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_DRAWN_PAGE
from kbtray.links.one_time import is_secret
from kbtray.text.markdown import readable
from kbtray.text.overlap import share_kept
from kbtray.vault import origins
from kbtray.vault.attachments import attachment_name
from kbtray.vault.edits import offer_fields
from kbtray.vault.note import REVIEW, Note


def capture_page(context: Context, note_id: str, capture: Capture) -> None:
    """Fetch a link, and write its article into its note. This is the handler of `PAGE` jobs."""
    vault = context.vault
    note = vault.find(note_id)
    if not capture.has_note or not (note or vault.knows(note_id)):
        # The vault was away, or has been replaced by another. Saving queues this job again.
        save_link(context, capture, keep_if_away=False)
        return
    if not note:  # The user has deleted it.
        return
    needs_text = note.awaits_content or note.has_only_its_link or note.front.is_broken or capture.is_again
    if note.is_from_browser or not needs_text:
        images.queue_images(context, note, note.source)  # A crash may have come after the text was written.
        return
    if not origins.origin_of(capture.via).is_on_purpose and is_secret(capture.url):
        raise OneTimeLinkError
    fetched = fetch(context, capture)
    if _has_come_from_browser(context, note.id):
        return
    if fetched.error:
        _keep_what_is_known(context, note.id, fetched)
        rescue.remember_route(context, note, capture, fetched.route)
        raise fetched.error
    # If the user wrote in the note before it had content, the page is appended, so no text is at risk.
    is_appended = note.front.is_broken or (note.awaits_content and not note.is_untouched)
    if not (capture.is_forced or is_appended or note.has_only_its_link):
        _refuse_another_page(note, fetched)
    try:
        _save(context, note, fetched, is_forced=capture.is_forced)
    except walls.WallError:
        rescue.remember_route(context, note, capture, fetched.route[:-1])
        raise


def extract_stored_page(context: Context, note_id: str, order: ExtractOrder) -> None:
    """Write a note again from the page that was stored when it was fetched."""
    if not (note := context.vault.find(note_id)):
        return
    if not (page := stored_pages.load_page(context, note_id)):
        raise not_stored()
    article = extract(
        page.body, page.url, page.content_type, whole_page=order.whole_page, largest=LARGEST_DRAWN_PAGE
    )
    if order.whole_page:
        article = replace(article, short_by_nature=True)  # Asking for all of it is a decision to keep it.
    if parts.has_parts(note):  # The stored page is only one of them.
        article = parts.merged(note, note.bare_body, article) or replace(article, markdown=note.bare_body)
    write_article(context, note, page, article, {})


def _has_come_from_browser(context: Context, note_id: str) -> bool:
    """Return whether the user has saved the page in their browser while it was being fetched."""
    return bool((note := context.vault.find(note_id)) and note.is_from_browser)


def _keep_what_is_known(context: Context, note_id: str, fetched: Fetched) -> None:
    """Record what a failed fetch has shown: that the link is private, or a page that can be extracted later."""
    with context.vault.locked():
        if not (note := context.vault.find(note_id)):
            return
        if note.awaits_content:
            offer_fields(context.vault, note.path, {"private": fetched.is_private})
        page = None if isinstance(fetched.error, NOTICES) else fetched.page
        if page and not stored_pages.has_page(context, note.id):
            stored_pages.keep_page(context, note.id, page)


def _save(context: Context, note: Note, fetched: Fetched, *, is_forced: bool) -> None:
    """Write the fetched article or file into the note, and then store the page."""
    vault, page, article = context.vault, fetched.page, fetched.article
    assert page is not None

    def admit(now: Note) -> Note:
        """Refuse the page if it is a wall, and otherwise record in the note where its link led."""
        if now.is_from_browser:
            raise Postponed()  # It has come just now. The next run of the job sees that, and ends.
        if not is_forced:
            walls.check_landing(context, now, fetched.route, article.markdown if article else "")
        return walls.record_route(vault, now, fetched.route)

    if not article:
        file_notes.become_file(context, note.id, page, fetched.file_name, admit)
        return
    wanted = {url: data for url, data in fetched.images.items() if url in article.markdown}
    saved = {url: path for url, data in wanted.items() if (path := images.save_embedded(vault, data))}
    store_page_of(context, note, write_article(context, note, page, article, saved, admit), page, saved)


def _refuse_another_page(note: Note, fetched: Fetched) -> None:
    """Raise unless the link still gives what the note holds, or the note holds no more than a wall's text."""
    assert fetched.page is not None
    note, article = late_text.without_late_text(note), fetched.article
    if walls.holds_a_wall(note, fetched.route, article.markdown if article else ""):
        return
    if bool(article) == bool(note.attachment):
        raise DifferentPageError(tr("The link now leads to something else, so the note was left as it is."))
    if not article:
        if attachment_name(fetched.page.body) not in note.attachment:
            raise DifferentPageError(tr("The link now gives another file, so the note was left as it is."))
        return
    has_shrunk = len(article.markdown) < len(note.bare_body) and share_kept(note.body, article.markdown) < 1
    if is_short(article) and not note.status and has_shrunk:
        raise DifferentPageError(tr("The page now has almost no text, so the note was left as it is."))
    was_stub = note.status == REVIEW and len("".join(readable(note.body)[0].split())) <= SHORTEST_ARTICLE
    has_grown = was_stub and not is_short(article)
    if share_kept(note.body, article.markdown) < ENOUGH_KEPT and not has_grown:
        message = tr("The page now shares little with the saved text, so the note was left as it is.")
        raise DifferentPageError(message)
