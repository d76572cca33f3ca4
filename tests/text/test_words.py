import random

import pytest

from kbtray.text import pinyin
from kbtray.text.folding import fold
from kbtray.text.keywords import keywords
from kbtray.text.markdown import escape, inline_tags, readable
from kbtray.text.words import WORTH_QUICK_DICTIONARY, Tokenizer
from tests.support.sample_notes import ARTICLE, NOTES


@pytest.fixture(scope="module")
def tokenizer(warm_cache):
    return Tokenizer(warm_cache)


def test_folding_keeps_offsets_and_is_settled_after_once():
    text = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x10000)]))
    assert len(folded := fold(text)) == len(text)
    assert fold(folded) == folded
    assert fold("Ｈｅｌｌｏ\u3000臺灣，⼈") == "hello 台湾,人"


def test_the_quick_loop_cuts_as_jieba_does(tokenizer):
    import jieba

    quick, stock = tokenizer.load(WORTH_QUICK_DICTIONARY + 1), jieba.Tokenizer()
    stock.FREQ, stock.total, stock.initialized = quick.FREQ, quick.total, True
    text, chance = ARTICLE + "".join(NOTES.values()) + "龘靐齉南京市长江大桥", random.Random(0)
    for sample in [text, *("".join(chance.choices(text, k=300)) for _ in range(30))]:
        assert list(quick.cut_for_search(sample)) == list(stock.cut_for_search(sample))


def test_own_words_come_and_go_without_a_trace(tokenizer):
    before = dict(tokenizer.load(WORTH_QUICK_DICTIONARY + 1).FREQ)
    tokenizer.use_own_words(["多维表格", "南京"])
    assert "多维表格" in tokenizer.words("用多维表格记账")
    tokenizer.use_own_words([])
    assert before == tokenizer.load().FREQ


def test_keywords_favour_the_title_and_skip_share_buttons(tokenizer):
    found = keywords(tokenizer, "HNSW 索引", NOTES["vectors"] + "\n\n分享 点赞 收藏" * 9)
    assert {"HNSW", "索引", "向量检索"} <= set(found[:4])
    assert not {"分享", "点赞", "收藏"} & set(found)


def test_markdown_reads_without_its_marks():
    text, headings = readable(
        "# 题\n\n- **粗** [链](https://a.example/(x)) `*码*`\n\n| a | b\\|c |\n|--|--|\n```\n# 注\n```"
    )
    assert text == "题\n粗 链 *码*\na b|c\n# 注"
    assert [(heading.offset, heading.text) for heading in headings] == [(0, "题")]
    assert readable(escape("| *a* [b](c) <i> 1_2"))[0] == "| *a* [b](c) <i> 1_2"


def test_inline_tags_are_obsidians():
    assert inline_tags("#一 x #a/b，#no **#粗** #12 #1a `#code` [[#小节]]\n# 标题\n```\n#include\n```") == [
        "一",
        "a/b",
        "粗",
        "1a",
    ]


def test_only_what_cannot_be_pinyin_is_ruled_out():
    codes = pinyin.to_codes("知识图谱与西安绿色旅游\n")
    for word in ("zhishitupu", "zhishit", "zhstp", "xi'an", "xi'a", "lvse", "tupuyu'xian"):
        assert pinyin.can_be_read(word) and list(pinyin.find_runs(word, codes)), word
    assert not any(map(pinyin.can_be_read, ("kubernetes", "windows", "ui")))
