"""Search forgives slips, accents and hyphens, and is not misled by encoded data or by parts of words."""

import base64
import json
import random

import pytest

from kbtray.index.search.filters import Filter
from kbtray.index.storage import merging
from tests.support.indexed_vault import captured

FILLER = "今天天气很好，我们去公园散步，顺便买了一些水果。" * 4


@pytest.fixture
def index(index):
    index.put(
        podman=captured("Podman basics", "Rootless containers need no daemon.", tags=["linux"]),
        notebook=captured("NotebookLM", "It reads the libraries that you give it, on Kubernetes."),
        graph=captured("浅谈知识图谱", FILLER),
        limits=captured("常见限流算法", FILLER),
        town=captured("北京市", f"The weather is mild. {FILLER}"),
    )
    return index


def asked(index, query):
    results = index.searcher.search(query)
    return results.searched_instead, [
        hit.path.removesuffix(".md") for hit in results.hits if not hit.is_guess
    ]


@pytest.mark.parametrize(
    ("typed", "meant", "note"),
    [
        ("podmna", "podman", "podman"),
        ("notebookml", "notebooklm", "notebook"),
        ("Xubernetes", "kubernetes", "notebook"),
        ("kuberntis", "kubernetes", "notebook"),
        ("kuberent", "kubernetes", "notebook"),
        ("ekbuernetes", "kubernetes", "notebook"),
        ("librareis", "libraries", "notebook"),
        ("rootless contianers", "rootless containers", "podman"),
        ("tag:linux podmna -podmna2", "tag:linux podman -podmna2", "podman"),
        ("podmna的daemon", "podman的daemon", "podman"),
        ("知识图普", "知识图谱", "graph"),
        ("线流算法", "限流算法", "limits"),
        ("线流算法有哪些", "限流算法有哪些", "limits"),
    ],
)
def test_a_slip_finds_the_word_as_a_note_spells_it(index, typed, meant, note):
    assert asked(index, typed) == (meant, [note])
    assert index.searcher.listing(typed).searched_instead == meant


@pytest.mark.parametrize(
    "typed",
    [
        '"podmna"',
        '"知识图普"',
        "podma",
        "odman",
        "container",
        "zhishitupu",
        "北京是",
        "leather",
        "zzqxjv",
        "-podmna",
    ],
)
def test_a_phrase_a_fragment_pinyin_and_a_proper_word_are_left_alone(index, typed):
    assert asked(index, typed)[0] == ""


def test_an_exact_match_is_never_displaced(index):
    index.put(typo="I wrote podmna and 知识图普 here.")
    assert asked(index, "podmna") == ("", ["typo"])
    assert index.ranked("知识图普")[0] == "typo"
    (index.app.vault.root / "typo.md").unlink()
    index.sync()
    assert asked(index, "podmna") == ("podman", ["podman"])


@pytest.mark.parametrize(("typed", "meant"), [("pdomna", "podman"), ("reeds", "reads"), ("线流", "限流")])
def test_a_doubtful_correction_gives_only_guesses(index, typed, meant):
    results = index.searcher.search(typed)
    assert (results.searched_instead, [hit.is_guess for hit in results.hits]) == (meant, [True])


@pytest.mark.parametrize("typed", ["运输公", "签字的11名科学", "堆放的商品堆"])
def test_a_character_that_stands_alone_is_not_taken_for_a_slip(index, typed):
    index.put(a=captured("运输功能", "甲"), b=captured("生命科学", "乙"), c=captured("假冒商品罪", "丙"))
    assert index.searcher.corrected(typed) == ""


def test_a_wrong_character_in_a_name_is_corrected(index):
    index.put(a=captured("专访桂纶崧", "甲"))
    assert index.searcher.corrected("桂纶松") == "桂纶崧"


def test_the_other_words_choose_between_two_corrections(index):
    index.put(a="Grafana draws charts.", b="Grafana again.", c="Grafena is a hotel.")
    assert asked(index, "grafona")[0] == "grafana"
    assert asked(index, "grafona hotel")[0] == "grafena hotel"


def test_a_note_that_the_asker_may_not_see_has_no_say(index):
    index.put(secret=captured("Plans", "Zanzibar, podmna", private=True))
    public = [Filter("is", "private", True)]
    assert index.searcher.listing("zanzibra", filters=public).searched_instead == ""
    assert index.searcher.listing("podmna", filters=public).searched_instead == "podman"


def test_a_spelling_that_only_a_hidden_note_has_is_not_offered(index):
    index.put(secret=captured("Plans", "daemonisation", private=True), other="We daemonise it.")
    assert asked(index, "daemonistaion")[0] == "daemonisation"
    assert (
        index.searcher.listing("daemonistaion", filters=[Filter("is", "private", True)]).searched_instead
        == ""
    )


def test_a_finished_word_is_not_taken_for_the_start_of_another(index):
    assert asked(index, "kuberent ") == ("", [])


def test_a_word_within_a_name_is_reached_from_a_slip(index):
    index.put(name="Use java.util.ArrayList, says SpaceNews.com.")
    assert asked(index, "arraylsit") == ("arraylist", ["name"])
    assert asked(index, "sapcenews") == ("spacenews", ["name"])


def test_a_piece_of_a_word_is_not_stemmed(index):
    index.put(piece=captured("Bike fitting", FILLER))
    assert index.ranked("itting") == ["piece"]


def test_a_title_with_the_very_word_ranks_above_one_with_another_form(index):
    index.put(
        same=captured("Developer tools", FILLER), other=captured("Developing", f"A developer. {FILLER}")
    )
    assert index.ranked("developer") == ["same", "other"]


