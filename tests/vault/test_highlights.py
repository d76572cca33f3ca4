"""Highlights change no other byte of a file, and outlast every change that kbtray makes to its text."""

import codecs
import hashlib
from datetime import datetime, timedelta

import pytest

from kbtray.capture.discarding import discard
from kbtray.core.errors import KbtrayError
from kbtray.privacy import Destination, as_shown_to_assistant, may_send
from kbtray.text.highlights import Highlight
from kbtray.vault import edits, twins
from kbtray.vault.highlights import add_highlight, remove_highlight, set_comment
from kbtray.vault.identity import random_id
from kbtray.vault.note import Draft, Edit, Note

TEXT = "First **point** here.\n\n![](https://a.example/p.png) Second point.\n\n```\ncode()\n```"
FIRST, SECOND, CODE = Highlight("First point", "one"), Highlight("Second"), Highlight("code()", "two", True)


@pytest.fixture
def vault(app):
    return app.vault


def saved(vault, *highlights, text=TEXT, days_ago=0):
    at = datetime.now().astimezone() - timedelta(days=days_ago)
    note = vault.create(random_id(), "text", Draft("Title", text), at)
    for each in highlights:
        note = add_highlight(vault, note.path, each.text, each.comment)
    return note


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "gb18030")],
)
@pytest.mark.parametrize("front", ["", "---\r\ntags:   [a]  # mine\r\n---\r\n", "---\nbroken: [\n---\n"])
@pytest.mark.parametrize("ending", ["", "\n\n\r\n"])
def test_no_other_byte_changes(vault, mark, encoding, front, ending):
    vault.layout.check()
    text = f"{front}\n\n这是我自己写的第一段文字。  \r\n\r\r\n- 这是列表里的第二段文字\n\n\t\t代码{ending}"
    file = vault.root / "own.md"
    file.write_bytes(original := mark + text.encode(encoding))
    add_highlight(vault, "own.md", "文字。这是列表", "批注")
    marked = text.replace("文字。", "==文字。==").replace("这是列表", "==这是列表==^[批注]")
    assert file.read_bytes() == mark + marked.encode(encoding)
    add_highlight(vault, "own.md", "代码")
    assert set_comment(vault, "own.md", 1, "也好").highlights[1] == Highlight("代码", "也好", True)
    with pytest.raises(KbtrayError, match="does not have this passage"):
        add_highlight(vault, "own.md", "没有的话")
    remove_highlight(vault, "own.md", 0)
    remove_highlight(vault, "own.md", 0)
    assert file.read_bytes() == original


def test_highlights_are_no_edit_but_words_are(vault):
    note = saved(vault, FIRST, CODE)
    assert note.is_untouched and edits.annotate(vault, note.path, title="Mine").is_untouched
    assert not vault.edit(note.path, lambda now: Edit(body=now.body.replace("First", "1st"))).is_untouched


def test_a_released_note_that_came_with_marks_is_untouched():
    digest = hashlib.sha256(b"Title\na ==b== c").hexdigest()[:16]
    assert Note("a.md", f"---\ntitle: Title\ncontent_hash: '{digest}'\n---\n\na ==b== c\n").is_untouched


def test_a_released_note_that_came_with_marks_stays_untouched_when_it_is_highlighted(kb, vault):
    vault.layout.check()
    digest = hashlib.sha256(b"Title\na ==b==, c, ==d==, e").hexdigest()[:16]
    front = f"id: {random_id()}\ntitle: Title\ntype: text\ncollected_at: 2026-01-02\ncontent_hash: '{digest}'"
    kb.write("a.md", f"---\n{front}\n---\n\na ==b==, c, ==d==, e\n")
    add_highlight(vault, "a.md", "c", "why")
    assert add_highlight(vault, "a.md", "e").is_untouched
    assert not vault.edit("a.md", lambda now: Edit(body=f"{now.body} f")).is_untouched


