import json
import os
import re
from datetime import datetime, timedelta

import pytest
from markdown_it import MarkdownIt

from kbtray.core.errors import KbtrayError
from kbtray.recall.digests.templates import folder_of, offered
from kbtray.recall.history import record_opened
from kbtray.text.markdown import readable
from kbtray.vault.note import Edit
from tests.support.digests import KINDS, digest, quotations, section, written
from tests.support.fake_feishu import READ_SCOPES, WRITE_SCOPES, FakeFeishu
from tests.support.sample_articles import ARTICLES, capture, write_own

PLAN = """# 混合检索上线计划

- [x] 选好向量模型
- [ ] 给 **重排序** 申请显卡
- ~~TODO: 已经不用做了~~

索引要不要每天重建？上线日期待定。

```python
# TODO: only an example
```
"""


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("kind", KINDS)
def test_without_a_model_every_sentence_is_in_the_note_that_it_cites(kb, app, notes, kind, language):
    kb.set(language=language)
    write_own(kb, "计划 (草稿).md", PLAN)
    try:
        note = written(app, kind)
    finally:
        kb.set(language="en")
    quoted = list(quotations(note))
    assert len(quoted) >= 4 and note.kind == "digest" and note.path.startswith("digests/")
    for sentence, path in quoted:
        assert readable(sentence)[0] in readable(app.vault.read(path).body)[0]


def test_five_points_come_from_the_notes_on_the_topic(app, notes):
    quoted = list(quotations(written(app, "points")))
    assert len({sentence for sentence, _ in quoted}) == 5
    assert {path for _, path in quoted} == {notes["混合检索入门"].path, notes["混合检索的重排序"].path}


def test_a_list_with_no_full_stops_has_points_too(kb, app):
    write_own(kb, "搬家.md", "- 三月十五日之前退掉旧房子\n- 宽带要提前一周预约移机\n")
    assert len(list(quotations(written(app, "points", "搬家")))) == 2


def test_a_tag_is_a_topic(app, notes):
    capture(app, "Starter notes", ARTICLES["Why sourdough rises"] + " Yes.", tags=["周末计划"])
    assert "wild yeasts" in written(app, "points", "#周末计划").body


def test_the_brief_shelves_papers_documents_and_notes(kb, app, notes):
    capture(app, "混合检索的评测", "混合检索的评测论文。", source="https://arxiv.org/abs/1")
    capture(app, "混合检索需求", "混合检索的需求文档。", kind="feishu_doc")
    write_own(kb, "plan.md", PLAN)
    brief = written(app, "brief")
    assert "评测" in section(brief, "Papers") and "需求" in section(brief, "Documents")
    assert "[plan]" in section(brief, "Notes") and "咖啡" not in brief.body


def test_open_items_leave_out_what_is_done_rhetorical_or_off_topic(kb, app, notes):
    write_own(kb, "plan.md", PLAN)
    write_own(kb, "shopping.md", "- [ ] 买牛奶")
    capture(app, "混合检索的成本", "混合检索并不贵。", remark="下周试试这个方案")
    found = {readable(sentence)[0] for sentence, _ in quotations(written(app, "todos"))}
    assert found == {
        "给 重排序 申请显卡",
        "下周试试这个方案",
        "索引要不要每天重建？",
        "上线日期待定。",
        "这种做法对长文档是否同样有效，目前尚不清楚。",
    }


def test_the_week_is_grouped_by_theme_with_a_chart_and_the_sleeping_notes(app, notes):
    earlier = (datetime.now().astimezone() - timedelta(days=20)).isoformat()
    capture(app, "没打开过的旧文章", "一篇二十天之前收藏的文章，说的是别的事情。", at=earlier)
    for number in range(3):
        capture(app, f"书签{number}", "从别处导入的书签。", via="import")
    record_opened(app, notes["混合检索入门"].path)
    review = written(app, "weekly")
    assert "重排序" in section(review, "检索") and "咖啡" not in section(review, "检索")
    assert "研磨" in section(review, "咖啡") and "水温" in section(review, "咖啡")
    assert "sourdough" in section(review, "other subjects") and "旧文章" in section(review, "never opened")
    assert "1 / 5   ██░░░░░░░░" in review.body and "3 imported" in review.body and "书签" not in review.body


@pytest.mark.parametrize(("language", "heading"), [("en", "Your highlights (3)"), ("zh", "你的高亮 (3)")])
@pytest.mark.parametrize("kind", ["weekly", "monthly"])
def test_highlights_lead_a_review(kb, app, notes, kind, language, heading):
    long_ago = datetime.now().astimezone() - timedelta(days=90)
    capture(app, "新文章", "开头。==要点 **一**==^[我的 \\[批注\\] #标签]，以及==要点二==。")
    capture(app, "这周才读的旧文章", "开头。==旧文的要点==。", at=long_ago.isoformat())
    stale = capture(app, "早就读过的旧文章", "开头。==过去的要点==。", at=long_ago.isoformat())
    os.utime(app.vault.root / stale.path, (long_ago.timestamp(), long_ago.timestamp()))
    kb.set(language=language)
    try:
        review = written(app, kind)
    finally:
        kb.set(language="en")
    leading = review.body.split("## ")[1]
    assert leading.startswith(heading) and "> 要点 一\n" in leading and "我的 \\[批注\\] \\#标签" in leading
    assert "> 旧文的要点" in leading and "过去的要点" not in review.body and "==" not in review.body


