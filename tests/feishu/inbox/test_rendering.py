import json

import pytest
from markdown_it import MarkdownIt

from kbtray.feishu.inbox.message import Message
from kbtray.feishu.inbox.rendering import render

URL = "https://a.example/x"


def rendered(kind, content, **fields):
    return render(Message("om_1", kind, json.dumps(content), **fields))


def text(words, **fields):
    return rendered("text", {"text": words}, **fields)


def html(markdown):
    return MarkdownIt().enable("strikethrough").render(markdown)


def run(words, *styles):
    return {"tag": "text", "text": words, "style": styles}


def test_a_post_keeps_its_order_styles_and_parts():
    rows = [
        [
            {"tag": "at", "user_id": "@_user_1"},
            run("请"),
            run("注意：", "bold"),
            run("正文 "),
            run("旧", "lineThrough"),
        ],
        [{"tag": "a", "text": "指南", "href": URL}, {"tag": "img", "image_key": "img_1"}, run("之后")],
        [{"tag": "code_block", "language": "PYTHON", "text": "a = '```'\n\nb = 2"}],
        [{"tag": "hr"}, {"tag": "emotion", "emoji_type": "SMILE"}, {"tag": "novel", "value": "新东西"}],
    ]
    files = [{"file_key": "file_1", "file_name": "表.xlsx"}]
    content = {
        "title": "周报",
        "content": rows,
        "content_v2": [[]],
        "files": files,
    }
    note = rendered("post", content, mentions={"@_user_1": "小红"})
    page = html(note.body)
    parts = [
        "<strong>周报",
        "@小红",
        "<strong>注意</strong>：",
        "<s>旧",
        f'<a href="{URL}">指南',
        "img_1",
        "之后",
    ]
    parts += ["language-python\">a = '```'\n\nb = 2", "<hr", "[SMILE]", "新东西", "表.xlsx"]
    assert sorted(parts, key=page.index) == parts
    assert (note.title, page.count("正文")) == ("周报", 1)
    assert [(each.key, each.kind) for each in note.attachments] == [("img_1", "image"), ("file_1", "file")]
    assert [(each.url, each.title) for each in note.links] == [(URL, "指南")]


def test_the_tenth_mention_is_not_the_first():
    names = {f"@_user_{number}": f"人{number}号" for number in range(1, 11)}
    assert text("@_user_10 @_user_1 @_all", mentions=names).body == "@人10号 @人1号 @everyone"


@pytest.mark.parametrize(
    ("words", "tags", "remark"),
    [
        (f"值得一读 {URL} #检索 #ai/rag", ["检索", "ai/rag"], "值得一读"),
        (f"好文#检索，{URL}。", ["检索"], "好文 ， 。"),
        (f"#话题# C# 的 #1 问题：{URL}#part", ["话题"], "C# 的 #1 问题"),
        (f"see [the [2] guide]({URL})", [], "see"),
        (f"[指南]({URL})值得一读", [], "值得一读"),
        (URL, [], ""),
    ],
)
def test_words_and_tags_go_with_the_link(words, tags, remark):
    note = text(words)
    (link,) = note.links
    assert (note.tags, link.url.partition("#")[0], link.remark) == (tags, URL, remark)


def test_each_link_gets_its_own_words():
    note = text(f"本周两篇\n讲索引 {URL}\n讲排序 {URL}2")
    assert [link.remark for link in note.links] == ["本周两篇\n讲索引", "本周两篇\n讲排序"]


@pytest.mark.parametrize(
    "words",
    [
        "<script>alert(1)</script>",
        "# 不是标题",
        "a_b *c* `d`",
        "[x](javascript:alert(1))",
        "![x](file:///a)",
        "---",
        "    <b>",
    ],
)
def test_text_stays_text(words):
    (inline,) = [token for token in MarkdownIt().parse(text(words).body) if token.type == "inline"]
    assert (
        "".join(child.content for child in inline.children if child.type == "text").strip() == words.strip()
    )


def test_no_message_can_load_a_remote_image():
    bodies = [
        text(f"![x]({URL})").body,
        rendered("post", {"content": [[run("![x]"), run("(//a.example/x)")]]}).body,
    ]
    assert not any("<img" in html(body) for body in bodies)


def test_a_card_is_read_in_its_original_form():
    button = {
        "tag": "button",
        "text": {"tag": "plain_text", "content": "打开"},
        "behaviors": [{"default_url": URL}],
    }
    columns = {"tag": "column_set", "columns": [{"tag": "column", "elements": [button]}]}
    summary = {"tag": "div", "text": {"tag": "lark_md", "content": f"**摘要** [全文]({URL}2)"}}
    card = {
        "header": {"title": {"tag": "plain_text", "content": "日报"}},
        "body": {"elements": [summary, columns]},
    }
    note = rendered("interactive", {**card, "card_link": {"url": f"{URL}3"}})
    assert note.body == f"日报\n\n**摘要** [全文]({URL}2)\n\n[打开]({URL})\n\n<{URL}3>"
    assert (note.title, [link.url for link in note.links]) == ("日报", [f"{URL}2", URL, f"{URL}3"])


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("hologram", json.dumps({"to": URL})),
        ("text", '{"text":"' + URL),
        ("post", json.dumps({"content": [URL]})),
    ],
)
def test_what_is_not_understood_is_kept_raw_with_its_links(kind, content):
    note = render(Message("om_1", kind, content))
    assert content in note.body
    assert [link.url for link in note.links] == [URL]
