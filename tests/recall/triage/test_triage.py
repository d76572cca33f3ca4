from datetime import datetime

import pytest

from kbtray.recall.history import History, Place
from kbtray.recall.notes import never_revisited
from kbtray.recall.triage import decisions
from kbtray.vault.note import Edit
from tests.support.sample_articles import capture

DECISIONS = {
    "read": decisions.mark_read,
    "keep": decisions.keep,
    "trash": decisions.trash,
    "thought": lambda app, path: decisions.add_thought(app, path, "值得再读"),
}


def state(kb):
    asleep = [note.title for note in never_revisited(kb.app, datetime.now().astimezone())]
    return asleep, {note.path: (note.front.values, note.body) for note in kb.notes()}


@pytest.mark.parametrize("status", ["", "review"])
@pytest.mark.parametrize("decision", DECISIONS)
def test_each_decision_can_be_undone(kb, app, decision, status):
    note = capture(app, "混合检索入门", status=status, remark="原来的想法")
    before = state(kb)
    undo = DECISIONS[decision](app, note.path)
    assert state(kb) != before and state(kb)[0] == []
    undo()
    assert state(kb) == before


def test_reading_a_short_page_keeps_it_and_marks_it(kb, app):
    decisions.mark_read(app, capture(app, "混合检索入门", status="review").path)
    (note,) = kb.notes()
    assert "\nread: true\n" in note.text and not note.status and not note.path.startswith("review/")


def test_undoing_a_thought_keeps_what_was_written_after_it(app):
    note = capture(app, "混合检索入门")
    undo = decisions.add_thought(app, note.path, "一时的想法")
    app.vault.edit(note.path, lambda now: Edit({"remark": f"{now.get('remark')}\n后来写的"}))
    undo()
    assert app.vault.read(note.path).get("remark") == "后来写的"


def test_marking_as_read_keeps_the_users_own_value(kb, app):
    note = capture(app, "混合检索入门", read="读到第三节")
    undo = decisions.mark_read(app, note.path)
    assert app.vault.read(note.path).text == note.text and state(kb)[0] == []
    undo()
    assert app.vault.read(note.path).text == note.text


def test_the_trash_takes_the_words_at_the_remembered_place_along(kb, app):
    note, history = capture(app, "混合检索入门"), app.shared(History)
    history.remember_place(note, place := Place(3, 0, "quincewords"))
    assert history.place_in(note) == place
    decisions.trash(app, note.path)
    assert history.place_in(note) is None
    history.remember_place(note, place)  # The reader does this as it leaves the note.
    assert history.place_in(note) is None
