"""Filters, related notes, merging and asking, through the real popup."""

from tests.support.instance import wait_for
from tests.support.sample_articles import capture, write_own
from tests.support.screen import open_popup, press, type_text

ESSAY = (
    "The narwhal lives in Arctic waters all year. Its tusk is a tooth that can grow to three metres. "
    "It dives deeper than most whales, and feeds on halibut and cod beneath the winter ice. "
    "Hunters in Greenland have followed its migrations for centuries, and know each fjord that it enters."
)


def test_a_filters_values_are_offered_and_an_answer_opens_the_note_that_it_cites(kb, opened, watch):
    write_own(kb, "tagged.md", "a note about #oceans")
    write_own(kb, "newer.md", "a note about oceans and more oceans")
    write_own(kb, "whale.md", ESSAY)
    tray = watch(kb)
    open_popup()
    type_text("tag:oc")
    tray.expect("[command.label for command in popup._filters.commands]", ["oceans"])
    press("Tab", "Return")
    assert opened() == str(kb.vault / "tagged.md")

    open_popup()
    type_text("? what does the narwhal feed on\n")
    tray.press_when_offered("Return")
    assert opened() == str(kb.vault / "whale.md")


def test_a_near_duplicate_is_merged_and_brought_back(kb, watch):
    kb.set(reviews__summaries=False)
    first = capture(kb.app, "Narwhals", ESSAY * 2, tags=["first"], at="2026-05-01T12:00:00+00:00")
    repost = capture(kb.app, "Narwhals, again", ESSAY * 2, tags=["repost"])
    tray = watch(kb)
    tray.search("", repost.path, first.path)
    tray.press_when_offered("Ctrl+M")
    tray.expect("listed()", [first.path])
    (merged,) = kb.notes()
    assert (merged.tags, merged.items("urls")) == (["first", "repost"], [repost.source])
    tray.press_when_offered("Ctrl+Z")
    wait_for(lambda: sorted(note.tags for note in kb.notes()) == [["first"], ["repost"]])
