"""This module tells tables of data from tables used for layout, and makes the former rectangular for Markdown."""

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.hidden import is_hidden
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.cleaning.texts import take_contents, wrap
from kbtray.capture.extraction.dom import Element

_LONGEST_CELL = 1000
# Merged cells may not make a table more than this many times larger than its markup.
_MOST_GROWTH = 20
_TABLE_ROLES = ("table", "grid", "treegrid")
_CELL_TAGS = {"cell": "td", "gridcell": "td", "rowheader": "td", "columnheader": "th"}


def rebuild_aria_tables(inventory: Inventory) -> None:
    """Make a <table> of each table that is one only by its `role` attributes."""
    tables: dict[Element, dict[Element, list[Element]]] = {}
    for cell in inventory.having("role"):
        if cell.get("role") in _CELL_TAGS and cell.tag not in ("td", "th"):
            row, table = _around(cell, "row"), _around(cell, *_TABLE_ROLES)
            if row is not None and table is not None and table in row.iterancestors():
                tables.setdefault(table, {}).setdefault(row, []).append(cell)
    for holder, rows in tables.items():
        if len(rows) < 2 or max(map(len, rows.values())) < 2:
            continue
        shown = (cells for row, cells in rows.items() if not is_hidden(row))
        table = dom.make(
            "table", children=[dom.make("tr", children=map(_aria_cell, cells)) for cells in shown]
        )
        # A caption, and whatever else stands outside the cells, stays above the table.
        holder.tag = "div"
        del holder.attrib["role"]
        holder.append(table)


def _around(element: Element, *roles: str) -> Element | None:
    return next((each for each in element.iterancestors() if each.get("role") in roles), None)


def _aria_cell(content: Element) -> Element:
    cell = wrap(content, _CELL_TAGS[content.attrib.pop("role")])
    cell.attrib.update({name: content.get(f"aria-{name}", "") for name in ("colspan", "rowspan")})
    content.tag = "div" if content.tag in dom.BLOCK_TAGS or content.tag == "button" else content.tag
    for button in content.iter("button"):  # A column's name is often the button that sorts by it.
        button.tag = "span" if cell.tag == "th" else button.tag
    return cell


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
    return has_header or all(_is_short(cell) for row in rows for cell in row)


def _is_short(cell: Element) -> bool:
    return (not len(cell) and len(cell.text or "") < _LONGEST_CELL) or dom.length_of(cell) < _LONGEST_CELL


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
            is_merged = cell.get("rowspan") or cell.get("colspan")
            for below in range(y, min(y + _span(cell, "rowspan"), len(rows))) if is_merged else ():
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
    rest = take_contents(table, "div")
    for part in rest.iter("thead", "tbody", "tfoot", "tr", "td", "th", "caption"):
        part.tag = "div"
    table.addprevious(rest)
    table.extend(new_rows)
    return True


def _cell(cell: Element | None) -> Element:
    if cell is None:
        return dom.make("td")
    cell.tag = "td"
    return cell
