"""What a note shows in the reader, and what it may not do there."""

import pytest
from PySide6.QtGui import QFont, QTextLayout

from kbtray.index.search.results import Hit
from kbtray.ui.common.typography import marked_spans, punctuation_formats
from kbtray.ui.reader.blocks import blocks_of
from kbtray.ui.reader.document import INSET, Document, Formula, Link, Picture, Style
from kbtray.ui.reader.files import NoteFiles
from kbtray.ui.reader.header import with_header
from kbtray.ui.reader.matches import pattern_of
from kbtray.ui.reader.typesetter import typesetter
from kbtray.vault.note import Note
from tests.support.sample_files import picture, png


def document_of(markdown):
    return Document(blocks_of(markdown)[0])


def spans_of(document):
    found = document.spans_between(0, len(document.text))
    return [(document.text[start:end], span) for start, end, span in found]


def pictures_of(document):
    return [span.inset for _, span in spans_of(document) if isinstance(span.inset, Picture)]


def test_nothing_runs_or_loads_from_outside_the_vault(tmp_path, site):
    outside = picture(tmp_path / "outside.png")
    (vault := tmp_path / "vault").mkdir()
    (vault / "link.png").symlink_to(outside)
    (vault / "svg.png").write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{outside}"/></svg>')
    targets = [
        f"{site.base}/a.png",
        outside.as_uri(),
        outside,
        "../../outside.png",
        "../link.png",
        "../svg.png",
    ]
    body = "\n\n".join(f'![a]({each}) [b]({each}) <img src="{each}"> ![[{each}]]' for each in targets)
    script = "<script>alert(1)</script>"
    document = document_of(
        f'{body}\n\n{script}\n\n[c](javascript:alert(1)) <a href="javascript:x" onclick=x>d</a>'
    )
    files = NoteFiles(vault, "sub/note.md", lambda name, _: name)
    assert len(pictures_of(document)) > 15
    assert not [each for each in pictures_of(document) if files.picture(each.link, 100)]
    links = {span.link for _, span in spans_of(document) if span.link}
    assert {link.target for link in links if link.kind != "file"} == {targets[0]}
    assert {files.path_of(link) for link in links} == {None, "svg.png"}
    assert script in document.text
    assert not site.requests


def test_the_vaults_own_pictures_and_wiki_links_work(tmp_path):
    picture(tmp_path / "attachments/图 1.png")
    (tmp_path / "other.md").touch()
    known = {"图 1.png": "attachments/图 1.png", "other": "other.md"}
    files = NoteFiles(tmp_path, "sub/note.md", lambda name, _: known.get(name))
    document = document_of("![](../attachments/图%201.png) ![[图 1.png|200]] [[other#part|那篇]] `[[other]]`")
    assert [(bool(files.picture(each.link, 99)), each.width) for each in pictures_of(document)] == [
        (True, 0),
        (True, 200),
    ]
    links = [(text, files.path_of(span.link)) for text, span in spans_of(document) if span.link]
    assert links == [("那篇", "other.md")]


def test_a_large_picture_is_read_no_larger_than_it_is_shown(tmp_path):
    (tmp_path / "a.jpg").write_bytes(png(size=(2000, 500)))  # Its name is wrong, as a download's often is.
    image = NoteFiles(tmp_path, "note.md", lambda *_: None).picture(Link("file", "a.jpg"), 400)
    assert image.size().toTuple() == (400, 100)


def test_markup_becomes_styles_and_a_passage_reads_without_it():
    document = document_of(
        "**粗体。**后文 ==亮 *点*==^[想法] $x^2$![图](a.png)[^1] H<sub>2</sub>O\n\n[^1]: 注"
    )
    assert document.text == f"粗体。后文 亮 点 {INSET}{INSET}[1] H2O\n想法\n\n注\xa0↑"
    styled = {text: (span.style, span.highlight) for text, span in spans_of(document)}
    assert styled["粗体。"] == (Style.BOLD, None)
    assert styled["点"] == (Style.ITALIC, 0)
    assert styled["2"] == (Style.LOWERED, None)
    assert document.passage(0, len(document.text)).split() == ["粗体。后文", "亮", "点", "$x^2$", "H2O", "注"]


def test_lists_tasks_and_callouts():
    blocks = blocks_of("3. a\n   - b\n4. c\n\n- [x] d\n- [ ] e\n\n> [!tip] Title\n> f\n\n> [!note]\n> g")[0]
    assert [(each.marker, each.text, len(each.frames)) for each in blocks[:5]] == [
        ("3.", "a", 1),
        ("•", "b", 2),
        ("4.", "c", 1),
        ("[x]", "d", 1),
        ("[ ]", "e", 1),
    ]
    assert [each.text for each in blocks[5:] if each.kind == "callout-title"] == ["Title", "Note"]


