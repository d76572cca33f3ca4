import re
import textwrap
from collections import Counter
from pathlib import Path

import pypdfium2
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kbtray.capture.files.readers import ocr, pdf
from kbtray.text.markdown import readable
from tests.support import sample_files
from tests.support.pdf_pages import BOLD, FIXED, ROMAN, SANS, SANS_BOLD, Pages

SAMPLES = Path(__file__).with_name("pdfs")
TIDES = (
    "The tide table is printed a year ahead, but the wind can hold the water back for an hour or push it over the "
    "quay. Anyone who moors here learns to read the flags on the pier before trusting the figures in the book."
)
ROPES = (
    "A mooring rope wears through where it crosses the edge of the stone, so we sleeve it with old fire hose and "
    "turn it end for end each spring. I have seen a new one part in a single night of swell without that care."
)
needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")


@pytest.fixture
def blocks(tmp_path):
    def blocks(pages):
        (file := tmp_path / "a.pdf").write_bytes(pages if isinstance(pages, bytes) else pages.data())
        return pdf.read(file).markdown.split("\n\n")

    return blocks


def named(what):
    return f"*Not converted: {what}. See the original.*"


def bold_headings():
    pages = Pages().lines(["Reading the tide"], SANS_BOLD, 10, after=4).paragraph(TIDES, SANS, 10)
    return pages.lines(["Keeping the ropes"], SANS_BOLD, 10, after=4).paragraph(ROPES, SANS, 10)


def spaced_lines():
    return Pages().paragraph(TIDES, SANS, 10, width=60, step=29, after=25).paragraph(ROPES, SANS, 10, step=29)


def table_without_rules():
    pages, xs = Pages().paragraph(TIDES), (90, 190, 260)
    pages.row(["Berth", "Depth", "Remark"], xs, BOLD).row(
        ["North wall", "3.5 m", "dries out at\nspring tides"], xs
    )
    return pages.row(["Slip", "", "keep clear"], xs).row(["Pontoon", "2.0 m", "visitors"], xs)


def raised_and_lowered():
    pages = Pages().lines(
        ["The basin was dredged again last winter, and at high water it now holds 9,000 m"], after=0
    )
    pages.lines(["of water, although the silt comes back."])
    return pages.put("3", 428, 76, ROMAN, 7)


def listing():
    code = [
        "while (tide.rising()) {",
        "  if (depth > 2) {",
        "    launch(boat);",
        "  }",
        "",
        "  wait(60);",
        "}",
    ]
    return Pages().paragraph(TIDES).lines(code, FIXED, 9, x=90, step=11).paragraph(ROPES)


CASES = {
    "bold-heading-missed": (
        ["## Feeding the starter\n\n", "## Watching the dough\n\n"],
        bold_headings,
        f"## Reading the tide\n\n{TIDES}\n\n## Keeping the ropes\n\n{ROPES}",
    ),
    "spaced-lines-not-joined": (
        ["dough may need twice", "each time.\n\nOnce"],
        spaced_lines,
        f"{TIDES}\n\n{ROPES}",
    ),
    "table-rows-run-together": (
        ["| no change |\n| Tuesday | 60 g | 55 g | small foam |\n| Friday |"],
        table_without_rules,
        "| Berth | Depth | Remark |\n| --- | --- | --- |\n| North wall | 3.5 m | dries out at spring tides |\n"
        "| Slip |  | keep clear |\n| Pontoon | 2.0 m | visitors |",
    ),
    "superscript-splits-paragraph": (
        ["900 cm<sup>2</sup> and takes nearly an hour to heat through"],
        raised_and_lowered,
        "9,000 m<sup>3</sup> of water",
    ),
    "code-listing-flattened": (
        ["```python\ndef feed(jar):\n    jar.add(50)\n    return jar\n```"],
        listing,
        "```\nwhile (tide.rising()) {\n  if (depth > 2) {\n    launch(boat);\n  }\n\n  wait(60);\n}\n```",
    ),
}


@pytest.mark.parametrize("kind", CASES)
def test_an_added_pdf_keeps_its_structure(kb, tmp_path, kind):
    in_sample, make_second, in_second = CASES[kind]
    (second := tmp_path / "second.pdf").write_bytes(make_second().data())
    kb.run("add", SAMPLES / f"pdf-{kind}.pdf", second)
    bodies = {note.title: note.body for note in kb.notes()}
    assert [text for text in in_sample if text not in bodies[f"pdf-{kind}"]] == []
    assert in_second in bodies["second"]


