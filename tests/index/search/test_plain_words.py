"""Time, site and kind in plain words."""

from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbtray.index.search.plain.terms import may_have_filters
from kbtray.index.search.plain.times import days_of
from kbtray.index.search.query import Query, read_plain_words
from tests.support.indexed_vault import captured

WEDNESDAY = date(2027, 1, 6)
TIMES = {
    "2027-01-06 2027-01-06": "今天, 今日, 今天早上, 刚才, today, this morning, 周三",
    "2027-01-05 2027-01-05": "昨天, 昨晚, yesterday, last night, 1天前, tuesday",
    "2027-01-04 2027-01-04": "前天, the day before yesterday, two days ago, 两天前, 这周一, 1月4号, jan 4th",
    "2027-01-04 2027-01-10": "这周, 本周, 这个星期, 这一周, this week",
    "2026-12-28 2027-01-03": "上周, 上个礼拜, last week, a week ago, 一周前",
    "2026-12-21 2026-12-27": "上上周, 2 weeks ago",
    "2026-12-30 2026-12-30": "上周三, last wednesday, 2026-12-30, 2026/12/30",
    "2027-01-02 2027-01-03": "上周末, 周末, last weekend",
    "2027-01-03 2027-01-06": "最近三天, 近3天, 过去 3 天, 三天内, 这三天, past 3 days, the last three days",
    "2026-12-30 2027-01-06": "最近一周, past week, the last week, 几天前, the other day",
    "2026-12-22 2027-01-06": "最近半个月, 最近十五天",
    "2027-01-01 2027-01-31": "本月, 这个月, this month, 1月, 今年1月, january",
    "2026-12-01 2026-12-31": "上个月, 上月底, last month, 12月, 十二月份, 去年12月, 2026年12月, december, dec 2026",
    "2026-01-01 2026-01-31": "last january",
    "2026-03-01 2026-03-31": "3月, march, last march",
    "2026-12-01 2027-01-06": "since december, 12月以来",
    "2027-01-04 2027-01-06": "after last week, 上周以后",
    "0001-01-01 2026-12-27": "before last week, 上周之前",
    "2027-01-01 2027-12-31": "今年, this year",
    "2026-01-01 2026-12-31": "去年, last year, 2026年, 2026",
}


@pytest.mark.parametrize(("expected", "forms"), TIMES.items())
def test_words_for_a_time_give_its_days(expected, forms):
    for words in forms.split(", "):
        assert may_have_filters(words), words
        assert "{} {}".format(*days_of(words, WEDNESDAY)) == expected, words


def understood(typed, has_site=lambda _: False):
    """The subject, and what is filtered by, with "time" for any days."""
    query = Query.parse(typed, has_site)
    wanted = [one for one in query.filters if one.name != "before" and not one.is_negated]
    names = ["time" if one.name == "after" else one.value for one in wanted]
    return query.text, " ".join(names)


