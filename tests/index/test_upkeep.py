import os
import random
import sqlite3
from contextlib import closing

import psutil
import pytest

from kbtray.index.lexicon import DICTIONARY, SYNONYMS
from kbtray.index.storage import merging
from tests.support.indexed_vault import captured


def indexed_terms(index, *terms):
    return index.searcher.read(lambda snapshot: [int(snapshot.with_term(term).sum()) for term in terms])


def test_a_restart_a_touch_and_a_move_index_nothing_again(index):
    index.put(one=captured("甲", "混合检索"), two="知识图谱")
    before = index.doc_ids()
    os.utime(index.kb.vault / "two.md", (1e9, 1e9))
    (index.kb.vault / "one.md").rename(index.kb.vault / "moved.md")
    assert index.kb.json("index") == [{"notes": 2}]
    assert index.doc_ids() == {"moved": before["one"], "two": before["two"]}


def test_excluded_folders_leave_the_index(index):
    index.put(**{"private/one": "检索", "two": "检索"})
    index.kb.set(search__excluded_folders=["Private"])
    index.sync()
    assert index.ranked("检索") == ["two"]


@pytest.mark.parametrize("pattern", ["*.pst", "*.trm", "signatures.bin", "labels.bin", "index.sqlite"])
def test_a_damaged_index_rebuilds_itself(kb, pattern):
    kb.write("知识图谱.md", "# 知识图谱\n混合检索")
    kb.run("index")
    (file,) = kb.folders.cache.rglob(pattern)
    file.write_bytes(b"\xff" * 100)
    assert [[hit["title"] for hit in hits] for hits in kb.json("search", "-", stdin="检索\nzstp\n")] == [
        ["知识图谱"]
    ] * 2


def test_without_a_model_words_work_and_say_what_it_would_add(kb):
    kb.write("one.md", "混合检索")
    assert kb.json("search", "检索") == kb.json("search", "检索", "--mode", "keyword") != [[]]
    assert "model install" in kb.run("search", "zzqx").stderr
    assert "model install" in kb.run("search", "检索", "--mode", "semantic", code=1).stderr


def test_the_users_dictionary_has_only_the_affected_notes_indexed_again(index):
    index.put(one="我们用飞书多维表格记账", two="别的内容")
    before = index.doc_ids()
    assert indexed_terms(index, "多维表格") == [0]
    file = index.indexer.lexicon.file_to_edit(DICTIONARY)
    file.write_bytes(file.read_bytes() + "多維表格 100 n\r\n".encode())
    index.sync()
    assert indexed_terms(index, "多维表格") == [1]
    assert [name for name, doc_id in index.doc_ids().items() if doc_id != before[name]] == ["one"]
    file.unlink()
    index.sync()
    assert indexed_terms(index, "多维表格") == [0]


def test_a_term_that_recurs_is_learned(index):
    chance = random.Random(1)

    def mention():
        before = chance.choice(["研究", "讨论", "看好", "关于", "投入", "，", "发展", "理解"])
        return f"{before}具身智能{chance.choice(['需要', '正在', '的', '。', '非常', '公司', '可以', '和'])}"

    index.put(early="早就提过具身智能", unaffected="别的内容")
    before = index.doc_ids()
    index.put(**{f"n{number}": "。".join(mention() for _ in range(4)) for number in range(6)})
    assert index.indexer.store.own_words() == {"具身智能"}
    assert indexed_terms(index, "具身智能") == [7]
    assert index.doc_ids()["unaffected"] == before["unaffected"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_synonyms_expand_a_query(index, encoding):
    index.put(long="大语言模型的推理", short="LLMs in practice", other="语言学导论", inner="fullmetal")
    assert index.found("LLM") == {"short", "inner"}
    index.kb.write(
        f".kbtray/{SYNONYMS}", "# 注释, 语言学, LLM\r\n\r\n大语言模型，LLM, 大模型\r\n".encode(encoding)
    )
    assert index.found("LLM") == {"long", "short", "inner"}
    assert index.found("大模型") == {"long", "short"}
    assert index.found('"LLMs"') == {"short"}


def test_commands_alone_keep_the_segments_few(index):
    for number in range(8):
        index.kb.write(f"{number}.md", f"第{number}篇检索笔记")
        index.indexer.refresh([f"{number}.md"])
    assert len(index.kb.titles_found("检索")) == 8
    assert index.indexer.store.db.value("SELECT count(*) FROM segments") == 1


@pytest.mark.parametrize(("pattern", "kept"), [("signatures.bin", 0), ("index.sqlite", 4096)])
def test_damage_that_leaves_the_size_alone_is_mended_by_one_search(kb, pattern, kept):
    kb.write("知识图谱.md", "# 知识图谱\n混合检索")
    kb.run("index")
    (file,) = kb.folders.cache.rglob(pattern)
    file.write_bytes(file.read_bytes()[:kept].ljust(file.stat().st_size, b"\0"))
    assert kb.titles_found('"合检"') == ["知识图谱"]


def test_damage_that_only_a_query_meets_is_mended_by_one_search(kb):
    kb.write("知识图谱.md", "# 知识图谱\n混合检索")
    kb.run("index")
    (file,) = kb.folders.cache.rglob("index.sqlite")
    with closing(sqlite3.connect(file)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'texts'").fetchone()
    with file.open("r+b") as stream:
        stream.seek((page - 1) * 4096)
        stream.write(bytes(4096))
    assert kb.titles_found("检索") == ["知识图谱"]


def test_a_slow_writer_does_not_drop_an_edit_that_a_quick_one_indexed(index, monkeypatch):
    index.put(one="旧的内容")
    os.utime(index.kb.vault / "one.md", (1e9, 1e9))
    store = index.indexer.store

    def edit_first():
        monkeypatch.undo()
        index.kb.write("one.md", "崭新的想法")
        index.indexer.refresh(["one.md"])
        return store.change()

    monkeypatch.setattr(store, "change", edit_first)
    index.indexer.refresh(["one.md"])
    assert index.ranked("崭新") == ["one"]


def test_a_merge_gives_way_to_a_rebuild(index):
    for name in "abcd":
        index.put(**{name: "知识图谱"})
    names = merging.due_for_merging(index.indexer.store)
    assert len(names) == 4
    index.sync(rebuild=True)
    merging.merge(index.indexer.store, names, lambda: None)
    assert index.found("图谱") == set("abcd")


def test_segments_that_wait_for_their_merge_hold_no_files_open(index):
    for number in range(5):
        index.put(**{f"n{number}": "知识图谱"})
    assert len(index.found("图谱")) == index.searcher.read(lambda snapshot: len(snapshot.segments)) == 5
    held = [file.path for file in psutil.Process().open_files() if str(index.kb.home) in file.path]
    assert held and not [path for path in held if "/segments/" in path]


@pytest.mark.parametrize("comment", [" # 注释, 语言学", " #note, 语言学", "#注释，语言学", ", # 语言学"])
def test_a_comment_may_end_a_line_of_the_word_lists(index, comment):
    index.put(long="大语言模型的推理", sharp="Generics in C#", other="语言学导论")
    index.kb.write(f".kbtray/{SYNONYMS}", f"LLM, 大语言模型{comment}\ncsharp, C# # a language\n")
    index.kb.write(f".kbtray/{DICTIONARY}", f"多维表格{comment}\n")
    index.sync()
    assert (index.found("LLM"), index.found("csharp")) == ({"long"}, {"sharp"})
    assert list(index.indexer.store.own_words()) == ["多维表格"]
