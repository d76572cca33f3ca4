"""This module divides a model's reply into paragraphs, list items, headings, table rows and code, all as plain text."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto

from kbtray.recall.answers.generation import Statement, statements_in
from kbtray.text.folding import printable

_FENCE = re.compile(r"( *)(`{3,}|~{3,}) *([\w+#.-]*)[^`]*")
_FORMULA = re.compile(r"^( *)(?:\$\$|\\\[)(?!\d+\\)([^$]{1,2000}?)(?:\$\$|\\\])", re.MULTILINE)
_INDENTED_CODE = re.compile(r"(?<=[:：]\n\n)(?! *(?:[-*+]|\d+\.) |.*\[\d+\][。.]?\n)(?: {4}.*\n?)+")
_FENCED = re.compile(r"(^ *```.*?(?:^ *```|\Z))", re.MULTILINE | re.DOTALL)
_WRAPPED = re.compile(r"\s*```(?:markdown|md)\n(.*\[\d+\].*?)(?:```\s*)?", re.DOTALL)
_BOLD_LINE = re.compile(r"^\*\*([^*.。\[【\n]{1,40})\*\* *$(?=\s+\S)", re.MULTILINE)
_OPENING = re.compile(
    r"( *)(?:(#{1,6}) +|([-*+•]) +|(?:\*\*)?(\d{1,3})(?:[.)](?:\*\*)? +|[、）]|\.(?=[^\x00-\x7f])))?"
)
_RULE = re.compile(r"[-=*_|: ]{3,}")
_CELL = re.compile(r"\|((?:\\.|`[^`]*`|[^|])*)")
_INDENT = "   "


class Shape(StrEnum):
    """A Shape is the part that a block plays in an answer's layout."""

    PARAGRAPH = auto()
    HEADING = auto()
    ITEM = auto()
    TABLE_HEAD = auto()
    ROW = auto()
    CODE = auto()


@dataclass(frozen=True)
class Block:
    """A Block is one line of an answer, or one piece of code. A row has a statement for each cell."""

    statements: Sequence[Statement]
    shape: Shape = Shape.PARAGRAPH
    marker: str = ""  # an item's number or bullet, a heading's hashes, or the language of code
    depth: int = 0  # how many list items it is inside
    follows_gap: bool = False  # An empty line stands before it.

    @property
    def sources(self) -> list[int]:
        return [place for each in self.statements for place in each.sources]

    @property
    def is_in_table(self) -> bool:
        return self.shape in (Shape.TABLE_HEAD, Shape.ROW)

    @property
    def words(self) -> str:
        """Return its text without marks or layout."""
        return " ".join(each.text for each in self.statements)

    @property
    def markdown(self) -> str:
        """Return it with its layout, and with a mark such as [1] after each statement."""
        texts = [
            f"{each.text} {''.join(f'[{at + 1}]' for at in each.sources)}".rstrip()
            for each in self.statements
        ]
        if self.shape is Shape.CODE:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.words))])
            text = f"{fence}{self.marker}\n{self.words}\n{fence}"
        elif self.is_in_table:
            rule = "\n|" + "---|" * len(texts) if self.shape is Shape.TABLE_HEAD else ""
            text = f"| {' | '.join(texts)} |{rule}"
        else:
            text = " ".join(filter(None, [self.marker, *texts]))
        return "\n" * self.follows_gap + textwrap.indent(text, _INDENT * self.depth)


def blocks_of(reply: str) -> list[Block]:
    """Return the blocks of a reply. Their sources are as the model gave them, and may not exist."""
    blocks: list[Block] = []
    indents: list[int] = []  # of the list items that are open
    lines, follows_gap = iter(_regular(printable(reply)).splitlines()), False
    for line in map(str.expandtabs, lines):
        if not line.strip() or _RULE.fullmatch(line):
            if "|" not in line:
                follows_gap = bool(blocks)
            elif blocks and blocks[-1].shape is Shape.ROW:
                blocks[-1] = replace(blocks[-1], shape=Shape.TABLE_HEAD)
            continue
        indent = len(line) - len(line.lstrip(" "))
        indents = [each for each in indents if each < indent]
        for block in _read(line, lines):
            if block.statements:
                blocks.append(replace(block, depth=len(indents), follows_gap=follows_gap))
                follows_gap = False
            if block.shape is Shape.ITEM:
                indents.append(indent)
    return blocks


def _regular(reply: str) -> str:
    """Return a reply with formulas and indented code in fences, bold lines as headings, and no fence around it."""
    if wrapped := _WRAPPED.fullmatch(reply):
        reply = wrapped[1]
    parts = _FENCED.split(reply)
    for place in range(0, len(parts), 2):
        text = _INDENTED_CODE.sub(lambda code: f"```\n{textwrap.dedent(code[0])}\n```\n", parts[place])
        parts[place] = _FORMULA.sub(_fenced_formula, _BOLD_LINE.sub(r"#### \1", text))
    return "".join(parts)


def _fenced_formula(found: re.Match[str]) -> str:
    return "\n".join(found[1] + line for line in ("```tex", found[2].strip(), "```"))


def _read(line: str, following: Iterator[str]) -> Iterator[Block]:
    """Yield the block that starts with this line. Code takes the following lines, up to its closing fence."""
    if fence := _FENCE.fullmatch(line):
        code, after = [], ""
        for each in following:
            if each.lstrip().startswith(fence[2]):
                after = each.lstrip(" `~")
                break
            code.append(each.removeprefix(fence[1]))
        text = "\n".join(code).strip("\n")
        yield Block([Statement(text, ())] if text.strip() else [], Shape.CODE, fence[3])
        yield Block(statements_in(after))  # A model may put its citation after the fence.
    elif line.lstrip().startswith("|"):
        yield Block([_cell(each) for each in _CELL.findall(line.strip().removesuffix("|"))], Shape.ROW)
    elif opening := _OPENING.match(line):
        hashes, bullet, number = opening.group(2, 3, 4)
        shape = Shape.HEADING if hashes else Shape.ITEM if bullet or number else Shape.PARAGRAPH
        marker = hashes or (f"{number}." if number else "-" if bullet else "")
        # The stars that open a bold number also open its first words.
        bold = "**" if opening[0].count("**") == 1 else ""
        yield Block(statements_in(bold + line[opening.end() :]), shape, marker)


def _cell(written: str) -> Statement:
    whole = Block(statements_in(written))
    return Statement(whole.words.strip(), tuple(dict.fromkeys(whole.sources)))
