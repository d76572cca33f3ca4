"""This module converts HTML to Markdown. Nothing else in kbtray does that.

An element is written from the Markdown of its children, by the function that `_WRITERS` has for its tag. `within`
holds the tags of the elements around it, with "heading" for any heading.
"""

import re
from collections.abc import Callable
from textwrap import indent

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import BLOCK_TAGS, Element
from kbtray.capture.extraction.markdown.simplify import simplify
from kbtray.text import escaping
from kbtray.text.escaping import escape_address, escape_text
from kbtray.text.inert import inert

Within = frozenset[str]

# A heading or a table's cell must stay on one line.
_ONE_LINE = ("heading", "td")
_INVISIBLE = re.compile("[\u200b\ufeff\xad]")
_SPACE = re.compile(r"[^\S\u3000](?:[^\S\u3000]+|(?<! ))")
_WRAPPED_CHINESE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])[ \t]*\n\s*(?=[\u3000-\u9fff\uff00-\uffef])")
# This stands in for <br>, until it is known whether more text follows in the same paragraph.
_BREAK = "\x07"
# This matches a run of breaks, unless it is one blank line already.
_BREAKS = re.compile(r"[\x07\n](?!(?<=\n)\n[^ \u3000\x07\n])(?:[ \u3000]*[\x07\n])+(?:(?<=\x07)[ \u3000]+)?")
_LONE_BREAK = re.compile(r" ?\x07[ \u3000]*")
# This stands in for a blank line of code, which would otherwise be merged like those between paragraphs.
_BLANK_CODE_LINE = "\x08"
# Text has no other white space by the time that its edges are looked at.
_BLANKS = " \n\u3000" + _BREAK
_STAND_INS = {"strong": tuple(escaping.STRONG), "em": tuple(escaping.EMPHASIS), "del": tuple(escaping.STRUCK)}


def to_markdown(content: Element, base_url: str) -> str:
    """Return the Markdown for the children of a cleaned element. The element is altered, so do not use it again."""
    content.tag = "div"
    simplify(content, base_url)
    markdown = escaping.write_emphasis(_settle_breaks(_Walk().children(content, frozenset())))
    return inert(markdown.replace(_BLANK_CODE_LINE, ""))


class _Walk:
    """A Walk writes elements in reading order, and remembers whether the next text starts a line."""

    def __init__(self) -> None:
        self.starts_line = True

    def children(self, element: Element, within: Within) -> str:
        pieces: list[str] = []
        text, before = element.text, None
        for child in element:
            if text and (piece := self._text(text, before, child, within)):
                pieces.append(piece)
            if piece := self._element(child, within):
                # Blocks share the line breaks between them, so that a list's items have no blank line there.
                if piece[0] == "\n" and pieces and pieces[-1][-1:] == "\n":
                    piece = piece.lstrip("\n") if pieces[-1][-2:] == "\n\n" else piece[1:]
                if piece:
                    pieces.append(piece)
            text, before = child.tail, child
        if text:
            pieces.append(self._text(text, before, None, within))
        return "".join(pieces)

    def _element(self, element: Element, within: Within) -> str:
        tag = "heading" if element.tag in dom.HEADINGS else element.tag
        breaks_line = _is_block(element) or tag == "br"
        self.starts_line |= breaks_line
        if tag in ("pre", "tex"):
            text = dom.raw_text(element)
        else:
            text = self.children(element, within if tag in within else within | {tag})
        self.starts_line |= breaks_line
        return _WRITERS[tag](element, text, within)

    def _text(self, text: str, before: Element | None, after: Element | None, within: Within) -> str:
        if not text.isascii():
            text = _INVISIBLE.sub("", text)
            text = _WRAPPED_CHINESE.sub("", text) if "\n" in text else text
        if not text.isprintable() or "  " in text:
            text = _SPACE.sub(" ", text)
        if "code" in within:
            return text
        if before is not None and _is_block(before):
            text = text.lstrip()
        if after is not None and _is_block(after):
            text = text.rstrip()
        if not text.strip():
            return text
        starts_line, self.starts_line = self.starts_line and within.isdisjoint(_ONE_LINE), False
        text = escape_text(text, starts_line=starts_line, in_brackets="a" in within)
        if text[-1] == "!" and _opens_bracket(after):
            text = text[:-1] + "\\!"
        if text[0] in "(:" and before is not None and before.tag == "noteref":
            text = "\\" + text
        return text


