"""This module writes a passage of a book as one paragraph of its note, and reads that paragraph back.

    ==The highlighted words==^[A thought] · loc. 120–123 · 2016-03-05
    ✎ A thought with no passage · p. 12 · 2016-03-06

Without the label, neighbouring marks would count as one highlight. The label is the same in every language, since it
also tells a later import where the passage stands in the book.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from kbtray.capture.books.book import Place
from kbtray.text.book_labels import LABEL
from kbtray.text.folding import printable
from kbtray.text.highlight_writing import LINE_BREAK, escaped
from kbtray.text.inert import without_joiners
from kbtray.text.passage_finding import AS_TYPED, visible

_PEN = "✎ "
_MARKED = re.compile(r"(?P<marks>==(?s:.+?)==)(?:\^\[(?P<comment>.*)\])?")
_COMMENT_LINE = re.compile(rf"(?:{LINE_BREAK})*((?:\\.|(?!{LINE_BREAK}).)+)")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])")
_SIGN_BY_A_MARK = re.compile(r"(\\.)|(?<==)=|=(?=\\?=|$)")


@dataclass(eq=False)
class Passage:
    """A Passage is a paragraph that an import or a sync wrote. Its words are kept as the Markdown that they are."""

    marks: str = ""  # the highlighted lines, or nothing for a thought alone
    thoughts: list[str] = field(default_factory=list)
    place: Place | None = None
    day: date | None = None
    chapter: str = ""
    tail: str = ""  # what the user wrote after the label, or directly below it
    reworded: str = ""  # what stands before the label, if the user has left it in neither form

    @property
    def text(self) -> str:
        return plain(self.marks[2:-2].replace("==\n==", "\n"))

    @property
    def comment(self) -> str:
        return plain("\n".join(self.thoughts))

    def __str__(self) -> str:
        if self.marks:
            words = self.marks + (f"^[{LINE_BREAK.join(self.thoughts)}]" if self.thoughts else "")
        else:
            words = self.reworded or _PEN + "\n".join(self.thoughts)
        label = " · ".join(filter(None, [place_name(self.place), str(self.day or "")]))
        return f"{words} · {label}".rstrip() + self.tail.rstrip(" \t")


def read_passage(block: str) -> Passage | None:
    """Return the passage that a paragraph holds, or None if it has no label and so is the user's own."""
    if not (labels := list(LABEL.finditer(block))):
        return None
    label = labels[-1]
    passage = read_words(block[: label.start()])
    passage.tail = block[label.end() :]
    if label["unit"]:
        passage.place = Place(label["unit"], int(label["start"]), int(label["end"] or label["start"]))
    with suppress(ValueError):
        passage.day = date.fromisoformat(label["day"] or "")
    return passage


def read_words(written: str) -> Passage:
    """Return the passage that this Markdown would be with a label after it."""
    words, passage = written.lstrip("\n"), Passage()
    if marked := _MARKED.fullmatch(words):
        passage.marks = marked["marks"]
        passage.thoughts = _COMMENT_LINE.findall(marked["comment"] or "")
    elif words.startswith(_PEN):
        passage.thoughts = words.removeprefix(_PEN).split("\n")
    else:
        passage.reworded = words
    return passage


def place_name(place: Place | None) -> str:
    if not place:
        return ""
    return f"{place.unit}{place.start}" + (f"–{place.end}" if place.end > place.start else "")


def written_lines(text: str) -> list[str]:
    """Return the Markdown of each line that has any text. An empty line would end the passage's paragraph."""
    return [escaped(line.strip()) for line in printable(text).splitlines() if visible(line)]


def written_marks(text: str) -> str:
    """Return a text as highlighted lines. No equals sign of its own may lengthen a mark, or make one."""
    lines = (_SIGN_BY_A_MARK.sub(lambda sign: sign[1] or "\\=", line) for line in written_lines(text))
    return "\n".join(f"=={line}==" for line in lines)


def plain(written: str) -> str:
    return without_joiners(_ESCAPED.sub(r"\1", written))


def wording(text: str) -> str:
    """Return what two copies of a text have in common, although two apps space it and quote it differently."""
    return visible(printable(text)).translate(AS_TYPED)
