"""Plain lists of links: one to a line, perhaps with a bullet, a title or Markdown around it."""

import re
from collections.abc import Iterable, Iterator

from kbtray.capture.imports.entries import Entry, Skipped, entry, web_address
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.links.link_finding import find_links, without_links

_BULLET = re.compile(r"\s*(?:(?:[-*+>]\s|[•·‣◦]|#+\s|\d{1,6}(?:[.)]\s|、)|\[[ xX]\]\s)\s*)*")
_MARKDOWN_LINK = re.compile(
    r"""\[ ( (?: [^\[\]] | \[[^\[\]]*\] )*+ ) \]
    \( <? ( (?: [^\s()<>] | \([^\s()]*\) )++ ) >? (?: \s+"[^"]*" )? \)""",
    re.VERBOSE,
)
# A link leaves these behind when it is taken out of its line.
_EMPTY_BRACKETS = re.compile(r'\(\s*\)|<\s*>|\[\s*\]|（\s*）|"\s+"')
_DIVIDERS = " \t-–—|:：,，;；"
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_MOST_LINES_PER_LINK = 20


def read_link_list(lines: Iterable[tuple[int, str]], name: str) -> list[Entry]:
    """Reads numbered lines. A line with no letter or digit, such as a rule, is not an entry."""
    entries = [
        each
        for number, line in lines
        if _LETTER_OR_DIGIT.search(line)
        for each in _read_line(number, _BULLET.sub("", line, count=1))
    ]
    links = sum(not isinstance(each, Skipped) for each in entries)
    if 0 < links < len(entries) / _MOST_LINES_PER_LINK:
        raise KbtrayError(
            tr(
                "{file} is mostly text, not a list of links. To save it as a note, use “kbtray add”.",
                file=name,
            )
        )
    return entries


def _read_line(number: int, line: str) -> Iterator[Entry]:
    labelled = _MARKDOWN_LINK.findall(line)
    rest = _MARKDOWN_LINK.sub(" ", line)
    addresses = find_links(rest)
    words = without_links(rest)
    if not (labelled or addresses):
        address, words = _split_short_address(line)
        addresses = [address]
    words = _EMPTY_BRACKETS.sub("", words).strip(_DIVIDERS)
    words = words if _LETTER_OR_DIGIT.search(words) else ""
    for label, address in labelled:
        yield entry(address, line=number, title=label, remark=words)
    for address in addresses:
        yield entry(address, line=number, title=words)


def _split_short_address(line: str) -> tuple[str, str]:
    """Finds an address without its `https://`, and returns it and the other words.

    It must fill a column or stand at an end of the line, since within a sentence it may be only a name.
    """
    words = line.split()
    for piece in (*line.split("\t"), *words[:1], *words[-1:]):
        piece = piece.strip(f'{_DIVIDERS}"<>')
        if " " not in piece and web_address(piece):
            return piece, line.replace(piece, " ", 1)
    return "", line
