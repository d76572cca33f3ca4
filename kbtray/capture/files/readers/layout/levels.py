"""This module gives headings their levels: from the outline if it has them, and otherwise by type and number."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from kbtray.capture.files.readers.layout import signs
from kbtray.capture.files.readers.layout.page import Block

_PAGES_OF_A_BOOK = 6


def levels_of(headings: Sequence[Block], depths: Mapping[Block, int]) -> dict[Block, int]:
    """Return each heading's level. `depths` has those that the outline names. The first level is kept for a title."""
    has_title = _is_title(headings)
    sections = headings[has_title:]
    ranks: dict[Block, int] = {}
    rank, is_in_outline = -1, False
    is_book = bool(sections) and sections[-1].column.page >= _PAGES_OF_A_BOOK
    for blocks in _by_style(sections):
        votes = Counter(depths[block] for block in blocks if block in depths).most_common(1)
        is_in_outline = is_in_outline or bool(votes)
        if votes:
            rank = own = votes[0][0]
        elif any(block in depths for block in sections) and not is_in_outline:
            own = min(depths[block] for block in sections if block in depths)  # Nothing is above the outline.
        elif is_book and all(block.column.page == 0 for block in blocks):
            own = rank + 1  # The many sizes on a title page are no levels of the document.
        else:
            rank = own = rank + 1
        ranks |= {block: depths.get(block, own) for block in blocks}
    order = sorted(set(ranks.values()))
    levels = {block: min(order.index(rank) + 2, 6) for block, rank in ranks.items()}
    return levels | dict.fromkeys(headings[:has_title], 1)


def _is_title(headings: Sequence[Block]) -> bool:
    """Return whether the first heading stands over all the others."""
    if len(headings) < 2 or headings[0].column.page or signs.section_depth(headings[0].text) is not None:
        return False
    first, *others = headings
    rivals = [block for block in others if block.size > first.size - 0.3]
    return not rivals or (_is_set_in(first) and not any(map(_is_set_in, rivals)))


def _is_set_in(block: Block) -> bool:
    return block.lines[0].left > block.column.left + 2 * block.size


def _by_style(headings: Sequence[Block]) -> list[list[Block]]:
    """Group the headings, the most prominent first: by size, then weight, then the depth of their numbers."""
    by_type: defaultdict[tuple[int, bool], list[Block]] = defaultdict(list)
    for block in headings:
        is_light = not any(span.font.is_bold for span in block.lines[0].spans)
        by_type[-round(2 * block.size), is_light].append(block)
    groups = []
    for _, blocks in sorted(by_type.items()):
        depths = [signs.section_depth(block.text) for block in blocks]
        known = sorted({depth for depth in depths if depth is not None}) or [0]
        depths = [known[0] if depth is None else depth for depth in depths]
        groups += [
            [block for block, own in zip(blocks, depths, strict=True) if own == depth] for depth in known
        ]
    return groups
