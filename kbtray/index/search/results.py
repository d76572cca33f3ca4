"""This module defines what a search returns.

It imports little, for the sake of commands that only ask the engine.
"""

import os
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from kbtray.index.storage.segments import Numbers

OWN_NOTE, COMPLETE = "note", "ok"  # what `type:` and `status:` call a note that has none
REVIEW = "review"  # the status of a short page, as in `vault.note`, which takes long to import


class Order(StrEnum):
    """An Order is a way to sort a listing."""

    BEST = "best"  # by relevance, or the newest first if the query has no words
    NEWEST = "newest"
    OLDEST = "oldest"
    TITLE = "title"  # Chinese goes by its pinyin.
    LONGEST = "longest"  # by reading time
    SHORTEST = "shortest"


class Hit(msgspec.Struct, frozen=True):
    """A Hit is one note in a list of results, with the snippet that shows why it was found."""

    path: str  # relative to the vault
    title: str
    kind: str
    status: str
    source: str
    time: float
    score: float = 0
    heading: str = ""
    snippet: str = ""
    passage: str = ""  # This is the opening of the best passage, without markup.
    key: int = 0  # This names the note in a listing, and stays the same when the note is edited or renamed.
    author: str = ""  # or the account that published it
    summary: str = ""  # A note without a summary has its opening here.
    tags: tuple[str, ...] = ()
    minutes: int = 0  # how long it takes to read
    highlight_count: int = 0
    is_unread: bool = False
    is_starred: bool = False
    is_private: bool = False
    note_id: str = ""  # The user's own files have none.
    is_guess: bool = False  # It does not match the query, and is only the nearest that the vault has.
    moment: str = ""  # If its snippet is from a transcript, this address plays the recording from there.

    @property
    def link(self) -> str:
        return self.moment or self.source


class PlainFilter(msgspec.Struct, frozen=True):
    """A PlainFilter is a time, site or kind that a query gave in plain words, such as `last month`."""

    words: str  # as they were typed
    label: str  # what they were taken for, in the interface's language
    query_without: str  # the query as it is once this filter has been removed


class Results(msgspec.Struct, frozen=True):
    """Results holds the hits of one query, with what the window needs to present them."""

    hits: list[Hit]
    words: list[str] = []  # folded, to highlight
    problem: str = ""  # why the model could not be asked, if these are by keywords alone
    searched_instead: str = ""  # the query with its slips corrected, if it had any
    plain_filters: list[PlainFilter] = []
    was_cut_short: bool = False  # The search was hurried, and a full one may find better.


class Sought(msgspec.Struct, frozen=True):
    """Sought holds what a query looked for, by which each note's snippet is chosen. Its text is folded."""

    phrases: list[str] = []
    words: list[str] = []  # the rarest first
    nearest: dict[int, tuple[int, int]] = {}  # by document id, the span that is nearest in meaning


class Listing(msgspec.Struct, frozen=True, eq=False):
    """A Listing holds the keys of the notes that a query matches, in order. `Searcher.rows` describes any of them."""

    keys: "Numbers"
    is_complete: bool  # If it is not, a higher limit gives more.
    sought: Sought = Sought()
    problem: str = ""  # This is as in `Results`.
    scores: dict[int, float] = {}  # by key, if it is in the order of relevance
    shows_highlights: bool = False  # Each row's snippet is the note's first highlight.
    searched_instead: str = ""  # This and `plain_filters` are as in `Results`.
    plain_filters: list[PlainFilter] = []
    guesses: frozenset[int] = frozenset()  # the last keys, if their notes are only the nearest to the query

    @property
    def words(self) -> list[str]:
        """Return the folded words to highlight."""
        return self.sought.phrases + self.sought.words


class Counts(msgspec.Struct, frozen=True):
    """Counts says how many notes each of the library's lists has. Tags, sites and types come most used first."""

    total: int = 0
    unread: int = 0
    today: int = 0
    this_week: int = 0  # since Monday
    starred: int = 0
    highlighted: int = 0
    short_pages: int = 0
    tags: dict[str, int] = {}  # A nested tag counts for its parents too.
    sites: dict[str, int] = {}
    types: dict[str, int] = {}


class Passage(msgspec.Struct, frozen=True):
    """A Passage is a whole stretch of a note that answers a query."""

    path: str
    title: str
    heading: str
    text: str
    score: float
    likeness: float | None  # how close it is to the query in meaning, if the model has said
    is_guess: bool  # Its note is only the nearest that the vault has.


def hit_record(hit: Hit, root: Path) -> dict[str, object]:
    """Return a hit in the form in which commands and assistants get it."""
    return {
        "path": _full_path(root, hit.path),
        "title": hit.title,
        "score": round(hit.score, 4),
        "heading": hit.heading,
        "snippet": hit.snippet,
        "source": hit.source,
        "moment": hit.moment,
        "status": hit.status or COMPLETE,
        "guess": hit.is_guess,
    }


def row_record(hit: Hit, root: Path) -> dict[str, object]:
    """Return what a list says of a note, in the form in which commands and assistants get it."""
    return {
        "path": _full_path(root, hit.path),
        "id": hit.note_id,
        "title": hit.title,
        "date": date_of(hit),
        "type": hit.kind or OWN_NOTE,
        "source": hit.source,
        "author": hit.author,
        "tags": list(hit.tags),
        "summary": hit.summary,
        "minutes": hit.minutes,
        "highlight_count": hit.highlight_count,
        "unread": hit.is_unread,
        "starred": hit.is_starred,
        "private": hit.is_private,
        "status": hit.status or COMPLETE,
        "guess": hit.is_guess,
    }


def _full_path(root: Path, path: str) -> str:
    """Return `root / path` as text. Most paths need no parsing, which would take a twentieth of a search's time."""
    return f"{root}/{path}" if os.sep == "/" and path.isprintable() else str(root / path)


def date_of(hit: Hit) -> str:
    """Return a note's date and time in ISO form, in the local time zone. A date that no clock can give is empty."""
    try:
        return datetime.fromtimestamp(hit.time).astimezone().isoformat(timespec="seconds")
    except (ValueError, OverflowError, OSError):
        return ""
