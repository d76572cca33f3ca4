"""One message, from history or from an event. Reading one never fails, whatever its shape."""

import json
from typing import Any

import msgspec

from kbtray.text.folding import one_line
from kbtray.vault.identity import origin_id

_LATEST_MS = 32_000_000_000_000  # the year 2984; Windows converts no date after 3000
_EARLIEST_MS = 1_000_000_000


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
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
    mentions: dict[str, str] = {}  # names by key
    parent_id: str = ""
    thread_id: str = ""
    upper_id: str = ""  # the bundle that holds it

    @property
    def note_id(self) -> str:
        return note_id_of(self.id)

    @property
    def is_wanted(self) -> bool:
        return not (self.is_recalled or self.kind == "system" or self.sender_type in ("app", "bot"))


def note_id_of(message_id: str) -> str:
    return origin_id("feishu_message", message_id)


def from_history(item: object) -> Message:
    return _read(item, _part(item, "sender"))


def from_event(event: object) -> Message:
    return _read(_part(event, "message"), _part(event, "sender"))


def _read(item: object, sender: object) -> Message:
    whole = json.dumps(item, ensure_ascii=False, sort_keys=True)
    content = _text(_part(item, "body"), "content") or _text(item, "content")
    created, updated = _time(item, "create_time"), _time(item, "update_time")
    mentions = _part(item, "mentions")
    return Message(
        id=_text(item, "message_id") or origin_id("no id", whole),
        kind=(_text(item, "msg_type") or _text(item, "message_type")),
        content=content or whole,
        chat_id=_text(item, "chat_id"),
        created_ms=created,
        edited_ms=updated if _part(item, "updated") is True else 0,
        is_recalled=_part(item, "deleted") is True,
        sender_id=_text(sender, "id") or _text(_part(sender, "sender_id"), "open_id"),
        sender_type=_text(sender, "sender_type"),
        sender_name=one_line(_text(sender, "sender_name")),
        mentions={_text(each, "key"): _text(each, "name") for each in mentions}
        if isinstance(mentions, list)
        else {},
        parent_id=_text(item, "parent_id"),
        thread_id=_text(item, "thread_id"),
        upper_id=_text(item, "upper_message_id"),
    )


def _part(value: object, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def _text(value: object, key: str) -> str:
    # JSON can hold half a surrogate pair, which no file or database takes.
    return text.encode(errors="replace").decode() if isinstance(text := _part(value, key), str) else ""


def _time(value: object, key: str) -> int:
    digits = str(_part(value, key))[:20]
    return int(digits) if digits.isdecimal() and _EARLIEST_MS < int(digits) < _LATEST_MS else 0
