"""This module puts the API's flat list of blocks into reading order.

It does not recurse, so any depth is safe. It skips no block, even if the links between blocks are broken.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from kbtray.core.i18n import tr
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.shapes import Json, items_of, listed, part, whole_number
from kbtray.feishu.mirror.model import Block, Run
from kbtray.feishu.mirror.render import grids
from kbtray.feishu.mirror.render.replies import Replies, UnreadableError
from kbtray.feishu.mirror.render.runs import address, clean, runs_of

# Feishu numbers its block types and its code languages from 1, in these orders.
_TYPES = """
    page text heading1 heading2 heading3 heading4 heading5 heading6 heading7 heading8 heading9 bullet ordered code
    quote equation todo bitable callout chat_card diagram divider file grid grid_column iframe image isv mindnote
    sheet table table_cell view quote_container task okr okr_objective okr_key_result okr_progress add_ons
    jira_issue wiki_catalog board agenda agenda_item agenda_item_title agenda_item_content link_preview
    source_synced reference_synced sub_page_list ai_template reference_base
"""
_LANGUAGES = """
    text abap ada apache apex asm bash csharp cpp c cobol css coffeescript d dart delphi django dockerfile erlang
    fortran foxpro go groovy html handlebars http haskell json java javascript julia kotlin latex lisp logo lua
    matlab makefile markdown nginx objectivec abl php perl postscript powershell prolog protobuf python r rpg ruby
    rust sas scss sql scala scheme scratch shell swift thrift typescript vbscript vb xml yaml cmake diff gherkin
    graphql glsl properties solidity toml
"""
_TYPE_NAMES = dict(enumerate(_TYPES.split(), 1))
_LANGUAGE_NAMES = dict(enumerate(_LANGUAGES.split(), 1))
EMBEDS = ("sheet", "bitable", "reference_base", "reference_synced")
_MOST_SYNCED_DEPTH = 3


class _Listing:
    """A _Listing holds the raw blocks of one document, or of a synced block's source, by their ids."""

    def __init__(self, items: list[Json], prefix: str = "", sources: tuple[str, ...] = ()) -> None:
        self.prefix = prefix
        self.sources = sources  # the synced blocks that led here
        self.items = {str(item.get("block_id")): item for item in items}
        self.seen: set[str] = set()
        claimed = {child for item in self.items.values() for child in _children(item)}
        self._unlisted: defaultdict[str, list[str]] = defaultdict(list)
        for block_id, item in self.items.items():
            if block_id not in claimed:
                self._unlisted[str(item.get("parent_id"))].append(block_id)

    def children(self, block_id: str) -> list[str]:
        """Return a block's children, including those that name it as their parent although it does not list them."""
        return _children(self.items.get(block_id, {})) + self._unlisted.get(block_id, [])


def _children(item: Json) -> list[str]:
    ids = [*listed(part(item, "table").get("cells")), *listed(item.get("children"))]
    return list(dict.fromkeys(map(str, ids)))


def parse(items: list[Json], replies: Replies, name_of: Callable[[str], str]) -> list[Block]:
    """Return the blocks in reading order. Embedded tables and synced blocks are fetched through `replies`."""
    blocks: list[Block] = []
    own = _Listing(items)
    # Every block is a starting point, so that one cut off by a cycle or a missing parent is still reached.
    first = [block_id for block_id, item in own.items.items() if item.get("block_type") == 1]
    waiting = [(own, block_id, "", 0) for block_id in reversed([*first, *own.items])]
    while waiting:
        listing, block_id, parent, depth = waiting.pop()
        if block_id in listing.seen:
            continue
        listing.seen.add(block_id)
        block = Block(clean(listing.prefix + block_id), "missing", parent, depth)
        blocks.append(block)
        below = [(listing, child) for child in listing.children(block_id)]
        if item := listing.items.get(block_id):
            payload = _describe(block, item, name_of)
            try:
                if block.type == "reference_synced" and not below:
                    below = _synced(replies, listing, block, payload)
                else:
                    blocks += _embedded(replies, block, payload)
            except UnreadableError as error:
                block.problem = str(error)
        waiting += [(source, child, block.id, depth + 1) for source, child in reversed(below)]
    return blocks


