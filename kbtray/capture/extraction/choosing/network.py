"""This module recognises a page's kind, the region that holds its content, and the clutter, with a small network.

Training runs these same functions on JAX's arrays, so they use only what those share with NumPy's.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from kbtray.capture.extraction.choosing.features import describe_parts, mean_measures
from kbtray.capture.extraction.choosing.page_kind import KINDS, Claims, describe_claims, describe_page
from kbtray.capture.extraction.choosing.parts import Column, Flags, Indices, Table
from kbtray.capture.extraction.choosing.signs import could_be_clutter
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.core.paths import RESOURCES

WEIGHTS = RESOURCES / "extraction" / "chooser.npz"

Array: TypeAlias = Any
Weights: TypeAlias = dict[str, Array]


@dataclass(frozen=True)
class Clues:
    """Clues are all that the network knows of a page: numbers for the page, and for each of its parts."""

    claims: Column
    page: Column
    parts: Table
    parents: Indices
    could_be_clutter: Flags


def clues_of(survey: Survey, claims: Claims) -> Clues:
    means = mean_measures(survey)
    described = (
        describe_claims(claims),
        describe_page(survey, claims, means[0]),
        describe_parts(survey, means),
    )
    # On this scale, a count of thousands does not drown a share.
    claimed, page, parts = (np.arcsinh(numbers, out=numbers) for numbers in described)
    return Clues(claimed, page, parts, survey.parts.parents, could_be_clutter(survey))


def judge(clues: Clues) -> tuple[str, Column]:
    """Return the page's kind, and each part's chance of lying in the region with no clutter around it."""
    weights = trained_weights()
    kinds = rate_kinds(weights, clues.page)
    # Each kind has verdicts of its own, since a section of teasers is clutter in an article but not in a listing.
    verdicts = rate_parts(weights, clues.claims, clues.parts, clues.parents)
    as_region, as_content = (verdicts.reshape(-1, 2, len(KINDS)) @ kinds).T
    is_region = np.exp(as_region - as_region.max())
    survives = np.where(clues.could_be_clutter, (1 + np.tanh(as_content / 2)) / 2, 1).tolist()
    # A part is kept if it is the region, or if its parent is kept and it is no clutter. Parents come first.
    chances = (is_region / is_region.sum()).tolist()
    for part, parent in enumerate(clues.parents[1:].tolist(), 1):
        chances[part] += chances[parent] * survives[part]
    return KINDS[int(kinds.argmax())], np.array(chances)


def rate_kinds(weights: Weights, page: Array) -> Array:
    """Return the probability of each of KINDS."""
    odds = np.e ** _layer(weights, "kind", page).clip(-30, 30)
    return odds / odds.sum(axis=-1, keepdims=True)


def rate_parts(weights: Weights, claims: Array, parts: Array, parents: Array) -> Array:
    """Return how much each part looks like the region, and then how much like content rather than clutter."""
    own = (_layer(weights, "part", parts) + _layer(weights, "claims", claims)).clip(0)
    placed = (_layer(weights, "own", own) + _layer(weights, "parent", own)[parents]).clip(0)
    return _layer(weights, "own verdict", own) + _layer(weights, "placed verdict", placed)


def _layer(weights: Weights, name: str, inputs: Array) -> Array:
    """Apply a layer, whose last row is its bias."""
    return inputs @ weights[name][:-1] + weights[name][-1]


@cache
def trained_weights() -> Weights:
    with np.load(WEIGHTS) as stored:
        return {name: layer.astype(np.float32) for name, layer in stored.items()}
