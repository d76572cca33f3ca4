"""Selecting a passage in the reader, and highlighting it."""

import pytest
from PySide6.QtWidgets import QApplication, QPushButton

from kbtray.core.errors import KbtrayError
from kbtray.vault.note import Edit


def test_a_dragged_passage_is_highlighted_and_undone_even_after_a_tag(desk):
    desk.show(original := "🎉 One **two** three $x$[^1] four.\r\n\r\nFive six.\r\n\r\n[^1]: Note.\r\n")
    desk.drag("three", "Five")
    assert desk.reader.selected_text() == "three $x$ four.\nFive"
    desk.press("H")
    [(_, undo)] = desk.wait(lambda: desk.heard["edited"])
    desk.wait(lambda: "==Five== six" in desk.reader.shown.note.text)
    assert "**two** ==three" in desk.reader.shown.note.text
    desk.kb.app.vault.edit("note.md", lambda _: Edit({"tags": ["a"]}))
    undo()
    assert (desk.kb.vault / "note.md").read_bytes().endswith(f"---\r\n{original}".encode())
    with pytest.raises(KbtrayError, match="cannot be undone"):
        undo()


def test_the_keyboard_alone_selects_comments_and_removes(desk):
    desk.show(original := "One two three four.\n")
    desk.press("Right", "Ctrl+Right", "Right", "Ctrl+Shift+Right", "Shift+Right", "Shift+Left", "C")
    desk.type("hello")
    desk.press("Return")
    desk.await_file("One ==two==^[hello] three four.\n")
    assert "hello" in desk.text_on_screen()
    desk.press("Right", *["Right"] * 5, "C")
    desk.type(" again")
    desk.press("Return")
    desk.await_file("One ==two==^[hello again] three four.\n")
    desk.press("Right", *["Right"] * 5, "H")
    desk.await_file(original)


def test_the_match_that_was_found_is_the_one_that_is_highlighted(desk):
    desk.show("Same words.\n\nSame words.\n\nSame words.\n")
    desk.press("Ctrl+F")
    desk.type("same")
    desk.press("Return", "Esc", "H")
    desk.await_file("Same words.\n\n==Same== words.\n\nSame words.\n")


def test_the_mouse_alone_highlights_copies_and_removes(desk):
    def click_button(name):
        [button] = [
            b for b in desk.reader.findChildren(QPushButton) if b.isVisible() and b.accessibleName() == name
        ]
        button.click()

    desk.show(original := "前面的话，要划的话，后面的话。\n")
    desk.drag("要划", "要划的话")
    click_button("Highlight")
    desk.await_file("前面的话，==要划的话==，后面的话。\n")
    desk.click("划")
    click_button("Copy")
    assert QApplication.clipboard().text() == "要划的话"
    desk.click("划")
    click_button("Remove highlight")
    desk.await_file(original)


def test_code_is_quoted_at_the_end_and_removed_there(desk):
    desk.show(original := "```\nlet a = 1\n```\n")
    desk.drag("let", "1")
    desk.press("H")
    desk.wait(lambda: desk.view.document.text.count("let a = 1") == 2)
    desk.view.select(end := len(desk.view.document.text) - 2, end)
    desk.press("H")
    desk.await_file(original)


def test_a_comment_that_is_being_typed_is_saved_when_its_note_leaves(desk):
    desk.show("One two.\n")
    desk.drag("One", "One")
    desk.press("C")
    desk.type("unfinished")
    desk.show("Other.", "other.md")
    desk.settle()
    assert (desk.kb.vault / "note.md").read_text() == "==One==^[unfinished] two.\n"


def test_a_highlight_is_not_removed_by_its_number_once_the_text_has_changed(desk):
    desk.show("One ==two== three.\n")
    desk.click("wo")
    desk.kb.write("note.md", changed := "==One== and ==two== three.\n")
    desk.press("H")
    assert "changed" in desk.wait(lambda: desk.heard["message"])[0][0]
    assert (desk.kb.vault / "note.md").read_text() == changed


def test_with_nothing_selected_it_says_what_to_do(desk):
    desk.show("One.")
    desk.press("H")
    assert "Select a passage" in desk.heard["message"][0][0]
