"""The front matter that kbtray writes suits Obsidian: aliases, the order of keys, and tags."""

import pytest

from kbtray.vault import edits
from kbtray.vault.identity import link_id
from kbtray.vault.note import Draft, Edit
from kbtray.vault.tags import merge_tags, tag_name

URL = "https://example.com/a"


@pytest.fixture
def note(app):
    fields = {"source": URL, "status": "pending", "via": "cli"}
    return app.vault.create(link_id(URL), "web", Draft("example.com/a", f"<{URL}>", fields))


def test_the_alias_follows_the_title_and_the_users_aliases_stay(app, note):
    vault = app.vault
    assert "aliases" not in note.front.values
    note = edits.write_content(vault, note.path, Draft("One, two", "text"))
    assert note.items("aliases") == ["One, two"]
    vault.edit(note.path, lambda _: Edit({"aliases": ["mine", "One, two"]}))
    assert edits.annotate(vault, note.path, title="New").items("aliases") == ["mine", "New"]
    assert edits.annotate(vault, note.path, title="mine").items("aliases") == ["mine"]
    assert edits.annotate(vault, note.path, title="Last").items("aliases") == ["mine", "Last"]
    vault.edit(note.path, lambda _: Edit({"aliases": None}))
    assert edits.annotate(vault, note.path, title="Removed").items("aliases") == []


def test_keys_that_arrive_later_go_above_the_bookkeeping(app, note):
    note = edits.write_content(
        app.vault, note.path, Draft("Title", "text", {"published": "2026", "author": "A"})
    )
    edits.annotate(app.vault, note.path, remark="two\nlines", starred=True)
    note = edits.offer_fields(app.vault, note.path, {"summary": "Short."})
    assert list(note.front.values) == [
        *("title", "aliases", "author", "published", "source", "summary", "remark", "tags", "keywords"),
        *("starred", "collected_at", "type", "id", "via", "content_hash", "fields_hash"),
    ]


def test_an_older_note_is_not_reordered(kb):
    front = "id: 3f9a1c7e52b04d68\ntitle: A\ncollected_at: 2026-01-01\ncontent_hash: x\n"
    kb.app.vault.layout.check()
    kb.write("old.md", f"---\n{front}---\n")
    assert edits.annotate(kb.app.vault, "old.md", remark="B").front.text == f"{front}remark: B\n"


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        ("C++", "Cpp"),
        ("C#", "C-sharp"),
        ("C#/.NET", "C-sharp/dotNET"),
        ("node.js", "node-js"),
        ("2024", "_2024"),
        ("#2024年", "2024年"),
        ("R&D", "R-and-D"),
        ("Disney+", "Disney-plus"),
        ("to read - later", "to-read-later"),
        ("/读书 / 历史：明朝/", "读书/历史-明朝"),
        ("[[Project X]]", "Project-X"),
        ("⭐️हिन्दी", "⭐️हिन्दी"),
        ("?!", ""),
    ],
)
def test_a_tag_is_spelt_as_obsidian_needs(typed, tag):
    assert tag_name(typed) == tag_name(tag) == tag


def test_the_users_tags_stay_as_written_and_case_makes_no_new_one():
    assert merge_tags(["#AI", "C++"], ["ai", "c++", "C", "Go", "go"]) == ["#AI", "C++", "C", "Go"]