def _is_block(element: Element) -> bool:
    tag = element.tag
    return tag in BLOCK_TAGS or tag == "note" or (tag == "tex" and bool(element.get("display")))


def _opens_bracket(element: Element | None) -> bool:
    """Tell whether an element's Markdown starts with "[", which an "!" before it would turn into a picture."""
    while element is not None and element.tag in ("strong", "em", "del", "sup", "sub"):
        element = None if element.text else next(iter(element), None)
    return element is not None and element.tag in ("a", "noteref", "player")


def _settle_breaks(text: str) -> str:
    """Write out each <br>. One is a line break, several end the paragraph, and those at its edges are dropped."""
    text = _BREAKS.sub("\n\n", text.strip(_BLANKS))
    return _LONE_BREAK.sub("  \n", text) if _BREAK in text else text


def _edges(text: str) -> tuple[str, str, str]:
    """Split a text into the white space before it, the text itself, and the white space after it."""
    start, core = len(text) - len(text.lstrip(_BLANKS)), text.strip(_BLANKS)
    return text[:start], core, text[start + len(core) :]


def _hanging_indent(marker: str, text: str, width: int) -> str:
    return marker + (indent(text, " " * width)[width:] if "\n" in text else text)


def _backticks_around(text: str, fewest: int) -> str:
    """Return a run of backticks that is longer than any in the text."""
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _emphasis(element: Element, text: str, within: Within) -> str:
    """Write stand-ins for the delimiters, which `write_emphasis` later replaces."""
    tag = element.tag
    if tag in within or "code" in within or (tag == "strong" and "heading" in within and "td" not in within):
        return text
    opening, closing = _STAND_INS[tag]
    lines = map(_edges, text.split(_BREAK))
    return _BREAK.join(
        f"{before}{opening}{line}{closing}{after}" if line else before for before, line, after in lines
    )


def _paragraph(element: Element, text: str, within: Within) -> str:
    if not within.isdisjoint(_ONE_LINE):
        return f"{_BREAK}{text.strip(_BLANKS)}{_BREAK}"
    return f"\n\n{_settle_breaks(text)}\n\n"


def _heading(element: Element, text: str, within: Within) -> str:
    text = " ".join(text.replace(_BREAK, " ").split())
    if not (text and within.isdisjoint(_ONE_LINE)):
        return _paragraph(element, text, within)
    text = re.sub(r"(?<!\S)#+$", r"\\\g<0>", text)
    return f"\n\n{'#' * int(element.tag[1])} {text}\n\n"


def _quotation(element: Element, text: str, within: Within) -> str:
    text = _paragraph(element, text, within)
    if not (text.strip() and within.isdisjoint(_ONE_LINE)):
        return text
    return "\n\n" + "\n".join(f"> {line}" if line else ">" for line in text.strip().split("\n")) + "\n\n"


def _list(element: Element, text: str, within: Within) -> str:
    if element.getparent().tag == "li" and within.isdisjoint(_ONE_LINE) and element.get("start") is None:
        return f"\n{_settle_breaks(text)}\n\n"
    return _paragraph(element, text, within)


def _item(element: Element, text: str, within: Within) -> str:
    if not (text := text.strip(_BLANKS)):
        return ""
    marker, holder = "- ", element.getparent()
    if holder.tag == "ol":
        is_reversed = holder.get("reversed") is not None
        stated = element.get("value") or holder.get("next") or holder.get("start", "")
        number = int(stated) if stated.isdecimal() and len(stated) < 8 else len(holder) if is_reversed else 1
        holder.set("next", str(max(number - 1, 0) if is_reversed else number + 1))
        marker = f"{number}. "
    if not within.isdisjoint(_ONE_LINE):
        return f"{_BREAK}{marker}{text}{_BREAK}"
    return f"\n{_hanging_indent(marker, _settle_breaks(text), len(marker))}\n"


def _link(element: Element, text: str, within: Within) -> str:
    before, label, after = _edges(text)
    if "code" in within or "a" in within or not label:
        return text
    address = escape_address(element.get("href"))
    if ":" in label and dom.raw_text(element).strip() == address:
        return f"{before}<{address}>{after}"
    return f"{before}[{label}]({address}){after}"


