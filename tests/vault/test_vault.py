"""Finding notes, deleting them, twins, and vaults that come and go."""

import os
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from kbtray.app import App
from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.core.errors import StorageError
from kbtray.storage.atomic import TEMPORARY_SUFFIX
from kbtray.vault import edits, listing, twins
from kbtray.vault.identity import link_id
from kbtray.vault.note import Draft

URL = "https://example.com/a"
ID = link_id(URL)


def save(vault, day, url=URL, body="正文", **fields):
    draft = Draft("标题", body, {"source": url, **fields})
    return vault.create(link_id(url), "web", draft, datetime(2027, 1, day, tzinfo=UTC))


@pytest.mark.skipif(os.name == "nt", reason="deletes an open database")
def test_a_deleted_note_is_in_the_trash_and_stays_known(app, kb):
    note = save(app.vault, 1)
    app.vault.trash(note.path)
    trashed = Path(os.environ["XDG_DATA_HOME"]).glob("Trash/files/*")
    assert note.text.encode() in [file.read_bytes() for file in trashed]
    shutil.rmtree(kb.folders.cache)
    shutil.rmtree(kb.folders.data)
    again = App(kb.folders).vault
    assert again.knows(ID)
    assert again.find(ID) is None


def test_the_same_id_from_two_computers_folds_into_the_earlier_with_all_the_users_words(
    app, new_instance, kb
):
    first = save(app.vault, 1, tags=["一"], remark="早的想法", rating="5")
    other = new_instance("other").app.vault
    second = save(other, 2, tags=["二"], remark="晚的想法", rating="3", project="x")
    kb.write(second.path, second.text + "\n在另一台电脑上写的。\n")
    app.vault.scan()
    twins.fold_repeated_ids(app.vault, app.vault.catalogue.repeated_ids())
    (note,) = kb.notes()
    assert (note.path, note.tags, note.get("project")) == (first.path, ["一", "二"], "x")
    assert note.get("remark") == "早的想法\n晚的想法"
    assert "在另一台电脑上写的。" in note.body
    assert (note.get("rating"), 'rating: "3"' in note.body) == ("5", True)


def test_a_folded_id_leads_to_the_note_that_stayed_which_gains_the_content(app):
    failed = save(app.vault, 1, "https://short.example/x", body="", status="failed", error="no")
    kept = twins.fold(app.vault, save(app.vault, 2, keywords=["词"]), failed)
    assert (kept.id, kept.status, kept.body, kept.items("keywords")) == (failed.id, "", "正文", ["词"])
    assert app.vault.find(ID).path == kept.path


def test_copies_made_by_the_user_or_a_sync_tool_are_left_alone(app, kb):
    note = save(app.vault, 1)
    kb.write(
        note.path.replace(".md", ".sync-conflict-20270102-ABCDEFG.md"), note.text.replace("01-01", "01-02")
    )
    kb.write(f"projects/{note.path}", note.text)
    app.vault.scan()
    twins.fold_repeated_ids(app.vault, app.vault.catalogue.repeated_ids())
    assert len(kb.notes()) == 3


def test_a_rename_repairs_kbtrays_links(app):
    vault = app.vault
    article = save(vault, 1, status="pending", links=["a" * 16])
    link = f"[文章]({edits.relative_link('2027/x.md', article.path)})"
    message = vault.create("a" * 16, "feishu_message", Draft("消息", link), datetime(2027, 1, 1, tzinfo=UTC))
    renamed = edits.write_content(vault, article.path, Draft("真正的标题", "正文"))
    assert vault.read(message.path).body == f"[文章]({renamed.path.removeprefix('2027/')})"


def test_an_unplugged_vault_is_neither_emptied_nor_made_anew(app, kb):
    save(app.vault, 1)
    kb.vault.rename(away := kb.home / "away")
    for vault in (app.vault, App(kb.folders).vault):
        with pytest.raises(StorageError, match="missing"):
            vault.scan()
        with pytest.raises(StorageError):
            save(vault, 2, f"{URL}2")
    assert not kb.vault.exists()
    assert app.vault.catalogue.count() == 1
    away.rename(kb.vault)
    assert app.vault.find(ID)


def test_choosing_a_lost_vault_again_starts_it_afresh(app, kb):
    save(app.vault, 1)
    shutil.rmtree(kb.vault)
    kb.run("config", "set", "vault", kb.vault)
    assert save(app.vault, 2).path.startswith("2027/")


