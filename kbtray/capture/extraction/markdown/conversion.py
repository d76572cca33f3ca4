"""This module converts HTML to Markdown with markdownify. Nothing else in kbtray does that.

markdownify calls `convert_<tag>` for each element, with the Markdown of its children as `text`. Besides the
ancestors' names, `parent_tags` holds "_inline" inside a heading or a table cell, and "_noformat" inside code.
"""

import re
from collections.abc import Callable
from textwrap import indent
from typing import Any

from bs4.element import NavigableString, Tag
from markdownify import MarkdownConverter

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import BLOCK_TAGS, Element
from kbtray.capture.extraction.markdown.simplify import simplify
from kbtray.capture.extraction.markdown.soup import LazyTag
from kbtray.text import escaping
from kbtray.text.escaping import escape_address, escape_text
from kbtray.text.inert import inert

_INVISIBLE = re.compile("[\u200b\ufeff\xad]")
_SPACE = re.compile(r"[^\S\u3000]+")
_WRAPPED_CHINESE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])[ \t]*\n\s*(?=[\u3000-\u9fff\uff00-\uffef])")
# This stands in for <br>, until it is known whether more text follows in the same paragraph.
_BREAK = "\x07"
_BREAKS = re.compile(r"[\x07\n](?:[ \u3000]*[\x07\n])+(?:(?<=\x07)[ \u3000]+)?")
_LONE_BREAK = re.compile(r" ?\x07[ \u3000]*")
# This stands in for a blank line of code, which would otherwise be merged like those between paragraphs.
_BLANK_CODE_LINE = "\x08"
_EDGES = re.compile(r"([\s\x07]*)(.*[^\s\x07])?(.*)", re.DOTALL)


def to_markdown(content: Element, base_url: str) -> str:
    """Return the Markdown for the children of a cleaned element. The element is altered, so do not use it again."""
    content.tag = "div"
    simplify(content, base_url)
    converter = _Converter(heading_style="atx", bullets="-")
    markdown = escaping.write_emphasis(_settle_breaks(converter.process_tag(LazyTag(content))))
    return inert(markdown.replace(_BLANK_CODE_LINE, ""))


def _settle_breaks(text: str) -> str:
    """Write out each <br>. One is a line break, several end the paragraph, and those at its edges are dropped."""
    return _LONE_BREAK.sub("  \n", _BREAKS.sub("\n\n", _edges(text)[1]))


def _edges(text: str) -> tuple[str, str, str]:
    """Split a text into the white space before it, the text itself, and the white space after it."""
    match = _EDGES.match(text)
    assert match
    return match[1], match[2] or "", match[3]


def _emphasis(tag: str, stand_ins: str) -> Callable[..., str]:
    """Make the converter for one kind of emphasis. It writes stand-ins, which `write_emphasis` later replaces."""

    def convert(self: MarkdownConverter, el: Tag, text: str, parent_tags: set[str]) -> str:
        is_heading = "_inline" in parent_tags and "td" not in parent_tags
        if tag in parent_tags or "_noformat" in parent_tags or (is_heading and tag == "strong"):
            return text
        lines = (_edges(line) for line in text.split(_BREAK))
        return _BREAK.join(
            f"{before}{stand_ins[0]}{line}{stand_ins[1]}{after}" if line else before
            for before, line, after in lines
        )

    return convert


def _is_block(node: Any) -> bool:
    return isinstance(node, Tag) and (node.name in BLOCK_TAGS or bool(node.get("display")))


def _starts_line(node: Any) -> bool:
    while node.previous_sibling is None and node.parent.name not in BLOCK_TAGS and node.parent.name != "note":
        node = node.parent
    previous = node.previous_sibling
    while isinstance(previous, Tag) and previous.contents and not _is_block(previous):
        previous = previous.contents[-1]
    if isinstance(previous, NavigableString):
        return not previous.strip()
    return previous is None or _is_block(previous) or previous.name == "br"


def _opens_bracket(node: Any) -> bool:
    """Tell whether a node's Markdown starts with "[", which an "!" before it would turn into a picture."""
    while isinstance(node, Tag) and node.name in ("strong", "em", "del", "sup", "sub"):
        node = next(node.children, None)
    return isinstance(node, Tag) and node.name in ("a", "noteref", "player")


def _hanging_indent(marker: str, text: str, width: int) -> str:
    return marker + indent(text, " " * width)[width:]


