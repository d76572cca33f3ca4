"""This module writes an extracted article into its note, whether kbtray fetched the page or a browser sent it."""

from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from kbtray.capture.discarding import trash_unused_attachments
from kbtray.capture.extraction.article import SHORTEST_ARTICLE, Article
from kbtray.capture.job_kinds import IMPORTED_SUBTITLES, SUBTITLES, RecordingOrder
from kbtray.capture.pages import images, late_text, stored_pages, walls
from kbtray.capture.pages.duplicates import fold_with_twin
from kbtray.capture.transcripts import sections
from kbtray.capture.transcripts.recording import Recording
from kbtray.context import Context
from kbtray.core.addresses import for_storing, server_of
from kbtray.jobs.shared_kinds import SUMMARY
from kbtray.links.one_time import is_secret
from kbtray.text.escaping import escape_text
from kbtray.text.keywords import keywords
from kbtray.text.overlap import share_kept
from kbtray.text.words import Tokenizer
from kbtray.vault.catalogue import attachment_names, own_addresses
from kbtray.vault.edits import offer_fields, relabel_links, write_content
from kbtray.vault.identity import link_id
from kbtray.vault.note import REVIEW, Draft, Note
from kbtray.vault.origins import origin_of

ENOUGH_KEPT = 0.5  # A page that has less than this share of the saved text is another page.


def write_article(
    context: Context,
    note: Note,
    page: stored_pages.StoredPage,
    article: Article,
    saved_images: dict[str, str],
    admit: Callable[[Note], Note] = lambda note: note,
    *,
    awaits_browser: bool = False,
) -> Note | None:
    """Write an article into its note, and queue the jobs that follow.

    Return the note that holds the article in the end, which is an earlier one if the two were folded. Return None if
    the user has deleted the note meanwhile.

    `saved_images` maps addresses to attachments. `admit` is called with the vault locked, just before the note is
    written, and may refuse the page by raising. `awaits_browser` is as for `images.queue_images`.
    """
    vault = context.vault
    saved_images = stored_pages.saved_images(context, note.id) | saved_images
    page_text = images.with_local_images(vault, article.markdown, note.path, saved_images)
    body = late_text.carried_over(note, page_text)
    draft = draft_of(replace(article, markdown=body), context.tokenizer, fallback_title=note.title)
    is_summary_stale = bool(note.get("summary")) and share_kept(note.body, body) < ENOUGH_KEPT
    with vault.locked():
        if not (found := vault.find(note.id)):
            trash_unused_attachments(vault, attachment_names(Note("", body)))
            return None
        found = admit(found)
        # In an edited note, the user may have deleted the transcript.
        if found.awaits_content or found.is_untouched:
            _queue_subtitles(context, found, page, article)
        fields = {**draft.fields, **page.fields, "canonical": _canonical(found, article)}
        fields |= {"type": "web", "file": None, "attachment": None}  # The link may once have led to a file.
        if not (found.status or found.has_only_its_link):
            fields["status"] = None  # The user has already decided to keep it, however short it is.
        if is_summary_stale:
            fields |= {"summary": None, "suggested_tags": None}
        body = sections.carried_over(found, body)  # A transcript may have come during the fetch.
        if article.recording and _is_edited_around(found, draft.title, page_text):
            found = offer_fields(vault, found.path, {key: mark for key, mark in page.fields.items() if mark})
        else:
            found = write_content(vault, found.path, Draft(draft.title, body, fields))
        found = fold_with_twin(vault, found)
        if note.is_titled_by_address and not found.is_private:  # A message's note may use that as a label.
            old, new = (escape_text(each.title, in_brackets=True) for each in (note, found))
            relabel_links(vault, found, old, new)
    images.queue_images(
        context, found, page.url, may_reach_private=page.may_reach_private, awaits_browser=awaits_browser
    )
    if is_summary_stale and context.settings.reviews.summaries:
        context.ledger.add(SUMMARY.job(found.id))
    return found


def _is_edited_around(note: Note, title: str, page_text: str) -> bool:
    """Return whether an edited note still has the page's title and text, so that there is no new version to keep.

    The content hash cannot tell, since it covers a transcript that the user may have corrected or deleted.
    """
    is_edited = not (note.is_untouched or note.awaits_content or note.has_only_its_link)
    return is_edited and title == note.title and page_text.strip() in note.bare_body


def order_for(note: Note, page: stored_pages.StoredPage, recording: Recording) -> RecordingOrder:
    """Return the order to fetch what a page's recording needs. Visiting a one-time link again could use it up."""
    if is_secret(recording.page):
        recording = structs.replace(recording, is_on_video_site=False)
    return RecordingOrder(for_storing(page.url), note.get("via"), recording, page.may_reach_private)


def _queue_subtitles(context: Context, note: Note, page: stored_pages.StoredPage, article: Article) -> None:
    """Queue the job that fetches the subtitles, before the text is written, so that no crash can come between."""
    if not (context.settings.capture.save_transcripts and article.recording):
        return
    order = order_for(note, page, article.recording)
    if order.recording.may_have_subtitles and not sections.has_transcript(note):
        is_bulk = origin_of(order.via).is_bulk
        kind, host = (IMPORTED_SUBTITLES, server_of(page.url)) if is_bulk else (SUBTITLES, "")
        context.ledger.add(kind.job(note.id, order, host=host))


def store_page_of(
    context: Context, note: Note, written: Note | None, page: stored_pages.StoredPage, saved: dict[str, str]
) -> None:
    """Store the page from which `note` has become `written`. This comes last, so that the text is searchable sooner."""
    vault = context.vault
    with vault.locked():
        if written and vault.find(written.id):
            if written.id == note.id:
                stored_pages.set_page_aside(context, note)
            if not stored_pages.has_page(context, written.id):
                stored_pages.keep_page(context, written.id, page)
            stored_pages.remember_images(context, written.id, saved)


def draft_of(article: Article, tokenizer: Tokenizer, fallback_title: str) -> Draft:
    """Return the title, text and front matter that an article gives its note."""
    fields = {
        "keywords": keywords(tokenizer, article.title, images.without_embedded(article.markdown)),
        "author": article.author or None,
        "published": article.published or None,
        "kept_little": article.keeps_little or None,
        "status": REVIEW if is_short(article) else None,
    }
    return Draft(article.title or fallback_title, article.markdown, fields)


def is_short(article: Article) -> bool:
    return article.content_length < SHORTEST_ARTICLE and not (
        article.short_by_nature or article.is_whole_item
    )


def _canonical(note: Note, article: Article) -> str | None:
    """Return the canonical address that the page claims, unless it is no article's or the note already has it."""
    claimed, known = article.canonical_url, map(link_id, own_addresses(note))
    is_new = walls.is_article_address(claimed) and link_id(claimed) not in known
    return for_storing(claimed) if is_new else None
