"""This module says who owns each key of the front matter, and how two values of it merge.

kbtray keeps a fingerprint of each value that it has worked out, in `fields_hash`. A value that does not match its
fingerprint was typed, changed or removed by the user, and is theirs from then on.
"""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto

from kbtray.text.folding import printable
from kbtray.vault.front_matter import FrontMatter, Value
from kbtray.vault.rewriting import Verbatim, as_read
from kbtray.vault.tags import merge_tags as merge_tags
from kbtray.vault.tags import tag_name as tag_name

PENDING, FAILED, REVIEW = "pending", "failed", "review"
ATTACHMENT = re.compile(r"(?:.*/)?attachments/[0-9a-f]{24}[.\w]*")
FINGERPRINTS = "fields_hash"
_STATUSES = (PENDING, FAILED, REVIEW)
BOOK = "book"
TYPES = ("web", "text", "code", "image", "file", "feishu_message", "feishu_doc", "digest", BOOK)
_FORMAT_1_ORIGINS = ("cli", "tray", "clipboard", "feishu", "feishu-self", "import", "mcp", "drop-folder")
_FINGERPRINT_LENGTH = 5  # the key's letter, and four characters of its value's hash


class FieldOwner(Enum):
    """A FieldOwner says whose value a key holds, and so whether kbtray may replace it."""

    USER = auto()  # kbtray only adds to it, or fills it in while it is empty.
    CONTENT = auto()  # kbtray takes it from the content, and may replace its own value.
    BOOKKEEPING = auto()  # kbtray records it about the capture, and may replace its own value.


class MergeRule(Enum):
    """A MergeRule says what becomes of a key when a second value for it arrives, as when two notes are folded."""

    ONE = auto()  # There is room for one value, so a fold writes the other into the body.
    ITEMS = auto()  # The list gets the items of both.
    TAGS = auto()  # The list gets the tags of both, with new ones spelt as Obsidian needs them.
    LINES = auto()  # One text goes below the other.
    RISES = auto()  # It is true if either value is.
    SPECIAL = auto()  # `joining.py` finds the second value a place, or it has no meaning in another note.


class Trace(Enum):
    """A Trace is a fingerprint of something that kbtray chose for a note, other than a key's whole value.

    Its value is its letter, which no `Field` may have.
    """

    PATH = "L"
    NAME = "N"
    ALIAS = "I"


@dataclass(frozen=True)
class Field:
    """A Field holds the rules for one key of the front matter."""

    owner: FieldOwner = FieldOwner.USER
    merge: MergeRule = MergeRule.ONE
    letter: str = ""  # It starts the key's fingerprint. It is stored in notes, so it must never change.


# Any other key is `Field()`: the user's, with room for one value.
FIELDS = {
    "id": Field(merge=MergeRule.SPECIAL),
    "collected_at": Field(merge=MergeRule.SPECIAL),
    "tags": Field(merge=MergeRule.TAGS),
    "read": Field(),
    "starred": Field(),
    "remark": Field(merge=MergeRule.LINES),
    "aliases": Field(merge=MergeRule.ITEMS),
    "also_collected_at": Field(merge=MergeRule.ITEMS),
    "urls": Field(merge=MergeRule.ITEMS),
    "links": Field(merge=MergeRule.ITEMS),
    "shared_in": Field(merge=MergeRule.ITEMS),
    "private": Field(merge=MergeRule.RISES, letter="P"),
    "title": Field(FieldOwner.CONTENT, MergeRule.SPECIAL, "T"),
    "keywords": Field(FieldOwner.CONTENT, MergeRule.ITEMS, "K"),
    "summary": Field(FieldOwner.CONTENT, MergeRule.LINES, "S"),
    "suggested_tags": Field(FieldOwner.CONTENT, MergeRule.ITEMS, "G"),
    "author": Field(FieldOwner.CONTENT, letter="A"),
    "published": Field(FieldOwner.CONTENT, letter="D"),
    "canonical": Field(FieldOwner.CONTENT, letter="C"),
    "text_from": Field(FieldOwner.CONTENT, letter="B"),
    "kept_little": Field(FieldOwner.CONTENT, MergeRule.SPECIAL, "Q"),
    "status": Field(FieldOwner.BOOKKEEPING, letter="Z"),
    "error": Field(FieldOwner.BOOKKEEPING, letter="E"),
    "redirected_to": Field(FieldOwner.BOOKKEEPING, letter="W"),
    "type": Field(FieldOwner.BOOKKEEPING, letter="Y"),
    "via": Field(FieldOwner.BOOKKEEPING, letter="V"),
    "source": Field(FieldOwner.BOOKKEEPING, MergeRule.SPECIAL, "U"),
    "file": Field(FieldOwner.BOOKKEEPING, letter="F"),
    "attachment": Field(FieldOwner.BOOKKEEPING, letter="H"),
    "owner": Field(FieldOwner.BOOKKEEPING, letter="O"),
    "modified_at": Field(FieldOwner.BOOKKEEPING, letter="M"),
    "feishu_state": Field(FieldOwner.BOOKKEEPING, letter="X"),
    "content_hash": Field(FieldOwner.BOOKKEEPING, MergeRule.SPECIAL),
    FINGERPRINTS: Field(FieldOwner.BOOKKEEPING, MergeRule.SPECIAL),
}


