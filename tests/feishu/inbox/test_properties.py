import json
from contextlib import suppress

import msgspec
from hypothesis import example, given
from hypothesis import strategies as st

from kbtray.feishu.inbox.frames import Frame
from kbtray.feishu.inbox.message import Message, from_event, from_history
from kbtray.feishu.inbox.rendering import render
from tests.feishu.inbox.strategies import MARKUP, URL, any_json, assert_harmless, damaged, shown, squeezed
from tests.support.fake_feishu import frames as fake_frames


def record(**fields):
    return st.fixed_dictionaries({k: st.just(v) if isinstance(v, str) else v for k, v in fields.items()})


def rows(elements):
    return st.lists(st.lists(elements, min_size=1, max_size=4), min_size=1, max_size=2)


def plain_runs(*texts):
    return [{"tag": "text", "text": text} for text in texts]


def is_unlinked(value):
    return "http" not in str(value) and "@_" not in str(value)


STYLES = st.lists(st.sampled_from(["bold", "italic", "underline", "lineThrough", "codeInline"]), max_size=2)
BLOCK_MARKS = [
    "\n- ",
    "\n  - ",
    "\n> ",
    "\n# ",
    "\n```\n",
    "|\n|-|\n|",
    "`",
    "<at id=all>",
    "</at>",
    "<br>",
    "<u>",
]
MARKDOWN = st.lists(MARKUP | st.sampled_from(BLOCK_MARKS), max_size=6).map("".join)
CELLS = record(a=MARKDOWN, b=MARKUP)
RUNS = record(tag="text", text=MARKUP, style=STYLES)
ELEMENTS = st.one_of(
    RUNS,
    record(tag="a", text=MARKUP, href=MARKUP | MARKUP.map(URL.__add__), style=STYLES),
    record(tag="at", user_id="@_user_1", user_name=MARKUP),
    record(tag="img", image_key=MARKUP),
    record(tag="emotion", emoji_type=MARKUP),
    record(tag="code_block", text=MARKUP, language=MARKUP),
    record(tag="button", text=record(content=MARKUP), url=MARKUP),
    record(tag="md", text=MARKDOWN),
    record(
        tag="table",
        columns=st.just([{"name": "a", "data_type": "lark_md"}]),
        rows=st.lists(CELLS, max_size=2),
    ),
)
POSTS = record(title=MARKUP, content=rows(ELEMENTS))
MESSAGES = st.one_of(
    record(kind="text", content=record(text=MARKUP)),
    record(kind="post", content=POSTS),
    record(kind="interactive", content=record(title=MARKUP, elements=rows(ELEMENTS))),
    record(kind="media", content=record(file_key="k", image_key="i", file_name=MARKUP)),
    record(kind="todo", content=record(summary=POSTS, due_time="1767225600000")),
    record(kind="vote", content=record(topic=MARKUP, options=st.lists(MARKUP, max_size=2))),
    record(kind="calendar", content=record(summary=MARKUP, start_time="1767225600000")),
)
ANYTHING = any_json("text content title tag elements href style body sender create_time mentions", "a", "md")
ITEM = {
    "message_id": "om_1",
    "msg_type": "text",
    "create_time": "1767225600000",
    "update_time": "1767225600000",
    "updated": True,
    "body": {"content": '{"text": "@_user_1 hi"}'},
    "sender": {"id": "ou_1", "sender_name": "小明"},
    "mentions": [{"key": "@_user_1", "name": "小红"}],
}


def message_of(made, name="小明"):
    return Message("om_1", made["kind"], json.dumps(made["content"]), mentions={"@_user_1": name})


def assert_is_a_note(note):
    assert note.title and note.body
    assert_harmless(note.body)
    msgspec.json.encode([note.title, note.tags, note.links, note.attachments])


@given(MESSAGES, MARKUP)
@example({"kind": "post", "content": {"content": [[{"tag": "code_block", "text": "\r<script>"}]]}}, "")
def test_no_message_loads_or_runs_anything_alone_or_in_a_bundle(made, name):
    message = message_of(made, name)
    assert_is_a_note(render(message))
    assert_is_a_note(render(Message("om_0", "merge_forward"), [message, message]))


@given(st.lists(RUNS, min_size=1, max_size=4).filter(is_unlinked))
@example(plain_runs("    ", "["))
@example(plain_runs("-\t!"))
@example(plain_runs("1", ". &", "lt;"))
def test_every_character_of_a_post_is_shown(runs):
    if words := squeezed("".join(run["text"] for run in runs)):
        assert shown(render(message_of({"kind": "post", "content": {"content": [runs]}})).body) == words


@given(st.data())
def test_content_of_any_shape_gives_a_note(data):
    made = data.draw(MESSAGES)
    made["content"] = data.draw(damaged(st.just(made["content"]), ANYTHING))
    assert_is_a_note(render(message_of(made)))


@given(damaged(st.just(ITEM), ANYTHING))
def test_an_item_or_event_of_any_shape_can_be_stored(item):
    for message in (from_history(item), from_event({"message": item, "sender": item})):
        assert message.id and msgspec.json.decode(msgspec.json.encode(message), type=Message) == message
        assert_is_a_note(render(message))


NUMBERS = st.integers(0, 2**64 - 1)
HEADERS = st.dictionaries(st.text(max_size=5), st.text(max_size=200), max_size=3)
FIELDS = st.tuples(NUMBERS, NUMBERS, NUMBERS, NUMBERS, HEADERS, st.binary(max_size=200))


@given(FIELDS)
def test_frames_agree_with_the_fakes_own_codec(fields):
    theirs = fake_frames.Frame(*fields)
    assert Frame.decode(Frame(*fields).encode()) == Frame(*fields)
    assert fake_frames.Frame.decode(Frame(*fields).encode()) == theirs
    assert fake_frames.Frame.decode(Frame.decode(theirs.encode()).encode()) == theirs


@given(FIELDS, st.integers(0, 80), st.integers(0, 300), st.binary(max_size=12))
def test_a_damaged_frame_is_refused_or_can_be_answered(fields, place, lost, noise):
    data, frame = Frame(*fields).encode(), None
    with suppress(ValueError):
        frame = Frame.decode(data[:place] + noise + data[place + lost :])
    assert frame is None or Frame.decode(frame.encode()).payload == frame.payload
