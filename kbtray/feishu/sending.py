"""This module holds the job that posts a review to a Feishu group."""

import json
import re

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import client_of
from kbtray.jobs.shared_kinds import Post
from kbtray.privacy import Destination, may_send
from kbtray.vault.identity import origin_id

_MOST_BYTES = 24_000  # Feishu accepts 30 KB, but counts the styles that it adds.

Line = list[dict[str, str]]


def send(context: Context, _: str, post: Post) -> None:
    """Post a review, unless a note that it quotes has become private while the job waited.

    It goes as a rich-text post, because in a plain message a note's words could mention everyone or disguise a link.
    Its `uuid` makes Feishu ignore a repeat.
    """
    settings = context.settings
    if not (chat := settings.reviews.feishu_chat or next(iter(settings.feishu.chats), "")):
        raise KbtrayError(tr("There is no Feishu group to send the review to. Connect one in the settings."))
    vault = context.vault
    vault.scan()
    paths = [path for name in post.notes for path in vault.catalogue.paths_for(name) or [name]]
    if not all(may_send(context, note, Destination.CHAT) for note in vault.read_all(paths)):
        raise KbtrayError(tr("The review was not sent: a note in it has become private. Write it again."))
    title, _, text = post.text.partition("\n")
    content = json.dumps({"zh_cn": {"title": title, "content": _lines(text)}}, ensure_ascii=False)
    body = {"receive_id": chat, "msg_type": "post", "content": content}
    body["uuid"] = origin_id("send", chat + content)
    client_of(context).call(endpoints.SEND, {"receive_id_type": "chat_id"}, body)


def _lines(text: str) -> list[Line]:
    """Return a text as the lines of a post, with an arrow for each link. A text that is too long is cut."""
    lines, size = list[Line](), 0
    for written in text.split("\n"):
        pieces = re.split(r"(?<= )(https?://\S+)(?= |$)", written)
        line = [
            {"tag": "a", "text": "↗", "href": piece} if place % 2 else {"tag": "text", "text": piece}
            for place, piece in enumerate(pieces)
            if piece or not written
        ]
        if (size := size + len(json.dumps(json.dumps(line, ensure_ascii=False)))) > _MOST_BYTES:
            return [*lines, [{"tag": "text", "text": "…"}]]
        lines.append(line)
    return lines
