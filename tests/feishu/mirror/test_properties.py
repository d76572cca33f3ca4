from datetime import datetime

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from kbtray.feishu.mirror.model import Block, DocumentRecord, ListedDocument, digest_of
from kbtray.feishu.mirror.render import grids
from kbtray.feishu.mirror.render.link_targets import LinkTargets
from kbtray.feishu.mirror.render.markdown import render
from kbtray.feishu.mirror.render.parsing import parse
from kbtray.feishu.mirror.render.replies import Replies
from kbtray.feishu.mirror.reports.audit import audit
from kbtray.feishu.mirror.reports.mirrored_documents import MirroredDocument
from kbtray.vault.note import Note
from tests.feishu.inbox.strategies import MARKUP, URL, any_json, assert_harmless, damaged, shown
from tests.support.fake_feishu.blocks import (
    TYPES,
    block,
    bullet,
    code,
    heading,
    listing,
    ordered,
    run,
    table,
    text,
    todo,
)

NOW = datetime(2026, 1, 1).astimezone()
ELEMENTS = st.one_of(
    st.builds(run, MARKUP, st.none() | MARKUP, bold=st.booleans(), inline_code=st.booleans()),
    MARKUP.map(lambda source: {"equation": {"content": source}}),
    MARKUP.map(lambda title: {"mention_doc": {"title": title, "url": URL}}),
    st.just({"reminder": {"expire_time": "1700000000000"}}),
    st.just({"mention_user": {"user_id": "ou_1"}}),
)
TEXTS = st.builds(
    lambda make, parts: make(*parts),
    st.sampled_from([text, bullet, ordered, todo, code, lambda *parts: heading(1, *parts)]),
    st.lists(ELEMENTS, max_size=3),
)
OBJECTS = st.builds(
    lambda kind, words: block(kind, token="T", name=words, url=words, caption={"content": words}),
    st.sampled_from(["image", "file", "iframe", "jira_issue", "sheet", "undefined"]),
    MARKUP,
)
BLOCKS = st.recursive(
    TEXTS | OBJECTS,
    lambda inner: st.one_of(
        st.builds(
            lambda kind, below: block(kind, *below), st.sampled_from(list(TYPES)), st.lists(inner, max_size=2)
        ),
        st.builds(lambda first, second: table([[[first], [second]]], {(0, 0): (1, 2)}), inner, inner),
    ),
    max_leaves=4,
)
DOCUMENTS = st.lists(BLOCKS, min_size=1, max_size=2).map(lambda blocks: listing("D", "标题", blocks))
ANYTHING = any_json("elements text_run content text value type link link_record_ids name", "D", "b0x0", 31, 5)


def markdown_of(blocks):
    """Also all else that is done with the blocks."""
    card = DocumentRecord(entry=ListedDocument("D", "docx", URL, URL), note_id="", collected_at=NOW)
    msgspec.json.encode(audit([MirroredDocument(card, Note("", ""), lambda: blocks)], NOW, 1, []))
    digest_of("", blocks)
    return render(blocks, LinkTargets(URL))


def parsed(items):
    return parse([item for item in items if isinstance(item, dict)], Replies({}), lambda user: user)


@given(DOCUMENTS)
def test_no_document_loads_or_runs_anything(items):
    assert_harmless(markdown_of(parsed(items)))


@given(damaged(DOCUMENTS, ANYTHING).filter(lambda items: isinstance(items, list)))
def test_one_damaged_part_does_not_cost_the_rest(items):
    markdown = markdown_of(parsed([*items, listing("E", "", [text("完好", id="last")])[1]]))
    assert_harmless(markdown)
    assert "完好" in shown(markdown)


@given(st.lists(st.tuples(st.sampled_from(list(TYPES)), st.lists(st.integers(0, 8), max_size=3)), max_size=8))
def test_however_blocks_point_at_each_other_each_text_appears_once(shapes):
    items = []
    for number, (kind, children) in enumerate(shapes):
        holder = {"block_id": f"h{number}", "block_type": TYPES[kind], kind: {}}
        items.append(holder | {"children": [f"t{number}", *(f"h{child}" for child in children)]})
        items.append(
            {"block_id": f"t{number}", "block_type": 2, "text": {"elements": [run(f"第{number}段")]}}
        )
    words = shown(markdown_of(parsed(items)))
    assert [words.count(f"第{number}段") for number in range(len(shapes))] == [1] * len(shapes)


@given(ANYTHING, st.sampled_from([1, 2, 5, 15, 20, 1001]))
def test_a_cell_of_any_shape_stays_in_its_column(value, kind):
    def reply(*items):
        return {"pages": [{"items": list(items)}]}

    path = "/bitable/v1/apps/B/tables/T"
    replies = {
        f"{path}/fields": reply({"field_name": "甲", "type": kind}, {"field_name": "乙", "type": 1}),
        f"{path}/records/search": reply({"fields": {"甲": value, "乙": "末"}}),
    }
    holder = Block("b", "bitable")
    markdown = markdown_of([holder, *grids.base_rows(Replies(replies), holder, "B", "T")])
    assert_harmless(markdown)
    assert markdown.count("\n") == 2 and shown(markdown).endswith("末")
