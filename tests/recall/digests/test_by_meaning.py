"""These tests run the real search model."""

import re

import pytest

from kbtray.core.errors import KbtrayError
from kbtray.index.semantic.sharing import SharedModel
from kbtray.recall.digests.topic import NothingToSayError
from tests.support.digests import quotations, section, themes, written
from tests.support.sample_articles import capture

ARTICLES = {
    "浅谈限流算法": (
        "限流是保护服务不被突发流量压垮的常用手段。常见的限流算法有固定窗口、滑动窗口、漏桶和令牌桶。令牌"
        "桶按固定速率放入令牌，请求拿到令牌才能通过，因此允许一定的突发。漏桶则把请求以恒定速率放出。分布"
        "式限流通常把计数放在 Redis 里。"
    ),
    "Rate limiting in practice": (
        "Rate limiting protects an API from bursts of traffic. A token bucket refills at a fixed rate, and "
        "each request takes one token from it. A sliding window counts the recent requests of each client "
        "instead. When rate limiting rejects a request, the server answers with status 429 and says when to "
        "retry."
    ),
    "间隔重复为什么有效": (
        "间隔重复是一种按照遗忘曲线安排复习的方法。每次快要忘记时再回忆一遍，记忆就会更牢固，下一次复习的"
        "间隔也可以更长。间隔重复特别适合背单词和记公式。卡片应该尽量短，一张卡片只问一个问题。复习的间隔"
        "应该多长才合适，目前尚无定论。"
    ),
    "A guide to spaced repetition": (
        "Spaced repetition schedules each review just before the fact would be forgotten. Every successful "
        "recall makes the next interval longer. With spaced repetition, a few minutes of flashcards a day "
        "keep thousands of words in memory. Good cards are short and ask one thing each."
    ),
    "AI 编程的现状": (
        "AI 编程是指让大模型根据自然语言的描述来生成和修改代码。2023年以后，AI "
        "编程工具开始进入多数开发团队的日常工作。2024年的一项调查表明，AI "
        "编程让新人写出第一个功能的时间缩短了一半。生成的代码仍然需要人来审查。"
    ),
    "Here is how I use LLMs to help me write code": (
        "Using large language models to write code is difficult and unintuitive. Treat the model as an "
        "over-confident pair programmer who types very fast. Coding assistants do best when they are given "
        "the function signature and a few examples. Code that a model has written must always be tested by a "
        "human. Whether coding agents will make junior developers better or worse remains unclear."
    ),
    "养蜂第一年": (
        "养蜂第一年最重要的是让蜂群安全越冬。春天买来两箱蜜蜂，每周开箱检查一次蜂王和子脾。夏天要防治蜂螨"
        "，秋天取蜜时必须给蜜蜂留足口粮。养蜂的工具不多，有蜂箱、喷烟器和防蜂服就可以开始。"
    ),
    "Beekeeping for beginners": (
        "Beekeeping starts with one or two hives and a smoker. Inspect each hive weekly in spring to see that"
        " the queen is laying. Varroa mites are the main threat to a colony, and beekeeping clubs teach how "
        "to treat them. Leave the bees enough honey for the winter."
    ),
    "徒步去看冰川": (
        "从成都出发，开车六个小时就能到达海螺沟。景区里的徒步路线穿过原始森林，终点是一条低海拔的冰川。山"
        "上的酒店不多，旺季需要提前预订。"
    ),
    "Why bond prices fall": (
        "When interest rates rise, existing bonds pay less than new ones, so their prices fall. Investors who"
        " hold a bond until it matures still get their money back. Long bonds move the most."
    ),
}
# The first has none of the words that `subjects.toml` lists for any sport.
MATCHES = {
    "Chelsea sign a new keeper": "Chelsea paid a record fee on Monday for the young Spaniard, who kept twelve clean "
    "sheets for Bilbao last season. He will start in goal against Arsenal on Saturday.",
    "中超足球：申花客场绝杀国安": "中超第五轮，申花在客场二比一战胜国安。下半场补时阶段，前锋打入制胜进球，"
    "门将此前还扑出了一粒点球。这是今年最精彩的一场足球比赛。",
}


@pytest.fixture
def articles(semantic_index):
    notes = {title: capture(semantic_index.app, title, text) for title, text in (ARTICLES | MATCHES).items()}
    semantic_index.sync()
    return notes


def cited(brief, articles):
    paths = {path for _, path in quotations(brief)}
    return {title for title, note in articles.items() if note.path in paths}


def test_themes_join_notes_in_two_languages_and_no_others(app, articles):
    review = written(app, "weekly")
    members = {
        name: {title for title in articles if f"[{title}]" in section(review, name)}
        for name in themes(review)
    }
    assert members["Spaced repetition"] == {"间隔重复为什么有效", "A guide to spaced repetition"}
    assert members["Rate limiting"] == {"浅谈限流算法", "Rate limiting in practice"}
    assert members["Soccer"] == set(MATCHES)
    assert {"养蜂第一年", "Beekeeping for beginners"} in members.values()
    assert set(map(len, members.values())) == {2}
    assert re.search(r"(?s)bond prices.*冰川|冰川.*bond prices", section(review, "On other subjects"))


def test_a_theme_in_two_languages_is_named_in_the_users(kb, app, articles):
    kb.set(language="zh")
    try:
        names = themes(written(app, "weekly"))
    finally:
        kb.set(language="en")
    assert "足球" in names and any("限流" in name for name in names)


def test_a_note_that_has_no_vectors_yet_goes_by_its_words(app, articles):
    capture(app, "Rate limiting with Redis", ARTICLES["Rate limiting in practice"].replace("API", "server"))
    review = written(app, "weekly")
    assert any(
        re.search("(?s)(?=.*with Redis).*in practice", section(review, name)) for name in themes(review)
    )


def test_a_brief_draws_on_the_other_language_and_on_nothing_else(app, articles):
    brief = written(app, "brief", "AI 编程")
    assert cited(brief, articles) == {"AI 编程的现状", "Here is how I use LLMs to help me write code"}
    assert "间隔" not in brief.body
    brief = written(app, "brief", "spaced repetition")
    assert cited(brief, articles) == {"间隔重复为什么有效", "A guide to spaced repetition"}
    with pytest.raises(NothingToSayError):
        written(app, "brief", "量子计算")


def test_digests_go_by_words_when_the_model_fails(app, articles, monkeypatch):
    def fail(*_):
        raise KbtrayError("The model is damaged.")

    monkeypatch.setattr(SharedModel, "ask", fail)
    assert cited(written(app, "brief", "AI 编程"), articles) == {"AI 编程的现状"}
    assert all(f"[{title}]" in written(app, "weekly").body for title in MATCHES)
