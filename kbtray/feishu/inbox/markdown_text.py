"""This module writes the Markdown of posts and cards.

It is parsed and written anew, never copied. So its structure is kept, while the writer makes all its words harmless.
"""

import re
import textwrap
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from kbtray.core.loading import load
from kbtray.feishu.inbox.message import Attachment
from kbtray.feishu.inbox.writer import INLINE_CODE, MessageWriter
from kbtray.links.link_finding import find_links

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_STYLES = {
    **dict.fromkeys(["strong", "b"], "bold"),
    **dict.fromkeys(["em", "i"], "italic"),
    "s": "lineThrough",
    "u": "underline",
}
_IMAGE_KEY = re.compile(r"img_[\w-]+", re.ASCII)
_LIST_START = re.compile(r"(?:-|1\.) \S")  # Only such a list can start directly below a line of text.


def write_markdown(writer: MessageWriter, markdown: str, *, is_one_line: bool = False) -> None:
    """Write Markdown as blocks of its own, or with `is_one_line` as words of the current paragraph."""
    nodes = load("kbtray.feishu.inbox.markdown_syntax:parse")(markdown, is_one_line=is_one_line)
    if nodes is None:
        writer.text(markdown)
        return
    writer.decoded.add(markdown)
    _write_blocks(writer, nodes)


def _write_blocks(writer: MessageWriter, nodes: Sequence["SyntaxTreeNode"]) -> None:
    for node in nodes:
        match node.type:
            case "inline":
                _write_inline(writer, node.children, [])
            case "paragraph" | "heading":
                writer.end_paragraph()
                writer.markup(f"{node.markup} " if node.type == "heading" else "")
                _write_blocks(writer, node.children)
                writer.end_paragraph()
            case "fence":
                writer.code(node.content, node.info.strip().partition(" ")[0])
                for url in find_links(node.content):
                    writer.found(url)
            case "hr":
                writer.block("---")
            case "blockquote":
                lines = "\n\n".join(_blocks_in(writer, node)).split("\n")
                writer.block("\n".join(f"> {line}" if line else ">" for line in lines))
            case "bullet_list" | "ordered_list":
                writer.block(_list(writer, node))
            case "table":
                rows = [row.children for part in node.children for row in part.children]
                writer.table(
                    [[partial(_write_blocks, writer, cell.children) for cell in row] for row in rows]
                )


def _blocks_in(writer: MessageWriter, node: "SyntaxTreeNode") -> list[str]:
    return writer.apart(partial(_write_blocks, writer, node.children))


def _list(writer: MessageWriter, node: "SyntaxTreeNode") -> str:
    items = []
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        marker = f"{min(number, 999_999_999)}. " if node.type == "ordered_list" else "- "
        first, *rest = _blocks_in(writer, item) or [""]
        box = {True: "[x] ", False: "[ ] "}[item.meta["checked"]] if "checked" in item.meta else ""
        text = first.lstrip(" \t") + "".join(
            ("\n" if _LIST_START.match(block) else "\n\n") + block for block in rest
        )
        items.append(marker + textwrap.indent(box + text, " " * len(marker))[len(marker) :])
    return "\n".join(items)


def _write_inline(writer: MessageWriter, nodes: Sequence["SyntaxTreeNode"], styles: Sequence[str]) -> None:
    for node in nodes:
        match node.type:
            case "text" | "text_special":
                writer.text(node.content, styles)
            case "softbreak" | "hardbreak":
                writer.text("\n")
            case "code_inline":
                writer.text(node.content, [*styles, INLINE_CODE])
            case "image" | "link":
                _write_link(writer, node, styles)
            case "feishu_tag" if node.tag in _STYLES:
                others = [style for style in styles if style != _STYLES[node.tag]]
                styles = others if node.meta["closes"] else [*others, _STYLES[node.tag]]
            case "feishu_tag":
                _write_tag(writer, node, styles)
            case _:
                _write_inline(writer, node.children, [*styles, _STYLES[node.type]])


def _write_link(writer: MessageWriter, node: "SyntaxTreeNode", styles: Sequence[str]) -> None:
    """Write a link or an image. Only an image that Feishu holds is shown, and any other becomes a link."""
    address = str(node.attrs.get("src") or node.attrs.get("href") or "")
    if node.type == "image" and _IMAGE_KEY.fullmatch(address):
        writer.attach(Attachment(address, "image"))
        return
    for child in node.children:
        if child.type == "image":
            _write_link(writer, child, styles)
    writer.link(_words_in(node), address, styles)
    if title := node.attrs.get("title"):
        writer.text(f" ({title})", styles)


def _words_in(node: "SyntaxTreeNode") -> str:
    parts = (child for child in node.children if child.type != "image")
    return "".join(
        " " if part.type.endswith("break") else _words_in(part) if part.children else part.content
        for part in parts
    )


def _write_tag(writer: MessageWriter, node: "SyntaxTreeNode", styles: Sequence[str]) -> None:
    """Write one of Feishu's own tags. Those that only colour their words are left out."""
    attributes: dict[str, str] = node.meta["attributes"]
    match node.tag:
        case "at" | "person":
            keys = (attributes.get(name) for name in ("user_id", "id", "ids", "email"))
            writer.mention(next(filter(None, keys), ""), node.content.removeprefix("@"))
        case "a" | "link":
            writer.link(node.content, attributes.get("href") or attributes.get("url", ""), styles)
        case "br" | "hr":
            writer.text("\n")
