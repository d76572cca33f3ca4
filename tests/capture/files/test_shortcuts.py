import plistlib

import pytest

from kbtray.capture.files.dropped_files import save_dropped_file
from kbtray.capture.job_kinds import DroppedFile
from kbtray.vault.identity import link_id
from tests.support.site import article

FORMS = {
    ".url": lambda url: f"[InternetShortcut]\r\nURL={url}\r\n".encode("utf-16"),
    ".webloc": lambda url: plistlib.dumps({"URL": url}, fmt=plistlib.FMT_BINARY),
}


@pytest.fixture
def drop(app, tmp_path, finish):
    def drop(url):
        (file := tmp_path / "a.url").write_bytes(FORMS[".url"](url))
        save_dropped_file(app, "drop:1", DroppedFile(str(file), ""))
        return finish(link_id(url))

    return drop


@pytest.mark.parametrize("suffix", FORMS)
def test_adding_a_shortcut_adds_its_link(kb, site, tmp_path, suffix):
    url = site.serve("/a", article("混合检索"))
    (file := tmp_path / f"Link{suffix}").write_bytes(FORMS[suffix](url))
    kb.run("add", file, "--tag", "work")
    (note,) = kb.notes()
    assert (note.kind, note.source, note.title, note.tags) == ("web", url, "混合检索", ["work"])
    assert "Already saved" in kb.run("add", url).stderr


def test_a_shortcut_to_anything_else_stays_a_file(kb, tmp_path):
    (file := tmp_path / "Game.url").write_bytes(FORMS[".url"]("file:///C:/game.exe"))
    kb.run("add", file)
    assert [(note.kind, note.source) for note in kb.notes()] == [("file", "")]


def test_a_damaged_shortcut_is_refused(kb, tmp_path):
    (file := tmp_path / "a.webloc").write_text("<plist>")
    assert "damaged" in kb.run("add", file, code=1).stderr


def test_a_dropped_shortcut_reaches_no_private_or_secret_address(site, other_site, trust, drop):
    trust(other_site)
    notes = [
        drop(site.serve("/a", article("内网"))),
        drop(other_site.serve("/reset-password?token=a1B2c3D4e5F6g7H8i9J0", article("重置"))),
    ]
    assert [note.status for note in notes] == ["failed", "failed"]
    assert site.requests == other_site.requests == []


def test_a_dropped_shortcuts_note_stays_deleted(app, site, trust, drop):
    trust(site)
    note = drop(url := site.serve("/a", article("混合检索")))
    assert (note.title, note.get("via")) == ("混合检索", "drop-folder")
    app.vault.trash(note.path)
    assert drop(url) is None


def test_a_downloaded_shortcut_is_not_followed(site, capture):
    note = capture(site.serve("/a.url", FORMS[".url"](f"{site.base}/b"), "application/octet-stream"))
    assert (note.kind, site.paths) == ("file", ["/a.url"])
