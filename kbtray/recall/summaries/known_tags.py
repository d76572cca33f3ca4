"""This module judges which of the vault's tags fit a note, by the notes that already carry them.

Likeness is measured in standard deviations from the vault's average, so that words and any search model agree in
scale. The holders of a tag such as 给小王 are no more like the note than any others, and so that tag does not spread.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kbtray.context import Context
from kbtray.index.indexer import Indexer
from kbtray.index.search.digest_ranking import DIGESTS
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.similar.related import shared_words
from kbtray.index.storage.segments import Numbers
from kbtray.recall.summaries.gist import Gist
from kbtray.recall.summaries.kept_vectors import KeptVectors
from kbtray.recall.summaries.tag_names import Mentions, may_name_a_subject, uses_in

_UNRELATED_NOTES = 25  # The average counts so many more, or in a small vault no note would stand out.
_LEAST_DEVIATION = 0.05
_NEIGHBOURS = 5
_UNTAGGED_VOTE = 0.25  # A note with no tag may just not have been tagged yet.
_MAJORITY = 0.6
_MOST_COUNTED = 25  # With more holders, a slight bias such as their language would pass for evidence.
_CLOSE, _SURE, _LIKELY = 3.0, 3.7, 2.0  # in standard deviations
_FEW_HOLDERS = 2
_LITERAL_SHARE = 0.6
_ENOUGH_MENTIONS = 3


@dataclass(frozen=True)
class _Evidence:
    """This is what a tag's holders say about a note."""

    vote: float  # the tag's share of the note's nearest neighbours
    closest: float  # the likeness of the closest holder
    together: float  # how far the holders' average likeness is above chance
    is_shared: bool  # The closest holder is not the only one that is alike.

    @property
    def suffices(self) -> bool:
        return self.vote > _MAJORITY and self.closest > _CLOSE and self.together > _SURE and self.is_shared


def fitting_tags(context: Context, gist: Gist) -> list[str]:
    """Return the vault's tags that fit the note, the likeliest first."""
    searcher, vectors = context.shared(Indexer).searcher, context.shared(KeptVectors)
    doc_id = searcher.db.value("SELECT id FROM docs WHERE path = ?", gist.note.path) or 0
    mentions = Mentions(gist)
    meaning = vectors.compared_with(searcher.db, gist.note.path, in_chinese=mentions.is_chinese)

    def judge(snapshot: Snapshot) -> list[str]:
        others = snapshot.alive & (snapshot.doc_ids != doc_id) & ~snapshot.facets.chosen(DIGESTS)
        words = shared_words(snapshot, context.tokenizer, gist.note.title, gist.text)
        likeness = _likeness(words, meaning, snapshot.doc_ids, others)
        holders = _holders(snapshot, others)
        votes, scores = _votes(likeness * others, list(holders.values())), {}
        for tag, numbers in holders.items():
            evidence = _evidence(likeness[numbers], float(votes[numbers].sum()))
            # If many notes carry a tag and this one is not like them, it means something else by the word.
            if mentions.is_main_topic(tag) and (len(numbers) <= _FEW_HOLDERS or evidence.together > 0):
                scores[tag] = evidence.together + _SURE
            elif evidence.together > _LIKELY and _fits(tag, evidence, mentions, snapshot, numbers):
                scores[tag] = evidence.together
        return sorted(scores, key=scores.__getitem__, reverse=True)

    return searcher.read(judge)


def _fits(tag: str, evidence: _Evidence, mentions: Mentions, snapshot: Snapshot, holders: Numbers) -> bool:
    """Judge a tag whose holders are somewhat like the note. Less is asked of one that the note often names."""
    count = mentions.count(tag)
    if count >= _ENOUGH_MENTIONS and evidence.is_shared and evidence.closest > _CLOSE:
        return True
    return evidence.suffices and (
        count > 0 or mentions.would_translate(tag) or not _is_literal(snapshot, tag, holders)
    )


def _likeness(words: Numbers, meaning: Numbers, doc_ids: Numbers, among: Numbers) -> Numbers:
    """Return how like the note each other is. One in another language shares no words, so its meaning decides."""
    records = meaning.take(doc_ids, mode="clip")
    in_words = _standardised(words, among)
    in_meaning = _standardised(records["likeness"], among & records["is_known"])
    in_both = np.where(records["is_foreign"], in_meaning, (in_words + in_meaning) / 2)
    return np.where(records["is_known"], in_both, in_words)


def _standardised(likeness: Numbers, among: Numbers) -> Numbers:
    average = likeness[among].sum() / (among.sum() + _UNRELATED_NOTES)
    deviation = math.sqrt(((likeness[among] - average) ** 2).sum() / (among.sum() + _UNRELATED_NOTES))
    standardised: Numbers = (likeness - average) / max(deviation, _LEAST_DEVIATION)
    return standardised


def _holders(snapshot: Snapshot, among: Numbers) -> dict[str, Numbers]:
    """Return the numbers of the notes that carry each tag that may name a subject. The commonest spelling stands."""
    column, found = snapshot.columns.facet("tag"), dict[str, tuple[str, Numbers]]()
    number_of = np.full(snapshot.columns.id_limit(), -1)
    number_of[snapshot.doc_ids[among]] = np.flatnonzero(among)
    for tag, folded in snapshot.facets.values("tag").items():
        if folded not in found and may_name_a_subject(tag):
            numbers = np.unique(number_of[column.ids_with(folded)])
            found[folded] = (tag, numbers[numbers >= 0])
    return {tag: numbers for tag, numbers in found.values() if len(numbers)}


def _votes(likeness: Numbers, holders: Sequence[Numbers]) -> Numbers:
    """Return each note's share of the vote, which only the nearest few have."""
    weights = np.full(len(likeness), _UNTAGGED_VOTE)
    for numbers in holders:
        weights[numbers] = 1
    votes: Numbers = np.maximum(likeness, 0) ** 2 * weights
    votes[np.argsort(-votes)[_NEIGHBOURS:]] = 0
    return votes / (votes.sum() or 1)


def _evidence(likeness: Numbers, vote: float) -> _Evidence:
    ordered = np.sort(likeness)
    is_shared = len(ordered) <= _FEW_HOLDERS or _above_chance(ordered[:-1]) > _LIKELY
    return _Evidence(vote, float(ordered[-1]), _above_chance(ordered), is_shared)


def _above_chance(likeness: Numbers) -> float:
    return float(likeness.mean()) * math.sqrt(min(len(likeness), _MOST_COUNTED))


def _is_literal(snapshot: Snapshot, tag: str, holders: Numbers) -> bool:
    """Return whether the tag is a name that its holders use, such as React, which a note on Vue would lack."""
    sample = holders[-_MOST_COUNTED:].tolist()
    return sum(bool(uses_in(tag, snapshot.texts(number)[0])) for number in sample) >= _LITERAL_SHARE * len(
        sample
    )
