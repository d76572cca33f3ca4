"""This module helps the readers that go by way of HTML to keep a file's pictures, and to name what they cannot keep."""

import base64
import hashlib
import re
from collections.abc import Callable
from html import escape
from pathlib import PurePosixPath
from urllib.parse import unquote

from lxml import etree

from kbtray.capture.extraction import dom, fragment_to_markdown
from kbtray.capture.extraction.dom import Element
from kbtray.capture.files.readers import pictures
from kbtray.capture.files.readers.reading import left_out_words
from kbtray.core.addresses import is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_UNPACKED, check_unpacked_size
from kbtray.text.escaping import escape_address

_LONGEST_NAME = 200
_LONGEST_DESCRIPTION = 900
_OBJECTS = ("object", "embed", "iframe")
_PICTURE = re.compile(r"(!\[(?:\\.|[^\]\\\n]){0,2000}+\]\()([^\s()]++)\)")


class Pictures:
    """Pictures holds a file's pictures while its HTML is converted, and gives each a short address meanwhile.

    Megabytes of `data:` address would slow every step, and a small picture would be taken for a placeholder.
    """

    def __init__(self) -> None:
        self._held: dict[str, bytes] = {}

    def html(self, data: bytes, name: str = "", description: str = "") -> str:
        """Return the HTML for a picture, or the words that name it if a note cannot show it."""
        address = f"https://pictures.invalid/{hashlib.sha256(data).hexdigest()}"
        if self.keep(data, [address]):
            return f'<img src="{address}" alt="{escape(description[:_LONGEST_DESCRIPTION])}">'
        what = tr("a picture") if data else tr("a picture that is not in the file")
        return gap(what, description, PurePosixPath(name).name if data else name)

    def keep(self, data: bytes, addresses: list[str]) -> bool:
        """Have a picture take the place of these addresses. Return False if a note cannot show it."""
        try:
            pictures.check(data)
        except KbtrayError:
            return False
        self._held |= dict.fromkeys(map(escape_address, addresses), data)
        return True

    def to_markdown(self, html: str) -> str:
        return self.embedded(fragment_to_markdown(html))

    def embedded(self, markdown: str) -> str:
        """Return the Markdown with each picture in place of the address that stood for it."""
        sizes = (len(self._held.get(match[2], b"")) for match in _PICTURE.finditer(markdown))
        check_unpacked_size(sum(sizes), LARGEST_UNPACKED)
        return _PICTURE.sub(self._as_data, markdown)

    def _as_data(self, picture: re.Match[str]) -> str:
        data = self._held.get(picture[2])
        return f"{picture[1]}data:image/*;base64,{base64.b64encode(data).decode()})" if data else picture[0]

    def take_from(self, root: Element, find: Callable[[str], bytes]) -> None:
        """Take the pictures of some HTML from the file, by `find`, and name its other media.

        What is on the web stays as it is.
        """
        for drawing in root.xpath(".//svg[not(ancestor::svg)]"):
            _unwrap_drawing(drawing)
        for element in reversed(list(root.iter("img", "video", "audio", "object", "embed", "iframe"))):
            address = next(iter(element.xpath("@src|@data|source/@src")), "").strip()
            if address.startswith("data:image/") or (is_web_address(address) and element.tag not in _OBJECTS):
                continue
            name = "" if address.startswith("data:") else unquote(address)
            if element.tag == "img" or (element.tag in _OBJECTS and pictures.sniff(find(address))):
                replacement = self.html(find(address), name, element.get("alt", ""))
            else:
                replacement = gap(media_name(element.tag), name)
            put_before(element, replacement)
            element.tag = "span"  # What it holds is the text to show in its place.


def gap(what: str, *names: str) -> str:
    """Return `reading.left_out` as HTML. `names` tell which one it is, where they are known."""
    known = ", ".join(name[:_LONGEST_NAME] for name in names if name.strip())
    return f" <em>{escape(left_out_words(f'{what} ({known})' if known else what))}</em> "


def media_name(kind: str) -> str:
    return {"video": tr("a video"), "audio": tr("a recording")}.get(kind) or tr("an embedded object")


def inner_html(element: Element) -> str:
    children = (etree.tostring(child, method="html", encoding="unicode") for child in element)
    return escape(element.text or "") + "".join(children)


def _unwrap_drawing(drawing: Element) -> None:
    """Replace a drawing with the pictures that it frames, as a book's cover does, or else name it with its words."""
    addresses = [each.get("href") or each.get("xlink:href", "") for each in drawing.iter("image")]
    if not drawing.xpath(".//*[@data-mml-node]"):  # That is a formula, which the conversion reads.
        words = " ".join(dom.text_of(each) for each in drawing.iter("title", "text"))
        framed = "".join(f'<img src="{escape(address)}">' for address in addresses)
        put_before(drawing, framed or gap(tr("a drawing"), words))
        dom.remove(drawing)


def put_before(element: Element, html: str) -> None:
    element.addprevious(dom.parse(f"<span>{html}</span>").find("body/span"))
