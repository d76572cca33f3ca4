"""Getting a link's content: a plain fetch first, and the browser when that is not enough."""

import mimetypes
import re
from dataclasses import dataclass, field, replace
from http import HTTPStatus
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from kbtray import net
from kbtray.addresses import host_of, without_credentials, without_tracking
from kbtray.capture import browser, origins, readers
from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import Article, ChallengeError, PageGoneError, SignInError
from kbtray.capture.intake import Capture
from kbtray.capture.one_time import is_account_action, is_secret
from kbtray.capture.stored import Page
from kbtray.context import Context
from kbtray.errors import KbtrayError, WaitError
from kbtray.i18n import tr
from kbtray.limits import LARGEST_FILE, LARGEST_PAGE, LimitError

NOTICES = (ChallengeError, PageGoneError, SignInError)
_TOO_LITTLE = 120
# What sites answer a client that has not run their JavaScript. 521 is one Chinese firewall's.
_CHALLENGE_STATUSES = (
    HTTPStatus.FORBIDDEN,
    HTTPStatus.PRECONDITION_FAILED,
    HTTPStatus.SERVICE_UNAVAILABLE,
    521,
)
# To a stranger, some sites say that a members' page does not exist.
_MEMBERS_ONLY_STATUSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND)
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "application/xml", "text/xml")
_STARTS_AS_HTML = re.compile(
    rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<\?xml.*?>\s*)?<(?:!doctype html|html|head|body|meta)\b"
)
_CAN_CHANGE = re.compile(rb"(?i)<script|onload\s*=|http-equiv=.?refresh")


@dataclass(frozen=True)
class Fetched:
    """An article, a file, or an error. The page comes with the error if it was the extraction that failed."""

    page: Page | None = None
    article: Article | None = None
    file_name: str = ""
    error: KbtrayError | None = None
    images: dict[str, str] = field(default_factory=dict)  # those that only the browser could get


def fetch(context: Context, capture: Capture) -> Fetched:
    """Changes nothing on this computer, so it may be abandoned."""
    reach = origins.reach_of(capture.via, context.settings)
    visited = [without_tracking(capture.url)]
    plain = _fetch_plainly(capture, reach, visited)
    if plain.file_name or not context.settings.capture.use_browser:
        return plain
    signed_in = browser.is_signed_in(context, visited, capture.via)
    # "Fetch again" is how the user gets past a teaser that looks like a whole article.
    if not (_browser_may_help(plain, visited[-1], signed_in) or (signed_in and capture.is_again)):
        return plain
    is_named_private = reach.on_purpose and reach.was_private
    try:
        shown = browser.render(
            context, visited[0], capture.via, signed_in=signed_in, is_named_private=is_named_private
        )
    except WaitError:
        raise
    except KbtrayError:
        return plain
    rendered = Fetched()
    if shown.html:
        is_private = signed_in or shown.was_private or is_secret(capture.url)
        url = without_credentials(shown.url)
        page = Page(url, "text/html; charset=utf-8", shown.html.encode(), is_private, is_named_private)
        rendered = replace(_extracted(page), images=shown.images)
    if shown.led_to_sign_in and not (rendered.article and _is_enough(rendered.article)):
        rendered = Fetched(error=_sign_in_error())
    return _better(plain, rendered)


def _fetch_plainly(capture: Capture, reach: net.Reach, visited: list[str]) -> Fetched:
    def check_redirect(url: str) -> None:
        visited.append(url)
        if capture.via not in origins.ON_PURPOSE and is_account_action(url):
            raise _sign_in_error()

    try:
        download = net.download(
            visited[0],
            reach,
            limit=lambda header: LARGEST_PAGE if _media_type(header) in _HTML_TYPES else LARGEST_FILE,
            check_redirect=check_redirect,
        )
    except KbtrayError as error:
        return Fetched(error=error)
    is_private = reach.was_private or is_secret(capture.url)
    page = Page(
        download.url, download.content_type, download.body, is_private, reach.on_purpose and reach.was_private
    )
    return Fetched(page, file_name=name) if (name := _file_name(download)) else _extracted(page)


def _extracted(page: Page) -> Fetched:
    try:
        return Fetched(page, extract(page.body, page.url, page.content_type))
    except LimitError as error:
        return Fetched(error=error)
    except KbtrayError as error:
        return Fetched(page, error=error)


def _browser_may_help(plain: Fetched, last_url: str, signed_in: bool) -> bool:
    if plain.article and plain.page:
        return not _is_enough(plain.article) and (signed_in or bool(_CAN_CHANGE.search(plain.page.body)))
    if isinstance(plain.error, net.StatusError | net.BusyError):
        status = plain.error.status
        return status in _CHALLENGE_STATUSES or (signed_in and status in _MEMBERS_ONLY_STATUSES)
    if isinstance(plain.error, SignInError):
        return signed_in or not is_account_action(last_url)
    return isinstance(plain.error, NOTICES if signed_in else ChallengeError)


def _better(plain: Fetched, rendered: Fetched) -> Fetched:
    if not rendered.article:
        # A page that is empty without its scripts may prove to be a notice.
        is_explained = plain.article and not _is_enough(plain.article) and isinstance(rendered.error, NOTICES)
        return rendered if is_explained else plain
    if plain.article:
        is_better = rendered.article.content_length > plain.article.content_length
        return (
            rendered
            if is_better or rendered.article.short_by_nature > plain.article.short_by_nature
            else plain
        )
    was_let_in = plain.page is None and rendered.article.content_length > 0
    return rendered if was_let_in or _is_enough(rendered.article) else plain


def _is_enough(article: Article) -> bool:
    return article.short_by_nature or article.content_length >= _TOO_LITTLE


def _sign_in_error() -> SignInError:
    return SignInError(
        tr("The link leads to a sign-in or one-time page, which was not opened. Try “Sign in to a site…”.")
    )


def _media_type(header: str) -> str:
    return header.partition(";")[0].strip().lower()


def _file_name(download: net.Download) -> str:
    """Nothing for a web page, or for an empty answer."""
    media_type = _media_type(download.content_type)
    name = download.file_name.replace("\\", "/") or unquote(urlsplit(download.url).path)
    name = PurePosixPath(name).name or host_of(download.url)
    by_content = readers.suffix_of("", download.body)
    is_html = media_type in _HTML_TYPES or (
        media_type in _VAGUE_TYPES and _STARTS_AS_HTML.match(download.body[:2000])
    )
    if (is_html and not by_content) or not download.body:
        return ""
    suffix = PurePosixPath(name).suffix.lower()
    if readers.can_read(suffix) and (not by_content or mimetypes.guess_type(name)[0] == media_type):
        return name
    wanted = by_content or (
        "" if media_type == "application/octet-stream" else mimetypes.guess_extension(media_type)
    )
    return name if not wanted or suffix == wanted else f"{name}{wanted}"
