"""This module decides which links the entries of `capture.ignored_hosts` cover.

An entry that the user added covers all its subdomains. A built-in one covers only the service that it stands for,
since the same domain often has a blog, documentation and help pages. The setting holds both kinds in one list.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import urlsplit

from kbtray.core.addresses import covering_entries, host_of, is_listed
from kbtray.settings.capture import CaptureSettings

_SERVICE_SUBDOMAIN = re.compile(
    r"www?\d*|m|h5|wap|mobile|web|app|[a-z]{1,2}|(?:us|eu)\d+\w*|meet\w*|html|lite|start|safe|noai"
    r"|n?p?item|detail|product|goods|(?:shop|store|mall)\d*|list|search|cart|buy|order|trade|(?:wx|wap)?pay|cashier"
    r"|market|sale|pro(?:dev)?|coupon|uland|click|world|chaoshi|pages|(?:web|w)?mail"
)
# Companies and shops have subdomains of their own, which only the path tells from a blog's.
_SERVICE_PATH = re.compile(
    r"/(?:j|s|w|wc|my|meet|join|rec|meeting|webinar|wbxmjs|webappng|recordingservice|shop|offer)/"
    r"|/(?:[\w-]+/)?(?:j\.php|(?:item|search|category)\.htm)"
)
_READING = re.compile(
    r"\b(?:blogs?|help|helpcenter|support|docs?|developers?|learn|guides?|news|newsroom|press|about|articles?"
    r"|resources|stories|insights|research|engineering|legal|privacy|cshelp|sellercenter)\b"
)


def is_ignored_by_user(url: str, entries: Sequence[str]) -> bool:
    own, _ = _own_and_built_in(tuple(entries))
    return is_listed(url, own)


def is_ignored_by_default(url: str, entries: Sequence[str]) -> bool:
    _, built_in = _own_and_built_in(tuple(entries))
    return any(_is_service(url, entry) for entry in covering_entries(url, built_in))


@lru_cache(maxsize=4)
def _own_and_built_in(entries: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the user's own entries, and the built-in ones. One that is listed twice was also added by the user."""
    defaults, counts = set(CaptureSettings().ignored_hosts), Counter(entries)
    built_in = tuple(entry for entry in entries if entry in defaults and counts[entry] == 1)
    if len(built_in) < len(defaults) / 2:
        return entries, ()  # The user has written the list afresh.
    return tuple(entry for entry in entries if entry not in built_in), built_in


def _is_service(url: str, entry: str) -> bool:
    """Return whether the link leads to the service that a built-in entry stands for, rather than to its articles."""
    domain, _, entry_path = entry.partition("/")
    subdomains = host_of(url).removesuffix(domain).split(".")[:-1]
    path = urlsplit(url).path
    if _READING.search(" ".join(subdomains)) or (not entry_path and _is_for_reading(path)):
        return False
    is_service_host = not subdomains or any(map(_SERVICE_SUBDOMAIN.fullmatch, subdomains))
    return is_service_host or bool(_SERVICE_PATH.match(path))


def _is_for_reading(path: str) -> bool:
    """Return whether the path leads to a blog, help pages or the like.

    Only the first few segments count: a language may come first, and a product's name further on may hold any word.
    """
    segments = path.split("/")[1:4]
    return any(_READING.fullmatch(segment) or "help-pages" in segment for segment in segments)
