"""This module gives each picture its real address, and drops placeholders, previews and tracking pixels."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.cleaning.texts import has_more_children, words_before
from kbtray.capture.extraction.dom import Element

# Scripts that load pictures lazily keep the real address in one of these attributes. The best comes first.
_LAZY_SOURCES = """
    data-original data-actualsrc data-src data-lazy-src data-original-src data-lazyload data-lazy data-echo
    data-url data-canonical-src lazy-src real_src zoomfile file _src
""".split()  # noqa: SIM905
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"(?<![^\s,])([^\s,](?:\S*[^\s,])?)(?:\s+(\d+(?:\.\d+)?)[wx])?\s*(?:,|$)")
_PLACEHOLDER = re.compile(
    r"/(?:blank|spacer|pixel|1x1|transparent|trans|loading|loader|spinner|gr[ae]y|none|empty|clear)\.(?:gif|png|svg)$"
    r"|/lazy(?:\.|[_-]?(?:load|placeholder)[\w-]*\.)(?:gif|png|svg|jpg)$|[/_-]placeholder\.\w+$",
    re.IGNORECASE,
)
_PREVIEW_ADDRESS = re.compile(
    r"lqip|[/_,.?&-]blur(?:red)?[_=,.:]|(?:/max/|[?&]w(?:idth)?=|[/,]w_|resize:fit:)[1-6]?\d\b"
)
_PREVIEW_CLASS = re.compile(r"placeholder|lqip|blur|preview|low-?res", re.IGNORECASE)
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp|gif|avif|svg)(?:$|[?#/!@ ])", re.IGNORECASE)
_NOT_A_SOURCE = re.compile(
    r"^(?:alt|title|class|style|id|src|on\w+)$|placeholder|lqip|blur|error|fallback|pin|share|:"
    r"|hover|mobile|thumb|title|caption|descr|meta|name"
)
_IN_JSON = re.compile(r'"((?:https?:)?//[^"]+)"')
_EMOJI = re.compile(r"emoji|smilie|smiley|emoticon", re.IGNORECASE)
# The address of a one-pixel GIF or PNG is shorter than the first, and that of a blurred preview than the last.
_PLACEHOLDER_DATA_LENGTH = 150
_PLACEHOLDER_SVG_LENGTH = 400
_PREVIEW_DATA_LENGTH = 3000
_LARGEST_ICON = 48  # pixels


def normalise_images(inventory: Inventory, base_url: str) -> None:
    """Reduce each picture to one plain <img>, and each emoji to its text."""
    root = inventory.root
    for holder in [*root.iter("picture"), *inventory.having("data-src", "data-original", "data-image")]:
        _add_missing_image(holder)
    for holder in list(root.iter("object", "embed")):
        address = holder.get("data") or holder.get("src", "")
        if _PICTURE_FILE.search(address) and not dom.has_descendant(holder, "img", "embed"):
            holder.addprevious(dom.make("img", src=address, alt=holder.get("aria-label", "")))
    images = list(root.iter("img", "amp-img"))
    sources = {image: "" if _is_pixel(image) else _source(image, base_url) for image in images}
    for fallback in list(root.iter("noscript")):
        _use_fallback(fallback, sources)
    unwanted = [image for image in images if not sources[image] or _is_beside_its_original(image, sources)]
    for image in images:
        alt = " ".join(image.get("alt", "").split())
        if alt and _EMOJI.search(image.get("class", "")):
            dom.become(image, "span", alt)
        else:
            kept = {name: value for name in ("class", "width", "height") if (value := image.get(name))}
            dom.become(image, "img", src=sources[image], alt=alt, **kept)
    dom.remove_all(root, (image for image in unwanted if image.tag == "img"))


def lift_pictures_from_headings(root: Element) -> None:
    """Move each picture in a heading to a paragraph beside it, and drop icons. Call this once pictures are plain."""
    headings = (next(image.iterancestors(*dom.HEADINGS), None) for image in root.iter("img"))
    for heading in dict.fromkeys(each for each in headings if each is not None):
        if not dom.length_of(heading):
            heading.tag = "p"
            continue
        above, below = dom.make("p"), dom.make("p")
        for image in list(heading.iter("img")):
            link = image.getparent()
            picture = link if link.tag == "a" and len(link) == 1 and not dom.length_of(link) else image
            paragraph = below if words_before(picture) else above
            dom.remove(picture)
            if not _is_icon(image):
                paragraph.append(picture)
        if len(above):
            heading.addprevious(above)
        if len(below):
            below.tail, heading.tail = heading.tail, None
            heading.addnext(below)


def resolve_pictures(root: Element, base_url: str) -> None:
    """Make the addresses of pictures and players absolute, in a part of a page that has a base of its own."""
    for element in root.iter("img", "amp-img", "source", "video", "audio", "iframe"):
        for name, value in element.items():
            if name in _SOURCE_SETS:
                element.set(name, dom.absolute(largest, base_url) if (largest := _largest(value)) else "")
            elif name in (*_LAZY_SOURCES, "src", "poster") and re.search(r"[./]", value):
                element.set(name, dom.absolute(value, base_url) or value)


def is_lazy(image: Element) -> bool:
    return image.tag in ("img", "amp-img") and not set(image.keys()).isdisjoint(_LAZY_SOURCES)


def _add_missing_image(holder: Element) -> None:
    """Add the <img> that a script would have put into an empty holder."""
    if holder.tag not in ("picture", "div", "span", "figure") or dom.has_content(holder):
        return
    address = next(filter(None, map(holder.get, ("data-src", "data-original", "data-image"))), "")
    if holder.tag == "picture" or _PICTURE_FILE.search(address):
        holder.append(dom.make("img", src=address, alt=holder.get("data-alt", "")))


def _source(image: Element, base_url: str) -> str:
    """Return a picture's best address, or "". A small preview counts only if there is nothing else."""
    preview = ""
    for address in _addresses(image):
        if address.startswith("data:"):
            least = (
                _PLACEHOLDER_SVG_LENGTH if address.startswith("data:image/svg") else _PLACEHOLDER_DATA_LENGTH
            )
            source = address if address.startswith("data:image/") and len(address) > least else ""
        elif ("." in address or "/" in address) and not _is_placeholder(image, address):
            source = dom.absolute(address, base_url)
        else:
            continue
        if source and not _is_preview(source):
            return source
        preview = preview or source
    return preview


