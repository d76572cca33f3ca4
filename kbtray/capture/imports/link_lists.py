"""This module reads plain lists of links: one to a line, perhaps with a bullet, a title or Markdown around it."""

import re
from collections.abc import Iterator

from kbtray.capture.files.readers import delimited
from kbtray.capture.imports.entries import Entry, ExportFile, Skipped, entry, keep_privacy, web_address
from kbtray.capture.imports.tables import find_header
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


def recognises(file: ExportFile) -> bool:
    """Accept any text but JSON, whose links would be read without their titles and tags. So this format is last."""
    return not file.is_json


def read(file: ExportFile) -> Iterator[Entry]:
    """Return the entries of each line. A line with no letter or digit, such as a rule, is not an entry."""
    entries = [
        each
        for number, line in _numbered_lines(file)
        if _LETTER_OR_DIGIT.search(line)
        for each in _read_line(number, _BULLET.sub("", line, count=1))
    ]
    links = sum(not isinstance(each, Skipped) for each in entries)
    if 0 < links < len(entries) / _MOST_LINES_PER_LINK:
        raise KbtrayError(
            tr(
                "{file} is mostly text, not a list of links. To save it as a note, use “kbtray add”.",
                file=file.name,
            )
        )
    return keep_privacy(file, entries)


def _numbered_lines(file: ExportFile) -> Iterator[tuple[int, str]]:
    """Yield each line but a header. The cells of a CSV file that has no header are joined by tabs."""
    table = file.table
    header = find_header(table)
    # An address may hold commas, so they divide a line only in a CSV file where most lines have them.
    divided = sum(len(row.cells) > 1 for row in table.rows)
    if not header and file.name.lower().endswith(delimited.SUFFIXES) and divided > len(table.rows) / 2:
        for row in table.rows:
            # Two stray quotation marks may have made one cell of several rows.
            first, *others = "\t".join(row.cells).split("\n")
            yield from enumerate([first, *(line.replace(table.separator, "\t") for line in others)], row.line)
        return
    for number, line in enumerate(file.text.split("\n"), 1):
        if not header or number != header.line:
            yield number, line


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
    """Find an address without its `https://`, and return it and the other words.

    It must fill a column or stand at an end of the line, since within a sentence it may be only a name.
    """
    words = line.split()
    for piece in (*line.split("\t"), *words[:1], *words[-1:]):
        piece = piece.strip(f'{_DIVIDERS}"<>')
        if " " not in piece and web_address(piece):
            return piece, line.replace(piece, " ", 1)
    return "", line
