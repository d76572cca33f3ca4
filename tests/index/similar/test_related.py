import pytest

from kbtray.core.errors import KbtrayError
from kbtray.recall.triage import merges
from kbtray.vault.edits import annotate
from kbtray.vault.note import Draft
from tests.support.indexed_vault import captured
from tests.support.sample_notes import ARTICLE, NOTES


def test_related_notes_need_no_model_and_are_quiet_when_there_are_none(index):
    index.put(**NOTES, short=captured("向量检索入门", NOTES["vectors"], status="review"))
    index.put(digest=captured("周报", NOTES["cats"], type="digest"))
    related = {
        name: [hit.path for hit in index.searcher.related(f"{name}.md")] for name in [*NOTES, "short", "gone"]
    }
    assert {name: paths for name, paths in related.items() if paths} == {
        "vectors": ["hybrid.md"],
        "hybrid": ["vectors.md"],
    }


def test_the_command_takes_a_path_or_a_title(index):
    index.put(**NOTES)
    for name in (index.kb.vault / "vectors.md", "向量检索入门"):
        assert [hit["title"] for hit in index.kb.json("related", name)[0]] == ["hybrid"]
    assert "no note" in index.kb.run("related", "missing", code=1).stderr


def test_passages_are_whole_and_under_their_headings(index):
    index.put(river=f"# 河\n\n## 工程\n\n{ARTICLE}\n\n## 猫\n\n小猫要打疫苗。", rent=NOTES["rent"])
    (passage,) = index.searcher.passages("白鹭 蜻蜓", 5)
    assert (passage.path, passage.heading) == ("river.md", "河 › 工程")
    assert passage.text.endswith(ARTICLE.replace("\n\n", "\n"))


@pytest.fixture
def pair(index):
    """An article, and a later repost that the user has written in."""
    first = Draft(
        "河道重生", ARTICLE, {"source": "https://a.example/1", "tags": ["城市"], "remark": "值得重读"}
    )
    second = Draft(
        "转载：河道",
        f"{ARTICLE}\n\n转载自某报。",
        {"source": "https://b.example/2", "tags": ["环境"], "remark": "想去看看"},
    )
    paths = [
        index.app.vault.create(letter * 16, "web", draft).path
        for letter, draft in (("a", first), ("b", second))
    ]
    file = index.kb.vault / paths[1]
    file.write_bytes(file.read_bytes() + "\n我的想法：家乡也该这样。\n".encode())
    index.put(**NOTES, half=ARTICLE[:90] + NOTES["rent"] + NOTES["cats"])
    return sorted(paths, key=lambda path: "转载" in path)


def files(index):
    return {file: file.read_bytes() for file in index.kb.vault.rglob("*.md")}


def test_a_repost_is_offered_until_it_is_dismissed(index, pair):
    app, searcher = index.app, index.searcher
    assert merges.near_duplicate_of(app, searcher, pair[1]).path == pair[0]
    assert merges.near_duplicate_of(app, searcher, "half.md") is None
    assert [{hit.path for hit in offered} for offered in merges.suggestions(app, searcher)] == [set(pair)]
    merges.dismiss(app, *pair)
    assert merges.suggestions(app, searcher) == []
    assert merges.near_duplicate_of(app, searcher, pair[1]) is None
    merges.offer_again(app, *reversed(pair))
    assert len(merges.suggestions(app, searcher)) == 1


def test_suggestions_follow_notes_that_come_change_and_go(index):
    def suggested():
        return [[hit.path for hit in pair] for pair in merges.suggestions(index.app, index.searcher)]

    index.put(a=captured("甲", ARTICLE))
    assert suggested() == []
    index.put(b=captured("乙", ARTICLE, collected_at="2026-06-01T00:00:00"))
    assert suggested() == [["b.md", "a.md"]]
    index.put(a=captured("甲", ARTICLE, tags=["城市"]))
    assert suggested() == [["b.md", "a.md"]]
    index.put(b=captured("乙", NOTES["rent"]))
    assert suggested() == []


def test_a_merge_keeps_everything_and_can_be_undone(index, pair):
    before = files(index)
    done = merges.merge(index.app, *pair)
    note = index.app.vault.read(done.path)
    assert len(files(index)) == len(before) - 1
    assert {note.source, *note.items("urls")} == {"https://a.example/1", "https://b.example/2"}
    assert set(note.tags) == {"城市", "环境"}
    assert all(words in note.text for words in ("值得重读", "想去看看", "家乡也该这样", "转载自某报"))
    merges.undo(index.app, done)
    assert files(index) == before


def test_undoing_keeps_what_was_written_since(index, pair):
    done = merges.merge(index.app, *pair)
    annotate(index.app.vault, done.path, remark="合并之后写的")
    merges.undo(index.app, done)
    note = index.app.vault.read(done.path)
    assert "合并之后写的" in note.text
    assert note.items("urls") == []
    assert index.app.vault.read(done.dropped.path).text == done.dropped.text


def test_the_users_own_files_are_never_offered_or_merged(index):
    index.put(a=ARTICLE, b=f"{ARTICLE}\n\n只在这里。", capture=captured("甲", ARTICLE))
    index.put(copy=captured("甲", ARTICLE))
    before = files(index)
    assert merges.suggestions(index.app, index.searcher) == []
    for pair in (("a.md", "b.md"), ("capture.md", "a.md"), ("capture.md", "copy.md")):
        with pytest.raises(KbtrayError, match="that kbtray saved"):
            merges.merge(index.app, *pair)
    assert files(index) == before


def test_what_the_user_typed_in_kbtrays_keys_survives_a_merge(index):
    index.put(
        a=captured("甲", ARTICLE, author="丙"),
        b=captured("乙", ARTICLE, author="丁", source="一本书", status="在读"),
    )
    text = merges.merge(index.app, "a.md", "b.md").merged.text
    assert all(words in text for words in ("甲", "乙", "丙", "丁", "一本书", "在读"))


def test_a_captures_summary_survives_a_merge(index):
    index.put(a=captured("甲", ARTICLE, summary="原有的"), b=captured("乙", ARTICLE, summary="我改写的"))
    text = merges.merge(index.app, "a.md", "b.md").merged.text
    assert all(words in text for words in ("原有的", "我改写的"))


def test_a_note_with_broken_front_matter_is_not_merged(index):
    index.put(a=captured("甲", ARTICLE), b=captured("乙", ARTICLE).replace("type:", "tags: [\ntype:"))
    before = files(index)
    with pytest.raises(KbtrayError, match="can be merged"):
        merges.merge(index.app, "a.md", "b.md")
    assert files(index) == before
