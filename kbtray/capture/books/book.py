"""This module defines a book as a reading app gives it: a title, and what the user marked in it."""

from datetime import date

import msgspec

LOCATION, PAGE = "loc. ", "p. "
_LEEWAY = 2  # locations, by which two apps may differ about one highlight


class Place(msgspec.Struct, frozen=True, array_like=True):
    """A Place is a stretch of a book. Only places in the same unit can be compared."""

    unit: str  # `LOCATION` or `PAGE`. Where each chapter counts afresh, its number and a colon follow.
    start: int
    end: int

    def overlaps(self, other: "Place") -> bool:
        return self.unit == other.unit and self.start <= other.end and other.start <= self.end

    def is_apart_from(self, other: "Place") -> bool:
        """Return whether the two cannot be one stretch. A place within a chapter moves when the book is revised."""
        gap = max(self.start - other.end, other.start - self.end)
        return self.unit == other.unit and gap > {LOCATION: _LEEWAY, PAGE: 0}.get(self.unit, gap)


def are_at_one_place(one: Place | None, other: Place | None) -> bool:
    return one.overlaps(other) if one and other else one == other


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    """A Mark is a highlighted passage, a thought, or both. A thought alone belongs to the highlight at its place."""

    text: str = ""
    thought: str = ""
    place: Place | None = None
    day: date | None = None
    chapter: str = ""
    # Marks sort by this into reading order. Its last number is the place's start.
    order: tuple[int, ...] = ()


class Book(msgspec.Struct, frozen=True, omit_defaults=True):
    """A Book is what one import or sync knows of a book. It is a job's payload."""

    id: str  # of its note
    title: str
    author: str
    via: str
    marks: list[Mark]  # in the order in which they were made
    tags: tuple[str, ...] = ()
    is_history: bool = False  # A mark that was changed is there in each of its versions.