def test_words_outlast_a_merge(index):
    index.put(gone="Zanzibar Timbuktu", linking="A [trip](https://example.org/timbuktu).")
    index.put(gone="Marrakesh")
    store = index.indexer.store
    merging.merge(store, store.db.column("SELECT name FROM segments"), lambda: None)
    assert [asked(index, typed)[0] for typed in ("podmna", "marakesh")] == ["podman", "marrakesh"]
    assert index.searcher.read(lambda snapshot: snapshot.words_containing("zanzibar", 1)) == []
    assert index.ranked('"timbuktu"') == ["linking"]


def test_the_command_says_what_it_searched_for(index):
    done = index.kb.run("search", "podmna", "--json")
    assert done.stderr == "kbtray: Searched instead for: podman\n"
    assert [hit["title"] for hit in json.loads(done.stdout)] == ["Podman basics"]
    assert index.kb.run("list", "pdf last month").stderr.startswith("kbtray: Filtered by: ")


@pytest.mark.parametrize(
    "forms", [("crème brûlée", "creme brulee"), ("Łódź", "lodz"), ("Straße", "strasse"), ("Việt", "viet")]
)
def test_marked_and_plain_letters_match_both_ways(index, forms):
    index.put(marked=f"We saw {forms[0]}.", plain=f"We saw {forms[1]}.")
    for typed in forms:
        assert set(asked(index, typed)[1]) == {"marked", "plain"}


def test_a_hyphen_matches_a_space(index):
    index.put(
        hyphen="We baked a whole-wheat loaf on Sunday.",
        space="We baked a whole wheat loaf on Sunday.",
        apart="The whole field is wheat. Wheat fills the whole valley.",
    )
    for typed in ("whole wheat", "whole-wheat"):
        assert index.ranked(typed)[2:] == ["apart"]
    assert index.ranked('"whole-wheat"') == ["hyphen"]


def test_a_title_with_the_words_ranks_above_a_text_that_repeats_them(index):
    index.put(
        titled=captured("On sourdough", FILLER * 9), repeating="Sourdough, sourdough and more sourdough."
    )
    for typed in ("sourdough", "sourdoguh", "sourdoug", "ourdough"):
        assert index.ranked(typed) == ["titled", "repeating"], typed


def test_a_whole_word_in_any_form_ranks_above_a_part_of_one(index):
    index.put(
        inside="culprit " * 5,
        whole=f"The LPR fell. {FILLER}",
        longer="restarts",
        forms=f"It started. {FILLER}",
    )
    assert index.ranked("LPR") == ["whole", "inside"]
    assert index.ranked("starts") == ["forms", "longer"]
    index.put(sharp="A daemon is sharp.")
    assert asked(index, "harp daemon")[1] == []


def test_encoded_data_is_not_indexed(index):
    data = random.Random(1).randbytes(400)
    blob, wrapped, digest = (
        base64.b64encode(data).decode(),
        base64.encodebytes(data).decode(),
        data[:32].hex(),
    )
    address = "https://example.org/en-US/docs/Web/JavaScript/Reference/Global_Objects/ArrayBuffer/isView"
    index.put(
        data=f"Before data:image/png;base64,{blob[:40]} {blob}\n\n```\n{wrapped}```\n\n{data.hex()} after",
        kept=f"{digest} {address}",
    )
    for piece in (blob[8:20], blob[-14:-4], data.hex()[100:120]):
        assert index.ranked(f'"{piece}"') == []
    assert index.ranked("before after") == ["data"]
    assert index.ranked(digest) == index.ranked("Global_Objects/ArrayBuffer") == ["kept"]


def test_a_rare_english_word_beside_a_common_chinese_one_is_enough(index):
    index.put(both="WebSocket 是一种协议。", english=captured("WebSocket", "It stays open. " * 9))
    index.put(**{f"other{number}": f"第{number}份协议。{FILLER}" for number in range(4)})
    assert {"both", "english"} <= set(asked(index, "webscoket协议")[1])


@pytest.mark.parametrize("typed", ["https://podmna.io", "re:podmna"])
def test_a_correction_that_changes_nothing_is_none(index, typed):
    assert asked(index, typed)[0] == ""


def test_a_digest_that_repeats_a_slip_does_not_make_it_a_word(index):
    index.put(brief=captured("Brief: podmna", "Rootless containers.", type="digest"))
    assert asked(index, "podmna") == ("podman", ["podman"])
    assert asked(index, "type:digest podmna") == ("", ["brief"])


def test_a_misspelt_name_that_the_dictionary_has_gives_a_guess(index):
    index.put(player=captured("丁俊晖夺冠", FILLER))
    results = index.searcher.search("丁俊辉")
    assert results.searched_instead == "丁俊晖"
    assert [(hit.path, hit.is_guess) for hit in results.hits] == [("player.md", True)]


@pytest.mark.parametrize("typed", ["client-server", "client server design", "client–server", "pages 10-20"])
def test_an_en_dash_is_as_good_as_a_hyphen(index, typed):
    index.put(
        dash=f"Pages 10–20 cover client–server design. {FILLER}",
        hyphen=f"Pages 10-20 cover client-server design. {FILLER}",
        space=f"Pages 10 20 cover client server design. {FILLER}",
        apart=captured("Server, design, client, 20, 10, pages", "Server, design, client, 20, 10, pages."),
    )
    assert index.ranked(typed)[3:] == ["apart"]
