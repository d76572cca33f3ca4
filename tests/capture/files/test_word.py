import re
import zipfile

import pytest

from kbtray.capture.files.readers.office.numerals import numeral
from kbtray.core.errors import KbtrayError
from tests.support.sample_files import office_xml, png, word, zipped

TABLE = (
    "<w:tbl><w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr><w:tr><w:tc>{}</w:tc><w:tc>{}</w:tc></w:tr></w:tbl>"
)
COURIER = '<w:rFonts w:ascii="Courier New"/>'


@pytest.fixture
def read(read_file):
    return lambda *body, **parts: read_file("a.docx", word("".join(body), **parts)).markdown


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*content, properties="", style=""):
    runs = "".join(each if each.startswith("<") else run(each) for each in content)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'


def numbered(list_id, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'


def item(text, list_id=1, depth=0):
    return p(text, properties=numbered(list_id, depth))


def definition(list_id, *levels, start=1, extra=""):
    lines = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{1 if depth else start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{pattern}"/>{extra if depth else ""}</w:lvl>'
        for depth, (form, pattern) in enumerate(levels)
    )
    return (
        f'<w:abstractNum w:abstractNumId="{list_id}">{lines}</w:abstractNum>'
        f'<w:num w:numId="{list_id}"><w:abstractNumId w:val="{list_id}"/></w:num>'
    )


def style(style_id, name, content=""):
    return f'<w:style w:styleId="{style_id}"><w:name w:val="{name}"/>{content}</w:style>'


def field(instruction, result="", data=""):
    def mark(kind, content=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{content}</w:fldChar></w:r>'

    start = (
        f"{mark('begin', f'<w:ffData>{data}</w:ffData>')}<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    )
    return start + (mark("separate") + run(result) if result else "") + mark("end")


def drawing(content, description=""):
    graphic = f"<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>"
    return (
        f'<w:r><w:drawing><wp:inline><wp:docPr descr="{description}"/>{graphic}</wp:inline></w:drawing></w:r>'
    )


def picture(relation, description=""):
    return drawing(f"<pic:pic><pic:blipFill><a:blip {relation}/></pic:blipFill></pic:pic>", description)


def omml(short):
    """Tags get their prefix, and `[x]` is a run."""
    return re.sub(r"<(/?)", r"<\1m:", re.sub(r"\[(.*?)\]", r"<r><t>\1</t></r>", short)).replace(
        " val=", " m:val="
    )


def test_runs_keep_their_format_and_links(read):
    link = f'<w:hyperlink r:id="hyperlink" w:anchor="top">{run("here")}</w:hyperlink>'
    runs = [run("bo", "<w:b/>"), run("ld", "<w:b/>"), run(" not ", '<w:b w:val="0"/>'), link, " x"]
    runs += [
        run("2", '<w:vertAlign w:val="superscript"/>'),
        " ",
        field('HYPERLINK "https://example.org/f" \\o "Tip"', "f"),
    ]
    assert read(p(*runs), links={"hyperlink": "https://example.org/"}) == (
        "**bold** not [here](https://example.org/#top) x<sup>2</sup> [f](https://example.org/f)"
    )


def test_a_documents_text_stays_text(read):
    markdown = read(p("#tag &lt;% run() %&gt; &lt;img src=x&gt;"), p(run("=this.file", COURIER)))
    assert markdown == "\\#tag <\\% run() %> \\<img src=x>\n\n```\n\u2060=this.file\n```"


@pytest.mark.parametrize(
    ("equation", "tex"),
    [
        ("<rad><deg>[3]</deg><e>[x]</e></rad><rad><deg/><e>[y]</e></rad>", r"\sqrt[3]x\sqrty"),
        ("<sSubSup><e>[a]</e><sub>[i]</sub><sup>[12]</sup></sSubSup>", "a_i^12"),
        ('<f><fPr><type val="lin"/></fPr><num>[a+b]</num><den>[c]</den></f>', "(a+b)/c"),
        ("<d><e>[a]</e></d>[50%]", r"(a)50\%"),
        ('<bar><barPr><pos val="top"/></barPr><e>[AB]</e></bar>', r"\overlineAB"),
        (
            "<m><mr><e>[1]</e><e>[2]</e></mr><mr><e>[3]</e><e>[4]</e></mr></m>",
            r"\beginmatrix1&2\\3&4\endmatrix",
        ),
        ("<func><fName>[sin]</fName><e>[x]</e></func>[f′]", r"\sinxf'"),
        ('<d><e><f><fPr><type val="noBar"/></fPr><num>[n]</num><den>[k]</den></f></e></d>', r"\binomnk"),
        ('<nary><naryPr><chr val="∑"/></naryPr><sub>[i]</sub><sup/><e>[x]</e></nary>', r"\sum_ix"),
        ("<acc><e>[x]</e></acc><groupChr><e>[y]</e></groupChr>", r"\hatx\underbracey"),
        (
            '<d><dPr><begChr val="{"/><endChr val=""/></dPr><e><eqArr><e>[1&amp;a]</e><e>[0&amp;b]</e></eqArr></e></d>',
            r"\begincases1&a\\0&b\endcases",
        ),
        ("[a]<del>[b]</del><ins>[c]</ins>", "ac"),
    ],
)
def test_an_equation_becomes_tex(read, equation, tex):
    markdown = read(p("So ", omml(f"<oMath>{equation}</oMath>"), "."))
    assert re.sub(r"[{} ]|\\left|\\right", "", markdown) == f"So${tex}$."


def test_a_displayed_equation_stands_alone(read):
    equation = omml("<oMathPara><oMath><f><num>[1]</num><den>[n]</den></f></oMath></oMathPara>")
    assert read(p("Then", equation)) == "Then\n\n$$\\frac{1}{n}$$"


def test_numbers_start_where_they_should_and_go_on_after_a_table(read):
    again = """<w:num w:numId="2"><w:abstractNumId w:val="1"/>
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>"""
    numbering = definition(1, ("decimal", "%1."), ("lowerLetter", "(%2)"), start=7) + again
    body = [item("a"), item("b", depth=1), item("c", depth=1), TABLE.format(*map(p, "wxyz"))]
    body += [item("d"), item("e", depth=1), p("Text"), item("f", 2), item("g", 2)]
    assert read(*body, numbering=numbering).split("\n\n") == [
        "7. a\n   - (a) b\n   - (b) c",
        "| w | x |\n| --- | --- |\n| y | z |",
        "8. d\n   - (a) e",
        "Text",
        "1. f\n2. g",
    ]


def test_an_indented_paragraph_stays_in_its_item(read):
    body = [item("a"), p("more", properties='<w:ind w:left="720"/>'), item("b", 2, 1), item("c")]
    numbering = definition(1, ("decimal", "%1.")) + definition(2, ("bullet", "•"), ("bullet", "o"))
    assert read(*body, numbering=numbering) == "1. a\n\n   more\n\n   - b\n2. c"


def test_headings_take_their_numbers_from_their_styles(read):
    styles = style("1", "heading 1", f"<w:pPr>{numbered(1)}</w:pPr>")
    styles += style(
        "2",
        "小节",
        '<w:basedOn w:val="1"/><w:pPr><w:numPr><w:ilvl w:val="1"/></w:numPr><w:outlineLvl w:val="1"/></w:pPr>',
    )
    numbering = definition(
        1, ("chineseCounting", "第%1章"), ("decimal", "%1.%2"), start=11, extra="<w:isLgl/>"
    )
    body = [p("总则", style="1"), p("范围", style="2"), p("附录", style="1", properties=numbered(0))]
    assert read(*body, styles=styles, numbering=numbering) == "# 第十一章 总则\n\n## 11.1 范围\n\n# 附录"


@pytest.mark.parametrize(
    ("number", "form", "written"),
    [
        *(
            (1994, "upperRoman", "MCMXCIV"),
            (4, "lowerRoman", "iv"),
            (28, "lowerLetter", "bb"),
            (12, "ordinal", "12th"),
        ),
        *(
            (10, "chineseCounting", "十"),
            (110, "chineseCounting", "一百一十"),
            (1005, "chineseCounting", "一千零五"),
        ),
        *(
            (3, "decimalEnclosedCircle", "③"),
            (21, "decimalEnclosedCircle", "21"),
            (10**9, "upperRoman", "1000000000"),
        ),
    ],
)
def test_numerals(number, form, written):
    assert numeral(number, form) == written


def test_tick_boxes_and_choices_keep_their_state(read):
    ticked = field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>')
    clear = field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="0"/></w:checkBox>')
    choice = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="S"/><w:listEntry w:val="L"/></w:ddList>'
    symbols = '<w:r><w:sym w:font="Wingdings 2" w:char="0052"/><w:sym w:font="Symbol" w:char="F061"/></w:r>'
    body = [
        p(ticked, " Paid"),
        p(clear, " Sent"),
        p(clear, " Yes ", ticked, " No"),
        p(field("FORMDROPDOWN", data=choice), symbols),
    ]
    assert read(*body) == "- [x] Paid\n- [ ] Sent\n\n☐ Yes ☑ No\n\nL☑α"


def test_monospace_paragraphs_are_one_block_of_code(read):
    tabbed = f"<w:r><w:rPr>{COURIER}</w:rPr><w:tab/><w:t>go(*a)</w:t><w:br/><w:t>}}</w:t></w:r>"
    body = [
        p(run("if (a) {", COURIER)),
        p(),
        p(tabbed),
        p("Call ", run("go", COURIER), "."),
        p(run("正文", COURIER)),
    ]
    assert read(*body) == "```\nif (a) {\n\n\tgo(*a)\n}\n```\n\nCall `go`.\n\n正文"


def test_code_may_be_indented_with_the_ruler_but_a_typescript_is_no_code(read):
    body = [p("def f():", style="c"), p("pass", style="c", properties='<w:ind w:left="420"/>')]
    assert read(*body, styles=style("c", "HTML Preformatted")) == "```\ndef f():\n    pass\n```"
    typed = f"<w:docDefaults><w:rPrDefault><w:rPr>{COURIER}</w:rPr></w:rPrDefault></w:docDefaults>"
    assert read(p(run("Scene one.", COURIER)), styles=typed) == "Scene one."


def test_a_table_keeps_its_columns_around_merged_cells_and_code(read):
    wide = f'<w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>{p("a")}</w:tc>'
    wide += f"<w:sdt><w:sdtContent><w:tc>{p('b')}</w:tc></w:sdtContent></w:sdt>"
    late = f'<w:trPr><w:gridBefore w:val="1"/></w:trPr><w:tc>{p("c")}</w:tc><w:tc>{p(run("d", COURIER)) * 2}</w:tc>'
    assert read(f"<w:tbl><w:tr>{wide}</w:tr><w:tr>{late}</w:tr></w:tbl>").splitlines()[::2] == [
        "| a |  | b |",
        "|  | c | `d`<br>`d` |",
    ]


def test_footnotes_endnotes_and_comments_follow_the_text(read):
    marks = [f'<w:r><w:{kind}Reference w:id="2"/></w:r>' for kind in ("endnote", "footnote", "comment")]
    markdown = read(
        p("A", marks[0], " b", marks[1], " c", marks[2]),
        footnotes=f'<w:footnote w:id="2">{p("Foot")}</w:footnote>',
        endnotes=f'<w:endnote w:id="2">{p("End")}</w:endnote>',
        comments=f'<w:comment w:id="2" w:author="Editor">{p("Why?")}</w:comment>',
    )
    assert markdown == "A[^1] b[^2] c[^3]\n\n[^1]: End\n\n[^2]: Foot\n\n[^3]: Comment by Editor: Why?"


def test_tracked_changes_are_accepted_and_deletions_named(read):
    gone = "<w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
    body = [p("One ", gone, properties="<w:rPr><w:del/></w:rPr>"), p(f"<w:ins>{run('new')}</w:ins>")]
    assert (
        read(*body)
        == "One new\n\n*Not converted: text that was deleted in tracked changes. See the original.*"
    )


def test_a_text_box_is_read_once_and_headers_once_without_page_numbers(read):
    box = f"<w:txbxContent>{p('Boxed')}</w:txbxContent>"
    both = f"""<w:r><mc:AlternateContent><mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>
        <mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>"""
    margin = p("Draft") + p("Page ", field("PAGE", "1"))
    links = {"header": "header.xml", "footer": "footer.xml"}
    markdown = read(p("Be", both, "fore"), links=links, header=margin, footer=margin)
    assert markdown == "Before\n\nBoxed\n\n---\n\nDraft"


def test_smartart_is_a_nested_list(read):
    points = "".join(
        f'<dgm:pt modelId="{name}"><dgm:t><a:p><a:r><a:t>{name}</a:t></a:r></a:p></dgm:t></dgm:pt>'
        for name in "CBA"
    )
    links = "".join(
        f'<dgm:cxn srcId="{parent}" destId="{child}" srcOrd="{order}"/>'
        for parent, child, order in ("0C1", "0A0", "AB0")
    )
    data = f'<dgm:ptLst>{points}<dgm:pt modelId="0" type="doc"/></dgm:ptLst><dgm:cxnLst>{links}</dgm:cxnLst>'
    body = p(drawing('<dgm:relIds r:dm="diagramData"/>'))
    assert read(body, links={"diagramData": "data.xml"}, data=data) == "- A\n  - B\n- C"


def test_a_chart_of_the_newer_kind_gives_its_data(read):
    chart = """<c:chartData><c:data id="0"><c:strDim><c:lvl><c:pt idx="0">Rent</c:pt></c:lvl></c:strDim>
        <c:numDim><c:lvl formatCode="0%"><c:pt idx="0">0.4</c:pt></c:lvl></c:numDim></c:data></c:chartData>
        <c:chart><c:series><c:tx><c:v>Share</c:v></c:tx><c:dataId val="0"/></c:series></c:chart>"""
    markdown = read(p(drawing('<c:chart r:id="chart"/>')), links={"chart": "chart.xml"}, chart=chart)
    assert markdown == "**Chart**\n\n|  | Share |\n| --- | --- |\n| Rent | 40% |"


def test_pictures_are_kept_or_named(read):
    ole = '<w:r><w:object><v:shape><v:imagedata r:id="image2"/></v:shape><o:OLEObject ProgID="{}"/></w:object></w:r>'
    things = [picture('r:embed="image1"', "A loaf"), picture('r:embed="image2"'), picture('r:link="image3"')]
    things += [picture('r:embed="image4"'), ole.format("Visio.Drawing.15"), ole.format("Equation.DSMT4")]
    links = {
        "image1": "/m/a%20b.png",
        "image2": "../m/b.emf",
        "image3": "file:///C:/c.png",
        "image4": "gone.png",
    }
    kept, *named = read(*map(p, things), links=links, files={"m/a b.png": png(), "m/b.emf": b"\1\0"}).split(
        "\n\n"
    )
    assert kept.startswith("![A loaf](data:image/")
    assert [line.removeprefix("*Not converted: ").removesuffix(". See the original.*") for line in named] == [
        "a picture (b.emf)",
        "a linked picture (file:///C:/c.png)",
        "a picture that is not in the file (word/gone.png)",
        "an embedded object (Visio.Drawing.15)",
        "an equation made with MathType or Equation Editor",
    ]


def test_inserted_html_is_read_and_other_inserted_files_are_named(read):
    links, files = (
        {"aFChunk1": "a.html", "aFChunk2": "b.rtf"},
        {"word/a.html": "<h2>Hi</h2>", "word/b.rtf": "{}"},
    )
    markdown = read('<w:altChunk r:id="aFChunk1"/><w:altChunk r:id="aFChunk2"/>', links=links, files=files)
    assert markdown == "## Hi\n\n*Not converted: an inserted file (b.rtf). See the original.*"


def test_a_strict_document_under_another_name_is_read(read_file):
    xml = office_xml("w:document", f"<w:body>{p(run('Hi', '<w:i/>'))}</w:body>")
    strict = xml.replace(
        "schemas.openxmlformats.org/wordprocessingml/2006", "purl.oclc.org/ooxml/wordprocessingml"
    )
    listing = (
        '<Relationships><Relationship Id="1" Type="x/officeDocument" Target="/Word/two.xml"/></Relationships>'
    )
    assert read_file("a.docx", zipped({"_rels/.rels": listing, "word/two.xml": strict})).markdown == "*Hi*"


def test_an_entity_cannot_pull_in_another_file(read_file, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("secret")
    xml = office_xml("w:document", f"<w:body>{p('Hi &x;')}</w:body>")
    data = zipped({"word/document.xml": f'<!DOCTYPE d [<!ENTITY x SYSTEM "{secret.as_uri()}">]>{xml}'})
    assert read_file("a.docx", data).markdown == "Hi"


def test_xml_that_is_cut_short_is_refused(read_file):
    with pytest.raises(KbtrayError, match="damaged"):
        read_file("a.docx", zipped({"word/document.xml": office_xml("w:document", f"<w:body>{p('Hi')}")}))


@pytest.mark.parametrize("suffix", [".docx", ".pptx", ".xlsx", ".epub"])
def test_a_zip_bomb_is_refused(read_file, tmp_path, suffix):
    with zipfile.ZipFile(bomb := tmp_path / "bomb.zip", "w") as package:
        package.writestr("a.xml", "x")
        package.getinfo("a.xml").file_size = 600_000_000
    with pytest.raises(KbtrayError, match="unpacks to more than the limit of 500 MB"):
        read_file(f"a{suffix}", bomb.read_bytes())


def test_what_was_left_out_gives_no_keywords(kb, tmp_path):
    (file := tmp_path / "a.docx").write_bytes(word(p("Sourdough starter") + p(picture('r:embed="none"')) * 5))
    kb.run("add", file)
    assert {each.lower() for each in kb.notes()[0].items("keywords")} == {"sourdough", "starter"}
