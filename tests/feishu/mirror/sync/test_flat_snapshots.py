"""Snapshots that kbtray wrote before each part of a document had its own replies, with the digests that it gave."""

import json
from pathlib import Path

import msgspec
import pytest

from kbtray.feishu.api.client import client_of
from kbtray.feishu.mirror.model import ListedDocument
from kbtray.feishu.mirror.render.names import Names
from kbtray.feishu.mirror.render.reading import read_document
from kbtray.feishu.mirror.render.replies import Replies

LINES = Path(__file__).with_name("flat_snapshots.jsonl").read_text("utf-8").splitlines()
STORED = {each["entry"]["kind"]: each for each in map(json.loads, LINES)}


def read(app, stored, replies):
    return read_document(app.vault, msgspec.convert(stored["entry"], ListedDocument), replies, Names())


@pytest.mark.parametrize("kind", STORED)
def test_it_replays_whole(app, kind):
    document = read(app, STORED[kind], Replies(STORED[kind]["snapshot"]))
    assert (document.digest, document.owner) == (STORED[kind]["digest"], "林")


def test_a_sheet_whose_size_was_never_stored_replays_whole(app):
    snapshot = {key: reply for key, reply in STORED["docx"]["snapshot"].items() if "/sheets/v3/" not in key}
    assert read(app, STORED["docx"], Replies(snapshot)).digest == STORED["docx"]["digest"]


def test_a_bitable_s_tab_that_was_read_as_a_grid_replays_whole(app):
    snapshot = json.loads(json.dumps(STORED["sheet"]["snapshot"]))
    tabs = snapshot[f"/sheets/v3/spreadsheets/{STORED['sheet']['entry']['token']}/sheets/query"]
    tabs["pages"][0]["sheets"][0]["resource_type"] = "bitable"
    assert read(app, STORED["sheet"], Replies(snapshot)).digest == STORED["sheet"]["digest"]


def test_it_stands_in_for_what_feishu_now_refuses(mirror, app, cloud):
    stored = STORED["docx"]
    token = stored["entry"]["token"]
    (page,) = stored["snapshot"][f"/docx/v1/documents/{token}/blocks @2"]["pages"]
    cloud.add("docx", "页", id=token, content=page["items"], revision=3)  # All that it embeds is missing.
    replies = Replies(stored["snapshot"], client_of(app))
    assert read(app, stored, replies).digest == stored["digest"]
    assert read(app, stored, Replies(replies.snapshot)).digest == stored["digest"]


def test_a_file_replays_although_a_listing_has_moved_its_time(app):
    stored = STORED["file"] | {"entry": STORED["file"]["entry"] | {"modified": 1}}
    assert read(app, stored, Replies(stored["snapshot"])).digest == stored["digest"]
