"""This module lets a note's formulas use the TeX commands that its earlier formulas define."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from kbtray.ui.reader.document import INSET, Block, Formula, Span

_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"  # up to four levels deep
_DEFINITION = re.compile(rf"\\(?:(?:re)?newcommand|def)\s*\{{?(\\[A-Za-z]+)\}}?\s*((?:\[\d\]\s*)?{_BRACED})")
_COMMAND = re.compile(r"\\[A-Za-z]+")


def with_macros(blocks: Iterable[Block]) -> Iterator[Block]:
    """Give each formula the definitions that it needs, and leave out the paragraphs that only define commands."""
    known: dict[str, str] = {}
    for block in blocks:
        formulas = [span.inset.tex for span in block.spans if isinstance(span.inset, Formula)]
        if definitions := _DEFINITION.findall(" ".join(formulas)):
            known.update(definitions)
            has_more = block.text.replace(INSET, "", len(formulas)) + _DEFINITION.sub("", " ".join(formulas))
            if block.kind == "paragraph" and not has_more.strip():
                continue
        if known and formulas:
            block.spans = [_with_definitions(span, known) for span in block.spans]
        yield block


def _with_definitions(span: Span, known: dict[str, str]) -> Span:
    if not isinstance(span.inset, Formula):
        return span
    needed: dict[str, str] = {}
    waiting = _COMMAND.findall(span.inset.tex)
    while waiting:
        if (name := waiting.pop()) in known and name not in needed:
            needed[name] = rf"\newcommand{{{name}}}{known[name]}"
            waiting += _COMMAND.findall(known[name])
    return replace(span, inset=replace(span.inset, definitions="".join(needed.values())))
