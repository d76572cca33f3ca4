"""Filters, related notes, merging and asking, through the real popup."""

from tests.support import screen
from tests.support.instance import eventually, wait_for
from tests.support.sample_articles import capture, write_own
from tests.support.screen import POPUP, open_popup, press, type_text

ESSAY = (
    "The narwhal lives in Arctic waters all year. Its tusk is a tooth that can grow to three metres. "
    "It dives deeper than most whales, and feeds on halibut and cod beneath the winter ice. "
    "Hunters in Greenland have followed its migrations for centuries, and know each fjord that it enters."
)


def test_a_filters_values_are_offered_and_an_answer_opens_the_note_that_it_cites(kb, opened, start_tray):
    write_own(kb, "tagged.md", "a note about #oceans")
    write_own(kb, "newer.md", "a note about oceans and more oceans")
    write_own(kb, "whale.md", ESSAY)
    tray = start_tray(kb)
    open_popup()
    type_text("tag:oc")
    wait_for(lambda: "oceans" in tray.buttons(POPUP))
    press("Tab", "Return")
    assert opened() == str(kb.vault / "tagged.md")

    open_popup()
    type_text("? what does the narwhal feed on\n")
    tray.press_when_offered("Enter")
    assert opened() == str(kb.vault / "whale.md")


def test_a_near_duplicate_is_merged_and_brought_back(kb, start_tray):
    kb.set(reviews__summaries=False)
    first = capture(kb.app, "Narwhals", ESSAY * 2, tags=["first"], at="2026-05-01T12:00:00+00:00")
    repost = capture(kb.app, "Narwhals, again", ESSAY * 2, tags=["repost"])
    tray = start_tray(kb)
    tray.search("", repost.path, first.path)
    tray.press_when_offered("Ctrl+M")
    eventually(tray.results, [first.path])
    (merged,) = kb.notes()
    assert (merged.tags, merged.items("urls")) == (["first", "repost"], [repost.source])
    tray.press_when_offered("Ctrl+Z")
    wait_for(lambda: sorted(note.tags for note in kb.notes()) == [["first"], ["repost"]])


def test_the_popup_streams_an_answer_that_can_be_copied_and_stopped(kb, notes, model, start_tray):
    def copy_answer(words):
        wait_for(lambda: (answer := tray.page(POPUP, "Answer")) and words in answer["text"])
        press("ctrl+shift+c")

    kb.set(reviews__summaries=False)
    model.replies = [model.hang_after("At 24 degrees [1]. And"), "Ten days [1]."]
    tray = start_tray(kb)
    tray.open_popup()
    screen.type_text("?how warm is the sourdough starter kept\n")
    copy_answer("At 24 degrees")
    wait_for(lambda: screen.paste().startswith("At 24 degrees. [1]"))
    assert "[1] Why sourdough rises https://example.com/" in screen.paste()
    press("Escape")
    assert tray.active_window() == POPUP
    screen.type_text(" and for how long\n")
    copy_answer("Ten days")
    wait_for(lambda: screen.paste().startswith("Ten days. [1]"))
