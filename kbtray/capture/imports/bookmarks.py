"""Netscape bookmark files, which every browser writes, and Pocket's HTML export."""

from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser

from kbtray.capture.imports.entries import entry, time_of
from kbtray.capture.intake import Capture

# The browser's own top folders, which say nothing about a link.
_ROOT_MARKS = ("personal_toolbar_folder", "unfiled_bookmarks_folder")
_DEEPEST = 20


@dataclass
class _Item:
    attributes: dict[str, str]
    folders: list[str]
    texts: dict[str, list[str]]


class _Parser(HTMLParser):
    """The format never closes its items, and a parser that builds a tree nests them thousands deep."""

    def __init__(self) -> None:
        super().__init__()
        self.links: list[_Item] = []
        self._open_folders: list[str] = []
        self._folder_name: list[str] = []
        self._latest: _Item | None = None
        self._text: list[str] = []  # where text goes now

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs if name != "icon"}
        if tag == "a" and not (self._latest and self._text is self._latest.texts["remark"]):
            self._latest = _Item(attributes, self._open_folders[:_DEEPEST], {"title": [], "remark": []})
            self.links.append(self._latest)
            self._text = self._latest.texts["title"]
        elif tag == "dd" and self._latest:
            self._text = self._latest.texts["remark"]
        elif tag == "br":
            self._text.append("\n")
        elif tag in ("h3", "dl", "dt", "li"):
            self._latest, self._text = None, []
            if tag == "dl":
                self._open_folders.append("".join(self._folder_name))
            self._folder_name = (
                [] if any(mark in attributes for mark in _ROOT_MARKS) or tag != "h3" else self._text
            )

    def handle_endtag(self, tag: str) -> None:
        if tag == "dl":
            del self._open_folders[-1:]
        if tag in ("dl", "h3") or (tag == "a" and self._latest and self._text is self._latest.texts["title"]):
            self._text = []

    def handle_data(self, data: str) -> None:
        self._text.append(data)


def read_bookmarks(text: str) -> Iterator[Capture | None]:
    parser = _Parser()
    parser.feed(text.replace("<![", "&lt;!["))  # HTMLParser fails an assertion on most of these
    parser.close()
    for link in parser.links:
        yield entry(
            link.attributes.get("href", ""),
            title="".join(link.texts["title"]),
            tags=link.attributes.get("tags", "").split(","),
            folders=link.folders,
            remark="".join(link.texts["remark"]),
            saved_at=time_of(link.attributes.get("add_date") or link.attributes.get("time_added")),
        )
