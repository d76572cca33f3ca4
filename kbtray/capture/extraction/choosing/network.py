"""This module recognises a page's kind, the region that holds its content, and the clutter, with small networks.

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
# The file holds each of these layers once for each network, how much each network `says` on each kind, and one `kind`.
PART_LAYERS = ("claims", "part", "own", "parent", "own verdict", "placed verdict")
_LEAST_SAY = 0.03
_STACK = 32  # rows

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
    # Each kind has networks of its own, since a section of teasers is clutter in an article but not in a listing.
    says = weights["says"] @ kinds
    heard = np.flatnonzero(says > _LEAST_SAY)
    # WORKAROUND: OpenBLAS gives a larger product to threads, which then spin for far longer than the work took.
    parts, parents = (_in_stacks(values) for values in (clues.parts, clues.parents))
    networks = ({name: weights[name][number] for name in PART_LAYERS} for number in heard)
    verdicts = np.array([rate_parts(network, clues.claims, parts, parents) for network in networks])
    mean = (verdicts.T * says[heard]).sum(axis=-1).T / says[heard].sum()
    as_region, as_content = mean.reshape(-1, 2)[: len(clues.parents)].T
    is_region = np.exp(as_region - as_region.max())
    survives = np.where(clues.could_be_clutter, (1 + np.tanh(as_content / 2)) / 2, 1).tolist()
    # A part is kept if it is the region, or if its parent is kept and it is no clutter. Parents come first.
    chances = (is_region / is_region.sum()).tolist()
    for part, parent in enumerate(clues.parents[1:].tolist(), 1):
        chances[part] += chances[parent] * survives[part]
    return KINDS[int(kinds.argmax())], np.array(chances)


def _in_stacks(values: Array) -> Array:
    """Divide rows into stacks of one height, filling up the last with zeros."""
    filled = np.zeros((len(values) + -len(values) % _STACK, *values.shape[1:]), values.dtype)
    filled[: len(values)] = values
    return filled.reshape(-1, _STACK, *values.shape[1:])


def rate_kinds(weights: Weights, page: Array) -> Array:
    """Return the probability of each of KINDS."""
    odds = np.e ** _layer(weights, "kind", page).clip(-30, 30)
    return odds / odds.sum(axis=-1, keepdims=True)


def rate_parts(weights: Weights, claims: Array, parts: Array, parents: Array) -> Array:
    """Return how much each part looks like the region, and then how much like content rather than clutter."""
    own = (_layer(weights, "part", parts) + _layer(weights, "claims", claims)).clip(0)
    as_parent = _layer(weights, "parent", own)
    placed = (_layer(weights, "own", own) + as_parent.reshape(-1, as_parent.shape[-1])[parents]).clip(0)
    return _layer(weights, "own verdict", own) + _layer(weights, "placed verdict", placed)


def _layer(weights: Weights, name: str, inputs: Array) -> Array:
    """Apply a layer, whose last row is its bias."""
    return inputs @ weights[name][:-1] + weights[name][-1]


@cache
def trained_weights() -> Weights:
    with np.load(WEIGHTS) as stored:
        return dict(stored)
