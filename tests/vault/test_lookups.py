"""Look-ups of deleted notes share one scan of the vault, and a note that has come back is found at once."""

import os
import shutil
import time

import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.vault import last_scan, listing
from kbtray.vault.identity import link_id, random_id
from kbtray.vault.note import Draft

needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs links, or deletes an open database")


@pytest.fixture
def vault(app, monkeypatch):
    monkeypatch.setattr(last_scan, "TRUSTED_SECONDS", 3600)  # A slow computer must not add a scan.
    return app.vault


@pytest.fixture
def scans(monkeypatch):
    """Gains an item for each scan of the whole vault."""
    made, walk = [], listing.walk
    monkeypatch.setattr(listing, "walk", lambda *arguments: made.append(arguments) or walk(*arguments))
    return made


def save(vault, **fields):
    return vault.create(random_id(), "text", Draft("标题", "正文", fields))


def delete(vault, note):
    """Delete a note as a file manager would, and return where its file went."""
    return (vault.root / note.path).rename(vault.root.with_name(f"trashed-{note.id}.md"))


def age_folders(vault):
    """Date every folder an hour back, so that its time is trusted."""
    for folder, _, _ in os.walk(vault.root):
        os.utime(folder, (time.time() - 3600,) * 2)


def look_up_until_settled(vault, note):
    age_folders(vault)
    assert [vault.find(note.id) for _ in range(3)] == [None] * 3


def test_many_deleted_notes_share_one_scan_while_kbtray_goes_on_saving(vault, scans):
    notes = [save(vault) for _ in range(10)]
    for note in notes:
        vault.trash(note.path)
    for note in notes * 2:
        assert vault.find(note.id) is None
        save(vault)
    assert len(scans) == 1


def test_an_id_that_was_never_saved_costs_no_scan(vault, scans):
    assert vault.find(random_id()) is None
    assert not scans


def test_unchanged_folders_are_not_listed_again(vault, monkeypatch):
    delete(vault, note := save(vault))
    look_up_until_settled(vault, note)
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scandir(folder))
    assert vault.find(note.id) is None
    assert [folder for folder in listed if ".kbtray" not in str(folder)] == []


@needs_posix
def test_links_and_other_files_cause_no_further_scan(vault, kb, scans, tmp_path):
    delete(vault, note := save(vault))
    (vault.root / "elsewhere").symlink_to(tmp_path)
    (vault.root / "loop.md").symlink_to("loop.md")
    for number in range(3):
        assert vault.find(note.id) is None
        kb.write(f"{number}.png", b"picture")
    assert len(scans) == 1


@pytest.mark.parametrize("is_settled", [True, False])
@pytest.mark.parametrize("place", ["", "renamed.md", "old/deep/a.md", "new/deep/a.md"])
def test_a_note_that_is_put_back_is_found_at_once(vault, place, is_settled):
    trashed = delete(vault, note := save(vault))
    (vault.root / "old/deep").mkdir(parents=True)
    assert vault.find(note.id) is None
    if is_settled:
        look_up_until_settled(vault, note)
    target = vault.root / (place or note.path)
    target.parent.mkdir(parents=True, exist_ok=True)
    trashed.rename(target)
    assert vault.find(note.id).path == (place or note.path)


def test_a_note_is_found_if_it_comes_back_within_one_tick_of_the_drives_clock(vault):
    trashed = delete(vault, note := save(vault))
    folder = (vault.root / note.path).parent
    changed_at = folder.stat().st_mtime_ns
    assert [vault.find(note.id), vault.find(note.id)] == [None, None]
    trashed.rename(vault.root / note.path)
    os.utime(folder, ns=(changed_at, changed_at))
    assert vault.find(note.id).path == note.path


def test_a_link_whose_note_was_put_back_is_not_saved_twice(app, vault):
    url = "https://example.com/a"
    save_link(app, Capture("cli", url))
    trashed = delete(vault, note := vault.find(link_id(url)))
    look_up_until_settled(vault, note)
    trashed.rename(vault.root / "kept.md")
    save_link(app, Capture("cli", url))
    assert list(listing.walk(vault.root)) == ["kept.md"]


def test_a_moved_note_is_found_even_if_no_folders_time_shows_it(vault):
    moved, deleted = save(vault), save(vault)
    delete(vault, deleted)
    look_up_until_settled(vault, deleted)
    folder = (vault.root / moved.path).parent
    changed_at = folder.stat().st_mtime_ns
    (vault.root / moved.path).rename(folder / "renamed.md")
    os.utime(folder, ns=(changed_at, changed_at))
    assert vault.find(moved.id).path == f"{folder.name}/renamed.md"


def test_a_moved_note_is_found_by_another_of_its_addresses(vault):
    note = save(vault, urls=["https://example.com/other"])
    (vault.root / note.path).rename(vault.root / "moved.md")
    assert vault.find(link_id("https://example.com/other")).path == "moved.md"


def test_a_note_that_was_read_half_saved_is_found_once_it_is_whole(vault, kb):
    note = save(vault)
    kb.write(note.path, "--")
    look_up_until_settled(vault, note)
    kb.write(note.path, note.text)
    assert vault.find(note.id).path == note.path


@needs_posix
def test_no_note_is_taken_for_deleted_when_the_catalogue_is_lost(vault):
    kept, deleted = save(vault), save(vault)
    delete(vault, deleted)
    look_up_until_settled(vault, deleted)
    shutil.rmtree(vault.cache_folder)
    assert vault.find(kept.id).path == kept.path


def test_a_scan_is_not_trusted_for_ever(vault, scans, monkeypatch):
    monkeypatch.setattr(last_scan, "TRUSTED_SECONDS", 0)
    delete(vault, note := save(vault))
    look_up_until_settled(vault, note)
    assert len(scans) == 3


@needs_posix
def test_a_link_that_cannot_be_followed_hides_no_renamed_note(vault):
    note = save(vault)
    (vault.root / "shortcut.pdf").symlink_to("x" * 300)
    (vault.root / note.path).rename(vault.root / "renamed.md")
    assert vault.find(note.id).path == "renamed.md"
