"""This module defines what every reader returns, and holds what several readers share."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_PAGE, MEGABYTE, LimitError
from kbtray.text.folding import one_line
from kbtray.text.markdown import escape


@dataclass(frozen=True)
class FileText:
    """A FileText is the Markdown that was read from a file, with what the file says about itself."""

    markdown: str = ""  # pictures that the file holds are `data:` addresses
    title: str = ""
    author: str = ""
    tags: tuple[str, ...] = ()
    is_private: bool = False


def password_error() -> KbtrayError:
    return KbtrayError(tr("This file is protected by a password. Add a copy that is not."))


def damage_error(suffix: str) -> KbtrayError:
    return KbtrayError(tr("This file is damaged, or is not really a {suffix} file.", suffix=suffix))


def check_text_length(length: int) -> None:
    if length > LARGEST_PAGE:
        raise LimitError(tr("The text is larger than the limit of {size} MB.", size=LARGEST_PAGE // MEGABYTE))


def left_out(what: str) -> str:
    """Return the line of Markdown that stands in for something that could not be converted.

    `what` is plain text in the user's language, such as "a video (intro.mp4)".
    """
    return f"*{escape(left_out_words(what))}*"


def unread(suffix: str) -> FileText:
    """Return the text for a kind of file that kbtray has no reader for."""
    return FileText(left_out(tr("the content of this {suffix} file", suffix=suffix)))


def left_out_words(what: str) -> str:
    return tr("Not converted: {what}. See the original.", what=one_line(what))


def without_left_out(markdown: str) -> str:
    """Return the Markdown without what `left_out` wrote, whose words say nothing about the file's subject."""
    before, after = map(re.escape, left_out_words("WHAT").split("WHAT"))
    return re.sub(f"{before}.{{1,500}}?{after}", "", markdown)


def as_table(rows: Iterable[Iterable[str]]) -> str:
    """Return a Markdown table of plain text, without the empty rows and columns.

    Lone cells above the table, such as its title, become paragraphs.
    """
    return table_of([as_cell(text) for text in row] for row in rows)


def table_of(rows: Iterable[list[str]]) -> str:
    """Do as `as_table` does, with cells that are Markdown already."""
    cells = [row for row in rows if any(row)]
    start = next((place for place, row in enumerate(cells) if sum(map(bool, row)) > 1), 0)
    captions, cells = ["".join(row) for row in cells[:start]], cells[start:]
    if not cells:
        return ""
    used = sorted({column for row in cells for column, text in enumerate(row) if text})
    lines = [[row[column] for column in used[: bisect_left(used, len(row))]] for row in cells]
    lines[0] += [""] * (len(used) - len(lines[0]))
    lines.insert(1, ["---"] * len(used))
    return "\n\n".join([*captions, "\n".join(f"| {' | '.join(line)} |" for line in lines)])


def as_cell(text: str) -> str:
    return "<br>".join(escape(line.strip()) for line in text.strip().splitlines())
