"""These tests use the popup, the badge and the address bar, once the optional permissions are granted."""

import queue
import time
from functools import partial

import pytest

from kbtray.processes import ipc
from tests.support import screen
from tests.support.essays import essay
from tests.support.instance import eventually, wait_for
from tests.support.sample_articles import capture

PAINTED = "[...CSS.highlights.values()].flatMap((ranges) => [...ranges]).map(String).join('')"


@pytest.fixture
def chromium(allowed_chromium):
    return allowed_chromium


@pytest.fixture
def library(kb):
    """Stands in for the tray. Calling it waits for the path of the next note that is to be shown."""
    paths = queue.Queue()
    server = ipc.Server(kb.folders.data, ipc.TRAY, {"library": lambda token, path: paths.put(path)})
    yield lambda: paths.get(timeout=40)
    server.close()


def only_note(kb):
    (note,) = kb.notes()
    return note


def test_tags_a_remark_and_the_private_mark_reach_the_note_and_a_save_can_be_undone(kb, site, chromium):
    kb.write("own.md", "---\ntags: [gardening]\n---\nMy own file.\n")

    def saved():
        return [note for note in kb.notes() if note.id]

    chromium.open(site.serve("/a", essay("Pruning")))
    chromium.click_button()
    popup = chromium.popup()
    screen.type_text("roses,wrong\n")  # The host need not have answered yet.
    eventually(lambda: [note.tags for note in saved()], [["roses", "wrong"]])
    popup.await_text("Saved")
    wait_for(lambda: not popup.evaluate("document.querySelector('#open').disabled"))
    chromium.press("BackSpace")
    screen.type_text("gard")
    popup.await_text("gardening", "#completions")
    chromium.press("Down", "Return")
    eventually(lambda: saved()[0].tags, ["roses", "gardening"])

    # The Enter that ends a composition belongs to the input method.
    popup.call("Input.imeSetComposition", text="yue", selectionStart=3, selectionEnd=3)
    popup.call("Input.dispatchKeyEvent", type="rawKeyDown", key="Enter", windowsVirtualKeyCode=229)
    popup.call("Input.insertText", text="月季")
    chromium.press("Return")
    eventually(lambda: saved()[0].tags, ["roses", "gardening", "月季"])

    assert saved()[0].is_private
    popup.use("#private")
    popup.use("#remember")
    wait_for(lambda: "127.0.0.1" in kb.run("config", "get", "extension.public_sites").stdout)
    assert not saved()[0].is_private

    popup.evaluate("document.querySelector('#remark').focus()")
    screen.type_text("Cut in <b>March</b>\nAsk Ann")
    popup.await_text("Cut in <b>March</b>", "#kept-remark")
    chromium.close_popup()
    eventually(lambda: saved()[0].get("remark").split(), ["Cut", "in", "<b>March</b>", "Ask", "Ann"])

    chromium.open(site.serve("/b", "<title>Soon</title><p>Coming soon.</p>"))
    chromium.press("alt+shift+s")
    popup = chromium.popup()
    popup.await_text("Saved as a short page")
    assert popup.evaluate("document.querySelector('#remember').checked")
    popup.use("#undo")
    popup.await_text("Undone")
    assert [note.title for note in saved()] == ["Pruning"]


def test_undo_is_offered_only_for_what_this_save_has_changed(kb, site, chromium):
    kb.run("add", site.serve("/a", essay("Pruning", paragraphs=2)))
    chromium.open(site.serve("/a", essay("Pruning", paragraphs=9)))
    for headline, has_undo in (("Note updated", True), ("Already saved", False)):
        time.sleep(1)  # Notes keep their times in whole seconds.
        chromium.press("alt+shift+s")
        popup = chromium.popup()
        eventually(partial(popup.text, "#about"), "127.0.0.1")
        popup.await_text(headline)
        assert popup.evaluate("document.querySelector('#undo').checkVisibility()") is has_undo
        chromium.close_popup()


