"""This module orders the front matter of new notes: what people read comes first, and kbtray's bookkeeping last."""

from collections.abc import Iterable

_READ_FIRST = (
    *("title", "aliases", "author", "sender", "owner", "published", "source", "summary", "remark"),
    *("tags", "suggested_tags", "keywords", "status", "error", "read", "starred", "private"),
    *("collected_at", "modified_at", "also_collected_at", "shared_in", "folder", "file"),
)
_BOOKKEEPING = (
    *("type", "attachment", "urls", "canonical", "redirected_to", "text_from", "kept_little", "feishu_state"),
    *("message_id", "chat_id", "doc_id", "links", "id", "via", "content_hash", "fields_hash"),
)
_RANKS = {key: rank for rank, key in enumerate([*_READ_FIRST, "", *_BOOKKEEPING])}


def rank_of(key: str) -> int:
    """Return the key's place in the order. Keys that are not listed go just above the bookkeeping."""
    return _RANKS.get(key, _RANKS[""])


def key_above(keys: Iterable[str], new_key: str) -> str | None:
    """Return the key below which a new key belongs, or None if it goes at the end.

    It does in the user's own files, and in notes that start with `id`, which are not in this order.
    """
    keys = list(keys)
    if "id" not in keys[1:] or "content_hash" not in keys:
        return None
    later = (place for place, key in enumerate(keys) if key in _RANKS and rank_of(key) > rank_of(new_key))
    place = next(later, 0)
    return keys[place - 1] if place else None
