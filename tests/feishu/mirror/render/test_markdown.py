"""The Markdown is checked by what a CommonMark parser makes of it."""

import json

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kbtray.feishu.mirror.render.link_targets import LinkTargets
from kbtray.feishu.mirror.render.markdown import render
from kbtray.feishu.mirror.render.parsing import parse
from kbtray.feishu.mirror.render.replies import Replies
from tests.support.fake_feishu.blocks import (
    TYPES,
    block,
    bullet,
    code,
    elements,
    heading,
    listing,
    ordered,
    run,
    table,
    text,
    todo,
)

URL = "https://tenant.feishu.cn/docx/D"
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TAGS = {
    "bold": {"strong"},
    "italic": {"em"},
    "strikethrough": {"s", "del"},
    "underline": {"u"},
    "inline_code": {"code"},
}


def markdown_of(items):
    return render(parse(items, Replies({}), lambda user: user), LinkTargets(URL))


def markdown(*blocks):
    return markdown_of(listing("D", "标题", blocks))


def page_of(source):
    return BeautifulSoup(PARSER.render(source), "html.parser")


def page(*blocks):
    return page_of(markdown(*blocks))


def texts(found):
    return [element.get_text().strip() for element in found]


def test_nine_levels_of_heading_are_all_headings():
    found = page(*(heading(level, f"级{level} #") for level in range(1, 10))).find_all(True)
    assert [tag.name for tag in found] == ["h1", "h2", "h3", "h4", "h5", "h6", "h6", "h6", "h6"]
    assert texts(found) == [f"级{level} #" for level in range(1, 10)]


def test_lists_nest_and_hold_other_blocks():
    inner = [
        bullet("甲", children=[todo("做完", done=True), todo("没做")]),
        code("a\n\nb", language=49),
        text("段"),
    ]
    shown = page(ordered("一", children=inner), ordered("二"))
    assert len(shown.select("ol")) == 1
    assert len(shown.select("ol > li")) == 2
    assert texts(shown.select("ol > li > ul > li > ul > li")) == ["[x] 做完", "[ ] 没做"]
    assert shown.select_one("ol > li > pre > code.language-python").text == "a\n\nb\n"
    assert texts(shown.select("ol > li > p")) == ["一", "段", "二"]


def test_numbers_restart_jump_and_continue_as_in_feishu():
    sequences = ["1", "auto", "1", "7", "auto", None, "auto", None, "", ""]
    blocks = [text("间") if each is None else ordered("项", sequence=each) for each in sequences]
    shown = page(*blocks, bullet("外", children=[ordered("项", sequence="4")]))
    numbers = [int(ol.get("start", 1)) + n for ol in shown.select("ol") for n in range(len(ol.select("li")))]
    assert numbers == [1, 2, 1, 7, 8, 9, 1, 2, 4]


TREES = st.recursive(
    st.just([]),
    lambda below: st.lists(st.tuples(st.sampled_from(["-", "1", "5", "auto", ">", "p"]), below), max_size=4),
    max_leaves=12,
)


@given(TREES)
def test_any_mixture_of_lists_and_quotes_keeps_its_shape_and_numbers(tree):
    expected = []

    def build(level, path):
        blocks, number = [], 0
        for kind, below in level:
            if kind not in ("-", ">", "p"):
                number = number + 1 if kind == "auto" else int(kind)
            expected.append(own := path + {"-": ["-"], ">": [">"], "p": []}.get(kind, [number]))
            key = {"-": "bullet", ">": "quote", "p": "text"}.get(kind, "ordered")
            blocks.append(block(key, *build(below, own), elements=elements("字"), style={"sequence": kind}))
        return blocks

    def place_of(tag):
        if tag.name == "blockquote" or tag.parent.name == "ul":
            return ">" if tag.name == "blockquote" else "-"
        return int(tag.parent.get("start", 1)) + len(tag.find_previous_siblings("li"))

    words = [piece for piece in page(*build(tree, [])).find_all(string=True) if piece.strip()]
    assert [
        [place_of(tag) for tag in word.find_parents(["li", "blockquote"])][::-1] for word in words
    ] == expected


