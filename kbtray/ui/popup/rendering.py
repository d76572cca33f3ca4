"""This module turns a note into HTML for the preview. Nothing in it can run, or load from outside the vault."""

import functools
import html
import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QImageReader

from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.vault.linked_folders import LinkedFolders
from kbtray.vault.note import Note

NOTE_SCHEME = "note"
IMAGE_WIDTH = 440
_SHOWN_CHARACTERS = 12_000
_MOST_IMAGES = 12
_HARMLESS_TAG = re.compile(
    r'&lt;(/?(?:br|sub|sup|del|u|b|i|em|strong|table|thead|tbody|tr|t[dh](?: (?:col|row)span="\d{1,2}")*)) ?/?&gt;'
)
_WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|#\n]{0,300})(?:#[^\[\]|\n]{0,300})?(?:\|([^\[\]\n]{0,300}))?\]\]")

Resolve = Callable[[str], str | None]  # from the name in a [[link]] to a path in the vault


@dataclass
class RenderedNote:
    """A RenderedNote holds a note's HTML and its pictures, which are loaded so that the GUI thread reads no file."""

    html: str
    images: dict[str, QImage]  # by their `src` in the HTML


@dataclass
class _Page:
    """A _Page finds the files that one note refers to, and collects its images, while the note is rendered."""

    root: Path
    note: Note
    resolve: Resolve
    scale: float
    images: dict[str, QImage] = field(default_factory=dict)

    def local_path(self, target: str) -> str | None:
        """Return the path of the file in the vault that a Markdown link leads to, or None if there is none."""
        if re.match(r"[a-zA-Z][\w+.-]*:|//|\\", target := unquote(target.partition("#")[0])):
            return None
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.note.path), target))
        return path if self._is_in_vault(path) else self.find(target)

    def find(self, name: str) -> str | None:
        """Return the path of the file in the vault that a [[link]] names, or None if there is none."""
        return path if (path := self.resolve(name)) and self._is_in_vault(path) else None

    def image(self, path: str | None, description: str) -> str:
        """Load an image and return its tag, or return its description if it cannot be shown."""
        if path and len(self.images) < _MOST_IMAGES and not (image := self._load(path)).isNull():
            self.images[name := f"image:{len(self.images)}"] = image
            return f'<img src="{name}" width="{min(image.width(), IMAGE_WIDTH)}">'
        return f'<span class="muted">[{html.escape(description or tr("Image"))}]</span>'

    def _is_in_vault(self, path: str) -> bool:
        try:
            file = self.root / path
            return LinkedFolders(self.root).path_of(file) is not None and file.is_file()
        except (OSError, ValueError):
            return False

    def _load(self, path: str) -> QImage:
        reader = QImageReader(str(self.root / path))
        reader.setAutoTransform(True)
        if reader.format().data() not in (b"png", b"jpg", b"jpeg", b"gif", b"webp", b"bmp"):
            return QImage()  # Other formats are refused, because an SVG can refer to other files.
        if (size := reader.size()).width() > (most := round(IMAGE_WIDTH * self.scale)):
            reader.setScaledSize(size.scaled(most, size.height(), Qt.AspectRatioMode.KeepAspectRatio))
        return reader.read()


def render(root: Path, note: Note, passage: str, resolve: Resolve, scale: float) -> RenderedNote:
    """Render a note, of which a long one is cut to the part around `passage`. `scale` is the screen's pixel ratio."""
    page = _Page(root, note, resolve, scale)
    return RenderedNote(_parser().render(_excerpt(note, passage), {"page": page}), page.images)


def _excerpt(note: Note, passage: str) -> str:
    """Return as much of the note's Markdown as is shown, chosen so that it holds the passage."""
    body = re.sub(rf"\A# +{re.escape(note.title)}\n", "", f"{note.body}\n")  # The header shows the title.
    # The passage is plain text, so in the body, markup and link targets may stand between its letters.
    letters = r"(?:\]\([^()\s]*\)|[\W_]){0,12}".join(re.findall(r"[^\W_]", passage)[:20])
    offset = found.start() if len(body) > _SHOWN_CHARACTERS and (found := re.search(letters, body)) else 0
    start = 0
    if offset >= _SHOWN_CHARACTERS * 0.8:
        start = max(body.rfind("\n", offset - 2000, offset), offset - 2000)
    text = body[start : start + _SHOWN_CHARACTERS]
    if len(re.findall(r"^\s*```", body[:start], re.MULTILINE)) % 2:  # The cut is inside a block of code.
        text = f"```\n{text}"
    opening = "…\n\n" if start > 0 else ""
    ending = "\n\n…" if start + _SHOWN_CHARACTERS < len(body) else ""
    return opening + text + ending


@functools.cache
def _parser() -> Any:
    with import_lock:
        from markdown_it import MarkdownIt  # noqa: PLC0415

    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wiki", _parse_wiki_link)
    rules = {"image": _image, "link_open": _link_open, "wiki": _wiki, "fence": _code, "code_block": _code}
    for name, rule in {**rules, "html_inline": _raw_html, "html_block": _raw_html}.items():
        parser.add_render_rule(name, lambda _, tokens, at, __, env, rule=rule: rule(tokens[at], env["page"]))
    parser.add_render_rule("table_open", lambda *_: '<table cellspacing="0" cellpadding="5">')
    return parser


def _parse_wiki_link(state: Any, silent: bool) -> bool:
    if not (match := _WIKI_LINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("wiki", "", 0).meta = {"match": match}
    state.pos = match.end()
    return True


def _wiki(token: Any, page: _Page) -> str:
    is_embedded, name, shown = token.meta["match"].groups()
    path = page.find(name.strip()) if name else None
    if is_embedded and not (path or "").endswith(".md"):
        return page.image(path, name)
    return f"{_anchor(path)}{html.escape(shown or name or token.meta['match'][0])}</a>"


def _image(token: Any, page: _Page) -> str:
    return page.image(page.local_path(token.attrs["src"]), token.content)


def _link_open(token: Any, page: _Page) -> str:
    target = token.attrs["href"]
    if re.match("https?://", target, re.IGNORECASE):
        return f'<a href="{html.escape(target)}">'
    return _anchor(page.local_path(target))


def _anchor(path: str | None) -> str:
    """Return the opening tag of a link to a note. A link to any other file leads nowhere."""
    return f'<a href="{NOTE_SCHEME}:{quote(path)}">' if path and path.endswith(".md") else "<a>"


def _code(token: Any, _: _Page) -> str:
    code = html.escape(token.content.rstrip("\n"))
    return f'<table class="code" width="100%" cellpadding="8"><tr><td class="code"><pre>{code}</pre></td></tr></table>'


def _raw_html(token: Any, _: _Page) -> str:
    """Show a note's own HTML as text, except for a few tags that only format."""
    return _HARMLESS_TAG.sub(r"<\1>", html.escape(token.content, quote=False))
