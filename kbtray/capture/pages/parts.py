"""This module decides what a note's text becomes when its page is saved in the browser again.

Some addresses show something else each time, such as a chat, or the stretch of a long document that is on the screen.
Such a note has several parts. A page replaces the parts that it still shows, and is otherwise added as a new one.
"""

import re
from dataclasses import replace

from kbtray.capture.extraction.article import SHORTEST_ARTICLE, Article
from kbtray.text.markdown import blocks, escape, readable
from kbtray.vault.note import REVIEW, Note

# The extractor writes its own horizontal lines as `---`, so this spelling stands only between parts.
_BETWEEN_PARTS = "\n\n* * *\n\n"
_CLAUSE = re.compile(r"[^\n,.;:!?，。；：！？]+")
_MOSTLY = 0.8
_HALF = 0.5
_MUCH_LONGER = 1.5
_CLAUSES_OF_AN_END = 3
_SLIGHT = 30  # characters, as in a speaker's name or a date that has changed


class _Wording:
    """A Wording is a text as its clauses, without markup or spaces. Two of any length compare in linear time."""

    def __init__(self, clauses: list[str]) -> None:
        self.clauses = clauses
        self.length = sum(map(len, clauses))
        self._known = set(clauses)

    @classmethod
    def of(cls, markdown: str) -> "_Wording":
        clauses = ("".join(clause.split()) for clause in _CLAUSE.findall(readable(markdown)[0]))
        return cls(list(filter(None, clauses)))

    def length_missing_from(self, other: "_Wording") -> int:
        return sum(len(clause) for clause in self.clauses if clause not in other._known)

    def share_in(self, other: "_Wording") -> float:
        return 1 - self.length_missing_from(other) / self.length if self.length else 1

    def ends(self) -> "list[_Wording]":
        return [_Wording(self.clauses[:_CLAUSES_OF_AN_END]), _Wording(self.clauses[-_CLAUSES_OF_AN_END:])]


def has_parts(note: Note) -> bool:
    return _BETWEEN_PARTS in note.body


def merged(note: Note, saved: str, drawn: Article) -> Article | None:
    """Return what a note with this saved text should hold now, or None if the page is only an excerpt of that text."""
    parts, page, whole = saved.split(_BETWEEN_PARTS), _Wording.of(drawn.markdown), _Wording.of(saved)
    # What a stranger was given may have been a wall, and so may a page with next to no text.
    may_be_a_wall = not note.is_from_browser or (note.status == REVIEW and page.length >= SHORTEST_ARTICLE)
    if may_be_a_wall and page.length > whole.length:
        return drawn
    shown = {number for number, part in enumerate(parts) if _still_shows(page, _Wording.of(part))}
    if len(shown) == len(parts):
        return drawn
    new_length = page.length_missing_from(whole)
    is_a_teaser = (
        page.length < whole.length and page.share_in(whole) >= _HALF and new_length < SHORTEST_ARTICLE
    )
    if not new_length or (is_a_teaser and not shown):
        return None
    kept = [part for number, part in enumerate(parts) if number not in shown]
    added = _without_overlap(drawn.markdown, _Wording.of("\n".join(kept)))
    if drawn.title and drawn.title != note.title:
        added = f"## {escape(drawn.title)}\n\n{added}"
    kept.insert(min(shown, default=len(kept)), added)
    markdown = _BETWEEN_PARTS.join(kept)
    return replace(drawn, title=note.title, markdown=markdown, content_length=whole.length + new_length)


def _still_shows(page: _Wording, part: _Wording) -> bool:
    """Return whether the page is this part, perhaps grown or edited.

    A page that is shorter, or has lost one end of the part, has been folded, cut off or scrolled. The part then stays.
    """
    if part.share_in(page) < _MOSTLY or page.length < part.length - _SLIGHT:
        return False
    return page.length > part.length * _MUCH_LONGER or all(end.share_in(page) > _HALF for end in part.ends())


def _without_overlap(markdown: str, known: _Wording) -> str:
    """Cut the known paragraphs off both ends. A picture or a name that stands next to the new ones stays."""
    paragraphs = blocks(markdown)
    wordings = list(map(_Wording.of, paragraphs))
    new = [number for number, wording in enumerate(wordings) if wording.length_missing_from(known)]
    long = [number for number, wording in enumerate(wordings) if wording.length > _SLIGHT]
    start = max((number + 1 for number in long if number < min(new, default=0)), default=0)
    end = min((number for number in long if number > max(new, default=len(wordings))), default=len(wordings))
    return "\n\n".join(paragraphs[start:end])
