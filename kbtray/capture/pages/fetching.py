"""This module gets a link's content, with a plain fetch first and with the browser when that is not enough."""

import logging
import re
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from kbtray.capture import browser
from kbtray.capture.captures import Capture
from kbtray.capture.copied_links import Verdict, judge
from kbtray.capture.extraction import extract
from kbtray.capture.extraction.article import NOTICES, Article, ChallengeError, SignInError
from kbtray.capture.pages.content_types import file_name_of, size_limit
from kbtray.capture.pages.fetch_errors import OneTimeLinkError, SecretRedirectError
from kbtray.capture.pages.redirects import asked_for, names_same_article
from kbtray.capture.pages.stored_pages import StoredPage
from kbtray.context import Context
from kbtray.core.addresses import host_of, site_of, without_credentials, without_tracking
from kbtray.core.errors import ErrorCode, KbtrayError, PrivateAddressError, WaitError
from kbtray.core.i18n import tr
from kbtray.core.limits import LimitError
from kbtray.links.one_time import is_secret
from kbtray.net import http_client
from kbtray.net.reach import Reach
from kbtray.privacy import is_private_link
from kbtray.settings import Settings
from kbtray.vault import origins

log = logging.getLogger(__name__)

_TOO_LITTLE = 120
# Sites give these answers to a client that has not run their JavaScript. One Chinese firewall gives 521.
_CHALLENGE_STATUSES = (
    HTTPStatus.FORBIDDEN,
    HTTPStatus.PRECONDITION_FAILED,
    HTTPStatus.SERVICE_UNAVAILABLE,
    521,
)
# To a stranger, some sites say that a members' page does not exist.
_MEMBERS_ONLY_STATUSES = (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND)
_CAN_CHANGE = re.compile(rb"(?i)<script|onload\s*=|http-equiv=.?refresh")


@dataclass(frozen=True)
class Fetched:
    """A Fetched is what fetching a link gave: an article, a file or an error.

    The page comes with the error if only the extraction failed.
    """

    page: StoredPage | None = None
    article: Article | None = None
    file_name: str = ""
    error: KbtrayError | None = None
    images: dict[str, str] = field(default_factory=dict)  # those that only the browser could get
    route: list[str] = field(default_factory=list)  # the link, and each address that it led to
    is_private: bool = False  # known even if the fetch failed


def fetch(context: Context, capture: Capture) -> Fetched:
    """Get the link's content. This changes nothing on this computer, so it may be abandoned."""
    settings = context.settings
    reach = origins.reach_of(capture.via, settings)
    plain = _fetch_plainly(capture, reach, settings)
    if plain.file_name or not settings.capture.use_browser:
        return plain
    signed_in = browser.is_signed_in(context, plain.route, capture.via)
    was_led_away = not names_same_article(asked_for(plain.route), plain.route[-1])
    # "Fetch again" is how the user gets past a teaser that looks like a whole article.
    if not (_browser_may_help(plain, signed_in) or (signed_in and (capture.is_again or was_led_away))):
        return plain
    is_named_private = reach.on_purpose and reach.was_private
    try:
        shown = browser.render(
            context, plain.route[0], capture.via, signed_in=signed_in, is_named_private=is_named_private
        )
    except WaitError:
        raise
    except KbtrayError as error:
        log.warning("The browser failed (%s), so the plain fetch stands", type(error).__name__)
        return plain
    rendered = Fetched()
    if shown.html:
        url = without_credentials(shown.url)
        is_private = plain.is_private or signed_in or shown.was_private or is_private_link(url, settings)
        page = StoredPage(url, "text/html; charset=utf-8", shown.html.encode(), is_private, is_named_private)
        route = [*plain.route[: plain.route.index(asked_for(plain.route)) + 1], url]
        rendered = replace(_extracted(page), images=shown.images, route=route, is_private=is_private)
        if signed_in and was_led_away and rendered.article and _is_enough(rendered.article):
            return rendered
    if shown.led_to_sign_in and not (rendered.article and _is_enough(rendered.article)):
        rendered = Fetched(error=SecretRedirectError(), is_private=plain.is_private)
    return _better(plain, rendered)


def _fetch_plainly(capture: Capture, reach: Reach, settings: Settings) -> Fetched:
    route, origin = [without_tracking(capture.url)], origins.origin_of(capture.via)

    def check_redirect(url: str) -> None:
        """Judge each address on the way as the link itself was judged."""
        route.append(url)
        if not origin.is_on_purpose and is_secret(url):
            raise SecretRedirectError
        if origin.is_unasked and judge(url, settings) in (Verdict.IGNORED, Verdict.IGNORED_BY_DEFAULT):
            message = tr("The link leads to {site}, which is an ignored site.", site=site_of(url))
            raise OneTimeLinkError(message)

    def is_private() -> bool:
        return reach.was_private or any(is_private_link(url, settings) for url in [capture.url, *route])

    try:
        download = http_client.download(route[0], reach, limit=size_limit, check_redirect=check_redirect)
    except PrivateAddressError as error:
        if host_of(route[-1]) != host_of(route[0]):
            error.code = ErrorCode.PRIVATE_REDIRECT
        return Fetched(error=error, route=route, is_private=True)
    except KbtrayError as error:
        return Fetched(error=error, route=route, is_private=is_private())
    is_named_private = reach.on_purpose and reach.was_private
    page = StoredPage(download.url, download.content_type, download.body, is_private(), is_named_private)
    name = file_name_of(page.url, page.content_type, page.body, download.file_name)
    fetched = Fetched(page, file_name=name) if name else _extracted(page)
    return replace(fetched, route=route, is_private=page.is_private)


def _extracted(page: StoredPage) -> Fetched:
    try:
        return Fetched(page, extract(page.body, page.url, page.content_type))
    except LimitError as error:
        return Fetched(error=error)
    except KbtrayError as error:
        return Fetched(page, error=error)


def _browser_may_help(plain: Fetched, signed_in: bool) -> bool:
    if plain.article and plain.page:
        # An item that looks whole is not sent to review, so its scripts get the chance to show otherwise.
        is_in_doubt = plain.article.is_whole_item or not _is_enough(plain.article)
        return is_in_doubt and (signed_in or bool(_CAN_CHANGE.search(plain.page.body)))
    if isinstance(plain.error, http_client.StatusError | http_client.BusyError):
        status = plain.error.status
        return status in _CHALLENGE_STATUSES or (signed_in and status in _MEMBERS_ONLY_STATUSES)
    if isinstance(plain.error, SignInError | SecretRedirectError):
        return signed_in or not is_secret(plain.route[-1])
    return isinstance(plain.error, NOTICES if signed_in else ChallengeError)


def _better(plain: Fetched, rendered: Fetched) -> Fetched:
    if not rendered.article:
        # A page that is empty without its scripts may prove to be a notice.
        is_notice = isinstance(rendered.error, (*NOTICES, OneTimeLinkError))
        return rendered if is_notice and plain.article and not _is_enough(plain.article) else plain
    if plain.article:
        is_longer = rendered.article.content_length > plain.article.content_length
        proves_whole = rendered.article.short_by_nature and not plain.article.short_by_nature
        # A script may have put a paywall below what looked like a whole item.
        proves_cut = plain.article.is_whole_item and rendered.article.markdown == plain.article.markdown
        return rendered if is_longer or proves_whole or proves_cut else plain
    was_let_in = plain.page is None and rendered.article.content_length > 0
    return rendered if was_let_in or _is_enough(rendered.article) else plain


def _is_enough(article: Article) -> bool:
    return article.short_by_nature or article.content_length >= _TOO_LITTLE
