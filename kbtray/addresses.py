"""Web addresses: which are the same page, and which hosts are private."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

_TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_hs(enc|mi)|pk_(campaign|kwd|source|medium)|mtm_.*|share_(source|medium|plat|tag|from|times|token)"
    r"|(fb|g|d|ms|y|tw|tt)clid|[gw]braid|igshid|mkt_tok|_ga|_gl|ref_src|ref_url|spm|scm|spm_id_from|vd_source"
    r"|isappinstalled|hms[rp]|hmpl|hmcu|hmkw|hmci|wt\.mc_id|depth_1-utm_.*",
    re.IGNORECASE,
)
# `from` and `ref` often choose content, such as a page of results or a branch, so they go by value.
_TRACKING_PAIR = re.compile(
    r"from=(timeline|singlemessage|groupmessage|share|wechat|weibo|rss|copylink|from_copylink)"
    r"|(ref|source)=(rss|twitter|newsletter|hackernews|producthunt|share|[\w.-]+\.(com|org|net|io))"
)
# Sites whose links carry many parameters about the sharer, and the few that choose the content.
_CONTENT_PARAMETERS = {
    "mp.weixin.qq.com/s": {"__biz", "mid", "idx", "sn", "chksm", "src", "timestamp", "ver", "signature"},
    "bilibili.com/video": {"p"},
    "youtube.com/watch": {"v"},
    "youtu.be": set(),
    "blog.csdn.net": set(),
    "juejin.cn/post": set(),
    "zhihu.com/question": set(),
    "zhuanlan.zhihu.com/p": set(),
    "xiaohongshu.com": {"xsec_token", "xsec_source"},
    "x.com": set(),
    "twitter.com": set(),
}
# Needed to fetch the page, but different for each reader.
_ADMISSION_PARAMETERS = {"xsec_token", "xsec_source", "chksm"}
_PRIVATE_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".localdomain")
# Proxies that answer DNS with made-up addresses take them from here.
_FAKE_IP_RANGE = ipaddress.ip_network("198.18.0.0/15")
# On a network with only IPv6, a gateway passes these on to the IPv4 address in their last four bytes.
_NAT64_RANGE = ipaddress.ip_network("64:ff9b::/96")


def is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").rstrip(".") if is_web_address(url) else ""


def site_of(url: str) -> str:
    """The host as people say it."""
    return host_of(url).removeprefix("www.")


def server_of(url: str) -> str:
    """Host and port: what limits and pauses apply to."""
    return urlsplit(without_credentials(url)).netloc.lower()


def is_listed(url: str, entries: Iterable[str]) -> bool:
    """Whether an entry such as `example.com`, `example.com:8080` or `example.com/path` covers the address."""
    if not (host := host_of(url)):
        return False
    parts = urlsplit(url)
    for entry in entries:
        server, _, path = entry.strip().split("://")[-1].removeprefix("*.").partition("/")
        server = server.lower()
        on_host = f".{host}".endswith(f".{server.strip('[]')}") or server_of(url) == server
        if server and on_host and f"{parts.path}/".startswith(f"/{path}".rstrip("/") + "/"):
            return True
    return False


def without_tracking(url: str) -> str:
    """The address to fetch. What remains is left exactly as it was written."""
    parts = urlsplit(url)
    wanted = next((names for site, names in _CONTENT_PARAMETERS.items() if is_listed(url, [site])), None)

    def kept(query: str) -> str:
        pairs = [(pair.partition("=")[0], pair) for pair in query.split("&") if pair]
        if wanted is not None:
            return "&".join(pair for name, pair in pairs if name in wanted)
        return "&".join(
            p for name, p in pairs if not (_TRACKING.fullmatch(name) or _TRACKING_PAIR.fullmatch(p))
        )

    route, _, route_query = parts.fragment.partition("?")
    is_route = route.startswith(("/", "!")) and bool(route.strip("/!") or route_query)
    fragment = "?".join(filter(None, [route, kept(route_query)])) if is_route else ""
    return parts._replace(query=kept(parts.query), fragment=fragment).geturl()


def for_storing(url: str) -> str:
    return without_credentials(without_tracking(url))


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl() if "@" in parts.netloc else url


def normalised(url: str) -> str:
    """Equal for addresses that differ only in spelling. Ids are made from it, so a change needs a migration."""
    parts = urlsplit(without_tracking(url))
    port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    pairs = parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace")
    query = urlencode(sorted((p for p in pairs if p[0] not in _ADMISSION_PARAMETERS), key=lambda p: p[0]))
    return f"{site_of(url)}{port}{_decoded(parts.path).rstrip('/')}?{query}#{_decoded(parts.fragment)}"


def is_private_host(host: str) -> bool:
    """Judged from the name or number alone, without asking DNS."""
    try:
        # inet_aton also reads the spellings 127.1 and 0x7f000001.
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return "." not in host or host.endswith(_PRIVATE_SUFFIXES)
    if getattr(address, "ipv4_mapped", None) or address in _NAT64_RANGE:
        address = ipaddress.ip_address(address.packed[-4:])
    is_special = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    return is_special or not (address.is_global or address in _FAKE_IP_RANGE)


def is_private_destination(host: str, address: str) -> bool:
    """For a host that DNS has answered with this address. A fake IP says nothing, so the name decides."""
    return is_private_host(host if ipaddress.ip_address(address) in _FAKE_IP_RANGE else address)


def _decoded(text: str) -> str:
    # An encoded slash is not a slash, and bytes that are not UTF-8 must stay distinct.
    return unquote(re.sub("%2f", "%252F", text, flags=re.IGNORECASE), errors="backslashreplace")
