"""This module reads the files that are text already: HTML, Markdown, CSV, subtitles, source code and plain text."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from kbtray.capture.extraction import extract
from kbtray.capture.files.readers import delimited
from kbtray.capture.files.readers.reading import FileText, as_table, left_out, unread
from kbtray.capture.transcripts.cues import read_cues
from kbtray.capture.transcripts.paragraphs import to_markdown
from kbtray.capture.transcripts.recording import Transcript
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_PAGE, check_size
from kbtray.text.decoding import decode
from kbtray.text.markdown import escape, fenced, first_heading
from kbtray.vault.loose_front_matter import read_properties, says_private

HTML = (".html", ".htm", ".xhtml")
WEB_ARCHIVES = (".mht", ".mhtml")
_MARKDOWN = (".md", ".markdown")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BINARY = re.compile("[\x01-\x07\x0e-\x19]")
# A page that gives its own address has its pictures looked for there.
_OWN_ADDRESS = re.compile(rb"(?i)<base\s[^<>]*href|rel=[\"']?canonical|og:url")
_PICTURE_BESIDE = re.compile(rb"(?i)<img\b[^<>]{0,2000}?\ssrc=[\"']?+(?![a-z]{2,9}:|//|[\s\"'>])")
_BESIDE = "https://pictures.invalid/beside/"  # Extraction keeps a picture only if it has a web address.
_MISSING_PICTURE = re.compile(rf"!\[(?:\\.|[^\]\\\n]){{0,2000}}+\]\({re.escape(_BESIDE)}([^\s()]*+)\)")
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
_SUBTITLES = (".srt", ".vtt")
_PLAIN_TEXT = (".txt", ".text", ".log", ".rst", ".org", *_SUBTITLES)
SUFFIXES = (*HTML, *_MARKDOWN, *delimited.SUFFIXES, *LANGUAGES, *_PLAIN_TEXT)


def read(data: bytes, suffix: str, url: str) -> FileText:
    check_size(len(data), LARGEST_PAGE)
    if suffix in HTML:
        return read_page(data, url) if url else _read_saved_page(data)
    text = text_of(data)
    if len(_BINARY.findall(text[:10_000])) > 100:
        return unread(suffix)  # It is not text after all, like a .ts video.
    if suffix in _MARKDOWN:
        found = read_properties(text)
        title = found.title or first_heading(found.body)
        return FileText(found.markdown, title, found.author, found.tags, says_private(text))
    if suffix in _SUBTITLES:
        with suppress(KbtrayError):  # A file that has no cues is kept as the plain text that it is.
            if cues := read_cues(data):
                return FileText(to_markdown(Transcript(cues)))
    if suffix in delimited.SUFFIXES:
        return FileText(as_table(row.cells for row in delimited.split_table(text).checked_rows()))
    markdown = fenced(text, LANGUAGES[suffix]) if suffix in LANGUAGES else escape(text)
    return FileText(markdown, is_private=says_private(text))


def _read_saved_page(data: bytes) -> FileText:
    """Read a page whose pictures may lie in a folder beside it. They are named, since only the page was given."""
    if not _OWN_ADDRESS.search(data):
        data = _PICTURE_BESIDE.sub(rb"\g<0>" + _BESIDE.encode(), data)
    page = read_page(data, "")
    return replace(page, markdown=_MISSING_PICTURE.sub(_named, page.markdown))


def _named(picture: re.Match[str]) -> str:
    return left_out(f"{tr('a picture that is not in the file')} ({unquote(picture[1])})")


def read_page(data: bytes, url: str, content_type: str = "") -> FileText:
    article = extract(data, url, content_type)
    if not article.markdown:
        raise KbtrayError(
            tr("This page has no text. If a script writes it, save it from a browser once it has loaded.")
        )
    return FileText(article.markdown, article.title, article.author)


def text_of(data: bytes) -> str:
    """Decode the bytes, with plain line breaks and without terminal colours or null characters."""
    return without_colours(io.StringIO(decode(data)[0], newline=None).read()).replace("\0", "")


def without_colours(text: str) -> str:
    return _TERMINAL_COLOUR.sub("", text)
