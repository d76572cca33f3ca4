"""This module tells whether a message has come whole, and finds the fullest form that a card carries.

Unless it is asked for the original, Feishu flattens a card, which loses its buttons' addresses. For a newer card it
gives only a request to upgrade the client, and for some it gives no more than the type `nonsupport`.
"""

import json
import re
from typing import Any

from kbtray.feishu.api.shapes import Json, listed, part
from kbtray.feishu.inbox.message import Message

UNSUPPORTED = "nonsupport"
_UPGRADE_REQUEST = re.compile(
    r"[请請]升[级級]至?最新版.{0,8}[，,]? ?以(?:查看|檢視)[内內]容"
    r"|(?:please )?up(?:grade|date) (?:to |your |the ){1,2}[a-z ]{0,30}(?:client|app|version) to view[a-z ]{0,13}"
    r"|(?=.*最新)(?=.*(?:表示|確認)するには).{0,40}アップ(?:グレード|デート)してください",
    re.IGNORECASE,
)
_UPGRADE_BANNER = "img_v3_02ad_e19fca1f-"  # This picture goes with the request, whatever its language.


def needs_a_call(message: Message) -> bool:
    return message.kind == "merge_forward" or is_partial(message)


def is_partial(message: Message) -> bool:
    """Say whether Feishu has left out some of a message that is not a bundle."""
    if message.kind != "interactive":
        return message.kind == UNSUPPORTED
    card = _object_in(message.content)
    return not _original(card) and (message.is_flattened or fullest(card) != card)


def fullest(card: Json) -> Json:
    """Return the original that a flattened card carries, or else the card without the request to upgrade."""
    if original := _original(card):
        has_title = bool({"header", "i18n_header"} & original.keys())
        return original if has_title else {"title": card.get("title"), **original}
    rows = listed(card.get("elements"))
    kept = [_without_request(row) if isinstance(row, list) else row for row in rows if not _is_request(row)]
    return card if kept == rows else {**card, "elements": kept}


def is_upgrade_request(text: str) -> bool:
    return len(text) < 200 and bool(_UPGRADE_REQUEST.fullmatch(text.strip(" .。")))


def _without_request(row: list[Any]) -> list[Any]:
    if any(str(part(element).get("image_key")).startswith(_UPGRADE_BANNER) for element in row):
        return []
    return [element for element in row if not _is_request(element)]


def _is_request(element: object) -> bool:
    return part(element).get("tag") == "text" and is_upgrade_request(str(part(element).get("text")))


def _original(card: Json) -> Json:
    original = card.get("user_dsl")
    return _object_in(original) if isinstance(original, str) else part(original)


def _object_in(text: str) -> Json:
    try:
        return part(json.loads(text))
    except (ValueError, RecursionError):
        return {}