def test_an_html_table_keeps_its_cells_in_their_columns():
    rows = '<tr><th colspan="2">a</th><th>b</th></tr><tr><td rowspan="2">c</td><td>d</td><td>e</td></tr><tr><td>f'
    blocks = blocks_of(f"<table>{rows}</td></tr></table>")[0]
    assert [[(each.text[c.start : c.end], c.column, c.width) for c in each.cells] for each in blocks] == [
        [("a", 0, 2), ("b", 2, 1)],
        [("c", 0, 1), ("d", 1, 1), ("e", 2, 1)],
        [("f", 1, 1)],
    ]


@pytest.mark.parametrize("text", ["word " * 3000 + "end", "字" * 10_000, "line\n" * 500 + "end"])
def test_a_long_paragraph_or_listing_is_cut_up_and_loses_nothing(text):
    for markdown in (f"**{text}**", f"```\n{text}\n```"):
        document = document_of(markdown)
        assert document.text == text
        assert len(document.blocks) > 3


def test_a_summary_is_labelled_unless_it_repeats_the_opening():
    def shown(summary):
        note = Note(
            "a.md", f"---\ntitle: 标题\nsummary: {summary}\n---\n# 标题\n\n第一句**话**。第二句话。第三句话。"
        )
        blocks = with_header(Hit("a.md", "", "", "", "", 0), note, blocks_of(note.body)[0])
        return [block.text for block in blocks if block.text]

    assert shown("第一句话。第三句话。") == ["标题", "第一句话。第二句话。第三句话。"]
    assert shown("全文的要点。")[1:3] == ["Summary", "全文的要点。"]
    assert shown("第一句话。全文的要点，说得比第一句长。")[1:3] == ["Summary", "全文的要点，说得比第一句长。"]
    assert shown("第二句话。Dr. Lee agrees. So do we.")[2] == "Dr. Lee agrees. So do we."


def test_formulas_are_typeset_and_code_is_coloured():
    def drawing(tex):
        return typesetter.formula(tex, is_display=True)

    assert b"<path" in drawing(r"\begin{align} a &= \bigl<b\bigr> \tag{1} \\[2pt] c &= d \end{align}").svg
    assert ">率</text>" in drawing(r"\text{速率} = 1").svg.decode()
    assert drawing(r"\frac{a") is drawing(r"\unknown{x}") is drawing(r"\input{/etc/hostname}") is None
    document = document_of("$\\newcommand{\\R}{\\mathbb{R}}$ $\\def\\plane{\\R^2}$\n\n$\\plane$")
    [formula] = [span.inset for _, span in spans_of(document) if isinstance(span.inset, Formula)]
    assert drawing(formula.definitions + formula.tex) == drawing(r"\mathbb{R}^2")
    code = "\n# 🎉\nreturn 'a'"
    coloured = {code[start:end]: colour for start, end, colour in typesetter.colouring(code, "py")}
    assert coloured == {"# 🎉": "comment", "return": "keyword", "'": "string", "a": "string"}
    assert typesetter.colouring(code, "no-such-language") == []


def test_a_cited_sentence_is_found_across_formulas_and_footnotes():
    document = document_of("First. The **variance** $x^2$ of arrivals[^a] matters.\n\n[^a]: Note.")
    pattern = pattern_of(["the variance $x^2$ of arrivals[^a] matters."])
    [(start, end)] = document.occurrences(pattern, 0, len(document.text))
    assert document.passage(start, end) == "The variance $x^2$ of arrivals matters"


def test_marks_are_counted_as_qt_counts():
    assert marked_spans("🎉ＧＰＴ与𠮷野", ["gpt", "𠮷野"]) == [(2, 3), (6, 3)]
    assert marked_spans("said 用AI MySQL", ["ai", "sql"]) == [(6, 2), (11, 3)]


@pytest.mark.usefixtures("qt")
@pytest.mark.parametrize("family", ["Noto Sans CJK SC", "DejaVu Sans"])
def test_quotation_marks_are_wide_only_in_chinese(family):
    text, font = "🎉Here’s “one” 他说“it’s 好”。", QFont(family)
    font.setPixelSize(20)
    layout = QTextLayout(text, font)
    layout.setFormats(punctuation_formats(text, font))
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    places = [at + 1 for at, each in enumerate(text) if each in "’“”"]
    are_wide = [line.cursorToX(at + 1)[0] - line.cursorToX(at)[0] > 15 for at in places]
    assert are_wide == [False, False, False, True, False, True]
