"""A link that another clipper has saved in the vault is already saved."""

import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.discarding import undo_captures
from kbtray.capture.imports.importing import import_file
from kbtray.capture.intake import save_link

URL = "https://example.com/post/1"


def save(kb, via="clipboard", **details):
    return save_link(kb.app, Capture(via, f"{URL}?utm_source=x", **details))


@pytest.mark.parametrize(
    "front",
    [
        f'source: "{URL}"',
        "url: http://www.example.com/post/1/#top",
        f"URL: <{URL}>",
        f"source: Example Blog\nurl: {URL}",
        f"Source:\n  - https://other.example/\n  - '{URL}'",
        f'source: "[A post (1)]({URL})"',
        f"source: [A post]({URL})",
        f"title: Rust: a guide\nsource: {URL}",
    ],
)
def test_it_is_known_however_the_address_was_written_and_undo_leaves_it(kb, front):
    file = kb.write("Clippings/A post.md", text := f"---\n{front}\n---\nbody")
    accepted = save(kb)
    assert (accepted.is_new, accepted.note.path) == (False, "Clippings/A post.md")
    assert accepted.note.source and accepted.note_now(kb.app.vault).text == text
    undo_captures(kb.app, [accepted.id])
    assert (file.read_text(), len(kb.notes()), kb.app.ledger.about([accepted.id])) == (text, 1, [])


def test_tags_and_a_remark_are_added_to_it(kb):
    kb.write("a.md", f"---\nsource: {URL}\ntags:\n  - clippings\n---\nbody")
    note = save(kb, "cli", tags=("ai",), remark="good").note
    assert note.text == f"---\nsource: {URL}\ntags:\n  - clippings\n  - ai\nremark: good\n---\nbody"


def test_somebody_elses_words_are_not_added_to_it(kb):
    kb.write("a.md", text := f"---\nsource: {URL}\n---\nbody")
    assert save(kb, "feishu", tags=("ai",), remark="good").note.text == text


def test_words_that_it_cannot_take_get_a_note_of_their_own(kb):
    file = kb.write("a.md", text := f"---\nsource: {URL}\nremark:\n  nested: key\n---\nbody")
    accepted = save(kb, "cli", remark="good")
    assert (accepted.is_new, accepted.note.get("remark"), file.read_text()) == (True, "good", text)


def test_a_link_in_the_body_or_a_deleted_clipping_does_not_count(kb):
    kb.write("mention.md", f"source: {URL}")
    file = kb.write("a.md", f"---\nsource: {URL}\n---\n")
    assert not save(kb).is_new
    file.unlink()
    assert save(kb).is_new


def test_an_import_counts_it_and_adds_no_folder_as_a_tag(kb, tmp_path):
    file = kb.write("a.md", text := f"---\nurl: {URL}\n---\nbody")
    export = tmp_path / "bookmarks.html"
    export.write_text(
        f'<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><H3>To read</H3><DL><DT><A HREF="{URL}">A</A></DL></DL>'
    )
    assert import_file(kb.app, export).known == 1
    kb.run("import", export)
    assert (file.read_text(), len(kb.notes())) == (text, 1)