def test_a_private_highlight_makes_the_review_private_and_is_not_sent(app, notes):
    long_ago = (datetime.now().astimezone() - timedelta(days=90)).isoformat()
    capture(app, "公开的文章", "开头。==公开的要点==^[公开的批注]。")
    capture(app, "内部的文章", "开头。==机密的要点==^[机密的批注]。", private=True, at=long_ago)
    review, sent = written(app, "weekly"), str(digest(app, "weekly").sending("key"))
    assert review.is_private and "机密的批注" in review.body
    assert "公开的要点" in sent and "公开的批注" in sent and "机密" not in sent


def test_digests_are_no_evidence_for_digests(app, notes):
    for kind in KINDS:
        app.indexer.refresh([written(app, kind).path])
    for kind in KINDS:
        assert not re.search(r"\]\((?!\.\./\d{4}/)", written(app, kind).body)


def test_asking_again_replaces_a_digest_unless_the_user_wrote_in_it(kb, app, notes):
    first = written(app, "points")
    assert written(app, "points").path == first.path
    app.vault.edit(first.path, lambda note: Edit(body=f"{note.body}\n\n我的补充"))
    assert written(app, "points").path != first.path
    assert "我的补充" in app.vault.read(first.path).body
    assert {note.kind for note in kb.notes() if note.path.startswith("digests/")} == {"digest"}


def test_a_notes_words_stay_text(app):
    nasty = "![x](https://example.com/x.png) <img src=x> {{ 7 * 7 }} [[a]] | #"
    capture(app, f"混合检索 {nasty}", ARTICLES["混合检索入门"], remark=f"TODO: {nasty}\n# big", tags=["<b>"])
    for kind in KINDS:
        html = MarkdownIt().render(written(app, kind).body)
        assert "<img" not in html and "<h1" not in html and "{{ 7 * 7 }}" in html


def test_a_model_writes_the_points_and_a_failing_one_does_not_stop_the_digest(app, notes, model):
    model.replies = ["1. 两路结合 ![](https://example.com/x.png)[1]\n2. 编造的[99]", (500, "")]
    ((sentence, path),) = quotations(written(app, "points"))
    assert sentence == "两路结合" and "混合检索" in path
    note, notices = digest(app, "weekly").write()
    assert len(list(quotations(note))) == 5 and len(notices) == 1 and len(model.asked) == 2


def test_a_digest_that_draws_on_private_notes_is_private_and_they_are_not_sent(kb, app, notes, remote_model):
    assert not written(app, "points").is_private
    write_own(kb, "plan.md", PLAN)
    assert written(app, "points").is_private
    capture(app, "混合检索的机密报价", ARTICLES["混合检索入门"] + "机密。", private=True)
    assert written(app, "weekly").is_private
    assert remote_model.asked and not re.search("机密|上线计划", "".join(remote_model.asked))


def test_the_command_sends_to_feishu_what_may_be_sent(kb, app, notes):
    capture(app, "混合检索的机密报价", ARTICLES["混合检索入门"] + "机密。", private=True, tags=["机密"])
    capture(app, '<at user_id="all"></at> 开会', "请所有人在今天下午三点到大会议室开会，讨论明年的计划。")
    with FakeFeishu() as fake:
        fake.scopes = {*READ_SCOPES, *WRITE_SCOPES}
        kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret
        kb.set(feishu__base_url=fake.base_url, feishu__app_id=fake.app_id)
        assert "no Feishu chat" in kb.run("digest", "weekly", "--send", code=1).stderr
        kb.set(feishu__chats=[fake.group().id])
        done = kb.run("digest", "weekly", "--send")
        assert "机密" in done.stdout and "Sent to Feishu." in done.stderr
        (call,) = fake.calls_to("send")
    elements = [each for line in json.loads(call.json["content"])["zh_cn"]["content"] for each in line]
    assert call.status == 200 and "机密" not in call.json["content"] and "../" not in call.json["content"]
    assert notes["手冲咖啡的水温"].source in [each.get("href") for each in elements]
    assert {each["tag"] for each in elements} == {"text", "a"}


def test_a_review_goes_to_the_users_direct_chat_only_if_there_is_no_group(kb, notes):
    with FakeFeishu(scopes=READ_SCOPES | WRITE_SCOPES) as fake:
        direct, group = fake.direct(), fake.group()
        kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret
        kb.set(feishu__base_url=fake.base_url, feishu__app_id=fake.app_id, feishu__direct_chats=[direct.id])
        kb.run("digest", "weekly", "--send")
        kb.set(feishu__chats=[group.id])
        kb.run("digest", "weekly", "--send")
        assert [call.json["receive_id"] for call in fake.calls_to("send")] == [direct.id, group.id]


