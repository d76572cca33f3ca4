#!/usr/bin/env python3
"""Fit the chooser's network to labelled pages, and replace its weights in resources/.

uv run --with jax --with optax benchmarks/train_chooser.py PAGES_FOLDER
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
from saved_pages import read_pages
from training_pages import Example, examples_of

from kbtray.capture.extraction.choosing.network import PART_LAYERS, WEIGHTS, Weights, rate_kinds, rate_parts
from kbtray.capture.extraction.choosing.page_kind import KINDS

OWN, PLACED = 48, 24  # the widths of one network's layers
STEPS, LEARNING_RATE, DECAY, DROPOUT = 1700, 0.004, 0.5, 0.35
LOST_TEXT_COST = 2.5  # times that of as much clutter
F_SCORE_WEIGHT, REGION_WEIGHT, KIND_WEIGHT = 10, 0.4, 1
# JAX compiles for arrays of one size, so every batch is padded to this. The last part and page are the padding.
PARTS, PAGES, DEPTH = 2560, 16, 24
OPTIMISER = optax.inject_hyperparams(optax.adamw)(learning_rate=LEARNING_RATE, weight_decay=DECAY, b2=0.99)

Batch = dict[str, np.ndarray]


@dataclass(frozen=True)
class Team:
    """A Team is some networks that learn from the same pages, and whose verdicts are averaged."""

    size: int
    pages: dict[str, float]  # how much a page of each origin counts
    say: dict[str, float]  # how much the team counts for each kind of page


# Harder articles teach that more prose is not more content, which is untrue of a shop's or a company's page.
TEAMS = (
    Team(3, {"real": 1, "harder": 0.2}, {"article": 0.8, "manual": 0.5, "thread": 0.5}),
    Team(
        3,
        {"real": 1},
        {"article": 0.2, "manual": 0.5, "thread": 0.5, "service": 1, "product": 1, "listing": 1},
    ),
    Team(2, {"real": 1, "harder": 0.05, "plain": 0.3}, {"plain": 1}),
)


def batches_of(examples: list[Example]) -> Iterator[Batch]:
    group: list[Example] = []
    for example in (each for each in examples if each.parts.count < PARTS):
        if sum(each.parts.count for each in [*group, example]) >= PARTS or len(group) == PAGES - 1:
            yield batch_of(group)
            group = []
        group.append(example)
    yield batch_of(group)


def batch_of(group: list[Example]) -> Batch:
    rows, start = [], 0
    for number, example in enumerate(group):
        count, clues = example.parts.count, example.clues
        # A block matters as much as it can move its page's score, but no single block or page may rule.
        weights = np.minimum(example.shares, 0.15) ** 0.75
        weights *= example.weight * min(1, 6 / (weights.sum() + 1e-9))
        of_blocks = np.zeros((3, count))
        of_blocks[:, example.parts.leaves] = example.labels, example.shares, weights
        of_parts = {
            "parts": clues.parts,
            "parents": clues.parents + start,
            "is inside": np.arange(count) > 0,
            "could be clutter": clues.could_be_clutter,
            "owners": np.full(count, number),
            **dict(zip(("labels", "shares", "weights"), of_blocks, strict=True)),
        }
        of_page = {
            "claims": clues.claims,
            "page": clues.page,
            "kind": example.kind,
            "region": example.region + start,
            "weight": example.weight,
        }
        rows.append((of_parts, of_page))
        start += count
    batch = {name: padded(np.concatenate([row[0][name] for row in rows]), PARTS) for name in rows[0][0]}
    batch["owners"][start:] = PAGES - 1
    return batch | {name: padded(np.array([row[1][name] for row in rows]), PAGES) for name in rows[0][1]}


def padded(values: np.ndarray, length: int) -> np.ndarray:
    return np.concatenate([values, np.zeros((length - len(values), *values.shape[1:]), values.dtype)])


def loss(weights: Weights, batch: Batch) -> jax.Array:
    owners, parents, labels, shares = (batch[name] for name in ("owners", "parents", "labels", "shares"))

    def by_page(values: jax.Array) -> jax.Array:
        return jax.ops.segment_sum(values, owners, PAGES)

    kinds = rate_kinds(weights, batch["page"])
    as_region, as_content = rate_parts(weights, batch["claims"][owners], batch["parts"], parents).T
    odds = jnp.exp(as_region - jax.ops.segment_max(jax.lax.stop_gradient(as_region), owners, PAGES)[owners])
    is_region = odds / by_page(odds)[owners]
    survives = jnp.where(batch["could be clutter"], jax.nn.sigmoid(as_content), 1) * batch["is inside"]
    # These are the chances that `network.judge` works out, here for one level of the tree at a time.
    chances = jax.lax.fori_loop(0, DEPTH, lambda _, known: is_region + known[parents] * survives, is_region)
    chances = chances.clip(0, 1) * 0.998 + 0.001
    likelihood = LOST_TEXT_COST * labels * jnp.log(chances) + (1 - labels) * jnp.log(1 - chances)
    hits, kept, wanted = (by_page(values * shares) for values in (chances * labels, chances, labels))
    page_scores = (
        F_SCORE_WEIGHT * (1 + LOST_TEXT_COST) * hits / (kept + LOST_TEXT_COST * wanted + 1e-3)
        + REGION_WEIGHT * jnp.log(is_region[batch["region"]] + 1e-9)
        + KIND_WEIGHT * jnp.log(kinds[jnp.arange(PAGES), batch["kind"]] + 1e-9)
    )
    return -(batch["weights"] * likelihood).sum() - (batch["weight"] * page_scores).sum()


@jax.jit
def step(
    weights: Weights, state: optax.OptState, batch: Batch, scales: dict, key: jax.Array, rate: float
) -> tuple:
    """Learn from one batch. Each page hides some of its features, so that no single one is relied on."""
    for name, (mean, spread) in scales.items():
        key, subkey = jax.random.split(key)
        shown = jax.random.bernoulli(subkey, 1 - DROPOUT, (PAGES, len(mean))) / (1 - DROPOUT)
        batch[name] = (batch[name] - mean) / spread * (shown[batch["owners"]] if name == "parts" else shown)
    state.hyperparams["learning_rate"] = rate
    updates, state = OPTIMISER.update(jax.grad(loss)(weights, batch), state, weights)
    return optax.apply_updates(weights, updates), state, key


def fit_one(examples: list[Example], scales: dict, seed: int) -> Weights:
    chance = np.random.default_rng(seed)
    claims, page, part = (len(scales[name][0]) for name in ("claims", "page", "parts"))
    shapes = {
        "kind": (page, len(KINDS)),
        "claims": (claims, OWN),
        "part": (part, OWN),
        "own": (OWN, PLACED),
        "parent": (OWN, PLACED),
        "own verdict": (OWN, 2),
        "placed verdict": (PLACED, 2),
    }
    weights = {
        name: chance.normal(0, 0.5 / rows**0.5, (rows + 1, width)) for name, (rows, width) in shapes.items()
    }
    weights["own verdict"][-1] = 2  # At first, most parts are kept.
    weights["claims"] *= 0.3
    weights = jax.device_put(weights)
    batches = jax.device_put(list(batches_of([examples[each] for each in chance.permutation(len(examples))])))
    order = np.concatenate([chance.permutation(len(batches)) for _ in range(STEPS // len(batches) + 1)])[
        :STEPS
    ]
    state, key = OPTIMISER.init(weights), jax.random.key(seed)
    for number, rate in zip(order, np.linspace(LEARNING_RATE, 0, len(order), dtype=np.float32), strict=True):
        weights, state, key = step(weights, state, batches[number], scales, key, rate)
    weights = {name: np.array(layer) for name, layer in weights.items()}
    # The scaling of the inputs is worked into the first layers.
    for name, source in {"kind": "page", "claims": "claims", "part": "parts"}.items():
        mean, spread = scales[source]
        weights[name][:-1] /= spread[:, None]
        weights[name][-1] -= mean @ weights[name][:-1]
    return weights


def fit(examples: list[Example]) -> Weights:
    real = [each for each in examples if each.origin == "real"]
    inputs = {
        "claims": np.array([each.clues.claims for each in real]),
        "page": np.array([each.clues.page for each in real]),
        "parts": np.vstack([each.clues.parts[each.parts.sum(each.shares) > 0.002] for each in real]),
    }
    scales = {name: (rows.mean(axis=0), rows.std(axis=0) + 0.05) for name, rows in inputs.items()}
    networks, says = [], []
    for team in TEAMS:
        pages = [
            replace(each, weight=each.weight * team.pages[each.origin])
            for each in examples
            if each.origin in team.pages
        ]
        networks += [fit_one(pages, scales, len(networks) + number) for number in range(team.size)]
        says += [[team.say.get(kind, 0) / team.size for kind in KINDS]] * team.size
    weights = {name: np.array([network[name] for network in networks]) for name in PART_LAYERS}
    # Only the last team has seen pages of every kind.
    kind = np.mean([network["kind"] for network in networks[-TEAMS[-1].size :]], axis=0)
    return weights | {"kind": kind, "says": np.array(says, dtype=np.float32)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the chooser's network and replace its weights.")
    parser.add_argument("pages", type=Path)
    weights = fit(list(examples_of([page for page in read_pages(parser.parse_args().pages) if page.truth])))
    np.savez_compressed(WEIGHTS, **weights)


if __name__ == "__main__":
    main()