def test_an_empty_item_keeps_its_number_and_children():
    shown = page(ordered("一", children=[bullet("")]), ordered("", children=[text("内")]), ordered("三"))
    assert texts(shown.select("ol > li")) == ["一", "内", "三"]
    assert not shown.h2


def test_quotes_callouts_columns_and_dividers():
    shown = page(
        block("quote_container", text("引一"), bullet("引二")),
        block("quote", elements=elements("引三")),
        block("callout", text("提示"), emoji_id="bulb"),
        block("grid", block("grid_column", text("左")), block("grid_column", text("右"))),
        block("divider"),
    )
    assert [quote.text.split() for quote in shown.select("blockquote")] == [
        ["引一", "引二"],
        ["引三"],
        ["[!TIP]", "提示"],
    ]
    assert [tag.name for tag in shown.find_all(recursive=False)][3:] == ["p", "p", "hr"]


def test_code_keeps_its_text_and_its_links():
    shown = page(code("```\n  <b>", run("文档", link="https://a.example/x"), language=7))
    assert shown.select_one("code.language-bash").text == "```\n  <b>文档\n"
    assert shown.a["href"] == "https://a.example/x"


def test_equations():
    formula = {"equation": {"content": "e^{i\\pi}+1=0\n"}}
    assert markdown(text(formula), text("即", formula)) == "$$\ne^{i\\pi}+1=0\n$$\n\n即$e^{i\\pi}+1=0$"


@pytest.mark.parametrize("line", ["=", "- b", "+ b", "* b", "> b", "# b", "1. b", "<p", "---"])
def test_no_line_of_a_formula_starts_a_block(line):
    (shown,) = page(text({"equation": {"content": f"a\n{line}\nc"}})).find_all(True)
    assert (shown.name, shown.text) == ("p", f"$$\na\n{line}\nc\n$$")


def test_a_space_inside_a_link_stays_a_space_and_a_wordless_link_shows_its_address():
    address = "https://a.example/"
    words = text(run("粗", link=address, bold=True), run(" ", link=address), run("细\n ", link=address))
    assert texts(page(words, text(run(" ", link=address)))("a")) == ["粗 细", address]


def test_a_caption_of_two_paragraphs_stays_in_its_cell():
    picture = block("image", token="M", caption={"content": "上\n\n下"})
    first, second = texts(page(table([[[picture], "右"]]))("th"))
    assert (first[-2:], second) == ("上下", "右")


def test_a_bold_link_keeps_its_address_decoded_once():
    address = "https://a.example/a_(b)?q=a%2Bb&x=1"
    shown = page(text("见!", run("文档", link=address, bold=True), "。"))
    assert (shown.a["href"], shown.a.strong.text, shown.p.text) == (address, "文档", "见!文档。")


def test_styles_use_markdown_where_it_works_and_tags_where_it_does_not():
    assert markdown(text("很", run("重要 ", bold=True), "的")) == "很**重要** 的"
    assert page(text(run("注意：", bold=True), "正文")).strong.text == "注意："


RUNS = st.tuples(
    st.lists(
        st.sampled_from([*"中a1 。“”（*_~`[]()<>!#\\|&$-+=.:\n", "&amp;", "<b>"]), min_size=1, max_size=5
    ).map("".join),
    st.sets(st.sampled_from(sorted(TAGS)), max_size=3),
    st.sampled_from([None, None, "https://a.example/"]),
)


@given(st.lists(RUNS, min_size=1, max_size=5), st.sampled_from(["text", "bullet", "cell"]))
def test_every_character_comes_out_with_exactly_its_styles(runs, place):
    runs = [(content, styles, link if content.strip() else None) for content, styles, link in runs]
    parts = [run(content, link, **dict.fromkeys(styles, True)) for content, styles, link in runs]
    blocks = {"text": text(*parts), "bullet": bullet(*parts), "cell": table([[[text(*parts)]]])}
    found = [
        (
            character,
            {style for style, tags in TAGS.items() if piece.find_parent(list(tags))},
            bool(piece.find_parent("a")),
        )
        for piece in page(blocks[place]).find_all(string=True)
        for character in piece
        if not character.isspace() and character != "\N{WORD JOINER}"
    ]
    assert found == [
        (c, styles, bool(link)) for content, styles, link in runs for c in content if not c.isspace()
    ]