def test_filters_are_read_from_the_words_around_the_subject():
    for typed, expected in {
        "今天存的知乎": ("", "time zhihu.com"),
        "上周的公众号文章 AI": ("AI", "time mp.weixin.qq.com"),
        "PDF last month": ("", "pdf time"),
        "昨天": ("", "time"),
        "docker in March": ("docker", "time"),
        "12月 限流": ("限流", "time"),
        "上周的 AI": ("AI", "time"),
        "上周的AI文章": ("AI", "time"),
        "今年存的B站视频": ("", "time bilibili.com"),
        "上週存的微博": ("", "time weibo.com weibo.cn"),
        "知乎上关于限流的文章": ("限流", "zhihu.com"),
        "rate limiting from Hacker News": ("rate limiting", "news.ycombinator.com"),
        "last week's screenshots": ("", "time image"),
        "昨天和今天的飞书文档": ("", "time feishu_doc"),
        "昨天看的那篇讲限流的文章": ("限流", "time"),
        "我这周都存了哪些关于 AI 编程的文章": ("AI 编程", "time"),
        "What did I save this week about AI coding?": ("AI coding", "time"),
        "what did I save about github last week": ("github", "time"),
        "今天存的图片压缩": ("图片压缩", "time"),
        "今天存的中文分词": ("中文分词", "time"),
        "last week github actions": ("github actions", "time"),
        "docker image last week": ("docker image", "time"),
        "线上 上周 上海": ("线上 上海", "time"),
        "上周，知乎，限流": ("限流", "time zhihu.com"),
        "this week's wechat AI": ("AI", "time mp.weixin.qq.com"),
        "这周存了多少文章": ("", "time"),
        "上周的限流": ("限流", "time"),
        "知乎上的限流算法": ("限流算法", "zhihu.com"),
        "今天收藏 知乎": ("", "time zhihu.com"),
        "recent AI articles": ("AI", "time"),
        "给我看看今天存了哪些跟 Docker 有关的东西": ("Docker", "time"),
        "和平相关的文章 上周": ("和平", "time"),
        "Can you tell me what I saved earlier today about AI?": ("AI", "time"),
        "what AI articles did I save this week": ("AI", "time"),
        "what did I save today about the year 2000 problem": ("the year 2000 problem", "time"),
        "what have I saved about rust recently": ("rust", "time"),
        "昨天看的视频": ("视频", "time"),
        "上个月的论文": ("论文", "time"),
        "papers last month": ("papers", "time"),
        "saved on 2026-12-29": ("", "time"),
        "这周有什么关于AI的": ("AI", "time"),
        "tag:ai 上周 -广告": ("", "time ai"),
    }.items():
        assert understood(typed) == expected, typed


def test_a_subject_that_has_such_words_is_no_filter():
    subjects = """github actions, pdf 解析, 知乎 架构, 图片压缩, 去年的营收, 去年的 GDP, 今天天气, 今日头条, 知乎, pdf,
        去年知乎的营收, 微信今年的更新, 缓存的图片, 微信保存的图片在哪里, 去年保存的种子还能发芽吗,
        鲁迅1925年写的文章, 2023年 GDP, 13月, 2月30日存的, today.md, may,
        最近邻, 三天内 退货, 关于猫的图片, github 学习笔记, 知乎如何删除文章, 保存 图片,
        black friday, theresa may, what happened last year, who won the game yesterday?, last year's revenue,
        How much did I save last year, export saved articles to pdf, download youtube videos, host a blog on github,
        1974年3月, 8月12-14日, 2026-12-29, release 2026-12-29,
        in July 1961, in 2014, images in markdown, find files in linux,
        this week in rust, 三月的雨, 微信里的聊天记录, finish before friday, recent advances in nlp"""
    for typed in map(str.strip, subjects.split(",")):
        assert understood(typed) == (typed, "")
    assert understood('"last week" docker') == ("last week docker", "")


def test_a_site_that_is_not_well_known_counts_only_if_the_vault_has_it():
    has_site = {"lwn.net", "lwn", "docker"}.__contains__
    assert understood("上周存的 lwn.net", has_site) == ("", "time lwn.net")
    assert understood("articles from lwn about rust", has_site) == ("rust", "lwn")
    assert understood("socket.io last week", has_site) == ("socket.io", "time")
    assert understood("migrate from docker", has_site) == ("migrate from docker", "")


def test_a_word_that_may_be_the_subject_is_offered_as_a_filter():
    assert read_plain_words("知乎 架构").offers() == {"Zhihu": "site:zhihu.com 架构"}
    assert read_plain_words("截图").offers() == {"Image": "type:image"}
    assert read_plain_words("知乎的架构").offers() == {"Zhihu": "site:zhihu.com 架构"}
    today, tomorrow = date.today(), date.today() + timedelta(1)
    assert read_plain_words("今天天气").offers() == {"Saved: Today": f"after:{today} before:{tomorrow} 天气"}
    assert not any(read_plain_words(typed).offers() for typed in ("图片压缩", '"知乎" 架构', "上周 知乎"))


