"""Filters, related notes, merging and asking, through the real popup."""

from tests.support import screen
from tests.support.instance import eventually, wait_for
from tests.support.sample_articles import capture, write_own
from tests.support.screen import LIBRARY, POPUP, open_popup, press, type_text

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


def test_an_answer_keeps_its_code_as_text_and_takes_a_follow_up(kb, notes, model, start_tray):
    def shown(words):
        return wait_for(
            lambda: (page := tray.page(POPUP, "Answer")) and words in page["text"] and page["text"]
        )

    kb.set(reviews__summaries=False)
    code = '<img src="oven.png"> <b>warm</b>'
    model.replies = [f"3. At 24 degrees [1].\n\n```html\n{code}\n```\nCats fly [7].", "Yeast likes it [1]."]
    tray = start_tray(kb)
    tray.open_popup()
    type_text("?how warm is the sourdough starter kept\n")
    tray.await_text(POPUP, "Type a follow-up question.")
    assert all(words in shown("dropped") for words in ("3.", code))
    assert tray.page(POPUP, "Preview") is None  # The answer has the whole width.
    type_text("why\n")
    earlier = " ".join(shown("Yeast likes it").partition("Yeast likes it")[0].split())
    assert "At 24 degrees. [1]" in earlier and "[1] Why sourdough rises" in earlier
    assert "Question: how warm is the sourdough starter kept" in model.asked[1]
    tray.await_text(POPUP, "Type a follow-up question.")
    press("Tab")
    wait_for(lambda: tray.page(POPUP, "Preview"))
    press("ctrl+n")
    assert "degrees" not in shown("Type a question")


def test_a_question_for_notes_lists_them_and_its_filters_can_be_removed(kb, start_tray):
    kb.set(reviews__summaries=False)
    new = capture(kb.app, "Narwhals", ESSAY, source="https://www.zhihu.com/p/1")
    old = capture(kb.app, "Tusks", "A narwhal has one.", at="2020-05-01T12:00:00+00:00")
    tray = start_tray(kb)
    tray.open_popup()
    type_text("?what did I save from zhihu today about narwhal\n")
    eventually(tray.results, [new.path])
    tray.click(POPUP, "Remove the filter “Zhihu”")
    tray.await_results("what did I save today about narwhal ", new.path)
    press("ctrl+1")
    wait_for(lambda: sorted(tray.results()) == sorted([new.path, old.path]))

    tray.search("narwhal today", new.path)
    press("ctrl+o")
    tray.await_window(LIBRARY)
    wait_for(lambda: "Remove the filter “Saved: Today”" in tray.buttons(LIBRARY))
    press("ctrl+1")
    wait_for(lambda: tray.rows(LIBRARY)["count"] == 2)


def test_the_popup_says_what_it_searched_instead_and_can_search_as_typed(kb, start_tray):
    write_own(kb, "whale.md", ESSAY)
    tray = start_tray(kb)
    tray.search("narwahl ", "whale.md")
    tray.await_text(POPUP, "Showing results for “narwhal”")
    press("ctrl+shift+f")
    tray.await_results('"narwahl" ')
    assert "Search as typed" not in tray.buttons(POPUP)
