"""A vault, ledger and settings file from each earlier version open whole. `write_fixture.py` made them."""

import shutil
from pathlib import Path

import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.intake import id_of
from kbtray.capture.job_kinds import HELD_TEXT
from kbtray.feishu.inbox import history
from kbtray.feishu.inbox.message import note_id_of
from kbtray.privacy import Destination, may_send
from kbtray.vault.edits import write_content
from kbtray.vault.identity import link_id
from kbtray.vault.note import Draft, Edit


@pytest.mark.parametrize(
    "home", sorted(Path(__file__).with_name("homes").iterdir()), ids=lambda home: home.name
)
def test_nothing_is_lost(kb, home):
    shutil.copytree(home, kb.home, dirs_exist_ok=True)
    app, vault = kb.app, kb.app.vault
    assert (app.settings_file.problem, app.settings.capture.trusted_hosts) == ("", ("127.0.0.1",))

    assert kb.json("status")[0]["notes"] == len(kb.notes())

    queries = {
        "值得重读": "混合检索: 原理与实践",
        "纪要的正文": "纪要",
        "别处": "mine",
        "status:review": "短页",
    }
    answers = kb.json("search", "-", stdin="\n".join(queries))
    assert [hits[0]["title"] for hits in answers] == [*queries.values()]

    notes = [note for note in kb.notes() if note.id]
    assert sorted((note.kind, note.status) for note in notes) == [
        *((kind, "") for kind in ("feishu_message", "file", "text", "web")),
        *(("web", status) for status in ("failed", "pending", "review")),
    ]
    assert all(note.is_untouched and vault.saved_ids.captured_here(note) for note in notes)
    origins = {
        "web": lambda note: link_id(note.source),
        "text": lambda note: id_of(Capture("", text=note.body)),
        "feishu_message": lambda note: note_id_of(note.get("message_id")),
    }
    assert all(origins[note.kind](note) == note.id for note in notes if note.kind in origins)
    assert vault.knows(deleted := id_of(Capture("", text="删掉的一句话"))) and not vault.find(deleted)

    assert app.state.get(history._POSITION.of(app.settings.feishu.chats[0])).latest_ms
    jobs = app.ledger.unfinished()
    links = {app.job_kinds[job.kind].payload_of(job).url for job in jobs if job.kind != HELD_TEXT.name}
    assert links == {note.source for note in notes if note.awaits_content}
    (held,) = app.ledger.unfinished(HELD_TEXT)
    assert not app.attempt(held).error
    assert vault.find(held.key).body == "知识库不在时记下的话"


def test_notes_of_format_1_can_be_finished_and_keep_what_may_be_the_users(kb):
    shutil.copytree(Path(__file__).with_name("homes") / "1", kb.home, dirs_exist_ok=True)
    vault, fields = kb.app.vault, {"keywords": ["新"], "author": None, "private": True}
    vault.scan()
    (failed,) = kb.notes("failed")
    finished = write_content(vault, failed.path, Draft("标题", "正文", fields))
    assert [finished.get(key) for key in ("title", "status", "error", "keywords")] == ["标题", "", "", "新"]

    (whole,) = [note for note in kb.notes("") if note.title == "混合检索: 原理与实践"]
    whole = vault.edit(whole.path, lambda _: Edit({"type": "paper", "file": "printed.pdf"}))
    renewed = write_content(
        vault, whole.path, Draft(whole.title, "另一版", fields | {"type": "web", "file": None})
    )
    assert (renewed.kind, renewed.get("file")) == ("paper", "printed.pdf")
    assert (renewed.body, renewed.get("keywords")) == ("另一版", whole.get("keywords"))
    assert vault.versions.of(whole)[0].read().text == whole.text


def test_an_intranet_link_that_format_1_left_unmarked_is_withheld(kb):
    shutil.copytree(Path(__file__).with_name("homes") / "1", kb.home, dirs_exist_ok=True)
    (failed,) = kb.notes("failed")
    assert not failed.is_private
    assert not may_send(kb.app, failed, Destination.ASSISTANT)
