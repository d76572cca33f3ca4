import gzip
import json
import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_text
from kbtray.feishu.api.client import client_of
from kbtray.feishu.mirror.source import MirrorSource
from kbtray.jobs.state import StateKey
from tests.support.fake_feishu.blocks import run, text


@pytest.fixture
def wiki(cloud):
    space = cloud.space("手册")
    top = cloud.document("入职", text("欢迎"), parent=space)
    child = cloud.document("设备", text("领电脑"), text("装软件"), parent=top)
    index = cloud.document("目录", text(run("设备", link=f"{child.url}?from=x")), parent=space)
    return SimpleNamespace(space=space, top=top, child=child, index=index)


def link_target(mirror, item):
    note = mirror.note(item)
    target = note.body.partition("](")[2].partition(")")[0]
    return os.path.normpath(os.path.join(os.path.dirname(note.path), target)).replace("\\", "/")  # noqa: PTH118, PTH120


def differences(mirror):
    return [(each["title"], each["difference"]) for each in mirror.json("verify", code=1)[0]["differences"]]


def in_tables(mirror, sql):
    with closing(sqlite3.connect(next(mirror.kb.folders.data.glob("mirror/*/*.sqlite")))) as db, db:
        return db.execute(sql).fetchall()


def test_the_tree_appears_with_local_links_and_says_its_cost(mirror, wiki):
    assert "Documents to read: 3. That takes about 6 API calls" in mirror.run("sync", wiki.space.url).stderr
    assert mirror.note(wiki.child).path.startswith("feishu/手册/入职/设备-")
    assert link_target(mirror, wiki.index) == mirror.note(wiki.child).path
    mirror.run("verify")


def test_a_dry_run_reads_no_document_and_a_limit_reads_that_many(mirror, wiki, fake):
    assert mirror.sync(wiki.space, "--dry-run") == {"documents": 3, "due": 3, "calls": 6, "failed": 0}
    assert not fake.calls_to("list_blocks")
    mirror.sync(wiki.space, "--limit", "2")
    assert len(mirror.kb.notes()) == 2


def test_with_nothing_changed_a_second_sync_reads_no_document_and_writes_no_file(mirror, wiki, fake):
    mirror.sync(wiki.space)
    before, calls = mirror.files("*"), len(fake.calls)
    mirror.sync()
    assert {call.route for call in fake.calls[calls:]} == {"list_spaces", "list_nodes"}
    assert mirror.files("*") == before


def test_an_edit_that_does_not_move_the_time_is_caught_by_the_overlap(mirror, wiki, fake):
    wiki.top.edit(text("一稿"))
    mirror.sync(wiki.space)
    time = wiki.top.modified
    wiki.top.edit(text("二稿"))
    wiki.top.modified = time
    fake.clock.advance(3600)
    assert mirror.sync()["changed"] == 1
    assert mirror.note(wiki.top).body == "二稿"


def test_the_same_revision_fetches_no_blocks_and_the_same_content_writes_no_note(mirror, wiki, fake):
    mirror.sync(wiki.space)
    texts = [note.text for note in mirror.kb.notes()]
    wiki.top.modified += 100
    wiki.child.edit()
    mirror.sync()
    assert [call.path for call in fake.calls_to("list_blocks")[3:]] == [
        f"/open-apis/docx/v1/documents/{wiki.child.id}/blocks"
    ]
    assert [note.text for note in mirror.kb.notes()] == texts
    mirror.sync("--full")
    assert len(fake.calls_to("list_blocks")) == 7


def test_a_document_that_changes_while_it_is_read_is_taken_next_round(mirror, cloud, fake):
    document = cloud.document("长", *(text(f"旧{n}") for n in range(600)))
    fake.faults.add(lambda: document.edit(*(text(f"新{n}") for n in range(600))), "list_blocks", after=1)
    assert "next round" in mirror.run("sync", document.url).stderr
    assert not mirror.kb.notes()
    assert mirror.body_of(document).split() == [f"新{n}" for n in range(600)]


def test_renames_and_moves_follow_and_links_with_them(mirror, wiki):
    mirror.sync(wiki.space)
    note_id = mirror.note(wiki.child).id
    wiki.top.edit(title="新人")
    mirror.sync()
    assert mirror.note(wiki.child).path.startswith("feishu/手册/新人/")
    assert not (mirror.kb.vault / "feishu/手册/入职").exists()
    wiki.child.parent = wiki.index
    mirror.sync()
    assert (
        link_target(mirror, wiki.index)
        == mirror.note(wiki.child).path
        == f"feishu/手册/目录/设备-{note_id[:6]}.md"
    )


def test_a_document_is_one_note_in_one_place_however_it_is_reached(mirror, wiki, cloud):
    cloud.shortcut(wiki.child, wiki.space)
    twin = cloud.document("设备", text("同名"), parent=wiki.top)
    mirror.sync(wiki.child.own_url)
    mirror.sync(wiki.space)
    before = mirror.files()
    for address in (wiki.child.own_url, wiki.child, wiki.top, wiki.space):
        mirror.sync(address)
        assert mirror.files() == before
    assert mirror.note(wiki.child).path.startswith("feishu/手册/入职/")
    assert mirror.note(twin).body == "同名"