def _is_placeholder(image: Element, address: str) -> bool:
    """Tell whether an address names a stand-in. What a script is to load is the real picture, whatever its name."""
    return bool(_PLACEHOLDER.search(address.partition("?")[0][-40:])) and address != image.get("data-src")


def _addresses(image: Element) -> Iterator[str]:
    """Yield a picture's possible addresses. Lazy-loading attributes come first, as `src` is then a placeholder."""
    names = image.keys()
    yield from (image.get(name) for name in _LAZY_SOURCES if name in names and image.get(name)[:1] != "{")
    # WORKAROUND: libxml2 puts what follows a <source> inside it, so the <picture> need not be the parent.
    picture = next(image.iterancestors("picture"), None)
    variants = [] if picture is None else sorted(picture.iter("source"), key=_is_for_special_screens)
    yield from _from_sets([image], _SOURCE_SETS)
    yield from _from_sets(variants, _SOURCE_SETS[:-1])
    source = image.get("src", "")
    if "lazy" not in image.get("class", "") and not any(
        "lazy" in name or name == "data-src" for name in names
    ):
        yield source
    # Every script for lazy loading has names of its own.
    yield from (
        _address_in(name, image.get(name).strip()) for name in names if not _NOT_A_SOURCE.search(name)
    )
    yield source
    yield from _from_sets(variants, ("srcset", "data-src"))


def _address_in(name: str, value: str) -> str:
    """Return the address of a picture in an attribute of unknown meaning, or ""."""
    if not (
        _PICTURE_FILE.search(value)
        or (re.search(r"src|ima?ge?|url", name) and value.startswith(("http", "/", "{")))
    ):
        return ""
    if value.startswith(("{", "[")):
        return str(next(iter(_IN_JSON.findall(value.replace("\\/", "/"))), ""))
    return _largest(value) if " " in value and "<" not in value else value.partition("<")[0]


def _from_sets(holders: list[Element], names: tuple[str, ...]) -> Iterator[str]:
    return (_largest(value) for holder in holders for name in names if (value := holder.get(name)))


def _is_for_special_screens(variant: Element) -> bool:
    return bool(re.search("max-width|dark", variant.get("media", "")))


