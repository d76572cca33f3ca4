"""Which folders belong to the vault: kbtray's own behind a link do, and those of packages do not."""

import shutil
import sys

import pytest

from kbtray.engine.vault_watcher import VaultWatcher
from kbtray.index.links import resolve_link
from kbtray.vault import listing
from kbtray.vault.note import Draft
from tests.support.instance import Instance, wait_for

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")


def link(kb, path, target):
    target.mkdir(parents=True, exist_ok=True)
    (kb.vault / path).parent.mkdir(parents=True, exist_ok=True)
    (kb.vault / path).symlink_to(target)
    return target


@needs_links
@pytest.mark.parametrize("folder", ["2027", "review", "digests", "feishu", "feishu/Space"])
def test_notes_behind_an_own_link_are_found_without_the_cache(kb, tmp_path, folder):
    kb.app.vault.layout.check()
    link(kb, folder, tmp_path / "elsewhere")
    note = kb.app.vault.create("a" * 16, "web", Draft("Volcanoes", "Magma rises."))
    note = kb.app.vault.move(note, f"{folder}/moved.md")
    shutil.rmtree(kb.app.vault.cache_folder)
    assert Instance(kb.home).app.vault.find(note.id).path == note.path
    assert kb.titles_found("magma") == ["Volcanoes"]


@needs_links
def test_in_somebodys_vault_only_the_subfolders_links_are_followed(kb, tmp_path):
    kb.vault = tmp_path / "Obsidian"
    kb.write(".obsidian/app.json", "{}")
    kb.app.choose_vault(kb.vault)
    for path in ("kbtray", "kbtray/2027", "2024", "projects", "kbtray/projects"):
        (link(kb, path, tmp_path / path.replace("/", " ")) / "a.md").write_text("text")
    assert kb.app.vault.scan().keys() == {"kbtray/a.md", "kbtray/2027/a.md"}
    store = kb.app.indexer.store
    assert resolve_link(kb.vault, store, "2027/a", "kbtray/a.md") == "kbtray/2027/a.md"
    assert resolve_link(kb.vault, store, "projects/a", "kbtray/a.md") is None


@needs_links
def test_no_file_is_listed_twice_and_loops_end(app, kb, tmp_path):
    kb.write("archive/old/a.md", "text")
    kb.write("2025/b.md", "text")
    app.vault.scan()
    link(kb, "2020", kb.vault / "archive/old")
    link(kb, "2021", kb.vault / "archive/old")
    link(kb, "2022", kb.vault)
    link(kb, "2023", tmp_path)
    link(kb, "2024", kb.vault / "2025")
    (kb.vault / "review").symlink_to("review")
    (kb.vault / "archive/old/2020").symlink_to(kb.vault / "2020")
    assert app.vault.scan().keys() == {"2020/a.md", "2025/b.md"}


@needs_links
def test_a_link_to_an_unplugged_drive_is_no_deletion(app, kb, tmp_path):
    app.vault.layout.check()
    (link(kb, "2027", tmp_path / "drive") / "a.md").write_text("text")
    app.vault.scan()
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    assert app.vault.scan().keys() == {"2027/a.md"}


@needs_links
def test_edits_behind_a_link_are_followed(app, kb, tmp_path):
    def indexed(word):
        return [hit.path for hit in app.indexer.searcher.search(word).hits]

    kb.write("own.md", "granite")
    kb.start_daemon()
    wait_for(lambda: indexed("granite"))
    (tmp_path / "a.md").write_text("basalt")
    (tmp_path / "drive").mkdir()
    file = (tmp_path / "a.md").rename(tmp_path / "drive/a.md")
    link(kb, "2027", file.parent)
    wait_for(lambda: indexed("basalt") == ["2027/a.md"])
    file.write_text("pumice")
    wait_for(lambda: indexed("pumice") == ["2027/a.md"])


@pytest.mark.parametrize(
    "folder", ["node_modules", "app/node_modules", "venv/lib/site-packages", "__pycache__"]
)
def test_folders_of_packages_are_left_out(app, kb, folder):
    kb.write("feishu/Space/node_modules/a.md", "text")
    kb.write(path := f"{folder}/left-pad/README.md", "text")
    assert listing.walk(kb.vault).keys() == {"feishu/Space/node_modules/a.md"}
    assert path in app.vault.scan([path])  # An earlier release would have recorded it.
    assert path not in app.vault.scan()

    follower = VaultWatcher(app)
    follower._on_change(folder, is_folder=True)
    follower._on_change(path, is_folder=False)
    assert not follower._woken.is_set()