def test_deleted_and_unshared_documents_are_marked_and_kept_and_may_return(mirror, wiki):
    mirror.sync(wiki.space)
    wiki.child.is_deleted, wiki.index.is_shared = True, False
    assert mirror.sync()["gone"] == 2
    assert [mirror.note(item).get("feishu_state") for item in (wiki.child, wiki.index)] == [
        "deleted",
        "unshared",
    ]
    assert "领电脑" in mirror.note(wiki.child).body
    before = mirror.files()
    mirror.sync()
    mirror.run("verify")
    assert mirror.files() == before
    wiki.index.is_shared = True
    mirror.sync()
    assert not mirror.note(wiki.index).get("feishu_state")


def test_an_empty_listing_deletes_and_marks_nothing(mirror, wiki, cloud):
    mirror.sync(wiki.space)
    before, cloud.lists_nothing = mirror.files(), True
    mirror.sync()
    assert mirror.files() == before


def test_an_empty_list_of_blocks_does_not_empty_the_note(mirror, wiki):
    mirror.sync(wiki.space)
    wiki.top.edit()
    wiki.top.content = []
    mirror.sync(code=1)
    assert mirror.note(wiki.top).body == "欢迎"


def test_a_deleted_page_is_marked_by_any_tree_that_held_it(mirror, wiki):
    mirror.sync(wiki.child)
    mirror.sync(wiki.space)
    wiki.child.is_deleted = True
    assert mirror.sync(wiki.index)["gone"] == 0
    assert mirror.sync(wiki.space)["gone"] == 1
    mirror.sync()
    mirror.run("verify")


def test_a_listing_whose_time_lags_does_not_make_a_changed_document_look_stale(mirror, wiki):
    mirror.sync(wiki.space)
    before, time = mirror.note(wiki.top).get("modified_at"), wiki.top.modified
    wiki.top.edit(text("二稿"))
    wiki.top.modified = time
    mirror.sync("--full")
    assert mirror.note(wiki.top).get("modified_at") > before


def test_local_edits_moves_and_deletions_stand(mirror, wiki):
    mirror.sync(wiki.space)
    kb, top = mirror.kb, mirror.note(wiki.top)
    kb.write(top.path, f"{top.text}\n我的批注\n")
    (kb.vault / mirror.note(wiki.child).path).rename(kb.vault / "我的.md")
    (kb.vault / mirror.note(wiki.index).path).unlink()
    for item in (wiki.top, wiki.child, wiki.index):
        item.edit(text("新内容"))
    mirror.sync(wiki.space)
    bodies = {note.path: note.body for note in kb.notes()}
    new_version = top.path.replace(".md", ".new-version.md")
    assert bodies == {top.path: "欢迎\n\n我的批注", new_version: "新内容", "我的.md": "新内容"}
    assert mirror.body_of(wiki.index) == "新内容"  # asked for by its own address


def test_a_selection_is_highlighted_in_its_document_and_carries_over(mirror, wiki):
    mirror.sync(wiki.space)
    selection = Capture("tray", f"{mirror.note(wiki.top).source}?from=copylink#part", "欢迎", remark="好")
    assert save_text(mirror.kb.app, selection).is_highlight
    wiki.top.edit(text("热烈欢迎 a==b==c"))
    mirror.sync(wiki.space)
    assert mirror.note(wiki.top).body == "热烈==欢迎==^[好] a\\==b\\==c"
    assert len(mirror.kb.notes()) == 3


def test_faults_of_every_kind_lose_nothing(mirror, cloud, fake):
    folder = cloud.folder("多")
    documents = [cloud.document(f"文{n}", text(f"字{n}"), parent=folder) for n in range(15)]
    fake.quirks.empty_pages, fake.quirks.empty_items = True, "null"
    fake.faults.random(seed=1, rate=0.2)
    assert mirror.sync(folder)["added"] == 15
    bodies = {note.title: note.body for note in mirror.kb.notes()}
    assert [bodies[each.title] for each in documents] == [f"字{n}" for n in range(15)]


def test_a_first_sync_leaves_calls_for_the_inbox(mirror, wiki):
    mirror.kb.set(feishu__monthly_calls=8)
    assert "kept for new messages" in mirror.run("sync", wiki.space.url, code=1).stderr
    assert client_of(mirror.kb.app).budget.left() >= 1
    mirror.kb.set(feishu__monthly_calls=0)
    mirror.sync(wiki.space)
    assert len(mirror.kb.notes()) == 3


