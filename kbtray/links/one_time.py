"""This module decides which links must not be fetched unasked.

A visit could use such a link up, act in the user's name, or show a secret. This is the one rule for a copied link,
for each redirect after it, and for the addresses nested in them. It goes by the shape of an address, so it is
sometimes wrong in either direction.
"""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from kbtray.core.addresses import is_web_address
from kbtray.links.account_steps import is_account_step, is_personal_page
from kbtray.links.link_parts import LinkParts, parts_of
from kbtray.links.nested_links import nested_links
from kbtray.links.secret_parameters import KNOWN_KEY, has_secret_parameter

_DEEPEST = 4
_MOST_NESTED = 20


def _places(*patterns: str) -> re.Pattern[str]:
    """Make a pattern for the start of a host and path, after any subdomain."""
    return re.compile(rf"(?:[^/]*\.)??(?:{'|'.join(patterns)})")


# These services' invitations, hooks and one-time notes have no telling word in their addresses.
_SECRET_PLACES = _places(
    r"(?:discord\.gg|chat\.whatsapp\.com|(?:join|hooks)\.slack\.com|signal\.group|qm\.qq\.com)/",
    r"slack\.com/z-app-|list-manage\.com/(?:profile|vcard)|(?:hc-ping\.com|webhook\.site|smee\.io)/\w",
    r"github\.com/[^/]+/[^/]+/invitations?$",
    r"(?:t|telegram)\.me/(?:joinchat|\+)|line\.me/(?:R/)?ti/g",
    r"open\.(?:feishu\.cn|larksuite\.com)/open-apis/",
    r"(?:api\.telegram\.org|accounts\.google\.com|login\.microsoftonline\.com)(?:/|$)",
    r"(?:onetimesecret\.com/secret|privnote\.com|send\.bitwarden\.com|share\.1password\.com|pwpush\.com/p)(?:/|$)",
)
# Ordinary articles are at these places, or pass through them to give a visitor a cookie.
_PUBLIC_PLACES = _places(
    r"mp\.weixin\.qq\.com/s(?:/|$)",
    r"chatgpt\.com/[gs]/",
    r"idp\.(?:nature|springer)\.com/(?:authorize|transit)$",
    r"passport\.weibo\.c(?:om|n)/visitor/",
    r"(?:consent|guce)\.[^/]+/",
    r"[^/.]+/(?:cdn-cgi/(?:challenge-platform|l/chk_)|\.within\.website/)",
)
# ASP.NET and cPanel put a session in the path.
_SESSION_IN_PATH = re.compile(r"/\((?:[A-Z]\(\w*\))*?[SF]\([\w-]{20}|^/cpsess\d{10}/")


def is_secret(url: str) -> bool:
    """Return whether the link, or an address nested in it, is one-time, signed, personal or bears a password."""
    return any(map(_is_secret_itself, _with_nested(url)))


def is_account_action(url: str) -> bool:
    """Return whether it leads to a sign-in, reset, invitation or other step in an account. Any such link is secret."""
    links = map(parts_of, _with_nested(url))
    return any(not _is_public(link) and _is_account_action(link) for link in links)


def _with_nested(url: str) -> Iterator[str]:
    level = [url] if is_web_address(url) else []
    for _ in range(_DEEPEST):
        yield from level
        level = [inner for outer in level for inner in nested_links(outer)][:_MOST_NESTED]
    yield from level


def _is_secret_itself(url: str) -> bool:
    if "@" in urlsplit(url).netloc:
        return True
    link = parts_of(url)
    return not _is_public(link) and (
        has_secret_parameter(link)
        or _is_account_action(link)
        or is_personal_page(link)
        or bool(KNOWN_KEY.search(link.path) or _SESSION_IN_PATH.search(link.path))
    )


def _is_public(link: LinkParts) -> bool:
    return bool(_PUBLIC_PLACES.match(link.host + link.path))


def _is_account_action(link: LinkParts) -> bool:
    return bool(_SECRET_PLACES.match(link.host + link.path)) or is_account_step(link)