def field_of(key: str) -> Field:
    return FIELDS.get(key) or Field()


def fingerprints_of(values: Mapping[str, object], traces: Mapping[Trace, str | None]) -> str:
    """Return the `fields_hash` of a new note that has these values and traces."""
    of_values = [_fingerprint(key, as_read(values[key])) for key in values if field_of(key).letter]
    of_traces = [_lettered_hash(trace.value, text) for trace, text in traces.items() if text]
    return "".join(sorted(of_values + of_traces))


def has_trace(front: FrontMatter, trace: Trace, text: str | None = None) -> bool:
    """Return whether the note has this trace at all or, if a text is given, of that very text."""
    recorded = _recorded(front).get(trace.value)
    return bool(recorded) and (text is None or recorded == _lettered_hash(trace.value, text))


def with_traces(
    front: FrontMatter, changes: Mapping[str, object], traces: Mapping[Trace, str | None]
) -> dict[str, object]:
    """Return the changes, with the one that records these traces. None removes a trace."""
    before = _by_letter(str(changes[FINGERPRINTS])) if FINGERPRINTS in changes else _recorded(front)
    after = {letter: each for letter, each in before.items() if letter not in {t.value for t in traces}}
    after |= {trace.value: _lettered_hash(trace.value, text) for trace, text in traces.items() if text}
    return {**changes, FINGERPRINTS: "".join(sorted(after.values()))} if after != before else dict(changes)


def is_kbtrays(front: FrontMatter, key: str) -> bool:
    """Return whether the key is as kbtray left it, which may be empty, so that kbtray may write it again."""
    if key == "status":
        return not front.get(key) or (front.get(key) in _STATUSES and has_fingerprint(front, key))
    field = field_of(key)
    if field.owner is not FieldOwner.USER and (recorded := _recorded(front).get(field.letter)):
        return recorded == _fingerprint(key, front.values.get(key, ""))
    return not front.get(key) and key not in front.mappings


def has_fingerprint(front: FrontMatter, key: str) -> bool:
    return field_of(key).letter in _recorded(front)


def status_of(front: FrontMatter) -> str:
    """Return the status if it is kbtray's. People write `status: pending` on what they mean to read later."""
    status = front.get("status")
    return status if status == REVIEW or is_kbtrays(front, "status") else ""


def as_users_title(front: FrontMatter, title: str) -> dict[str, object]:
    """Return the changes that set a title which kbtray will never replace, since its fingerprint matches no value."""
    letter = FIELDS["title"].letter
    fingerprints = _recorded(front) | {letter: letter.ljust(_FINGERPRINT_LENGTH, "0")}
    return {"title": title, FINGERPRINTS: "".join(sorted(fingerprints.values()))}


def is_declared_public(front: FrontMatter) -> bool:
    """Return whether the user has written `private: false`, or has removed the mark that kbtray wrote."""
    return not front.is_private and (has_fingerprint(front, "private") or bool(front.private_keys))


def changes_for(front: FrontMatter, offered: Mapping[str, object], title: str = "") -> dict[str, object]:
    """Return what may be written of the values that kbtray offers for a note. None withdraws a value of its own.

    A `title` is written as it is given, since `edits.title_for` decides whose the title is.
    """
    changes: dict[str, object] = {}
    own: dict[str, object] = {"title": title} if title not in ("", front.get("title")) else {}
    for key, value in offered.items():
        field = field_of(key)
        if field.merge is MergeRule.RISES:
            if value and not (front.is_private or is_declared_public(front)):
                own[key] = True
        elif field.owner is not FieldOwner.USER:
            if is_kbtrays(front, key) and (as_read(value) if value else "") != (front.values.get(key) or ""):
                own[key] = value
        elif value and (merged := _merged(front, key, value)) is not None:
            changes[key] = merged
    return changes | _with_fingerprints(front, own)


