import re

import pytest

from kbtray.recall.digests.topic import NothingToSayError
from tests.support.digests import digest, quotations, section, written
from tests.support.sample_articles import capture, write_own

AI_CODING = (
    "AI 编程是指让大模型根据自然语言的描述来生成和修改代码。2023年以后，AI 编程工具开始进入多数开发团队的日常工作。"
    "2024年的一项调查表明，AI 编程让新人写出第一个功能的时间缩短了一半。作者在2015年搬到了杭州，并且在那里养了两只猫。"
)
MEMORY = """间隔重复是一种按照遗忘曲线安排复习的方法，适合记忆单词和公式。

我也用它来背编程语言的语法，卡片有时让 AI 来生成。

复习的间隔应该多长才合适？每天的新卡片要不要设上限？

- [ ] 整理上个月的卡片
"""
DIARY = """## 买菜

- [ ] 买两斤西红柿

## AI 编程

- [ ] 给团队申请试用账号

生成的测试可信吗？

## 健身

周末还要不要去游泳？
"""


@pytest.fixture
def article(app):
    return capture(app, "AI 编程的现状", AI_CODING)


def headings(note):
    return re.findall(r"(?m)^## (.+)", note.body)


def test_a_note_that_only_has_the_topics_words_gives_no_line(kb, app, article):
    write_own(kb, "间隔重复.md", MEMORY)
    brief = written(app, "brief", "AI 编程")
    assert {path for _, path in quotations(brief)} == {article.path} and "间隔重复" not in brief.body
    assert "Still open" not in headings(brief) and "Notes" not in headings(brief)


def test_a_note_on_many_things_gives_only_its_section_on_the_topic(kb, app, article):
    write_own(kb, "周一.md", DIARY)
    body = written(app, "todos", "AI 编程").body
    assert "试用账号" in body and "测试可信吗" in body and not re.search("西红柿|游泳", body)


def test_a_date_that_is_not_about_the_topic_is_not_in_the_timeline(app, article):
    capture(app, "AI 编程简史", "2021年，第一款被广泛使用的 AI 编程助手发布了技术预览版。" * 2)
    (app.vault.layout.own_folder / "templates").mkdir(exist_ok=True)
    template = "{% for event in timeline() %}{{ event.text[:4] }} {% endfor %}"
    (app.vault.layout.own_folder / "templates" / "dates.md").write_text(template, "utf-8")
    assert written(app, "dates", "AI 编程").body == "2021 2023 2024"


def test_highlights_and_remarks_on_the_topic_come_first_and_only_once(app, article):
    text = "开头。==AI 编程省下的时间都花在了审查上==^[确实如此]。" + "别的事情。" * 9 + "==火锅要配香油==。"
    capture(app, "本周见闻", text, remark="周末再看")
    capture(app, "AI 编程的成本", "AI 编程并不便宜。", remark="下周试试这个方案")
    brief = written(app, "brief", "AI 编程")
    assert headings(brief)[:3] == ["Your highlights", "What you noted", "In short"]
    assert "审查" in section(brief, "Your highlights") and "确实如此" in section(brief, "Your highlights")
    assert brief.body.count("下周试试") == 1 and not re.search("火锅|周末再看", brief.body)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("kind", ["brief", "todos", "weekly", "monthly"])
def test_no_section_is_empty(kb, app, kind, language):
    capture(app, "AI 编程", "太短。")
    kb.set(language=language)
    try:
        note = written(app, kind, "AI 编程" if kind in ("brief", "todos") else "")
    finally:
        kb.set(language="en")
    assert all(re.search(r"(?m)^(?:- |```)", part) for part in note.body.split("## ")[1:])


def test_a_sentence_that_shows_the_topic_comes_before_one_that_only_stands_under_it(app, article):
    capture(
        app, "AI 编程埋了一个雷", "抓包软件的日志说明命令执行失败了，这条命令是在获取数据包的协议树。" * 2
    )
    lines = [text for text, _ in quotations(written(app, "points", "AI 编程"))]
    assert ["AI 编程" in line for line in lines] == [True, True, True, False, False]


def test_a_mention_that_cannot_be_quoted_makes_no_brief(app):
    capture(
        app,
        "股价与士气",
        "股价大涨之后，员工的士气明显提高了。" * 5 + "楼下的咖啡也卖得更好了" + "，真的" * 80 + "。",
    )
    with pytest.raises(NothingToSayError):
        written(app, "brief", "咖啡")


def test_a_short_page_in_review_is_no_evidence(app):
    capture(app, "AI 编程的现状", AI_CODING, status="review")
    with pytest.raises(NothingToSayError):
        written(app, "brief", "AI 编程")


def test_a_summary_is_never_given_as_the_articles_words(app, model):
    summary = "这篇文章认为 AI 编程是一种已经改变了软件行业分工方式的技术。"
    capture(app, "AI 编程的现状", AI_CODING, summary=summary)
    model.replies = [(500, "")] * 3
    assert "分工" not in written(app, "brief", "AI 编程").body
    assert f"— Summary: {summary}" in written(app, "weekly").body


def test_a_doubtful_correction_does_not_change_the_topic(app):
    capture(app, "Sharding", "Sharding splits a large database across several servers by a key.")
    with pytest.raises(NothingToSayError, match="shading"):
        written(app, "brief", "shading")


def test_a_brief_is_not_titled_with_one_subject_and_made_of_another(app):
    capture(app, "Vitess", "Vitess splits a large database across several servers by a key.")
    brief, notices = digest(app, "brief", "vitest").write()
    assert brief.title == "Brief: vitess" and notices == ["Searched instead for: vitess"]
    assert "splits a large database" in brief.body


def test_an_errand_or_a_digression_in_a_note_on_the_topic_is_left_out(kb, app):
    aside = "顺便说一句，我家楼下的面馆涨价了，牛肉面要三十块一碗。"
    capture(app, "AI 编程三个月", f"{AI_CODING}\n\n{aside}\n\n- [ ] 给团队做一次分享\n- [ ] 预约牙医")
    write_own(kb, "AI 编程计划.md", "- [ ] 申请试用账号")
    brief = written(app, "brief", "AI 编程")
    assert all(item in section(brief, "Still open") for item in ("做一次分享", "试用账号"))
    assert not re.search("牙医|面馆", brief.body)


def test_an_open_question_is_given_once(app):
    question = "How to share the counters between regions is still an open question."
    capture(app, "Rate limiting", f"Rate limiting protects an API from bursts of traffic. {question}")
    brief = written(app, "brief", "rate limiting")
    assert brief.body.count(question) == 1 and question in section(brief, "Still open")


def test_a_page_that_names_the_topic_only_in_its_title_is_listed_but_not_quoted(app):
    capture(app, "穿山甲的鳞片", AI_CODING)
    note = written(app, "brief", "穿山甲")
    assert "穿山甲的鳞片" in note.body and "大模型" not in note.body
