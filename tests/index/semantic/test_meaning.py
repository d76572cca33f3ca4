"""With the real model."""

import json
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from kbtray.core.errors import Postponed
from kbtray.engine.status import read_status
from kbtray.index.job_kinds import EmbedOrder
from kbtray.index.search.results import Order
from kbtray.index.semantic import client
from kbtray.index.semantic.encoder import Encoder
from kbtray.index.semantic.model import CARD, GRAPH, model_folder
from tests.support.indexed_vault import captured, model_processes
from tests.support.instance import wait_for
from tests.support.sample_notes import ARTICLE, NOTES

pytestmark = pytest.mark.timeout(900)  # the first run downloads the model


@pytest.fixture
def index(semantic_index):
    semantic_index.put(**NOTES)
    return semantic_index


@pytest.fixture
def embedded(monkeypatch):
    """The texts that the model is given in this process."""
    texts, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, some, *rest: texts.extend(some) or encode(self, some, *rest)
    )
    return texts


def test_meaning_finds_other_words_and_other_languages_but_no_noise(index):
    for query, expected in {
        "失眠怎么办": "sleep",
        "如何烤面包": "bread",
        "火山为什么会喷发": "volcano",
        "looking after a kitten": "cats",
        "passive investing": "stocks",
    }.items():
        assert index.ranked(query) == [], query
        for mode in ("hybrid", "semantic"):
            ranked = index.ranked(query, mode)
            assert ranked[0] == expected and len(ranked) <= 3, (query, mode, ranked)
    for query in ("量子色动力学", "medieval cavalry tactics", "asdfghjkl", "zzqx", "???", "20931"):
        assert index.ranked(query, "hybrid") == [], query


def test_a_list_by_date_has_the_words_before_what_is_only_near_in_meaning(index):
    index.put(old=captured("旧文", "失眠怎么办？夜里总是醒来。", collected_at="2001-01-01T00:00:00"))
    searcher = index.searcher
    for mode in ("hybrid", "semantic"):
        listing = searcher.listing("失眠怎么办", Order.NEWEST, mode=mode)
        paths = [hit.path for hit in searcher.rows(listing, listing.keys).values()]
        assert paths[0] == "old.md" and "sleep.md" in paths
        assert {path.removesuffix(".md") for path in paths} == index.found("失眠怎么办", mode)


def test_operators_hold_in_every_mode(index):
    index.put(short=captured("失眠", "整夜睡不着", status="review"), tagged="#健康 夜里总是醒来，很难再睡着")
    for mode in ("hybrid", "semantic"):
        assert set(index.ranked("失眠怎么办", mode)[:2]) == {"sleep", "tagged"}
        assert "short" not in index.found("失眠怎么办", mode)
        assert index.found("失眠怎么办 tag:健康", mode) == {"tagged"}
        assert index.found("失眠怎么办 -咖啡", mode) & {"sleep", "tagged"} == {"tagged"}
    assert index.found('"睡不着"', "hybrid") == {"short"}
    assert index.ranked("zsjj", "hybrid") == ["stocks"]
    assert index.indexer.store.db.value("SELECT count(*) FROM meanings") == len(NOTES) + 1


def test_a_hit_by_meaning_shows_its_passage_and_related_notes_cross_languages(index):
    index.put(
        mixed=f"# 杂记\n\n## 河\n\n{ARTICLE}\n\n## 牙\n\n每天刷牙两次，用牙线清洁，定期去看牙医。",
        kitten="# A new kitten\n\nA kitten needs vaccines, deworming, a litter box and cat food. Shut the windows.",
    )
    hit = index.searcher.search("dental care").hits[0]
    assert (hit.path, hit.heading) == ("mixed.md", "杂记 › 牙")
    assert "牙线" in index.searcher.passages("dental care", 3)[0].text
    related = {name: [hit.path for hit in index.searcher.related(f"{name}.md")] for name in NOTES}
    assert {name: paths for name, paths in related.items() if paths} == {
        "cats": ["kitten.md"],
        "vectors": ["hybrid.md"],
        "hybrid": ["vectors.md"],
    }


def test_only_changed_passages_are_embedded_again(index, embedded):
    index.put(long=f"# 杂记\n\n## 河\n\n{ARTICLE}\n\n## 牙\n\n每天刷牙。")
    embedded.clear()
    index.put(long=f"# 杂记\n\n## 河\n\n{ARTICLE}\n\n## 牙\n\n每天刷牙。每天刷牙。")
    assert embedded == ["牙\n每天刷牙。每天刷牙。"]
    embedded.clear()
    (index.kb.vault / "cats.md").unlink()
    index.sync(rebuild=True)
    assert embedded == []
    assert index.indexer.store.db.value("SELECT count(*) FROM meanings") == len(NOTES)
    assert "cats" not in index.ranked("looking after a kitten", "hybrid")


def test_synonyms_are_rewritten_before_embedding(index, embedded):
    index.put(slang="我家的 zzq 又不肯吃饭")
    embedded.clear()
    index.kb.write(".kbtray/synonyms.txt", "小狗, ZZQ")
    index.sync()
    assert embedded == ["我家的 小狗 又不肯吃饭"]
    assert index.ranked("my puppy will not eat", "semantic")[0] == "slang"