def _describe(block: Block, item: Json, name_of: Callable[[str], str]) -> Json:
    """Fill in a block's type, text and attributes from Feishu's item, and return the item's payload for that type."""
    number = whole_number(item.get("block_type"))
    block.type = _TYPE_NAMES.get(number, "undefined")
    if number in _TYPE_NAMES:
        payload = part(item, block.type)
    else:
        payload = next((value for value in item.values() if isinstance(value, dict) and value), {})
    block.runs = runs_of(payload, name_of)
    if block.type == "image" and (caption := clean(part(payload, "caption").get("content"))):
        block.runs = [Run(caption)]
    elif block.type == "file":
        block.runs = [Run(clean(payload.get("name")))]
    block.attributes = {name: value for name, value in _attributes(block.type, number, payload) if value}
    if block.type.startswith("heading"):
        block.type, block.attributes = "heading", {"level": number - 2}
    elif block.type == "add_ons":
        _describe_add_on(block, payload)
    return payload


def _attributes(kind: str, number: int, payload: Json) -> Iterator[tuple[str, Any]]:
    style = part(payload, "style")
    yield "token", clean(payload.get("token"))
    yield "url", address(part(payload, "component").get("url") or payload.get("url"))
    match kind:
        case "ordered":
            yield "sequence", clean(style.get("sequence"))
        case "todo":
            yield "done", bool(style.get("done"))
        case "code":
            yield "language", _LANGUAGE_NAMES.get(whole_number(style.get("language")))
        case "callout":
            yield "emoji", clean(payload.get("emoji_id"))
        case "jira_issue":
            yield "key", clean(payload.get("key"))
        case "undefined":
            yield "number", number
        case "table":
            shape = part(payload, "property")
            columns = whole_number(shape.get("column_size")) or 1
            spans = [
                [whole_number(part(merge).get(name)) or 1 for name in ("row_span", "col_span")]
                for merge in listed(shape.get("merge_info"))
            ]
            merges = [[*divmod(place, columns), *span] for place, span in enumerate(spans) if span != [1, 1]]
            yield "columns", columns
            yield "merges", merges


def _describe_add_on(block: Block, payload: Json) -> None:
    """Read the two add-ons that hold text: a diagram becomes its source code, and a timeline becomes lines."""
    try:
        record = part(json.loads(payload.get("record") or "{}"))
    except (TypeError, ValueError, RecursionError):
        return
    if isinstance(source := record.get("data"), str) and source.strip():
        language = "plantuml" if source.lstrip().startswith("@start") else "mermaid"
        block.type, block.runs, block.attributes = "code", [Run(clean(source))], {"language": language}
    elif isinstance(events := record.get("items"), list):  # a timeline
        names = ("time", "title", "text")
        lines = [" ".join(clean(part(event).get(name)) for name in names) for event in events]
        block.runs = [Run(f"{line.strip()}\n") for line in lines if line.strip()]


def _embedded(replies: Replies, block: Block, payload: Json) -> list[Block]:
    """Return the rows of an embedded sheet or Bitable, whose token has the form "<file>_<sheet or table>"."""
    token, _, inner = block.attributes.get("token", "").partition("_")
    if block.type == "sheet" and inner:
        return grids.sheet_rows(replies, block, token, inner)
    if block.type in ("bitable", "reference_base") and inner:
        return grids.base_rows(replies, block, token, inner, clean(payload.get("view_id")))
    return []


def _synced(replies: Replies, listing: _Listing, block: Block, payload: Json) -> list[tuple[_Listing, str]]:
    """Fetch the blocks that a synced block shows from another document."""
    token, source = clean(payload.get("source_document_id")), clean(payload.get("source_block_id"))
    if not (token and source):
        return []
    if (name := f"{token}/{source}") in listing.sources or len(listing.sources) >= _MOST_SYNCED_DEPTH:
        raise UnreadableError(tr("The synced block contains itself, or is nested too deeply."))

    def read(replies: Replies) -> list[Json]:
        revision = part(replies.pages(endpoints.DOCUMENT, token=token)[0], "document").get("revision_id")
        query = {"with_descendants": "true"}
        return items_of(replies.pages(endpoints.CHILDREN, query, version=revision, token=token, block=source))

    inner = _Listing(replies.part(f"synced {name}", read), f"{block.id}/", (*listing.sources, name))
    first = [source] if source in inner.items else []
    return [(inner, block_id) for block_id in [*first, *inner.items]]
