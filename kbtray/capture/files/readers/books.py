"""This module reads an EPUB book. Its chapters are converted as one text, since their notes may lie in another."""

import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from bs4 import BeautifulSoup, CData, Tag

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element
from kbtray.capture.files.readers.embedding import Pictures, gap, inner_html
from kbtray.capture.files.readers.packages import Package, Part, open_package, resolved
from kbtray.capture.files.readers.reading import FileText, check_text_length
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.text.decoding import decode_page
from kbtray.text.folding import one_line

_PREFIXES = ("m", "mml", "math", "svg", "html", "xhtml")
_DECLARATION = re.compile(r"<\?xml[^<>]*>")
_HAS_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:")


def read(path: Path) -> FileText:
    with open_package(path) as package:
        container = Part(package, "META-INF/container.xml").root
        # Reading apps put up with a bare "&" or an entity of HTML in a book's description.
        listing = Part(package, container.find("rootfiles/rootfile").get("full-path"), may_be_untidy=True)
        pictures = Pictures()
        chapters = list(dict.fromkeys(_chapters(listing)))
        _refuse_locked(package, chapters)
        html, length = [], 0
        for name, media_type in chapters:
            if "html" in media_type and name in package:
                body = _chapter(package, name, pictures)
                check_text_length(length := length + dom.length_of(body))
                html.append(f"<div>{inner_html(body)}</div>")
            elif media_type.startswith("image/"):
                html.append(f"<p>{pictures.html(package.read(name), name)}</p>")
            else:
                html.append(f"<p>{gap(tr('a chapter'), name)}</p>")
    titles, authors = (listing.root.xpath(f"metadata//{name}/text()") for name in ("title", "creator"))
    author = ", ".join(filter(None, map(one_line, authors)))
    return FileText(pictures.to_markdown("".join(html)), one_line("".join(titles[:1])), author)


def _chapters(listing: Part) -> Iterator[tuple[str, str]]:
    """Yield the name and the media type of each part of the book, in reading order."""
    items = {item.get("id"): item for item in listing.root.iterfind("manifest/item")}
    for reference in listing.root.iterfind("spine/itemref"):
        if (item := items.get(reference.get("idref"))) is None:
            yield reference.get("idref", ""), ""
            continue
        if "html" not in item.get("media-type", ""):
            item = items.get(item.get("fallback"), item)
        yield resolved(item.get("href", ""), listing.name), item.get("media-type", "text/html")


def _refuse_locked(package: Package, chapters: list[tuple[str, str]]) -> None:
    """Refuse a book whose text is encrypted. Many others encrypt only their fonts."""
    if (name := "META-INF/encryption.xml") in package:
        locked = set(map(unquote, Part(package, name).root.xpath(".//CipherReference/@URI")))
        if any(unquote(chapter) in locked for chapter, _ in chapters):
            raise KbtrayError(tr("This book is protected by DRM. Add a copy that is not."))


def _as_html(xhtml: str) -> str:
    """Rewrite a chapter, which is often not well-formed. In HTML, a `<title/>` would swallow all that follows it."""
    # The XML declaration goes first, since Beautiful Soup would warn that this parser is not meant for XML.
    soup = BeautifulSoup(_DECLARATION.sub("", xhtml), "html.parser", multi_valued_attributes=None)
    for node in list(soup.descendants):
        if isinstance(node, CData):
            node.replace_with(str(node))
        elif isinstance(node, Tag) and node.name.partition(":")[0] in _PREFIXES:
            node.name = node.name.rpartition(":")[2]
    return soup.decode()


def _chapter(package: Package, name: str, pictures: Pictures) -> Element:
    body = dom.parse(_as_html(decode_page(package.read(name), ""))).find("body")
    # A switch offers the same content in several forms, of which the last is plain XHTML.
    for case in list(body.iter("epub:case")):
        is_formula = dom.has_descendant(case, "math")
        dom.remove_all(body, list(case.itersiblings()) if is_formula else [case])
    pictures.take_from(body, lambda address: package.read(resolved(address, name)))
    for element in body.xpath(".//*[@id]"):
        element.set("id", _anchor(name, element.get("id")))
        if "note" in element.get("epub:type", ""):  # A reading app shows it on request.
            element.attrib.pop("hidden", None)
    for link in body.xpath(".//a[contains(@href,'#')]"):
        if not _HAS_SCHEME.match(link.get("href")):
            target, _, fragment = link.get("href").partition("#")
            link.set("href", f"#{_anchor(resolved(target, name) if target else name, unquote(fragment))}")
            if "noteref" in link.get("epub:type", "") + link.get("role", ""):
                link.set("class", "footnote-ref")
    return body


def _anchor(chapter: str, name: str) -> str:
    """Return an id that is unique in the book. The chapter's name is disguised, lest it look like a footnote's."""
    return f"{name}-{zlib.crc32(unquote(chapter).encode())}"
