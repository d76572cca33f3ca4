import json
import os
import sys
from urllib.parse import parse_qs, urlsplit

import pytest

from kbtray.core.errors import KbtrayError
from kbtray.ui.desktop.opening import obsidian_vaults, open_folder, open_link, open_note
from tests.support.desktop_driver import eventually, only_linux, only_windows

RECORDER = """import json, pathlib, sys
pathlib.Path(__file__).with_name("opened.json").write_text(json.dumps(sys.argv[1:]))
"""


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """A folder at the front of PATH, whose xdg-open records its arguments."""
    folder = tmp_path / "my tools"
    folder.mkdir()
    (folder / "xdg-open").write_text(f"#!{sys.executable}\n{RECORDER}")
    (folder / "xdg-open").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    return folder


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "库" / "R&D#1+%PATH%$(id).md"
    path.parent.mkdir()
    path.touch()
    return path


def opened(tools):
    record = tools / "opened.json"
    eventually(lambda: record.exists() and record.read_text() != "", True)
    return json.loads(record.read_text())


def list_vaults(folder, *vaults):
    folder.mkdir(parents=True)
    listed = {str(number): {"path": str(path), "ts": opened} for number, (path, opened) in enumerate(vaults)}
    (folder / "obsidian.json").write_text(json.dumps({"vaults": listed}, ensure_ascii=False), "utf-8")


@pytest.mark.parametrize(
    "url", ["file:///etc/hosts", "javascript:1", "--help", "", "https://a\n", "ms-msdt:x"]
)
def test_only_web_links_open(url):
    with pytest.raises(KbtrayError, match="http and https"):
        open_link(url)


@only_linux
def test_a_link_goes_to_the_default_browser(tools):
    open_link('https://example.com/中 "文"?a=1&b=%20')
    assert opened(tools) == ["https://example.com/中%20%22文%22?a=1&b=%20"]


@only_linux
def test_a_folder_goes_to_the_file_manager(tools, note):
    open_folder(note.parent)
    assert opened(tools) == [str(note.parent)]


@only_linux
@pytest.mark.parametrize(
    ("editor", "in_vault", "in_obsidian"),
    [("", True, True), ("", False, False), ("system", True, False), ("Obsidian", False, True)],
)
def test_who_opens_a_note(tools, note, tmp_path, editor, in_vault, in_obsidian):
    list_vaults(tmp_path / ".config/obsidian", (note.parent if in_vault else tools, 1))
    open_note(note, editor)
    [target] = opened(tools)
    if in_obsidian:
        assert target.startswith("obsidian://open?")
        assert parse_qs(urlsplit(target).query) == {"path": [str(note)]}
    else:
        assert target == str(note)


def test_an_editor_command_gets_the_path_as_one_argument(tools, note):
    open_note(note, f'"{sys.executable}" "{tools / "xdg-open"}" --reuse')
    assert opened(tools) == ["--reuse", str(note)]


@only_linux
def test_an_editor_path_needs_no_quotes(tools, note):
    open_note(note, str(tools / "xdg-open"))
    assert opened(tools) == [str(note)]


@only_windows
def test_a_batch_file_editor_takes_the_name_as_text(tools, note):
    (tools / "code.cmd").write_text(f'@"{sys.executable}" "%~dp0xdg-open" %*\n')
    # Wine's cmd, unlike Windows', expands a batch file's arguments a second time, so % is left out.
    note = note.rename(note.with_name("R&D^笔记.md"))
    open_note(note, "code -r")
    assert opened(tools) == ["-r", str(note)]


@only_windows
def test_a_note_goes_to_the_program_registered_for_it(tools, tmp_path):
    import winreg

    winreg.SetValue(winreg.HKEY_CLASSES_ROOT, ".kbtest", winreg.REG_SZ, "kbtest")
    command = f'"{sys.executable}" "{tools / "xdg-open"}" "%1"'
    winreg.SetValue(winreg.HKEY_CLASSES_ROOT, r"kbtest\shell\open\command", winreg.REG_SZ, command)
    note = tmp_path / "我的 笔记.kbtest"
    note.touch()
    open_note(note, "system")
    assert opened(tools) == [str(note)]


def test_failures_name_their_cause(note):
    for path, editor, cause in [
        (note, "no-such-editor -w", "no-such-editor was not found"),
        (note, '"unclosed', "unclosed quote"),
        (note.with_name("gone.md"), "", "moved or deleted"),
    ]:
        with pytest.raises(KbtrayError, match=cause):
            open_note(path, editor)
    with pytest.raises(KbtrayError, match="is not there"):
        open_folder(note)


def test_a_later_failure_is_passed_on(note):
    failures = []
    open_note(note, f'"{sys.executable}" -c "raise SystemExit(3)"', failures.append)
    eventually(lambda: ["status 3" in str(failure) for failure in failures], [True])


@only_linux
def test_vaults_come_from_every_kind_of_install_newest_first(tools, note, tmp_path):
    list_vaults(tmp_path / ".config/obsidian", (tools, 1), (tmp_path / "gone", 9))
    list_vaults(tmp_path / ".var/app/md.obsidian.Obsidian/config/obsidian", (note.parent, 3), (tools, 1))
    list_vaults(tmp_path / "snap/obsidian/current/.config/obsidian", (tmp_path, 2))
    assert obsidian_vaults() == [note.parent, tmp_path, tools]


@only_linux
@pytest.mark.parametrize("content", ["", "[]", "{}", '{"vaults": 1}', '{"vaults": {"a": {"path": null}}}'])
def test_a_damaged_vault_list_is_an_empty_one(tools, tmp_path, content):
    list_vaults(tmp_path / ".config/obsidian")
    (tmp_path / ".config/obsidian/obsidian.json").write_text(content)
    assert obsidian_vaults() == []
