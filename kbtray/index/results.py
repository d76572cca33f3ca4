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


class Results(msgspec.Struct, frozen=True):
    hits: list[Hit]
    words: list[str] = []  # folded, to highlight
