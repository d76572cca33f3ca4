"""kbtray's own files, damaged."""

import sqlite3
from contextlib import closing

import pytest

from kbtray.app import App
from kbtray.engine.status import read_status
from tests.support.site import article


def damage_inside(file, name):
    """One table or index only, so that the file still opens."""
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        ((page,),) = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [name])
        ((size,),) = db.execute("PRAGMA page_size")
    with file.open("r+b") as data:
        data.seek((page - 1) * size)
        data.write(b"\xff" * size)


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("data/ledger.sqlite", "sqlite_autoindex_hosts_1"),
        ("data/ledger.sqlite", "jobs"),
        ("cache/*/catalogue.sqlite", "notes_by_time"),
    ],
)
def test_damage_that_is_met_in_mid_capture(app, kb, site, pattern, name):
    app.vault.scan(), app.ledger.counts()
    damage_inside(next(kb.home.glob(pattern)), name)
    (saved,) = kb.json("add", site.serve("/a", article("文章")))
    assert (saved["status"], len(kb.notes())) == ("ok", 1)
    assert "is damaged" in (kb.folders.data / "kbtray.log").read_text()


def test_each_damaged_ledger_is_a_problem_until_it_is_dismissed(kb):
    for dismiss_all in (True, False):
        for file in kb.folders.data.glob("ledger.sqlite*"):
            file.unlink()
        (kb.folders.data / "ledger.sqlite").write_bytes(b"damaged" * 1000)
        (problem,) = read_status(app := App(kb.folders)).problems
        assert "kbtray retry" in problem.cause and "ledger.damaged" in problem.cause
        app.ledger.dismiss("another")
        assert read_status(App(kb.folders)).problems == [problem]
        app.ledger.dismiss(None if dismiss_all else problem.key)
        assert read_status(app).problems == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (bytes(40), "line 1"),
        ("theme = 'dark'".encode("utf-16"), "UTF-8"),
        (b"theme = 3", "theme"),
    ],
)
def test_damaged_settings_neither_move_the_vault_nor_switch_a_source_on(app, kb, data, cause):
    kb.set(vault=str(kb.home / "elsewhere"), sources__clipboard=False)
    app.settings_file.path.write_bytes(data)
    again = App(kb.folders)
    assert again.settings == app.settings
    assert cause in again.settings_file.problem and "last-good-settings.toml" in again.settings_file.problem


def test_with_no_good_copy_of_the_settings_the_clipboard_is_not_watched(app, kb):
    for file in (app.settings_file.path, kb.folders.data / "last-good-settings.toml"):
        file.write_bytes(b"\xff")
    again = App(kb.folders)
    assert "Deleting it" in again.settings_file.problem and not again.settings.sources.clipboard
    app.settings_file.path.unlink()
    assert not App(kb.folders).settings_file.problem
