"""This module makes the posts that the bot sends, and holds the job that posts a review to a Feishu group.

Notes' words go as the text of a rich-text post. In a plain message they could mention everyone or disguise a link.
"""

import json
import re
from collections.abc import Iterable, Iterator

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import client_of
from kbtray.jobs.shared_kinds import Post
from kbtray.privacy import Destination, may_send
from kbtray.text.folding import one_line
from kbtray.vault.identity import origin_id

_MOST_BYTES = 24_000  # Feishu accepts 30 KB, but counts the styles that it adds.
_LONGEST_LINE = 500

Line = list[dict[str, object]]


def send(context: Context, _: str, post: Post) -> None:
    """Post a review, unless a note that it quotes has become private while the job waited.

    Its `uuid` makes Feishu ignore a repeat.
    """
    settings = context.settings
    if not (chat := settings.reviews.feishu_chat or next(iter(settings.feishu.inbox_chats), "")):
        raise KbtrayError(tr("There is no Feishu chat to send the review to. Connect one in the settings."))
    vault = context.vault
    vault.scan()
    paths = [path for name in post.notes for path in vault.catalogue.paths_for(name) or [name]]
    if not all(may_send(context, note, Destination.CHAT) for note in vault.read_all(paths)):
        raise KbtrayError(tr("The review was not sent: a note in it has become private. Write it again."))
    title, _, text = post.text.partition("\n")
    body = post_of(title, _lines(text))
    body |= {"receive_id": chat, "uuid": origin_id("send", chat + body["content"])}
    client_of(context).call(endpoints.SEND, {"receive_id_type": "chat_id"}, body)


def post_of(title: str, lines: Iterable[Line]) -> dict[str, str]:
    """Return the fields of a request that sends these lines. A post that is too long is cut."""
    kept, size = list[Line](), 0
    for line in lines:
        if (size := size + len(json.dumps(json.dumps(line, ensure_ascii=False)))) > _MOST_BYTES:
            kept.append(text_line("…"))
            break
        kept.append(line)
    content = json.dumps({"zh_cn": {"title": title, "content": kept}}, ensure_ascii=False)
    return {"msg_type": "post", "content": content}


def text_line(text: str, *, bold: bool = False) -> Line:
    text = one_line(text)
    shown = text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…"
    return [{"tag": "text", "text": shown, "style": ["bold"]} if bold else {"tag": "text", "text": shown}]


def link_line(url: str) -> Line:
    """Return a link that shows its own address."""
    return [{**text_line(url)[0], "tag": "a", "href": url}]


def _lines(text: str) -> Iterator[Line]:
    """Yield a review's lines, with an arrow for each link."""
    for written in text.split("\n"):
        pieces = re.split(r"(?<= )(https?://\S+)(?= |$)", written)
        yield [
            {"tag": "a", "text": "↗", "href": piece} if place % 2 else {"tag": "text", "text": piece}
            for place, piece in enumerate(pieces)
            if piece or not written
        ]
