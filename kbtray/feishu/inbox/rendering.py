"""From a message to a note's text. It touches neither the network nor the vault."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from kbtray.core.addresses import site_of
from kbtray.core.i18n import tr
from kbtray.feishu.inbox import rich_text
from kbtray.feishu.inbox.message import Attachment, Message
from kbtray.feishu.inbox.writer import MessageLine, MessageWriter, mark
from kbtray.feishu.note_text import label
from kbtray.links.link_finding import find_links
from kbtray.text.folding import one_line

BUNDLE_KEY = "bundle"
_TYPED_KINDS = ("text", "post")  # The words of any other, such as a card or a bundle, are not the sender's.
_TITLE_LENGTH = 60
_REMARK_LENGTH = 1000
_DEEPEST_QUOTE = 8
_MALFORMED = (
    ValueError,
    TypeError,
    AttributeError,
    LookupError,
    OverflowError,
    OSError,
    RecursionError,
    StopIteration,
)
# Not the # of C# or of "#1", but Chinese puts no space before a tag, and may close it as Weibo does.
_TAG = re.compile(r"(?<![A-Za-z0-9_&/#])[#＃](?!\d+\b)(\w+(?:[-/]\w+)*)[#＃]?")
_NOT_LINKS = {"android_url", "ios_url", "pc_url", "avatar", "icon", "image_url", "img_url", "src"}


@dataclass(frozen=True)
class SharedLink:
    url: str
    title: str
    remark: str


@dataclass(frozen=True)
class RenderedMessage:
    title: str
    body: str
    tags: list[str]
    links: list[SharedLink]
    attachments: list[Attachment]


def render(message: Message, children: Sequence[Message] | None = None) -> RenderedMessage:
    """`children` are those of a forwarded bundle, once they are known."""
    writer = _bundle(message, children) if message.kind == "merge_forward" else _single(message)
    body = writer.markdown()
    typed = [line for line in writer.lines if line.words] if message.kind in _TYPED_KINDS else []
    tags = list(dict.fromkeys(tag for line in typed for tag in _TAG.findall(line.words)))
    links = [SharedLink(url, title, _remark(url, typed)) for url, title in writer.links.items()]
    attachments = list(dict.fromkeys(writer.attachments))
    return RenderedMessage(_cut(_title(message, writer), _TITLE_LENGTH), body, tags, links, attachments)


def _bundle(bundle: Message, children: Sequence[Message] | None) -> MessageWriter:
    writer = MessageWriter()
    if children is None:
        writer.block(f"[{label(tr('Forwarded messages, not read yet'))}{mark(BUNDLE_KEY)}")
        return writer
    ids, inside = {child.id for child in children}, defaultdict(list)
    for child in children:
        inside[child.upper_id if child.upper_id in ids else bundle.id].append(child)
    waiting = [(0, child) for child in reversed(inside.pop(bundle.id, []))]
    while waiting:
        depth, child = waiting.pop()
        writer.depth = min(depth, _DEEPEST_QUOTE)
        heading = " · ".join(filter(None, [child.sender_name, _date(child.created_ms)]))
        writer.block(f"**{label(heading or tr('Forwarded'))}**")
        writer.depth += 1
        if child.kind != "merge_forward":
            writer.adopt(_single(child))
        waiting += [(depth + 1, each) for each in reversed(inside.pop(child.id, []))]
    return writer


def _single(message: Message) -> MessageWriter:
    writer, content = MessageWriter(), None
    writer.mentions, writer.keep_tags = message.mentions, message.kind in _TYPED_KINDS
    try:
        content = json.loads(message.content)
        _write(writer, message.kind, content)
        if not writer.markdown():
            raise ValueError("nothing was understood")
    except _MALFORMED:
        writer = MessageWriter()
        writer.code(message.content, "json")
    _add_other_links(
        writer, re.sub(r"\\(?!/)", " ", message.content).replace("\\", "") if content is None else content
    )
    return writer


def _add_other_links(writer: MessageWriter, content: object) -> None:
    """Those in code, in a part of a card that is not shown, or in a kind of message that is new."""
    body = writer.markdown()
    for text in _strings(content):
        # The known ones are taken out, or one that prose runs into would be found again with a tail.
        known = sorted((url for url in writer.links if url in text), key=len, reverse=True)
        rest = (
            re.sub(rf"(?:{'|'.join(map(re.escape, known))})(?![A-Za-z0-9/%=&_-]|[.?#]\w)", " ", text)
            if known
            else text
        )
        for url in find_links(rest):
            if url in body:
                writer.found(url)
            else:
                writer.link("", url)
                writer.end_paragraph()


def _write(writer: MessageWriter, kind: str, content: Any) -> None:
    match kind:
        case "text" | "hongbao":
            writer.text(content["text"])
        case "post":
            rich_text.write_post(writer, content)
        case "interactive":
            rich_text.write_card(writer, content)
        case "image":
            rich_text.write_image(writer, content["image_key"])
        case "file" | "folder":
            rich_text.write_file(writer, content, is_folder=kind == "folder")
        case "audio":
            rich_text.write_file(writer, content, unnamed=tr("Voice message"))
        case "media":
            rich_text.write_video(writer, content)
        case "todo":
            writer.markup("- [ ] ")
            rich_text.write_post(writer, content["summary"])
            if due := _date(content.get("due_time")):
                writer.text(tr("Due: {time}", time=due))
        case "vote":
            writer.text(tr("Vote: {topic}", topic=content["topic"]))
            writer.end_paragraph()
            for option in content["options"]:
                writer.markup("- ")
                writer.text(f"{one_line(option)}\n")
        case _:
            writer.text(_summary(kind, content))


def _summary(kind: str, content: Any) -> str:
    match kind:
        case "sticker":
            return tr("Sticker (Feishu does not let apps download it)")
        case "share_chat":
            return tr("Shared group: {id}", id=content["chat_id"])
        case "share_user":
            return tr("Shared contact: {id}", id=content["user_id"])
        case "location":
            return (
                tr("Place: {name}", name=content["name"]) + f"\n{content['latitude']}, {content['longitude']}"
            )
        case "share_calendar_event" | "calendar" | "general_calendar":
            times = " – ".join(
                filter(None, [_date(content.get("start_time")), _date(content.get("end_time"))])
            )
            return tr("Event: {name}", name=content["summary"]) + f"\n{times}"
        case "video_chat":
            return (
                tr("Video meeting: {name}", name=content["topic"]) + f"\n{_date(content.get('start_time'))}"
            )
    raise ValueError("an unknown kind")


def _strings(content: object) -> Iterator[str]:
    waiting = [content]
    while waiting:
        if isinstance(value := waiting.pop(), str):
            yield value
        elif isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, dict):
            waiting += [part for key, part in reversed(value.items()) if key not in _NOT_LINKS]


def _title(message: Message, writer: MessageWriter) -> str:
    lines = [one_line(line.shown) for line in writer.lines]
    said = [line for line in lines if re.search(r"\w", _TAG.sub("", line))]
    names = [attachment.name for attachment in writer.attachments if attachment.name]
    sites = [tr("Link to {site}", site=site_of(url)) for url in writer.links]
    title = next(filter(None, [*said, *names, *sites, *lines]), "")
    if message.kind == "merge_forward":
        return tr("Forwarded: {title}", title=title) if title else tr("Forwarded messages")
    return title or (tr("Image") if writer.attachments else tr("Feishu message"))


def _remark(url: str, lines: Sequence[MessageLine]) -> str:
    """The words beside this link, and those that are beside no other."""
    words = (one_line(_TAG.sub(" ", line.words)) for line in lines if url in line.urls or not line.urls)
    return _cut(
        "\n".join(line.rstrip(":：") for line in words if re.search(r"[\w\U0001f000-\U0001faff]", line)),
        _REMARK_LENGTH,
    )


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def _date(milliseconds: str | int | None) -> str:
    return f"{datetime.fromtimestamp(ms / 1000):%Y-%m-%d %H:%M}" if (ms := int(milliseconds or 0)) else ""
