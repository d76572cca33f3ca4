"""Reading a note: its place, its end, its links, find and the outline."""

import threading

import pytest
from PySide6.QtWidgets import QLabel

from kbtray.ui.reader import progress
from kbtray.ui.reader.document import Formula
from kbtray.ui.reader.outline import Outline
from tests.support.sample_files import png


def long_note(paragraphs=600):
    def paragraph(number):
        heading = f"## Part {number // 100}\n\n" if number % 100 == 0 else ""
        return f"{heading}Paragraph {number} says something, **and** goes on a while."

    return "\n\n".join(map(paragraph, range(paragraphs))) + "\n\nThe last words."


def test_the_whole_note_is_shown_and_scrolling_to_its_end_says_so_once(desk):
    desk.show(long_note(), until="The last words.")
    desk.press("PgDown", "PgDown")
    assert desk.heard["reached_end"] == []
    desk.press("End", "PgUp", "PgDown", "Down")
    assert "The last words." in desk.text_on_screen()
    assert desk.heard["reached_end"] == [("note.md", True)]


def test_the_end_key_waits_for_the_rest_of_a_long_note(desk):
    desk.show(long_note())
    desk.press("End")
    desk.wait(lambda: desk.heard["reached_end"])
    assert "The last words." in desk.text_on_screen()


def test_a_jump_to_the_end_is_not_reading_to_the_end(desk):
    desk.show(long_note(), words=["last"], passage="The last words.", until="Paragraph 0 ")
    assert desk.view.is_at_end
    desk.press("Ctrl+F")
    desk.type("last words")
    desk.reader.resize(600, 520)
    desk.settle()
    assert desk.heard["reached_end"] == []


def test_a_short_note_must_be_looked_at_for_a_while(new_desk, monkeypatch):
    monkeypatch.setattr(progress, "_LOOK_MILLISECONDS", 50)
    desk = new_desk()
    desk.show("Passed over.", "first.md")
    desk.show("Looked at.", "second.md")
    assert desk.wait(lambda: desk.heard["reached_end"]) == [("second.md", False)]


def test_the_place_and_the_size_outlast_the_window_and_an_edit(new_desk):
    desk = new_desk()
    desk.show(long_note(), until="The last words.")
    desk.press("Ctrl+=", *["PgDown"] * 45)
    line = desk.first_line()
    assert int(line.split()[1]) > 300
    desk.close()
    desk = new_desk()
    desk.reader.resize(900, 300)
    desk.show("New words.\n\n" * 7 + long_note())
    assert (desk.first_line(), desk.view.look.pixels) == (line, 18)
    desk.wait(lambda: "New words." in desk.view.document.text)
    assert desk.first_line() == line


def test_a_note_that_changes_or_is_renamed_keeps_the_place_and_the_selection(desk):
    desk.show(long_note(100), key=7)
    desk.press("PgDown", "PgDown", "Shift+End")
    before, document = (desk.first_line(), desk.reader.selected_text()), desk.view.document
    desk.show(key=7, is_starred=True)
    assert desk.view.document is document
    desk.show(f"---\ntags: [new]\n---\nOne more.\n\n{long_note(100)}", "renamed.md", key=7)
    assert (desk.first_line(), desk.reader.selected_text()) == before
    assert before[1].startswith("Paragraph")


def test_the_preview_opens_at_a_highlighted_match_and_cuts_no_line(new_desk):
    desk = new_desk(is_preview=True)
    text = long_note().replace("Paragraph 500 says something", "==要找的**那一句**话==^[想法]")
    desk.show(
        f"那一句 first.\n\n{text}", words=["那一句"], passage="要找的那一句话, and goes on", until="first."
    )
    assert "要找的那一句话" in desk.text_on_screen()
    assert desk.view.first_line()[1] >= 0


@pytest.mark.parametrize("words", [[], ["note"]])
def test_the_preview_shows_the_title_unless_the_match_is_elsewhere(new_desk, words):
    desk = new_desk(is_preview=True)
    desk.show(long_note(30) + " A note.", words=words, passage="The last words. A note.")
    assert desk.first_line() == "note"
    desk.reader.hide()
    assert (desk.reader.shown, desk.view.document.text) == (None, "")


