"""Trashing a note takes along whatever only it uses, and undoing that brings it all back."""

import os
from pathlib import Path

from kbtray.recall.triage import decisions
from tests.support import sample_files
from tests.support.essays import essay


def attachments(kb):
    return sorted(file.name for file in kb.vault.glob("attachments/*"))


def test_the_stored_page_and_unshared_attachments_go_with_the_note_and_come_back(kb, app, site, capture):
    for name, size in (("own", 201), ("shared", 202), ("embedded", 203)):
        site.serve(f"/{name}.png", sample_files.png(size=(size, size)), "image/png")
    capture(site.serve("/other", essay("Other", '<img src="/shared.png">')))
    shared = attachments(kb)
    note = capture(
        site.serve("/a", essay("Essay", *(f'<img src="/{n}.png">' for n in ("own", "shared", "embedded"))))
    )
    own, embedded = (line.rpartition("/")[2].rstrip(")") for line in note.body.split("\n\n")[-3::2])
    kb.write("mine.md", f"![[{embedded}]]")
    before = {
        file: file.read_bytes() for file in [*kb.vault.glob("attachments/*"), *kb.home.rglob("pages/*")]
    }

    undo = decisions.trash(app, note.path)
    assert attachments(kb) == sorted([*shared, embedded])
    assert list(kb.folders.data.rglob(f"{note.id}*")) == []
    assert os.name == "nt" or (Path(os.environ["XDG_DATA_HOME"]) / "Trash/files" / own).exists()
    undo()
    assert {file: file.read_bytes() for file in before} == before
    assert app.vault.find(note.id).text == note.text


def test_an_added_files_original_goes_with_its_note(kb, app, tmp_path):
    (file := tmp_path / "report.md").write_text("# Report")
    (added,) = kb.json("add", file)
    decisions.trash(app, app.vault.find(added["id"]).path)
    assert (attachments(kb), file.exists()) == ([], True)


def test_earlier_texts_go_with_the_note_and_come_back(kb, app, site, capture):
    note = capture(site.serve("/a", essay("Essay", "quincewords")))
    site.serve("/a", essay("Essay", "other words"))
    kb.run("refetch", note.id)
    undo = decisions.trash(app, note.path)
    assert [file for file in kb.files_holding("quincewords") if file.is_relative_to(kb.folders.data)] == []
    undo()
    assert "quincewords" in app.vault.versions.of(note)[0].read().body
