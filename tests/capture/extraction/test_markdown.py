from html import escape

import lxml.html
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kbtray.capture.extraction import fragment_to_markdown

BASE = "https://example.com/blog/post"
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def convert(html):
    return fragment_to_markdown(html, BASE)


def rendered(html):
    return lxml.html.fragment_fromstring(RENDERER.render(convert(html)), create_parent="div")


def tags_in(root):
    return {element.tag for element in root.iterdescendants()}


def visible(text):
    return "".join(text.replace("\N{WORD JOINER}", "").split())


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h2>One <b>two</b></h2><p>Three\n four</p>", "## One two\n\nThree four"),
        ("<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>", "- a\n  - b\n- c"),
        ("<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n  - b"),
        ('<ol start="9"><li>a</li><li><p>b</p><p>c</p></li></ol>', "9. a\n10. b\n\n    c"),
        ('<ul><li><input type="checkbox" disabled checked> done</li></ul>', "- [x] done"),
        ("<blockquote><p>a</p><p>b</p></blockquote>", "> a\n>\n> b"),
        ("a<br>b<br> <br>c<p></p><p><br></p><p>d</p>", "a  \nb\n\nc\n\nd"),
        ("<p>第一行\n  第二行</p>", "第一行第二行"),
        ('<p style="white-space: pre-wrap">a\nb</p>', "a  \nb"),
        ('<b style="font-weight:normal">a <span style="font-weight:700">b</span></b>', "a **b**"),
        ("H<sub>2</sub>O <del>old</del>", "H<sub>2</sub>O ~~old~~"),
        ('<p>a<span style="display:none">b</span><button>Copy</button><script>c</script></p>', "a"),
        ('<a href="../a b">x</a>', "[x](https://example.com/a%20b)"),
        ('<a href="https://link.zhihu.com/?target=https%3A//a.org/">x</a>', "[x](https://a.org/)"),
        ("<p>a</p></body></html><p>b</p>", "a\n\nb"),
        ("<p>a\x00&#1;<i></i>b</p>", "ab"),
        ("<note>a</note> <player>b</player>", "a b"),
        ("<h2>#</h2><p><del>~a</del></p>", "## \\#\n\n~~\\~a~~"),
        ("<code>a</code><code>&lt;b&gt;</code>", "`a` `<b>`"),
        ("", ""),
    ],
)
def test_structure(html, markdown):
    assert convert(html) == markdown


@pytest.mark.parametrize(
    "prose",
    [
        "snake_case_name, 2 * 3 < 7, a > b, C# and R&D [1] (see above) - done!",
        r"It costs $5 or $10, in C:\Users\me, for 50% of 1.5 kg #1",
        "a == b, x | y, ~/bin",
    ],
)
def test_ordinary_prose_gets_no_backslashes(prose):
    assert convert(f"<p>{escape(prose)}</p>") == prose


@pytest.mark.parametrize(
    "text",
    [
        *(
            "<script>alert(1)</script>",
            "[x](javascript:y)",
            "![x](y)",
            "# one",
            "---",
            "===",
            "1. one",
            "> one",
        ),
        *(
            "- one",
            "```",
            "~~~",
            "*a* _b_ **c** ~~d~~",
            "[a]: http://b",
            "&amp; &#35;",
            "<a@b.cn>",
            "\\*",
            "    a",
        ),
    ],
)
@pytest.mark.parametrize("frame", ["<p>{}</p>", "<p>a | b<br><span>{}</span></p>", "<p><span>{}</span></p>"])
def test_text_stays_text(text, frame):
    html = frame.format(escape(text))
    page = rendered(html)
    assert tags_in(page) <= {"p", "br"}
    assert visible(page.text_content()) == visible(lxml.html.fromstring(html).text_content())


PIECES = st.text("ab1 中，*_`[]()<>!#-+=~|&;:./\\", max_size=6).map(escape)
WRAPPERS = st.sampled_from(["{}", "{}", "<span>{}</span>", "<b>{}</b>", "{}<br>", '<a href="/x">{}</a>'])


@given(st.lists(st.tuples(WRAPPERS, PIECES), max_size=5))
def test_any_text_reads_the_same_after_rendering(parts):
    assume(
        not any("href" in wrapper and text.strip() == "#" for wrapper, text in parts)
    )  # a permalink's sign
    html = "<p>" + "".join(wrapper.format(text) for wrapper, text in parts) + "</p>"
    page = rendered(html)
    assert tags_in(page) <= {"p", "br", "strong", "a"}
    assert visible(page.text_content()) == visible(lxml.html.fromstring(html).text_content())


@pytest.mark.parametrize(
    "html",
    [
        "<b>注意：</b>正文",
        "他说<b>“注意”</b>正文",
        "看<b>注</b><b>意</b>了",
        "看<b><code>注意</code></b>了",
        "<b>注意 </b>a",
    ],
)
def test_bold_renders_beside_chinese_punctuation(html):
    page = rendered(html)
    assert "注意" in page.find(".//strong").text_content()
    assert "*" not in page.text_content()


@pytest.mark.parametrize(
    "address", ["javascript:alert(1)", " JaVa\nScript:x", "file:///etc/hosts", "http://[", "#top"]
)
def test_unsafe_and_broken_links_keep_only_their_text(address):
    assert convert(f'<a href="{address}">text</a>') == "text"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<img src="a (1).png" alt="[x]">', r"![\[x\]](https://example.com/blog/a%20%281%29.png)"),
        ('<img src="data:image/gif;base64,R0lG" data-src="//cdn.cn/640">', "![](https://cdn.cn/640)"),
        ('<img src="/s.png" srcset="/m,1.png 400w, /l,1.png 800w">', "![](https://example.com/l,1.png)"),
        ('<img data-src="/a.png"><noscript><img src="/a.png"></noscript>', "![](https://example.com/a.png)"),
        ('<img src="/blank.gif"><noscript><img src="/a.png"></noscript>', "![](https://example.com/a.png)"),
        ('<img src="/t.gif" width="1" height="1"><img src="file:///a.png">', ""),
        ('<img class="emoji" alt="🙂" src="/e.png">', "🙂"),
    ],
)
def test_images(html, markdown):
    assert convert(html) == markdown


def test_embedded_picture_is_kept_as_it_is():
    address = "data:image/png;base64," + "iVBO+/Rw" * 40
    assert fragment_to_markdown(f'<img src="{address}">') == f"![]({address})"


def test_table_with_merged_cells_and_awkward_text():
    html = """<table><caption>Prices</caption><tr><th>a</th><th>b</th><th>c</th></tr>
        <tr><td rowspan="2">x|y</td><td colspan="2">one<br>two</td></tr>
        <tr><td><code>p|q</code></td><td><img src="/i.png"></td></tr></table>"""
    assert convert(html).splitlines() == [
        *("Prices", "", "| a | b | c |", "| --- | --- | --- |"),
        r"| x\|y | one<br>two |  |",
        r"|  | `p\|q` | ![](https://example.com/i.png) |",
    ]


def test_layout_table_is_read_as_paragraphs():
    assert convert("<table><tr><td><h2>a</h2><p>b</p></td><td>c</td></tr></table>") == "## a\n\nb\n\nc"


def test_footnotes():
    html = """<p>Claim<sup id="r1"><a href="#fn1">1</a></sup>(really).</p>
        <ol><li id="fn1"><p>Proof. <a href="#r1">↩</a></p></li></ol>"""
    assert convert(html) == "Claim[^1]\\(really).\n\n[^1]: Proof."
