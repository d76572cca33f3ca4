"""This module reads Netscape bookmark files, which every browser writes, and Pocket's HTML export.

These only look like HTML. Items are never closed, and some programs do not escape titles, so an HTML parser would
take a title's `<script>` or `<!--` to hide the rest of the file. Here only the format's own tags, in their own
places, have a meaning, and everything between them is text.
"""

import html
import re
from collections.abc import Iterator

from kbtray.capture.files.readers.plain import HTML
from kbtray.capture.imports.entries import Entry, ExportFile, entry, time_of

# A bracket alone does not make HTML, since a list of links may start with <https://example.com>.
_HTML_START = re.compile(r"(?is)\s*(?:<!--.*?-->\s*)*+<(?!https?://|www\.)")
# These attributes mark the browser's own top folders, whose names say nothing about a link.
_ROOT_MARKS = ("personal_toolbar_folder", "unfiled_bookmarks_folder")
_DEEPEST_FOLDER = 20
_FLAGS = re.IGNORECASE | re.MULTILINE | re.VERBOSE

_TAG = re.compile(
    r"""(?P<listed> <dt\b[^<>]*> \s* )?
    < (?P<name> a | h3 | /?dl ) (?=[\s>])
    (?P<attributes> (?: =\s*"[^"]*"(?=[\s>/]) | =\s*'[^']*'(?=[\s>/]) | [^<>] )*+ ) >?""",
    _FLAGS,
)
_ATTRIBUTE = re.compile(r"""([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_NEXT_LISTED_ITEM = re.compile(r"<dt\b[^<>]*> \s* <(?: a\s | h3\b ) | \Z", _FLAGS)
_NEXT_ITEM = re.compile(r"(?: <dt\b[^<>]*> \s* )? <(?: a\s[^<>]*?href | h3\b ) | \Z", _FLAGS)
_AFTER_TITLE = r"(?<![ \t]) (?= [ \t]* (?: $ | </?(?: d[dlt] | hr | p ) \b ) )"
# The first of these that is found ends a title, since the title itself may hold a closing tag.
_TITLE_ENDS = {
    name: [
        re.compile(end, _FLAGS)
        for end in (rf"</{name}\s*>{_AFTER_TITLE}", rf"</{name}\s*>", rf"{_AFTER_TITLE} | \Z")
    ]
    for name in ("a", "h3")
}
_REMARK_START = re.compile(r"\s* (?: </dt> \s* )? <dd\b[^<>]*>", _FLAGS)
_REMARK_ENDS = {
    "a": re.compile(
        r"""^ [ \t]* <(?: /dl | hr )> [ \t]* $
        | <(?: /d[dlt] | hr )> \s* (?: <p> | </(?: d[dlt] | body | html )> | \Z )
        | \Z""",
        _FLAGS,
    ),
    "h3": re.compile(r"</?dl> \s* (?: <p> | </dl> | \Z ) | \Z", _FLAGS),
}
_REFERENCE = re.compile(r"&#?\w{1,32};")
_FORMATTING = re.compile(r"(?i)</?(blockquote|p|div|ul|ol|li|b|i|u|em|strong|span|code)(?:\s[^<>]*)?>")
_BLOCKS = ("blockquote", "p", "div", "ul", "ol", "li")
_ANCHOR = re.compile(r"""(?i)<a\s[^<>]*?href=["']([^"'<>]*)["'][^<>]*>([^<>]*)</a>""")


def recognises(file: ExportFile) -> bool:
    return file.suffix in HTML or bool(_HTML_START.match(file.text))


def read(file: ExportFile) -> Iterator[Entry]:
    text = file.text
    folders: list[str] = []
    heading = ""  # An <h3> names the folder that the next <dl> opens.
    position, line, counted_to = 0, 1, 0
    while tag := _TAG.search(text, position):
        name, position = tag["name"].lower(), tag.end()
        if name == "dl":
            folders.append(heading)
            heading = ""
            continue
        if name == "/dl":
            del folders[-1:]
            continue
        attributes = _attributes_of(tag)
        if name == "a" and not tag["listed"] and "href" not in attributes:
            continue
        title, remark, position = _read_item(text, tag)
        if name == "h3":
            heading = "" if any(mark in attributes for mark in _ROOT_MARKS) else title
            continue
        heading = ""
        line, counted_to = line + text.count("\n", counted_to, tag.start()), tag.start()
        saved_at = attributes.get("add_date") or attributes.get("time_added")
        yield entry(
            attributes.get("href", ""),
            line=line,
            # A link with neither a <dt> nor a date is on an ordinary page, where tags are formatting.
            title=title if tag["listed"] or saved_at else _without_formatting(title),
            tags=attributes.get("tags", "").split(","),
            folders=folders[:_DEEPEST_FOLDER],
            remark=_without_formatting(remark),
            saved_at=time_of(saved_at),
        )


def _attributes_of(tag: re.Match[str]) -> dict[str, str]:
    return {
        name.lower(): _unescaped("".join(value)) for name, *value in _ATTRIBUTE.findall(tag["attributes"])
    }


def _read_item(text: str, tag: re.Match[str]) -> tuple[str, str, int]:
    """Return the title and remark after a link's or a folder's opening tag, and the place where they end."""
    name, start = tag["name"].lower(), tag.end()
    limit = _first([_NEXT_LISTED_ITEM if tag["listed"] else _NEXT_ITEM], text, start, len(text)).start()
    title_end = _first(_TITLE_ENDS[name], text, start, limit)
    title = _unescaped(text[start : title_end.start()])
    if not (remark_start := _REMARK_START.match(text, title_end.end(), limit)):
        return title, "", title_end.end()
    end = _first([_REMARK_ENDS[name]], text, remark_start.end(), limit).start()
    return title, _unescaped(text[remark_start.end() : end]), end


def _first(patterns: list[re.Pattern[str]], text: str, start: int, end: int) -> re.Match[str]:
    """Return the match of the first pattern that occurs between two places. The last pattern must always match."""
    return next(match for pattern in patterns if (match := pattern.search(text, start, end)))


def _unescaped(text: str) -> str:
    """Replace whole character references only, so that an address's `&copy=1` stays as it is."""
    return _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text)


def _without_formatting(text: str) -> str:
    """Remove the HTML in which some services keep remarks. A tag that is never closed is kept, as part of the text."""
    closed = {tag[1].lower() for tag in _FORMATTING.finditer(text) if tag[0].startswith("</")}
    opened = {tag[1].lower() for tag in _FORMATTING.finditer(text) if not tag[0].startswith("</")}

    def replacement(tag: re.Match[str]) -> str:
        if (name := tag[1].lower()) not in opened & closed:
            return tag[0]
        return "\n" if name in _BLOCKS else ""

    text = re.sub(r"(?i)<br ?/?>\n?", "\n", _FORMATTING.sub(replacement, text))
    return _ANCHOR.sub(r"\2 (\1)", text)
