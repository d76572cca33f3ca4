"""One Markdown file, kbtray's or the user's."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from kbtray.addresses import is_web_address
from kbtray.text.folding import one_line
from kbtray.text.markdown import first_heading
from kbtray.vault import front_matter
from kbtray.vault.identity import ID
from kbtray.vault.spelling import shown

PENDING, FAILED, REVIEW = "pending", "failed", "review"
_OUR_ID_LINE = re.compile(rf"""(?<![^\r\n])id: ['"]?({ID.pattern})\b""")


@dataclass(frozen=True)
class Edit:
    fields: Mapping[str, object] = field(default_factory=dict)  # None removes a key
    body: str | None = None


@dataclass(frozen=True)
class Draft:
    """What a source has for a note."""

    title: str
    body: str = ""
    fields: Mapping[str, object] = field(default_factory=dict)


class Note:
    def __init__(self, path: str, text: str) -> None:
        self.path = path  # relative to the vault, with forward slashes
        self.text = text
        self.front, self._front_start, self._body_start = front_matter.split(text)

    @classmethod
    def new(cls, note_id: str, kind: str, draft: Draft, collected_at: datetime) -> "Note":
        title = one_line(draft.title)
        fields = {
            "id": note_id,
            "title": title,
            "type": kind,
            "source": None,
            "collected_at": collected_at,
            "keywords": [],
            "tags": [],
            **{key: value for key, value in draft.fields.items() if value},
            "content_hash": content_hash(title, draft.body),
        }
        return cls("", cls("", "").edited(Edit(fields, draft.body)))

    def get(self, key: str) -> str:
        value = self.front.values.get(key, "")
        return value if isinstance(value, str) else ", ".join(value)

    def items(self, key: str) -> list[str]:
        value = self.front.values.get(key, [])
        return (
            value if isinstance(value, list) else [part.strip() for part in value.split(",") if part.strip()]
        )

    @cached_property
    def id(self) -> str:
        """Empty for the user's own files."""
        if self.front.is_broken:
            match = _OUR_ID_LINE.search(self.front.text)
            return match[1] if match else ""
        return self.get("id") if ID.fullmatch(self.get("id")) and self.get("collected_at") else ""

    @cached_property
    def body(self) -> str:
        return _tidy(self.text[self._body_start :])

    @cached_property
    def title(self) -> str:
        return one_line(self.get("title") or first_heading(self.body) or shown(PurePosixPath(self.path).stem))

    @property
    def status(self) -> str:
        return self.get("status") if self.id and self.get("status") in (PENDING, FAILED, REVIEW) else ""

    @property
    def kind(self) -> str:
        return self.get("type") if self.id else ""

    @property
    def source(self) -> str:
        return self.get("source") if is_web_address(self.get("source")) else ""

    @property
    def tags(self) -> list[str]:
        return [tag.removeprefix("#") for tag in self.items("tags")]

    @property
    def is_private(self) -> bool:
        """A slip of the pen must not make a private note public."""
        if self.front.is_broken:
            return "private" in self.front.text.lower()
        marks = (self.get(key).lower() for key in self.front.values if key.lower() == "private")
        return any(mark not in ("", "false", "no", "off", "0") for mark in marks)

    def may_leave(self, *, send_private: bool, send_own_files: bool) -> bool:
        """Whether a remote model, an assistant or Feishu may be shown its text."""
        is_private = self.is_private or self.front.is_broken  # a broken one may say that it is
        return (send_private or not is_private) and (send_own_files or bool(self.id))

    @property
    def is_read(self) -> bool:
        return self.get("read").lower() in ("true", "yes", "on")

    @property
    def awaits_content(self) -> bool:
        return self.status in (PENDING, FAILED)

    @property
    def collected_at(self) -> datetime | None:
        try:
            time = datetime.fromisoformat(self.get("collected_at"))
            return time if time.tzinfo else time.astimezone()
        except (ValueError, OverflowError, OSError):
            return None

    @property
    def timestamp(self) -> float:
        """Zero for a note with no date."""
        return time.timestamp() if (time := self.collected_at) else 0

    @property
    def is_untouched(self) -> bool:
        """Whether the title and body are as kbtray last wrote them."""
        return self.get("content_hash") == content_hash(self.get("title"), self.body)

    def edited(self, edit: Edit) -> str:
        """The file's text after the edit, with its own line endings."""
        newline = first[0] if (first := front_matter.NEWLINE.search(self.text)) else "\n"
        head, rest = self.text[: self._body_start], self.text[self._body_start :]
        if edit.fields:
            fence, front_end = f"---{newline}", self._front_start + len(self.front.text)
            opening, closing = head[: self._front_start] or fence, head[front_end:] or fence
            head = opening + self.front.edited(edit.fields, newline) + closing
        if edit.body and head and not head.endswith(("\n", "\r")):
            head += newline
        if edit.body is not None:
            rest = f"\n{_tidy(edit.body)}\n".replace("\n", newline) if edit.body.strip() else ""
        return head + rest


def content_hash(title: str, body: str) -> str:
    # Editors and sync tools change line endings and the last newline, which is no edit.
    return hashlib.sha256(f"{title}\n{_tidy(body)}".encode(errors="replace")).hexdigest()[:16]


def _tidy(body: str) -> str:
    return "" if body.isspace() else re.sub("\r(?:\r?\n)?", "\n", body).strip("\n")
