"""This module writes an answer as HTML. All its text is escaped, and its only links lead to its own citations."""

import itertools
import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING

from kbtray.text.folding import one_line
from kbtray.ui.reader.look import CODE_FAMILIES

if TYPE_CHECKING:
    from kbtray.recall.answers.blocks import Block
    from kbtray.recall.answers.evidence import Evidence
    from kbtray.recall.answers.generation import Statement

_CONTEXT_CHARACTERS = 36  # shown either side of a key sentence
_CUT_WORDS = re.compile("[A-Za-z]*\0[A-Za-z]*")  # the place of a cut, with the halves of words beside it
_CODE = re.compile(r"`+([^`]+)`+")
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]+\]")  # It would pass for a citation.
_MARGIN, _INDENT = 10, 24
_FAMILIES = ", ".join([*(f"'{family}'" for family in CODE_FAMILIES), "monospace"])
STYLE = """
code, pre {{ font-family: CODE_FAMILIES; font-size: 13px; }}
a {{ color: {accent}; text-decoration: none; }}
p {{ margin: 0; line-height: 125%; }}
hr {{ background-color: {line}; }}
pre {{ margin: 0; white-space: pre-wrap; }}
code, .code, .head {{ background-color: {surface}; }}
.question {{ font-size: 15px; font-weight: 600; margin: 8px 10px 4px 10px; }}
.answer {{ font-size: 14px; margin: 6px 10px; }}
.heading {{ font-size: 14px; font-weight: 600; margin: 10px 10px 4px 10px; }}
.cell {{ font-size: 14px; }}
.grid {{ border-collapse: collapse; border-color: {border}; border-style: solid; }}
.hint {{ color: {muted}; font-size: 12px; margin: 8px 10px; }}
.notice {{ color: {text}; font-size: 12px; margin: 8px 10px; }}
.error {{ color: {danger}; font-size: 12px; margin: 8px 10px; }}
.title {{ color: {text}; font-weight: 600; }}
.passage {{ color: {muted}; font-size: 12px; }}
.mark {{ color: {muted}; }}
.key {{ color: {text}; background-color: {mark}; }}
.selected {{ background-color: {selection}; }}
""".replace("CODE_FAMILIES", _FAMILIES)


def paragraph(style: str, text: str) -> str:
    return f'<p class="{style}">{escape(text)}</p>'


def written_answer(blocks: "Sequence[Block]", *, has_links: bool) -> Iterator[str]:
    """Yield the HTML of what a model wrote. An earlier answer's marks are no links, since its passages are gone."""
    for is_table, group in itertools.groupby(blocks, lambda block: block.is_in_table):
        if is_table:
            rows = "".join(_row(block, has_links) for block in group)
            yield f'<table class="grid" border="1" cellpadding="5" style="{_margins(0, 6)}">{rows}</table>'
        else:
            yield from (_block(block, has_links) for block in group)


def source_list(citations: "Sequence[Evidence]") -> str:
    """Return the HTML of the titles that an earlier answer's marks stand for."""
    lines = [f"[{n}] {escape(one_line(each.note.title))}" for n, each in enumerate(citations, 1)]
    return f'<p class="hint">{"<br>".join(lines)}</p>' if lines else ""


def passage(row: int, evidence: "Evidence", *, is_cited: bool, is_selected: bool, is_brief: bool) -> str:
    """Return the HTML of one passage: its key sentences, and unless it is brief, some of the text around them."""
    parts = [(_FOOTNOTE_MARK.sub("", text), is_key) for text, is_key in evidence.parts()]
    pieces = []
    for place, (text, is_key) in enumerate(parts):
        if is_key:
            pieces.append(
                f'<span class="{"key" if is_cited and not is_brief else "passage"}">{escape(text)}</span>'
            )
        elif is_brief:
            pieces.append(" ")
        elif len(text) > _CONTEXT_CHARACTERS * 2:
            before = text[:_CONTEXT_CHARACTERS] if place > 0 else ""
            after = text[-_CONTEXT_CHARACTERS:] if place < len(parts) - 1 else ""
            pieces.append(escape(_CUT_WORDS.sub("…", f"{before}\0{after}")))
        else:
            pieces.append(escape(text))
    number = f'<a href="#{row}">[{row + 1}]</a> ' if is_cited else ""
    title = f'<a class="title" href="#{row}">{escape(one_line(evidence.note.title))}</a>'
    return (
        f'<table width="100%" cellpadding="{6 if is_brief else 9}"><tr><td class="{"selected" if is_selected else ""}">'
        f'<p>{number}{title}</p><p><a class="passage" href="#{row}">{"".join(pieces)}</a></p></td></tr></table>'
    )


def _block(block: "Block", has_links: bool) -> str:
    if block.shape == "code":
        cell = f'<td class="code"><pre>{escape(block.words)}</pre></td>'
        return (
            f'<table width="100%" cellpadding="9" style="{_margins(block.depth, 4)}"><tr>{cell}</tr></table>'
        )
    text = " ".join(_statement(each, has_links) for each in block.statements)
    if block.shape == "item":  # Qt would number a list itself, and not as the model did.
        marker = "•" if block.marker == "-" else block.marker
        cells = f'<td width="{_INDENT}"><p class="cell">{marker}</p></td><td><p class="cell">{text}</p></td>'
        return f'<table cellspacing="0" style="{_margins(block.depth, 2)}"><tr>{cells}</tr></table>'
    style = "heading" if block.shape == "heading" else "answer"
    return f'<p class="{style}" style="margin-left: {_MARGIN + block.depth * _INDENT}px">{text}</p>'


def _row(block: "Block", has_links: bool) -> str:
    style = "head" if block.shape == "table_head" else ""
    cells = (
        f'<td class="{style}"><p class="cell">{_statement(each, has_links)}</p></td>'
        for each in block.statements
    )
    return f"<tr>{''.join(cells)}</tr>"


def _statement(statement: "Statement", has_links: bool) -> str:
    mark = '<a href="#{0}">[{1}]</a>' if has_links else '<span class="mark">[{1}]</span>'
    marks = "".join(mark.format(place, place + 1) for place in statement.sources)
    return _CODE.sub(r"<code>\1</code>", escape(statement.text)) + (f"&nbsp;{marks}" if marks else "")


def _margins(depth: int, above: int) -> str:
    return f"margin: {above}px {_MARGIN}px {above}px {_MARGIN + depth * _INDENT}px"
