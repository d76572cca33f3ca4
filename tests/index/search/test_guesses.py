"""A subject that the vault lacks gives nothing, or at most three guesses."""

import json

import pytest

from kbtray.index.search.results import Order
from tests.support.indexed_vault import captured

FILLER = (
    "The town has a market, a school and two churches, and most of its people work on the farms around it. "
    * 2
)


@pytest.fixture
def index(index):
    index.put(**{f"run{number}": f"Training for race {number}. {FILLER}" for number in range(8)})
    return index


def guesses(index, query):
    return [hit.is_guess for hit in index.searcher.search(query, 30, "keyword").hits]


def test_one_shared_word_makes_three_guesses_and_none_makes_nothing(index):
    assert guesses(index, "falconry training") == [True] * 3
    assert guesses(index, "falconry") == []
    assert guesses(index, "race training") == [False] * 8


def test_a_long_question_needs_only_some_of_its_words(index):
    index.put(**{f"other{number}": FILLER for number in range(40)})
    index.put(**{f"tip{number}": f"Amateurs get blisters in a race. {FILLER}" for number in range(5)})
    question = (
        "which training helps amateurs finish their race without injuries, blisters, cramps or town traffic?"
    )
    assert guesses(index, question)[:5] == [False] * 5


def test_guesses_follow_a_few_matches(index):
    index.put(hawk=f"Falconry needs patient training. {FILLER}")
    assert guesses(index, "falconry training") == [False, True, True]
    scores = [hit.score for hit in index.searcher.search("falconry training").hits]
    assert scores == sorted(scores, reverse=True)


def test_a_note_without_text_a_short_page_and_a_digest_are_never_guesses(index):
    index.put(
        pending=captured("Saddle", "", status="pending"),
        heading=captured("A saddle", "# A saddle"),
        short=captured("Short", "A saddle.", status="review"),
        digest=captured("Weekly review", f"A saddle. {FILLER}", type="digest"),
    )
    assert index.ranked("camel saddle") == []
    assert index.found("saddle") == {"pending", "heading", "short", "digest"}


def test_a_digest_that_joins_the_words_of_two_notes_follows_them(index):
    index.put(
        one=f"Basalt is dark. {FILLER}",
        two=f"Marble is pale. {FILLER}",
        digest=captured("Weekly review", "Basalt is dark. Marble is pale.", type="digest"),
    )
    assert index.ranked("basalt marble")[2:] == ["digest"]


@pytest.mark.parametrize("order", [Order.BEST, Order.NEWEST])
def test_a_listing_marks_its_guesses(index, order):
    listing = index.searcher.listing("falconry training", order)
    assert [hit.is_guess for hit in index.searcher.rows(listing, listing.keys).values()] == [True] * 3
    assert listing.is_complete


def test_the_command_marks_guesses_and_short_pages(index):
    index.put(short=captured("Flash", "Falconry training is banned.", status="review"))
    lines = index.kb.run("search", "falconry", "training").stdout.splitlines()
    assert lines[0] == "Flash [Short page]"
    assert lines[4] == "── Other notes that may be near ──"
    records = json.loads(index.kb.run("search", "falconry", "training", "--json").stdout)
    assert [record["guess"] for record in records] == [False, True, True]


def test_a_title_with_two_neighbouring_words_beats_a_page_that_has_the_rare_one(index):
    index.put(**{f"common{number}": f"The rate has a limit. {FILLER}" for number in range(4)})
    index.put(**{f"maths{number}": f"Some algorithms. {FILLER}" for number in range(2)})
    index.put(
        titled=captured("Rate-limiting at the edge", f"Buckets of tokens. {FILLER}"),
        scattered=f"Algorithms learn at some rate. {FILLER} Such algorithms are old.",
    )
    assert index.ranked("rate limiting algorithms")[0] == "titled"


def test_the_passages_of_guesses_come_in_the_order_of_the_search(index):
    index.put(keen="Training, training and more training.", idle=f"Some training. {FILLER * 2}")
    hits = index.searcher.search("falconry training").hits
    assert all(hit.is_guess for hit in hits) and hits[0].score > hits[-1].score
    passages = index.searcher.passages("falconry training", 20)
    assert list(dict.fromkeys(each.path for each in passages)) == [hit.path for hit in hits]
