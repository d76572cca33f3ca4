"""An editor saves a note while kbtray updates it, and both changes survive."""

import os
import sys

import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.engine.orphans import requeue_orphans
from kbtray.storage import file_swap
from kbtray.vault import edits, twins
from kbtray.vault.note import Draft, Edit
from kbtray.vault.store import NoteBusyError
from tests.support.editors import by_renaming, in_place

ARTICLE = Draft("标题", "正文。")


@pytest.fixture
def pending(app):
    accepted = save_link(app, Capture("cli", "https://a.invalid/"))
    app.ledger.cancel(accepted.id)
    return accepted.note


@pytest.mark.parametrize("save", [in_place, by_renaming])
@pytest.mark.parametrize("saves", [["second\n"], ["second\n", "third\n"]])
def test_saves_at_the_very_moment_of_kbtrays_rename(app, kb, monkeypatch, save, saves):
    file, exchange, left = kb.write("own.md", "first\n"), file_swap._exchange, [*saves]

    def after_a_save(*paths):
        if left:
            save(file, left.pop(0))
        return exchange(*paths)

    monkeypatch.setattr(file_swap, "_exchange", after_a_save)
    edits.annotate(app.vault, "own.md", ["a"])
    assert file.read_text() == f"---\ntags: [a]\n---\n{saves[-1]}"


def test_a_scan_in_the_middle_of_an_edit_does_not_have_it_made_twice(app, kb, monkeypatch):
    file, exchange = kb.write("own.md", "first\n"), file_swap._exchange
    os.utime(file, (0, 0))
    monkeypatch.setattr(file_swap, "_exchange", lambda *paths: (exchange(*paths), app.vault.scan())[0])
    assert app.vault.edit("own.md", lambda note: Edit(body=f"{note.body}!")).body == "first!"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can tell")
def test_a_file_that_is_open_for_writing_is_not_replaced(app, kb, monkeypatch):
    monkeypatch.setattr("kbtray.vault.store._EDIT_SECONDS", 0)
    file = kb.write("own.md", "first\n")
    with file.open("a") as editor:
        if not file_swap._is_open_for_writing(file):
            pytest.skip("this file system has no leases")
        with pytest.raises(NoteBusyError):
            edits.annotate(app.vault, "own.md", ["a"])
        editor.write("second\n")
    edits.annotate(app.vault, "own.md", ["a"])
    assert file.read_text() == "---\ntags: [a]\n---\nfirst\nsecond\n"


def test_a_save_under_the_name_that_a_note_had_while_pending(app, kb, pending):
    edits.write_content(app.vault, pending.path, ARTICLE)
    kb.write(pending.path, f"{pending.text}\n我的想法\n")
    app.vault.scan()
    twins.fold_repeated_ids(app.vault, [pending.id])
    (note,) = kb.notes()
    assert (note.status, "正文。" in note.body, "我的想法" in note.body) == ("", True, True)


def test_a_save_over_the_fetched_text_has_it_fetched_again(app, kb, pending):
    (kb.vault / pending.path).rename(kb.vault / "mine.md")
    edits.write_content(app.vault, app.vault.find(pending.id).path, ARTICLE)
    assert not requeue_orphans(app, [pending.id])
    kb.write("mine.md", f"{pending.text}\n我的想法\n")
    app.vault.scan()
    assert requeue_orphans(app, [pending.id])
    assert [job.key for job in app.ledger.unfinished()] == [pending.id]
