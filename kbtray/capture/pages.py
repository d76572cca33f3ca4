"""The job that turns a pending link into a note."""

from urllib.parse import urlsplit

from kbtray import net
from kbtray.addresses import for_storing, is_web_address, without_tracking
from kbtray.capture import origins
from kbtray.capture.duplicates import fold_with_twin
from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import Article, SignInError
from kbtray.capture.intake import Capture, save_link
from kbtray.capture.one_time import is_account_action, is_secret
from kbtray.context import Context
from kbtray.i18n import tr
from kbtray.jobs.ledger import Job
from kbtray.text.keywords import keywords
from kbtray.text.words import Tokenizer
from kbtray.vault.edits import mark_failed, write_content
from kbtray.vault.identity import link_id
from kbtray.vault.note import REVIEW, Draft

LARGEST_PAGE = 20 * net.MEGABYTE
SHORTEST_ARTICLE = 200


def capture_page(context: Context, job: Job) -> None:
    capture, vault = Capture.of(job), context.vault
    note = vault.find(job.key)
    if not capture.has_note or not (note or vault.knows(job.key)):
        # The vault was away, or has been changed for another. Saving queues this job again.
        save_link(context, capture, keep_if_away=False)
        return
    if not note or not (note.awaits_content or note.front.is_broken):
        return

    reach = origins.reach_of(capture.via, context.settings)
    page = net.download(
        without_tracking(capture.url),
        reach,
        limit=lambda _: LARGEST_PAGE,
        check_redirect=lambda url: _check_redirect(url, capture.via),
    )
    article = extract(page.body, page.url, page.content_type)
    is_private = reach.was_private or is_secret(capture.url)
    draft = draft_of(article, context.tokenizer, fallback_title=capture.title or note.title)

    with vault.locked():
        if note := vault.find(job.key):  # the user may have moved or deleted it meanwhile
            fields = {**draft.fields, "private": is_private or note.is_private or None}
            if fields["status"] != REVIEW:
                fields |= _other_addresses(note.source, note.items("urls"), page.url, article.canonical_url)
            note = write_content(vault, note.path, Draft(draft.title, draft.body, fields))
            fold_with_twin(vault, note)


def record_failure(context: Context, job: Job, cause: str) -> None:
    if note := context.vault.find(job.key):
        mark_failed(context.vault, note.path, cause)


def draft_of(article: Article, tokenizer: Tokenizer, fallback_title: str) -> Draft:
    is_short = article.content_length < SHORTEST_ARTICLE and not article.short_by_nature
    fields = {
        "keywords": keywords(tokenizer, article.title, article.markdown),
        "author": article.author or None,
        "published": article.published or None,
        "status": REVIEW if is_short else None,
    }
    return Draft(article.title or fallback_title, article.markdown, fields)


def _check_redirect(url: str, via: str) -> None:
    if via not in origins.ON_PURPOSE and is_account_action(url):
        raise SignInError(tr("The link leads to a sign-in or one-time page, which was not opened."))


def _other_addresses(source: str, urls: list[str], final_url: str, canonical_url: str) -> dict[str, object]:
    def is_another(url: str) -> bool:
        # Dead links are often sent to the home page, which is not the article.
        is_page = is_web_address(url) and bool(urlsplit(url).path.strip("/") or urlsplit(url).query)
        return (
            is_page
            and not is_secret(url)
            and link_id(url) not in map(link_id, filter(is_web_address, [source, *urls]))
        )

    return {
        "urls": [*urls, for_storing(final_url)] if is_another(final_url) else urls or None,
        "canonical": for_storing(canonical_url) if is_another(canonical_url) else None,
    }
