"""This module picks the passages of some notes that best answer a query."""

import json
from collections.abc import Mapping

from kbtray.index.search.results import Hit, Passage
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.search.snippets import heading_at, read_headings
from kbtray.index.semantic.records import ModelReply
from kbtray.text.passages import passages

_MOST_OF_A_NOTE = 3
_LEAST_SHARE = 0.6  # A further passage must score more than this share of the note's best.
# The notes' best passages keep the order of the search, which has weighed more evidence. This says how far a note's
# further passages fall back among them.
_NOTE_WEIGHT = 5


def best_passages(
    snapshot: Snapshot, hits: Mapping[str, Hit], words: Mapping[str, float], answer: ModelReply
) -> list[Passage]:
    """Return a few passages of each note, the best first, scored by their words, their meaning and their note.

    `hits` has the notes by their paths, and `words` has a weight for each folded word.
    """
    likeness = {(doc_id, start, end): value for doc_id, value, start, end, *_ in answer.likenesses.tolist()}
    sql = """SELECT docs.id, docs.path, title, headings, folded, text
        FROM json_each(?) AS found JOIN docs ON docs.path = found.value JOIN texts ON texts.id = docs.id
        ORDER BY found.key"""
    all_words = sum(words.values()) or 1
    found = []
    for doc_id, path, title, stored, folded, text in snapshot.db.rows(sql, json.dumps(list(hits))):
        headings = read_headings(stored)
        scores = {}
        for start, end in passages(text, [offset for offset, _, _ in headings]):
            present = sum(weight for word, weight in words.items() if folded.find(word, start, end) >= 0)
            scores[start, end] = present / all_words + max(likeness.get((doc_id, start, end), 0), 0)
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_OF_A_NOTE]
        for start, end in ranked:
            if (start, end) == ranked[0] or scores[start, end] > _LEAST_SHARE * scores[ranked[0]]:
                behind = scores[ranked[0]] - scores[start, end]
                score = _NOTE_WEIGHT * hits[path].score - behind
                # A passage may open with several headings, and belongs under the last.
                heading = heading_at(headings, end - 1)
                measures = score, likeness.get((doc_id, start, end)), hits[path].is_guess
                found.append(Passage(path, title, heading, text[start:end].strip(), *measures))
    return sorted(found, key=lambda passage: -passage.score)
