"""This module defines the parts of WeRead's replies that kbtray reads."""

from typing import Any

import msgspec


class _Reply(msgspec.Struct, frozen=True, rename="camel", kw_only=True):
    """A list that a reply is about has no default, so that a changed gateway does not look like an empty book."""


class Verdict(msgspec.Struct, frozen=True):
    """Any reply may have these, and one that succeeded may have neither."""

    errcode: int | None = None
    upgrade_info: Any = None


class Cover(_Reply, frozen=True):
    """A Cover names a book."""

    title: str | None = None
    author: str | None = None


class Notebook(_Reply, frozen=True):
    """A Notebook is a book that has marks."""

    book_id: str | int
    book: Cover = Cover()
    note_count: int = 0  # its highlights
    review_count: int = 0  # its thoughts
    sort: int = 0  # the time of its latest mark

    @property
    def stamp(self) -> str:
        """Return a text that changes whenever the gateway shows that the book's marks have."""
        return f"{self.book_id}:{self.note_count}:{self.review_count}:{self.sort}"


class Notebooks(_Reply, frozen=True):
    """Notebooks is one page of the books that have marks."""

    books: list[Notebook]
    total_book_count: int = 0
    total_note_count: int = 0
    has_more: int | bool = 0


class Chapter(_Reply, frozen=True):
    """A Chapter has an id that stays, and an index that gives its place in the book."""

    chapter_uid: int
    chapter_idx: int = 0
    title: str | None = None


class Chapters(_Reply, frozen=True):
    """Chapters is a book's table of contents."""

    chapters: list[Chapter] = []


class Located(_Reply, frozen=True):
    """These are what a highlight and a thought have in common."""

    chapter_uid: int | None = None
    range: str | None = None  # such as "389-528", counted within the chapter
    create_time: int | None = None


class Underline(Located, frozen=True):
    """An Underline is a highlight."""

    mark_text: str | None = None


class Highlights(_Reply, frozen=True):
    """Highlights has all of a book's, in no order, and the chapters that they are in."""

    updated: list[Underline]
    chapters: list[Chapter] = []


class Thought(Located, frozen=True):
    """A Thought is about a passage, a chapter or the whole book."""

    content: str | None = None
    abstract: str | None = None  # the passage
    chapter_idx: int | None = None
    chapter_name: str | None = None


class _Wrapped(_Reply, frozen=True):
    review: Thought


class Thoughts(_Reply, frozen=True):
    """Thoughts is one page of the user's thoughts on a book."""

    reviews: list[_Wrapped]
    has_more: int | bool = 0
    synckey: int = 0
