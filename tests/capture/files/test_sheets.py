import io
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from xlfmt import format_value

from kbtray.capture.files.readers import reading
from kbtray.capture.files.readers.office.number_formats import formatted
from kbtray.core.limits import LimitError
from tests.support import sample_files

SAMPLES = Path(__file__).with_name("samples")  # LibreOffice saved these.


@pytest.fixture
def read(read_file):
    def read(fill, **options):
        with xlsxwriter.Workbook(data := io.BytesIO(), options) as book:
            fill(book, book.add_worksheet("S"))
        return read_file("a.xlsx", data.getvalue()).markdown.removeprefix("## S\n\n")

    return read


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.0725, "0.0%", "7.3%"),
        (1234.5, "[$€-407]#,##0.00", "€1,234.50"),
        (-1234.5, '_(* #,##0.00_);_(* \\(#,##0.00\\);_(* "-"??_)', "(1,234.50)"),
        (123, "00000", "00123"),
        (12345, '0!.0,"万"', "1.2万"),
        (45352, 'yyyy"年"m"月"d"日"', "2024年3月1日"),
        (1.5, "[h]:mm", "36:00"),
        # The look of these depends on the reader's country.
        (45352, 14, "2024-03-01"),
        (45352, 31, "2024-03-01"),
        (45352, "[$-804]aaaa", "2024-03-01"),
        # These would hide the number, or most of it.
        (0.004, "0.00", "0.00 (0.004)"),
        (5, ";;;", "5"),
        (123456789012345, "General", "123456789012345"),
        ("007", "0.00", "007"),
    ],
)
def test_a_value_is_shown_in_its_format(read, value, code, shown):
    def fill(book, sheet):
        sheet.write("C3", "Name")
        sheet.write("AB3", "Value")
        sheet.write("AB9", value, book.add_format({"num_format": code}))

    assert read(fill).endswith(f"|  | {shown} |")


def test_a_lone_cell_in_the_far_corner_is_read(read):
    assert read(lambda _, sheet: sheet.write("XFD1048576", "End")) == "| End |\n| --- |"


def test_dates_count_from_1904_where_the_file_says_so(read):
    assert "2 Jan 1904" in read(
        lambda book, sheet: sheet.write(0, 0, 1, book.add_format({"num_format": "d mmm yyyy"})),
        date_1904=True,
    )


@given(st.integers(-(10**12), 10**12), st.sampled_from(["0", "0.00", "#,##0", "#,##0.0", "0%", "0.00%"]))
def test_the_quick_formats_agree_with_the_library(thousandths, code):
    assert formatted(thousandths / 1000, code).split(" (")[0] == format_value(thousandths / 1000, code)


@pytest.mark.parametrize("name", ["formats.xls", "formats.ods"])
def test_other_kinds_of_spreadsheet_show_their_formats_too(read_file, name):
    markdown = read_file(name, (SAMPLES / name).read_bytes()).markdown
    assert "| Rye | 72.5% | 1,234.50 kr | 1 Mar 2024 | [Mill](https://example.org/shop) |" in markdown
    assert markdown.endswith(": Estimated")


def test_links_comments_and_drawings_are_kept(read):
    def fill(book, sheet):
        sheet.write_url("A1", "https://example.org/a|b", string="Mill")
        sheet.write_formula("B1", '=HYPERLINK("https://example.org/f","Farm")', None, "Farm")
        sheet.write_comment("B1", "Closed", {"author": "Buyer"})
        sheet.insert_textbox("D1", "Boxed")
        sheet.insert_image(
            "D9", "a.png", {"image_data": io.BytesIO(sample_files.png()), "description": "Logo"}
        )

    table, comment, *drawn = read(fill).split("\n\n")
    assert table.startswith("| [Mill](https://example.org/a%7Cb) | [Farm](https://example.org/f) |")
    assert comment == "> B1 Comment by Buyer: Closed"
    assert sorted(each[:12] for each in drawn) == ["![Logo](data", "Boxed"]


def edited(rows, old, new):
    with zipfile.ZipFile(io.BytesIO(sample_files.xlsx("S", rows))) as package:
        return sample_files.zipped(
            {name: package.read(name).replace(old, new) for name in package.namelist()}
        )


def test_a_formula_that_was_never_worked_out_is_shown(read_file):
    data = edited([[1, 2], [None, None, "=A1+B1"]], b"</f><v>0</v>", b"</f><v/>")
    assert read_file("a.xlsx", data).markdown.endswith("|  |  | \\=A1+B1 |")


def test_a_link_that_cannot_be_read_costs_only_the_links(read_file):
    data = edited([["Kept", "https://example.org/"]], b'<hyperlink ref="B1"', b'<hyperlink ref="B:B"')
    markdown = read_file("a.xlsx", data).markdown
    assert "| Kept |" in markdown
    assert "Not converted: the links of this sheet" in markdown


def test_a_sheet_is_refused_as_soon_as_its_text_passes_the_limit(read_file, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST_PAGE", 1000)
    with pytest.raises(LimitError, match="text is larger"):
        read_file("a.xlsx", sample_files.xlsx("S", [["words" * 20]] * 20))
