"""This module chooses the pictures that belong to the chosen text, since the network judges only text."""

import re
from copy import copy

import numpy as np

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.parts import Flags, span_of
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.vocabulary import role_bits

_DECORATION = re.compile(
    r"avatar|icon|logo|badge|sprite|qr_?-?code|erweima|\bads?\b|button|share|\b(?:on|off)line\.gif",
    re.IGNORECASE,
)
_PICTURE_OR_NOWHERE = re.compile(r"\.(?:jpe?g|png|gif|webp)|^#|^$", re.IGNORECASE)
_FOREIGN = role_bits("teaser", "promotion", "social", "navigation", "comment")
_LARGEST_ICON = 64
_LONGEST_CAPTION = 500


def choose_pictures(survey: Survey, kept: Flags, kind: str) -> Flags:
    """Flag the blocks that were not kept, but whose pictures stand among the kept text or right at its edge."""
    parts, chosen = survey.parts, np.zeros_like(kept)
    among_text = span_of(kept | ((survey.positions == survey.title_at) & survey.has_title))
    texts_passed = np.cumsum((survey.sizes > 0) & ~among_text)
    is_near = np.abs(texts_passed - texts_passed[np.argmax(among_text)]) <= 2
    kept_share = survey.mean(kept)
    holds_nothing = parts.sum(kept) == 0
    # A figure or a gallery has only pictures and captions, whereas a teaser has a headline or a link.
    is_headline = ((survey.linked > 0.7) & (survey.sizes > 20)) | survey.tagged("headline", "heading")
    has_only_captions = survey.part_sizes < _LONGEST_CAPTION * parts.sum(survey.pictures)
    is_figure = holds_nothing & has_only_captions & (parts.sum(is_headline) == 0)
    is_foreign = parts.spread(holds_nothing & parts.named(_FOREIGN) & (parts.starts != survey.title_at)) > 0
    is_textless = survey.sizes[kept].sum() <= survey.sizes[survey.title_at] * survey.has_title
    for position in np.flatnonzero((survey.pictures > 0) & ~kept & ~is_foreign & ~is_headline).tolist():
        part = parts.leaves[position]
        while part and is_figure[part]:
            part = parts.parents[part]
        is_at_home = kept_share[part] > (0.3 if among_text[position] else 0.6) and is_near[position]
        holds_title = among_text[position] and parts.starts[part] <= survey.title_at < parts.ends[part]
        if (is_at_home or holds_title or is_textless) and (images := _pictures_in(survey.blocks[position])):
            may_lead_away = is_at_home and (among_text[position] or kind == "listing")
            chosen[position] = may_lead_away or not _leads_away(images[0])
    return chosen


def linked_captions(survey: Survey, kept: Flags) -> Flags:
    """Flag the captions among the text that link to a source, which a picture's description could not hold."""
    is_caption = np.array([block.tag == "figcaption" for block in survey.blocks])
    return np.asarray(is_caption & span_of(kept) & (survey.to_elsewhere > 0) & (survey.to_elsewhere < 0.9))


def leave_pictures(survey: Survey, kept: Flags, position: int) -> None:
    """Reduce a block to its pictures. A caption that was not kept as text becomes their description."""
    block = survey.blocks[position]
    images = list(map(copy, _pictures_in(block)))
    holder = position if survey.texts[position] else min(position + 1, len(kept) - 1)
    figure = np.flatnonzero(survey.parts.holding(position) & survey.parts.holding(holder))[-1]
    roles = survey.parts.roles[[figure, survey.parts.leaves[holder]]]
    if not kept[holder] and any(roles & role_bits("caption", "gallery")):
        images[0].set("alt", max(survey.texts[holder][:_LONGEST_CAPTION], images[0].get("alt", ""), key=len))
    dom.become(block, "p")
    for image in images:
        image.tail = None
        block.append(image)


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
    # Where an author has placed a picture, its file's name may be its subject, as in "new-logo.png".
    is_placed = dom.has_ancestor(image, "p", "figure") and not dom.has_ancestor(image, "a")
    file_name = "" if is_placed or address.startswith("data:") else address.rpartition("/")[2]
    return is_small or bool(_DECORATION.search(f"{image.get('class', '')} {file_name}"))