def test_a_page_printed_by_a_browser():
    assert pdf.read(SAMPLES / "printed.pdf").markdown == textwrap.dedent("""\
        # Weighing hives

        ## Tools

        - A scale
          - with a flat top
        - A notebook

        1. Lift the lid
        2. Close it

        The floor is 0.2 m<sup>2</sup> and gives off CO<sub>2</sub>, as [the log](https://example.com/log) shows.

        ```
        for frame in hive:
            if frame.is_capped:
                total += frame.mass

        print(total)
        ```

        | Hive | Queen | Weight (kg) |
        | --- | --- | --- |
        | North | 2025 | 41.5 |
        | Orchard wall | 2026 | 38.0 |
        | South |  | 9.2 |

        ## 育儿区

        蜜蜂在整个春季都把育儿区的温度保持在三十五度左右，它们靠振动飞行肌来产生热量。寒冷的早晨不要开箱。

        ### 保持温度

        散失的热量要好几个小时才能恢复。""")


def test_a_paper_in_two_columns_reads_in_order_across_footnotes_and_pages():
    words = " ".join(
        re.search(r"words = \[(.*?)\]", (SAMPLES / "paper.typ").read_text(), re.DOTALL)[1].split()
    )
    assert pdf.read(SAMPLES / "paper.pdf").markdown.split("\n\n") == [
        *("# Weighing hives", f"Abstract. {words}", "## 1 Method"),
        f"First {words}<sup>1</sup> {words} {words} {words}",
        *("<sup>1</sup>The scales were read at dawn.", "### 1.1 Scales", " ".join(["Second", *[words] * 5])),
        *("## 2 Results", f"Third {words}", "Journal of Hives"),
    ]


def interleaved_columns():
    pages = Pages()
    left, right = (textwrap.wrap(f"{text} {text}", 44) for text in (TIDES, ROPES))
    for place in range(max(len(left), len(right))):
        for column, x in ((left, 60), (right, 310)):
            if place < len(column):
                pages.put(column[place], x, 100 + 14 * place)
    return pages


def test_columns_are_told_from_a_table_even_if_the_file_goes_straight_across(blocks):
    assert " ".join(blocks(interleaved_columns())) == f"{TIDES} {TIDES} {ROPES} {ROPES}"


@needs_ocr
def test_a_scan_in_two_columns_reads_in_order(blocks):
    scan = pypdfium2.PdfDocument(interleaved_columns().data())[0].render(scale=2.4).to_pil()
    text = " ".join(blocks(Pages().picture(0, 0, 595, 842, scan)))
    assert re.findall("tide table|mooring rope", text) == ["tide table"] * 2 + ["mooring rope"] * 2


@needs_ocr
def test_a_slides_typed_title_stays_a_heading_above_the_text_of_its_picture(blocks):
    words = (
        pypdfium2.PdfDocument(Pages().put("Visitors welcome", 90, 400, SANS, 40).data())[0].render().to_pil()
    )
    pages = Pages().paragraph(TIDES).new_page().lines(["Harbour"], BOLD, 24).picture(50, 120, 480, 680, words)
    assert blocks(pages)[1:] == ["## Harbour", named("a figure on page 2"), "Visitors welcome"]


def test_headings_of_one_size_take_their_levels_from_their_numbers(blocks):
    pages = Pages().lines(["Harbour notes"], BOLD, 20, after=20)
    for heading in ("1 Tides", "1.1 Springs", "1.1.1 Wind", "2 Ropes"):
        pages.lines([heading], BOLD).paragraph(TIDES)
    headings = [block for block in blocks(pages) if block != TIDES]
    assert headings == ["# Harbour notes", "## 1 Tides", "### 1.1 Springs", "#### 1.1.1 Wind", "## 2 Ropes"]


def test_the_outline_names_headings_that_look_like_any_other_line(blocks):
    data = sample_files.pdf(["Tides", "", TIDES[:90], "", "Springs", "", ROPES[:90]])
    entries = "/Outlines<</First<</Title(Tides)/Dest[5 0 R/Fit]/Count 1/First<</Title(Springs)/Dest[5 0 R/Fit]>>>>>>"
    found = blocks(data.replace(b"/Type/Catalog", f"/Type/Catalog{entries}".encode()))
    assert [block for block in found if block.startswith("#")] == ["## Tides", "### Springs"]


def test_bold_sentences_captions_and_items_are_no_headings(blocks):
    pages = Pages().lines(["Never moor to the ladder."], BOLD).lines(["Table 2: Depths"], BOLD)
    pages.lines(["1. Check the wind", "2. Cast off"]).paragraph(TIDES)
    assert blocks(pages) == [
        "Never moor to the ladder.",
        "Table 2: Depths",
        "1. Check the wind\n2. Cast off",
        TIDES,
    ]


