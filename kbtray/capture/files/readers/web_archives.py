"""This module reads MHTML, in which a browser or Word saves a page with its pictures and frames."""

import email
import email.policy
import re
from email.message import Message
from pathlib import Path
from urllib.parse import unquote, urljoin

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element
from kbtray.capture.files.readers import plain
from kbtray.capture.files.readers.embedding import Pictures, inner_html, put_before
from kbtray.capture.files.readers.reading import FileText, damage_error
from kbtray.core.addresses import is_web_address
from kbtray.core.limits import LARGEST_PAGE, check_size
from kbtray.text.decoding import decode_page

_LARGEST_PLACEHOLDER = 5000  # bytes


def read(path: Path) -> FileText:
    archive, pictures = _Archive(path.read_bytes()), Pictures()
    if not archive.main:
        raise damage_error(".mhtml")
    html = f"<html>{inner_html(archive.page(archive.main, pictures))}</html>"
    address = _location(archive.main)
    page = plain.read_page(
        html.encode(), address if is_web_address(address) else "", "text/html; charset=utf-8"
    )
    return FileText(pictures.embedded(page.markdown), page.title or archive.subject, page.author)


def as_fragment(data: bytes, name: str, pictures: Pictures) -> str:
    """Return the whole body of an HTML or MHTML file, or nothing if it is neither."""
    if name.lower().endswith(plain.HTML):
        root = dom.parse(decode_page(data, ""))
        pictures.take_from(root, lambda _: b"")
    elif name.lower().endswith(plain.WEB_ARCHIVES) and (archive := _Archive(data)).main:
        root = archive.page(archive.main, pictures)
    else:
        return ""
    return f"<div>{inner_html(root.find('body'))}</div>"


class _Archive:
    """An _Archive finds the parts of an MHTML file by the addresses that its page gives them."""

    def __init__(self, data: bytes) -> None:
        message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
        self.subject = str(
            email.policy.default.header_fetch_parse("subject", str(message.get("subject", "")))
        )
        parts = [part for part in message.walk() if not part.is_multipart()]
        self._parts = {_key(_location(part)): part for part in reversed(parts) if _location(part)}
        self._parts |= {
            f"cid:{str(part['content-id']).strip('<> ')}": part for part in parts if part["content-id"]
        }
        start = self._parts.get(f"cid:{str(message.get_param('start', '')).strip('<> ')}")
        self.main = next((part for part in (start, *parts) if part and _is_page(part)), None)
        self._opened: set[int] = set()

    def page(self, part: Message, pictures: Pictures) -> Element:
        """Return a page with its frames in place, and with its pictures taken from the archive."""
        self._opened.add(id(part))
        check_size(len(data := _content(part)), LARGEST_PAGE)
        root = dom.parse(decode_page(data, str(part["content-type"])))
        base = _joined(_location(part), root.xpath("string(//base/@href)"))
        for shadow in root.xpath("//template[@shadowmode or @shadowrootmode]"):
            shadow.tag = "div"
        for image in root.xpath("//img[@src]"):
            found, address = self._find(image.get("src"), base), _joined(base, image.get("src"))
            data = _content(found) if found else b""
            if is_web_address(address):
                # The address stays for now, since extraction knows placeholders and formulas by theirs.
                image.set("src", address)
                pictures.keep(data, [address, *_other_addresses(image, base, data)])
            elif not address.startswith("data:"):
                put_before(image, pictures.html(data, image.get("src"), image.get("alt", "")))
                dom.remove(image)
        for frame in root.xpath("//iframe[@src]|//frame[@src]"):
            if (
                (found := self._find(frame.get("src"), base))
                and _is_page(found)
                and id(found) not in self._opened
            ):
                dom.become(frame, "div")
                frame.append(body := self.page(found, pictures).find("body"))
                body.tag = "div"
        return root

    def _find(self, address: str, base: str) -> Message | None:
        return self._parts.get(_key(_joined(base, address))) or self._parts.get(_key(address))


def _other_addresses(image: Element, base: str, data: bytes) -> list[str]:
    """Return the addresses from which a script has loaded a picture, unless it still shows its placeholder."""
    values = (value for name, value in image.items() if name.startswith("data-") and re.search("[./]", value))
    return [_joined(base, value) for value in values] if len(data) > _LARGEST_PLACEHOLDER else []


def _is_page(part: Message) -> bool:
    return part.get_content_type() in ("text/html", "application/xhtml+xml")


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _location(part: Message) -> str:
    return "".join(line.strip() for line in str(part.get("content-location", "")).splitlines())


def _joined(base: str, address: str) -> str:
    try:
        return urljoin(base, address.strip())
    except ValueError:
        return ""


def _key(address: str) -> str:
    return unquote(address).replace("\\", "/")
