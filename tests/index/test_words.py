import pytest

from kbtray.core.errors import KbtrayError
from tests.index.shelf import captured

FILLER = "今天天气很好，我们去公园散步，顺便买了一些水果。"


@pytest.mark.parametrize(
    "fragment", ["桥", "京市长", "市长江", "江大桥全", "etriev", "z", "图retr", "🙂", "->", "ひらが"]
)
def test_any_fragment_finds_its_note(shelf, fragment):
    shelf.put(one="南京市长江大桥全长很长。图retrieval quiz 🙂 a->b ひらがな", two=FILLER)
    assert shelf.ranked(fragment) == ["one"]


def test_the_query_as_typed_ranks_above_its_pieces(shelf):
    shelf.put(
        pieces="# 检索 向量\n" + "向量很多，检索很快。" * 9,
        whole=FILLER * 30 + "提到向量检索一次。",
        some="检索",
    )
    hits = shelf.searcher.search("向量检索").hits
    assert [hit.path for hit in hits] == ["whole.md", "pieces.md", "some.md"]
    assert hits[0].score > hits[1].score > hits[2].score
    assert shelf.ranked('"向量检索"') == shelf.ranked("“向量检索”") == ["whole"]


def test_a_note_with_every_piece_ranks_above_one_with_much_of_one(shelf):
    shelf.put(both=FILLER * 20 + "长江大桥 and retrieval", one="# 江大\n江大 江大 江大")
    assert shelf.ranked("江大 etriev") == ["both", "one"]


def test_a_question_finds_a_name_that_jieba_cuts_differently(shelf):
    shelf.put(one="王沈，太原晋阳人。", two="扶养关系的认定")
    assert shelf.ranked("王沈是哪里人？") == ["one"]
    assert shelf.ranked("“扶养义务”如何认定？") == shelf.ranked('"扶养关') == ["two"]


def test_scattered_characters_list_nothing(shelf):
    shelf.put(far=f"内容很多。{FILLER * 3}机器很好。", near="一只白色的猫")
    assert shelf.ranked("容器") == shelf.ranked("量子纠缠") == shelf.ranked("zzqx") == []
    assert shelf.ranked("白猫") == ["near"]
    assert "白色的猫" in shelf.searcher.search("白猫").words


def test_characters_in_different_clauses_list_nothing(shelf):
    shelf.put(one="容城境内遗址众多，包括新石器时代的。")
    assert shelf.ranked("容器") == shelf.ranked("docker 容器") == []


def test_what_cannot_be_seen_hides_no_text(shelf):
    shelf.put(one="混合\u200b检索 re\xadtrieval of ﬁles", two=FILLER)
    for query in ('"混合检索"', '"合\u200b检"', "retrieval", '"of files"', "ﬁle"):
        assert shelf.ranked(query) == ["one"], query


def test_the_properties_of_the_users_own_file_are_found(shelf):
    shelf.put(one="---\nbook: 三体\ncast: [叶文洁]\n---\n读后感", two=FILLER)
    assert shelf.ranked("三体") == shelf.ranked('"叶文洁"') == ["one"]
    shelf.put(one="---\nbook: 球状闪电\n---\n读后感")
    assert shelf.ranked("闪电") == ["one"]


def test_a_property_added_to_a_capture_is_found_and_its_bookkeeping_is_not(shelf):
    shelf.put(one=captured("one", "读后感", book="三体", via="clipboard", message_id="om_77"), two=FILLER)
    assert (shelf.ranked("三体"), shelf.ranked("clipboard"), shelf.ranked("om_77")) == (["one"], [], [])


def test_an_accent_matches_however_it_is_stored(shelf):
    shelf.put(one="un cafe\u0301 noir", two="le caf\xe9 au lait", three=FILLER)
    assert shelf.found('"caf\xe9"') == shelf.found("cafe\u0301") == {"one", "two"}


