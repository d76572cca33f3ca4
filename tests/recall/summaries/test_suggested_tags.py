"""The vault's own tags are suggested by the notes that carry them, and a new one only if it is plainly a subject."""

import pytest

from kbtray.core.errors import Postponed
from kbtray.index.semantic.note_vectors import note_vectors
from kbtray.jobs.kinds import NoPayload
from kbtray.recall.summaries.gist import Gist
from kbtray.recall.summaries.kept_vectors import KeptVectors
from kbtray.recall.summaries.known_tags import fitting_tags
from kbtray.recall.summaries.summarising import summarise
from tests.support.sample_articles import ARTICLES, capture

WATER, GRINDING = "手冲咖啡的水温", "手冲咖啡的研磨"
HOOKS = (
    "{0} components keep their state in hooks. A component renders again when its props or its state change. "
    "Hooks let a component subscribe to a store, and {0} batches each render. The router passes props to a component."
)
FEEDS = (
    "A feed lists what you sell. The feed is read each night. Each row of the feed has a price. A product feed is "
    "sent by hand. Keep the feed small. An empty feed is refused. Name the feed well. Then sign the product feed."
)
MATCH = (
    "The NBA playoffs opened with a dunk in the last second, and basketball has seldom been better. Rebounds won it: "
    "the Lakers had forty rebounds, and the Celtics had twenty. No NBA coach likes such basketball."
)


def suggested(app, *article, **fields):
    note = capture(app, *article, **fields)
    summarise(app, note.id, NoPayload())
    return app.vault.find(note.id).items("suggested_tags")


def test_a_new_tag_is_the_subject_and_nothing_else(app):
    assert suggested(app, "混合检索入门") == ["混合检索"]


def test_a_note_with_no_plain_subject_gets_no_tag(app):
    text = "前言：官方的例子会以很快的速度执行。下午去了公园，晚上看了电影，又买了水果。"
    assert suggested(app, "周末随笔", text) == []


def test_a_surname_is_given_in_full(app):
    text = "The coach Ada Moreno has resigned. " + "".join(
        f"The club said that Moreno {deed}. "
        for deed in ("won often", "was liked", "will rest", "may return")
    )
    assert suggested(app, "Why Moreno left after ten seasons", text) == ["Ada-Moreno"]


def test_a_tag_is_suggested_for_its_holders_words_though_the_note_never_names_it(app):
    capture(app, GRINDING, tags=["饮品"])
    capture(app, "混合检索入门", tags=["技术"])
    found = suggested(app, WATER)
    assert found[0] == "饮品" and "技术" not in found


@pytest.mark.parametrize("tag", ["待读", "todo", "To-Read", "status/new", "2026-12", "⭐", "clippings"])
def test_a_tag_that_names_no_subject_does_not_spread(app, tag):
    capture(app, GRINDING, tags=[tag])
    assert tag not in suggested(app, WATER)


def test_a_tag_whose_holders_have_nothing_in_common_does_not_spread(app):
    for title in ARTICLES.keys() - {WATER}:
        capture(app, title, tags=["给小王"])
    assert "给小王" not in suggested(app, WATER)


def test_a_name_is_not_suggested_for_a_note_on_its_rival(app):
    capture(app, "React hooks", HOOKS.format("React"), tags=["React", "frontend"])
    found = suggested(app, "Vue hooks", HOOKS.format("Vue"))
    assert "frontend" in found and "React" not in found


def test_the_vaults_spelling_of_a_subject_is_kept(app):
    capture(app, GRINDING, tags=["kitchen/Cast_Iron"])
    text = "Cast iron is heavy. Oil protects cast iron. Water rusts cast iron. Soap does not harm cast iron."
    assert suggested(app, "Cast iron", text) == ["kitchen/Cast_Iron"]


def test_with_the_search_model_a_tag_crosses_languages(semantic_index):
    app = semantic_index.kb.app
    for title in ARTICLES:
        capture(app, title, tags=["饮品" if "咖啡" in title else "其他事"])
    note = capture(
        app,
        "Brewing pour-over coffee",
        "Water temperature decides how fast pour-over coffee extracts. Light roasts like water at 93 degrees, and "
        "dark roasts less. Grind the beans just before brewing, as coarse as sugar, or the cup turns bitter.",
    )
    app.indexer.request_vectors()
    with pytest.raises(Postponed):  # The note's vector is about to be made.
        summarise(app, note.id, NoPayload())
    semantic_index.kb.run("index")
    summarise(app, note.id, NoPayload())
    found = app.vault.find(note.id).items("suggested_tags")
    assert "饮品" in found and "其他事" not in found


