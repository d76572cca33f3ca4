"""People, attachments and messages, in the shape of history and in the shape of events."""

import hashlib
import itertools
import json
import struct
import zlib
from dataclasses import dataclass, field
from typing import Any

TENANT_KEY = "tenant_1"
_serial = itertools.count(1)


@dataclass(frozen=True)
class User:
    name: str
    sender_type: str = "user"  # Or "app", "anonymous", "unknown".

    @property
    def open_id(self):
        return "ou_" + hashlib.sha256(self.name.encode()).hexdigest()[:32]

    @property
    def event_ids(self):
        return {"open_id": self.open_id, "union_id": "on_" + self.open_id[3:], "user_id": self.open_id[-8:]}


ME = User("小明")
OTHER_BOT = User("Build bot", "app")
NOBODY = User("", "unknown")


def png():
    """A valid picture of one pixel, in a new colour each time."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0))
    pixel = chunk(b"IDAT", zlib.compress(next(_serial).to_bytes(4, "big")))
    return b"\x89PNG\r\n\x1a\n" + header + pixel + chunk(b"IEND", b"")


@dataclass
class Image:
    data: bytes = field(default_factory=png, repr=False)
    content_type: str = "image/png"
    too_large: bool = False
    key: str = field(default_factory=lambda: f"img_v3_{next(_serial):08x}")


@dataclass
class File:
    name: str = "notes.txt"
    data: bytes = field(default=b"attached words", repr=False)
    content_type: str = "application/octet-stream"
    too_large: bool = False
    key: str = field(default_factory=lambda: f"file_v3_{next(_serial):08x}")


def serialise(content):
    """`content` as JSON with keys in place of attachments, and those attachments by key."""
    resources = {}

    def to_key(resource):
        resources[resource.key] = resource
        return resource.key

    if not isinstance(content, str):
        content = json.dumps(content, ensure_ascii=False, separators=(",", ":"), default=to_key)
    return content, resources


@dataclass(eq=False)
class Message:
    id: str
    chat: Any = field(repr=False)
    msg_type: str
    content: str
    resources: dict
    sender: User
    create_ms: int
    update_ms: int
    listed_from: float
    mentions: tuple = ()
    root_id: str | None = None
    parent_id: str | None = None
    thread_id: str | None = None
    upper_message_id: str | None = None
    card_json: str | None = None  # What `user_card_content` gives in place of `content`.
    has_dsl: bool = False  # Whether its event carries `card_json`, as `user_dsl`.
    unsupported_in: tuple = ()  # Where its type is `nonsupport`: "event", "list_messages" or "get_message".
    breaks_full_form: bool = False  # A call that would give it with `user_card_content` gets HTTP 500.
    other_tenant: bool = False  # A forwarded copy of it cannot be fetched by its own id.
    children: list = field(default_factory=list, repr=False)
    updated: bool = False
    deleted: bool = False
    reactions: list = field(default_factory=list)
    event: Any = field(default=None, repr=False)

    @property
    def is_thread_reply(self):
        return bool(self.thread_id and self.root_id)

    def descendants(self):
        return [each for child in self.children for each in (child, *child.descendants())]

    def edit(self, content):
        """Replace the words of a text, or the whole content with a dict. No event tells of it."""
        with self.chat.fake.lock:
            self.content, self.resources = serialise(
                {"text": content} if isinstance(content, str) else content
            )
            self.updated, self.update_ms = True, max(self.chat.fake.now_ms(), self.update_ms + 1)

    def recall(self):
        fake = self.chat.fake
        with fake.lock:
            self.deleted, self.content, self.mentions = True, "This message was recalled", ()
            body = {"message_id": self.id, "chat_id": self.chat.id, "recall_time": str(fake.now_ms())}
            if self.chat.delivers_events:
                fake.events.publish("im.message.recalled_v1", {**body, "recall_type": "message_owner"})

    def as_item(self, route="", *, sender_name=False, original_card=False):
        who, fake = self.sender, self.chat.fake
        sender = {"id": who.open_id, "id_type": "open_id", "sender_type": who.sender_type}
        if who.sender_type == "app":
            sender |= {"id": fake.app_id if who == fake.bot else "cli_other", "id_type": "app_id"}
        elif who.sender_type == "unknown":
            sender |= {"id": "", "id_type": ""}
        if sender_name:
            sender["sender_name"] = who.name
        original_card = original_card and self.card_json and not self.deleted
        msg_type, content = self._shown_in(route, self.card_json if original_card else self.content)
        return {
            **self._common(lambda user: {"id": user.open_id, "id_type": "open_id"}),
            "msg_type": msg_type,
            "deleted": self.deleted,
            "updated": self.updated,
            "sender": {**sender, "tenant_key": TENANT_KEY},
            "body": {"content": content},
        }

    def as_event(self):
        sender_type = "bot" if self.sender.sender_type == "app" else "user"
        content = self.content
        if self.has_dsl:
            content = serialise({**json.loads(content), "user_dsl": self.card_json})[0]
        msg_type, content = self._shown_in("event", content)
        return {
            "sender": {
                "sender_id": self.sender.event_ids,
                "sender_type": sender_type,
                "tenant_key": TENANT_KEY,
            },
            "message": {
                **self._common(lambda user: {"id": user.event_ids}),
                "chat_type": self.chat.chat_type,
                "message_type": msg_type,
                "content": content,
            },
        }

    def _shown_in(self, place, content):
        return ("nonsupport", "{}") if place in self.unsupported_in else (self.msg_type, content)

    def _common(self, mention_id):
        mentions = [
            {"key": f"@_user_{number}", **mention_id(user), "name": user.name, "tenant_key": TENANT_KEY}
            for number, user in enumerate(self.mentions, 1)
        ]
        fields = {
            "message_id": self.id,
            "chat_id": self.chat.id,
            "create_time": str(self.create_ms),
            "update_time": str(self.update_ms),
            "root_id": self.root_id,
            "parent_id": self.parent_id,
            "thread_id": self.thread_id,
            "upper_message_id": self.upper_message_id,
            "mentions": mentions,
        }
        return {name: value for name, value in fields.items() if value}
