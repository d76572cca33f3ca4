import io
from datetime import date

import pytest
from lxml import etree
from pptx import Presentation
from pptx.chart.data import BubbleChartData, CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.support.sample_files import office_xml, png

DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"


@pytest.fixture
def deck():
    return Presentation()


@pytest.fixture
def slide(deck):
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Plan"
    return slide


@pytest.fixture
def read(deck, read_file):
    def read():
        deck.save(data := io.BytesIO())
        return read_file("a.pptx", data.getvalue()).markdown.removeprefix("## 1. Plan\n\n")

    return read


def text_box(slide, text, top=0):
    box = slide.shapes.add_textbox(0, top, 9, 9)
    box.text = text
    return box


def test_shapes_are_read_from_the_top_and_only_bullets_make_lists(slide, read):
    slide.placeholders[1].text = "One\nTwo"
    slide.placeholders[1].text_frame.paragraphs[1].level = 1
    text_box(slide, "Below\nFurther", top=6_000_000)
    text_box(slide, "Above")
    assert read() == "Above\n\n- One\n  - Two\n\nBelow\n\nFurther"


def test_numbered_paragraphs_keep_their_numbers(slide, read):
    for paragraph in text_box(slide, "a\nb\nc").text_frame.paragraphs:
        paragraph.level = int(paragraph.text == "b")
        way = {"type": "romanLcParenR"} if paragraph.level else {"type": "arabicPeriod", "startAt": "4"}
        etree.SubElement(paragraph._p.get_or_add_pPr(), f"{{{DRAWING}}}buAutoNum", way)
    assert read() == "4. a\n   - i) b\n5. c"


def test_links_are_kept_on_shapes_pictures_cells_and_notes(slide, read):
    text_box(slide, "Go").click_action.hyperlink.address = "https://example.org/shape"
    slide.shapes.add_picture(
        io.BytesIO(png()), 0, 1
    ).click_action.hyperlink.address = "https://example.org/picture"
    table = slide.shapes.add_table(2, 2, 0, 2, 9, 9).table
    table.cell(0, 0).text = "Head"
    for name, frame in [("cell", table.cell(1, 1).text_frame), ("note", slide.notes_slide.notes_text_frame)]:
        frame.text = name
        frame.paragraphs[0].runs[0].hyperlink.address = f"https://example.org/{name}"
    markdown = read()
    assert markdown.startswith("Go\n\n<https://example.org/shape>\n\n[![")
    assert ")](https://example.org/picture)" in markdown
    assert markdown.endswith("|  | [cell](https://example.org/cell) |\n\n> [note](https://example.org/note)")


def test_charts_give_their_data_as_it_is_shown(slide, read):
    lines = CategoryChartData(number_format="0%")
    lines.categories = [date(2024, 1, 1), date(2024, 2, 1)]
    lines.add_series("North", (0.1, None))
    lines.add_series("South", (0.3, 0.45))
    chart = slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, lines).chart
    chart.chart_title.text_frame.text, chart.value_axis.axis_title.text_frame.text = "Growth", "Share"
    chart.series[0].points[0].data_label.text_frame.text = "Lowest"
    bubbles = BubbleChartData()
    bubbles.add_series("Shops").add_data_point(1.5, 2, 30)
    slide.shapes.add_chart(XL_CHART_TYPE.BUBBLE, 0, 1, 9, 9, bubbles)
    assert read().split("\n\n") == [
        "**Chart: Growth** (Share)",
        "|  | North | South |\n| --- | --- | --- |\n| 2024-01-01 | 10% | 30% |\n| 2024-02-01 |  | 45% |",
        "Lowest",
        "**Chart**",
        "|  | Shops | Size |\n| --- | --- | --- |\n| 1.5 | 2 | 30 |",
    ]


def test_a_shape_with_an_equation_is_read_and_not_its_picture(slide, read):
    box = text_box(slide, "Mean: ")
    fraction = "".join(
        f"<m:{side}><m:r><m:t>{text}</m:t></m:r></m:{side}>" for side, text in [("num", "s"), ("den", "n")]
    )
    box.text_frame.paragraphs[0]._p.append(
        etree.fromstring(office_xml("a:m", f"<m:oMath><m:f>{fraction}</m:f></m:oMath>"))
    )
    both = etree.fromstring(
        office_xml("mc:AlternateContent", "<mc:Choice/><mc:Fallback><a:blip/></mc:Fallback>")
    )
    box._element.addnext(both)
    both[0].append(box._element)
    assert read() == r"Mean: $\frac{s}{n}$"


def test_videos_and_objects_are_named(slide, read):
    slide.shapes.add_movie(io.BytesIO(b"film"), 0, 0, 9, 9, mime_type="video/mp4")
    slide.shapes.add_ole_object(io.BytesIO(b"sheet"), "Excel.Sheet.12", 0, 1, 9, 9)
    markdown = read()
    assert "*Not converted: a video (media1.mp4). See the original.*" in markdown
    assert "*Not converted: an embedded object (Excel.Sheet.12). See the original.*" in markdown
