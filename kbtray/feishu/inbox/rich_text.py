"""This module writes the elements of posts and cards.

A card arrives either as its original JSON, or flattened into the tags of a post.
"""

import json
from typing import Any

from kbtray.core.i18n import tr
from kbtray.feishu.inbox.message import Attachment
from kbtray.feishu.inbox.writer import MessageWriter
from kbtray.feishu.note_text import label
from kbtray.text.folding import one_line

_NESTED = ("title", "subtitle", "header", "body", "text", "fields", "elements", "columns", "actions", "extra")
_CARD_TEXT = ("plain_text", "lark_md", "markdown", "md")


def write_post(writer: MessageWriter, post: dict[str, Any]) -> None:
    if not ({"content", "content_v2", "files"} & post.keys()):
        post = next(iter(post.values()))  # The post is wrapped in an object that names its language.
    _write_title(writer, post.get("title"))
    for row in post.get("content") or post.get("content_v2") or ():  # These are two copies of one body.
        for element in row:
            _write_element(writer, element, in_card=False)
        writer.end_paragraph()
    for file in post.get("files") or ():
        write_file(writer, file, is_folder=bool(file.get("is_folder")))


def write_card(writer: MessageWriter, card: dict[str, Any]) -> None:
    if isinstance(card.get("title"), str):
        _write_title(writer, card["title"])
        card = {**card, "title": None}
    for key, versions in card.items():
        if key in ("i18n_header", "i18n_elements") and versions and not card.get(key.removeprefix("i18n_")):
            _write_nested(writer, next(iter(versions.values())))
    _write_parts(writer, card)


def write_file(
    writer: MessageWriter, file: dict[str, Any], *, is_folder: bool = False, unnamed: str = ""
) -> None:
    name = one_line(file.get("file_name") or "") or unnamed or tr("File")
    if is_folder:
        writer.text(tr("Folder: {name} (Feishu does not let apps download it)", name=name))
        writer.end_paragraph()
    else:
        writer.attach(Attachment(_key(file["file_key"]), "file", name))


def write_image(writer: MessageWriter, key: object) -> None:
    writer.attach(Attachment(_key(key), "image"))


def write_video(writer: MessageWriter, video: dict[str, Any]) -> None:
    if video.get("image_key"):
        write_image(writer, video["image_key"])
    write_file(writer, video, unnamed=tr("Video"))


def _write_title(writer: MessageWriter, title: str | None) -> None:
    if title:
        writer.text(title, ["bold"])
        writer.end_paragraph()


def _write_element(writer: MessageWriter, element: dict[str, Any], *, in_card: bool) -> None:
    text, styles = element.get("text") or "", element.get("style") or ()
    match element.get("tag"):
        case "text":
            writer.text(text, styles)
        case "a":
            writer.link(text, element.get("href") or "", styles)
        case "at":
            writer.mention(element.get("user_id") or "", element.get("user_name") or "")
        case "img":
            write_image(writer, element.get("image_key") or element.get("img_key"))
        case "media":
            write_video(writer, element)
        case "emotion":
            writer.markup(label(f"[{element['emoji_type']}]"))
        case "code_block":
            writer.code(text, element.get("language") or "")
        case "hr":
            writer.block("---")
        case "button":
            targets = [element, element.get("multi_url") or {}, *(element.get("behaviors") or ())]
            urls = (target.get(key) for target in targets for key in ("url", "default_url", "pc_url"))
            caption = text if isinstance(text, str) else text.get("content", "")
            writer.link(caption, next(filter(None, urls), ""))
            writer.markup(" ")
        case tag if tag in _CARD_TEXT:
            _write_card_text(writer, element.get("content") or text, is_markdown=tag != "plain_text")
        case _ if in_card:
            _write_parts(writer, element)
        case _:
            writer.code(json.dumps(element, ensure_ascii=False), "json")


def _write_card_text(writer: MessageWriter, text: str, *, is_markdown: bool) -> None:
    """Write a card's text. Of its Markdown only `**bold**` is read here, and the writer finds the links."""
    is_paired = is_markdown and text.count("**") % 2 == 0
    for number, run in enumerate(text.split("**") if is_paired else [text]):
        writer.text(run, ["bold"] if number % 2 else [])


def _write_parts(writer: MessageWriter, container: dict[str, Any]) -> None:
    for key in _NESTED:
        _write_nested(writer, container.get(key))
    for text in (container.get("content"), *(container.get("options") or ())):
        _write_nested(writer, text)


def _write_nested(writer: MessageWriter, part: Any) -> None:
    if isinstance(part, str):
        writer.text(part)
    elif isinstance(part, dict):
        _write_element(writer, part, in_card=True)
    elif isinstance(part, list):
        for row in part:
            for element in row if isinstance(row, list) else [row]:
                _write_element(writer, element, in_card=True)
            writer.end_paragraph()
    writer.end_paragraph()


def _key(value: object) -> str:
    if not (isinstance(value, str) and value.isascii() and value):
        raise ValueError("not a key")
    return value
