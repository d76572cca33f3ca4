"""This module defines the values that a note and its row share, in the one form in which they are compared."""

import hashlib
from collections.abc import Iterable

import msgspec

from kbtray.core.addresses import is_web_address
from kbtray.feishu.api.shapes import TIMES, local_time
from kbtray.text.folding import one_line, printable
from kbtray.vault.fields import merge_tags
from kbtray.vault.identity import link_id
from kbtray.vault.note import Edit, Note

_LONGEST_CELL, _LARGEST_CELL = 100_000, 196_608  # Feishu limits both the characters and their bytes.


class Values(msgspec.Struct, frozen=True, omit_defaults=True):
    """Values hold the synced fields of a note or a row, tidied so that equal content compares equal."""

    title: str = ""
    link: str = ""
    summary: str = ""
    tags: tuple[str, ...] = ()  # sorted
    remark: str = ""
    read: bool = False
    date: int = 0  # seconds


FIELDS = Values.__struct_fields__
BLANK = Values()


def values_of(note: Note) -> Values:
    return Values(
        title=_as_cell(note.title),
        link=tidy_text(note.source),
        summary=_as_cell(note.get("summary")),
        tags=tidy_tags(note.tags),
        remark=_as_cell(note.get("remark")),
        read=note.is_read,
        date=tidy_date(note.collected_at.timestamp()) if note.collected_at else 0,
    )


def edit_towards(note: Note, wanted: Values) -> Edit:
    """Return the edit that gives a note these values, touching only the keys that differ.

    The link is the note's identity, and never changes.
    """
    present = values_of(note)
    fields: dict[str, object] = {}
    comments = []
    if wanted.title != present.title:
        fields["title"] = wanted.title
    for name in ("summary", "remark"):
        if (text := getattr(wanted, name)) != (shown := getattr(present, name)):
            # The end of a text that is too long for its cell was never in the table, so it is kept.
            fields[name] = text + tidy_text(note.get(name))[len(shown) :] or None
            if isinstance(note.front.values.get(name), list) and text.startswith(f"{shown}\n"):
                fields[name] = [*note.items(name), text.removeprefix(f"{shown}\n")]
    if wanted.tags != present.tags:
        kept = [tag for tag in note.items("tags") if tidy_text(tag.removeprefix("#")) in wanted.tags]
        fields["tags"] = merge_tags(kept, (tag for tag in wanted.tags if tag not in present.tags))
    if wanted.read != present.read:
        fields["read"] = wanted.read or None
        if note.get("read").lower() not in ("", "true", "false", "yes", "no", "on", "off"):
            comments.append(f"# read: {one_line(note.get('read'))}")  # This keeps a date that the user wrote.
    if wanted.date != present.date:
        fields["collected_at"] = local_time(wanted.date)
    return Edit(fields, comments=comments)


def tidy_text(text: str) -> str:
    return "\n".join(printable(text).splitlines()).strip()


def tidy_tags(tags: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({tidy for tag in tags if (tidy := tidy_text(tag))}))


def tidy_date(seconds: float) -> int:
    return int(seconds) if int(seconds) in TIMES else 0


def is_same_page(first: str, second: str) -> bool:
    if first == second:
        return True
    return is_web_address(first) and is_web_address(second) and link_id(first) == link_id(second)


def digest(value: object, length: int = 16) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:length]


def _as_cell(text: str) -> str:
    return tidy_text(text)[:_LONGEST_CELL].encode()[:_LARGEST_CELL].decode(errors="ignore").rstrip()