def test_a_script_link_is_only_text():
    shown = page(text(run("点", link="javascript:alert(1)")))
    assert not shown.a
    assert "javascript:alert(1)" in shown.text


def test_mentions_and_reminders():
    shown = page(
        text(
            {"mention_user": {"user_id": "ou_1"}},
            {"mention_doc": {"title": "计划", "url": "https://t.feishu.cn/docx/X?a=b%20c"}},
            {"mention_doc": {"title": "旧", "url": "https%3A%2F%2Ft.feishu.cn%2Fdocs%2FY"}},
            {"reminder": {"expire_time": "1781524800000", "is_whole_day": True}},
        )
    )
    assert [a["href"] for a in shown("a")] == [
        "https://t.feishu.cn/docx/X?a=b%20c",
        "https://t.feishu.cn/docs/Y",
    ]
    assert shown.p.text.startswith("@ou_1计划旧⏰ 2026-06-1")


def test_a_table_with_merged_empty_and_many_block_cells():
    busy = [text("a|b"), ordered("一", children=[bullet("子")]), code("x\ny")]
    shown = page(
        table([["头", "", "三"], ["高", busy, ""], ["", "末", "尾"]], {(0, 0): (1, 2), (1, 0): (2, 1)})
    )
    rows = [[cell.get_text("/") for cell in row(["th", "td"])] for row in shown("tr")]
    assert rows == [["头", "←", "三"], ["高", "a|b/1. 一/\u2003• 子/x/y", ""], ["↑", "末", "尾"]]


def test_a_text_diagram_is_mermaid():
    shown = page(block("add_ons", record=json.dumps({"data": "graph TD\nA-->B"})))
    assert shown.select_one("code.language-mermaid").text == "graph TD\nA-->B\n"


def test_runs_of_empty_paragraphs_become_one_blank_line():
    assert (
        markdown(text(""), text("上"), text(""), text(" \xa0\u3000\u200b"), text(), text("下"), text(""))
        == "上\n\n下"
    )


@pytest.mark.parametrize("key", [key for key in TYPES if key != "page"])
def test_children_of_every_type_are_kept(key):
    assert "里面" in page(block(key, text("里面"))).text


def test_an_unknown_type_gives_its_text_or_a_placeholder_with_a_link():
    shown = page(block("novel", number=77, elements=elements("新")), block("undefined", id="u1"))
    assert texts(shown("p")) == ["新", "Other content (open in Feishu)"]
    assert shown.a["href"] == f"{URL}#u1"


def test_the_payload_is_chosen_by_type_not_by_stray_keys():
    assert markdown({**text("正文"), "divider": {}}) == "正文"


@pytest.mark.parametrize("kind", ["bullet", "ordered", "quote"])
def test_nesting_a_thousand_deep_loses_no_text(kind):
    nested = []
    for level in reversed(range(1000)):
        nested = [block(kind, *nested, elements=elements(f"层{level}"))]
    assert page(*nested).text.split() == [f"层{level}" for level in range(1000)]


def test_a_cycle_a_missing_child_and_an_orphan_lose_no_text():
    def item(name, parent, *children):
        return {**text(name), "block_id": name, "parent_id": parent, "children": list(children)}

    root = {"block_id": "D", "block_type": 1, "children": ["一", "lost", "四"]}
    items = [root, item("一", "D", "二"), item("二", "一", "一", "D"), item("三", "lost"), item("四", "D")]
    items += [item("五", "D"), item("六", "七", "七"), item("七", "六", "六")]
    assert texts(page_of(markdown_of(items))("p")) == list("一二三四五六七")
    root["children"].append("nowhere")
    assert "Missing block" in markdown_of(items)
