"""One decision on many notes, and undoing it."""

import threading
from functools import partial

import pytest

from kbtray.recall.triage import bulk, decisions
from kbtray.vault.note import Edit
from tests.support.sample_articles import capture

AS_PEOPLE_SAVE_THEM = {
    "bare.md": b"No front matter, and no last newline",
    "windows.md": "\ufeff---\r\ntags:\r\n    - old   # why\r\n---\r\n\r\n\r\n正文\r\n".encode(),
    "one-tag.md": b"---\ntags: old\nread: no\nstarred: 'false'\n---\nText\n",
    "empty.md": b"---\n---\nText\n",
    "wide.md": "---\ntitle: 标题\n---\n正文".encode("utf-16"),
}
CHANGES = [
    {"tags": ["new"]},
    {"untags": ["old"]},
    {"read": True},
    {"read": False},
    {"starred": True},
    {"private": True},
    {"title": "Another"},
    {"remark": "a thought"},
]


def files(kb):
    return {file.name: file.read_bytes() for file in kb.vault.rglob("*.md")}


def run(app, steps, stop=None, progress=lambda *_: None):
    return bulk.run_all(app.vault, steps, progress, stop or threading.Event())


@pytest.mark.parametrize("change", CHANGES, ids=str)
def test_a_change_is_undone_byte_for_byte(kb, app, change):
    paths = [capture(app, "混合检索入门", tags=["old"]).path, *AS_PEOPLE_SAVE_THEM]
    for name, data in AS_PEOPLE_SAVE_THEM.items():
        (kb.vault / name).write_bytes(data)
    before = files(kb)
    done = run(app, [partial(decisions.annotate, app, path, **change) for path in paths])
    assert not done.errors and files(kb) != before
    assert not run(app, done.undos).errors
    assert files(kb) == before


def test_undoing_leaves_what_was_edited_afterwards(app):
    note = capture(app, "混合检索入门", tags=["old", "kept"])
    undo = decisions.annotate(app, note.path, tags=["new"], untags=["old"], starred=True, title="Another")
    app.vault.edit(note.path, lambda now: Edit({"tags": [*now.tags, "later"]}, f"{now.body}\n\nMy words."))
    undo()
    now = app.vault.read(note.path)
    assert (now.tags, now.is_starred, now.title) == (["kept", "later", "old"], False, note.title)
    assert now.body.endswith("My words.")


def test_a_note_that_was_moved_is_still_undone(kb, app):
    note = capture(app, "混合检索入门")
    undo = decisions.annotate(app, note.path, tags=["new"])
    (kb.vault / note.path).rename(kb.vault / "moved.md")
    undo()
    assert (kb.vault / "moved.md").read_text("utf-8") == note.text


def test_a_note_that_cannot_be_changed_does_not_stop_the_others(kb, app):
    app.vault.layout.check()
    for name, text in {"a.md": "A", "broken.md": "---\ntags: [\n---\nB", "c.md": "C"}.items():
        kb.write(name, text)
    paths = ["a.md", "broken.md", "gone.md", "c.md"]
    done = run(app, [partial(decisions.annotate, app, path, tags=["new"]) for path in paths])
    assert [app.vault.read(path).tags for path in ("a.md", "c.md")] == [["new"], ["new"]]
    assert len(done.undos) == 2 and "broken.md" in str(done.errors[0]) and "gone.md" in str(done.errors[1])


def test_it_reports_progress_and_can_be_stopped(app, monkeypatch):
    monkeypatch.setattr(bulk, "_PROGRESS_SECONDS", 0)
    stop, ran, reported = threading.Event(), [], []

    def progress(done, total):
        reported.append((done, total))
        if done == 2:
            stop.set()

    done = run(app, [partial(ran.append, number) for number in range(5)], stop, progress)
    assert (ran, reported, done.left) == ([0, 1], [(1, 5), (2, 5)], 3)