def test_a_note_without_its_vectors_yet_is_found_by_its_words(index):
    index.kb.write("fresh.md", "咖啡会影响睡眠质量")
    index.indexer.refresh(["fresh.md"])
    assert index.indexer.count_awaiting_vectors() == 1
    assert set(index.ranked("咖啡和睡眠", "hybrid")[:2]) == {"fresh", "sleep"}


def test_the_model_leaves_when_idle_and_comes_back(index, monkeypatch):
    index.searcher.warm_up()
    assert model_processes(index.kb) == []
    assert index.ranked("失眠怎么办", "hybrid")[0] == "sleep"
    (child,) = model_processes(index.kb)
    child.kill()
    monkeypatch.setattr(client, "IDLE_SECONDS", 0.5)
    assert index.ranked("失眠怎么办", "hybrid")[0] == "sleep"
    wait_for(lambda: not model_processes(index.kb))


def test_a_damaged_model_leaves_keywords_working_and_installs_again(index):
    (graph := model_folder(index.app) / GRAPH).unlink()
    graph.write_bytes(b"damaged")
    done = index.kb.run("search", "咖啡")
    assert "改善睡眠" in done.stdout and "model install" in done.stderr
    index.kb.run("model", "install")
    assert index.kb.titles_found("失眠怎么办")[0] == "sleep"


def test_a_subject_that_the_vault_lacks_gives_at_most_three_guesses(index):
    index.put(
        **{f"lesson{n}": f"Learning is a habit. Lesson {n} is on {word}." * 9 for n, word in enumerate(NOTES)}
    )
    hits = index.searcher.search("learning the bagpipes").hits
    assert len(hits) <= 3 and all(hit.is_guess for hit in hits)


def test_a_note_that_is_filtered_out_makes_no_difference_to_the_others(index):
    def hits():
        return [
            (hit.path, hit.is_guess) for hit in index.searcher.search("my divorce lawyer -is:private").hits
        ]

    index.put(
        one="Hiring an attorney: ask about fees and experience.", two="Family law covers custody of children."
    )
    before = hits()
    index.put(secret=captured("My divorce lawyer", "Notes from meeting my divorce lawyer.", private=True))
    assert before and hits() == before


def test_an_earlier_models_card_is_completed_even_on_battery(index, monkeypatch):
    file = model_folder(index.app) / CARD
    card = json.loads(file.read_bytes())
    file.unlink()  # It is a hard link to the one that all tests share.
    file.write_text(json.dumps({key: card[key] for key in card.keys() - {"calibration"}}))
    results = index.searcher.search("咖啡 coffee")
    assert (results.hits[0].path, results.problem) == ("sleep.md", "")
    monkeypatch.setattr(psutil._psplatform, "sensors_battery", lambda: SimpleNamespace(power_plugged=False))
    index.indexer.embed(EmbedOrder())
    assert index.ranked("失眠怎么办", "hybrid")[0] == "sleep"


def test_a_long_note_does_not_win_by_having_every_character_somewhere(index):
    scattered = ["火车晚点了。", "远处有一座山。", "园丁在喷水。", "她剪了头发。", "原来如此。", "因为下雨。"]
    index.put(long="\n\n".join(f"{ARTICLE}{sentence}" for sentence in scattered * 2))
    assert index.ranked("火山喷发的原因", "hybrid")[0] == "volcano"


def test_the_newest_notes_are_read_first_and_none_on_battery_unless_asked(index, embedded, monkeypatch):
    for year in (2003, 2001, 2002):
        index.kb.write(
            f"{year}.md", captured(f"{year}", f"写于 {year}", collected_at=f"{year}-01-01T00:00:00")
        )
    index.indexer.refresh(["2001.md", "2002.md", "2003.md"])
    embedded.clear()
    monkeypatch.setattr(psutil._psplatform, "sensors_battery", lambda: SimpleNamespace(power_plugged=False))
    with pytest.raises(Postponed):
        index.indexer.embed(EmbedOrder())
    assert embedded == []
    progress = read_status(index.app).vectors
    assert progress.without_label == f"{len(NOTES)} of {len(NOTES) + 3} notes read, paused on battery"
    assert progress.line == f"Search by meaning: {progress.without_label}"
    index.indexer.embed(EmbedOrder(is_asked_for=True))
    assert [text for text in embedded if "20" in text] == ["写于 2003", "写于 2002", "写于 2001"]
    assert read_status(index.app).vectors is None


def test_the_process_that_searches_never_loads_the_model(index):
    script = """
import sys
from kbtray.app import App
from kbtray.core.paths import Folders
assert App(Folders.locate()).indexer.searcher.search("looking after a kitten").hits
print(sorted({"onnxruntime", "onnx", "tiktoken", "pypinyin", "torch"} & set(sys.modules)))"""
    done = subprocess.run(
        [sys.executable, "-c", script], env=index.kb.env, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "[]"


def test_the_heading_that_opens_an_own_note_is_read_as_its_title(index, embedded):
    index.put(scratch="# Sourdough starters\n\nFeed it with rye flour twice a day.")
    assert {"scratch\nSourdough starters", "Feed it with rye flour twice a day."} <= set(embedded)
