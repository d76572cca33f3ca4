"""This module reads the files that are text already: HTML, Markdown, CSV, source code and plain text."""

import io
import re

from kbtray.capture.extraction import extract
from kbtray.capture.files.readers import delimited
from kbtray.capture.files.readers.reading import FileText, as_table
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_PAGE, check_size
from kbtray.text.decoding import decode
from kbtray.text.markdown import escape, fenced, first_heading
from kbtray.vault.loose_front_matter import read_properties, says_private

HTML = (".html", ".htm", ".xhtml")
_MARKDOWN = (".md", ".markdown")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BINARY = re.compile("[\x01-\x07\x0e-\x19]")
_SAME_NAME = (
    "c cpp css dart diff go ini java json jsx lua php r scala scss sql swift toml tsx vue xml yaml zig"
)
LANGUAGES = {f".{name}": name for name in _SAME_NAME.split()} | {
    ".bat": "batch",
    ".cc": "cpp",
    ".cs": "csharp",
    ".h": "c",
    ".hpp": "cpp",
    ".hs": "haskell",
    ".js": "javascript",
    ".kt": "kotlin",
    ".mjs": "javascript",
    ".patch": "diff",
    ".pl": "perl",
    ".ps1": "powershell",
    ".py": "python",
    ".rb": "ruby",
    ".rs": "rust",
    ".sh": "bash",
    ".tex": "latex",
    ".ts": "typescript",
    ".yml": "yaml",
}
_PLAIN_TEXT = (".txt", ".text", ".log", ".rst", ".org", ".srt", ".vtt")
SUFFIXES = (*HTML, *_MARKDOWN, *delimited.SUFFIXES, *LANGUAGES, *_PLAIN_TEXT)


def read(data: bytes, suffix: str, url: str) -> FileText:
    check_size(len(data), LARGEST_PAGE)
    if suffix in HTML:
        return _read_page(data, url)
    text = text_of(data)
    if len(_BINARY.findall(text[:10_000])) > 100:
        return FileText()  # It is not text after all, like a .ts video.
    if suffix in _MARKDOWN:
        found = read_properties(text)
        title = found.title or first_heading(found.body)
        return FileText(found.markdown, title, found.author, found.tags, says_private(text))
    if suffix in delimited.SUFFIXES:
        return FileText(as_table(row.cells for row in delimited.split_table(text).checked_rows()))
    markdown = fenced(text, LANGUAGES[suffix]) if suffix in LANGUAGES else escape(text)
    return FileText(markdown, is_private=says_private(text))


def _read_page(data: bytes, url: str) -> FileText:
    article = extract(data, url)
    if not article.markdown:
        raise KbtrayError(
            tr("This page has no text. If a script writes it, save it from a browser once it has loaded.")
        )
    return FileText(article.markdown, article.title, article.author)


def text_of(data: bytes) -> str:
    """Decode the bytes, with plain line breaks and without terminal colours or null characters."""
    return _TERMINAL_COLOUR.sub("", io.StringIO(decode(data)[0], newline=None).read()).replace("\0", "")