def test_a_hyphen_stays_only_if_it_belongs_to_the_word(blocks):
    lines = [
        "The pilot comes aboard outside the bar, where the chart is quite unreli-",
        "able after a gale, and he takes each of the visitors along a rather well-",
        "known channel that runs past the old lighthouse and then to the Anglo-",
        "Dutch quay.",
    ]
    (text,) = blocks(Pages().lines(lines))
    assert re.findall(r"unreli\S+|well\S+|Anglo\S+", text) == ["unreliable", "well-known", "Anglo-Dutch"]


def test_short_lines_and_indented_paragraphs_stay_apart(blocks):
    pages = Pages().lines(["Harbour Office", "4 Quay Street"], after=0)
    for text in (TIDES, ROPES):
        pages.lines(textwrap.wrap(text, 85, initial_indent="   "), after=0)
    assert blocks(pages) == ["Harbour Office", "4 Quay Street", TIDES, ROPES]


def test_running_lines_break_no_paragraph_and_are_kept_once(blocks):
    pages, lines = Pages(), textwrap.wrap(" ".join([TIDES] * 3), 80)
    for number in range(3):
        pages.put("Harbour Trust", 72, 40, SANS, 9).put(f"Page {number + 1} of 3", 270, 810, SANS, 9)
        pages.y = 700 if number == 0 else 80
        pages.lines(lines[3 * number : 3 * number + 3])
        if number < 2:
            pages.new_page()
    assert blocks(pages) == [" ".join([TIDES] * 3), "Harbour Trust"]


def test_a_table_goes_on_overleaf_without_its_repeated_heading(blocks):
    pages, xs = Pages(), (72, 200, 300)
    pages.y = 740
    pages.row(["Day", "High", "Low"], xs).row(["Monday", "4.1", "0.7"], xs).row(["Tuesday", "4.3", "0.6"], xs)
    pages.new_page().row(["Day", "High", "Low"], xs).row(["Friday", "", "0.4"], xs)
    rows = [
        "| Day | High | Low |",
        "| --- | --- | --- |",
        "| Monday | 4.1 | 0.7 |",
        "| Tuesday | 4.3 | 0.6 |",
    ]
    assert blocks(pages) == ["\n".join([*rows, "| Friday |  | 0.4 |"])]


def test_a_table_that_is_written_column_by_column_keeps_its_rows(blocks):
    pages = Pages()
    for x, column in ((72, ["Boat", "Tern", "Puffin"]), (200, ["Length", "6 m", "11 m"])):
        pages.y = 100
        pages.lines(column, x=x)
    assert blocks(pages) == ["| Boat | Length |\n| --- | --- |\n| Tern | 6 m |\n| Puffin | 11 m |"]


def test_a_list_with_bare_numbers_is_no_table(blocks):
    pages = Pages()
    for number, step in enumerate(["Check the wind", "Start the engine", "Cast off"], 1):
        pages.row([str(number), step], (72, 92))
    assert blocks(pages) == ["1. Check the wind\n2. Start the engine\n3. Cast off"]


def test_a_listing_loses_its_line_numbers_and_goes_on_overleaf(blocks):
    pages = Pages().paragraph(TIDES)
    for number, line in enumerate(["def moor(boat):", "    if boat.is_long:", "        return None"], 1):
        if number == 3:
            pages.new_page()
        pages.put(str(number), 60, pages.y, SANS, 6).lines([line], FIXED, 10, step=12, after=0)
    assert blocks(pages)[1:] == ["```python\ndef moor(boat):\n    if boat.is_long:\n        return None\n```"]


def test_the_numbers_of_a_manuscripts_lines_are_no_list(blocks):
    pages = Pages()
    for number, line in enumerate(textwrap.wrap(TIDES, 45), 1):
        pages.put(str(number), 50, pages.y, SANS, 7).lines([line], step=24, after=0)
    assert blocks(pages) == [TIDES]


def test_a_listing_beside_a_rule_is_no_table(blocks):
    pages = Pages().paragraph(TIDES).stroke((70, 125), (300, 125), (300, 165), (70, 165), (70, 125))
    pages.stroke((90, 125), (90, 165)).lines(["1", "2"], FIXED, 10, x=76, after=-28)
    pages.lines(["def moor(boat):", "    return boat"], FIXED, 10, x=100)
    assert blocks(pages)[1:] == ["```python\ndef moor(boat):\n    return boat\n```"]


