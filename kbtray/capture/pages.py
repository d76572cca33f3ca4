"""The job that turns a pending link into a note."""

import re
from collections import Counter
from concurrent.futures import wait
from urllib.parse import urlsplit

from kbtray.addresses import for_storing, is_web_address
from kbtray.capture import child, files, images, origins, stored
from kbtray.capture.duplicates import fold_with_twin
from kbtray.capture.extraction.article import Article
from kbtray.capture.extraction.escaping import escape_text
from kbtray.capture.fetching import NOTICES, Fetched, fetch
from kbtray.capture.intake import Capture, save_link
from kbtray.capture.one_time import is_secret
from kbtray.context import Context
from kbtray.errors import KbtrayError, WaitError
from kbtray.i18n import tr
from kbtray.jobs.ledger import Job
from kbtray.text.keywords import keywords
from kbtray.text.words import Tokenizer
from kbtray.vault.edits import relabel_links, write_content
from kbtray.vault.identity import link_id
from kbtray.vault.note import REVIEW, Draft, Note

SHORTEST_ARTICLE = 200
_HOME_PAGE = re.compile(
    r"(?i)(?:/[a-z]{2}(?:[-_][a-z]{2,4})?)?(?:/(?:index|default|home|blog|explore)(?:\.\w+)?)?/*"
)
_ERROR_PAGE = re.compile(r"(?i)^/(?:\w+/)?(?:404|error|(?:page-?)?not-?found)(?:\.\w+|/)?$")
_MOST_ABANDONMENTS = 3  # or two imports would hand the engine to each other for ever
_abandoned: Counter[str] = Counter()


class OneTimeLinkError(KbtrayError):
    code = "one-time"

    def __init__(self) -> None:
        super().__init__(
            tr("This looks like a one-time link, so it was not opened. To capture it, add it yourself.")
        )


def capture_page(context: Context, job: Job) -> None:
    capture, vault = Capture.of(job), context.vault
    note = vault.find(job.key)
    if not capture.has_note or not (note or vault.knows(job.key)):
        # The vault was away, or has been changed for another. Saving queues this job again.
        save_link(context, capture, keep_if_away=False)
        return
    if not note:
        return
    if not (note.awaits_content or note.front.is_broken or capture.is_again):
        images.queue_images(context, note, note.source)  # in case a crash came between the two
        return
    if capture.via not in origins.ON_PURPOSE and is_secret(capture.url):
        raise OneTimeLinkError

    fetched = (
        _fetch_unless_yielding(context, capture) if capture.via == origins.IMPORT else fetch(context, capture)
    )
    page, article = fetched.page, fetched.article
    if fetched.error:
        if page and not isinstance(fetched.error, NOTICES) and not stored.has_page(context, note.id):
            stored.keep_page(context, note.id, page)
        raise fetched.error
    assert page is not None
    if capture.is_again and not note.awaits_content:
        _refuse_a_worse_version(note, page, article)
    if not article:
        addresses = _other_addresses(note.source, note.items("urls"), page.url, "")
        files.become_file(context, note.id, page, fetched.file_name, addresses)
        return
    wanted = {url: data for url, data in fetched.images.items() if url in article.markdown}
    saved = {url: path for url, data in wanted.items() if (path := images.save_embedded(vault, data))}
    if written := write_article(context, note, page, article, saved):
        # Only now, so that the search does not wait for them.
        if written.id == note.id or not stored.has_page(context, written.id):
            stored.keep_page(context, written.id, page)
        stored.remember_images(context, written.id, saved)


def write_article(
    context: Context, note: Note, page: stored.Page, article: Article, saved_images: dict[str, str]
) -> Note | None:
    """Gives the note that holds it in the end, unless the user has deleted it meanwhile."""
    vault = context.vault
    saved_images = stored.saved_images(context, note.id) | saved_images
    body = images.with_local_images(vault, article.markdown, note.path, saved_images)
    draft = draft_of(article, context.tokenizer, fallback_title=note.title)
    with vault.locked():
        if not (found := vault.find(note.id)):
            return None
        fields = {**draft.fields, "private": page.is_private or found.is_private or None}
        if fields["status"] != REVIEW:
            fields |= _other_addresses(found.source, found.items("urls"), page.url, article.canonical_url)
        elif not found.status:
            fields["status"] = None  # the user has already decided to keep it
        found = write_content(vault, found.path, Draft(_title(found, draft.title), body, fields))
        found = fold_with_twin(vault, found)
        if note.title in note.source and not found.is_private:  # a message has listed it by its address
            old, new = (escape_text(each.title, in_brackets=True) for each in (note, found))
            relabel_links(vault, found, old, new)
    images.queue_images(context, found, page.url, may_reach_private=page.may_reach_private)
    return found


def draft_of(article: Article, tokenizer: Tokenizer, fallback_title: str) -> Draft:
    fields = {
        "keywords": keywords(tokenizer, article.title, images.without_embedded(article.markdown)),
        "author": article.author or None,
        "published": article.published or None,
        "status": REVIEW if _is_short(article) else None,
    }
    return Draft(article.title or fallback_title, article.markdown, fields)


def _refuse_a_worse_version(note: Note, page: stored.Page, article: Article | None) -> None:
    """The note and its stored page may be the only copies left."""
    is_led_away = _is_landing_page(page.url) and not _is_landing_page(note.source)
    if is_led_away or bool(article) != (note.kind == "web"):
        raise KbtrayError(tr("The link now leads to something else, so the note was left as it is."))
    if article and not note.status and _is_short(article):
        raise KbtrayError(tr("The page now has almost no text, so the note was left as it is."))


def _is_short(article: Article) -> bool:
    return article.content_length < SHORTEST_ARTICLE and not article.short_by_nature


def _title(note: Note, page_title: str) -> str:
    """A bookmark's title may be the user's own words. It gives way only if it is the address, or was cut short."""
    is_own = note.title not in note.source and not page_title.startswith(note.title.rstrip(".… "))
    return note.title if note.get("via") == origins.IMPORT and is_own else page_title


def _fetch_unless_yielding(context: Context, capture: Capture) -> Fetched:
    """A command that is importing must hand the engine to a fresh capture without waiting for a slow site."""
    fetching = child.in_thread(lambda: fetch(context, capture))
    while not wait([fetching], 0.3).done:
        if context.yielding.is_set() and _abandoned[capture.url] < _MOST_ABANDONMENTS:
            _abandoned[capture.url] += 1
            raise WaitError("", seconds=0)
    return fetching.result()


def _other_addresses(source: str, urls: list[str], final_url: str, canonical_url: str) -> dict[str, object]:
    def is_another(url: str) -> bool:
        is_page = is_web_address(url) and not _is_landing_page(url)
        return (
            is_page
            and not is_secret(url)
            and link_id(url) not in map(link_id, filter(is_web_address, [source, *urls]))
        )

    return {
        "urls": [*urls, for_storing(final_url)] if is_another(final_url) else urls or None,
        "canonical": for_storing(canonical_url) if is_another(canonical_url) else None,
    }


def _is_landing_page(url: str) -> bool:
    """Dead links are often sent to the home page or an error page, which is not the article."""
    parts = urlsplit(url)
    return bool(_ERROR_PAGE.search(parts.path) or (_HOME_PAGE.fullmatch(parts.path) and not parts.query))