def test_a_bad_address_or_an_unshared_one_names_the_cause(mirror, cloud):
    assert "not a link to a Feishu document" in str(
        mirror.run("sync", "https://a.example/x", code=1).exception
    )
    for item in (cloud.document("密"), cloud.space("密"), cloud.spreadsheet("密", {"甲": []})):
        item.is_shared = False
        assert "not shared" in mirror.run("sync", item.url, code=1).stderr
    assert not mirror.kb.notes()


def test_replay_rebuilds_notes_and_tables_with_no_call(mirror, wiki, fake):
    mirror.sync(wiki.space)
    texts, calls = {note.path: note.text for note in mirror.kb.notes()}, len(fake.calls)
    blocks = in_tables(mirror, "SELECT * FROM blocks ORDER BY 1, 2")
    shutil.rmtree(mirror.kb.vault / "feishu")
    for table in ("blocks", "documents", "links", "sync_state"):
        in_tables(mirror, f"DELETE FROM {table}")
    mirror.run("replay")
    assert {note.path: note.text for note in mirror.kb.notes()} == texts
    assert in_tables(mirror, "SELECT * FROM blocks ORDER BY 1, 2") == blocks
    assert len(fake.calls) == calls


def test_replies_are_stored_whole_and_private_and_only_old_revisions_expire(mirror, cloud):
    document = cloud.document("稿", text("一"))
    mirror.sync(document)
    document.edit(text("二"))
    mirror.sync(document)
    raw = next(mirror.kb.folders.data.glob("mirror/*/raw"))
    first, second = sorted(raw.glob("*/r[12]-*.gz"))
    stored = json.loads(gzip.decompress(second.read_bytes()))
    assert stored[f"/docx/v1/documents/{document.id}/blocks @2"]["pages"][0]["items"] == document.content
    assert "二".encode() in gzip.decompress(second.read_bytes())
    assert sys.platform == "win32" or raw.stat().st_mode & 0o077 == 0
    for file in (first, second):
        os.utime(file, (0, 0))
    mirror.sync(document)
    assert (first.exists(), second.exists()) == (False, True)


def test_damaged_replies_are_named_and_a_full_sync_mends_them(mirror, wiki):
    mirror.sync(wiki.space)
    next(mirror.kb.folders.data.glob(f"mirror/*/raw/{wiki.top.id}*/r1-*")).write_bytes(b"\x1f\x8b")
    (card := next(mirror.kb.folders.data.glob(f"mirror/*/raw/{wiki.child.id}*/card.json"))).write_bytes(
        b'{"\xff'
    )
    said = mirror.run("replay", code=1).stderr
    assert all(f"{name}: The stored replies are missing or damaged" in said for name in ("入职", card))
    mirror.sync("--full")
    mirror.run("verify")
    mirror.run("replay")


def test_verify_names_what_was_removed_here(mirror, wiki):
    mirror.sync(wiki.space)
    child = mirror.note(wiki.child)
    mirror.kb.write(child.path, child.text.replace("装软件", ""))
    (mirror.kb.vault / mirror.note(wiki.index).path).unlink()
    in_tables(mirror, "DELETE FROM blocks WHERE text = '欢迎'")
    assert dict(differences(mirror)) == {
        "入职": "The tables hold 1 of its 2 blocks. Run: kbtray feishu replay",
        "设备": "Lines of the document are missing from its note: 1",
        "目录": "Its note is missing. Run: kbtray feishu replay",
    }
    mirror.kb.write(child.path, f"{child.text}\n加一句不算\n")
    mirror.run("replay")
    mirror.run("verify")


def test_verify_names_what_changed_in_feishu(mirror, wiki, cloud):
    mirror.sync(wiki.space)
    wiki.child.content.pop()
    wiki.child.content[0]["children"].pop()
    wiki.top.content[1]["text"]["elements"] = [run("悄悄改了")]
    wiki.index.is_deleted = True
    cloud.document("新来的", parent=wiki.space)
    assert dict(differences(mirror)) == {
        "设备": "It has 2 blocks in Feishu, and 3 here.",
        "入职": "Its content in Feishu differs from the mirror's.",
        "目录": "Feishu cannot find this. It may have been deleted: check the link.",
        "新来的": "It is in Feishu, but has not been mirrored.",
    }


def test_a_wiki_with_many_parents_is_listed_no_more_often_than_the_budget_bears(kb, cloud, mirror):
    app, space = kb.app, cloud.space("库")
    source = MirrorSource(app)
    for _ in range(20):
        cloud.document("子", parent=cloud.document("父", parent=space))
    mirror.sync(space, "--dry-run")
    kb.set(mirror__subscriptions=[space.url], feishu__monthly_calls=60)
    app.state.set(StateKey("mirror-queued-at", dict, {}), {space.url: time.time() - 7 * 3600})
    cloud.fake.clock.advance(client_of(app).budget.seconds_left + 1)  # a whole month lies ahead
    source.tick()
    assert not app.ledger.unfinished()
    kb.set(feishu__monthly_calls=10_000)
    source.tick()
    assert app.ledger.unfinished()