def folded(
    keep: FrontMatter, drop: FrontMatter, lists: Mapping[str, list[str]]
) -> tuple[dict[str, object], list[str]]:
    """Return the changes that give `keep` the values of `drop`, and the keys of `drop` for which it has no room.

    For each key in `lists`, those items are added instead of the ones that `drop` has.
    """
    changes: dict[str, object] = {}
    own: dict[str, object] = {}
    left_over = []
    for key in drop.spans:
        field, value = field_of(key), drop.values[key]
        if field.merge is MergeRule.SPECIAL or key in lists or value == keep.values.get(key):
            continue
        if field.merge is MergeRule.RISES and drop.get(key).lower() in ("true", "false"):
            continue  # `twins.absorb` has already marked the note that stays.
        if field.owner is not FieldOwner.USER and is_kbtrays(drop, key):
            if field.owner is FieldOwner.CONTENT and value and not keep.get(key) and is_kbtrays(keep, key):
                own[key] = Verbatim(drop.source_of(key))
        elif key not in keep.spans or (value and _may_give_way(keep, key)):
            changes[key] = Verbatim(drop.source_of(key))
        elif field.merge in (MergeRule.ONE, MergeRule.RISES) or key in keep.mappings | drop.mappings:
            if value:
                left_over.append(key)
        else:
            added = drop.as_typed(key) if field.merge is MergeRule.LINES else drop.items(key)
            if (merged := _merged(keep, key, added, respell=False)) is not None:
                changes[key] = merged
    for key, items in lists.items():
        if items and (merged := _merged(keep, key, items)) is not None:
            changes[key] = merged
    return changes | _with_fingerprints(keep, own), left_over


def merge_remarks(existing: str, added: str) -> str:
    """Return the existing remark with the added one below it, unless it already has those lines."""
    added = printable(added).strip()
    if not added or f"\n{added}\n" in f"\n{existing.strip()}\n":
        return existing
    return f"{existing.rstrip()}\n{added}".lstrip("\n")


def _with_fingerprints(front: FrontMatter, values: Mapping[str, object]) -> dict[str, object]:
    """Return these changes, with the fingerprints that say that kbtray made them."""
    before = _recorded(front)
    after = dict(before)
    for key, value in values.items():
        if letter := field_of(key).letter:
            after[letter] = "" if value is None else _fingerprint(key, as_read(value))
    fingerprints = "".join(sorted(after.values()))
    return {**values, FINGERPRINTS: fingerprints} if after != before else dict(values)


def _may_give_way(front: FrontMatter, key: str) -> bool:
    """Return whether a value that the user wrote in another note may take this key's place."""
    is_needed = field_of(key).owner is FieldOwner.BOOKKEEPING and bool(front.get(key))
    return is_kbtrays(front, key) and not is_needed


def _merged(front: FrontMatter, key: str, added: object, *, respell: bool = True) -> object:
    """Return the key's value once this has been added to it, or None if it gains nothing."""
    merge, present = field_of(key).merge, front.items(key)
    if merge is MergeRule.LINES and isinstance(front.values.get(key), list):
        return None if added in present else [*present, added]
    if merge is MergeRule.LINES:
        text = merge_remarks(front.as_typed(key), str(added))
        return None if text == front.as_typed(key) else text
    if merge in (MergeRule.ITEMS, MergeRule.TAGS):
        assert isinstance(added, list | tuple)
        items = [*present, *(item for item in dict.fromkeys(added) if item not in present)]
        if merge is MergeRule.TAGS and respell:
            items = merge_tags(present, added)
        return None if items == present else items
    return added if is_kbtrays(front, key) else None


def _recorded(front: FrontMatter) -> dict[str, str]:
    """Return the stored fingerprints of the values that kbtray wrote, keyed by each field's letter."""
    if FINGERPRINTS not in front.values:
        keys = filter(front.get, _format_1_bookkeeping(front))
        return {field_of(key).letter: _fingerprint(key, front.values[key]) for key in keys}
    return _by_letter(front.get(FINGERPRINTS))


def _by_letter(text: str) -> dict[str, str]:
    starts = range(0, len(text), _FINGERPRINT_LENGTH)
    return {text[start]: text[start : start + _FINGERPRINT_LENGTH] for start in starts}


def _format_1_bookkeeping(front: FrontMatter) -> Iterator[str]:
    """Yield the keys that count as kbtray's in a note of format 1, which has no fingerprints.

    They are those whose values kbtray could have written. The rest may be the user's.
    """
    if front.get("status") in _STATUSES:
        yield from ("status", "error") if front.get("status") == FAILED else ("status",)
    if front.get("type") in TYPES:
        yield "type"
    if front.get("via") in _FORMAT_1_ORIGINS:
        yield "via"
    if ATTACHMENT.fullmatch(front.get("attachment")):
        yield from ("attachment", "file")
    if front.get("doc_id") or front.get("message_id"):
        yield from ("source", "owner", "modified_at", "feishu_state")


def _fingerprint(key: str, value: Value) -> str:
    return _lettered_hash(field_of(key).letter, value if isinstance(value, str) else "\n".join(value))


def _lettered_hash(letter: str, text: str) -> str:
    digest = base64.b32encode(hashlib.sha256(text.encode(errors="replace")).digest()).decode().lower()
    return (letter + digest)[:_FINGERPRINT_LENGTH]
