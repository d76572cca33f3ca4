"""This module finds the note that a page from the browser completes: that of a link which kbtray could not fetch.

The browser often ends at another address than the one that was copied, since the link redirects or signing in adds
a parameter.
"""

from collections.abc import Iterator, Sequence

from kbtray.capture.captures import Capture
from kbtray.capture.job_kinds import PAGE
from kbtray.capture.pages.redirects import looks_like_an_article, names_same_article
from kbtray.capture.pages.walls import is_article_address
from kbtray.context import Context
from kbtray.jobs.state import StateKey
from kbtray.vault.identity import likeness_key, link_id
from kbtray.vault.note import REVIEW, Note

# For the hash of an address, this holds the id of the note whose link was last led there and failed.
_LED_HERE = StateKey("led_here:{}", str, "")


def remember_route(context: Context, note: Note, capture: Capture, route: Sequence[str]) -> None:
    """Remember the addresses to which a failed link was redirected. The browser will be led to one of them too."""
    if capture.waits_its_turn:
        return  # An import has dead links by the thousand, and nobody is told of each.
    for url in filter(is_article_address, route[1:]):
        context.state.set(_LED_HERE.of(likeness_key(url)), note.id)


def note_to_complete(context: Context, url: str) -> Note | None:
    """Return the note of a link that leads to this address, if kbtray got none of its text or only a little."""
    notes = filter(None, map(context.vault.find, _ids_leading_to(context, url)))
    return next(filter(_lacks_its_text, notes), None)


def _lacks_its_text(note: Note) -> bool:
    return note.awaits_content or (note.status == REVIEW and not note.is_from_browser)


def _ids_leading_to(context: Context, url: str) -> Iterator[str]:
    bare = url.partition("?")[0]
    for address in (url, bare) if _is_same_page(bare, url) else (url,):
        if led_here := context.state.get(_LED_HERE.of(likeness_key(address))):
            yield led_here
        yield link_id(address)
    yield from (job.key for job in context.ledger.unfinished(PAGE) if _is_same_page(job.link.url, url))


def _is_same_page(link: str, url: str) -> bool:
    """Say whether the address is the link's, on the mobile or desktop site, or is an article's with more parameters."""
    has_same_path = likeness_key(link.partition("?")[0]) == likeness_key(url.partition("?")[0])
    has_more_parameters = has_same_path and looks_like_an_article(link) and names_same_article(link, url)
    return has_more_parameters or likeness_key(link) == likeness_key(url)
