"""This module describes each part of a page in numbers: its text, its names, its size and its place.

The network's weights are fitted to these. After changing them, run benchmarks/train_chooser.py.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbtray.capture.extraction.choosing.parts import Indices, Table, running_sum
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.vocabulary import PHRASES, ROLES


def mean_measures(survey: Survey) -> Table:
    """Return, for each part, the means of its blocks' measurements, weighted by their sizes."""
    parts = survey.parts
    # A name on an element that holds most of the page, as in class="has-sidebar", says little.
    smallness = 1 - 0.9 * survey.part_sizes / (survey.part_sizes[0] + 1)
    of_text = [
        *(survey.prose, survey.linked, survey.to_elsewhere, survey.to_page, survey.bold, survey.italic),
        *(survey.ends_sentence, survey.is_cut_short, survey.is_again, np.minimum(survey.copies - 1, 4) / 4),
        *survey.characters.values(),
        parts.has_class[parts.leaves],
    ]
    groups = (
        np.column_stack(of_text),
        np.hstack([_bits(1 << survey.tag_groups, 7), _bits(survey.phrases, len(PHRASES))]),
        parts.spread(_bits(parts.roles, len(ROLES)) * smallness[:, None]).clip(max=1.5),
    )
    weights = survey.sizes[:, None] + 0.01
    totals = parts.sum(weights)
    # The sums need double precision, so they are made one group at a time to save memory.
    return np.hstack([(parts.sum(group * weights) / totals).astype(np.float32) for group in groups])


def describe_parts(survey: Survey, means: Table) -> Table:
    """Return a row of numbers for each part."""
    columns = chain(_shape(survey), _neighbours(survey), _prose_around(survey), _place(survey))
    placed = np.array(list(columns), dtype=np.float32).T
    return np.hstack([means, _bits(survey.parts.roles, len(ROLES)), placed])


def _bits(numbers: Indices, count: int) -> NDArray[np.bool_]:
    return np.asarray(numbers[:, None] & 1 << np.arange(count) > 0)


def _shape(survey: Survey) -> Iterator[NDArray[Any]]:
    """Describe how large each part is, and how often its markup repeats, as that of cards and replies does."""
    parts, sizes = survey.parts, survey.part_sizes
    blocks = parts.ends - parts.starts
    yield from (sizes, sizes / (sizes[0] + 1), sizes / (sizes[parts.parents] + 1), blocks, sizes / blocks)
    yield from (parts.has_class, parts.sum(survey.pictures), parts.sum(survey.linked > 0))
    yield np.bincount(parts.parents, minlength=parts.count)
    yield parts.alike
    _, family, counts = np.unique(
        parts.parents * parts.count + parts.templates, return_inverse=True, return_counts=True
    )
    yield counts[family]
    yield np.bincount(parts.parents, (counts[family] > 2) * sizes, parts.count) / (sizes + 1)


def _neighbours(survey: Survey) -> Iterator[NDArray[Any]]:
    """Describe each part's first block, the heading above it, and the blocks on either side."""
    parts, is_heading = survey.parts, survey.tagged("headline", "heading")
    headings = np.maximum.accumulate(survey.positions * is_heading)[parts.starts]
    yield parts.starts - headings
    for values in (survey.linked, *map(survey.says, ("pointer", "plea", "shop", "legal"))):
        yield from (values[parts.starts], values[headings])
    yield is_heading[parts.starts]
    for beside in (parts.starts - 1, parts.ends % len(is_heading)):
        yield from (survey.sizes[beside], survey.linked[beside], is_heading[beside])


def _prose_around(survey: Survey) -> Iterator[NDArray[Any]]:
    """Describe how much of the page's prose lies in each part, in the parts like it, and before and after it."""
    parts = survey.parts
    prose, sizes = running_sum(survey.prose * survey.sizes), running_sum(survey.sizes)
    total, before, through = prose[-1] + 1, prose[parts.starts], prose[parts.ends]
    yield from ((through - before) / total, before / total, 1 - through / total)
    yield (before - prose[survey.title_at]) / total
    alike = np.bincount(parts.templates, through - before)
    yield (alike / total)[parts.templates]
    yield (alike / (np.bincount(parts.templates, survey.part_sizes) + 1))[parts.templates]
    for reach in (2, 6):
        earlier, later = (
            np.maximum(parts.starts - reach, 0),
            np.minimum(parts.ends + reach, len(survey.sizes)),
        )
        yield (before - prose[earlier]) / (sizes[parts.starts] - sizes[earlier] + 1)
        yield (prose[later] - through) / (sizes[later] - sizes[parts.ends] + 1)


def _place(survey: Survey) -> Iterator[NDArray[Any]]:
    """Describe where each part stands in the page, in its parent, and relative to the title."""
    parts, title = survey.parts, survey.title_at
    yield parts.starts / len(survey.sizes)
    yield from (parts.starts == parts.starts[parts.parents], parts.ends == parts.ends[parts.parents])
    yield from (parts.starts > title, parts.ends <= title, parts.sum(survey.is_description) > 0)
    for passed in (running_sum(survey.sizes), running_sum(survey.linked > 0.7)):
        yield np.abs(passed[parts.starts] - passed[title])
    opening = title + int(np.argmax(survey.prose[title:] > 0.7))
    closes = survey.says("legal", "pointer", "credit") & (survey.sizes < 80) & (survey.positions > opening)
    yield np.cumsum(closes)[parts.starts]
    holds_title = parts.holding(title)
    depths = parts.spread(holds_title).astype(np.intp) - 1
    shared_depths = np.minimum(depths[parts.starts], depths[parts.ends - 1])
    yield depths[title] - shared_depths
    shared = np.flatnonzero(holds_title)[shared_depths]
    yield from (survey.mean(survey.linked)[shared], survey.part_sizes[shared] / (survey.part_sizes[0] + 1))
    prose = parts.sum(survey.prose * survey.sizes)
    yield prose[shared] / (prose[0] + 1)
