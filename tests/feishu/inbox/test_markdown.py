"""Posts and cards hold Markdown, and some clients send their text as HTML."""

import json

import pytest

from kbtray.feishu.inbox.message import from_history
from kbtray.feishu.inbox.rendering import render
from tests.feishu.inbox.strategies import assert_harmless, shown
from tests.feishu.inbox.test_rendering import URL, rendered, run, text
from tests.text.test_inert import live_parts


def post(markdown, **more):
    return rendered("post", {"content_v2": [[{"tag": "md", "text": markdown}]], **more})


def card(*elements):
    return rendered("interactive", {"schema": "2.0", "body": {"elements": elements}})


def links_of(note):
    return [link.url for link in note.links]


def test_the_richer_copy_of_a_post_is_the_one_that_is_used():
    note = post("## Plan\n- one", content=[[run("Plan")], [run("- "), run("one")]])
    assert (note.title, note.body) == ("Plan", "## Plan\n\n- one")


@pytest.mark.parametrize("empty", [None, [], [[]], [[{"tag": "md", "text": " "}]], "odd"])
def test_an_empty_richer_copy_gives_way(empty):
    assert rendered("post", {"content": [[run("Plan")]], "content_v2": empty}).body == "Plan"


def test_an_image_that_only_the_poorer_copy_has_is_kept():
    images = [{"tag": "img", "image_key": key} for key in ("img_1", "img_2")]
    note = post("![pic](img_1)", content=[images])
    assert [each.key for each in note.attachments] == ["img_1", "img_2"]
    assert note.body.count("img_1") == 1


@pytest.mark.parametrize(
    "markdown",
    [
        "# 标题\n\n**bold** *italic* ~~gone~~ `a < b` <u>under</u>",
        "- one\n  - two\n- [x] done\n- [ ] open",
        "3. three\n4. four",
        "> quoted\n>\n> - item",
        "- item\n\n  ```python\n  print(1)\n  ```",
        "| a | b |\n| --- | --- |\n| 1 \\| 2 | **c** |",
        f"first\nsecond [guide]({URL})\n\n---\n\nlast",
    ],
)
def test_markdown_passes_through(markdown):
    assert post(markdown).body == card({"tag": "markdown", "content": markdown}).body == markdown


@pytest.mark.parametrize(
    ("markdown", "body"),
    [
        ('<at user_id="ou_1">小红</at> hi', "@小红 hi"),
        ("<at id=all></at>", "@everyone"),
        ("<font color='red'>up</font> <text_tag color='blue'>new</text_tag>", "up new"),
        (f"<a href='{URL}'>guide</a><br>next", f"[guide]({URL})\nnext"),
        (f"<link icon='chat' url='{URL}' pc_url=''>guide</link>", f"[guide]({URL})"),
        ("**注意：**正文", "**注意**：正文"),
        (f"[two\nlines]({URL})", f"[two lines]({URL})"),
        ("[![pic](img_1)](#top)", "[Image, not downloaded yet](#feishu-img_1)\n\n(#top)"),
    ],
)
def test_feishus_own_markup_is_read(markdown, body):
    assert post(markdown).body.replace("\\", "") == body


def test_a_mention_by_id_gets_its_name():
    content = json.dumps({"elements": [{"tag": "markdown", "content": "<at id=ou_2></at>"}]})
    mentions = [{"key": "@_user_1", "id": "ou_2", "name": "小红"}]
    item = {"msg_type": "interactive", "body": {"content": content}, "mentions": mentions}
    assert render(from_history(item)).body == "@小红"


@pytest.mark.parametrize(
    "markdown",
    [
        f"![x]({URL}.png) ![y][1]\n\n[1]: {URL}",
        f"<img src='{URL}'> <iframe src=x></iframe>\n\n<script>\nalert(1)\n</script>",
        "[x](javascript:alert(1)) <file:///etc/passwd> ![[secret]]",
        "```dataviewjs\ndv.pages()\n```\n\n- `$= dv.pages()` <% tp.x %> [a:: b]",
        "| a |\n|-|\n| `= this.file` <img src=x> |",
    ],
)
def test_nothing_in_markdown_loads_or_runs(markdown):
    body = post(markdown).body
    assert_harmless(body)
    assert live_parts(body) == [] and "[[" not in body.replace("\\[", "")


def test_markdown_gives_its_links_tags_and_remarks():
    note = post(f"- 值得一读 [指南]({URL}?a=1&amp;b=2) #检索\n- {URL}/__init__\n\n`{URL}3`")
    assert links_of(note) == [f"{URL}?a=1&b=2", f"{URL}/__init__", f"{URL}3"]
    assert (note.tags, note.links[0].title) == (["检索"], "指南")
    assert note.links[0].remark.startswith("值得一读")


def test_markdown_that_is_nested_too_deeply_keeps_its_words():
    assert "deep" in shown(post("> " * 500 + "deep").body)


def test_a_post_has_inline_code_and_files_among_its_elements():
    file = {"tag": "file", "file_key": "file_1", "file_name": "a.pdf"}
    note = rendered("post", {"content": [[run("a`b", "codeInline"), file]], "files": [file]})
    assert note.body == "`` a`b ``\n\n[a.pdf, not downloaded yet](#feishu-file_1)"
    assert [(each.key, each.kind) for each in note.attachments] == [("file_1", "file")]


def test_a_cards_table_becomes_a_table():
    columns = [
        {"name": "c0", "display_name": "City"},
        {"name": "c1", "display_name": "Link", "data_type": "lark_md"},
        {"name": "c2", "display_name": "State", "data_type": "options"},
    ]
    rows = [
        {
            "c0": "*Hang|zhou*",
            "c1": f"[map]({URL})",
            "c2": [{"text": "new", "color": "red"}, {"text": "big"}],
        },
        {"c0": 0, "extra": "a\nb"},
    ]
    note = card({"tag": "markdown", "content": "Q3"}, {"tag": "table", "columns": columns, "rows": rows})
    assert note.body.splitlines() == [
        "Q3",
        "",
        "| City | Link | State | extra |",
        "| --- | --- | --- | --- |",
        rf"| \*Hang\|zhou\* | [map]({URL}) | new, big |  |",
        "| 0 |  |  | a<br>b |",
    ]
    assert (note.title, links_of(note)) == ("Q3", [URL])


@pytest.mark.parametrize(
    ("element", "kept"),
    [
        ({"tag": "chart", "chart_spec": {"data": [{"city": "Hangzhou"}]}}, "Hangzhou"),
        ({"tag": "img_combination", "img_list": [{"img_key": "img_1"}]}, "#feishu-img_1"),
        ({"tag": "input", "label": {"tag": "plain_text", "content": "Reason"}}, "Reason"),
        ({"tag": "plain_text", "i18n": {"en_us": "Hello"}}, "Hello"),
    ],
)
def test_no_part_of_a_card_vanishes(element, kept):
    assert kept in card({"tag": "markdown", "content": "Q3"}, element).body


def test_text_that_is_all_html_paragraphs_becomes_lines():
    note = text(f"<p>read {URL}?a=1&amp;b=2&copy=3</p><p>#ai later<br/>&lt;b&gt;</p>")
    assert (note.title, note.tags, links_of(note)) == ("read", ["ai"], [f"{URL}?a=1&b=2&copy=3"])
    assert note.body.splitlines()[1:] == ["#ai later", r"\<b>"]


@pytest.mark.parametrize("words", ["use <p>a &amp; b</p>", "<p>a</p> or <p>b</p>"])
def test_text_about_html_stays_as_it_was_typed(words):
    assert shown(text(words).body) == words.replace(" ", "")
