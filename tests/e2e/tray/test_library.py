"""Browsing, reading and organising in the real library, with real keys and clicks."""

from datetime import datetime, timedelta
from time import sleep

import pytest

from kbtray.recall.triage import merges
from kbtray.vault.identity import random_id
from kbtray.vault.note import Draft
from tests.support import screen
from tests.support.instance import eventually, wait_for
from tests.support.sample_articles import ARTICLES, capture, write_own
from tests.support.screen import LIBRARY, press, type_text


@pytest.fixture(autouse=True)
def no_summaries(kb):
    kb.set(reviews__summaries=False)


def save_many(kb, count, body="Narwhals dive."):
    """Save "Note 0", "Note 1" and so on, of which the first is the newest."""
    for number in range(count):
        time = datetime.now().astimezone() - timedelta(minutes=number + 1)
        kb.app.vault.create(random_id(), "text", Draft(f"Note {number}", f"{body} {number}"), time)
    kb.run("index")


def files(kb):
    return {file: file.read_bytes() for file in kb.vault.rglob("*.md")}


def titles(tray):
    return [hit["title"] for hit in tray.rows(LIBRARY)["hits"]]


def where(kb, has):
    return sorted(note.title for note in kb.notes() if has(note))


def test_many_notes_are_tagged_and_trashed_with_one_undo_each(kb, start_tray):
    save_many(kb, 70)
    before = files(kb)
    tray = start_tray(kb)
    tray.open_library("End")
    eventually(lambda: tray.rows(LIBRARY)["selected"], ["Note 69"])
    press("slash")
    type_text("-beluga")  # This has no word to rank by, and still goes on past the first screen.
    eventually(lambda: (tray.field(LIBRARY, "search")["text"], tray.rows(LIBRARY)["count"]), ("-beluga", 70))
    press("ctrl+a")
    type_text("narwhals\n")
    press("ctrl+a", "l")  # The L must wait until all the matches have been found.
    type_text("sea/arctic\n")
    tray.await_text(LIBRARY, "70 notes: Tag added. Z undoes it.")
    assert all(note.tags == ["sea/arctic"] for note in kb.notes())
    eventually(lambda: tray.sidebar(LIBRARY).get("sea"), 70)
    press("z")
    eventually(lambda: files(kb), before)

    press("d")
    assert wait_for(tray.menu)["active"] == "Move 70 notes to the trash"
    press("Return")
    eventually(lambda: (kb.notes(), tray.rows(LIBRARY)["count"]), ([], 0))
    press("z")
    eventually(lambda: (files(kb), tray.rows(LIBRARY)["count"]), (before, 70))


def test_rows_stay_where_they_are_while_their_notes_change(kb, start_tray):
    save_many(kb, 5)
    tray = start_tray(kb)
    tray.open_library()
    tray.click_row(LIBRARY, "sidebar", "Unread")
    press("r", "s", "Down", "F2")
    type_text("Renamed\n")
    eventually(lambda: tray.sidebar(LIBRARY)["Unread"], 4)
    eventually(lambda: titles(tray), ["Note 0", "Note 1", "Renamed", "Note 3", "Note 4"])
    assert where(kb, lambda note: note.is_read) == ["Note 0"]
    assert where(kb, lambda note: note.is_starred) == ["Note 1"]

    kb.run("add", "A typed thought")
    next(kb.vault.rglob("*Note-4*")).unlink()
    wait_for(lambda: "Show 1 new" in tray.buttons(LIBRARY))
    eventually(lambda: titles(tray), ["Note 0", "Note 1", "Renamed", "Note 3"])
    assert tray.rows(LIBRARY)["selected"] == ["Renamed"]
    press("n")
    eventually(lambda: titles(tray), ["A typed thought", "Note 1", "Renamed", "Note 3"])
    press("shift+o")
    type_text("oldest\n")
    eventually(lambda: titles(tray), ["Note 3", "Renamed", "Note 1", "A typed thought"])


def test_words_that_reach_no_field_change_no_note(kb, start_tray):
    save_many(kb, 3)
    before = files(kb)
    tray = start_tray(kb)
    tray.open_library()
    press(*"spreads", "Return")  # S, P and R have acted by the time that the E shows this to be a word.
    tray.await_text(LIBRARY, "Press / to search.")
    press("v", "c", *"sad", "Return", "Escape", "Escape")  # No passage is selected to comment on.
    press("shift+Down", "F2", *"drop", "Return")  # Two notes cannot have one title.
    tray.settle()
    assert files(kb) == before
    press("t", *"drop", "Return")
    eventually(lambda: where(kb, lambda note: note.get("remark") == "drop"), ["Note 0", "Note 1"])
    screen.xdotool("key", "Home", "keydown", "d", "sleep", 1.2, "keyup", "d")  # A held key acts once.
    tray.settle()
    assert titles(tray) == ["Note 1", "Note 2"]
    wait_for(lambda: "O" in tray.offered_keys())
    press(*"docker")  # The outline has the keyboard from the O on.
    tray.await_text(LIBRARY, "Press / to search.")
    eventually(lambda: (titles(tray), len(kb.notes())), (["Note 1", "Note 2"], 2))


def test_an_untouched_list_takes_new_notes_and_an_unplugged_vault_loses_none(kb, start_tray):
    save_many(kb, 2)
    tray = start_tray(kb)
    tray.open_library("Tab")
    tray.settle()
    kb.run("add", "A typed thought")
    eventually(lambda: titles(tray), ["A typed thought", "Note 0", "Note 1"])
    assert tray.rows(LIBRARY)["selected"] == ["Note 0"]

    kb.vault.rename(kb.home / "unplugged")
    press("d")
    tray.await_text(LIBRARY, "Connect its drive")
    eventually(lambda: titles(tray), ["A typed thought", "Note 0", "Note 1"])


