"""This module judges web addresses: which of them are the same page, and which lead to a private network."""

import ipaddress
import re
import socket
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from kbtray.core import fragments
from kbtray.core.search_domains import search_domains

_TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_hs(enc|mi)|pk_(campaign|kwd|source|medium)|mtm_.*|share_(source|medium|plat|tag|from|times|token)"
    r"|(fb|g|d|ms|y|tw|tt)clid|[gw]braid|igshid|mkt_tok|_ga|_gl|ref_src|ref_url|spm|scm|spm_id_from|vd_source"
    r"|isappinstalled|hms[rp]|hmpl|hmcu|hmkw|hmci|wt\.mc_id|depth_1-utm_.*",
    re.IGNORECASE,
)
# `from` and `ref` often choose content, such as a page of results or a branch, so they go by value.
_TRACKING_PAIR = re.compile(
    r"from=(timeline|singlemessage|groupmessage|share|wechat|weibo|rss|copylink|from_copylink)"
    r"|(ref|source)=(rss|twitter|newsletter|hackernews|producthunt|share)|ref=[\w.-]+\.(com|org|net|io)"
)


@dataclass(frozen=True)
class _SharedPages:
    """The links to these pages carry many parameters about the sharer, so only the few named here are kept."""

    pattern: str  # It matches the start of the host and path, after any subdomain.
    content: Collection[str] = ()  # These choose what the page shows.
    moment: Collection[str] = ()  # These choose a time in a video. They are kept, but do not change the id.


_SHARED_PAGES = (
    _SharedPages(
        r"mp\.weixin\.qq\.com/s/",
        {"__biz", "mid", "idx", "sn", "chksm", "src", "timestamp", "ver", "signature", "tempkey"},
    ),
    _SharedPages(r"bilibili\.com/video/", {"p"}, moment={"t"}),
    _SharedPages(r"youtube\.com/watch/", {"v"}, moment={"t", "start"}),
    _SharedPages(r"youtu\.be/", moment={"t", "start"}),
    _SharedPages(r"blog\.csdn\.net/(?:[^/]+/)?article/details/"),
    _SharedPages(r"blog\.csdn\.net/", {"type", "page", "year", "month", "orderby"}),
    _SharedPages(r"juejin\.cn/post/"),
    _SharedPages(r"zhihu\.com/question/", {"page"}),
    _SharedPages(r"zhuanlan\.zhihu\.com/p/"),
    _SharedPages(r"xiaohongshu\.com/search_result/$", {"keyword"}),
    _SharedPages(r"xiaohongshu\.com/explore/$", {"channel_id"}),
    _SharedPages(
        r"xiaohongshu\.com/(?:$|(?:explore|discovery|search_result|user|board)/|.*/[0-9a-f]{24}/$)",
        {"xsec_token", "xsec_source"},
    ),
    _SharedPages(r"(?:x|twitter)\.com/(?:search|explore|hashtag)/", {"q", "f"}),
    _SharedPages(r"(?:x|twitter)\.com/(?!(?:intent|share|account|oauth2?|i/(?:flow|redirect|oauth2|grok))/)"),
)
_SHARED_PAGE = re.compile(rf"(?:[^/]*\.)??(?:{'|'.join(f'({pages.pattern})' for pages in _SHARED_PAGES)})")
# These are needed to fetch the page, but differ for each reader, so they do not change the id.
_ADMISSION_PARAMETERS = {"xsec_token", "xsec_source", "chksm"}
_PRIVATE_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".localdomain")
# Proxies that answer DNS with made-up addresses take them from here.
_FAKE_IP_RANGE = ipaddress.ip_network("198.18.0.0/15")
# Those that also make up IPv6 addresses use one of these ranges, which real networks may use as well.
_FAKE_IPV6_RANGES = tuple(map(ipaddress.ip_network, ("fdfe:dcba:9876::/64", "fc00::/18", "2001:2::/48")))
# On a network with only IPv6, a gateway passes these on to the IPv4 address in their last four bytes.
_NAT64_RANGE = ipaddress.ip_network("64:ff9b::/96")


@lru_cache(maxsize=128)
def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        server = urlsplit(f"//{parts.netloc.rpartition('@')[2]}")  # It is stored without any password.
        return parts.scheme in ("http", "https") and bool(server.hostname) and server.port != 0
    except ValueError:
        return False


@lru_cache(maxsize=128)
def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").rstrip(".") if is_web_address(url) else ""


def site_of(url: str) -> str:
    """Return the host as people say it, without `www.`."""
    return host_of(url).removeprefix("www.")


def server_of(url: str) -> str:
    """Return the host with its port, which is what limits and pauses apply to."""
    return urlsplit(without_credentials(url)).netloc.lower()


def service_of(url: str) -> str:
    """Return the scheme, host and port, which is what a secret is tied to. Anything but a web address has none."""
    return f"{urlsplit(url).scheme}://{server_of(url)}" if is_web_address(url) else ""


def is_listed(url: str, entries: Iterable[str]) -> bool:
    """Return whether an entry such as `example.com`, `example.com:8080` or `example.com/path` covers the address."""
    return bool(covering_entries(url, entries))


def covering_entries(url: str, entries: Iterable[str]) -> list[str]:
    """Return the entries that cover the address. An entry covers its subdomains too."""
    by_server = _by_server(tuple(entries))
    if not by_server or not (host := host_of(url)):
        return []
    servers = {server_of(url)}
    while host:
        servers.add(host)
        host = host.partition(".")[2]
    path = f"{urlsplit(url).path}/"
    return [entry for server in servers for entry, top in by_server.get(server, ()) if path.startswith(top)]


