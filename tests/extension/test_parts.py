"""One address shows different things at different times, and its note must keep each of them once."""

import re

import pytest

from kbtray.capture.job_kinds import ExtractOrder
from kbtray.capture.pages.page_notes import extract_stored_page
from tests.support.essays import essay

URL = "http://chat.example/c/2027-plans"
SHORT_POST = "<title>周二</title><article><p>周二的会议决定：下季度预算削减百分之十五，由王经理负责执行。</p></article>"


def lines(numbers):
    """Return a page with a paragraph for each of these numbers."""
    text = "".join(
        f"<p>Line {n} begins with matter {n}, goes on at some length about point {n}, and ends on remark {n}.</p>"
        for n in numbers
    )
    return f"<title>Plans</title><article><h1>Plans</h1>{text}</article>"


def test_an_address_that_shows_something_else_each_time_keeps_all_of_it(kb, host):
    for title in ("Monday", "Tuesday", "Wednesday", "Tuesday"):
        note_id = host.save(URL, essay(title, f"What was said on {title}."))["note"]["id"]
    host.close()
    extract_stored_page(kb.app, note_id, ExtractOrder(whole_page=False))
    [note] = kb.notes()
    assert [note.body.count(f"said on {day}") for day in ("Monday", "Tuesday", "Wednesday")] == [1, 1, 1]


@pytest.mark.parametrize(
    "saves",
    [
        [range(100), range(200, 210), range(100)],  # A long part comes again after a short one.
        [range(100), range(200, 210), range(105)],  # It has grown.
        [range(800), range(1000, 1100), range(1000, 1100), range(800)],  # The note is very long.
        [range(50), range(5, 55), range(5, 55), range(9, 60)],  # The page is scrolled down a little.
        [range(5, 55), range(50)],  # It is scrolled up a little.
        [range(8), range(2, 11), range(8, 14)],
        [range(50), range(49)],  # Its end is folded away.
        [range(50), [*range(20), *range(22, 50)]],  # Its middle is.
        [range(50), [*range(46), *range(90, 94)]],  # Its end is exchanged.
        [range(1000), [*range(700), *range(2000, 2010)]],  # A long chat gets another ending.
    ],
)
def test_each_line_that_was_saved_is_in_the_note_once(kb, host, saves):
    for numbers in saves:
        host.save(URL, lines(numbers))
    [note] = kb.notes()
    assert {note.body.count(f"Line {number} begins") for numbers in saves for number in numbers} == {1}


def test_an_edited_page_replaces_its_text(kb, host):
    host.save(URL, lines(range(50)))
    host.save(URL, lines([*range(20), 99, *range(21, 50)]))
    assert re.findall(r"Line (\d+)", kb.notes()[0].body)[19:22] == ["19", "99", "21"]


def test_a_block_of_code_is_not_cut_where_its_known_lines_end(kb, host):
    known = "pour(kettle_with_a_rather_long_name_of_its_own)"
    host.save(URL, essay("Plans", f"</p><pre>{known}</pre><p>"))
    host.save(URL, essay("Later").replace("</h1>", f"</h1><pre>{known}\n\nstir()</pre>"))
    assert f"## Later\n\n```\n{known}\n\nstir()\n```" in kb.notes()[0].body


@pytest.mark.parametrize("earlier", [essay("Monday"), "<title>周一</title><p>周一休会。</p>"])
def test_a_short_post_that_is_new_is_added(kb, host, earlier):
    host.save(URL, earlier)
    [first] = kb.notes()
    assert not host.save(URL, SHORT_POST)["error"]
    [note] = kb.notes()
    assert first.body.strip() in note.body and "王经理" in note.body


def test_a_short_post_is_added_to_the_longer_wall_that_a_stranger_was_given(kb, host, web, capture):
    capture(web.serve(URL, essay("Get our app", paragraphs=2)), "clipboard")
    host.save(URL, SHORT_POST)
    assert "王经理" in kb.notes()[0].body


def test_the_parts_of_an_edited_note_gather_beside_it(kb, host):
    host.save(URL, essay("Monday"))
    kb.write(kb.notes()[0].path, kb.notes()[0].text + "\nMy own thoughts.\n")
    for title in ("Tuesday", "Wednesday"):
        assert "beside it" in host.save(URL, essay(title, f"What was said on {title}."))["error"]
    [beside] = [note for note in kb.notes() if not note.id]
    assert [beside.body.count(f"said on {day}") for day in ("Tuesday", "Wednesday")] == [1, 1]
