"""This module writes blocks as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from kbtray.capture.code_detection import code_language
from kbtray.capture.files.readers.layout import listings, signs
from kbtray.capture.files.readers.layout.page import NO_SPACE, SMALLER, Block, Kind, Line, Span, spans_of
from kbtray.capture.files.readers.reading import as_table
from kbtray.text.english import is_in_dictionary
from kbtray.text.escaping import escape_address, escape_text
from kbtray.text.markdown import escape, fenced

# Markup is first written with these noncharacters, so that the text around it can be escaped in one piece.
_TAGS = {"sup": "\ufdd0\ufdd1", "sub": "\ufdd2\ufdd3"}
_AS_TAGS = {ord(marks[end]): f"<{'/' * end}{tag}>" for tag, marks in _TAGS.items() for end in (0, 1)}
_LINK = re.compile("(!?)\ufdd4([^\ufdd5]*)\ufdd5([0-9a-f]*)\ufdd6")
_LINK_END = re.compile("\ufdd5[0-9a-f]*\ufdd6$")
_LETTERS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]+(?=[-‐]$)")
_MOST_LOOK_UPS = 2000  # Each reads the dictionary.


class Writer:
    """A Writer writes one document, whose own words tell it which hyphens to keep."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        self._look_ups = 0
        self._is_bulleted, self._item_size = False, 0.0

    def markdown(self) -> str:
        pieces = []
        items: list[tuple[float, int]] = []  # how far in each open item stands, on the page and in Markdown
        for block in self._blocks:
            was_in_list = bool(items)
            if block.kind is Kind.TEXT and not block.level:
                text, is_item = self._paragraph(block, items)
            else:
                text, is_item = self._other(block), False
                items.clear()
            if text:
                pieces += ["\n" if is_item and was_in_list else "\n\n", text]
        return "".join(pieces[1:])

    def _other(self, block: Block) -> str:
        parts = [block, *block.goes_on_in]
        if block.kind is Kind.CODE:
            code = listings.code_of(parts)
            return fenced(code, code_language(code) or "")
        if block.kind is Kind.TABLE:
            first, *rows = (list(map(self._text, row)) for part in parts for row in part.rows)
            # The heading of a long table is repeated on each page.
            is_repeated = len(parts) > 1 or block.lines[0].spans[0].order < 0
            return _with_markup(as_table([first, *(row for row in rows if row != first or not is_repeated)]))
        if block.level:
            return f"{'#' * block.level} {_escaped(self._text(block.lines), starts_line=False)}"
        return block.markdown

    def _paragraph(self, block: Block, items: list[tuple[float, int]]) -> tuple[str, bool]:
        """Return a paragraph or an item, and which it is. `items` is brought up to date."""
        text = self._text([line for part in (block, *block.goes_on_in) for line in part.lines])
        text = signs.LEADER.sub(" … ", text)
        marker, text = _marker(text)
        indent = block.lines[0].left - block.column.left
        previous = items[-1][1] if items else 0
        while items and indent < items[-1][0] + 0.5 * block.size:
            items.pop()
        is_flush = block.lines[-1].left > block.lines[0].left - block.size / 2
        if not marker and not (is_flush and block.size > SMALLER * self._item_size):
            items.clear()  # A footnote, or a paragraph whose first line is indented, is no part of an item.
        margin = items[-1][1] if items else 0
        if marker:
            items.append((indent, margin + len(marker)))
            self._item_size = block.size
        # A list within an item can start on the next line only if it starts at one.
        is_tight = bool(marker) and (margin < previous or marker in ("- ", "1. "))
        is_other_list = bool(marker) and not margin and (marker == "- ") != self._is_bulleted
        self._is_bulleted = marker == "- " if marker and not margin else self._is_bulleted
        return f"{' ' * margin}{marker}{_escaped(text, starts_line=True)}", is_tight and not is_other_list

    def _text(self, lines: Sequence[Line]) -> str:
        """Join wrapped lines, with a space between them unless a word was broken or the script has no spaces."""
        written_out = _written_out(lines)
        pieces = [_marked(line, written_out) for line in lines]
        for place, (above, line) in enumerate(pairwise(lines)):
            link = line.parts[0][1].link
            is_one_link = bool(link) and link == above.parts[-1][1].link
            if is_one_link and link in written_out:
                continue
            if is_one_link:
                pieces[place], pieces[place + 1] = _LINK_END.sub("", pieces[place]), pieces[place + 1][1:]
            if pieces[place].endswith(("-", "‐")) and self._is_only_a_break(above.text, line.text):
                pieces[place] = pieces[place][:-1]
            elif _needs_space(above.text, line.text):
                pieces[place] += " "
        return "".join(pieces)

    def _is_only_a_break(self, above: str, below: str) -> bool:
        """Return whether the hyphen at the end of a line is no part of the word's spelling."""
        head, tail = _BROKEN_WORD.search(above[-40:]), _LETTERS.match(below)
        if not head or not tail or NO_SPACE.match(below) or "/" in above.rpartition(" ")[2]:
            return False
        first, second = head[0].lower(), tail[0].partition("-")[0].lower()
        if below[0].isupper() != head[0][-1].isupper() or f"{first}-{second}" in self._words:
            return False
        if first + second in self._words or self._is_english(first + second):
            return True
        return not all(len(part) > 2 and self._is_english(part) for part in (first, second))

    def _is_english(self, word: str) -> bool:
        self._look_ups += 1
        return is_in_dictionary(word) if self._look_ups < _MOST_LOOK_UPS else False

    @cached_property
    def _words(self) -> set[str]:
        parts = (part for block in self._blocks for part in (block, *block.goes_on_in))
        return set(
            _LETTERS.findall(" ".join(span.text for part in parts for span in spans_of(part.lines)).lower())
        )