PIECES = "上周 昨天 存的 的 知乎 文章 之前 关于 pdf 截图 和 限流 docker from in last month 's ? tag:a -b \" 999年前"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), max_size=9).map("".join))
def test_any_mix_of_such_words_is_a_query_whose_filters_can_be_removed(typed):
    query = Query.parse(typed)
    for each in query.plain_filters:
        assert each.words in typed
        assert Query.parse(each.query_without) != query


def test_removing_a_filter_keeps_the_others_and_the_subject():
    for typed, expected in {
        "上周的公众号文章 AI": ["公众号文章 AI", "上周的文章 AI"],
        "transformer pdf last month": ["transformer last month", "transformer saved pdf"],
        "pdf last month": ["last month", "saved pdf"],
        "上周 截图": ["存的截图", "上周"],
        "What did I save this week about AI coding?": ["AI coding"],
    }.items():
        assert [each.query_without for each in Query.parse(typed).plain_filters] == expected


def test_a_chip_names_the_days_as_a_person_would():
    for words, label in {"本周": "This week", "上周": "Last week", "上周之前": "before Dec 28, 2026"}.items():
        assert days_of(words, WEDNESDAY).label(WEDNESDAY) == label


def test_a_pdf_is_told_from_other_files(index):
    today = datetime.now().isoformat()
    files = {
        suffix: captured(
            "报告", "正文", type="file", attachment=f"attachments/a.{suffix}", collected_at=today
        )
        for suffix in ("pdf", "docx")
    }
    index.put(**files)
    assert index.found("pdf today") == {"pdf"}
    assert index.found("今天存的文件") == {"pdf", "docx"}


def test_plain_words_filter_a_search_and_a_note_that_holds_them_is_still_found(index):
    now = datetime.now()
    today, long_ago = now.isoformat(), (now - timedelta(days=400)).isoformat()
    index.put(
        new=captured("甲", "限流算法", source="https://zhuanlan.zhihu.com/p/1", collected_at=today),
        old=captured("乙", "限流算法", source="https://www.zhihu.com/question/2", collected_at=long_ago),
        elsewhere=captured("丙", "限流算法", source="https://example.com/3", collected_at=today),
        quoting=captured("丁", "他说今天存的知乎都没看", collected_at=long_ago),
    )
    assert index.found("今天存的知乎") == {"new", "quoting"}
    assert index.found("限流 today") == {"new", "elsewhere"}
    assert index.found("知乎上关于限流的文章") == {"new", "old"}
    labels = [each.label for each in index.searcher.listing("今天存的知乎").plain_filters]
    assert labels == ["Saved: Today", "Zhihu"]


def test_a_title_that_has_the_plain_words_apart_from_the_subject_is_found(index):
    long_ago = (datetime.now() - timedelta(days=400)).isoformat()
    index.put(
        rates=captured("5月LPR按兵不动", "利率不变", collected_at=long_ago),
        song=captured("Yesterday, by the Beatles", "A song.", collected_at=long_ago),
        diary=captured("The Beatles", "I heard them yesterday.", collected_at=long_ago),
    )
    assert index.found("LPR 5月") == {"rates"}
    assert index.found("beatles yesterday") == {"song"}
    assert not index.found("beatles yesterday tag:jazz")


def test_a_question_about_what_was_saved_finds_no_digest_and_no_part_of_a_word(index):
    today = datetime.now().isoformat()
    index.put(
        about=captured("甲", "AI writes code.", collected_at=today),
        within=captured("乙", "She said so.", source="https://sspai.com/1", collected_at=today),
        digest=captured("丙", "AI writes code.", type="digest", collected_at=today),
    )
    for question in ("What did I save this week about AI", "这周有什么关于AI的"):
        assert read_plain_words(question).wording.asks_for_a_list
        assert index.found(question) == {"about"}
    assert index.found("AI ") == {"about", "digest"}
    assert index.found("saved today type:digest") == {"digest"}
