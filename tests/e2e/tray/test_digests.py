"""Digests and the review window, from the real tray's menu."""

from pathlib import Path

from tests.support import screen
from tests.support.instance import wait_for
from tests.support.sample_articles import capture_all
from tests.support.screen import press, type_text

UP_TO_DIGESTS = 6


def test_the_menu_writes_digests_and_opens_the_review_window(kb, opened):
    notes = capture_all(kb.app)
    kb.set(language="zh", reviews__summaries=False)
    screen.start_tray(kb)

    screen.open_menu()
    press(*["Up"] * UP_TO_DIGESTS, "Right", "Down", "Down", "Return")
    wait_for(lambda: screen.focused_title() == "五个要点")
    type_text("sourdough\n")
    points = Path(opened()).read_text("utf-8")
    assert "要点：sourdough" in points and "wild yeasts" in points

    screen.open_menu()
    press(*["Up"] * UP_TO_DIGESTS, "Right", "Return")
    weekly = Path(opened()).read_text("utf-8")
    assert all(title in weekly for title in notes)

    screen.open_menu()
    press(*["Up"] * (UP_TO_DIGESTS + 1), "Return")
    wait_for(lambda: screen.focused_title() == "kbtray 回顾")
    wait_for(lambda: press("r") or any(note.get("read") for note in kb.notes()))
