"""One address shows different things at different times, and its note must keep each of them once."""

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
    ("saves", "most_copies"),
    [
        ([range(100), range(200, 210), range(100)], 1),  # A long part comes again after a short one.
        ([range(100), range(200, 210), range(105)], 1),  # It has grown.
        ([range(800), range(1000, 1100), range(1000, 1100), range(800)], 1),  # The note is very long.
        ([range(50), range(5, 55)], 2),  # The page is scrolled down a little.
        ([range(5, 55), range(50)], 2),  # It is scrolled up a little.
        ([range(50), range(43)], 1),  # Its end is folded away.
        ([range(1000), [*range(700), *range(2000, 2010)]], 2),  # A long chat gets another ending.
    ],
)
def test_no_line_that_was_saved_is_lost(kb, host, saves, most_copies):
    for numbers in saves:
        host.save(URL, lines(numbers))
    [note] = kb.notes()
    copies = {note.body.count(f"Line {number} begins") for numbers in saves for number in numbers}
    assert (min(copies), max(copies)) == (1, most_copies)


@pytest.mark.parametrize("edited", [[*range(20), 99, *range(21, 50)], [*range(46), *range(90, 94)]])
def test_an_edited_page_replaces_its_text(kb, host, edited):
    host.save(URL, lines(range(50)))
    host.save(URL, lines(edited))
    assert kb.notes()[0].body.count("Line ") == len(edited)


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
        host.save(URL, essay(title, f"What was said on {title}."))
    [beside] = [note for note in kb.notes() if not note.id]
    assert [beside.body.count(f"said on {day}") for day in ("Tuesday", "Wednesday")] == [1, 1]
