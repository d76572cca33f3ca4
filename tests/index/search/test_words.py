import pytest

from kbtray.core.errors import KbtrayError
from tests.support.indexed_vault import captured

FILLER = "今天天气很好，我们去公园散步，顺便买了一些水果。"


@pytest.mark.parametrize(
    "fragment", ["桥", "京市长", "市长江", "江大桥全", "etriev", "z", "图retr", "🙂", "->", "ひらが"]
)
def test_any_fragment_finds_its_note(index, fragment):
    index.put(one="南京市长江大桥全长很长。图retrieval quiz 🙂 a->b ひらがな", two=FILLER)
    assert index.ranked(fragment) == ["one"]


def test_the_query_as_typed_ranks_above_its_pieces(index):
    index.put(
        pieces="# 检索 向量\n" + "向量很多，检索很快。" * 9,
        whole=FILLER * 30 + "提到向量检索一次。",
        some="检索",
    )
    hits = index.searcher.search("向量检索").hits
    assert [hit.path for hit in hits] == ["whole.md", "pieces.md", "some.md"]
    assert hits[0].score > hits[1].score > hits[2].score
    assert index.ranked('"向量检索"') == index.ranked("“向量检索”") == ["whole"]


def test_a_note_with_every_piece_ranks_above_one_with_much_of_one(index):
    index.put(both=FILLER * 20 + "长江大桥 and retrieval", one="# 江大\n江大 江大 江大")
    assert index.ranked("江大 etriev") == ["both", "one"]


def test_a_question_finds_a_name_that_jieba_cuts_differently(index):
    index.put(one="王沈，太原晋阳人。", two="扶养关系的认定")
    assert index.ranked("王沈是哪里人？") == ["one"]
    assert index.ranked("“扶养义务”如何认定？") == index.ranked('"扶养关') == ["two"]


def test_scattered_characters_list_nothing(index):
    index.put(far=f"内容很多。{FILLER * 3}机器很好。", near="一只白色的猫")
    assert index.ranked("容器") == index.ranked("量子纠缠") == index.ranked("zzqx") == []
    assert index.ranked("白猫") == ["near"]
    assert "白色的猫" in index.searcher.search("白猫").words


def test_characters_in_different_clauses_list_nothing(index):
    index.put(one="容城境内遗址众多，包括新石器时代的。")
    assert index.ranked("容器") == index.ranked("docker 容器") == []


def test_what_cannot_be_seen_hides_no_text(index):
    index.put(one="混合\u200b检索 re\xadtrieval of ﬁles", two=FILLER)
    for query in ('"混合检索"', '"合\u200b检"', "retrieval", '"of files"', "ﬁle"):
        assert index.ranked(query) == ["one"], query


def test_the_properties_of_the_users_own_file_are_found(index):
    index.put(one="---\nbook: 三体\ncast: [叶文洁]\n---\n读后感", two=FILLER)
    assert index.ranked("三体") == index.ranked('"叶文洁"') == ["one"]
    index.put(one="---\nbook: 球状闪电\n---\n读后感")
    assert index.ranked("闪电") == ["one"]


def test_a_property_added_to_a_capture_is_found_and_its_bookkeeping_is_not(index):
    index.put(one=captured("one", "读后感", book="三体", via="clipboard", message_id="om_77"), two=FILLER)
    assert (index.ranked("三体"), index.ranked("clipboard"), index.ranked("om_77")) == (["one"], [], [])


def test_an_accent_matches_however_it_is_stored(index):
    index.put(one="un cafe\u0301 noir", two="le caf\xe9 au lait", three=FILLER)
    assert index.found('"caf\xe9"') == index.found("cafe\u0301") == {"one", "two"}


def test_a_phrase_is_found_as_it_reads_and_as_it_is_written(index):
    index.put(
        one='混合**检索**见[文档](https://example.com/guide)\n\nsay "hi" now\n```\nx  =\t1\n```',
        two="混合 hi say",
    )
    for phrase in ("混合检索见文档", "合**检", "example.com/gui", 'say "hi" now', "x = 1", "x  =\t1"):
        assert index.ranked(f'"{phrase}"') == ["one"], phrase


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
def test_forms_of_a_word_match_each_other(index, written, typed):
    index.put(one=written, two=FILLER)
    assert index.ranked(typed) == ["one"]


def test_names_are_found_whole(index):
    index.put(
        plus="modern C++ tips",
        sharp="modern C# tips",
        plain="modern C tips",
        new="in v1.2.3",
        old="in v1.3.2",
    )
    assert index.ranked("c++") == ["plus"]
    assert index.ranked("C#") == ["sharp"]
    assert index.ranked("v1.2.3")[0] == "new"
    assert index.ranked("v1.3.2")[0] == "old"


def test_only_the_last_word_is_a_prefix_and_the_word_itself_ranks_first(index):
    index.put(word="a cat sat", longer="a catalogue sat", inner="we concatenate")
    assert index.ranked("cat") == ["word", "longer", "inner"]
    assert "longer" in index.ranked("dog catal")
    assert index.ranked("catal dog") == []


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
def test_pinyin_finds_titles_tags_and_keywords(index, typed):
    note = captured("浅谈知识图谱", "正文", tags=["重慶", "旅行"], keywords=["银行卡"])
    index.put(one=note, body=captured("别的", "正文里的知识图谱、重庆、旅行和银行卡"))
    assert index.ranked(typed) == ["one"]


def test_pinyin_is_highlighted_and_stays_within_one_label(index):
    index.put(one=captured("知识", "😀 向量", tags=["图谱"]), two=captured("😀知识图谱", "正文"))
    assert index.ranked("zstp") == ["two"]
    assert "知识图谱" in index.searcher.search("zstp").words
    assert index.ranked("向量 zhishi") == ["one", "two"]


def test_a_hit_shows_the_best_passage_under_its_heading(index):
    text = f"# 手册\n\n## 安装\n\n索引\n\n{FILLER * 30}\n\n## 维护\n\n### 索引\n\n"
    index.put(one=f"{text}{FILLER * 8}**损坏**的索引会自动重建。\n\n| a | b |")
    (hit,) = index.searcher.search("索引 损坏 重建").hits
    assert hit.heading == "手册 › 维护 › 索引"
    assert hit.snippet == "损坏的索引会自动重建。 a b"
    assert hit.passage == "损坏的索引会自动重建。"


def test_a_snippet_starts_with_a_whole_word(index):
    index.put(one="Searching understands extraordinarily misspelled queries")
    assert index.searcher.search("queries").hits[0].snippet == "…misspelled queries"


def test_no_query_is_an_error(index):
    index.put(one=FILLER)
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
        assert set(index.ranked(query)) <= {"one"}
    with pytest.raises(KbtrayError, match="1000"):
        index.ranked("长" * 1001)


def test_an_empty_vault_answers(index):
    for query in ("知识", "zstp", "after:2020", "tag:a", '"a"', "-a"):
        assert index.ranked(query) == []