def test_they_carry_over_to_a_new_text_and_back_but_a_removed_one_does_not_return(kb, vault):
    note = saved(vault, FIRST, SECOND, CODE)
    assert edits.write_content(vault, note.path, Draft("Title", TEXT)).body == note.body
    assert not vault.versions.of(note)
    note = edits.write_content(vault, note.path, Draft("Title", "Now the *Second* one."))
    assert note.highlights == [SECOND, Highlight("First point", "one", True), CODE]
    assert note.is_untouched and len(kb.notes()) == 1
    remove_highlight(vault, note.path, 0)
    note = edits.restore_content(vault, note.path, vault.versions.of(note)[0].read())
    assert note.highlights == [FIRST, CODE] and note.bare_body == TEXT and note.is_untouched


def test_late_pictures_and_text_go_under_the_highlights(vault):
    note = saved(vault, Highlight("here. Second", "across"), CODE)
    before = note.highlights
    edits.swap_text(vault, note.path, {"https://a.example/p.png": "p.png", "Second point.": "Second point!"})
    for _ in range(2):
        note = edits.append_content(vault, note.path, "> Late text.")
    assert (
        note.bare_body
        == TEXT.replace("https://a.example/", "").replace("d point.", "d point!") + "\n\n> Late text."
    )
    assert note.highlights == before and note.is_untouched and note.body.endswith("^[two]")


def test_a_swap_that_replaces_the_passage_keeps_its_comment(vault):
    note = saved(vault, Highlight("report", "read it"), text="[the report](pending)")
    note = edits.swap_text(vault, note.path, {note.body: "![](a.png)"})
    assert (note.bare_body, note.highlights) == ("![](a.png)", [Highlight("report", "read it", True)])


@pytest.mark.parametrize("more", ["", "\n\nA third point."])
def test_a_fold_keeps_the_highlights_of_both_and_repeats_no_paragraph(vault, more):
    earlier = saved(vault, FIRST, CODE, days_ago=1)
    later = saved(vault, Highlight("point here", "other"), SECOND, text=TEXT + more)
    once = twins.absorb(vault, earlier, later)
    assert twins.fold(vault, once, later).body == once.body
    assert once.highlights == [Highlight("First point here", "one\nother"), SECOND, CODE]
    assert once.bare_body == TEXT + more and once.is_untouched == (not more)


def test_a_new_version_beside_an_edited_note_keeps_its_own_highlights(app, vault):
    note = vault.edit(saved(vault, FIRST).path, lambda now: Edit(body=f"{now.body}\n\nMine."))
    edits.write_content(vault, note.path, Draft("Title", "Second try."))
    beside = add_highlight(vault, edits.new_version_of(note.path), "Second").path
    assert edits.write_content(vault, note.path, Draft("Title", "Second again.")).body == note.body
    discard(app, [note.path])
    assert vault.read(beside).body == "==Second== again."


@pytest.mark.parametrize("link", ["[[Secret plan]]", "[Secret plan](Secret%20plan.md)"])
@pytest.mark.parametrize("passage", ["Look!Secret plan code()", "ecret plan code()"])
def test_a_quotation_does_not_give_away_the_title_of_a_withheld_note(kb, app, vault, link, passage):
    note = saved(vault, text=f"Look\\!{link}\n\n```\ncode()\n```")
    kb.write("Secret plan.md", "mine")
    vault.scan()
    note = add_highlight(vault, note.path, passage)
    assert note.highlights[0].text.split() == passage.split()
    assert "plan" not in as_shown_to_assistant(app, note).body


def test_a_comment_with_a_secret_link_makes_a_page_private(app, vault):
    note = vault.create(random_id(), "web", Draft("Title", TEXT, {"source": "https://example.com/a"}))
    assert may_send(app, add_highlight(vault, note.path, "Second", "fine"), Destination.ASSISTANT)
    secret = "https://example.com/reset-password?token=9f8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c"
    assert not may_send(app, add_highlight(vault, note.path, "Second", secret), Destination.ASSISTANT)
