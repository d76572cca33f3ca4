"""This module takes an address apart for the rule in `one_time.py`, and finds signs that it leads to an article."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote, urlsplit

from kbtray.core import fragments
from kbtray.core.addresses import host_of, without_tracking
from kbtray.core.randomness import is_speakable
from kbtray.links.nested_links import START

# Sites publish things in these sections. What follows one is a title or an id, whatever its words.
_SECTION = re.compile(
    r"docs?|documentation|blogs?|wiki|questions?|tags?|tagged|topics?|articles?|posts?|[prt]|news|help|guides?"
    r"|tutorials?|reference|manual|learn(?:ing)?|developers?|library|packages?|projects?|crates?|category|archives?"
    r"|items?|stor(?:y|ies)|comments|threads?|discussions?|blob|tree|issues|pulls?|commits?|releases|compare|raw|resolve"
    r"|merge_requests|videos?|watch|episodes?|podcasts?|papers?|abs|doi|dictionary|recipes?|products?|books?|courses?"
    r"|tracks?|albums?|playlists?|search|explore|hashtag|kb|faq|reels?|status|publications?|how-?to|essays?"
    r"|sports?|opinion|columns?|features?|(?:19|20)\d\d"
)
_CODE_HOSTS = re.compile(
    r"(?:github|gitlab|gitee|raw\.githubusercontent)\.com|(?:codeberg|bitbucket)\.org|huggingface\.co"
)
_CODE_HOSTS_OWN_PAGES = re.compile(
    r"-|users?|orgs|accounts?|settings|sessions?|login|logout|oauth|password\w*|invite\w*|notifications|api"
)
_MOST_SEGMENTS = 20  # Each is compared with the others, so the middle of a longer path is left out.
_DOI = re.compile(r"10\.\d{4,5}")
_DOWNLOAD = re.compile(r"\.(?:mp[34]|m3u8|zip|gz|rar|7z|png|jpe?g|docx?|xlsx?|pptx?|csv|json)$")
_SUFFIX = re.compile(r"\.[a-z]{2,6}$")


@dataclass(frozen=True)
class LinkParts:
    """LinkParts holds the decoded pieces of an address, from which the rule for secret links judges it."""

    host: str
    path: str  # with any route from the fragment, and without any address nested in it
    segments: list[str]  # without their suffixes, and without the owner and name of a repository
    parameters: list[tuple[str, str]]  # from the query, the path and the fragment, without tracking
    fragment: str
    is_repository: bool

    @property
    def subdomain(self) -> str:
        return self.host.partition(".")[0] if self.host.count(".") > 1 else ""

    @cached_property
    def is_article(self) -> bool:
        """Return whether the path has a headline or a DOI in it. With a section's name, a shorter headline will do."""
        if _DOWNLOAD.search(self.path):
            return False
        fewest_words = 3 if any(map(is_section, self.segments)) else 4
        return any(is_headline(segment, fewest_words) or _DOI.fullmatch(segment) for segment in self.segments)


def parts_of(url: str) -> LinkParts:
    host, parts = host_of(url), urlsplit(url)
    route, _, route_query = parts.fragment.partition("?")
    if not fragments.is_route(parts.fragment):
        route, route_query = "", parts.fragment.replace("?", "&")
    path, *nested = START.split(parts.path + route, maxsplit=1)
    path, _, path_parameters = path.partition(";")
    query = parts.query and not nested and urlsplit(without_tracking(url)).query
    pairs = (pair.partition("=") for pair in f"{query or ''}&{path_parameters}&{route_query}".split("&"))
    parameters = [(unquote(name), unquote(value)) for name, _, value in pairs if value]
    path = unquote(path)
    segments = [_SUFFIX.sub("", segment) for segment in re.split("[/!]", path) if segment]
    del segments[_MOST_SEGMENTS // 2 : -_MOST_SEGMENTS // 2]
    is_repository = bool(
        _CODE_HOSTS.fullmatch(host) and segments and not _CODE_HOSTS_OWN_PAGES.fullmatch(segments[0])
    )
    segments = segments[2:] if is_repository else segments
    return LinkParts(host, path, segments, parameters, parts.fragment, is_repository)


def is_section(segment: str) -> bool:
    """Return whether a segment names a part of a site in which things are published, such as `blog` or `docs`."""
    return bool(_SECTION.fullmatch(segment.lower()))


def is_headline(segment: str, fewest_words: int = 4) -> bool:
    """Return whether a segment is words joined by hyphens, perhaps with an id among them."""
    if segment.count("-") < fewest_words - 1:
        return False
    pieces = segment.split("-")
    words = [piece for piece in pieces if piece.isalpha() and (len(piece) < 3 or is_speakable(piece.lower()))]
    return len(words) >= fewest_words and sum(map(len, words)) >= 2.5 * fewest_words
