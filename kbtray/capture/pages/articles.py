"""This module writes an extracted article into its note, whether kbtray fetched the page or a browser sent it."""

from collections.abc import Callable

from kbtray.capture.discarding import trash_unused_attachments
from kbtray.capture.extraction.article import SHORTEST_ARTICLE, Article
from kbtray.capture.pages import images, picture_text, stored_pages, walls
from kbtray.capture.pages.duplicates import fold_with_twin
from kbtray.context import Context
from kbtray.core.addresses import for_storing
from kbtray.jobs.shared_kinds import SUMMARY
from kbtray.text.escaping import escape_text
from kbtray.text.keywords import keywords
from kbtray.text.overlap import share_kept
from kbtray.text.words import Tokenizer
from kbtray.vault.catalogue import attachment_names, own_addresses
from kbtray.vault.edits import relabel_links, write_content
from kbtray.vault.identity import link_id
from kbtray.vault.note import REVIEW, Draft, Note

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
    body = images.with_local_images(vault, article.markdown, note.path, saved_images)
    body = picture_text.carried_over(note, body)
    draft = draft_of(article, context.tokenizer, fallback_title=note.title)
    is_summary_stale = bool(note.get("summary")) and share_kept(note.body, body) < ENOUGH_KEPT
    with vault.locked():
        if not (found := vault.find(note.id)):
            trash_unused_attachments(vault, attachment_names(Note("", body)))
            return None
        found = admit(found)
        fields = {**draft.fields, **page.fields, "canonical": _canonical(found, article)}
        fields |= {"type": "web", "file": None, "attachment": None}  # The link may once have led to a file.
        if not (found.status or found.has_only_its_link):
            fields["status"] = None  # The user has already decided to keep it, however short it is.
        if is_summary_stale:
            fields |= {"summary": None, "suggested_tags": None}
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