def test_a_plain_word_is_given_with_the_word_that_fixes_its_sense(app):
    assert suggested(app, "How a product feed is read by our servers", FEEDS) == ["product-feed"]
    assert suggested(app, "What a feed is for", f"{FEEDS}\n\n```\nsend(rows)\n```") == []


def test_a_broad_subject_is_suggested_by_the_vaults_name_for_it(app):
    assert "Basketball" in suggested(app, "A night to remember", MATCH)
    capture(app, GRINDING, tags=["爱好/篮球"])
    found = suggested(app, "Another night", MATCH)
    assert "爱好/篮球" in found and "Basketball" not in found


def test_a_note_that_has_a_subject_gets_no_second_name_for_it(app):
    assert "Basketball" not in suggested(app, "A night to remember", MATCH, tags=["hoops"])
    assert suggested(app, "混合检索入门", tags=["检索"]) == []


def test_in_a_small_vault_the_search_model_spreads_no_unrelated_tag(semantic_index):
    app = semantic_index.kb.app
    for title in ARTICLES:
        capture(app, title, tags=["技术"] if "检索" in title else [])
    note = capture(app, "A night to remember", MATCH)
    semantic_index.kb.run("index")
    summarise(app, note.id, NoPayload())
    assert "技术" not in app.vault.find(note.id).items("suggested_tags")


def test_a_short_item_is_tagged_with_the_name_in_its_title(app):
    text = "5月LPR今天公布。1年期LPR为3.45%，5年期以上LPR为3.95%。两个报价都与上月持平。"
    assert suggested(app, "5月LPR按兵不动", text)[0] == "LPR"


def dwelling_on(*subjects):
    deeds = (
        "came first",
        "was cheap",
        "will last",
        "went well",
        "is near",
        "got better",
        "was late",
        "is dear",
    )
    return " ".join(f"They said that {subject} {deed}." for deed in deeds for subject in subjects)


def test_a_place_that_is_only_the_setting_is_no_tag(app):
    text = dwelling_on("pest control", "Leeds")
    assert suggested(app, "The best pest control in Leeds this year", text) == ["pest-control"]


def test_a_plain_word_is_a_tag_only_if_no_other_topic_comes_near_it(app):
    assert suggested(app, "What we have learnt of the kettle", dwelling_on("the kettle")) == ["kettle"]
    assert suggested(app, "Of the kettle and the ladder", dwelling_on("the kettle", "the ladder")) == []


def test_a_piece_of_a_products_name_is_no_tag(app):
    assert suggested(app, "Acme Slate X9 Mini for the road", dwelling_on("the X9 Mini")) == []


def test_a_tag_of_many_unlike_notes_is_not_suggested_for_its_other_sense(app):
    for title in ARTICLES:
        capture(app, title, tags=["Rust"] if "检索" in title or "咖啡" in title else [])
    capture(app, "Rust on a gate", dwelling_on("the rust"))
    note = capture(app, "Rust on a fence", dwelling_on("the rust"))
    assert fitting_tags(app, Gist(note, app.tokenizer)) == []


def test_vectors_are_read_once_and_again_when_their_note_changes(semantic_index, monkeypatch):
    app, asked = semantic_index.kb.app, []
    first, second = capture(app, GRINDING), capture(app, WATER)

    def counted(context, db, paths):
        asked.append(set(paths))
        return note_vectors(context, db, paths)

    def likeness():
        semantic_index.kb.run("index")
        records = app.shared(KeptVectors).compared_with(app.indexer.searcher.db, first.path, in_chinese=True)
        return records["likeness"][records["is_known"]].min()

    monkeypatch.setattr("kbtray.recall.summaries.kept_vectors.note_vectors", counted)
    before = likeness()
    assert likeness() == before
    (app.vault.root / second.path).write_text(MATCH, "utf-8")
    assert likeness() < before
    assert asked == [{first.path, second.path}, set(), {second.path}]
