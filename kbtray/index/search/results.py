"""What a search returns. Light enough for a command that only asks the engine."""

import msgspec


class Hit(msgspec.Struct, frozen=True):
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
    hits: list[Hit]
    words: list[str] = []  # folded, to highlight
    in_review: int = 0  # notes that match, but are left out because they are in review
    problem: str = ""  # why the model could not be asked, if these are by keywords alone


class Passage(msgspec.Struct, frozen=True):
    path: str
    title: str
    heading: str
    text: str
    score: float
