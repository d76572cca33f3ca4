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
    is_stock = (
        (survey.says(*PHRASES) & (survey.sizes < _LONGEST_REMARK)) | survey.is_again | survey.is_cut_short
    )
    links = survey.to_site + survey.to_page
    signs = np.maximum(links, is_stock | in_named) * ~survey.tagged("code")
    # A teaser opens with a link to its story.
    is_teaser = (links[parts.starts] > 0.7) & (parts.ends - parts.starts > 1)
    return np.asarray(is_named | is_teaser | (survey.mean(signs) > _MUCH) | (parts.ends <= survey.title_at))
