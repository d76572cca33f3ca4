"""The job that turns a pending link into a note."""

from collections.abc import Callable
from dataclasses import replace

from kbtray.capture.captures import Capture
from kbtray.capture.discarding import trash_unused_attachments
from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import Article
from kbtray.capture.files import file_notes
from kbtray.capture.intake import save_link
from kbtray.capture.job_kinds import ExtractOrder
from kbtray.capture.pages import images, stored_pages, walls
from kbtray.capture.pages.duplicates import fold_with_twin
from kbtray.capture.pages.fetch_errors import OneTimeLinkError
from kbtray.capture.pages.fetching import NOTICES, Fetched, fetch
from kbtray.capture.pages.redo import DifferentPageError, not_stored
from kbtray.context import Context
from kbtray.core.addresses import for_storing
from kbtray.core.i18n import tr
from kbtray.jobs.shared_kinds import SUMMARY
from kbtray.links.one_time import is_secret
from kbtray.text.escaping import escape_text
from kbtray.text.keywords import keywords
from kbtray.text.markdown import readable
from kbtray.text.overlap import share_kept
from kbtray.text.words import Tokenizer
from kbtray.vault import origins
from kbtray.vault.attachments import attachment_name
from kbtray.vault.catalogue import attachment_names, own_addresses
from kbtray.vault.edits import offer_fields, relabel_links, write_content
from kbtray.vault.identity import link_id
from kbtray.vault.note import REVIEW, Draft, Note

SHORTEST_ARTICLE = 200
_ENOUGH_KEPT = 0.5  # of the saved text; a page with less of it is another page


def capture_page(context: Context, note_id: str, capture: Capture) -> None:
    """Fetch a link, and write its article into its note. This is the handler of `PAGE` jobs."""
    vault = context.vault
    note = vault.find(note_id)
    if not capture.has_note or not (note or vault.knows(note_id)):
        # The vault was away, or has been replaced by another. Saving queues this job again.
        save_link(context, capture, keep_if_away=False)
        return
    if not note:
        return
    if not (note.awaits_content or note.has_only_its_link or note.front.is_broken or capture.is_again):
        images.queue_images(context, note, note.source)  # in case a crash came between the two
        return
    if not origins.origin_of(capture.via).is_on_purpose and is_secret(capture.url):
        raise OneTimeLinkError
    fetched = fetch(context, capture)
    if fetched.error:
        _keep_what_is_known(context, note.id, fetched)
        raise fetched.error
    # What is fetched for a note that the user has written in, and that has no content yet, is only appended.
    is_appended = note.front.is_broken or (note.awaits_content and not note.is_untouched)
    if not (capture.is_forced or is_appended or note.has_only_its_link):
        _refuse_another_page(note, fetched)
    _save(context, note, fetched, is_forced=capture.is_forced)


def extract_stored_page(context: Context, note_id: str, order: ExtractOrder) -> None:
    """Write a note again from the page that was stored when it was fetched."""
    if not (note := context.vault.find(note_id)):
        return
    if not (page := stored_pages.load_page(context, note_id)):
        raise not_stored()
    article = extract(page.body, page.url, page.content_type, whole_page=order.whole_page)
    if order.whole_page:
        article = replace(article, short_by_nature=True)  # Asking for all of it is a decision to keep it.
    write_article(context, note, page, article, {})


def _keep_what_is_known(context: Context, note_id: str, fetched: Fetched) -> None:
    """A fetch that fails may still show that the link is private, or bring a page that can be read later."""
    with context.vault.locked():
        if not (note := context.vault.find(note_id)):
            return
        if note.awaits_content:
            offer_fields(context.vault, note.path, {"private": fetched.is_private})
        if (
            fetched.page
            and not isinstance(fetched.error, NOTICES)
            and not stored_pages.has_page(context, note.id)
        ):
            stored_pages.keep_page(context, note.id, fetched.page)