class _Converter(MarkdownConverter):
    """This converter escapes text by its context, and knows the elements that cleaning has made."""

    convert_strong = _emphasis("strong", escaping.STRONG)
    convert_em = _emphasis("em", escaping.EMPHASIS)
    convert_del = _emphasis("del", escaping.STRUCK)

    def process_tag(self, node: LazyTag, parent_tags: set[str] | None = None) -> str:
        with node.opened():
            return str(super().process_tag(node, parent_tags))  # type: ignore[misc]

    def process_text(self, el: Any, parent_tags: set[str]) -> str:
        if "pre" in parent_tags or "tex" in parent_tags:
            return str(el)
        text = _SPACE.sub(" ", _WRAPPED_CHINESE.sub("", _INVISIBLE.sub("", el)))
        if "_noformat" in parent_tags:
            return text
        before, after = el.previous_sibling, el.next_sibling
        if _is_block(before):
            text = text.lstrip()
        if _is_block(after):
            text = text.rstrip()
        starts_line = "_inline" not in parent_tags and _starts_line(el)
        text = escape_text(text, starts_line=starts_line, in_brackets="a" in parent_tags)
        if text.endswith("!") and _opens_bracket(after):
            text = text[:-1] + "\\!"
        if text.startswith(("(", ":")) and getattr(before, "name", None) == "noteref":
            text = "\\" + text
        return text

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " if "_noformat" in parent_tags or "a" in parent_tags else _BREAK

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        text = _edges(text)[1]
        if "_inline" in parent_tags:
            return f"{_BREAK}{text}{_BREAK}"
        return f"\n\n{_settle_breaks(text)}\n\n" if text else "\n\n"

    convert_div = convert_p

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: set[str]) -> str:
        text = " ".join(text.replace(_BREAK, " ").split())
        if "_inline" in parent_tags or not text:
            return self.convert_p(el, text, parent_tags)
        text = re.sub(r"(?<!\S)#+$", r"\\\g<0>", text)
        return f"\n\n{'#' * n} {text}\n\n"

    def convert_blockquote(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        text = self.convert_p(el, text, parent_tags)
        if "_inline" in parent_tags or not text.strip():
            return text
        return "\n\n" + "\n".join(f"> {line}" if line else ">" for line in text.strip().split("\n")) + "\n\n"

    def convert_hr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return _BREAK if "_inline" in parent_tags else "\n\n---\n\n"

    def convert_ul(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        is_nested = el.parent is not None and el.parent.name == "li"
        if is_nested and "_inline" not in parent_tags and "start" not in el.attrs:
            return f"\n{_settle_breaks(text)}\n\n"
        return self.convert_p(el, text, parent_tags)

    convert_ol = convert_ul

    def convert_li(self, el: Any, text: str, parent_tags: set[str]) -> str:
        text = _edges(text)[1]
        if not text:
            return ""
        marker = "- "
        if el.parent.name == "ol":
            # WORKAROUND: markdownify recounts the earlier items for each item, which takes quadratic time.
            start = el.parent.get("start", "")
            number = int(el.parent.get("next") or (start if start.isdecimal() and len(start) < 8 else 1))
            el.parent["next"] = str(number + 1)
            marker = f"{number}. "
        if "_inline" in parent_tags:
            return f"{_BREAK}{marker}{text}{_BREAK}"
        return f"\n{_hanging_indent(marker, _settle_breaks(text), len(marker))}\n"

    def convert_task(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"[{'x' if el.get('done') == 'x' else ' '}] "

    def convert_a(self, el: LazyTag, text: str, parent_tags: set[str]) -> str:
        before, label, after = _edges(text)
        if "_noformat" in parent_tags or "a" in parent_tags or not label:
            return text
        address = escape_address(str(el["href"]))
        if dom.raw_text(el.element).strip() == address:
            return f"{before}<{address}>{after}"
        return f"{before}[{label}]({address}){after}"

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_noformat" in parent_tags:
            return ""
        alt = escape_text(str(el.get("alt", "")), in_brackets=True)
        return f"![{alt}]({escape_address(str(el['src']))})"

    def convert_player(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        label = f"![]({escape_address(str(el['poster']))})" if el.get("poster") else "▶"
        return f"[{label}]({escape_address(str(el['src']))})"

    def convert_code(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        before, span, after = _edges(super().convert_code(el, text, parent_tags))  # type: ignore[misc]
        edge = escaping.CODE_EDGE if span and "_noformat" not in parent_tags else ""
        return f"{before}{edge}{span}{edge}{after}"

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_inline" in parent_tags:
            return self.convert_code(el, " ".join(text.split()), parent_tags)
        if not text.strip():
            return ""
        text = re.sub(r"(?m)^[ \u3000]*$", _BLANK_CODE_LINE, text)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
        return f"\n\n{fence}{el.get('lang', '')}\n{text}\n{fence}\n\n"

    def convert_tex(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        # A viewer without math reads the source as Markdown. These spaces defuse tags and links, and TeX ignores them.
        text = re.sub(r"<(?=[A-Za-z/!?])|\](?=[(:])", r"\g<0> ", text).replace("`", "'")
        text = re.sub(r"(?<!\\)\$", "", text).strip().rstrip("\\")
        if not text or "_noformat" in parent_tags:
            return text
        if "td" in parent_tags:
            text = text.replace("\\|", "\\Vert ").replace("|", "\\vert ").strip()
        is_alone = el.previous_sibling is None and el.next_sibling is None and "li" not in parent_tags
        may_be_block = parent_tags.isdisjoint(("_inline", "a", "strong", "em", "del", "sup", "sub"))
        if may_be_block and (el.get("display") or is_alone):
            return f"\n\n$${text}$$\n\n"
        return f"${text}$"

    def convert_sup(self, el: LazyTag, text: str, parent_tags: set[str]) -> str:
        is_plain = (
            "_noformat" in parent_tags or not text.strip() or dom.has_descendant(el.element, "a", "noteref")
        )
        return text if is_plain else f"<{el.name}>{text}</{el.name}>"

    convert_sub = convert_sup

    def convert_noteref(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"[^{el['number']}]"

    def convert_note(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return "\n\n" + _hanging_indent(f"[^{el['number']}]: ", _settle_breaks(text), 4) + "\n\n"

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        lines = (line.strip() for line in text.replace("|", "\\|").replace("\n", " ").split(_BREAK))
        return f" {'<br>'.join(filter(None, lines))} |"

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        rule = f"|{' --- |' * len(el.contents)}\n" if el.previous_sibling is None else ""
        return f"|{text}\n{rule}"
