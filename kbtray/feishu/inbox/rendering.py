"""This module turns a message into the text of a note. It touches neither the network nor the vault."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from kbtray.core.addresses import site_of
from kbtray.core.i18n import tr
from kbtray.feishu.inbox import cards, rich_text
from kbtray.feishu.inbox.message import Attachment, Message
from kbtray.feishu.inbox.writer import MessageLine, MessageWriter
from kbtray.feishu.note_text import label
from kbtray.links.link_finding import find_links
from kbtray.text.folding import one_line

BUNDLE_KEY, PART_KEY = (
    "bundle",
    "rest-",
)  # These start the keys of the placeholders for what has not been read.
_TYPED_KINDS = ("text", "post")  # The words of any other, such as a card or a bundle, are not the sender's.
_TITLE_LENGTH = 60
_REMARK_LENGTH = 1000
_DEEPEST_QUOTE = 8
_WRONG_SHAPE = (ValueError, TypeError, AttributeError, LookupError, RecursionError, StopIteration)
_IMPOSSIBLE_DATE = (OverflowError, OSError)
# "C#" and "#1" are no tags. In Chinese a tag needs no space before it, and may end in a second #, as on Weibo.
_TAG = re.compile(r"(?<![A-Za-z0-9_&/#])[#＃](?!\d+\b)(\w+(?:[-/]\w+)*)[#＃]?")
_PARAGRAPH = re.compile(r"<p>((?:[^<]|<(?!/?p>))*+)</p>\s*")
_NOT_LINKS = {"android_url", "ios_url", "pc_url", "avatar", "icon", "image_url", "img_url", "src"}


@dataclass(frozen=True)
class SharedLink:
    """A SharedLink is a link in a message, with its label and the words that the sender wrote beside it."""

    url: str
    title: str
    remark: str


@dataclass(frozen=True)
class RenderedMessage:
    """A RenderedMessage holds a note's title, text and tags, and the links and files that are still to be fetched."""

    title: str
    body: str
    tags: list[str]
    links: list[SharedLink]
    attachments: list[Attachment]
    missing: list[str]  # the keys of the placeholders for what Feishu has left out
    typed: str  # the sender's own words, without markup


def part_key(message: Message) -> str:
    """Return the key of the placeholder for the rest of a message that is not a bundle."""
    return PART_KEY + message.note_id


def render(message: Message, children: Sequence[Message] = ()) -> RenderedMessage:
    """Render a message of any kind. `children` are the messages in a forwarded bundle, once they have been fetched."""
    writer = _bundle(message, children) if message.kind == "merge_forward" else _single(message)
    body = writer.markdown()
    typed = [line for line in writer.lines if line.words] if message.kind in _TYPED_KINDS else []
    tags = list(dict.fromkeys(tag for line in typed for tag in _TAG.findall(line.words)))
    links = [SharedLink(url, title, _remark(url, typed)) for url, title in writer.links.items()]
    attachments = list(dict.fromkeys(writer.attachments))
    title = _cut(_title(message, writer), _TITLE_LENGTH)
    words = "\n".join(line.shown for line in writer.lines).strip() if message.kind in _TYPED_KINDS else ""
    return RenderedMessage(title, body, tags, links, attachments, writer.missing, words)


def _bundle(bundle: Message, children: Sequence[Message]) -> MessageWriter:
    """Write forwarded messages as nested quotations, or a placeholder if they have not been fetched."""
    writer = MessageWriter()
    if not children:
        writer.leave_out(tr("Forwarded messages, not read yet"), BUNDLE_KEY)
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
    """Write a message that is not a bundle. One that cannot be understood is kept as its raw JSON."""
    writer, content = MessageWriter(), None
    writer.mentions, writer.keep_tags = message.mentions, message.kind in _TYPED_KINDS
    is_partial = cards.is_partial(message)
    try:
        content = json.loads(message.content)
        if message.kind == "interactive":
            content = cards.fullest(content)
        _write(writer, message.kind, content)
        if not (writer.markdown() or is_partial):
            raise ValueError("nothing was understood")
    except _WRONG_SHAPE + _IMPOSSIBLE_DATE:
        writer = MessageWriter()
        writer.code(message.content, "json")
    if content is None:  # It is not JSON, so its escapes are removed by hand.
        content = re.sub(r"\\(?!/)", " ", message.content).replace("\\", "")
    _add_other_links(writer, content)
    if is_partial:
        writer.leave_out(tr("The rest of this message, not read yet"), part_key(message))
    return writer


