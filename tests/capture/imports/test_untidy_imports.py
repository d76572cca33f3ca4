"""Exports as people and careless programs write them. None of their addresses is fetched."""

import io
import plistlib
import zipfile
from datetime import datetime
from types import SimpleNamespace

import pytest

from kbtray.capture.imports.entries import Skipped
from kbtray.capture.imports.formats import read_export
from kbtray.core.errors import KbtrayError

A, B, C = (f"https://example.com/{name}" for name in "abc")
MARKUP = [
    *("<script>", "<style>", "<title>", "<textarea>", "<!--", "<![CDATA[", "<?php", "<plaintext>", "a < b"),
    *("<dl>", "</dl>", "<dt>", "<dd>", "<h3>", "</h3>", "<li>", "<a>", "</a>", '<a href="x">', '<img alt="'),
]


def links(text, name="export"):
    return [(entry.url, entry.title) for entry in read_export(text.encode(), name)]


@pytest.mark.parametrize("newline", ["\n", ""])
@pytest.mark.parametrize("markup", MARKUP)
def test_raw_markup_in_a_bookmark_is_text(markup, newline):
    words = f"On {markup} here"
    lines = [
        f"<DL><p><DT><H3>{words}</H3><DD>{words}",
        "<DL><p>",
        f'<DT><A HREF="{A}">{words}</A>',
        f"<DD>{words}",
        f'<DT><A HREF="{B}">Second</A>',
        "</DL><p>",
        f'<DT><A HREF="{C}">Third</A>',
        "</DL><p>",
    ]
    entries = read_export(newline.join(lines).encode(), "a.html")
    assert [(entry.url, entry.title, entry.remark, entry.folder) for entry in entries] == [
        (A, words, words, words),
        (B, "Second", "", words),
        (C, "Third", "", ""),
    ]


def test_a_bookmark_with_an_unclosed_tag_or_attribute_ends_nothing():
    text = f'<DL><DT><A HREF="{A}">First\n<DT><A HREF="{B}>Second</A>\n<DT><A HREF="{C}?x&copy=1">Third</A>'
    assert links(text) == [(A, "First"), (B, "Second"), (f"{C}?x&copy=1", "Third")]


@pytest.mark.parametrize(
    ("written", "remark"),
    [
        ("&lt;blockquote&gt;Good on rye.&lt;/blockquote&gt;", "Good on rye."),
        (f'<b>See</b><br><a href="{B}">this</a>', f"See\nthis ({B})"),
    ],
)
def test_a_remark_loses_its_formatting_and_keeps_its_words(written, remark):
    (entry,) = read_export(f'<DL><p>\n<DT><A HREF="{A}">Rye</A>\n<DD>{written}\n</DL><p>'.encode(), "a.html")
    assert entry.remark == remark


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("Knots.url", f"[InternetShortcut]\r\nURL={A}\r\n".encode()),
        ("Knots.url", f"[DEFAULT]\nBASEURL={B}\n[InternetShortcut]\nIconFile={C}\nURL={A}".encode()),
        ("Knots.webloc", plistlib.dumps({"URL": A})),
        ("Knots.webloc", plistlib.dumps({"URL": A}, fmt=plistlib.FMT_BINARY)),
    ],
)
def test_a_shortcut_is_read(name, data):
    assert [(entry.url, entry.title) for entry in read_export(data, name)] == [(A, "Knots")]


@pytest.mark.parametrize(
    ("line", "title"),
    [
        *((line, "") for line in (A, f"- {A}", f"12. <{A}>", f"<{A}>", f'"{A}"', "example.com/a")),
        (f"{A} Rye, and more", "Rye, and more"),
        (f"* Rye - {A}", "Rye"),
        (f"- [ ] Rye ({A})", "Rye"),
        (f"1、黑麦：{A}", "黑麦"),
        (f"[Rye [2]]({A})", "Rye [2]"),
        ("example.com/a\tRye", "Rye"),
    ],
)
def test_a_list_of_links_is_read(line, title):
    assert links(f"{line}\n\n---\n{B}\n", "links.txt") == [(A, title), (B, "")]


def test_prose_that_mentions_a_link_is_not_a_list():
    with pytest.raises(KbtrayError, match="mostly text"):
        links("A line of an essay.\n" * 100 + f"See {A} for more.")


def test_damaged_json_is_not_taken_for_a_list():
    with pytest.raises(KbtrayError, match="not a valid export"):
        links(f'// my links\n[{{"url": "{A}"}}]', "a.json")


def test_a_row_is_not_skipped_for_having_a_title_of_two_lines():
    assert links(f'title,url\n"Dark\nrye",{A}') == [(A, "Dark rye")]


def test_a_table_needs_no_header():
    assert links(f'{A},Rye\n"Oats, rolled",{B}\n', "a.csv") == [(A, "Rye"), (B, "Oats, rolled")]
    assert links(f"{A}\n{B}/@1,2\n{C}\n", "a.csv") == [(A, ""), (f"{B}/@1,2", ""), (C, "")]
    assert links(f"URL\n{B}/@1,2\n", "a.csv") == [(f"{B}/@1,2", "")]


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("example.com/a", A),
        ("www.example.com", "https://www.example.com"),
        ("127.0.0.1:8000/a", "http://127.0.0.1:8000/a"),
    ],
)
def test_an_address_needs_no_scheme(written, url):
    assert links(f"url,title\n{written},Rye") == [(url, "Rye")]


