"""This module chooses the pictures that belong to the chosen text, since the scorer judges only text."""

import re

import numpy as np

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.survey import Flags, Survey, span_of
from kbtray.capture.extraction.dom import Element

_DECORATION = re.compile(
    r"avatar|icon|logo|badge|sprite|qr_?-?code|erweima|\bads?\b|button|share|\b(?:on|off)line\.gif",
    re.IGNORECASE,
)
_PICTURE_OR_NOWHERE = re.compile(r"\.(?:jpe?g|png|gif|webp)|^#|^$", re.IGNORECASE)
_FOREIGN_ROLES = ("teaser", "promotion", "social", "navigation")
_LARGEST_ICON = 64
_LONGEST_CAPTION = 500


def choose_pictures(survey: Survey, kept: Flags, main: Flags) -> Flags:
    """Flag the blocks that were not kept, but whose pictures stand among the kept text or right at its edge."""
    chosen = np.zeros(len(kept), dtype=bool)
    among_text = span_of(kept | ((survey.positions == survey.title_at) & survey.has_title))
    kept_share = survey.mean_in_containers(kept)
    has_links = survey.sum_in_containers((survey.linked > 0.7) & (survey.sizes > 20)) > 0
    only_wraps_picture = (
        (kept_share == 0) & ~has_links & (survey.sum_in_containers(survey.sizes) < _LONGEST_CAPTION)
    )
    is_figure = survey.named("caption")
    is_foreign = np.any([survey.roles[role] < 0.2 for role in _FOREIGN_ROLES], axis=0) & ~(is_figure & main)
    is_textless = not kept.any()
    for position in np.flatnonzero(~kept & ~is_foreign & (survey.sizes * survey.linked <= 20)):
        if not (images := _pictures_in(survey.blocks[position])):
            continue
        container = survey.parents[position]
        while container and only_wraps_picture[container]:
            container = survey.outline.container_parents[container]
        stays_here = not _leads_away(images[0])
        if among_text[position]:
            chosen[position] = kept_share[container] > 0.3 or (is_figure[position] and stays_here)
        else:
            is_with_text = main[position] or survey.parents[position] == container
            is_close = is_with_text and kept_share[container] > 0.8
            chosen[position] = (is_close or is_textless) and stays_here
    return chosen


def pictures_alone(survey: Survey, kept: Flags, position: int) -> Element:
    """Return a paragraph of a block's pictures. A caption that was not kept as text becomes their description."""
    images = _pictures_in(survey.blocks[position])
    holder = position if survey.texts[position] else min(position + 1, len(kept) - 1)
    if not kept[holder] and survey.roles["caption"][holder] < 0.2 and survey.texts[holder]:
        images[0].set("alt", max(survey.texts[holder][:_LONGEST_CAPTION], images[0].get("alt", ""), key=len))
    return dom.make("p", children=images)


def _pictures_in(block: Element) -> list[Element]:
    return [image for image in block.iter("img", "player") if not _is_decoration(image)]


def _leads_away(image: Element) -> bool:
    """Tell whether a picture is a link to another page, rather than to a larger copy of itself."""
    link = next(image.iterancestors("a"), None)
    return link is not None and not _PICTURE_OR_NOWHERE.search(link.get("href", ""))


def _is_decoration(image: Element) -> bool:
    sides = [
        side for side in (image.get("width", ""), image.get("height", "")) if re.fullmatch(r"\d{1,5}", side)
    ]
    is_small = bool(sides) and max(map(int, sides)) <= _LARGEST_ICON
    address = image.get("src", "")
    file_name = "" if address.startswith("data:") else address.rpartition("/")[2]
    return is_small or bool(_DECORATION.search(f"{image.get('class', '')} {file_name}"))
