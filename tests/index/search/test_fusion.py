"""Which notes are listed by their meaning, given what the model has said."""

import numpy as np

from kbtray.index.search import fusion
from kbtray.index.semantic.records import LIKENESS, ModelReply


def listed(index, **notes):
    """Each note is given as its likeness and its length."""
    index.put(**dict.fromkeys(notes, "text"))
    names = {doc_id: name for name, doc_id in index.doc_ids().items()}
    records = np.zeros(len(names), LIKENESS)
    records["id"] = sorted(names)
    records["likeness"], records["length"] = np.transpose([notes[names[doc_id]] for doc_id in sorted(names)])

    def judge(snapshot):
        judged = fusion.by_meaning(fusion.Meaning(snapshot, ModelReply(records.tobytes())), snapshot.alive)
        return {names[doc_id] for doc_id in snapshot.doc_ids[judged.is_match]}

    return index.searcher.read(judge)


def test_beside_a_good_match_a_short_note_may_be_only_near_but_a_long_one_may_not(index):
    assert listed(index, good=(0.9, 400), short=(0.42, 400), long=(0.42, 15_000)) == {"good", "short"}


def test_notes_that_are_only_near_are_not_listed_by_themselves(index):
    assert listed(index, short=(0.42, 400), long=(0.42, 15_000)) == set()
