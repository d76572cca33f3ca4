"""The note format, and the promise never to overwrite what the user wrote."""

import re
from datetime import datetime

import pytest
import yaml

from kbtray.core.errors import KbtrayError
from kbtray.vault import edits
from kbtray.vault.note import Draft, Edit, Note

MOST_BYTES = 143
ID = "3f9a1c7e52b04d68"
PENDING = Draft(
    "example.com/a", "<https://example.com/a>", {"source": "https://example.com/a", "status": "pending"}
)
ARTICLE = Draft("混合检索: 原理与实践", "正文。", {"keywords": ["检索"]})


def front_matter(text):
    """As another program's YAML parser reads it."""
    return yaml.safe_load(text.split("\n---\n")[0])


def rewrite(vault, note, old, new):
    file = vault.root / note.path
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def vault(app):
    return app.vault


@pytest.mark.parametrize(
    "title",
    [
        "a: b \"c\" 'd'",
        "a/b\\c?*<>|",
        "🎉 party 👨‍👩‍👧",
        "长" * 300,
        "---",
        "CON",
        "no",
        "2024",
        "1e3",
        "[x] #y",
        "...",
    ],
)
def test_any_title_gives_valid_front_matter_and_a_valid_name(vault, title):
    note = edits.write_content(vault, vault.create(ID, "web", PENDING).path, Draft(title, "正文"))
    name = note.path.rpartition("/")[2]
    assert front_matter((vault.root / note.path).read_text())["title"] == title
    assert len(name.encode()) <= MOST_BYTES
    assert re.fullmatch(r"\d{8}-\d{6}-([\w-]+-)?3f9a1c\.md", name)


def test_a_pending_note_is_renamed_once(vault):
    pending = vault.create(ID, "web", PENDING, datetime(2027, 1, 1, 15, 30, 22).astimezone())
    note = edits.write_content(vault, pending.path, ARTICLE)
    assert note.path == "2027/20270101-153022-混合检索-原理与实践-3f9a1c.md"
    assert (note.status, note.body) == ("", "正文。")
    assert edits.write_content(vault, note.path, Draft("新标题", "新正文")).path == note.path


def test_a_pending_note_that_the_user_moved_stays_there(vault):
    (vault.root / vault.create(ID, "web", PENDING).path).rename(vault.root / "mine.md")
    assert edits.write_content(vault, vault.find(ID).path, ARTICLE).path == "mine.md"


def test_late_content_goes_below_what_the_user_wrote(vault):
    pending = vault.create(ID, "web", PENDING)
    rewrite(vault, pending, "<https://example.com/a>", "我的想法")
    note = edits.write_content(vault, pending.path, ARTICLE)
    assert (note.body, note.status) == ("我的想法\n\n正文。", "")
    assert note.get("content_hash") == pending.get("content_hash")


def test_a_new_version_of_an_edited_note_goes_into_one_sibling(vault, kb):
    note = vault.create(ID, "web", ARTICLE)
    rewrite(vault, note, "正文。", "正文，和我的批注。")
    for version in ("第二版", "第三版"):
        edits.write_content(vault, note.path, Draft(ARTICLE.title, version))
    assert sorted(each.body for each in kb.notes()) == ["正文，和我的批注。", "第三版"]


def test_an_editors_line_endings_are_no_edit(vault):
    note = vault.create(ID, "web", ARTICLE)
    (vault.root / note.path).write_bytes(note.text.rstrip().replace("\n", "\r\n").encode("utf-8-sig"))
    assert vault.read(note.path).is_untouched


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_adding_a_tag_changes_nothing_else(vault, kb, encoding, newline):
    text = "---\n# 注释\nrating:   5\ntags:\n  - 旧\n\nnested: {a: [1, 2]}\nlong: |\n  一\n  二\n---\n正文  \n\n\n"
    file = kb.write("own.md", text.replace("\n", newline).encode(encoding))
    edits.annotate(vault, "own.md", ["新 标签"])
    expected = text.replace("tags:\n  - 旧\n", "tags:\n  - 旧\n  - 新-标签\n")
    assert file.read_bytes() == expected.replace("\n", newline).encode(encoding)


@pytest.mark.parametrize("front", ["title: a: b: [", "just a line", "{title: x, tags: [a]}"])
def test_front_matter_that_cannot_be_edited_safely_is_never_rewritten(vault, kb, front):
    file = kb.write("own.md", text := f"---\n{front}\n---\nbody\n")
    with pytest.raises(KbtrayError, match="front matter"):
        edits.annotate(vault, "own.md", ["tag"])
    assert file.read_text() == text


def test_content_still_arrives_when_the_user_broke_the_front_matter(vault):
    pending = vault.create(ID, "web", PENDING)
    rewrite(vault, pending, "tags: []", "tags: [oops")
    note = edits.write_content(vault, vault.find(ID).path, ARTICLE)
    assert "tags: [oops" in note.text
    assert note.body.endswith("正文。")


def test_a_save_from_an_editor_in_mid_edit_survives(vault, kb):
    file = kb.write("own.md", "first\n")

    def change(note):
        if note.body == "first":
            file.write_text("second\n")
        return Edit({"tags": ["a"]})

    vault.edit("own.md", change)
    assert file.read_text() == "---\ntags: [a]\n---\nsecond\n"


def test_titles_and_kbtrays_keys_in_the_users_own_files():
    assert Note("a/name.md", "text").title == "name"
    headed = Note("name.md", "```\n# comment\n```\n## **First** heading")
    assert (headed.title, headed.other_titles) == ("name", ["First heading"])
    own = Note("name.md", "---\ntitle: 2024\nid: 7\nstatus: failed\ntype: web\n---\n# Heading")
    assert (own.title, own.id, own.status, own.kind) == ("2024", "", "", "")


def test_a_review_decision_moves_the_note(vault):
    note = edits.write_content(
        vault, vault.create(ID, "web", PENDING).path, Draft("短", "少", {"status": "review"})
    )
    assert note.path.startswith("review/")
    kept = edits.accept_review(vault, note.path)
    assert (kept.status, kept.path[:2]) == ("", "20")


@pytest.mark.parametrize(
    ("lines", "is_private"),
    [
        ("private: true\nremark: a: b", True),
        ("private：true", True),
        ("private: 是", True),
        ("Private: true", True),
        ("private: false", False),
        ("remark: a: b", False),
    ],
)
def test_a_slip_in_the_front_matter_does_not_make_a_note_public(lines, is_private):
    assert Note("a.md", f"---\nid: {ID}\n{lines}\n---\n").is_private is is_private