def test_a_highlight_saves_its_page_takes_a_comment_and_is_painted_on_a_later_visit(kb, site, chromium):
    passage = "Quinces ripen late in the autumn."
    url = site.serve("/fruit", essay("Fruit", f"<span>{passage}</span> Pears do not."))
    tab = chromium.open(url)
    tab.evaluate("getSelection().selectAllChildren(document.querySelector('span'))")
    chromium.press("alt+shift+h")
    chromium.popup().await_text("Highlighted")
    eventually(lambda: tab.evaluate(PAINTED), passage)
    screen.type_text("Plant one")
    chromium.close_popup()
    eventually(
        lambda: [(each.text, each.comment) for each in only_note(kb).highlights], [(passage, "Plant one")]
    )
    assert "Pears do not." in only_note(kb).body

    tab = chromium.open(url)
    eventually(lambda: tab.evaluate(PAINTED), passage)
    eventually(chromium.badge, "✓")
    assert "Plant one" not in tab.evaluate("document.documentElement.outerHTML")
    tab.evaluate("history.pushState(null, '', '/never-saved')")
    eventually(lambda: (tab.evaluate(PAINTED), chromium.badge()), ("", ""))
    tab.evaluate("history.back()")
    eventually(lambda: (tab.evaluate(PAINTED), chromium.badge()), (passage, "✓"))
    assert not kb.files_holding("never-saved")
    assert "127.0.0.1" not in chromium.worker.evaluate("chrome.storage.local.get().then(JSON.stringify)")

    # Taking back a highlight that has overlapped an earlier one leaves the earlier one.
    tab.evaluate("getSelection().selectAllChildren(document.querySelector('span').parentNode)")
    chromium.press("alt+shift+h")
    chromium.popup().use("#remove-highlight")
    chromium.popup().await_text("Highlight removed")
    assert [(each.text, each.comment) for each in only_note(kb).highlights] == [(passage, "Plant one")]
    chromium.close_popup()

    chromium.focus(tab)
    tab.evaluate("getSelection().selectAllChildren(document.querySelector('span'))")
    chromium.press("alt+shift+h")
    popup = chromium.popup()
    eventually(lambda: popup.evaluate("document.querySelector('#comment').value"), "Plant one")
    popup.use("#remove-highlight")
    eventually(lambda: tab.evaluate(PAINTED), "")
    assert not only_note(kb).highlights


def test_the_popup_and_the_address_bar_search_the_vault(kb, site, chromium, library):
    source = site.serve("/source", essay("Source"))
    capture(kb.app, "Marzipan <img src=x> & almonds", "Marzipan is marzipan, of almonds.", source=source)
    kb.write(
        "cake.md", "---\nsource: javascript:alert(1)\n---\n# Cake\n\nCover it all with marzipan and bake.\n"
    )
    paths = {note.title: note.path for note in kb.notes()}
    chromium.open(site.serve("/unsaved", essay("Unsaved")))

    def search():
        chromium.press("alt+shift+f")
        popup = chromium.popup()
        screen.type_text("marzipan")
        popup.await_text("Marzipan", "#hits mark")
        eventually(lambda: popup.text("#hits > :first-child mark"), "Marzipan")
        assert popup.text("#hits h2") == "Marzipan <img src=x> & almonds"
        return popup

    popup = search()
    chromium.press("Down", "shift+Return")
    popup.await_text("did not come from a web page", "#complaint")
    chromium.press("Return")
    assert library() == "cake.md"
    wait_for(lambda: not chromium.has_popup())
    search()
    chromium.press("shift+Return")
    wait_for(lambda: "/source" in site.paths and not chromium.has_popup())

    chromium.press("ctrl+l")
    screen.type_text("kb almonds")
    wait_for(lambda: "Marzipan <img src=x> & almonds" in chromium.address_bar_suggestions())
    chromium.press("Down", "Return")
    assert library() == paths["Marzipan <img src=x> & almonds"]
    chromium.press("ctrl+l")
    screen.type_text("kb bake\n")
    chromium.popup().await_text("cake", "#hits h2")
    assert len(kb.notes()) == 2
    chromium.press("ctrl+a")
    screen.type_text("marzpian quince medlar")
    chromium.popup().await_text("Searched instead for: marzipan quince medlar", "#understood")
    chromium.popup().await_text("No match. The nearest notes", "#hits > :first-child")


def test_an_untouched_popup_goes_by_itself_and_a_second_one_opens_the_library(kb, site, chromium, library):
    tab = chromium.open(site.serve("/a", essay("Twice")))
    chromium.press("alt+shift+s")
    wait_for(chromium.has_popup)
    wait_for(lambda: not chromium.has_popup())
    chromium.focus(tab)
    chromium.press("alt+shift+s")
    popup = chromium.popup()
    popup.await_text("Already saved")
    popup.use("#open")
    assert library() == only_note(kb).path


def test_all_tabs_are_saved_once_each_and_a_sleeping_one_as_a_link(kb, site, chromium):
    chromium.open(
        site.serve("/wall", "<title>Sign in</title><h1>Sign in</h1><form><input type=password></form>")
    )
    chromium.open(site.serve("/short", "<title>Soon</title><p>Coming soon.</p>"))
    for name in ("Asleep", "One", "Two", "One"):
        tab = chromium.open(site.serve(f"/{name}", essay(name)))
    chromium.worker.evaluate(
        "chrome.tabs.query({title: 'Asleep'}).then(([tab]) => chrome.tabs.discard(tab.id))"
    )
    chromium.choose_from_menu(tab, "h1", "k", "Down", "Down", "Return")
    popup = chromium.popup()
    popup.await_text("Tabs saved: 4 of 5")
    assert (
        popup.text("#all-tabs .detail")
        == "1 with little text · 1 asleep or unreadable, so saved by link · 1 failed"
    )
    eventually(lambda: sorted(note.title for note in kb.notes("")), ["Asleep", "One", "Two"])
    chromium.close_popup()
