"""Other people's text stays text in Obsidian, whichever writer it goes through."""

import json
import re
from html import escape as as_html

import lxml.html
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kbtray.capture.extraction import fragment_to_markdown
from kbtray.capture.files.readers import plain
from kbtray.feishu.inbox.message import Message
from kbtray.feishu.inbox.rendering import render as render_message
from kbtray.feishu.mirror.render.link_targets import LinkTargets
from kbtray.feishu.mirror.render.markdown import render as render_document
from kbtray.feishu.mirror.render.parsing import parse
from kbtray.feishu.mirror.render.replies import Replies
from kbtray.text.escaping import escape_text
from kbtray.text.folding import as_seen
from kbtray.text.markdown import escape, fenced, inline_tags, link, readable
from tests.support.fake_feishu import blocks
from tests.support.indexed_vault import IndexedVault, captured

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def page(html):
    return fragment_to_markdown(html, "https://a.invalid/")


def message(kind, content):
    return Message("om_1", kind, json.dumps(content))


def document(*parts):
    items = blocks.listing("D", "标题", parts)
    return render_document(parse(items, Replies({}), str), LinkTargets("https://a.invalid/docx/D"))


def rendered(markdown):
    return lxml.html.fragment_fromstring(RENDERER.render(markdown), create_parent="div")


def live_parts(markdown):
    """Lists what Obsidian, Templater and Dataview would act on, in the file and in the rendered page."""
    root = rendered(markdown)
    found = re.findall("<%", markdown) + inline_tags(as_seen(markdown))
    found += [text for text in root.itertext() if re.search(r"<%[-_]?\s*[*~]?\+", text)]
    for code in list(root.iter("code")):
        is_query = re.match(r"(?:\$=|=(?![=>~]))\s*\S", code.text_content().strip())
        if is_query or "dataview" in code.get("class", "").lower():
            found.append(code.text_content())
        code.drop_tree()
    found += re.findall(r"\[\w+::[^\[\]]*\]|\(\w+::[^()]*\)", root.text_content())
    return found + re.findall(r"(?m)^\W*\w+::", markdown)


PROSE_WRITERS = {
    "paragraph": lambda text: page(f"<p>{as_html(text)}</p>"),
    "one element to a character": lambda text: page("".join(f"<span>{as_html(c)}</span>" for c in text)),
    "heading": lambda text: page(f"<h2>{as_html(text)}</h2>"),
    "list": lambda text: page(f"<ul><li><b>{as_html(text)}</b></li></ul>"),
    "table": lambda text: page(f"<table><tr><th>a<th>b<tr><td>{as_html(text)}<td>c</table>"),
    "link": lambda text: page(f"<a href='/x'>{as_html(text)}</a>"),
    "text file": lambda text: plain.read(text.encode(), ".txt", "").markdown,
    "csv": lambda text: plain.read(f"a\tb\n{text}\tc".encode(), ".tsv", "").markdown,
    "digest": escape,
    "digest link": lambda text: link(text, "https://a.invalid/<% x %>"),
    "picture description": lambda text: escape_text(text, starts_line=True),
    "card": lambda text: (
        render_message(message("interactive", {"elements": [[{"tag": "text", "text": text}]]})).body
    ),
    "forwarded": lambda text: (
        render_message(Message("om_0", "merge_forward", ""), [message("text", {"text": text})]).body
    ),
    "document": lambda text: document(blocks.text(text)),
}
CODE_WRITERS = {
    "span": lambda code: page(f"<p>a <b><code>{as_html(code)}</code></b></p>"),
    "block": lambda code: page(f"<pre>{as_html(code)}</pre>"),
    "nested block": lambda code: page(f"<blockquote><ul><li><ol><li><pre>{as_html(code)}</pre>"),
    "source file": lambda code: plain.read(code.encode(), ".js", "").markdown,
    "post": lambda code: (
        render_message(message("post", {"content": [[{"tag": "code_block", "text": code}]]})).body
    ),
    "document span": lambda code: document(blocks.text(blocks.run(code, inline_code=True))),
    "document block": lambda code: document(blocks.code(code)),
}


@pytest.mark.parametrize("writer", PROSE_WRITERS)
@pytest.mark.parametrize(
    "text",
    [
        "<% tp.file.title %> and <%* await x %>",
        "<%+ tp.file.title %> and <%_ *+ x %>",
        "#photography is #ff0000, #话题# #a/b #2024年 #😀",
        "rating:: 5 and [due:: today] (by:: me)",
    ],
)
def test_prose_is_inert_and_reads_the_same(writer, text):
    markdown = PROSE_WRITERS[writer](text)
    assert live_parts(markdown) == []
    assert text in as_seen(rendered(markdown).text_content())
    assert text in readable(as_seen(markdown))[0]


