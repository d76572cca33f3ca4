"""This module writes the runs of one paragraph as Markdown."""

import re
import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from msgspec.structs import replace

from kbtray.feishu.mirror.model import Run, plain
from kbtray.text.escaping import escape_address, escape_text

# Each style has its delimiter and its HTML tag. The first is written innermost.
_EMPHASIS = {"italic": ("*", "em"), "bold": ("**", "strong"), "strikethrough": ("~~", "del")}
_UNSAFE_SCHEME = re.compile(r"\s*(?:javascript|vbscript|data|file):", re.IGNORECASE)
_OBJECTS = ("equation", "file", "image", "unknown")
_BLANK = re.compile(r"[\s\u200b\ufeff]*")
_LIKE_A_BLOCK = re.compile(r"^ {0,3}(?=[-+*=_#>|:<]|\d+[.)])", re.MULTILINE)


def destination(url: str) -> str:
    """Return an address in the form that stands between a link's round brackets."""
    if re.search("[()]", url):
        # Angle brackets let round ones stay as they are, so those are hidden while the rest is escaped.
        escaped = escape_address(url.replace("(", "\0").replace(")", "\1"))
        return "<" + escaped.replace("\0", "(").replace("\1", ")") + ">"
    return escape_address(url)


def code_span(text: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if text.startswith("`") or text.endswith("`") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def formula(source: str) -> str:
    """Return TeX that is harmless in a viewer without math, which reads it as Markdown. TeX ignores the changes."""
    source = re.sub(r"<(?=[A-Za-z/!?][^<]*>)|\](?=[(:])|~(?=~)", r"\g<0> ", source)
    return "\n".join(filter(str.strip, source.replace("`", "'").splitlines()))


def display_formula(source: str) -> str:
    """Return a formula as a block. A line such as `= b` or `+ c` is indented, or it would be read as Markdown."""
    return f"$$\n{_LIKE_A_BLOCK.sub('    ', formula(source))}\n$$"


class Inline:
    """An Inline writes a paragraph's runs of text as Markdown, with their styles and links.

    `link_end` gives a link's `](address)`, and `show` gives the Markdown for a file, a picture or an unknown element.
    """

    def __init__(self, link_end: Callable[[str], str], show: Callable[[Run], str]) -> None:
        self._link_end = link_end
        self._show = show

    def lines(self, runs: Iterable[Run]) -> list[str]:
        """Return the Markdown for each line of a paragraph. There is always at least one."""
        lines: list[list[Run]] = [[]]
        for run in _with_links_visible(runs):
            first, *others = [run.text] if run.kind in _OBJECTS else run.text.split("\n")
            lines[-1].append(replace(run, text=first))
            lines += [[replace(run, text=text)] for text in others]
        return [self._line(line) for line in lines]

    def _line(self, runs: list[Run]) -> str:
        line = ""
        groups = [(link, list(group)) for link, group in groupby(_tidied(runs), lambda run: run.link)]
        for link, group in groups:
            if not (link and plain(group).strip()):
                line += self._styled(group, starts_line=not line)
            elif _UNSAFE_SCHEME.match(link):
                line += f"{self._styled(group, starts_line=not line)} {code_span(' '.join(link.split()))} "
            else:
                if line.endswith("!"):  # This would turn the link into an image.
                    line = line[:-1] + "\\!"
                line += f"[{self._styled(group, in_link=True)}{self._link_end(link)}"
        return "" if _BLANK.fullmatch(line) else line.strip(" \t")

    def _styled(self, runs: list[Run], *, starts_line: bool = False, in_link: bool = False) -> str:
        """Write runs that share a link. A space parts a formula from a "$" before it, and a file from an "!"."""
        written = ""
        for run, following in zip(runs, [*runs[1:], None], strict=True):
            if run.kind == "equation":
                source = formula(run.text).replace("\n", " ")
                written += f" ${source}$" if written.endswith("$") else f"${source}$"
                continue
            if run.kind in _OBJECTS:
                written += f" {self._show(run)}" if written.endswith("!") else self._show(run)
                continue
            if "inline_code" in run.styles:
                text = code_span(run.text)
            else:
                is_first = starts_line and not written and not run.styles
                text = re.sub(r"^(\S{1,10})\t", r"\1 ", run.text.lstrip(" \t")) if is_first else run.text
                text = escape_text(text, starts_line=is_first, in_brackets=in_link)
                if len(runs) > 1 or run.styles:
                    text = re.sub(r"(\\.)|^~|~$", lambda match: match[1] or "\\~", text)
            if "underline" in run.styles:
                text = f"<u>{text}</u>"
            after = following.text[0] if following and not _is_marked_up(following) else " "
            written += _emphasised(text, run.styles, written[-1:] or " ", after)
        return written


def _with_links_visible(runs: Iterable[Run]) -> Iterator[Run]:
    """Yield the runs, and add the address as text to any link that has no words of its own."""
    for link, alike in groupby(runs, lambda run: run.link):
        yield from (group := list(alike))
        if link and not plain(group).strip():
            yield Run(link, link=link)


def _is_marked_up(run: Run) -> bool:
    return bool(run.styles) or run.kind in _OBJECTS


def _tidied(runs: list[Run]) -> list[Run]:
    """Join neighbouring runs of one style, and move white space out of styles, where Markdown cannot have it."""
    return list(_joined(piece for run in _joined(runs) for piece in _without_edges(run)))


def _joined(runs: Iterable[Run]) -> Iterator[Run]:
    def likeness(run: Run) -> object:
        return object() if run.kind in _OBJECTS else (run.styles, run.link)

    for _, alike in groupby((run for run in runs if run.text), likeness):
        group = list(alike)
        yield replace(group[0], text=plain(group))


def _without_edges(run: Run) -> list[Run]:
    if not run.styles:
        return [run]
    before, core, after = run.text.partition(run.text.strip() or run.text)
    if not core.strip():
        return [Run(run.text, link=run.link)]
    return [Run(before, link=run.link), replace(run, text=core), Run(after, link=run.link)]


def _emphasised(text: str, styles: tuple[str, ...], before: str, after: str) -> str:
    """Wrap a text in its styles, given the characters before and after it.

    WORKAROUND: CommonMark ignores a delimiter between punctuation and a letter, as in `**注意：**正文`. HTML tags are
    written there instead.
    """
    marks = [mark for style, mark in _EMPHASIS.items() if style in styles]
    opening = "".join(delimiter for delimiter, _ in reversed(marks))
    is_mixed = "~" in opening and "*" in opening

    def fits(inner: str, outer: str) -> bool:
        is_open = outer.isspace() or outer in string.punctuation or unicodedata.category(outer)[0] == "P"
        return is_open or not (is_mixed or unicodedata.category(inner)[0] in "PS")

    if not marks or (before not in "*~" and fits(text[0], before) and fits(text[-1], after)):
        return f"{opening}{text}{opening[::-1]}"
    for _, tag in marks:
        text = f"<{tag}>{text}</{tag}>"
    return text