def test_find_counts_the_matches_and_goes_round(desk):
    desk.show(long_note(), until="The last words.")
    desk.press("Ctrl+F")
    desk.type("PARAGRAPH 59")
    desk.press("Return", "F3")
    assert "3 / 11" in [label.text() for label in desk.reader.findChildren(QLabel)]
    assert "Paragraph 591 " in desk.text_on_screen()
    desk.press("Shift+Return", "Shift+F3", "Shift+F3", "Esc")
    assert "Paragraph 599 " in desk.text_on_screen()
    assert desk.reader.selected_text() == "Paragraph 59"


def test_the_outline_jumps_and_follows(desk):
    desk.show(long_note(), until="The last words.")
    desk.press("O", "Down", "Down", "Down", "Return")
    assert desk.view.caret_rect(desk.view.document.text.index("Part 2")).top() == desk.view.look.pixels
    desk.press("End")
    assert desk.reader.findChild(Outline).currentIndex().data() == "Part 5"


def test_a_footnote_leads_there_and_back(desk):
    desk.show(f"First[^a].\n\n{long_note(30)}\n\nAgain[^a].\n\n{long_note(30)}\n\n[^a]: The footnote.")
    desk.click("[1]")
    assert "The footnote." in desk.text_on_screen()
    desk.click("↑")
    assert "First[1]" in desk.text_on_screen()


def test_links_and_tags_are_reported(desk):
    desk.kb.write("sub/other.md", "Other.")
    desk.kb.write("run.sh", "")
    desk.show(
        "---\ntags: [own]\nsuggested_tags: [one, two]\n---\n[[sub/other|wiki]] [lost](gone.md) [file](run.sh)"
    )
    for text in ("own", "two", "wiki", "lost", "file"):
        desk.click(text)
    desk.wait(lambda: desk.heard["note_chosen"] and len(desk.heard["message"]) == 2)
    assert desk.heard["note_chosen"] == [("sub/other.md",)]
    assert (desk.heard["tag_chosen"], desk.heard["suggestion_accepted"]) == ([("own",)], [("two",)])


def test_a_note_that_keeps_little_offers_the_whole_page(desk):
    desk.show("All of it.", "whole.md")
    assert "keeps little" not in desk.text_on_screen()
    desk.show("---\nkept_little: true\n---\nA line.", "little.md")
    assert "This note keeps little of the page’s text." in desk.text_on_screen()
    desk.click("whole page")
    assert [hit.path for (hit,) in desk.heard["whole_page_chosen"]] == ["little.md"]


def test_pictures_and_formulas_arrive_only_near_the_screen(desk):
    desk.show("No picture yet.", "first.md")
    (desk.kb.vault / "a.png").write_bytes(png(size=(1500, 300)))
    desk.show(f"![](a.png) $y_j$\n\n{long_note(100)} $z$")
    picture, formula, far = (
        span.inset for each in desk.view.document.blocks for span in each.spans if span.inset
    )
    assets = desk.view.assets
    desk.wait(lambda: assets.get(formula) and assets.get(picture).image)
    assert assets.get(picture).image.width() == desk.view.look.width
    assert 0 < assets.get(formula).depth < assets.get(formula).height
    assert (far, assets.get(far)) == (Formula("z"), None)


def test_a_paragraph_of_many_pictures_loads_only_those_in_sight(desk, monkeypatch):
    # With no time to measure them first, the page is still growing when End is pressed.
    monkeypatch.setattr("kbtray.ui.reader.assets._MEASURING_SECONDS", 0)
    desk.show("No picture yet.", "first.md")
    (desk.kb.vault / "a.png").write_bytes(png(size=(600, 400)))
    desk.show("".join(f"![{number}](a.png)" for number in range(40)))
    pictures, assets = [span.inset for span in desk.view.document.blocks[-1].spans], desk.view.assets
    desk.wait(lambda: assets.get(pictures[0]) and assets.get(pictures[0]).image)
    desk.press("End")
    desk.wait(lambda: desk.heard["reached_end"] and assets.get(pictures[-1]).image)
    assert not all(assets.get(each) and assets.get(each).image for each in pictures)


def test_a_note_that_has_gone_says_so(desk):
    desk.show("Here.")
    (desk.kb.vault / "note.md").unlink()
    desk.reader.show_hit(desk.reader.shown.hit, [])
    desk.wait(lambda: not desk.reader.shown)
    assert "note.md" in desk.view.document.text


def test_a_deleted_reader_takes_its_threads_along(desk):
    desk.show(long_note())
    desk.close()
    desk.wait(lambda: not [thread for thread in threading.enumerate() if thread.name.startswith("reader")])