def test_code_in_an_ordinary_font_with_its_letters_in_columns_is_a_listing(blocks):
    pages = Pages().paragraph(TIDES)
    widths = dict(zip("iltfrsaew", (2.5, 2.5, 2.5, 3, 3, 3.5, 4, 4, 6.5), strict=True))
    for row, line in enumerate(
        ["while it is rising", "  lift all lines", "  rest a little", "end of trials"]
    ):
        for word in re.finditer(r"\S+", line):
            # Each word is spread evenly over six points for each of its letters.
            gap = (6 * len(word[0]) - sum(widths.get(letter, 4.5) for letter in word[0])) / (len(word[0]) + 1)
            x = 72 + 6 * word.start()
            for letter in word[0]:
                pages.put(letter, x + gap, 150 + 12 * row, ROMAN, 9)
                x += gap + widths.get(letter, 4.5)
    assert blocks(pages)[1:] == [
        "```\nwhile it is rising\n  lift all lines\n  rest a little\nend of trials\n```"
    ]


def test_a_typewritten_letter_is_no_listing(blocks):
    assert blocks(Pages().paragraph(TIDES, FIXED, width=66).paragraph(ROPES, FIXED, width=66)) == [
        TIDES,
        ROPES,
    ]


def test_figures_attachments_comments_and_sideways_text_are_not_dropped(blocks):
    pages = Pages().paragraph(TIDES).picture(72, 140, 200, 100)
    pages.y = 270
    pages.paragraph(ROPES).stroke((80, 450), (150, 370), (220, 430), (300, 350)).put(
        "spring", 150, 400, SANS, 8
    )
    pages.put("Draft copy", 30, 500, is_sideways=True).comment("Ask the pilot.")
    pages.document.new_attachment("depths.csv").set_data(b"1,2")
    figure = named("a figure on page 1")
    assert blocks(pages) == [
        *(TIDES, figure, ROPES, figure, "spring", "Draft copy", "> Ask the pilot."),
        named("an attached file (depths.csv)"),
    ]


def test_a_page_that_is_set_sideways_is_read_like_any_other(blocks):
    pages = Pages()
    for place, line in enumerate(textwrap.wrap(TIDES, 85)):
        pages.put(line, 100 + 14 * place, 700, is_sideways=True)
    assert blocks(pages) == [TIDES]


def test_text_without_a_unicode_map_is_named_and_not_saved_as_nonsense(blocks, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    glyphs = "".join(f"\\000\\{ord(letter) - 29:03o}" for letter in "The tide table is printed a year ahead")
    font = b"/Subtype/Type0/BaseFont/Quay/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/Quay>>]"
    data = sample_files.pdf([glyphs]).replace(b"/Subtype/Type1/BaseFont/Helvetica", font)
    assert blocks(data) == [named("characters on page 1 whose font has no Unicode map")]


def test_a_damaged_page_is_named_and_the_others_are_read(blocks):
    data = sample_files.pdf(["First."], ["Second."]).replace(b"/Kids[5 0 R 7 0 R]", b"/Kids[5 0 R 9 0 R]")
    assert blocks(data) == ["First.", named("page 2, which is damaged")]


def test_a_forms_values_follow_their_labels(blocks):
    field = b"<</Subtype/Widget/FT/Tx/T(boat)/V(Puffin)/Rect[130 764 250 780]>>"
    data = sample_files.pdf(["Name of boat:"]).replace(b"/Type/Page/", b"/Annots[" + field + b"]/Type/Page/")
    assert blocks(data) == ["Name of boat: Puffin"]


def test_text_stays_text_and_only_web_links_are_kept(blocks):
    pages = (
        Pages()
        .lines(["# 1 <b>*x*</b> [a](b)"])
        .put("Look!", 72, 200)
        .put("here", 98, 200)
        .put("run", 72, 300)
    )
    pages.link("https://example.com/a b)", 98, 190, 130, 203).link("javascript:go()", 70, 290, 100, 303)
    assert blocks(pages) == [
        r"\# 1 \<b>\*x\*\</b> [a]\(b)",
        r"Look\![here](https://example.com/a%20b%29)",
        "run",
    ]


_PLACED = st.tuples(
    st.sampled_from(["quay", "tide table", "1", "2.", "•", "wind and the", TIDES[:60], "Ropes.", "x = y;"]),
    st.integers(0, 12).map(lambda step: 40 + 35 * step),
    st.integers(0, 30).map(lambda step: 200 + 7 * step),
    st.sampled_from([ROMAN, BOLD, FIXED]),
    st.sampled_from([7, 11, 11, 18]),
)


@given(st.lists(st.lists(_PLACED, max_size=40), min_size=1, max_size=2))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_no_letter_is_lost_wherever_the_text_stands(blocks, placed):
    pages = Pages()
    for on_page in placed:
        for each in on_page:
            pages.put(*each)
        pages.new_page()
    drawn = "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pages.data()))
    kept = readable("\n\n".join(blocks(pages)))[0]
    assert Counter(filter(str.isalpha, kept)) == Counter(filter(str.isalpha, drawn))