def test_the_command_lists_templates_and_explains_wrong_requests(kb, notes):
    assert {each["kind"] for each in kb.json("digest")} == set(KINDS)
    (made,) = kb.json("digest", "points", "手冲咖啡")
    assert (
        made["title"] == "Key points: 手冲咖啡" and kb.vault / "digests" in (kb.vault / made["path"]).parents
    )
    assert "weekly, monthly" in kb.run("digest", "../vault", code=2).stderr
    assert "topic" in kb.run("digest", "points", code=2).stderr
    assert "such as" in kb.run("digest", "weekly", "2027-W99", code=2).stderr
    assert "nothing on 量子引力" in kb.run("digest", "brief", "量子引力", code=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_the_user_can_add_a_template_in_any_editor(app, notes, encoding):
    text = "---\r\nname: 书单\r\n---\r\n{% for note in notes() %}  \r\n读：{{ note.title }}\r\n{% endfor %}"
    (folder_of(app.vault) / "list.md").write_bytes(text.encode(encoding))
    note = written(app, "list")
    assert note.title == "书单 混合检索" and sorted(note.body.split("\n")) == [
        "读：混合检索入门",
        "读：混合检索的重排序",
    ]


def test_listing_the_templates_writes_nothing(kb, app):
    assert {each.kind for each in offered(app.vault)} == set(KINDS)
    assert not list(kb.vault.rglob("*.md"))


def test_shipped_templates_follow_the_language_until_they_are_edited(kb, app):
    file = folder_of(app.vault) / "points.md"
    file.write_text(file.read_text("utf-8") + "Mine.\n", "utf-8")
    kb.set(language="zh")
    names = {each.kind: each.name for each in offered(app.vault)}
    kb.set(language="en")
    assert (
        names["weekly"] == "每周回顾"
        and names["points"] == "Five key points"
        and "Mine." in file.read_text("utf-8")
    )


@pytest.mark.parametrize(
    "line",
    [
        "{{ points.__self__ }}",
        "{{ ''.__class__.__mro__ }}",
        "{% include 'weekly.md' %}",
        "{% for n in range(99999999) %}{% endfor %}",
        "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}",
        "{{ tpoic }}",
        "{% for %}",
        "{{ points('five') }}",
        "{% for _ in range(999) %}{{ points(0) }}{% endfor %}",
    ],
)
def test_a_template_that_is_wrong_or_leaves_the_sandbox_is_refused_by_line(kb, app, notes, line):
    (folder_of(app.vault) / "mine.md").write_text(f"---\nname: Mine\n---\n\nFine.\n{line}\n")
    with pytest.raises(KbtrayError, match=r"line 6 of .*mine\.md"):
        written(app, "mine")
    assert not (kb.vault / "digests").exists()


def test_a_template_cannot_put_a_private_note_into_its_instruction(app, notes, remote_model):
    (folder_of(app.vault) / "compare.md").write_text(
        '{{ write("Be brief.") }} {{ write("Compare " ~ notes() | map(attribute="title") | join) }}', "utf-8"
    )
    assert not digest(app, "compare").write().notices and len(remote_model.asked) == 2
    capture(app, "混合检索的机密报价", ARTICLES["混合检索入门"] + "机密。", private=True)
    (notice,) = digest(app, "compare").write().notices
    assert "instruction" in notice and len(remote_model.asked) == 3
    assert "机密" not in "".join(remote_model.asked)


def test_loops_that_call_and_print_nothing_are_stopped_too(app, notes, monkeypatch):
    monkeypatch.setattr("kbtray.recall.digests.sandbox._LONGEST_SECONDS", 1)
    loops = "{% set r = range(9999) %}" + "{% for _ in r %}" * 3 + "{% endfor %}" * 3
    (folder_of(app.vault) / "slow.md").write_text(loops, "utf-8")
    with pytest.raises(KbtrayError, match=r"slow\.md: .*too long"):
        written(app, "slow")


def test_a_template_that_eats_memory_is_stopped(app, notes):
    doubling = "{% set n = namespace(s='x') %}{% for _ in range(29) %}{% set n.s = n.s ~ n.s %}{% endfor %}"
    (folder_of(app.vault) / "large.md").write_text(doubling + "{{ notes() | length }}", "utf-8")
    with pytest.raises(KbtrayError, match=r"large\.md: .*too much memory"):
        written(app, "large")


def test_an_edited_template_gives_what_the_original_does(app, notes):
    original, file = written(app, "weekly").body, folder_of(app.vault) / "weekly.md"
    (file.parent / "copy.md").write_bytes(file.read_bytes())
    file.write_text(file.read_text("utf-8") + "{# mine #}", "utf-8")
    assert written(app, "weekly").body == written(app, "copy", "").body == original