def _needs_space(above: str, below: str) -> bool:
    if NO_SPACE.match(above[-1]) or NO_SPACE.match(below):
        return signs.is_chapter_label(above)
    last_word = above.rpartition(" ")[2]
    is_cut_address = "://" in last_word and (
        last_word[-1] in "/_=?&" or (last_word[-1] == "." and below[0].islower())
    )
    is_compound = (
        len(last_word) > 1 and last_word[-1] in "-‐–—" and not re.match(r"(?:and|or|und|oder) ", below)
    )
    return not (is_cut_address or is_compound)


def _marker(text: str) -> tuple[str, str]:
    """Return the Markdown that opens an item, if this is one, and the rest of its text."""
    if bullet := signs.BULLET.match(text):
        return "- ", text[bullet.end() :]
    if number := signs.ITEM_NUMBER.match(text):
        return f"{number[1]}. ", text[number.end() :]
    return "- " if signs.ITEM_LETTER.match(text) else "", text


def _written_out(lines: Sequence[Line]) -> set[str]:
    """Return the addresses of links that the text spells out, and that therefore need no markup."""
    addresses = {span.link for line in lines for span in line.spans if span.link}
    text = "".join(line.text for line in lines).replace(" ", "") if addresses else ""
    return {address for address in addresses if address.removeprefix("mailto:").rstrip("/") in text}


def _marked(line: Line, written_out: set[str]) -> str:
    """Return a line's text, with stand-ins for its links and for what is raised or lowered."""
    if len(line.spans) == 1 and not line.spans[0].link:
        return line.text
    pieces = []
    for address, parts in groupby(line.parts, lambda part: part[1].link):
        text = "".join(_shifted(line, parts))
        if address and address not in written_out:
            label = text.lstrip(" ")
            text = f"{text.removesuffix(label)}\ufdd4{label}\ufdd5{address.encode().hex()}\ufdd6"
        pieces.append(text)
    return "".join(pieces)


def _shifted(line: Line, parts: Iterable[tuple[str, Span]]) -> Iterator[str]:
    def tag(part: tuple[str, Span]) -> str:
        span = part[1]
        rise = (line.baseline - span.baseline) / line.size
        if span.size > SMALLER * line.size or -0.08 < rise < 0.2 or span.text in signs.BULLETS:
            return ""
        if line.is_parted and len(span.text) > 4:  # It is another text, which merely stands beside this one.
            return ""
        return "sup" if rise > 0 else "sub"

    for name, group in groupby(parts, tag):
        (space, first), *others = group
        text = first.text + "".join(space + span.text for space, span in others)
        yield f"{space}{_TAGS[name][0]}{text}{_TAGS[name][1]}" if name else space + text


def _escaped(text: str, *, starts_line: bool) -> str:
    return _with_markup(escape(text) if "\ufdd4" in text else escape_text(text, starts_line=starts_line))


def _with_markup(escaped: str) -> str:
    def link(match: re.Match[str]) -> str:
        # An exclamation mark before a link would make it a picture.
        return (
            match[1].replace("!", "\\!") + f"[{match[2]}]({escape_address(bytes.fromhex(match[3]).decode())})"
        )

    return escaped if escaped.isascii() else _LINK.sub(link, escaped).translate(_AS_TAGS)
