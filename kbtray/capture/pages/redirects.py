"""This module judges what a redirect means, from its addresses alone."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from kbtray.core.addresses import for_storing, host_of, is_listed, is_web_address, site_of
from kbtray.vault.identity import likeness_key

_SHORTENERS = (
    *("bit.ly", "t.co", "tinyurl.com", "goo.gl", "ow.ly", "buff.ly", "lnkd.in", "dlvr.it", "rebrand.ly"),
    *("shorturl.at", "trib.al", "apple.news", "flip.it", "redd.it", "youtu.be", "doi.org", "t.cn", "url.cn"),
    *("b23.tv", "xhslink.com", "v.douyin.com", "v.kuaishou.com", "163cn.tv", "dw4.co", "m.toutiao.com/is"),
    *("feedproxy.google.com", "list-manage.com/track", "ct.sendgrid.net", "substack.com/redirect"),
)
_WRAPPER_NAMES = ("url", "u", "q", "target", "to", "link", "dest", "redirect")
_CLICK_COUNTER = re.compile(r"(?:clicks?|links?|track(?:ing)?|trk|url\d+)\.")
_SHORTENER_NAME = re.compile(r"(?:[st]|url|short|sho|bit|tiny|lnk)\..*")
_TINY_HOST = re.compile(r"\w{1,5}\.[a-z]{2}|(?:go|[ru])\..*")
_CODE = re.compile(r"(/(?:s|go|short))?/([A-Za-z0-9]{1,12})/?")
_RANDOM_CODE = re.compile(r"(?=.{5})(?:(?=.*[a-z].*[A-Z])(?=.*(?:\d|[A-Z]{2}))|(?:.*\d[a-z]){2})")
_ARTICLE_NAME = re.compile(r"\d{3}|\w[-_]\w")
_LANGUAGE = r"(?:/[a-z]{2}(?:[-_][a-z]{2,4})?)?"
_HOME_PAGE = re.compile(rf"(?i){_LANGUAGE}(?:/(?:index|default|home|blog|explore)(?:\.\w+)?)?/*")
_WALL_PAGE = re.compile(
    rf"(?i){_LANGUAGE}(?:/(?:accounts?|users?|auth|errors?|pages?))?"
    r"/(?:404|error|(?:page-?)?not-?found|subscribe|subscription|paywall|log-?in|sign[-_]?(?:in|up)|register"
    r"|consent|captcha|blocked|unavailable|maintenance)(?:\.\w+|/)?"
    rf"|{_LANGUAGE}/(?:paywall|gate|subscribe)/.*"
)


def is_forwarder(url: str) -> bool:
    """Say whether the link exists only to lead to another: a short link, a click counter or a wrapper."""
    parts = urlsplit(url)
    if is_listed(url, _SHORTENERS):
        return True
    if _CLICK_COUNTER.match(host_of(url)) and (parts.query or re.search(r"[A-Za-z0-9]{16}", parts.path)):
        return True
    if any(name in _WRAPPER_NAMES and is_web_address(value) for name, value in parse_qsl(parts.query)):
        return not is_wall_page(url)  # A wall's address also holds another: the one to return to.
    if not (path := _CODE.fullmatch(parts.path)):
        return False
    prefix, code = path.groups()
    if prefix or _SHORTENER_NAME.fullmatch(site_of(url)) or _RANDOM_CODE.match(code):
        return True
    return bool(_TINY_HOST.fullmatch(site_of(url)) and re.search("[A-Z]", code[1:]))


def asked_for(route: Sequence[str]) -> str:
    """Return the address that was meant, among those that one link led through."""
    return next((url for url in route if not is_forwarder(url)), route[-1])


def landing_of(route: Sequence[str]) -> str:
    """Return where a link ended, less the parameters that record where it came from, and with its fragment."""
    first, last = urlsplit(for_storing(route[0])), urlsplit(for_storing(route[-1]))
    asked = urlsplit(asked_for(route[:-1] or route))
    own_path, own_pairs = unquote(asked.path).strip("/"), parse_qsl(asked.query, keep_blank_values=True)
    traces = [trace for trace in (f"/{own_path}", asked.hostname or "") if len(trace) > 1]
    pairs = parse_qsl(last.query, keep_blank_values=True)
    kept = [pair for pair in pairs if pair in own_pairs or not any(trace in pair[1] for trace in traces)]
    query = last.query if kept == pairs else urlencode(kept)
    return last._replace(query=query, fragment=last.fragment or first.fragment).geturl()


def names_same_article(first: str, second: str) -> bool:
    """Say whether the second address is the first respelt or moved: it keeps the path, or the article's own name."""
    if likeness_key(first) == likeness_key(second):
        return True
    one, other = urlsplit(for_storing(first)), urlsplit(for_storing(second))
    if one.fragment != other.fragment or not set(parse_qsl(one.query)) <= set(parse_qsl(other.query)):
        return False
    own, others = _segments(one.path), _segments(other.path)
    if own == others and site_of(first) == site_of(second):
        return not is_home_page(first)
    return bool(own) and own[-1] in others and bool(_ARTICLE_NAME.search(own[-1]))


def looks_like_an_article(url: str) -> bool:
    """Say whether the address names one article, by a number or several words, and not just a part of a site."""
    parts = urlsplit(url)
    return bool(re.search(r"\d{3}|\w[-_]\w+[-_]\w", unquote(f"{parts.path}?{parts.query}"))) or any(
        map(_ARTICLE_NAME.search, _segments(parts.path)[1:])
    )


def is_home_page(url: str) -> bool:
    parts = urlsplit(for_storing(url))
    return bool(_HOME_PAGE.fullmatch(parts.path)) and not (parts.query or parts.fragment)


def is_wall_page(url: str) -> bool:
    """Say whether this is where sites send the readers whom they turn away."""
    return bool(_WALL_PAGE.fullmatch(urlsplit(url).path))


def _segments(path: str) -> list[str]:
    return [re.sub(r"\.[a-z]{2,5}$", "", segment) for segment in unquote(path).lower().split("/") if segment]
