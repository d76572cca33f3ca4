"""Finding and handling notes from the keyboard, through the real tray on a real desktop."""

import subprocess

import pytest

from kbtray.index.job_kinds import INDEX
from tests.support import screen
from tests.support.essays import essay
from tests.support.fixtures.desktop import private_desktop
from tests.support.gui.driver import Tray
from tests.support.instance import eventually, wait_for
from tests.support.sample_articles import capture, write_own
from tests.support.screen import POPUP, open_popup, press, type_text
from tests.support.site import article


@pytest.fixture
def notes(kb):
    write_own(kb, "whale.md", "---\nsource: https://example.com/whale\n---\n独角鲸住在北极 narwhal")
    write_own(kb, "graph.md", "知识图谱 knowledge graph")
    write_own(kb, "newest.md", "别的东西")


def test_copy_note_hotkey_chinese_query_enter(kb, site, opened, notes):
    screen.start_tray(kb)
    screen.copy(site.serve("/1", article("穿山甲的鳞片")))
    path = wait_for(lambda: [note.path for note in kb.notes("") if note.id])[0]
    kb.write("later.md", "更新的笔记")  # so that the capture is not first by being newest
    wait_for(lambda: not kb.app.indexer.out_of_date([path, "later.md"]))
    open_popup()
    type_text("穿山甲")
    press("Return")
    assert opened() == str(kb.vault / path)
    assert not screen.window(POPUP)


def test_a_key_that_is_held_down_trashes_one_note(kb, notes, start_tray):
    tray = start_tray(kb)
    tray.open_popup()
    wait_for(tray.results)
    screen.xdotool("keydown", "ctrl+d", "sleep", 1.2, "keyup", "d", "keyup", "ctrl")
    eventually(tray.results, ["graph.md", "whale.md"])


def test_typing_goes_on_after_the_actions_are_closed(tray):
    tray.open_popup()
    press(*"nar", "ctrl+k", "Escape", *"whal")
    tray.await_results("narwhal")


def test_pinyin_typed_with_fcitx(kb, opened, notes, fcitx, start_tray):
    def is_composing_pinyin():
        subprocess.run(["fcitx5-remote", "-o"], check=True)
        return subprocess.check_output(["fcitx5-remote", "-n"]).strip() == b"pinyin"

    kb.env |= {"QT_IM_MODULE": "fcitx", "XMODIFIERS": "@im=fcitx"}
    tray = start_tray(kb)
    open_popup()
    wait_for(is_composing_pinyin)
    type_text("bie")
    press("Escape")  # ends the composition, not the popup
    type_text("beiji ")
    tray.await_results("北极", "whale.md")
    press("Return")
    assert opened() == str(kb.vault / "whale.md")


def test_it_leaves_on_escape_or_with_the_focus_and_lists_recent_notes(kb, opened, notes, other_program):
    editor = other_program
    editor.open_editor()
    screen.start_tray(kb)
    open_popup()
    press("Escape")
    editor.expect("editor.isActiveWindow()", True)
    open_popup()
    editor.expect("editor.isActiveWindow()", False)
    editor.open_editor()
    wait_for(lambda: not screen.window(POPUP))
    editor.kill()
    open_popup()
    press("Down", "Return")
    assert opened() == str(kb.vault / "graph.md")


def test_f5_asks_before_it_takes_another_page_and_ctrl_z_brings_the_text_back(kb, site, start_tray):
    kb.set(reviews__summaries=False)
    kb.run("add", site.serve("/a", essay("Essay")), "--tag", "mine")
    (saved,) = kb.notes()
    site.serve("/a", essay("For sale", paragraphs=1))
    tray = start_tray(kb)
    tray.search("tag:mine", saved.path)
    tray.press_when_offered("F5")
    tray.await_text(POPUP, "The page is different now.")
    assert (kb.notes()[0].text, kb.app.ledger.problems()) == (saved.text, [])
    tray.press_when_offered("Shift+F5")
    tray.await_text(POPUP, "Ctrl+Z undoes it.")
    assert kb.notes()[0].title == "For sale"
    press("Escape")
    open_popup()
    tray.press_when_offered("Ctrl+Z")
    wait_for(lambda: [(note.title, note.body) for note in kb.notes()] == [(saved.title, saved.body)])


def test_every_action_has_a_key(kb, opened, notes, start_tray):
    kb.set(reviews__summaries=False)
    short = capture(kb.app, "lines", "line\n\n" * 60, status="review", suggested_tags=["poems"])
    tray = start_tray(kb)
    tray.search("status:review", short.path)
    tray.press_when_offered("Ctrl+Shift+T")
    press("Next")
    wait_for(lambda: tray.page(POPUP, "Preview")["scrolled"])
    press("ctrl+s")
    wait_for(lambda: [note.tags for note in kb.notes("") if note.id] == [["poems"]])

    def whale():
        return next((note for note in kb.notes() if note.path == "whale.md"), None)

    tray.search("narwh", "whale.md")
    press("ctrl+l")
    wait_for(lambda: screen.paste() == "https://example.com/whale")
    press("ctrl+shift+l")
    wait_for(lambda: screen.paste() == str(kb.vault / "whale.md"))
    press("ctrl+t")
    type_text("sea arctic\n")
    wait_for(lambda: whale().tags == ["sea", "arctic"])
    press("ctrl+r")
    type_text("for: the talk\n")
    wait_for(lambda: whale().get("remark") == "for: the talk")
    tray.press_when_offered("Ctrl+Shift+P")
    press("F2")
    type_text("Narwhals\n")
    wait_for(lambda: whale().is_private and whale().title == "Narwhals")
    before = whale().text
    press("ctrl+d")
    wait_for(lambda: not whale())
    eventually(tray.results, [])
    tray.press_when_offered("Ctrl+Z")
    assert wait_for(whale).text == before
    eventually(tray.results, ["whale.md"])
    press("ctrl+Return")
    assert opened() == "https://example.com/whale"
    assert len(kb.notes()) == 4  # kbtray's own copy was not captured


