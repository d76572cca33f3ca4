"""This module gives each picture its real address, and drops placeholders and tracking pixels."""

import re

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element

# Scripts that load pictures lazily keep the real address in one of these attributes. The best comes first.
_LAZY_SOURCES = """
    data-original data-actualsrc data-src data-lazy-src data-original-src data-lazyload data-lazy data-echo
    data-url data-canonical-src lazy-src real_src zoomfile file _src
""".split()  # noqa: SIM905
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:\s+(\d+(?:\.\d+)?)[wx])?\s*(?:,|$)")
_PLACEHOLDER = re.compile(
    r"/(?:blank|spacer|pixel|1x1|transparent|loading|grey|none|placeholder)\.(?:gif|png|svg)(?:$|\?)"
    r"|/lazy(?:\.gif|\.svg|_?(?:load|placeholder)\w*\.(?:gif|png|svg))(?:$|\?)",
    re.I,
)
_EMOJI = re.compile(r"emoji|smilie|smiley|emoticon", re.IGNORECASE)
# The address of a one-pixel GIF or PNG is shorter than this.
_PLACEHOLDER_DATA_LENGTH = 150
_PLACEHOLDER_SVG_LENGTH = 400
_PLAYERS = re.compile(r"youtube(?:-nocookie)?\.com/embed|player\.(?:vimeo|bilibili|youku)\.com|v\.qq\.com/")


def normalise_images(root: Element, base_url: str) -> None:
    """Reduce each picture to a plain <img>, each emoji to its text, and each video or recording to a <player>."""
    placeholders = []
    for image in list(root.iter("img", "amp-img")):
        alt = " ".join(image.get("alt", "").split())
        if alt and _EMOJI.search(image.get("class", "")):
            dom.become(image, "span", alt)
        elif (source := _source(image, base_url)) and not _is_pixel(image):
            kept = {name: image.get(name) for name in ("class", "width", "height") if image.get(name)}
            dom.become(image, "img", src=source, alt=alt, **kept)
        else:
            placeholders.append(image)
    dom.remove_all(root, placeholders)
    for fallback in list(root.iter("noscript")):
        _use_fallback(fallback)
    for player in list(root.iter("video", "audio", "iframe")):
        _link_to_player(player, base_url)


def resolve_pictures(root: Element, base_url: str) -> None:
    """Make the addresses of pictures and players absolute, in a part of a page that has a base of its own."""
    for element in root.iter("img", "amp-img", "source", "video", "audio", "iframe"):
        for name, value in element.items():
            if name in _SOURCE_SETS:
                element.set(name, dom.absolute(largest, base_url) if (largest := _largest(value)) else "")
            elif name in (*_LAZY_SOURCES, "src", "poster") and re.search(r"[./]", value):
                element.set(name, dom.absolute(value, base_url) or value)


def is_lazy(image: Element) -> bool:
    return image.tag in ("img", "amp-img") and any(map(image.get, _LAZY_SOURCES))


def is_player(address: str) -> bool:
    return bool(_PLAYERS.search(address))


def _source(image: Element, base_url: str) -> str:
    """Return a picture's best address, or "". Lazy-loading attributes come first, as `src` is then a placeholder."""
    parent = image.getparent()
    holders = [image, *(parent.iter("source") if parent is not None and parent.tag == "picture" else ())]
    sets = [_largest(value) for holder in holders for name in _SOURCE_SETS if (value := holder.get(name))]
    for address in filter(None, [*map(image.get, _LAZY_SOURCES), *sets[:1], image.get("src")]):
        if address.startswith("data:image/"):
            is_vector = address.startswith("data:image/svg")
            if len(address) > (_PLACEHOLDER_SVG_LENGTH if is_vector else _PLACEHOLDER_DATA_LENGTH):
                return str(address)
        elif re.search(r"[./]", address) and not _PLACEHOLDER.search(address):  # noqa: SIM102
            if source := dom.absolute(address, base_url):
                return source
    return ""


def _largest(source_set: str) -> str:
    """Return the address of the largest picture in a `srcset`."""
    if len(source_set) >= 10_000 or "data:" in source_set:
        return ""
    candidates = _CANDIDATE.findall(source_set)
    return str(max(candidates, key=lambda candidate: float(candidate[1] or 1), default=[""])[0])


def _is_pixel(image: Element) -> bool:
    return not is_lazy(image) and image.get("width") in ("0", "1") and image.get("height", "1") in ("0", "1")


def _use_fallback(noscript: Element) -> None:
    """Keep exactly one of a lazily loaded picture and the plain copy of it in <noscript>."""
    if not dom.has_descendant(noscript, "img") or dom.length_of(noscript):
        return
    neighbours = [element for element in (noscript.getprevious(), noscript.getnext()) if element is not None]
    pictures = [element for element in neighbours if element.tag != "p" and not dom.length_of(element)]
    if any(next(element.iter("img"), None) is not None for element in pictures):
        dom.remove(noscript)
    else:
        noscript.tag = "span"


def _link_to_player(player: Element, base_url: str) -> None:
    address = dom.absolute(next(iter(player.xpath("@data-src|@src|source/@src")), "about:"), base_url)
    if address and (player.tag != "iframe" or is_player(address)):
        poster = dom.absolute(player.get("poster") or "about:", base_url)
        dom.become(player, "player", src=address, poster=poster)
