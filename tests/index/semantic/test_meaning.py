"""With the real model."""

import subprocess
import sys

import numpy as np
import pytest
from safetensors import safe_open

from kbtray.index.search.results import Order
from kbtray.index.semantic import client
from kbtray.index.semantic.encoder import Encoder
from kbtray.index.semantic.model import GRAPH, WEIGHTS, model_folder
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


def test_the_graph_computes_what_the_weights_say(semantic_index, model_files):
    encoder = Encoder(model_folder(semantic_index.app))
    with safe_open(model_files / WEIGHTS, "numpy") as weights:
        for text in (NOTES["sleep"], NOTES["bread"], "猫"):
            expected = plain_bert(weights.get_tensor, encoder.tokenize(text)).mean(axis=0)
            assert encoder.encode([text])[0] @ expected / np.linalg.norm(expected) > 0.98


def plain_bert(tensor, ids):
    def dense(x, name):
        return x @ tensor(f"{name}.weight").T + tensor(f"{name}.bias")

    def normalised(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * tensor(f"{name}.LayerNorm.weight") + tensor(f"{name}.LayerNorm.bias")

    places = {"word": ids, "position": range(len(ids)), "token_type": [0]}
    x = normalised(
        sum(tensor(f"embeddings.{k}_embeddings.weight")[list(v)] for k, v in places.items()), "embeddings"
    )
    for layer in (f"encoder.layer.{number}" for number in range(12)):
        q, k, v = (
            dense(x, f"{layer}.attention.self.{part}").reshape(len(ids), 12, 32).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attention = np.exp((scores := q @ k.swapaxes(1, 2) / 32**0.5) - scores.max(-1, keepdims=True))
        mixed = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
        x = normalised(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        inner = inner / 2 * (1 + np.tanh(0.7978846 * (inner + 0.044715 * inner**3)))
        x = normalised(x + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    return x


def test_the_process_that_searches_never_loads_the_model(index):
    script = """
import sys
from kbtray.app import App
from kbtray.core.paths import Folders
assert App(Folders.locate()).indexer.searcher.search("looking after a kitten").hits
print(sorted({"onnxruntime", "onnx", "sentencepiece", "pypinyin", "torch"} & set(sys.modules)))"""
    done = subprocess.run(
        [sys.executable, "-c", script], env=index.kb.env, capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "[]"
