"""This module tells tables of data from tables used for layout, and makes the former rectangular for Markdown."""

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element

_LONGEST_CELL = 1000
# Merged cells may not make a table more than this many times larger than its markup.
_MOST_GROWTH = 20


def _rows(table: Element) -> list[list[Element]]:
    rows = table.xpath("thead/tr") + table.xpath("tr|tbody/tr|tfoot/tr|form/tr")
    return [cells for row in rows if (cells := list(row.iterchildren("td", "th")))]


def holds_data(table: Element) -> bool:
    rows = _rows(table)
    if table.get("role") == "presentation" or dom.has_descendant(table, "table"):
        return False
    if len(rows) < 2 or max(map(len, rows)) < 2:
        return False
    # A Markdown cell cannot hold a block of code.
    if any("\n" in (pre.text or "") for pre in table.iter("pre")):
        return False
    has_header = all(cell.tag == "th" for cell in rows[0])
    return has_header or all(dom.length_of(cell) < _LONGEST_CELL for row in rows for cell in row)


def normalise_tables(root: Element) -> None:
    """Turn each table of data into `table > tr > td` with rows of one length, and every other table into `div`s."""
    tables = [(table, holds_data(table)) for table in root.iter("table")]
    squared = {table for table, is_data in tables if is_data and _square_off(table)}
    for part in list(root.iter("table", "thead", "tbody", "tfoot", "tr", "td", "th", "caption")):
        if part not in squared and next(part.iterancestors("table"), None) not in squared:
            part.tag = "div"


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()
    return max(int(value), 1) if value.isdecimal() and len(value) < 4 else 1


def _square_off(table: Element) -> bool:
    """Rebuild a table without merged cells, empty rows or empty columns. Return False if it cannot be a table."""
    rows = _rows(table)
    budget = _MOST_GROWTH * sum(map(len, rows))
    grid: dict[tuple[int, int], Element | None] = {}
    for y, cells in enumerate(rows):
        x = 0
        for cell in cells:
            while (y, x) in grid:
                x += 1
            for below in range(y, min(y + _span(cell, "rowspan"), len(rows))):
                grid.update({(below, x + beside): None for beside in range(_span(cell, "colspan"))})
                if len(grid) > budget:
                    return False
            grid[y, x] = cell
    filled = [place for place, cell in grid.items() if cell is not None and dom.has_content(cell)]
    columns, lines = sorted({x for _, x in filled}), sorted({y for y, _ in filled})
    if len(columns) < 2 or len(columns) * len(lines) > budget:
        return False
    cells_by_line = [[grid.get((y, x)) for x in columns] for y in lines]
    new_rows = [dom.make("tr", children=map(_cell, cells)) for cells in cells_by_line]
    # The caption, and whatever else stood in the table outside its cells, goes above it.
    rest = dom.make("div", table.text or "", list(table))
    for part in rest.iter("thead", "tbody", "tfoot", "tr", "td", "th", "caption"):
        part.tag = "div"
    table.text = None
    table.addprevious(rest)
    table.extend(new_rows)
    return True


def _cell(cell: Element | None) -> Element:
    if cell is None:
        return dom.make("td")
    cell.tag = "td"
    return cell