def test_a_phrase_is_found_as_it_reads_and_as_it_is_written(shelf):
    shelf.put(
        one='混合**检索**见[文档](https://example.com/guide)\n\nsay "hi" now\n```\nx  =\t1\n```',
        two="混合 hi say",
    )
    for phrase in ("混合检索见文档", "合**检", "example.com/gui", 'say "hi" now', "x = 1", "x  =\t1"):
        assert shelf.ranked(f'"{phrase}"') == ["one"], phrase


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("ＧＰＴ－４ 模型", "gpt-4"),
        ("use PyTorch", "ＰＹＴＯＲＣＨ"),
        ("機器學習與資料庫", "机器学习"),
        ("头发与发展", "頭髮"),
        ("看著他", "看着"),
        ("She studies hard", "studying"),
        ("two indexed libraries", "library"),
        ("the children ran", "child"),
        ("he runs", "ran"),
        ("call get_user_name()", "user name"),
        ("call getUserName()", "get_user_name"),
        ("an XMLHttpRequest", "http requests"),
        ("upgrade to v1.2.3", "1.2"),
        ("Kubernetes operators", "operator kuber"),
    ],
)
def test_forms_of_a_word_match_each_other(shelf, written, typed):
    shelf.put(one=written, two=FILLER)
    assert shelf.ranked(typed) == ["one"]


def test_names_are_found_whole(shelf):
    shelf.put(
        plus="modern C++ tips",
        sharp="modern C# tips",
        plain="modern C tips",
        new="in v1.2.3",
        old="in v1.3.2",
    )
    assert shelf.ranked("c++") == ["plus"]
    assert shelf.ranked("C#") == ["sharp"]
    assert shelf.ranked("v1.2.3")[0] == "new"
    assert shelf.ranked("v1.3.2")[0] == "old"


def test_only_the_last_word_is_a_prefix_and_the_word_itself_ranks_first(shelf):
    shelf.put(word="a cat sat", longer="a catalogue sat", inner="we concatenate")
    assert shelf.ranked("cat") == ["word", "longer", "inner"]
    assert "longer" in shelf.ranked("dog catal")
    assert shelf.ranked("catal dog") == []


@pytest.mark.parametrize(
    "typed",
    [
        "zhishitupu",
        "zstp",
        "zhshtp",
        "tupu",
        "shitu",
        "zhishit",
        "zhi shi tu pu",
        "ZhiShi",
        "chongqing",
        "lvxing",
        "yhk",
    ],
)
def test_pinyin_finds_titles_tags_and_keywords(shelf, typed):
    note = captured("浅谈知识图谱", "正文", tags=["重慶", "旅行"], keywords=["银行卡"])
    shelf.put(one=note, body=captured("别的", "正文里的知识图谱、重庆、旅行和银行卡"))
    assert shelf.ranked(typed) == ["one"]


def test_pinyin_is_highlighted_and_stays_within_one_label(shelf):
    shelf.put(one=captured("知识", "😀 向量", tags=["图谱"]), two=captured("😀知识图谱", "正文"))
    assert shelf.ranked("zstp") == ["two"]
    assert "知识图谱" in shelf.searcher.search("zstp").words
    assert shelf.ranked("向量 zhishi") == ["one", "two"]


def test_a_hit_shows_the_best_passage_under_its_heading(shelf):
    text = f"# 手册\n\n## 安装\n\n索引\n\n{FILLER * 30}\n\n## 维护\n\n### 索引\n\n"
    shelf.put(one=f"{text}{FILLER * 8}**损坏**的索引会自动重建。\n\n| a | b |")
    (hit,) = shelf.searcher.search("索引 损坏 重建").hits
    assert hit.heading == "手册 › 维护 › 索引"
    assert hit.snippet == "损坏的索引会自动重建。 a b"
    assert hit.passage == "损坏的索引会自动重建。"


def test_a_snippet_starts_with_a_whole_word(shelf):
    shelf.put(one="Searching understands extraordinarily misspelled queries")
    assert shelf.searcher.search("queries").hits[0].snippet == "…misspelled queries"


def test_no_query_is_an_error(shelf):
    shelf.put(one=FILLER)
    odd = [
        "",
        " ",
        '"',
        '""',
        '" "',
        '"""',
        "-",
        "--",
        '-"',
        "tag:",
        "-tag:",
        "before:0000",
        "after:9999-99",
        "(",
        "*",
        "\\",
    ]
    odd += [
        "a AND",
        "\0",
        "\ud800",
        "\x01",
        "'",
        "a''b",
        "İ",
        "ß",
        "ǆ",
        "%",
        "site:/",
        "_",
        "…",
        "z" * 1000,
        "a " * 500,
    ]
    for query in odd:
        assert set(shelf.ranked(query)) <= {"one"}
    with pytest.raises(KbtrayError, match="1000"):
        shelf.ranked("长" * 1001)


def test_an_empty_vault_answers(shelf):
    for query in ("知识", "zstp", "after:2020", "tag:a", '"a"', "-a"):
        assert shelf.ranked(query) == []