def test_in_an_existing_vault_kbtray_keeps_to_one_subfolder(app, tmp_path):
    (tmp_path / "obsidian/.obsidian").mkdir(parents=True)
    app.choose_vault(tmp_path / "obsidian")
    assert save(app.vault, 1).path.startswith("kbtray/2027/")


def test_a_vault_synced_without_its_dot_folder_keeps_its_layout(app, kb, tmp_path):
    save(app.vault, 1)
    shutil.copytree(kb.vault, tmp_path / "synced", ignore=shutil.ignore_patterns(".*"))
    app.choose_vault(tmp_path / "synced")
    assert save(app.vault, 2, f"{URL}2").path.startswith("2027/")


def test_a_vault_from_a_newer_kbtray_is_not_written_to(kb):
    kb.write(".kbtray/vault.toml", "format = 99\n")
    with pytest.raises(StorageError, match="newer"):
        save(kb.app.vault, 1)


def test_scanning_skips_dot_folders_and_keeps_online_only_files(app, kb):
    for path in ("a.md", "sub/b.MD", ".obsidian/c.md", "d.txt"):
        kb.write(path, "text")
    app.vault.scan()
    (kb.vault / "a.md").rename(kb.vault / ".a.md.icloud")
    app.vault.scan()
    app.vault.scan(["a.md"])
    assert sorted(app.vault.catalogue.stamps()) == ["a.md", "sub/b.MD"]


def test_a_note_with_the_longest_name_can_be_deleted(app, kb):
    kb.write(name := f"{'长' * 84}.md", "text")
    app.vault.scan()
    (kb.vault / name).unlink()
    app.vault.scan()
    assert app.vault.catalogue.count() == 0


def test_a_link_that_leads_to_itself_does_not_stop_a_scan(app, kb):
    kb.write("a.md", "text")
    (kb.vault / "loop.md").symlink_to("loop.md")
    app.vault.scan()
    assert list(app.vault.catalogue.stamps()) == ["a.md"]


def test_a_name_that_changed_only_its_case_is_gone(kb, monkeypatch):
    kb.write("Folder/Note.md", "text")
    monkeypatch.setattr(listing, "stamp", lambda _: "1:4")  # as on a disk that ignores case
    found = [listing.is_there(kb.vault, path) for path in ("Folder/Note.md", "Folder/note.md")]
    assert found == [True, False]


def test_links_are_repaired_after_a_crash_that_followed_the_rename(app):
    vault = app.vault
    article = save(vault, 1, status="pending", links=["a" * 16])
    link = f"[文章]({edits.relative_link('2027/x.md', article.path)})"
    message = vault.create("a" * 16, "feishu_message", Draft("消息", link), datetime(2027, 1, 1, tzinfo=UTC))
    renamed = vault.move(article, vault.places.home_of(article, "真正的标题", ""))
    edits.write_content(vault, renamed.path, Draft("真正的标题", "正文"))
    assert vault.read(message.path).body == f"[文章]({renamed.path.removeprefix('2027/')})"


def test_a_second_try_at_a_capture_finds_the_file_of_the_first(app, kb, new_instance):
    note = save(new_instance("other").app.vault, 1)
    kb.write(note.path, note.text)
    assert save(app.vault, 1).path == note.path
    assert (len(kb.notes()), ID in app.vault.saved_ids) == (1, True)


def test_a_capture_of_the_same_second_from_another_computer_swallows_no_words(app, kb, new_instance):
    note = save(new_instance("other").app.vault, 1, tags=["一"])
    kb.write(note.path, note.text)
    save(app.vault, 1, tags=["二"])
    app.vault.scan()
    twins.fold_repeated_ids(app.vault, [ID])
    assert [sorted(note.tags) for note in kb.notes()] == [["一", "二"]]


def test_a_new_note_is_changed_by_its_own_computer_only(app, kb, new_instance):
    other, now = new_instance("other"), datetime.now(UTC)
    for each, tag, time_ in ((other, "一", now - timedelta(seconds=5)), (kb, "二", now)):
        each.app.vault.create(ID, "web", Draft("标题", "正文", {"tags": [tag]}), time_)
    for each, peer, left in ((kb, other, [["一"], ["二"]]), (other, kb, [["一", "二"]])):
        shutil.copytree(peer.vault, each.vault, dirs_exist_ok=True)
        each.app.vault.scan()
        twins.fold_repeated_ids(each.app.vault, [ID])
        assert [note.tags for note in each.notes()] == left


