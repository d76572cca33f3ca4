"""This module says which broad subject a note is on, such as sports or databases, from the words in `subjects.toml`."""

import functools
import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kbtray.core.i18n import current_language
from kbtray.core.paths import RESOURCES
from kbtray.recall.summaries.gist import Gist
from kbtray.text.folding import fold

_ENOUGH_TEXT = 4_000
_TITLE_WEIGHT = 2.5
_MOST_USES = 7  # One word may have another meaning, however often it is used.
_ENOUGH_EVIDENCE = (
    4.2  # as from five of a subject's words, or from one that is in the title and thrice below it
)
_CLEAR_LEAD = 1.4  # The best subject needs this many times the evidence of the next.


@dataclass(frozen=True, eq=False)
class Subject:
    """A Subject is a heading for notes that share no narrower topic. It is a field, or lies `within` one."""

    names: dict[str, str]  # by language
    within: "Subject | None" = None

    @property
    def name(self) -> str:
        return self.names[current_language()]

    @property
    def field(self) -> "Subject":
        return self.within or self

    def is_called(self, words: str) -> bool:
        return any(fold(name) in (fold(words), f"{fold(words)}s") for name in self.names.values())


def subject_of(gist: Gist) -> Subject | None:
    """Return the note's subject, or only its field if it is on several of that field's. Return None if in doubt."""
    evidence = evidence_for(gist)
    fields: dict[Subject, float] = {}
    for subject, amount in evidence.items():
        fields[subject.field] = fields.get(subject.field, 0) + amount
    if not (field := _clear_winner(fields)):
        return None
    within = {subject: amount for subject, amount in evidence.items() if subject.within is field}
    best = _clear_winner(within)
    return best if best and within[best] > evidence.get(field, 0) / 2 else field


def evidence_for(gist: Gist) -> dict[Subject, float]:
    """Return how strongly the note's words point to each subject. Each repeat of a word says less."""
    subjects, pattern = _vocabulary()
    labels = set(pattern.findall(fold(" | ".join([gist.note.title, *gist.note.tags]))))
    uses = Counter(pattern.findall(fold(gist.text[:_ENOUGH_TEXT])))
    evidence: dict[Subject, float] = {}
    for word in sorted({*labels, *uses}):
        subject = subjects[word.replace("-", " ")]
        evidence[subject] = (
            evidence.get(subject, 0)
            + math.log2(1 + min(uses[word], _MOST_USES))
            + _TITLE_WEIGHT * (word in labels)
        )
    return evidence


def _clear_winner(evidence: dict[Subject, float]) -> Subject | None:
    most, next_most, *_ = [*sorted(evidence.values(), reverse=True), 0, 0]
    is_clear = most >= max(_ENOUGH_EVIDENCE, _CLEAR_LEAD * next_most)
    return max(evidence, key=evidence.__getitem__) if is_clear else None


@functools.cache
def _vocabulary() -> tuple[dict[str, Subject], re.Pattern[str]]:
    """Return the subject of each word, and a pattern that finds the words in a folded text."""
    subjects = dict(_words_in(tomllib.loads((RESOURCES / "subjects.toml").read_text("utf-8"))))
    longest_first = sorted(subjects, key=len, reverse=True)
    choices = "|".join("[ -]".join(map(re.escape, word.split())) for word in longest_first)
    # English words must stand whole, while Chinese has no spaces to go by.
    return subjects, re.compile(f"(?!(?<=[a-z])[a-z])({choices})(?:(?<![a-z])|(?:e?s)?(?![a-z]))")


def _words_in(table: dict[str, Any], within: Subject | None = None) -> Iterator[tuple[str, Subject]]:
    for key, entry in table.items():
        if key not in ("name", "words"):
            subject = Subject(entry["name"], within)
            yield from ((fold(word).replace("_", " "), subject) for word in entry["words"].split())
            yield from _words_in(entry, subject)
