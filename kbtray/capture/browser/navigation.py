"""This module decides where a page may lead the browser, when the user did not add its link on purpose."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from kbtray.core.addresses import host_of, server_of
from kbtray.links.one_time import is_account_action, is_secret

_CHALLENGE = re.compile(r"captcha|challenge|turnstile", re.IGNORECASE)
_EMBED = re.compile(r"embed|player|widget", re.IGNORECASE)


def may_open_page(url: str, earlier_pages: Sequence[str]) -> bool:
    """Refuse a secret link, but let a firewall's challenge reload the page with a pass of its own making."""
    is_reload = any(_adds_to(url, page) for page in earlier_pages)
    return not (is_account_action(url) if is_reload else is_secret(url))


def may_open_frame(url: str) -> bool:
    """Refuse a secret link, unless it is a challenge or a player, whose keys the site gives every visitor."""
    place = host_of(url) + urlsplit(url).path
    if _CHALLENGE.search(place):
        return True
    return not (is_account_action(url) if _EMBED.search(place) else is_secret(url))


def _adds_to(url: str, page: str) -> bool:
    """Tell whether the address is that of the page, with the same parameters or more."""
    new, old = urlsplit(url), urlsplit(page)
    is_same_path = (server_of(url), new.path) == (server_of(page), old.path)
    return is_same_path and set(parse_qsl(old.query)) <= set(parse_qsl(new.query))
