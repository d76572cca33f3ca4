"""The clipboard's "ask first" mode, through the real tray on a real desktop."""

from tests.support import screen
from tests.support.essays import essay
from tests.support.instance import eventually, wait_for
from tests.support.screen import TOAST
from tests.support.site import Site


def await_titles(kb, *titles):
    eventually(lambda: sorted(note.title for note in kb.notes("")), sorted(titles))


def test_a_copied_link_is_neither_stored_nor_fetched_until_the_user_says_so(kb, site, tray):
    tray.choose_in_menu("Ask first")
    wait_for(lambda: kb.app.settings.capture.ask_first)
    one, two, three = (site.serve(f"/story-{title}", essay(title)) for title in ("one", "two", "three"))
    tray.copy(one)
    tray.await_text(TOAST, "Save this link?")
    assert tray.buttons(TOAST) == ["Close", "Save", "Never for this site"]
    tray.copy(two)
    tray.await_text(TOAST, "story-two")
    assert "Save all 2" in tray.buttons(TOAST)
    assert (site.paths, kb.files_holding("story-")) == ([], [])
    tray.click_in_notice("Save")
    await_titles(kb, "two")

    tray.copy(two)
    tray.await_text(TOAST, "Already saved")
    tray.copy(three)
    tray.await_text(TOAST, "story-three")
    screen.press("ctrl+alt+j")
    await_titles(kb, "two", "three")
    assert kb.files_holding("story-one") == []
    tray.choose_in_menu("Copied, not saved (1)", f"Save {one.removeprefix('http://')}")
    await_titles(kb, "one", "two", "three")


def test_one_question_covers_a_copys_new_links_and_the_guards_still_hold(kb, site, start_tray):
    kb.set(capture__ask_first=True, reviews__summaries=False)
    old, *new = (site.serve(f"/{title}", essay(title)) for title in ("old", "one", "two"))
    kb.run("add", old)
    tray = start_tray(kb)
    with Site("127.0.0.2") as intranet:
        tray.copy(
            "\n".join([old, *new, f"{site.base}/reset-password?token=a1b2c3d4", intranet.serve("/wiki")])
        )
        tray.await_text(TOAST, "Save these 2 links?")
        tray.click_in_notice("Save")
        await_titles(kb, "old", "one", "two")
        assert (sorted(site.paths), intranet.paths) == (["/old", "/one", "/two"], [])

    tray.copy(site.serve("/unwanted"))
    tray.await_text(TOAST, "/unwanted")
    kb.run("add", site.serve("/other", essay("other")))  # Its notice must not take the question's place.
    tray.click_in_notice("Never for this site")
    wait_for(lambda: "127.0.0.1" in kb.app.settings.capture.ignored_hosts)
    await_titles(kb, "old", "one", "two", "other")
    assert kb.files_holding("unwanted") == []


def test_where_notices_have_no_buttons_the_menu_or_a_command_answers(kb, site, start_tray):
    kb.set(capture__ask_first=True, hotkey="", save_hotkey="")
    gnome = {"XDG_SESSION_TYPE": "wayland", "XDG_CURRENT_DESKTOP": "GNOME", "QT_QPA_PLATFORM": "xcb"}
    tray = start_tray(kb, env=gnome)
    for title in ("one", "two", "three"):
        tray.copy(site.serve(f"/{title}", essay(title)))
    tray.settle()
    assert (tray.buttons(TOAST), site.paths) == ([], [])
    kb.run("add", f"{site.base}/three")
    tray.choose_in_menu("Copied, not saved (2)", "Save all 2")
    await_titles(kb, "one", "two", "three")
