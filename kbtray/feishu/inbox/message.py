"""This module reads a message from a chat's history or from an event. It never fails, whatever the JSON's shape."""

import json

import msgspec

from kbtray.feishu.api.shapes import TIMES, objects, part, whole_number
from kbtray.text.folding import one_line
from kbtray.vault.identity import origin_id


class Attachment(msgspec.Struct, frozen=True):
    """An Attachment is an image or a file that a message refers to, and that can be downloaded by its key."""

    key: str
    kind: str  # "image" or "file", as the download endpoint has it
    name: str = ""
    is_voice: bool = False


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    """A Message holds what kbtray needs of one Feishu message. Jobs store it, so its fields must not be renamed."""

    id: str
    kind: str = ""
    content: str = ""  # exactly as it came
    chat_id: str = ""
    created_ms: int = 0
    edited_ms: int = 0
    is_recalled: bool = False
    sender_id: str = ""
    sender_type: str = ""
    sender_name: str = ""
    mentions: dict[str, str] = {}  # names by key, and by open_id
    parent_id: str = ""
    thread_id: str = ""
    upper_id: str = ""  # the bundle that holds it
    is_flattened: bool = False  # It came in a way that never gives a card's original.

    @property
    def note_id(self) -> str:
        return note_id_of(self.id)

    @property
    def is_wanted(self) -> bool:
        return not (self.is_recalled or self.kind == "system" or self.sender_type in ("app", "bot"))

    def without_content(self) -> "Message":
        return msgspec.structs.replace(self, content="")


def note_id_of(message_id: str) -> str:
    return origin_id("feishu_message", message_id)


def from_history(item: object) -> Message:
    return _read(item, part(item, "sender"))


def from_event(event: object) -> Message:
    return msgspec.structs.replace(_read(part(event, "message"), part(event, "sender")), is_flattened=True)


def _read(item: object, sender: object) -> Message:
    whole = _storable(json.dumps(item, ensure_ascii=False, sort_keys=True))
    content = _text(part(item, "body"), "content") or _text(item, "content")
    created, updated = _time(item, "create_time"), _time(item, "update_time")
    return Message(
        id=_text(item, "message_id") or origin_id("no id", whole),
        kind=_text(item, "msg_type") or _text(item, "message_type"),
        content=content or whole,
        chat_id=_text(item, "chat_id"),
        created_ms=created,
        edited_ms=updated if part(item).get("updated") is True else 0,
        is_recalled=part(item).get("deleted") is True,
        sender_id=_text(sender, "id") or _text(part(sender, "sender_id"), "open_id"),
        sender_type=_text(sender, "sender_type"),
        sender_name=one_line(_text(sender, "sender_name")),
        mentions={
            key: _text(each, "name")
            for each in objects(part(item).get("mentions"))
            for key in (_text(each, "key"), _text(each, "id"), _text(part(each, "id"), "open_id"))
            if key
        },
        parent_id=_text(item, "parent_id"),
        thread_id=_text(item, "thread_id"),
        upper_id=_text(item, "upper_message_id"),
    )


def _text(value: object, key: str) -> str:
    return _storable(text) if isinstance(text := part(value).get(key), str) else ""


def _storable(text: str) -> str:
    """Replace half a surrogate pair, which JSON can hold but no file or database accepts."""
    return text.encode(errors="replace").decode()


def _time(value: object, key: str) -> int:
    return ms if (ms := whole_number(part(value).get(key))) // 1000 in TIMES else 0
