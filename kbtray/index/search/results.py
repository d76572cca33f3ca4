"""This module defines what a search returns.

It imports little, for the sake of commands that only ask the engine.
"""

from pathlib import Path

import msgspec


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


class Results(msgspec.Struct, frozen=True):
    """Results holds the hits of one query, with what the window needs to present them."""

    hits: list[Hit]
    words: list[str] = []  # folded, to highlight
    in_review: int = 0  # notes that match, but are left out because they are in review
    problem: str = ""  # why the model could not be asked, if these are by keywords alone


class Passage(msgspec.Struct, frozen=True):
    """A Passage is a whole stretch of a note that answers a query."""

    path: str
    title: str
    heading: str
    text: str
    score: float


def hit_record(hit: Hit, root: Path) -> dict[str, object]:
    """Return a hit in the form in which commands and assistants get it."""
    return {
        "path": str(root / hit.path),
        "title": hit.title,
        "score": round(hit.score, 4),
        "heading": hit.heading,
        "snippet": hit.snippet,
        "source": hit.source,
        "status": hit.status or "ok",
    }