def test_with_the_hotkey_taken_it_says_so_and_a_second_launch_opens_the_popup(kb, other_program, start_tray):
    other_program("register('Ctrl+Alt+K')")
    tray = start_tray(kb)
    tray.await_text(screen.TOAST, "Ctrl+Alt+K")
    kb.run(as_process=True)
    tray.await_window(POPUP)
    press("Escape")
    # Qt closes any open menu when it notices that it has lost the focus.
    eventually(tray.has_the_focus, False)
    kb.set(hotkey="Ctrl+Alt+U")
    wait_for(lambda: not tray.has_problems(), interval=0.2)
    press("ctrl+alt+u")
    tray.await_window(POPUP)


def test_with_no_tray_it_says_so_and_stays_usable(kb, monkeypatch):
    with private_desktop("--no-tray", "--no-keyring") as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        tray = Tray(kb, env=variables)
        try:
            wait_for(lambda: screen.window(screen.TOAST))
            tray.open_popup()
            tray.choose_in_popup("kbtray", "Quit")
            assert tray.process.wait(40) == 0
        finally:
            tray.kill()


def test_the_menu_sets_the_start_at_login_and_a_setting_applies_at_once(kb, start_tray, tmp_path):
    tray = start_tray(kb, env={"XDG_CONFIG_HOME": str(tmp_path)})
    tray.choose_in_menu("Start at login")
    eventually(
        lambda: [str(kb.home) in each.read_text() for each in tmp_path.glob("autostart/*.desktop")], [True]
    )

    tray.choose_in_menu("Settings…")
    tray.await_window("kbtray settings")
    tray.use("kbtray settings", "Search hotkey", "ctrl+alt+y")
    wait_for(lambda: kb.app.settings.hotkey == "Ctrl+Alt+Y")
    kb.set(language="zh")
    wait_for(lambda: screen.window("kbtray 设置"))


def test_the_list_is_filled_up_when_typing_pauses(kb, start_tray):
    for number in range(12):
        kb.write(f"{number}.md", f"narwhal {number}")
    kb.run("index")
    tray = start_tray(kb)
    tray.open_popup()
    type_text("narwhal")
    eventually(lambda: tray.field(POPUP, "query")["text"], "narwhal")
    eventually(lambda: len(tray.results()), 12)


def test_tagging_ten_results_in_a_row_tags_ten(kb, start_tray):
    for number in range(12):
        kb.write(f"{number}.md", f"narwhal {'and more words ' * number}")
    kb.run("index")
    tray = start_tray(kb)
    tray.search("narwhal", *(order := [f"{number}.md" for number in range(12)]))
    for count in range(1, 11):
        press("ctrl+t")
        type_text("zz\n")
        eventually(lambda: sum("zz" in hit["tags"] for hit in tray.rows(POPUP)["hits"]), count)
        press("Down")
    assert tray.results() == order
    assert {note.path for note in kb.notes() if note.tags} == set(order[:10])


def test_it_remembers_its_query_and_leads_on_to_the_library(kb, start_tray):
    for number in range(35):
        kb.write(f"{number}.md", f"narwhal {number}")
    kb.write("other.md", "beluga")
    kb.run("index")
    tray = start_tray(kb)
    tray.open_popup()
    type_text("narwhal")
    eventually(lambda: len(tray.results()), 30)
    press("Escape")
    tray.open_popup()
    assert tray.field(POPUP, "query")["text"] == "narwhal"
    press(*["Down"] * 31, "Return")
    tray.await_window(screen.LIBRARY)
    eventually(lambda: tray.rows(screen.LIBRARY)["count"], 35)


def test_a_typed_thought_is_saved_and_an_action_is_found_by_typing(kb, start_tray):
    tray = start_tray(kb)
    tray.open_popup()
    type_text("ask about the tusk\n")  # Enter alone saves nothing.
    press("shift+Return")
    (path,) = wait_for(tray.results)
    assert [(note.path, note.body, note.is_unread) for note in kb.notes()] == [
        (path, "ask about the tusk", True)
    ]
    press("ctrl+k")
    type_text("as read\n")
    wait_for(lambda: kb.notes()[0].is_read)


def test_a_filters_values_are_shown_whole_or_not_at_all(kb, start_tray):
    hosts = [f"a-rather-long-name-{number}.example.com" for number in range(12)]
    for host in hosts:
        capture(kb.app, host, "Text", source=f"https://{host}/")
    tray = start_tray(kb)
    tray.open_popup()
    type_text("site:")
    shown = wait_for(lambda: set(hosts) & set(tray.buttons(POPUP)))
    assert 2 < len(shown) < 12 and tray.squeezed_buttons(POPUP) == []


def test_an_empty_list_says_so_only_when_nothing_is_being_indexed(kb, start_tray):
    tray = start_tray(kb)
    tray.open_popup()
    tray.await_text(POPUP, "No notes yet.")
    wait_for(lambda: kb.app.indexer.store.has_been_synced and not kb.app.ledger.unfinished(INDEX))
    press("Escape")
    kb.app.ledger.add(INDEX.job(), delay=3600)
    tray.open_popup()
    tray.await_text(POPUP, "Indexing your notes…")