def _largest(source_set: str) -> str:
    """Return the address of the largest picture in a `srcset`."""
    if len(source_set) >= 10_000 or "data:" in source_set:
        return ""
    candidates = _CANDIDATE.findall(source_set)
    return str(max(candidates, key=lambda candidate: float(candidate[1] or 1), default=[""])[0])


def _is_pixel(image: Element) -> bool:
    is_tiny = image.get("width") in ("0", "1") and image.get("height", "1") in ("0", "1")
    # Next.js gives a picture no size when a style sets it.
    return (is_tiny and not is_lazy(image) and not image.get("srcset")) or "-9999" in image.get("style", "")


def _is_icon(image: Element) -> bool:
    width = image.get("width", "")
    return "icon" in image.get("class", "") or (
        width.isdecimal() and len(width) < 3 and int(width) <= _LARGEST_ICON
    )


def _is_preview(address: str) -> bool:
    if address.startswith("data:"):
        return len(address) < _PREVIEW_DATA_LENGTH
    return bool(_PREVIEW_ADDRESS.search(address))


def _stands_in(image: Element, source: str) -> bool:
    """Tell whether a picture looks like one that is shown only until another has loaded."""
    names = f"{image.get('class', '')} {image.getparent().get('class', '')}"
    return not source or _is_preview(source) or bool(_PREVIEW_CLASS.search(names))


def _frame_mates(element: Element) -> list[Element]:
    """Return the other pictures in the small, wordless frame around a picture or a <noscript>."""
    frame = element
    for holder in islice(element.iterancestors(), 3):
        if (
            has_more_children(holder, 5)
            or len(list(islice(holder.iter("img"), 5))) > 4
            or dom.length_of(holder)
        ):
            break
        frame = holder
    own = set(element.iter("img"))
    return [image for image in frame.iter("img") if image not in own]


def _file_name(address: str) -> str:
    name = unquote(address).partition("?")[0].rpartition("/")[2]
    return re.sub(r"(?:[-_](?:\d+x\d+|\d+w|small|thumb|tiny|lqip|blur(?:red)?|low))?\.\w+$", "", name)


def _is_beside_its_original(image: Element, sources: dict[Element, str]) -> bool:
    source = sources[image]
    if not _stands_in(image, source):
        return False
    originals = [sources[mate] for mate in _frame_mates(image) if not _stands_in(mate, sources.get(mate, ""))]
    is_marked = source.startswith("data:") or image.get("aria-hidden") == "true"
    return any(is_marked or _file_name(original) == _file_name(source) for original in originals)


def _use_fallback(noscript: Element, sources: dict[Element, str]) -> None:
    """Keep exactly one of a lazily loaded picture and the plain copy of it in <noscript>."""
    copy = next((image for image in noscript.iter("img") if sources[image]), None)
    if copy is None or dom.length_of(noscript):
        return
    beside = [each for each in (noscript.getprevious(), noscript.getnext()) if each is not None]
    nearest = [image for each in beside if not dom.length_of(each) for image in islice(each.iter("img"), 3)]
    mates = [each for each in (*nearest, *_frame_mates(noscript)) if not dom.has_ancestor(each, "noscript")]
    twins = [
        mate for mate in mates if sources[mate] and _file_name(sources[mate]) == _file_name(sources[copy])
    ]
    twins = twins or [each for each in nearest[:1] if each in mates and _is_twin(each, copy, sources[each])]
    if any(is_lazy(twin) and not _is_preview(sources[twin]) for twin in twins):
        sources[copy] = ""
        return
    # One that stands in for nothing, and has neither a description nor a picture's file name, counts visitors.
    if not (
        twins or copy.get("alt") or (_PICTURE_FILE.search(sources[copy]) and ".gif?" not in sources[copy])
    ):
        return
    noscript.tag = "span"
    for twin in twins:
        sources[twin] = ""
        copy.set("alt", copy.get("alt") or twin.get("alt", ""))


def _is_twin(image: Element, copy: Element, source: str) -> bool:
    has_same_alt = image.get("alt") and image.get("alt") == copy.get("alt")
    return (
        bool(has_same_alt) or _stands_in(image, source) or is_lazy(image) or "lazy" in image.get("class", "")
    )
