"""This module writes the elements of posts and cards.

A card arrives either as its original JSON, or flattened into the tags of a post.
"""

import json
from functools import partial
from typing import Any

from kbtray.core.i18n import tr
from kbtray.feishu.api.shapes import listed, local_time, objects, whole_number
from kbtray.feishu.inbox.markdown_text import write_markdown
from kbtray.feishu.inbox.message import Attachment
from kbtray.feishu.inbox.writer import MessageWriter
from kbtray.feishu.note_text import label
from kbtray.text.folding import one_line

_NESTED = (
    *("title", "subtitle", "header", "label", "body", "text", "placeholder"),
    *("fields", "elements", "columns", "actions", "img_list", "extra", "content"),
)
_MARKDOWN = ("lark_md", "markdown", "md")
_ATTACHED = ("img", "media", "file")
_LAYOUT = ("column", "column_set", "div", "standard_icon", "custom_icon")  # Without parts, these say nothing.


def write_post(writer: MessageWriter, post: dict[str, Any]) -> None:
    if not ({"content", "content_v2", "files"} & post.keys()):
        post = next(iter(post.values()))  # The post is wrapped in an object that names its language.
    _write_title(writer, post.get("title"))
    # These are two copies of one body. The older has its lists, headings and quotations reduced to plain text.
    older, newer = post.get("content"), post.get("content_v2")
    has_newer = any(each.get("tag") != "md" or str(each.get("text")).strip() for each in _elements_in(newer))
    for row in (newer if has_newer else older) or ():
        for element in row:
            _write_element(writer, element, in_card=False)
        writer.end_paragraph()
    files = [{**file, "tag": "file"} for file in post.get("files") or ()]
    for element in (*_elements_in(older), *files):
        key = element.get("file_key") or element.get("image_key") or element.get("img_key")
        is_written = any(attachment.key == key for attachment in writer.attachments)
        if element.get("tag") in _ATTACHED and not is_written:
            _write_element(writer, element, in_card=False)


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


def write_voice(writer: MessageWriter, voice: dict[str, Any]) -> None:
    writer.attach(Attachment(_key(voice["file_key"]), "file", tr("Voice message"), is_voice=True))


def write_image(writer: MessageWriter, key: object) -> None:
    writer.attach(Attachment(_key(key), "image"))


def write_video(writer: MessageWriter, video: dict[str, Any]) -> None:
    if video.get("image_key"):
        write_image(writer, video["image_key"])
    write_file(writer, video, unnamed=tr("Video"))


def _elements_in(rows: object) -> list[dict[str, Any]]:
    return [element for row in listed(rows) for element in objects(row)]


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
        case "file":
            write_file(writer, element, is_folder=bool(element.get("is_folder")))
        case None if "img_key" in element:
            write_image(writer, element["img_key"])
        case "table" if element.get("rows"):
            _write_table(writer, element)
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
        case "plain_text":
            writer.text(_card_text(element))
        case tag if tag in _MARKDOWN:
            write_markdown(writer, _card_text(element))
        case tag if in_card and (tag is None or tag in _LAYOUT or element.keys() & {*_NESTED, "options"}):
            _write_parts(writer, element)
        case _:
            writer.code(json.dumps(element, ensure_ascii=False), "json")


def _card_text(element: dict[str, Any]) -> str:
    translations = element.get("i18n_content") or element.get("i18n") or {}
    text: str = element.get("content") or element.get("text") or next(iter(translations.values()), "")
    return text


def _write_table(writer: MessageWriter, table: dict[str, Any]) -> None:
    columns = {column["name"]: column for column in table.get("columns") or ()}
    # A value that has no column is kept all the same.
    columns |= {name: {} for row in table["rows"] for name in row if name not in columns}
    header = [partial(writer.text, column.get("display_name") or name) for name, column in columns.items()]
    rows = [
        [
            partial(_write_cell, writer, row.get(name), column.get("data_type"))
            for name, column in columns.items()
        ]
        for row in table["rows"]
    ]
    writer.table([header, *rows])


def _write_cell(writer: MessageWriter, value: object, data_type: object) -> None:
    """Write a cell's value. A list holds people or options."""
    for place, each in enumerate(value if isinstance(value, list) else [value]):
        writer.text(", " if place else "")
        if data_type == "date" and (seconds := whole_number(each) / 1000):
            writer.text(f"{local_time(seconds):%Y-%m-%d %H:%M}")
        elif isinstance(each, str) and data_type in _MARKDOWN:
            write_markdown(writer, each, is_one_line=True)
        elif isinstance(each, str) and data_type == "persons":
            writer.mention(each)
        elif each is not None:
            shown = each.get("text", each) if isinstance(each, dict) else each
            writer.text(shown if isinstance(shown, str) else json.dumps(shown, ensure_ascii=False))


def _write_parts(writer: MessageWriter, container: dict[str, Any]) -> None:
    for part in (*map(container.get, _NESTED), *(container.get("options") or ())):
        _write_nested(writer, part)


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
