"""This module says which parts show a sign of clutter. Inside the content's region, no other part is ever dropped."""

import re

import numpy as np

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.parts import Flags
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.vocabulary import CLUTTER_ROLES, PHRASES, role_bits

_MUCH = 0.25  # of a part's text
_LONGEST_REMARK = 400  # bytes; in a longer text, a word such as "privacy" or "下载" is no sign
_COPYRIGHT = re.compile(r"©|\(c\) ?\d|copyright \d|rights reserved|版权所有|icp备", re.IGNORECASE)


def could_be_clutter(survey: Survey) -> Flags:
    """Flag the parts that are named as clutter, link to the site's other pages, or use the site's stock phrases."""
    parts = survey.parts
    is_named = parts.named(role_bits(*CLUTTER_ROLES))
    in_named = parts.spread(is_named & (survey.part_sizes < 0.5 * survey.part_sizes[0])) > 0
    is_stock = survey.says(*PHRASES) & (survey.sizes < _LONGEST_REMARK)
    links = survey.to_site + survey.to_page
    signs = np.maximum(links, is_stock | survey.is_again | survey.is_cut_short | in_named) * ~survey.tagged(
        "code"
    )
    # A teaser opens with a link to its story.
    is_teaser = (links[parts.starts] > 0.7) & (parts.ends - parts.starts > 1)
    has_sign = is_teaser | (survey.mean(signs) > _MUCH) | (parts.ends <= survey.title_at)
    # The items of a list stay or go together.
    is_item = parts.named(role_bits("item")) & (parts.ends - parts.starts == 1)
    return np.asarray(is_named | (has_sign & ~is_item))


def site_frame(survey: Survey) -> Flags:
    """Flag the blocks that the markup declares to be the site's menus and footer. On a tiny page these could win."""
    outline, parts = survey.outline, survey.parts
    is_frame = np.zeros(parts.count, dtype=bool)
    for element in outline.elements[0].iter("nav", "footer"):
        number = survey.numbers.get(element)
        if number is not None and outline.starts[number] < outline.ends[number] and _is_the_sites(element):
            is_frame[parts.of_elements[number]] = True
    # A tag that is never closed swallows the content.
    swallows = parts.sum(survey.prose * survey.sizes) > 1000
    swallows |= (parts.starts <= survey.title_at) & (survey.title_at < parts.ends) & survey.has_title
    frame = parts.spread(is_frame & ~swallows) > 0
    frame[-1] |= survey.sizes[-1] < 150 and bool(_COPYRIGHT.search(survey.texts[-1]))
    return np.asarray(frame)


def _is_the_sites(element: Element) -> bool:
    return not dom.has_ancestor(element, "article", "main", "blockquote", "figure")
