"""Captures go where the patterns say, through renames, clashes, crashes and changes of pattern."""

import shutil
from datetime import datetime, timedelta

import pytest

from kbtray.vault import edits, twins
from kbtray.vault.attachments import save_attachment
from kbtray.vault.identity import link_id, random_id
from kbtray.vault.note import Draft
from tests.support.site import article

WHEN = datetime(2026, 3, 4, 5, 6, 7).astimezone()
URL = "https://example.com/a"


@pytest.fixture
def vault(kb):
    kb.set(notes__file_name="{title}")
    return kb.app.vault


def pending(vault, url=URL, when=WHEN):
    draft = Draft(url.partition("://")[2], f"<{url}>", {"source": url, "status": "pending"})
    return vault.create(link_id(url), "web", draft, when)


def test_a_newly_adopted_obsidian_vault_gets_plain_titles_and_the_old_vault_keeps_its_names(
    kb, site, tmp_path
):
    kb.run("add", "一句话")
    (tmp_path / "notes/.obsidian").mkdir(parents=True)
    kb.run("config", "set", "vault", tmp_path / "notes")
    (saved,) = kb.json("add", site.serve("/a", article("4.8 级地震")))
    assert saved["path"] == str(tmp_path / f"notes/kbtray/{datetime.now():%Y}/4.8 级地震.md")

    (kb.vault / ".obsidian").mkdir()
    shutil.rmtree(kb.vault / ".kbtray")
    kb.run("config", "set", "vault", kb.vault)
    (saved,) = kb.json("add", "另一句话")
    assert saved["path"].endswith(f"-另一句话-{saved['id'][:6]}.md")


def test_a_capture_does_not_take_the_name_of_an_own_note_in_another_folder(kb, vault):
    vault.layout.check()
    kb.write("Notes/Languages/python.md", "mine")
    kb.write("Other.md", "# Rust")
    vault.scan()
    note = edits.write_content(vault, pending(vault).path, Draft("Python", "text"))
    assert (note.path, note.items("aliases")) == (f"2026/Python {note.id[:6]}.md", ["Python"])
    assert vault.create(random_id(), "text", Draft("Rust", "text"), WHEN).path == "2026/Rust.md"


def test_names_that_clash_get_a_suffix_at_every_step(kb, vault):
    own = kb.write("2026/CAFE\u0301.md", "mine")
    created = vault.create(random_id(), "text", Draft("Café", "one"), WHEN)
    renamed = edits.write_content(vault, pending(vault).path, Draft("café", "two"))
    short = pending(vault, f"{URL}b")
    short = edits.write_content(vault, short.path, Draft("Café", "three", {"status": "review"}))
    assert (short.path, short.items("aliases")) == ("review/Café.md", [])
    kept = edits.accept_review(vault, short.path)
    for note in (created, renamed, kept):
        assert note.path == f"2026/{note.title} {note.id[:6]}.md"
        assert note.items("aliases") == [note.title] and note.is_untouched
    assert own.read_text() == "mine" and len(kb.notes()) == 4


@pytest.mark.parametrize(
    ("before", "after"),
    [("", "{title}"), ("{site} {id}", "{title}"), ("{title}", "{date}-{time}-{title}-{id}")],
)
def test_a_note_that_was_pending_under_another_pattern_is_renamed_and_no_other(kb, before, after):
    kb.set(notes__file_name=before)
    vault = kb.app.vault
    note, done = pending(vault), vault.create(random_id(), "text", Draft("Done", "text"), WHEN)
    kb.set(notes__file_name=after, notes__folder="{year}/{month}")
    note = edits.write_content(vault, note.path, Draft("Title", "text"))
    assert note.path.startswith("2026/03/") and "Title" in note.path
    assert {each.text for each in kb.notes()} == {note.text, done.text} and vault.find(
        done.id
    ).path == done.path


def test_a_pending_note_that_the_user_renamed_stays(vault):
    (vault.root / pending(vault).path).rename(vault.root / "2026/Mine.md")
    note = edits.write_content(vault, "2026/Mine.md", Draft("Title", "text"))
    assert (note.path, note.items("aliases")) == ("2026/Mine.md", ["Title"])


def test_a_crash_after_a_write_or_a_rename_makes_no_second_note(kb, vault):
    note = pending(vault)
    vault.catalogue.record(forget=[note.path])
    assert pending(vault).path == note.path
    (vault.root / note.path).rename(vault.root / "review.tmp")
    kb.write("review/Title.md", (vault.root / "review.tmp").read_bytes())
    short = edits.write_content(vault, vault.find(note.id).path, Draft("Title", "text", {"status": "review"}))
    assert (
        [edits.accept_review(vault, short.path).path]
        == [each.path for each in kb.notes()]
        == ["2026/Title.md"]
    )


@pytest.mark.parametrize("folder", ["", "{year}/{month}/{site}"])
def test_pictures_are_found_from_a_folder_of_any_depth(kb, vault, folder):
    kb.set(notes__folder=folder)
    picture = save_attachment(vault, b"picture", ".png")

    def check(note):
        target = note.body.removeprefix("![](").removesuffix(")")
        assert ((vault.root / note.path).parent / target).read_bytes() == b"picture" and note.is_untouched

    check(vault.create(random_id(), "image", Draft("Picture", f"![](../{picture})"), WHEN))
    note = pending(vault)
    body = f"![]({edits.relative_link(note.path, picture)})"
    check(short := edits.write_content(vault, note.path, Draft("Short", body, {"status": "review"})))
    check(kept := edits.accept_review(vault, short.path))
    check(edits.move_note(vault, kept, short.path))


def test_a_folder_is_never_a_file_or_an_unfollowed_link(kb, vault, tmp_path):
    kb.set(notes__folder="{title}")
    kb.write("a.md", "mine")
    kb.write("Inbox/mine.md", "mine")
    (vault.root / "linked").symlink_to(tmp_path, target_is_directory=True)
    notes = [vault.create(random_id(), "text", Draft(title, "text")) for title in ("a.md", "Inbox", "linked")]
    assert [note.path.partition("/")[0] for note in notes] == ["a.md_", "Inbox", "linked_"]


def test_a_folder_that_was_named_after_the_address_is_not_left_behind(kb, vault):
    kb.set(notes__folder="{year}/{title}")
    edits.write_content(vault, pending(vault).path, Draft("Title", "text"))
    assert [folder.name for folder in (vault.root / "2026").iterdir()] == ["Title"]


def test_twins_fold_under_plain_names_and_the_users_copy_does_not(kb, vault):
    first = edits.write_content(vault, pending(vault).path, Draft("Title", "text"))
    kb.write("2026/Title 1.md", first.text)
    second = pending(vault, when=WHEN + timedelta(hours=1))
    second = edits.write_content(vault, second.path, Draft("Title", "text", {"tags": ["later"]}))
    assert second.path == f"2026/Title {first.id[:6]}.md"
    vault.scan()
    twins.fold_repeated_ids(vault, [first.id])
    assert {note.path: note.tags for note in kb.notes()} == {
        "2026/Title.md": ["later"],
        "2026/Title 1.md": [],
    }


def test_a_second_computer_without_the_dot_folder_knows_the_vault(vault, new_instance):
    pending(vault)
    shutil.rmtree(vault.root / ".kbtray")
    other = new_instance("other").app
    other.choose_vault(vault.root)
    assert other.vault.layout.place("review") == "review"
