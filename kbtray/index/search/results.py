"""This module defines what a search returns.

It imports little, for the sake of commands that only ask the engine.
"""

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
    passage: str = ""  # how the best passage begins, as it reads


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
