"""This module turns the tokens inside a paragraph or a table's cell into text and spans.

Of a note's own HTML, only tags that format have any effect, and of their attributes only a link's or picture's address.
"""

import html
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from kbtray.text.folding import printable
from kbtray.text.inert import without_joiners
from kbtray.text.shown import HTML_TAG, text_of
from kbtray.ui.reader.document import INSET, Formula, Link, Picture, Span, Style

if TYPE_CHECKING:
    from markdown_it.token import Token

_TAG_STYLES = {
    tag: style
    for style, tags in {
        Style.BOLD: "b strong th summary dt h1 h2 h3 h4 h5 h6",
        Style.ITALIC: "i em cite",
        Style.STRUCK: "s del strike",
        Style.UNDERLINED: "u ins mark",
        Style.CODE: "code kbd pre",
        Style.RAISED: "sup",
        Style.LOWERED: "sub",
    }.items()
    for tag in tags.split()
}
_LINE_TAG = re.compile(r"br|hr|d[dt]|div|h[1-6]|li|p|tr|pre|summary|figcaption|blockquote")
# Obsidian reads a width in `![[a.png|300]]` and in `![300](a.png)`. A small number alone is a figure's, and no width.
_WIDTH = re.compile(r"(?:\||^(?=[1-9][0-9]{2}|[5-9][0-9]))([0-9]{1,4})(?:x[0-9]+)?$")
_SPACES = re.compile(r"[ \t\r\n]+")


class StyledText:
    """A StyledText collects one block's text, with the comments that are to be shown below it."""

    def __init__(self, highlight: int | None = None) -> None:
        self.spans: list[Span] = []
        self.comments: list[tuple[int, str]] = []  # each with its highlight's number
        self.length = 0
        self._pieces: list[str] = []
        self._open_tags: set[str] = set()
        self._style = Style.PLAIN
        self._link: Link | None = None
        self._highlights = [highlight]  # Marks can be nested, and the innermost is last.

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def add(self, text: str, style: Style = Style.PLAIN, link: Link | None = None) -> None:
        self._append(as_shown(text), style, link)

    def add_unbroken(self, text: str, style: Style, link: Link) -> None:
        """Add text that stays on one line. A line could otherwise break between any two Chinese characters."""
        self._append(
            re.sub(r"(?<=[^ -~])|(?=[^ -~])|(?<=[/-])", "\N{WORD JOINER}", as_shown(text)), style, link
        )

    def add_inset(self, inset: Picture | Formula) -> None:
        self._append(INSET, inset=inset)

    def add_tokens(self, tokens: "Iterable[Token]") -> None:
        for token in tokens:
            self._add_token(token)

    def add_html(self, source: str) -> None:
        for piece in html_pieces(source):
            self.add_html_piece(piece)

    def add_html_piece(self, piece: str | re.Match[str]) -> None:
        is_at_line_start = not self._pieces or self._pieces[-1].endswith("\n")
        if isinstance(piece, str):
            text = piece if "pre" in self._open_tags else _SPACES.sub(" ", piece)
            self.add(html.unescape(text.lstrip(" ") if is_at_line_start else text))
            return
        name, opens = piece["name"].lower(), not piece["closes"]
        if name == "a":
            self._link = _link_to(attribute(piece, "href")) if opens else None
        elif name == "img":
            self.add_inset(Picture(Link("file", attribute(piece, "src")), attribute(piece, "alt")))
        elif name in ("td", "th") and not is_at_line_start:
            self.add(" ")
        elif name == "br" or (_LINE_TAG.fullmatch(name) and not is_at_line_start):
            self.add("\n")
        self._switch(name, is_on=opens)

    def _add_token(self, token: "Token") -> None:
        match token.type:
            case "link_open" | "link_close":
                self._link = _link_to(str(token.attrs.get("href", "")))
            case "mark_open":
                self._highlights.append(token.meta.get("highlight", self._highlights[-1]))
            case "mark_close":
                self._highlights = self._highlights[:-1] or self._highlights
            case "mark_comment" if token.content and "highlight" in token.meta:
                self.comments.append((token.meta["highlight"], token.content))
            case "footnote_ref":
                link = Link("footnote", str(token.meta["id"]))
                self.add(f"[{token.meta['id'] + 1}]", Style.RAISED | Style.ADDED, link)
            case "math_inline" | "math_inline_double":
                self.add_inset(Formula(token.content, is_display=token.markup == "$$"))
            case "image":
                self._add_picture(Link("file", str(token.attrs["src"])), token.content)
            case "wiki" if not text_of(token):
                self._add_picture(Link("name", token.meta["name"]), token.meta["label"], token.meta["name"])
            case "wiki":
                name, part = token.meta["name"], token.meta["part"]
                self.add(token.content, link=Link("name", name) if name else Link("heading", part))
            case "html_inline":
                self.add_html(token.content)
            case "code_inline":
                self.add(token.content, Style.CODE)
            case _ if token.nesting:
                self._switch(token.tag, is_on=token.nesting > 0)
            case _:
                self.add(text_of(token))

    def _add_picture(self, link: Link, label: str, name: str = "") -> None:
        width = _WIDTH.search(label)
        description = label[: width.start()] if width else label
        self.add_inset(Picture(link, as_shown(description or name), int(width[1]) if width else 0))

    def _switch(self, tag: str, *, is_on: bool) -> None:
        if tag in _TAG_STYLES:
            self._open_tags = self._open_tags | {tag} if is_on else self._open_tags - {tag}
            self._style = Style(sum({_TAG_STYLES[each] for each in self._open_tags}))

    def _append(
        self,
        text: str,
        style: Style = Style.PLAIN,
        link: Link | None = None,
        inset: Picture | Formula | None = None,
    ) -> None:
        if not text:
            return
        end, highlight = self.length + len(text), self._highlights[-1]
        if style or self._style or link or self._link or inset or highlight is not None:
            self.spans.append(
                Span(self.length, end, style | self._style, link or self._link, highlight, inset)
            )
        self._pieces.append(text)
        self.length = end


def as_shown(text: str) -> str:
    """Return the text without the invisible characters that would mislead the layout, a search or a copy."""
    return printable(without_joiners(text)).replace(INSET, "")


def html_pieces(source: str) -> Iterator[str | re.Match[str]]:
    """Yield the tags that format, as matches of `HTML_TAG`, and the text between them. Any other tag is text."""
    done = 0
    for tag in HTML_TAG.finditer(source):
        yield source[done : tag.start()]
        yield tag
        done = tag.end()
    yield source[done:]


def attribute(tag: re.Match[str], name: str) -> str:
    found = re.search(rf"""\s{name}=(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag[0], re.IGNORECASE)
    return html.unescape("".join(found.groups(""))) if found else ""


def _link_to(address: str) -> Link | None:
    """Return the link for an address. One with any scheme but the web's, such as `file:`, leads nowhere."""
    if re.match("https?://", address, re.IGNORECASE):
        return Link("web", address)
    if not address or re.match(r"[a-zA-Z][\w+.-]*:|//|\\", address):
        return None
    return Link("heading", address[1:]) if address.startswith("#") else Link("file", address)