@pytest.mark.parametrize("writer", CODE_WRITERS)
@pytest.mark.parametrize("code", ["<%= name %>", "$= dv.pages()", "= this.file.name", "a ` #ff0000 <% b"])
def test_code_is_inert_and_reads_the_same(writer, code):
    markdown = CODE_WRITERS[writer](code)
    assert live_parts(markdown) == []
    assert code in as_seen(rendered(markdown).find(".//code").text_content())
    assert code in readable(as_seen(markdown))[0]


@pytest.mark.parametrize(
    "label", ["dataview", "dataviewjs", "tasks", "query", "js-engine", "run-python", "ad-note"]
)
def test_a_block_that_would_run_is_labelled_as_text(label):
    assert page(f"<pre><code class='language-{label}'>LIST</code></pre>") == "```text\nLIST\n```"
    assert fenced("LIST", label) == "```text\nLIST\n```"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<b>a</b>#tag <i>#tag</i> <code>b</code>#tag", r"**a**\#tag *\#tag* `b`\#tag"),
        ('<a href="/x">std::sort</a>', r"[std:\:sort](https://a.invalid/x)"),
        ("<% a %> <i></i>&lt;<i></i>% b %>", r"<\% a %> <\% b %>"),
        (
            '<img src="/<% a %>.png" alt="<% b %> #c">',
            r"![<\% b %> \#c](https://a.invalid/%3C%%20a%20%%3E.png)",
        ),
        ('a <script type="math/tex">b <% c %></script>', "a $b < % c %>$"),
    ],
)
def test_one_backslash_does_it_in_prose(html, markdown):
    assert page(f"<p>{html}</p>") == markdown


def test_what_is_not_live_is_left_alone():
    prose = "C# and F#, #1, a#b, 50%, https://a.invalid/#/b?c=#d and http://a.invalid/a::b"
    assert page(f"<p>{prose}</p>") == escape(prose) == prose
    assert page("<code>=</code> <code>a = b::c #d</code>") == "`=` `a = b::c #d`"
    assert page("<code>==</code> <code>=&gt;</code>") == "`==` `=>`"
    assert fenced("#include <a>\n= b", "cpp") == "```cpp\n#include <a>\n= b\n```"
    assert plain.read(b"#mine <% a %> `= b`", ".md", "").markdown == "#mine <% a %> `= b`"


def test_the_tags_that_a_person_types_in_a_message_stay_theirs():
    note = render_message(message("text", {"text": "#读书 <% a %> #ai"}))
    assert (note.body, note.tags) == (r"#读书 <\% a %> #ai", ["读书", "ai"])


def test_search_finds_the_words_but_not_the_tags(kb):
    index = IndexedVault(kb)
    body = page("<p>Red is #ff0000, or <b><code>color: #f00</code></b>.</p><pre>&lt;%= user.name %></pre>")
    index.put(red=captured("Red", body))
    assert index.found("tag:ff0000") == index.found("tag:f00") == set()
    assert index.found('"is #ff0000"') == index.found('"<%= user.name %>"') == {"red"}


# There is no asterisk, since the index's patterns can mistake one in code for the end of emphasis.
PIECES = st.lists(st.sampled_from([*"<%+#=$`:[]()\\_ a中1", "<%", "::", " #a", "$="]), max_size=5).map(
    "".join
)
WRAPPERS = st.sampled_from(
    [
        "{}",
        "<span>{}</span>",
        "<b>{}</b>",
        "{}<br>",
        '<a href="/x">{}</a>',
        "<code>{}</code>",
        "<pre>{}</pre>",
    ]
)


@given(st.lists(st.tuples(WRAPPERS, PIECES), max_size=5))
@example([("<code>{}</code>", "`` #a")])
def test_no_mixture_of_elements_is_live(parts):
    from kbtray.text.inert import inert

    markdown = page("".join(wrapper.format(as_html(text)) for wrapper, text in parts))
    assert [part for part in live_parts(markdown) if not part.endswith("::")] == []
    assert inert(markdown) == markdown


@pytest.mark.parametrize(
    "markdown",
    [
        "~~~DataviewJS\nx\n~~~",
        "> ```\n> $= x\n> ```",
        "a `$=\nx` b",
        "<code>= x</code>",
        "    $= x",
        "&lt;%+ x %>",
    ],
)
def test_markdown_that_a_model_wrote_is_made_inert(markdown):
    from kbtray.text.inert import inert

    assert live_parts(markdown) and not live_parts(inert(markdown))
