"""Merging moves the links to the note that goes, and undoing moves them back."""

from datetime import UTC, datetime

import pytest

from kbtray.recall.triage import merges
from kbtray.vault.edits import append_content, relative_link, write_content
from kbtray.vault.identity import link_id
from kbtray.vault.note import Draft


def link_to(note):
    return f"[{note.title}]({relative_link('2027/x.md', note.path)})"


@pytest.fixture
def notes(app):
    def save(letter, day, body, links):
        draft = Draft(letter, body, {"links": [each * 16 for each in links]})
        return app.vault.create(letter * 16, "text", draft, datetime(2027, 1, day, tzinfo=UTC))

    first, second = save("a", 1, "正文", "c"), save("b", 2, "正文，转载", "c")
    return first, second, save("c", 3, f"{link_to(first)}\n\n{link_to(second)}", "ab")


def test_undoing_gives_every_file_its_bytes_back(app, kb, notes):
    done = merges.merge(app, notes[0].path, notes[1].path)
    assert app.vault.read(notes[2].path).body.count(notes[0].path.removeprefix("2027/")) == 2
    merges.undo(app, done)
    assert [note.text for note in kb.notes()] == [note.text for note in notes]


def test_undoing_restores_a_link_in_a_note_that_has_changed_since(app, notes):
    done = merges.merge(app, notes[0].path, notes[1].path)
    append_content(app.vault, notes[2].path, "后来写的")
    merges.undo(app, done)
    assert app.vault.read(notes[2].path).body == f"{notes[2].body}\n\n后来写的"


def test_earlier_texts_follow_a_merge_and_its_undoing(app):
    def save(name, day):
        url = f"https://a.example/{name}"
        return app.vault.create(
            link_id(url), "web", Draft(name, "旧", {"source": url}), datetime(2027, 1, day, tzinfo=UTC)
        )

    first, second = save("a", 1), write_content(app.vault, save("b", 2).path, Draft("b", "新"))
    done = merges.merge(app, first.path, second.path)
    assert [version.read().title for version in app.vault.versions.of(done.merged)] == ["b"]
    merges.undo(app, done)
    assert [len(app.vault.versions.of(note)) for note in (first, second)] == [0, 1]
