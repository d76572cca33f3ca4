"""This module decides whether the part of an address after `#` chooses the content, or only names a place in it.

In this file, `page` is the host and path of the address, such as `example.com/a/1`.
"""

import re
from collections.abc import Callable

from kbtray.core.randomness import is_speakable, random_length

_PAIR = re.compile(r"[\w.:\[\]-]{1,40}=[^=]", re.ASCII)
_TRACKING_PAIR = re.compile(
    r"(?:xt(?:or|ref|s)|echobox|ref|referr?er|via|cmp|(?:cmp|mb|nc|oc|int?c|link|camp)_?id|ito|ftag|campaign"
    r"|(?:at|ns|pk|wt)[_.]\w+|gs[c.][\w.]+|amp_\w+|aoh|ampshare|csi|_|:\w+)=.*"
    r"|(?:source|src|from)=[a-z_-]*",
    re.IGNORECASE,
)
_PLACE_PAIR = re.compile(
    r"(?:page|pg|slide|line|l|start|time)=[\d,:-]+|t=(?:npt:)?[\d.,:hms]+|slide=id\..*|view=fit.*"
    r"|(?:zoom|nameddest|pagemode|toolbar|navpanes|scrollbar|xywh|heading|bookmark|anchor|section|range"
    r"|scroll(?:to)?|comment(?:_?id)?|highlight|cell|lines)=.*",
    re.IGNORECASE,
)
# A sign-in hands these to the page's script. They choose nothing, and are not to be stored.
_SIGN_IN_ANSWER = re.compile(r"(?:^|[?&])(?:(?:access|id|refresh)_token|session_state)=")
_KEY_PAIR = re.compile(
    r"(?:k|pw|pwd|[\w-]{0,20}(?:key|secret|token|password))=.{8,}|\w+=[\w-]+,(?=.*[A-Z])[\w-]{20,}",
    re.IGNORECASE,
)
# These are the routes of CryptPad, of Bitwarden Send, of Yopass and of MEGA's older links.
_KEY_ROUTE = re.compile(
    r"/\d/(?:\w+/){1,2}[\w+-]{20}|/send/[\w-]{20,}/[\w-]{20}|/[sf]/[0-9a-f-]{36}/\w{16}|F?![\w-]{8}![\w-]{20}"
)
_KEY_LETTERS = re.compile(r"[\w+/=-]{8,200}", re.ASCII)
# A generated anchor says what it points at, as in `diff-…`, or comes from Sphinx, Doxygen or a share button.
_LABEL = re.compile(r"([a-z]{3,})[-_]")
_UUID = re.compile(r"(?:[A-Z]{2,8}-)?[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_GENERATED_ANCHOR = re.compile(r"_CPPv|[ai]xzz|dox[a-z]{2}|(?:g{0,2}a|r_a)[0-9a-f]{32}|L\d+(?:C\d+)?-L\d")
_HEXADECIMAL = re.compile("[0-9a-f-]+", re.IGNORECASE)
_CHANNEL = re.compile(r"(?:@|%40)\w|-\d{6,}$")
_MAP_POSITION = re.compile(r"[\d.]+/-?\d+\.\d+/-?\d")
_VIEW = re.compile(r"(?!(?:tag|operations?|section|paths)/)[a-z][\w-]*/[\w%@+-]", re.ASCII)
_PACKED_STATE = re.compile(r"(?:\w+:)?[\w+/=%-]{100,}|(?:\{|%7B)(?:\"|%22).*", re.ASCII)
_DOCUMENT = re.compile(
    r"(?:^|/)(?:docs?|documentation|wiki|blog|posts?|articles?|guides?|manual|reference|api|blob|p)[./]"
    r"|(?<!index)\.(?:html?|md|pdf)$|\w-\w+-\w"
)
_SHARED_FILE = re.compile(r"/(?:file|folder|paste|download|send|urls|secret)/[^/]+/?$|^(?:paste|bin\.)")
# These editors give each block of a page a random anchor.
_BLOCK_EDITOR = re.compile(
    r"(?:[^/]*\.)?(?:notion\.(?:so|site|com)|feishu\.cn|lark(?:suite|office)\.com|yuque\.com|wolai\.com"
    r"|flowus\.cn|quip\.com|coda\.io|craft\.me)/"
)


def is_route(fragment: str) -> bool:
    """Return whether the fragment is a path within an app, such as `#/guide` or `#!/guide`."""
    route, _, query = fragment.partition("?")
    return route.startswith(("/", "!")) and bool(route.strip("/!") or query)


def worth_keeping(page: str, fragment: str, is_tracking: Callable[[str], bool]) -> str:
    """Return a fragment without its tracking, or an empty string if it is a mere anchor. It must not be a route."""
    if _SIGN_IN_ANSWER.search(fragment):
        return ""
    fragment = fragment.partition(":~:")[0]  # What follows is a browser's link to some of the page's text.
    kept = _without(fragment, lambda piece: is_tracking(piece) or bool(_TRACKING_PAIR.fullmatch(piece)))
    return kept if _chooses(page, kept) else ""


def content_part(page: str, fragment: str) -> str:
    """Return a kept fragment without the moment, page or heading at which it opens the content."""
    if is_route(fragment):
        return fragment
    rest = _without(fragment, lambda piece: bool(_PLACE_PAIR.fullmatch(piece)))
    return rest if _chooses(page, rest) else ""


def is_key(page: str, fragment: str) -> bool:
    """Return whether the fragment holds a key that decrypts the content or gives access to it."""
    pieces = re.split("[?&]", fragment)
    if _KEY_ROUTE.match(fragment) or any(map(_KEY_PAIR.fullmatch, pieces)):
        return True
    return not is_route(fragment) and _is_bare_key(page, pieces[0])


def _without(fragment: str, is_unwanted: Callable[[str], bool]) -> str:
    head, _, query = fragment.partition("?")
    head, query = (
        "&".join(piece for piece in part.split("&") if piece and not is_unwanted(piece))
        for part in (head, query)
    )
    return f"{head}?{query}" if query else head


def _chooses(page: str, fragment: str) -> bool:
    """Return whether the page's script reads the fragment, so that it is more than an anchor."""
    if not fragment or fragment.startswith(("/", "!")):
        return False
    has_pair = any(map(_PAIR.match, re.split("[?&]", fragment)))
    if has_pair or _CHANNEL.match(fragment) or _MAP_POSITION.match(fragment):
        return True
    # In a document, `#async/await` is a heading. In an app, `#inbox/42` is a view.
    is_view = _VIEW.match(fragment) or (_PACKED_STATE.fullmatch(fragment) and "%E" not in fragment.upper())
    return bool(is_view and not _DOCUMENT.search(page)) or is_key(page, fragment)


def _is_bare_key(page: str, text: str) -> bool:
    """Return whether text with no name before it is a key, rather than a heading or a generated anchor."""
    if not _KEY_LETTERS.fullmatch(text) or _PAIR.match(text) or _GENERATED_ANCHOR.match(text):
        return False
    label = _LABEL.match(text)
    if _BLOCK_EDITOR.match(page) or _UUID.fullmatch(text) or (label and is_speakable(label[1])):
        return False
    pieces = re.split("[-_+/]", text.partition("/")[0] if _VIEW.match(text) else text)
    length = random_length("".join(piece for piece in pieces if not _is_word_or_number(piece)))
    if _SHARED_FILE.search(page):
        return length >= 8 or (len(text) >= 16 and text.isalnum() and not text.isalpha())
    if _HEXADECIMAL.fullmatch(text):
        return length >= 32 and "-" not in text and not _DOCUMENT.search(page)
    is_heading = text.islower() and not text.isalnum()
    return length >= (20 if _DOCUMENT.search(page) else 14) and not is_heading


def _is_word_or_number(piece: str) -> bool:
    is_word = piece.isalpha() and (piece.islower() or piece.istitle()) and is_speakable(piece.lower())
    return is_word or piece.isdigit()