@pytest.mark.slow
def test_a_short_note_is_read_by_staying_on_it_unless_it_is_marked_as_unread(kb, start_tray):
    save_many(kb, 3)
    tray = start_tray(kb)
    tray.open_library("Down", "u")
    sleep(6)
    press("Down")
    eventually(lambda: where(kb, lambda note: note.is_read), ["Note 2"])


def test_the_mouse_and_the_keys_pick_notes_that_lie_apart(kb, start_tray):
    save_many(kb, 5)
    write_own(kb, "own.md", "#语言/中文 and #travel")
    tray = start_tray(kb)
    tray.open_library()
    tray.click_row(LIBRARY, "results", 1)
    tray.click_row(LIBRARY, "results", 3, holding="ctrl")
    tray.click(LIBRARY, "Add a tag")
    type_text("yuy")
    wait_for(lambda: "#语言/中文" in tray.menu()["entries"])
    press("Tab")
    type_text("tra\n")  # Enter adds what was typed, and not the known tag that starts so.
    eventually(lambda: where(kb, lambda note: note.tags == ["语言", "tra"]), ["Note 0", "Note 2"])

    press("Home", "ctrl+Down", "ctrl+Down", "x", "p")
    eventually(lambda: where(kb, lambda note: note.is_private), ["Note 1", "own"])
    press("g")
    type_text("zhongwen\n")
    eventually(lambda: titles(tray), ["own"])


def test_suggested_tags_are_accepted_one_at_a_time(kb, start_tray):
    capture(kb.app, "混合检索入门", suggested_tags=["检索", "向量"])
    tray = start_tray(kb)
    tray.open_library()
    tray.press_when_offered("A")
    eventually(
        lambda: [(note.tags, note.items("suggested_tags")) for note in kb.notes()], [(["检索"], ["向量"])]
    )


def test_reading_to_the_end_marks_a_note_and_a_passage_is_highlighted_from_the_keyboard(kb, start_tray):
    note = capture(
        kb.app, "Whales", "\n\n".join(f"Paragraph {n} is about **whales** at sea." for n in range(60))
    )
    tray = start_tray(kb)
    tray.open_library()
    tray.press_when_offered("Ctrl+F")
    type_text("7 is about whales")
    tray.settle()
    press("Escape", "h")
    wait_for(lambda: "Paragraph ==7 is about **whales**== at sea." in kb.notes()[0].body)
    eventually(lambda: tray.sidebar(LIBRARY)["Highlights"], 1)
    press("z")
    eventually(lambda: kb.notes()[0].text, note.text)
    wait_for(lambda: press("space") or kb.notes()[0].is_read, interval=0.1)


def test_quick_keys_each_meet_their_own_note_and_all_can_be_undone(kb, app, start_tray):
    def state():
        return {note.title: (note.get("read"), note.get("remark"), note.status) for note in kb.notes()}

    capture(app, "短页面", "只有一句话。", status="review")
    for hour, title in enumerate(["Why sourdough rises", "手冲咖啡的水温", "混合检索入门"]):
        capture(app, title, at=(datetime.now().astimezone() - timedelta(hours=5 - hour)).isoformat())
    before = state()
    tray = start_tray(kb)
    tray.open_library(*["Tab"] * 6, "r", "d", "t", *"drk", "Return", "Tab", "k")
    after = {"混合检索入门": ("true", "", ""), "Why sourdough rises": ("", "drk", ""), "短页面": ("", "", "")}
    eventually(state, after)
    press(*"zzzz")
    eventually(state, before)
    press("Escape")
    wait_for(lambda: not screen.window(LIBRARY))


def test_near_duplicates_are_kept_or_merged_with_undo(kb, app, start_tray):
    for title in ("原文", "转载"):
        capture(app, title, ARTICLES["混合检索入门"] * 2, read=True)
    tray = start_tray(kb)
    tray.open_library()
    tray.click_row(LIBRARY, "sidebar", "Near-duplicates")
    press("k")
    wait_for(lambda: not merges.suggestions(app, app.indexer.searcher))
    press("z")
    wait_for(lambda: tray.listed(LIBRARY))
    press("m")
    wait_for(lambda: len(kb.notes()) == 1)
    press("z")
    wait_for(lambda: len(kb.notes()) == 2)


def test_the_command_starts_the_tray_and_a_problem_is_cured_there(kb, site, start_tray):
    kb.run("add", f"{site.base}/late", code=1)
    tray = start_tray(kb, arguments=["library"])
    tray.await_window(LIBRARY)
    eventually(lambda: tray.sidebar(LIBRARY)["Problems"], 1)
    press("Escape")
    wait_for(lambda: not screen.window(LIBRARY))
    kb.run("library", as_process=True)
    tray.await_window(LIBRARY)
    tray.click_row(LIBRARY, "sidebar", "Problems")
    tray.await_text(LIBRARY, "404")
    site.serve("/late", f"<title>Late</title><p>{ARTICLES['Why sourdough rises']}</p>")
    tray.click(LIBRARY, "Retry")
    eventually(lambda: (tray.sidebar(LIBRARY)["Problems"], tray.rows(LIBRARY)["count"]), (0, 0))
    eventually(lambda: [(note.title, note.status) for note in kb.notes()], [("Late", "")])
