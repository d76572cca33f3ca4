"""A digest is found, but after the notes that it quotes."""

from datetime import datetime

import pytest

from kbtray.recall.digests.writing import Digest
from tests.support.indexed_vault import captured
from tests.support.sample_notes import NOTES

TITLE = "How sleep shapes memory"
BODY = """Deep sleep moves the day's memories from the hippocampus into the cortex, where they last for years.
Students who slept after learning a list of words recalled a third more than those who stayed awake.
A short nap in the afternoon helps too, though less than a whole night does.
Caffeine taken late in the day cuts deep sleep, and with it much of the benefit to learning."""


def check_order(index, modes):
    now = datetime.now().astimezone()
    index.put(**NOTES, source=captured(TITLE, BODY, collected_at=now.isoformat()))
    subjects = {"points": "sleep and memory", "brief": "sleep and memory", "weekly": ""}
    digests = [Digest(index.app, index.searcher, *each, now).write().note for each in subjects.items()]
    index.sync()
    for mode in modes:
        for query in (TITLE, "sleep and memory", "hippocampus cortex sleep", "deep sleep"):
            hits = index.searcher.search(query, 20, mode).hits
            paths, scores = [hit.path for hit in hits], [hit.score for hit in hits]
            assert digests[0].path in paths[paths.index("source.md") :], (mode, query)
            assert hits[0].kind != "digest" and scores == sorted(scores, reverse=True)
            assert index.searcher.search(query, 1, mode).hits[0].kind != "digest"
        for digest in digests:
            assert index.searcher.search(digest.title, 1, mode).hits[0].path == digest.path, mode


def test_by_words(index):
    check_order(index, ["keyword"])


@pytest.mark.timeout(900)  # The first run downloads the model.
def test_by_meaning(semantic_index):
    check_order(semantic_index, ["hybrid", "semantic"])


def test_a_digest_keeps_a_place_among_many_notes_and_leads_for_the_start_of_its_title(index):
    notes = {f"note{number}": f"A review of basalt, number {number}." for number in range(30)}
    index.put(**notes, digest=captured("Weekly review, May", "basalt " * 9, type="digest"))
    assert index.ranked("basalt", limit=20)[19:] == ["digest"]
    assert index.ranked("weekly review")[0] == "digest"
    assert "digest" not in index.found("weekly review -type:digest")
