import pytest

from kbtray.text.highlighting import with_highlight
from tests.support.indexed_vault import captured


@pytest.mark.parametrize("twins", [("a", "b"), ("b", "a")])
def test_a_note_whose_match_is_highlighted_outranks_its_twin(index, twins):
    marked, plain = twins
    text = "很长的开头。" * 30 + "{0}令牌桶允许突发 traffic bursts{0}。"
    index.put(**{marked: captured(marked, text.format("==")), plain: captured(plain, text.format(""))})
    for query in ("令牌桶", "burst", "突发 traffic"):
        assert index.ranked(query) == [marked, plain]


def test_phrases_cross_marks_and_comments_are_found(index):
    index.put(a=captured("甲", "漏桶==平滑**输出**==^[适合 zebra 网关]速率, the ==quick==^[x] brown fox"))
    for query in ('"漏桶平滑输出速率"', '"the quick brown fox"', "zebra", '"适合 zebra 网关"'):
        assert index.found(query) == {"a"}, query


def test_marks_break_no_phrase_as_written_and_the_closing_heading_is_not_found(index):
    index.put(a=captured("甲", with_highlight("a **b** ==c== d\n\n```\nokapi\n```", "okapi")))
    for query in ('"**b** c d"', '"==c=="'):
        assert index.found(query) == {"a"}, query
    for query in ("highlights", "kbtray"):
        assert index.found(query) == set(), query


def test_comments_and_summaries_stand_under_no_heading_of_the_note(index):
    index.put(a=captured("甲", "## 原理\n\n==漏桶==^[zebra]\n\n## 总结\n\n平滑", summary="okapi"))
    assert [index.searcher.search(word).hits[0].heading for word in ("平滑", "zebra", "okapi")] == [
        "总结",
        "",
        "Summary",
    ]
    assert [passage.heading for passage in index.searcher.passages("okapi", 1)] == [""]


def test_highlights_are_counted_and_lead_their_list(index):
    index.put(a="开头 ==第一处== 中间 ==第二处==", b="`a ==b== c`, and 1 == 2")
    searcher = index.searcher
    listing = searcher.listing("has:highlights")
    (hit,) = searcher.rows(listing, listing.keys).values()
    assert (hit.path, hit.highlight_count, hit.snippet) == ("a.md", 2, "第一处")
    assert searcher.counts().highlighted == 1
    assert index.found("-has:highlights") == {"b"}


def test_filters_choose_the_notes_and_words_the_highlights(index):
    index.put(
        a=captured("限流", "==令牌桶是一种算法== 别的 ==Buckets start==^[漏水] 正文", tags=["后端"]),
        b=captured("Art", "==modern art== 算法", collected_at="2020-01-01T00:00:00"),
    )
    first, second, third = "令牌桶是一种算法", "Buckets start", "modern art"
    for query, expected in {
        "": [first, second, third],
        "tag:后端": [first, second],
        "算法": [first],
        "令牌桶算法": [first],
        '"令牌桶算法"': [],
        "漏水": [second],
        "starting": [second],
        "-art": [first, second],
        "限流": [first, second],
        "正文": [],
    }.items():
        assert [found.text for found in index.searcher.highlights(query)] == expected, query