def _save(context: Context, note: Note, fetched: Fetched, *, is_forced: bool) -> None:
    vault, page, article = context.vault, fetched.page, fetched.article
    assert page is not None

    def admit(now: Note) -> Note:
        if not is_forced:
            walls.check_landing(context, now, fetched.route, article.markdown if article else "")
        return walls.record_route(vault, now, fetched.route)

    if not article:
        file_notes.become_file(context, note.id, page, fetched.file_name, admit)
        return
    wanted = {url: data for url, data in fetched.images.items() if url in article.markdown}
    saved = {url: path for url, data in wanted.items() if (path := images.save_embedded(vault, data))}
    written = write_article(context, note, page, article, saved, admit)
    # Only now, so that the search does not wait for them.
    with vault.locked():
        if written and vault.find(written.id):
            if written.id == note.id:
                stored_pages.set_page_aside(context, note)
            if not stored_pages.has_page(context, written.id):
                stored_pages.keep_page(context, written.id, page)
            stored_pages.remember_images(context, written.id, saved)


def write_article(
    context: Context,
    note: Note,
    page: stored_pages.StoredPage,
    article: Article,
    saved_images: dict[str, str],
    admit: Callable[[Note], Note] = lambda note: note,
) -> Note | None:
    """Gives the note that holds it in the end, unless the user has deleted it meanwhile.

    `admit` is called with the vault locked, just before the note is written, and may refuse the page.
    """
    vault = context.vault
    saved_images = stored_pages.saved_images(context, note.id) | saved_images
    body = images.with_local_images(vault, article.markdown, note.path, saved_images)
    draft = draft_of(article, context.tokenizer, fallback_title=note.title)
    is_other_text = bool(note.get("summary")) and share_kept(note.body, body) < _ENOUGH_KEPT
    with vault.locked():
        if not (found := vault.find(note.id)):
            trash_unused_attachments(vault, attachment_names(Note("", body)))
            return None
        found = admit(found)
        fields = {**draft.fields, "private": page.is_private, "canonical": _canonical(found, article)}
        fields |= {"type": "web", "file": None, "attachment": None}  # the link may have been a file's
        if not (found.status or found.has_only_its_link):
            fields["status"] = None  # the user has already decided to keep it
        if is_other_text:
            fields |= {"summary": None, "suggested_tags": None}
        found = write_content(vault, found.path, Draft(draft.title, body, fields))
        found = fold_with_twin(vault, found)
        if note.is_titled_by_address and not found.is_private:  # a message has listed it by its address
            old, new = (escape_text(each.title, in_brackets=True) for each in (note, found))
            relabel_links(vault, found, old, new)
    images.queue_images(context, found, page.url, may_reach_private=page.may_reach_private)
    if is_other_text and context.settings.reviews.summaries:
        context.ledger.add(SUMMARY.job(found.id))
    return found


def draft_of(article: Article, tokenizer: Tokenizer, fallback_title: str) -> Draft:
    fields = {
        "keywords": keywords(tokenizer, article.title, images.without_embedded(article.markdown)),
        "author": article.author or None,
        "published": article.published or None,
        "status": REVIEW if _is_short(article) else None,
    }
    return Draft(article.title or fallback_title, article.markdown, fields)


def _refuse_another_page(note: Note, fetched: Fetched) -> None:
    """Raises unless the link still gives what the note holds, or the note holds no more than a wall's text."""
    assert fetched.page is not None
    article = fetched.article
    if walls.holds_a_wall(note, fetched.route, article.markdown if article else ""):
        return
    if bool(article) == bool(note.attachment):
        raise DifferentPageError(tr("The link now leads to something else, so the note was left as it is."))
    if not article:
        if attachment_name(fetched.page.body) not in note.attachment:
            raise DifferentPageError(tr("The link now gives another file, so the note was left as it is."))
        return
    if _is_short(article) and not note.status and len(article.markdown) < len(note.body):
        raise DifferentPageError(tr("The page now has almost no text, so the note was left as it is."))
    is_a_stub = note.status == REVIEW and len("".join(readable(note.body)[0].split())) <= SHORTEST_ARTICLE
    if share_kept(note.body, article.markdown) < _ENOUGH_KEPT and not (is_a_stub and not _is_short(article)):
        raise DifferentPageError(
            tr("The page now shares little with the saved text, so the note was left as it is.")
        )


def _is_short(article: Article) -> bool:
    return article.content_length < SHORTEST_ARTICLE and not article.short_by_nature


def _canonical(note: Note, article: Article) -> str | None:
    claimed = article.canonical_url
    is_another = walls.is_article_address(claimed) and link_id(claimed) not in map(
        link_id, own_addresses(note)
    )
    return for_storing(claimed) if is_another else None
