"""This module fetches what a recording needs, with no more trust than its link had."""

from collections.abc import Callable
from http.cookiejar import CookieJar
from typing import IO

import msgspec
from requests.cookies import create_cookie

from kbtray.capture import browser
from kbtray.capture.browser.cookies import Cookie
from kbtray.capture.job_kinds import RecordingOrder
from kbtray.capture.transcripts.recording import LARGEST_SOUND, Transcript
from kbtray.context import Context
from kbtray.core.addresses import entries_for_site, for_storing, host_of
from kbtray.core.errors import KbtrayError, WaitError
from kbtray.core.limits import LARGEST_PAGE
from kbtray.net import http_client
from kbtray.net.reach import Reach

SOUND_SECONDS = 1800


class Access:
    """An Access downloads for one page, and remembers whether any of that came from an intranet."""

    def __init__(self, page: str, trusted_hosts: list[str], cookies: list[Cookie]) -> None:
        self.page, self.trusted_hosts, self.cookies = page, trusted_hosts, cookies
        self.reach = Reach(trusted_hosts)

    def get(self, url: str) -> bytes:
        return self._download(url, LARGEST_PAGE, http_client.FETCH_SECONDS, None)

    def save_sound(self, url: str, file: IO[bytes]) -> None:
        self._download(url, LARGEST_SOUND, SOUND_SECONDS, file)

    def _download(self, url: str, most: int, seconds: float, into: IO[bytes] | None) -> bytes:
        return http_client.download(
            url,
            self.reach,
            limit=lambda _: most,
            headers={"Accept": "*/*"} | http_client.referer(for_storing(self.page), url, is_private=True),
            cookies=jar_of(self.cookies),
            seconds=seconds,
            into=into,
        ).body


def jar_of(cookies: list[Cookie]) -> CookieJar:
    jar = CookieJar()
    for cookie in cookies:
        jar.set_cookie(create_cookie(**msgspec.structs.asdict(cookie)))
    return jar


def with_least_trust(
    context: Context, order: RecordingOrder, fetch: Callable[[Access], Transcript]
) -> Transcript:
    """Fetch as a stranger and, only if that fails, with the user's sign-in, which makes the result private."""
    page, settings = order.recording.page, context.settings
    trusted = [*settings.capture.trusted_hosts, *([host_of(page)] if order.may_reach_private else [])]
    access = Access(page, trusted, [])
    try:
        found = fetch(access)
    except KbtrayError as error:
        if isinstance(error, WaitError) or not (cookies := browser.cookies_for(context, page, order.via)):
            raise
        found = fetch(access := Access(page, trusted, cookies))
    is_declared_open = bool(entries_for_site(page, settings.extension.public_sites))
    is_private = found.is_private or access.reach.was_private or bool(access.cookies)
    return msgspec.structs.replace(found, is_private=is_private and not is_declared_open)
