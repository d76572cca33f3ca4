"""This module says which of the broad subjects in `subjects.toml` a note is on, such as sports or databases."""

import functools
import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kbtray.core.i18n import current_language
from kbtray.core.paths import RESOURCES
from kbtray.index.storage.segments import Numbers
from kbtray.recall.digests.meanings import Meanings
from kbtray.recall.summaries.gist import Gist
from kbtray.text.folding import fold

_ENOUGH_TEXT = 4_000
_TITLE_WEIGHT = 2.5
_MOST_USES = 7  # One word may have another meaning, however often it is used.
# Six of a subject's words are enough evidence, and so is one that is in the title and six times below it.
_ENOUGH_EVIDENCE = 5.2
_CLEAR_LEAD = 1.4  # The best subject needs this many times the evidence of the next.
# With the model, a subject's score is in standard deviations of the note's likeness to all subjects, so it has the same
# scale for any model. The evidence of the words adds to it.
_EVIDENCE_WEIGHT, _MOST_EVIDENCE = 0.3, 12
_ENOUGH_SCORE, _SURE_SCORE, _LEAD_OVER_FIELDS, _LEAD_IN_FIELD = 3, 4, 0.6, 0.5


@dataclass(frozen=True, eq=False)
class Subject:
    """A Subject is a heading for notes that share no narrower topic. It is a field, or lies `within` one."""

    names: dict[str, str]  # by language
    words: list[str]  # folded
    within: "Subject | None" = None

    @property
    def name(self) -> str:
        return self.names[current_language()]

    @property
    def field(self) -> "Subject":
        return self.within or self

    @property
    def description(self) -> str:
        """Return what the model compares notes with. English alone serves Chinese notes as well as both languages."""
        return f"{self.names['en']}: {', '.join(filter(str.isascii, self.words))}"

    def is_called(self, words: str) -> bool:
        return any(fold(name) in (fold(words), f"{fold(words)}s") for name in self.names.values())


def subjects_of(gists: Sequence[Gist], meanings: Meanings) -> dict[Gist, Subject | None]:
    """Judge each note by its meaning and its words, or by its words alone if the model has not read it.

    A note gets only a field if it is on several of that field's subjects, and None if in doubt.
    """
    likenesses = [meanings.likeness(subject.description) for subject in _subjects()]
    found = {}
    for gist in gists:
        row = [each[gist.note.path] for each in likenesses if gist.note.path in each]
        is_known = len(row) == len(likenesses)
        found[gist] = _by_meaning(gist, np.array(row)) if is_known else subject_of(gist)
    return found


def subject_of(gist: Gist) -> Subject | None:
    """Return the note's subject or field as far as its words tell."""
    evidence = evidence_for(gist)
    fields: dict[Subject, float] = {}
    for subject, amount in evidence.items():
        fields[subject.field] = fields.get(subject.field, 0) + amount
    if not (field := _clear_winner(fields)):
        return None
    within = {subject: amount for subject, amount in evidence.items() if subject.within is field}
    best = _clear_winner(within)
    return best if best and within[best] > evidence.get(field, 0) / 2 else field


def _by_meaning(gist: Gist, likenesses: Numbers) -> Subject | None:
    evidence, deviations = evidence_for(gist), (likenesses - likenesses.mean()) / (likenesses.std() or 1)
    scores = {
        subject: deviation + _EVIDENCE_WEIGHT * min(evidence.get(subject, 0), _MOST_EVIDENCE)
        for subject, deviation in zip(_subjects(), deviations.tolist(), strict=True)
    }
    ranked = sorted(scores, key=lambda subject: -scores[subject])
    field, most = ranked[0].field, scores[ranked[0]]
    rival = next(subject for subject in ranked if subject.field is not field)
    if most < max(_SURE_SCORE, scores[rival] + _LEAD_OVER_FIELDS):
        # If no field stands out, the words decide between those that fit.
        worded = subject_of(gist)
        fitting = {subject.field for subject in ranked if scores[subject] >= _ENOUGH_SCORE}
        return worded if worded and worded.field in fitting else None
    within = [each for each in ranked if each.within is field]
    best, second, *_ = [*map(scores.__getitem__, within), 0, 0]
    is_narrow = best >= max(_ENOUGH_SCORE, second + _LEAD_IN_FIELD)
    return within[0] if is_narrow else field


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
    subjects = {word: subject for subject in _subjects() for word in subject.words}
    longest_first = sorted(subjects, key=len, reverse=True)
    choices = "|".join("[ -]".join(map(re.escape, word.split())) for word in longest_first)
    # English words must stand whole, while Chinese has no spaces to go by.
    return subjects, re.compile(f"(?!(?<=[a-z])[a-z])({choices})(?:(?<![a-z])|(?:e?s)?(?![a-z]))")


@functools.cache
def _subjects() -> list[Subject]:
    return list(_subjects_in(tomllib.loads((RESOURCES / "subjects.toml").read_text("utf-8"))))


def _subjects_in(table: dict[str, Any], within: Subject | None = None) -> Iterator[Subject]:
    for key, entry in table.items():
        if key not in ("name", "words"):
            words = [fold(word).replace("_", " ") for word in entry["words"].split()]
            yield (subject := Subject(entry["name"], words, within))
            yield from _subjects_in(entry, subject)
