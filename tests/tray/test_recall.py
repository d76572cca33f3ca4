"""Filters, related notes, merging and asking, through the real popup."""

import time

from tests.support import screen
from tests.support.instance import wait_for
from tests.support.screen import open_popup, press, type_text
from tests.support.site import article

ESSAY = (
    "The narwhal lives in Arctic waters all year. Its tusk is a tooth that can grow to three metres. "
    "It dives deeper than most whales, and feeds on halibut and cod beneath the winter ice. "
    "Hunters in Greenland have followed its migrations for centuries, and know each fjord that it enters."
)


def until_done(keys, condition):
    """For a key that works only once the preview has loaded."""
    return wait_for(lambda: condition() or press(keys) or time.sleep(0.5))


def test_a_filters_values_are_offered(kb, opened):
    kb.write("tagged.md", "a note about #oceans")
    kb.write("newer.md", "a note about oceans and more oceans")
    kb.run("index")
    screen.start_tray(kb)
    open_popup()
    type_text("tag:oc")
    time.sleep(2)
    press("Tab", "Return")
    assert opened() == str(kb.vault / "tagged.md")


def test_a_near_duplicate_is_merged_and_brought_back(kb, site):
    for name in ("first", "repost"):
        kb.run("add", site.serve(f"/{name}", article(f"Narwhals, {name}", ESSAY)), "--tag", name)
    screen.start_tray(kb)
    open_popup()
    type_text("narwhal")
    (merged,) = until_done("ctrl+m", lambda: len(notes := kb.notes()) == 1 and notes)
    assert (merged.tags, merged.items("urls")) == (["first", "repost"], [f"{site.base}/repost"])
    restored = until_done("ctrl+z", lambda: len(notes := kb.notes()) == 2 and notes)
    assert sorted(note.tags for note in restored) == [["first"], ["repost"]]


def test_an_answer_opens_the_note_that_it_cites(kb, opened):
    kb.write("whale.md", ESSAY)
    kb.write("tea.md", "Green tea is brewed with water well below the boil.")
    kb.run("index")
    screen.start_tray(kb)
    open_popup()
    type_text("? what does the narwhal feed on\n")
    wait_for(lambda: press("Return") or time.sleep(0.5) or not screen.window(screen.POPUP))
    assert opened() == str(kb.vault / "whale.md")
