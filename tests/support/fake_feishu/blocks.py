"""Builds the blocks of a document: `bullet("一", run("粗", bold=True), children=[text("二")])`."""

from urllib.parse import quote

TYPES = {
    "page": 1, "text": 2, **{f"heading{level}": level + 2 for level in range(1, 10)}, "bullet": 12,
    "ordered": 13, "code": 14, "quote": 15, "equation": 16, "todo": 17, "bitable": 18, "callout": 19,
    "chat_card": 20, "diagram": 21, "divider": 22, "file": 23, "grid": 24, "grid_column": 25, "iframe": 26,
    "image": 27, "isv": 28, "mindnote": 29, "sheet": 30, "table": 31, "table_cell": 32, "view": 33,
    "quote_container": 34, "task": 35, "okr": 36, "okr_objective": 37, "okr_key_result": 38,
    "okr_progress": 39, "add_ons": 40, "jira_issue": 41, "wiki_catalog": 42, "board": 43, "agenda": 44,
    "agenda_item": 45, "agenda_item_title": 46, "agenda_item_content": 47, "link_preview": 48,
    "source_synced": 49, "reference_synced": 50, "sub_page_list": 51, "ai_template": 52,
    "reference_base": 53, "undefined": 999,
}  # fmt: skip


def run(content, link=None, **style):
    if link:
        style["link"] = {"url": quote(link, safe="")}
    return {"text_run": {"content": content, "text_element_style": style}}


def elements(*parts):
    return [run(part) if isinstance(part, str) else part for part in parts]


def block(key, *children, number=None, id=None, **payload):
    """`number` is for a type that the documentation does not list."""
    return {"block_id": id, "block_type": number or TYPES[key], key: payload, "nested": list(children)}


def _text_maker(key):
    def make(*parts, children=(), id=None, **style):
        return block(key, *children, id=id, elements=elements(*parts), style=style)

    return make


text, bullet, ordered, code, todo = map(_text_maker, ["text", "bullet", "ordered", "code", "todo"])


def heading(level, *parts, **options):
    return _text_maker(f"heading{level}")(*parts, **options)


def table(rows, merges=None):
    """A cell is a string or a list of blocks. `merges` maps (row, column) to (rows, columns)."""
    cells = [[text(cell)] if isinstance(cell, str) else cell for row in rows for cell in row]
    spans = [(merges or {}).get(divmod(place, len(rows[0])), (1, 1)) for place in range(len(cells))]
    shape = {
        "row_size": len(rows),
        "column_size": len(rows[0]),
        "merge_info": [{"row_span": down, "col_span": across} for down, across in spans],
    }
    return block("table", *(block("table_cell", *cell) for cell in cells), property=shape)


def listing(document_id, title, blocks):
    """The flat list, in pre-order, that the API gives."""
    items, waiting = [], [(block("page", *blocks, elements=elements(title)), document_id, "")]
    while waiting:
        made, block_id, parent_id = waiting.pop()
        item = {**made, "block_id": block_id, "parent_id": parent_id}
        nested = item.pop("nested")
        ids = [child["block_id"] or f"b{len(items)}x{place}" for place, child in enumerate(nested)]
        if ids:
            item["children"] = ids
        if "table" in item:
            item["table"] = {**item["table"], "cells": ids}
        items.append(item)
        waiting += [(child, child_id, block_id) for child, child_id in zip(nested, ids, strict=True)][::-1]
    return items