def entries_for_site(url: str, entries: Iterable[str]) -> list[str]:
    """Return the entries that cover the address and name its very site, since `mail.qq.com` is not `qq.com`."""
    covering = covering_entries(url, entries)
    return [
        entry for entry in covering if site_of(f"http://{entry.strip().split('://')[-1]}") == site_of(url)
    ]


def without_tracking(url: str) -> str:
    """Return the address to fetch. Tracking is removed, and what remains is left exactly as it was written."""
    parts, page = urlsplit(url), _page_of(url)
    shared = _shared_pages(page)

    def is_wanted(pair: str) -> bool:
        name = pair.partition("=")[0]
        return name in shared.content or name in shared.moment if shared else not _is_tracking(pair)

    def kept(query: str) -> str:
        return "&".join(pair for pair in query.split("&") if pair and is_wanted(pair))

    if fragments.is_route(parts.fragment):
        route, _, route_query = parts.fragment.partition("?")
        route = "?".join(filter(None, [route, kept(route_query)]))
        fragment = route if fragments.is_route(route) else ""
    else:
        fragment = parts.fragment and fragments.worth_keeping(page, parts.fragment, _is_tracking)
    return parts._replace(query=kept(parts.query), fragment=fragment).geturl()


def has_key_fragment(url: str) -> bool:
    """Return whether the part after `#` is a key that decrypts the content or gives access to it."""
    return is_web_address(url) and fragments.is_key(_page_of(url), urlsplit(without_tracking(url)).fragment)


def for_storing(url: str) -> str:
    """Return the address to write into a note, which has no tracking and no password."""
    return without_credentials(without_tracking(url))


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() if "@" in parts.netloc else url


def normalised(url: str) -> str:
    """Return a form that is equal for addresses which differ only in spelling.

    Ids are made from it, so any change to it needs a migration.
    """
    parts, page = urlsplit(without_tracking(url)), _page_of(url)
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    shared = _shared_pages(page)
    left_out = {*_ADMISSION_PARAMETERS, *(shared.moment if shared else ())}
    pairs = parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace")
    query = urlencode(sorted((p for p in pairs if p[0] not in left_out), key=lambda p: p[0]))
    fragment = parts.fragment and fragments.content_part(page, parts.fragment)
    return f"{site_of(url)}{port}{_decoded(parts.path).rstrip('/')}?{query}#{_decoded(fragment)}"


def is_intranet(url: str, trusted_hosts: Iterable[str]) -> bool:
    """Return whether the host is private, trusted, or under one of this computer's DNS search domains.

    The name alone decides, since a look-up would tell the provider's DNS what a proxy's user saves.
    """
    if not (host := host_of(url)):
        return False
    return is_private_host(host) or is_listed(url, trusted_hosts) or is_listed(url, search_domains())


def is_private_host(host: str) -> bool:
    """Return whether a host is on a private network, going by its name or number alone and without asking DNS."""
    try:
        # inet_aton also reads the spellings 127.1 and 0x7f000001.
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return "." not in host or host.endswith(_PRIVATE_SUFFIXES)
    if getattr(address, "ipv4_mapped", None) or address in _NAT64_RANGE:
        address = ipaddress.ip_address(address.packed[-4:])
    is_special = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    return is_special or not (address.is_global or address in _FAKE_IP_RANGE)


def private_answers(host: str, answers: Collection[str]) -> set[str]:
    """Return the private ones among DNS's answers for a host. A fake IP says nothing, so the name then decides."""
    addresses = {answer: ipaddress.ip_address(answer) for answer in answers}
    is_faked = any(address in _FAKE_IP_RANGE for address in addresses.values())
    fake_ranges = (_FAKE_IP_RANGE, *_FAKE_IPV6_RANGES) if is_faked else ()
    return {
        answer
        for answer, address in addresses.items()
        if is_private_host(host if any(address in fakes for fakes in fake_ranges) else answer)
    }


@lru_cache(maxsize=256)
def _by_server(entries: tuple[str, ...]) -> dict[str, list[tuple[str, str]]]:
    """File each entry, with the path that it covers, under its host, or its host and port."""
    filed: dict[str, list[tuple[str, str]]] = {}
    for entry in entries:
        server, _, path = entry.strip().split("://")[-1].removeprefix("*.").partition("/")
        server = server.lower()
        if server:
            name = server.strip("[]") if server.endswith("]") else server
            filed.setdefault(name, []).append((entry, f"/{path}".rstrip("/") + "/"))
    return filed


def _page_of(url: str) -> str:
    return host_of(url) + urlsplit(url).path


def _shared_pages(page: str) -> _SharedPages | None:
    match = _SHARED_PAGE.match(page.rstrip("/") + "/")
    return _SHARED_PAGES[match.lastindex - 1] if match and match.lastindex else None


def _is_tracking(pair: str) -> bool:
    return bool(_TRACKING.fullmatch(pair.partition("=")[0]) or _TRACKING_PAIR.fullmatch(pair))


def _decoded(text: str) -> str:
    """Decode percent escapes. An encoded slash stays distinct from a slash, and so do bytes that are not UTF-8."""
    return unquote(re.sub("%2f", "%252F", text, flags=re.IGNORECASE), errors="backslashreplace")