def _add_other_links(writer: MessageWriter, content: object) -> None:
    """Add the links that the writer has not seen: in code, in a hidden part of a card, or in an unknown kind of
    message.
    """
    body = writer.markdown()
    for text in _strings(content):
        if text in writer.decoded:
            continue
        # Known links are removed first, or one that runs into the words after it would be found again, longer.
        if known := sorted((url for url in writer.links if url in text), key=len, reverse=True):
            text = re.sub(rf"(?:{'|'.join(map(re.escape, known))})(?![A-Za-z0-9/%=&_-]|[.?#]\w)", " ", text)
        for url in find_links(text):
            if url in body:
                writer.found(url)
            else:
                writer.link("", url)
                writer.end_paragraph()


def _write(writer: MessageWriter, kind: str, content: Any) -> None:
    match kind:
        case "text" | "hongbao":
            _write_text(writer, content["text"])
        case cards.UNSUPPORTED if not content:
            pass
        case "post":
            rich_text.write_post(writer, content)
        case "interactive":
            rich_text.write_card(writer, content)
        case "image":
            rich_text.write_image(writer, content["image_key"])
        case "file" | "folder":
            rich_text.write_file(writer, content, is_folder=kind == "folder")
        case "audio":
            rich_text.write_voice(writer, content)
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


def _write_text(writer: MessageWriter, text: str) -> None:
    """Write a plain message. Some clients send it as HTML, with a paragraph for each line."""
    if text.startswith("<p>") and not _PARAGRAPH.sub("", text):
        writer.decoded.add(text)
        lines = re.sub(r"<br ?/?>", "\n", "\n".join(_PARAGRAPH.findall(text)))
        # An entity without its semicolon is left alone, since `&copy=1` may be part of an address.
        text = re.sub(r"&#?\w{1,32};", lambda entity: html.unescape(entity[0]), lines)
    writer.text(text)


def _summary(kind: str, content: Any) -> str:
    """Describe a message that has no text of its own, or raise ValueError if its kind is unknown."""
    match kind:
        case "sticker":
            return tr("Sticker (Feishu does not let apps download it)")
        case "share_chat":
            return tr("Shared group: {id}", id=content["chat_id"])
        case "share_user":
            return tr("Shared contact: {id}", id=content["user_id"])
        case "location":
            position = f"{content['latitude']}, {content['longitude']}"
            return tr("Place: {name}", name=content["name"]) + f"\n{position}"
        case "share_calendar_event" | "calendar" | "general_calendar":
            times = filter(None, [_date(content.get("start_time")), _date(content.get("end_time"))])
            return tr("Event: {name}", name=content["summary"]) + "\n" + " – ".join(times)
        case "video_chat":
            start = _date(content.get("start_time"))
            return tr("Video meeting: {name}", name=content["topic"]) + f"\n{start}"
    raise ValueError("an unknown kind")


def _strings(content: object) -> Iterator[str]:
    """Yield every string in a message's JSON, except those under keys that hold icons and app addresses."""
    waiting = [content]
    while waiting:
        if isinstance(value := waiting.pop(), str):
            yield value
        elif isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, dict):
            waiting += [part for key, part in reversed(value.items()) if key not in _NOT_LINKS]


def _title(message: Message, writer: MessageWriter) -> str:
    """Choose a title: the first line with words in it, or else a file's name or a link's site."""
    lines = [one_line(line.shown) for line in writer.lines]
    said = [line for line in lines if re.search(r"\w", _TAG.sub("", line))]
    names = [attachment.name for attachment in writer.attachments if attachment.name]
    sites = [tr("Link to {site}", site=site_of(url)) for url in writer.links]
    title = next(filter(None, [*said, *names, *sites, *lines]), "")
    if message.kind == "merge_forward":
        return tr("Forwarded: {title}", title=title) if title else tr("Forwarded messages")
    return title or (tr("Image") if writer.attachments else tr("Feishu message"))


def _remark(url: str, lines: Sequence[MessageLine]) -> str:
    """Return a link's remark: the words on its own line, and on the lines that have no link."""
    words = (one_line(_TAG.sub(" ", line.words)) for line in lines if url in line.urls or not line.urls)
    meaningful = (line.rstrip(":：") for line in words if re.search(r"[\w\U0001f000-\U0001faff]", line))
    return _cut("\n".join(meaningful), _REMARK_LENGTH)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def _date(milliseconds: str | int | None) -> str:
    return f"{datetime.fromtimestamp(ms / 1000):%Y-%m-%d %H:%M}" if (ms := int(milliseconds or 0)) else ""