def test_one_computer_finishes_a_file_that_both_made(app, kb, new_instance):
    other = new_instance("other")
    note, _ = save(app.vault, 1), save(other.app.vault, 1)
    for each, peer in ((kb, other), (other, kb)):
        shutil.copytree(peer.vault, each.vault, dirs_exist_ok=True)
    assert sorted(each.app.vault.saved_ids.is_anothers_twin(note) for each in (kb, other)) == [False, True]


def test_a_scan_gives_the_stamps_that_it_saw_though_a_slower_one_records_after_it(app, kb, monkeypatch):
    file, record = kb.write("a.md", "text"), app.vault.catalogue.record
    slower = [(app.vault.read("a.md"), "1:4")]
    monkeypatch.setattr(app.vault.catalogue, "record", lambda notes: (record(notes), record(slower)))
    assert app.vault.scan(["a.md"]) == {"a.md": listing.stamp(file)}


def test_twins_wait_while_another_computer_is_fetching_and_each_keeps_to_its_own(
    app, kb, new_instance, monkeypatch
):
    other, now = new_instance("other"), datetime.now(UTC)
    draft = Draft("标题", "", {"source": URL, "status": "pending"})
    theirs = other.app.vault.create(ID, "web", draft, now - timedelta(seconds=5))
    shutil.copytree(other.vault, kb.vault)
    app.vault.scan()
    ours = save_link(app, Capture("cli", URL, collected_at=now)).note
    assert app.vault.find(ID).path == ours.path != theirs.path

    edits.write_content(app.vault, ours.path, Draft("标题", "正文"))
    twins.fold_repeated_ids(app.vault, [ID])
    assert len(kb.notes()) == 2

    monkeypatch.setattr(time, "time", lambda: now.timestamp() + 400)  # it has been switched off
    twins.fold_finished_twins(app.vault)
    assert [(note.path, note.status, note.body) for note in kb.notes()] == [(theirs.path, "", "正文")]


@pytest.mark.parametrize("card", [b"", b"format = ", b"\xff\x00", b"format = 'one'"])
def test_a_damaged_vault_card_is_named_with_its_cure(app, kb, card):
    save(app.vault, 1)
    file = kb.write(".kbtray/vault.toml", card)
    with pytest.raises(StorageError, match=r"vault\.toml is damaged\. Delete it"):
        App(kb.folders).vault.scan()
    file.unlink()
    assert save(App(kb.folders).vault, 2, f"{URL}2").path.startswith("2027/")


def test_what_a_killed_process_was_writing_is_cleared_away(app, kb):
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as ended:
        pass
    files = [kb.write(f"2027/.{pid}-00{TEMPORARY_SUFFIX}", "half") for pid in (ended.pid, os.getpid())]
    app.vault.scan()
    assert [file.exists() for file in files] == [False, True]


def test_a_link_saved_anew_after_its_deletion_is_still_this_computers_own(app, kb):
    app.vault.trash(save(app.vault, 1).path)
    now = datetime.now(UTC)
    first, second = (
        save_link(app, Capture("cli", URL, collected_at=time_)) for time_ in (now - timedelta(seconds=5), now)
    )
    assert (first.is_new, second.is_new, len(kb.notes())) == (True, False, 1)


def test_a_fold_leaves_the_keys_that_gain_nothing_as_they_were_written(app, kb):
    first = save(app.vault, 1)
    text = first.text.replace("tags: []", "tags: a, b\nprivate: false\nremark:")
    kb.write(first.path, text)
    folded = twins.fold(app.vault, first, save(app.vault, 2, tags=["a"]))
    assert folded.text == text.replace("\ntype:", "\nalso_collected_at: ['2027-01-02T00:00:00+00:00']\ntype:")


def test_twins_whose_front_matter_cannot_be_joined_stop_no_scan(app, kb, new_instance):
    other, now = new_instance("other"), datetime.now(UTC)
    other.app.vault.create(ID, "web", Draft("标题", "正文"), now - timedelta(seconds=5))
    ours = app.vault.create(ID, "web", Draft("标题", "正文"), now)
    kb.write(ours.path, ours.text.replace("tags: []", "tags: &mine [a]\ntopics: *mine"))
    shutil.copytree(other.vault, kb.vault, dirs_exist_ok=True)
    app.vault.scan()
    twins.fold_repeated_ids(app.vault, [ID])
    assert len(kb.notes()) == 2