def _picture(element: Element, text: str, within: Within) -> str:
    if "code" in within:
        return ""
    return f"![{escape_text(element.get('alt', ''), in_brackets=True)}]({escape_address(element.get('src'))})"


def _player(element: Element, text: str, within: Within) -> str:
    label = f"![]({escape_address(element.get('poster'))})" if element.get("poster") else "▶"
    return f"[{label}]({escape_address(element.get('src'))})"


def _code(element: Element, text: str, within: Within) -> str:
    before, code, after = _edges(text)
    if "code" in within or not code:
        return text
    return before + escaping.code_span(code) + after


def _code_block(element: Element, text: str, within: Within) -> str:
    if not within.isdisjoint(_ONE_LINE):
        return _code(element, " ".join(text.split()), within)
    if not text.strip():
        return ""
    fence = _backticks_around(text, 3)
    text = re.sub(r"(?m)^[ \u3000]*$", _BLANK_CODE_LINE, text)
    return f"\n\n{fence}{element.get('lang', '')}\n{text}\n{fence}\n\n"


def _formula(element: Element, text: str, within: Within) -> str:
    # A viewer without math reads the source as Markdown. These spaces defuse tags and links, and TeX ignores them.
    text = re.sub(r"<(?=[A-Za-z/!?])|\](?=[(:])", r"\g<0> ", text).replace("`", "'")
    text = re.sub(r"(?<!\\)\$", "", text).strip().rstrip("\\")
    if not text or "code" in within:
        return text
    if "td" in within:
        text = text.replace("\\|", "\\Vert ").replace("|", "\\vert ").strip()
    holder = element.getparent()
    has_neighbours = element.getprevious() is not None or element.getnext() is not None
    is_alone = not (has_neighbours or holder.text or element.tail or "li" in within)
    may_be_block = within.isdisjoint((*_ONE_LINE, "a", "strong", "em", "del", "sup", "sub"))
    return f"\n\n$${text}$$\n\n" if may_be_block and (element.get("display") or is_alone) else f"${text}$"


def _raised_or_lowered(element: Element, text: str, within: Within) -> str:
    is_plain = "code" in within or not text.strip() or dom.has_descendant(element, "a", "noteref")
    return text if is_plain else f"<{element.tag}>{text}</{element.tag}>"


def _footnote(element: Element, text: str, within: Within) -> str:
    return "\n\n" + _hanging_indent(f"[^{element.get('number')}]: ", _settle_breaks(text), 4) + "\n\n"


def _cell(element: Element, text: str, within: Within) -> str:
    lines = (line.strip() for line in text.replace("|", "\\|").replace("\n", " ").split(_BREAK))
    return f" {'<br>'.join(filter(None, lines))} |"


def _row(element: Element, text: str, within: Within) -> str:
    rule = f"|{' --- |' * len(element)}\n" if element.getprevious() is None else ""
    return f"|{text}\n{rule}"


_WRITERS: dict[str, Callable[[Element, str, Within], str]] = {
    **dict.fromkeys(("strong", "em", "del"), _emphasis),
    **dict.fromkeys(("p", "div"), _paragraph),
    **dict.fromkeys(("ul", "ol"), _list),
    **dict.fromkeys(("sup", "sub"), _raised_or_lowered),
    "heading": _heading,
    "blockquote": _quotation,
    "li": _item,
    "a": _link,
    "img": _picture,
    "player": _player,
    "code": _code,
    "pre": _code_block,
    "tex": _formula,
    "note": _footnote,
    "td": _cell,
    "tr": _row,
    "table": lambda element, text, within: f"\n\n{text.strip()}\n\n",
    "q": lambda element, text, within: f'"{text}"',
    "br": lambda element, text, within: " " if "code" in within or "a" in within else _BREAK,
    "hr": lambda element, text, within: "\n\n---\n\n" if within.isdisjoint(_ONE_LINE) else _BREAK,
    "task": lambda element, text, within: f"[{'x' if element.get('done') == 'x' else ' '}] ",
    "noteref": lambda element, text, within: f"[^{element.get('number')}]",
}
