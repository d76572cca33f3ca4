"""This module estimates how likely each block is to be content, with a small ensemble of boosted decision trees."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbtray.capture.extraction.choosing.survey import Column
from kbtray.core.paths import RESOURCES

WEIGHTS = RESOURCES / "extraction" / "block-scorer.json"
DEPTH = 5


@dataclass(frozen=True)
class Scorer:
    """A Scorer says how likely each block of a page is to be content.

    It runs trained decision trees with NumPy alone.

    Every tree is complete and stored level by level, so the children of node i are 2i + 1 and 2i + 2.
    """

    features: list[str]
    splits: list[list[int]]  # positions in `features`
    thresholds: list[list[float]]
    leaves: list[list[float]]

    @cached_property
    def _arrays(self) -> list[NDArray[Any]]:
        return [np.array(part) for part in (self.splits, self.thresholds, self.leaves)]

    def score(self, features: dict[str, Column]) -> Column:
        """Return each block's probability of being content. Blocks go through in batches, to bound the memory."""
        table = np.stack([features[name] for name in self.features])
        splits, thresholds, leaves = self._arrays
        trees = np.arange(len(splits))[:, None]
        sums = []
        for blocks in np.array_split(np.arange(table.shape[1]), table.shape[1] // 500 + 1):
            nodes = np.zeros((len(trees), len(blocks)), dtype=np.intp)
            for _ in range(DEPTH):
                nodes = 2 * nodes + 1 + (table[splits[trees, nodes], blocks] > thresholds[trees, nodes])
            sums.append(leaves[trees, nodes - splits.shape[1]].sum(axis=0))
        return np.asarray(1 / (1 + np.exp(-np.concatenate(sums))))


@cache
def trained_scorer() -> Scorer:
    return Scorer(**json.loads(WEIGHTS.read_bytes()))
