"""The settings window and the first run, through the real tray on a real desktop."""

import json
import socket
import subprocess

import pytest

from kbtray.ui.settings.window import _PAGES
from tests.support import screen
from tests.support.fake_model import FakeModel
from tests.support.instance import eventually, wait_for
from tests.support.screen import POPUP, press, type_text

SETTINGS, WELCOME = "kbtray settings", "Welcome to kbtray"


@pytest.fixture
def open_page(kb, start_tray):
    def start(name):
        tray = start_tray(kb)
        tray.choose_in_menu("Settings…")
        tray.await_window(SETTINGS)
        tray.select_row(SETTINGS, "pages", list(_PAGES).index(name))
        tray.settle()
        return tray

    return start


def choose_file(tray, button, title, path):
    tray.use(SETTINGS, button, "space")
    tray.await_window(title)
    type_text(f"{path}\n")
    tray.await_window(SETTINGS)


def test_a_hotkey_is_recorded_and_cleared_while_no_live_one_fires(kb, open_page):
    screen.copy("words that the save hotkey would save")
    tray = open_page("general")
    tray.use(SETTINGS, "Search hotkey", "x")
    tray.await_text(SETTINGS, "needed for typing")
    press("ctrl+alt+j")
    tray.await_text(SETTINGS, "other hotkey")
    press("Escape")
    assert tray.field(SETTINGS, "Search hotkey")["text"] == "Ctrl+Alt+K"
    press("Return", "ctrl+alt+k")
    tray.settle()
    assert (screen.window(POPUP), kb.notes()) == ("", [])

    press("Return", "ctrl+shift+1")
    eventually(lambda: kb.app.settings.hotkey, "Ctrl+Shift+1")
    tray.use(SETTINGS, "Save hotkey", "BackSpace")
    eventually(lambda: kb.app.settings.save_hotkey, "")
    press("ctrl+shift+1")
    tray.await_window(POPUP)


def test_the_editor_is_chosen_from_those_installed_or_as_a_file(kb, open_page, opened, tmp_path):
    typora, other = tmp_path / "bin/typora", tmp_path / "my editor"
    for program in (typora, other):
        program.write_text("#!/bin/sh\n")
    typora.chmod(0o755)
    tray = open_page("general")
    tray.use(SETTINGS, "Open notes with", "t", "y")
    eventually(lambda: kb.app.settings.editor, "typora")
    choose_file(tray, "Another program…", "Choose a program", other)
    tray.await_text(SETTINGS, "my editor is not a program")
    other.chmod(0o755)
    choose_file(tray, "Another program…", "Choose a program", other)
    eventually(lambda: tray.choice(SETTINGS, "Open notes with")["text"], str(other))
    assert kb.app.settings.editor == str(other)


def test_the_example_follows_the_patterns_as_they_are_typed(kb, open_page):
    tray = open_page("notes")
    tray.use(SETTINGS, "File name", text="{titel}")
    tray.await_text(SETTINGS, "There is no field {titel}")
    tray.use(SETTINGS, "File name", text="{title}")
    tray.use(SETTINGS, "Folder", text="clips/{site}")
    tray.await_text(SETTINGS, "clips/example.com/An article.md")
    press("Return")
    eventually(
        lambda: [kb.app.settings.notes.file_name, kb.app.settings.notes.folder], ["{title}", "clips/{site}"]
    )


def test_an_excluded_folder_is_picked_from_the_vault(kb, open_page, tmp_path):
    kb.write("work/drafts/a.md", "a draft")
    tray = open_page("search")
    choose_file(tray, "Add a folder…", "Choose a folder", tmp_path)
    tray.await_text(SETTINGS, "inside the vault")
    choose_file(tray, "Add a folder…", "Choose a folder", kb.vault / "work/drafts")
    eventually(lambda: kb.app.settings.search.excluded_folders, ("work/drafts",))


def test_the_copied_configuration_starts_this_kbtray_for_an_assistant(kb, open_page):
    open_page("mcp").click(SETTINGS, "Copy configuration")
    server = json.loads(screen.paste())["mcpServers"]["kbtray"]
    assert server["env"] == {"KBTRAY_HOME": str(kb.home)}
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([server["command"], *server["args"]], env=kb.env, **pipes) as process:
        print(request, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "kbtray"


def test_the_focus_stays_on_the_button_that_tests_the_model(kb, open_page):
    with FakeModel() as model:
        kb.set(llm__base_url=model.base_url, llm__model="any")
        tray = open_page("models")
        tray.click(SETTINGS, "Test")
        tray.await_text(SETTINGS, "It works")
    assert tray.place(SETTINGS) == {"focus": "Test", "scrolled": 0}
    press("Tab")
    assert tray.place(SETTINGS)["focus"] == "Daily cap"


@pytest.mark.parametrize("control", ["Ignored sites", "Keep fetched pages"])
def test_esc_closes_the_window_from_a_field(open_page, control):
    open_page("capture").use(SETTINGS, control, "Escape")
    wait_for(lambda: not screen.window(SETTINGS))


def test_the_first_run_names_both_hotkeys_and_the_library_and_offers_the_model(kb, start_tray):
    with socket.socket() as reserved:  # As a proxy that is down, it keeps the download on this computer.
        reserved.bind(("127.0.0.1", 0))
        proxy = f"127.0.0.1:{reserved.getsockname()[1]}"
        tray = start_tray(kb, first_run=True, env={"all_proxy": f"http://{proxy}"})
        tray.await_window(WELCOME)
        said = " ".join(tray.labels(WELCOME))
        assert [word for word in ("Ctrl+Alt+J", "Ctrl+Alt+K", "library") if word not in said] == []
        tray.use(WELCOME, "Install the model", "space")
        tray.await_text(WELCOME, f"The proxy {proxy} is down")
    eventually(lambda: tray.place(WELCOME)["focus"], "Install the model")
