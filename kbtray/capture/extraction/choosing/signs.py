"""This module says which parts show a sign of clutter. Inside the content's region, no other part is ever dropped."""

import numpy as np

from kbtray.capture.extraction.choosing.parts import Flags
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.vocabulary import CLUTTER_ROLES, PHRASES, role_bits

_MUCH = 0.25  # of a part's text
_LONGEST_REMARK = 400  # bytes; in a longer text, a word such as "privacy" or "下载" is no sign


def could_be_clutter(survey: Survey) -> Flags:
    """Flag the parts that are named as clutter, link to the site's other pages, or use the site's stock phrases."""
    parts = survey.parts
    is_named = parts.named(role_bits(*CLUTTER_ROLES))
    in_named = parts.spread(is_named & (survey.part_sizes < 0.5 * survey.part_sizes[0])) > 0
    is_stock = survey.says(*PHRASES) & (survey.sizes < _LONGEST_REMARK)
    # What stands under a heading such as "Related stories" shares its sign.
    is_heading = survey.tagged("heading")
    points_away = is_heading & survey.says("pointer", "plea") & (survey.sizes < 40)
    is_stock |= points_away[np.maximum.accumulate(survey.positions * is_heading)]
    links = survey.to_site + survey.to_page
    signs = np.maximum(links, is_stock | survey.is_again | survey.is_cut_short | in_named) * ~survey.tagged(
        "code"
    )
    has_sign = teasers(survey) | (survey.mean(signs) > _MUCH) | (parts.ends <= survey.title_at)
    # The items of a list stay or go together.
    is_item = parts.named(role_bits("item")) & (parts.ends - parts.starts == 1)
    has_sign[parts.leaves] &= ~_is_amid_prose(survey) | (links > 0.5)
    return np.asarray(is_named | (has_sign & ~is_item))


def teasers(survey: Survey) -> Flags:
    """Flag the parts that open with a link to another of the site's pages."""
    parts = survey.parts
    return np.asarray(
        ((survey.to_site + survey.to_page)[parts.starts] > 0.7) & (parts.ends - parts.starts > 1)
    )


def _is_amid_prose(survey: Survey) -> Flags:
    """Flag the blocks from the first prose of their parent up to its last. That one may be a closing notice."""
    parents, is_prose = survey.parts.parents[survey.parts.leaves], survey.prose > 0.5
    first, last = np.full(survey.parts.count, len(parents)), np.full(survey.parts.count, -1)
    np.minimum.at(first, parents[is_prose], survey.positions[is_prose])
    np.maximum.at(last, parents[is_prose], survey.positions[is_prose])
    return np.asarray((first[parents] <= survey.positions) & (survey.positions < last[parents]))
