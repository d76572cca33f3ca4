"""This module writes a document's blocks as Markdown, in one pass over their flat list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kbtray.feishu.api.shapes import whole_number
from kbtray.feishu.mirror.model import Block, Run, plain
from kbtray.feishu.mirror.render.inline import Inline, code_span, display_formula
from kbtray.feishu.mirror.render.link_targets import LinkTargets
from kbtray.feishu.note_text import label
from kbtray.text.inert import inert
from kbtray.text.markdown import fenced

# WORKAROUND: CommonMark parsers drop what is nested deeper than about 20, where a list counts two and a quote one.
_MOST_NESTING = 16
_ITEMS = ("bullet", "ordered", "todo")
_GRIDS = ("table", "sheet", "bitable", "reference_base")
_QUOTES = ("quote", "quote_container", "callout")
_LAYOUT = ("page", "grid", "grid_column", "view", "table", "table_cell", "source_synced", "okr_progress")
_AGENDA = ("agenda_item", "agenda_item_title", "agenda_item_content")
# An empty block of one of these types hides nothing, so it needs no placeholder.
_MAY_BE_EMPTY = {"text", "heading", "equation", *_ITEMS, *_QUOTES, *_LAYOUT, *_AGENDA}
_CALLOUTS = {"bulb": "TIP", "warning": "WARNING", "exclamation": "IMPORTANT", "x": "CAUTION"}
_LINE_BREAK = "  \n"


@dataclass
class _Container:
    """A _Container is the page, a list item or a quote. Each line inside it starts with its `prefix`."""

    prefix: str = ""
    nesting: int = 0
    outer: "_Container | None" = None
    has_content: bool = False
    next_number: int | None = None  # what Markdown would show for an ordered item written now
    delimiter: str = "."


def render(blocks: Sequence[Block], targets: LinkTargets) -> str:
    """Return the Markdown of a document, made so that a viewer runs nothing in it."""
    return inert(_Writer(blocks, targets).write())


class _Writer:
    """A _Writer renders one document. A block's descendants are the deeper blocks that follow it in the list."""

    def __init__(self, blocks: Sequence[Block], targets: LinkTargets) -> None:
        self._blocks = blocks
        self._targets = targets
        self._lines: list[str] = []
        self._follows_item = False
        self._numbers: dict[str, int] = {}  # Each parent's ordered list has got to this number.
        self._last_type: dict[str, str] = {}

    def write(self) -> str:
        page, index = _Container(), 0
        open_containers = [(-1, page)]
        while index < len(self._blocks):
            block = self._blocks[index]
            while open_containers[-1][0] >= block.depth:
                open_containers.pop()
            container = open_containers[-1][1]
            number = self._number(block)
            if block.type in _GRIDS and self._has_children(index):
                end = self._end_of(index)
                self._emit(container, self._table(index, end))
                if block.problem:
                    self._emit(container, self._placeholder(block))
                index = end
                continue
            if block.type in _ITEMS:
                inner = self._item(container, block, number)
            elif block.type in _QUOTES:
                inner = self._quote(container, block)
            else:
                inner = container
                self._emit(container, self._leaf(index))
            if inner is not container and inner.nesting <= _MOST_NESTING:
                open_containers.append((block.depth, inner))
            index += 1
        return "\n".join(self._lines)

    def _number(self, block: Block) -> int:
        """Return the number that Feishu shows for an ordered item, or 0. Call this once for every block, in order."""
        follows_ordered = self._last_type.get(block.parent) == "ordered"
        self._last_type[block.parent] = block.type
        if block.type != "ordered":
            return 0
        sequence = block.attributes.get("sequence", "")
        if sequence.isdecimal():
            number = min(whole_number(sequence), 10**8)
        else:
            number = self._numbers.get(block.parent, 0) + 1 if sequence or follows_ordered else 1
        self._numbers[block.parent] = number
        return number

    def _item(self, container: _Container, block: Block, number: int) -> _Container:
        """Write a list item, and return the container for its children."""
        marker, is_tight = "- ", self._follows_item
        if block.type == "ordered":
            # Markdown ignores a list's later numbers, so a restart needs a new list, which a new delimiter starts.
            is_restart = container.next_number not in (None, number)
            if is_restart or container.next_number is None:
                container.delimiter = ")" if is_restart and container.delimiter == "." else "."
                is_tight &= number == 1 and not is_restart
            marker = f"{number}{container.delimiter} "
        indent = " " * len(marker)
        text = _checkbox(block, "[x] ", "[ ] ") + (self._paragraph(block) or "&nbsp;")
        self._emit(container, marker + text.replace("\n", f"\n{indent}"), is_tight=is_tight)
        container.next_number = number + 1 if block.type == "ordered" else None
        self._follows_item = True
        return _Container(container.prefix + indent, container.nesting + 2, container, has_content=True)

    def _quote(self, container: _Container, block: Block) -> _Container:
        inner = _Container(f"{container.prefix}> ", container.nesting + 1, container)
        self._follows_item = False
        if block.type == "callout":
            self._emit(inner, f"[!{_CALLOUTS.get(block.attributes.get('emoji', ''), 'NOTE')}]")
        self._emit(inner, self._paragraph(block))
        return inner

    def _emit(self, container: _Container, text: str, *, is_tight: bool = False) -> None:
        """Add a text to a container, after a blank line unless it `is_tight`.

        The blank line takes the prefix of the innermost container that had content before, so that a new quote does
        not start with an empty line.
        """
        if not text:
            return
        begun = container
        while not begun.has_content and begun.outer:
            begun.has_content = True
            begun = begun.outer
        begun.has_content, begun.next_number = True, None
        if self._lines and not is_tight:
            self._lines.append(begun.prefix.rstrip())
        self._lines += [
            container.prefix + line if line else container.prefix.rstrip() for line in text.split("\n")
        ]
        self._follows_item = False

    def _leaf(self, index: int) -> str:
        block = self._blocks[index]
        visible = [run for run in block.runs if run.text.strip()]
        if block.type == "heading" and visible:
            text = re.sub(r"(?<= )#+$", r"\\\g<0>", " ".join(filter(None, self._inline(block))))
            return f"{'#' * min(block.attributes['level'], 6)} {text}"
        if block.type == "code":
            language = block.attributes.get("language", "")
            code = fenced(block.text, "" if language == "text" else language)
            return "\n\n".join([code, *self._links_in_code(block)])
        is_formula = len(visible) == 1 and visible[0].kind == "equation" and not visible[0].link
        if visible and (block.type == "equation" or (block.type == "text" and is_formula)):
            return display_formula(block.text)
        if block.type == "divider":
            return "---"
        if block.type == "upload":
            return self._upload(block)
        return self._non_text(index) or self._paragraph(block)

    def _non_text(self, index: int) -> str:
        """Return the picture, link or placeholder for a block that is not text, and "" for one that is."""
        block = self._blocks[index]
        if block.type in ("image", "file", "board") and (token := block.attributes.get("token")):
            shown = self._targets.medium(block, block.type, token, block.text)
            if block.type == "image" and block.runs:  # Viewers hide an image's label, so its caption follows.
                shown += _LINE_BREAK + self._paragraph(block)
            return shown
        if url := block.attributes.get("url"):
            return " ".join(self._inline(block, [*block.runs, Run(url, link=url)]))
        is_blank_sheet = "merges" in block.attributes
        has_content = block.runs or self._has_children(index) or block.type in _MAY_BE_EMPTY or is_blank_sheet
        return "" if has_content and not block.problem else self._placeholder(block)

    def _placeholder(self, block: Block) -> str:
        return self._targets.placeholder(block, block.type, block.attributes.get("key", ""), block.problem)

    def _upload(self, block: Block) -> str:
        file = block.attributes
        link = f"[{label(file['name'])}{self._targets.local_end(file['path'])}"
        return f"{link}\n\n{self._placeholder(block) if block.problem else file['markdown']}".strip()

    def _links_in_code(self, block: Block) -> Iterator[str]:
        for run in block.runs:
            if run.link and run.link != run.text.strip():
                yield " ".join(self._inline(block, [run]))

    def _paragraph(self, block: Block) -> str:
        if block.type == "page":  # Its text is the title, which the note shows already.
            return ""
        paragraphs = re.split(r"\n{2,}", "\n".join(self._inline(block)).strip("\n"))
        return "\n\n".join(paragraph.replace("\n", _LINE_BREAK) for paragraph in paragraphs)

    def _inline(self, block: Block, runs: Sequence[Run] | None = None) -> list[str]:
        def show(run: Run) -> str:
            if run.kind in ("file", "image"):
                return self._targets.medium(block, run.kind, run.value, "")
            return self._targets.placeholder(block, run.kind)

        return Inline(self._targets.link_end, show).lines(block.runs if runs is None else runs)

    def _table(self, start: int, end: int) -> str:
        table = self._blocks[start]
        if table.type == "table":
            indices = [index for index in range(start, end) if self._blocks[index].depth == table.depth + 1]
            cells = [self._cell(first, last) for first, last in pairwise([*indices, end])]
            columns = min(table.attributes["columns"], len(cells))
            rows = [cells[first : first + columns] for first in range(0, len(cells), columns)]
        else:
            rows = [
                ["<br>".join(self._inline(row, cell)) for cell in row.cells] or [self._cell(index, index + 1)]
                for index, row in enumerate(self._blocks[start + 1 : end], start + 1)
            ]
        return _pipe_table(rows, table.attributes.get("merges", ()))

    def _cell(self, start: int, end: int) -> str:
        """Return a cell's blocks with `<br>`s between them, since a Markdown cell must be one line."""
        lines: list[str] = []
        for index in range(start, end):
            block = self._blocks[index]
            number = self._number(block)
            if block.type == "code":
                own = [code_span(line) for line in block.text.split("\n") if line.strip()]
                own += self._links_in_code(block)
            elif block.type == "row":
                own = [" / ".join(" ".join(self._inline(block, cell)) for cell in block.cells)]
            elif block.type == "equation":
                own = self._inline(block, [Run(plain(block.runs), "equation")])
            elif block.type == "divider":
                own = ["———"]
            else:
                own = re.split(" *\n", shown) if (shown := self._non_text(index)) else self._inline(block)
            if block.type in _ITEMS:
                indent = "&emsp;" * min(block.depth - self._blocks[start].depth - 1, _MOST_NESTING)
                marker = _checkbox(block, "☑ ", "☐ ") or (f"{number}. " if number else "• ")
                own[0] = indent + marker + own[0]
            lines += filter(None, own)
        return "<br>".join(lines)

    def _has_children(self, index: int) -> bool:
        return index + 1 < len(self._blocks) and self._blocks[index + 1].depth > self._blocks[index].depth

    def _end_of(self, start: int) -> int:
        """Return the index that follows a block's last descendant."""
        later = range(start + 1, len(self._blocks))
        depth = self._blocks[start].depth
        return next((index for index in later if self._blocks[index].depth <= depth), len(self._blocks))


def _checkbox(block: Block, done: str, not_done: str) -> str:
    if block.type != "todo":
        return ""
    return done if block.attributes.get("done") else not_done


def _pipe_table(rows: list[list[str]], merges: Sequence[Sequence[int]]) -> str:
    """Write rows as a table. Markdown cannot merge cells, so a covered cell gets an arrow to the one with content."""
    width = max(map(len, rows))
    rows = [[cell.replace("|", "\\|") for cell in row] + [""] * (width - len(row)) for row in rows]
    for top, left, down, across in merges:
        for y in range(top, min(top + down, len(rows))):
            for x in range(left + 1 if y == top else left, min(left + across, width)):
                rows[y][x] = rows[y][x] or ("←" if y == top else "↑")
    rows.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