@pytest.mark.parametrize(
    "written", ["report.pdf", "someone@example.com", "3.14", "n/a", "mailto:a@example.com"]
)
def test_what_only_resembles_an_address_is_not_one(written):
    with pytest.raises(KbtrayError, match="No links"):
        links(f"url,title\n{written},Rye")


@pytest.mark.parametrize(("serial", "hour"), [("45244", 0), ("45244.75", 18), ("45244,5", 12)])
def test_a_spreadsheets_count_of_days_is_a_date(serial, hour):
    (entry,) = read_export(f"url;created\n{A};{serial}".encode(), "a.csv")
    assert entry.collected_at == datetime(2023, 11, 14, hour).astimezone()


@pytest.mark.parametrize(
    "text",
    [
        f'title,url\n"Rye,{A}\nOats,{B}\nScreen 27",{C}',
        f'url,title,note\n{A},Rye,"dark\n{B},Oats\n{C},Screen,27"',
        f'url,title\n{A},"Rye\nexample.com/b,Oats\nexample.com/c,Screen 27"',
        f'{A},"Rye\n{B},Oats\n{C},Screen 27"',
        f"<!-- to read -->\n{A}\n{B}\n{C}",
        f"{A},{B};{C}",
    ],
    ids=range(6),
)
def test_every_address_is_imported_or_named(text):
    entries = read_export(text.encode(), "a.csv" if '"' in text else "a.txt")
    names = {each.name if isinstance(each, Skipped) else each.url for each in entries}
    assert {name.removeprefix("https://") for name in names} >= {f"example.com/{name}" for name in "abc"}


@pytest.mark.parametrize("header", ["Name,URL,Notes,Date", "标题,网址,备注,日期"])
def test_a_spreadsheet_may_name_its_columns_in_everyday_words(header):
    (entry,) = read_export(f"{header}\nRye,{A},for Sunday,2024-01-31,and Monday".encode(), "a.csv")
    assert (entry.title, entry.remark, entry.collected_at.day) == ("Rye", "for Sunday\nand Monday", 31)


def test_an_unclosed_quotation_mark_loses_no_link():
    assert links(f'url,title\n{A},"Rye\n{B},Oats\n{C},"Spelt"') == [(A, '"Rye'), (B, "Oats"), (C, "Spelt")]
    with pytest.raises(KbtrayError, match="Line 2 "):
        links(f'url,title,tags\n{A},"Rye, dark,bread\n{B},Oats,x')


@pytest.mark.parametrize(
    ("text", "report"),
    [
        (f"url,title\n{A},Rye\n\nftp://example.com,Old", "line 4, “Old”: Its address is not a web address."),
        (f"url,title\n{A},Rye\n,Oats", "line 3, “Oats”: It has no web address."),
        (f"url,title\n{A},Rye\n{B}{'x' * 8000},Long", "line 3, “Long”: Its address is longer than"),
        (f'url,title\n{A},"Rye\n{B},Screen 27"', f"line 3, “{B}”: It is inside quotation marks"),
        (f"{A}\nask Eva", "line 2, “ask Eva”: It has no web address."),
        (f'<DT><A HREF="{A}">Rye</A>\n<DT><A HREF="javascript:a<b">Tool</A>', "line 2, “Tool”: Its address"),
        (f'[{{"url": "{A}"}}, {{"title": "Oats"}}]', "“Oats”: It has no web address."),
    ],
    ids=range(7),
)
def test_a_skipped_entry_is_named_with_its_cause(text, report):
    first, skipped = read_export(text.encode(), "export")
    assert first.url == A
    assert report in str(skipped)


def test_a_skipped_entry_in_an_archive_names_its_file():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("part_1.csv", f"url,title\n{A},Rye\n,Oats")
    assert "part_1.csv, line 3" in str(read_export(data.getvalue(), "a.zip")[1])


def test_the_command_accounts_for_every_row(kb, site, tmp_path):
    file = tmp_path / "links.txt"
    file.write_text(f"{site.base}/a\n" * 5 + "no link\n" * 60)
    listed = kb.run("import", file, "--dry-run").stderr
    assert (listed.count("Skipped line"), "first entry: 4." in listed) == (60, True)
    done = kb.run("import", file, "--no-wait").stderr
    assert (done.count("Skipped line"), "10 more" in done, "skipped 60" in done) == (50, True, True)


def test_the_trays_notice_counts_what_was_skipped(app, site, tmp_path, monkeypatch):
    from kbtray.ui.tray import manual_capture

    monkeypatch.setattr(manual_capture, "in_background", lambda work, done, _: done(work()))
    notices = []
    toasts = SimpleNamespace(show=lambda _, text, **__: notices.append(text))
    (file := tmp_path / "a.csv").write_text(f"url,title\n{site.base}/a,Rye\n,Oats\n,Spelt")
    manual_capture.ManualCapture(SimpleNamespace(app=app, toasts=toasts, complain=None), None).import_links(
        file
    )
    assert "2 skipped" in notices[-1]
    assert "line 3, “Oats”" in notices[-1]
