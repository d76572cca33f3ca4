"""Edits on Windows and on drives that cannot exchange two files."""

import errno
import os
import subprocess
import sys

import pytest

from kbtray.storage import file_swap
from kbtray.storage.atomic import sweep
from kbtray.vault import edits
from kbtray.vault.store import NoteBusyError
from tests.support.editors import by_renaming, in_place

TAGGED = "---\ntags: [a]\n---\n"


@pytest.fixture
def file(kb, monkeypatch):
    monkeypatch.setattr(file_swap, "_exchange", lambda *_: False)
    return kb.write("own.md", "first\n")


def texts(file):
    """Reads every file beside and below the note, hidden ones too."""
    files = (each for each in file.parent.rglob("*") if each.is_file() and ".kbtray" not in each.parts)
    return sorted(each.read_text() for each in files)


def refuse_links(*_):
    raise OSError(errno.EPERM, "This drive has no hard links")


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("save", [in_place, by_renaming])
@pytest.mark.parametrize("saves", [["second\n"], ["second\n", "third\n"]])
def test_a_save_after_the_last_look_survives(app, file, monkeypatch, save, saves, has_links):
    left = [*saves]
    monkeypatch.setattr(file_swap, "_exchange", lambda *_: left and save(file, left.pop(0)))
    if not has_links:
        monkeypatch.setattr(os, "link", refuse_links)
    edits.annotate(app.vault, "own.md", ["a"])
    assert texts(file) == [TAGGED + saves[-1]]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows takes both steps in one call")
@pytest.mark.parametrize(
    ("saved", "copies"), [("first\nsecond\n", []), ("only an appended line\n", ["first\n"])]
)
def test_a_save_while_the_name_is_absent_survives(app, file, monkeypatch, saved, copies):
    link, left = os.link, [saved]

    def after_a_save(*paths):
        if left:
            assert app.vault.scan().keys() == {"own.md"}
            file.write_text(left.pop())
        link(*paths)

    app.vault.scan()
    monkeypatch.setattr(os, "link", after_a_save)
    edits.annotate(app.vault, "own.md", ["a"])
    assert texts(file) == [TAGGED + saved, *copies]
    assert len(app.vault.scan()) == 1 + len(copies)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows takes both steps in one call")
def test_a_kill_between_the_steps_leaves_the_note_to_be_put_back(app, file):
    script = """
import os, pathlib, sys
from kbtray.storage import atomic, file_swap
file_swap._exchange, os.link = lambda *_: False, lambda *_: os._exit(9)
atomic.write_atomic(pathlib.Path(sys.argv[1]), b"new", only_if=b"first\\n")
"""
    assert subprocess.run([sys.executable, "-c", script, file]).returncode == 9
    assert not file.exists()
    sweep(file.parent)
    assert app.vault.scan().keys() == {"own.md"}
    assert texts(file) == [file.read_text()] == ["first\n"]


@pytest.fixture
def windows_failures(monkeypatch):
    """Stands in for ReplaceFileW. It fails with each code in the list, and leaves the files as documented."""
    from kbtray.storage import displacing

    codes = []

    def replace_file(file, new, aside):
        code = codes.pop(0) if codes else 0
        if code in (0, 1177):
            file.rename(aside)
        if code == 0:
            new.rename(file)
        return code

    monkeypatch.setattr(displacing, "_replace_file", replace_file)
    monkeypatch.setattr(displacing, "_PAUSE_SECONDS", 0)
    monkeypatch.setattr(file_swap, "displace", displacing._displace_on_windows)
    return codes


@pytest.mark.parametrize("code", [32, 33, 1175, 1176, 1177])
def test_windows_failures_leave_the_note_whole(app, file, windows_failures, monkeypatch, code):
    monkeypatch.setattr("kbtray.vault.store._EDIT_SECONDS", 0)
    windows_failures += [code] * 100
    with pytest.raises(NoteBusyError):
        edits.annotate(app.vault, "own.md", ["a"])
    assert texts(file) == [file.read_text()] == ["first\n"]
    windows_failures[:] = [code]
    edits.annotate(app.vault, "own.md", ["a"])
    assert texts(file) == [f"{TAGGED}first\n"]


def test_a_save_that_cannot_be_given_back_is_kept_as_a_copy(app, file, windows_failures, monkeypatch):
    left = ["second\n"]
    monkeypatch.setattr(file_swap, "_exchange", lambda *_: left and in_place(file, left.pop()))
    windows_failures += [0, *[32] * 10]
    edits.annotate(app.vault, "own.md", ["a"])
    assert [copy.read_text() for copy in file.parent.glob("own.conflict-*.md")] == ["second\n"]
