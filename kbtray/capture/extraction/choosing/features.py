"""This module describes each block in numbers: its own text, its place in the page, and the blocks around it.

The scorer's weights are fitted to these. After changing them, run benchmarks/train_block_scorer.py.
"""

import re
from collections import Counter

import numpy as np
from numpy.typing import ArrayLike

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.survey import Column, Survey, group_numbers, running_sum
from kbtray.capture.extraction.choosing.votes import collect_votes
from kbtray.capture.extraction.dom import letters_of

Features = dict[str, ArrayLike]

_SENTENCE_END = re.compile(r"[.!?。！？:：][\"'”’)）」]?$")
_TAG_KINDS = (("p",), ("h1",), dom.HEADINGS[1:], ("li", "dd", "dt"), ("pre",), ("table",), ("run",))


def describe_blocks(survey: Survey) -> dict[str, Column]:
    """Return a column of values for each feature, under the name by which the scorer's weights refer to it."""
    features = _own_text(survey) | _place(survey)
    features |= {f"says {name}": flags for name, flags in survey.says.items()}
    features |= {f"named {role}": shares for role, shares in survey.roles.items()}
    for name, values in {"prose": survey.prose, **collect_votes(survey)}.items():
        features |= _with_surroundings(survey, name, np.asarray(values))
    count = len(survey.blocks)
    return {
        name: np.broadcast_to(np.asarray(values, dtype=float), count) for name, values in features.items()
    }


def _own_text(survey: Survey) -> Features:
    repeats = Counter(survey.texts)
    first_seen = np.unique(group_numbers(survey.texts), return_index=True)[1]
    return {
        "size": survey.sizes,
        "linked": survey.linked,
        "punctuation": survey.marks,
        "punctuation density": survey.marks / (survey.sizes + 1),
        "ends a sentence": [bool(_SENTENCE_END.search(text[-2:])) for text in survey.texts],
        "digits": [sum(map(str.isdigit, edge)) / (len(edge) + 1) for edge in survey.edges],
        "italic": survey.share_within("em", "i", "small"),
        "bold": survey.share_within("strong", "b"),
        "repeats": [repeats[text] for text in survey.texts],
        "first of its repeats": np.isin(survey.positions, first_seen),
        **{f"is {tags[0]}": survey.tagged(*tags) for tags in _TAG_KINDS},
    }


def _place(survey: Survey) -> Features:
    """Describe where each block stands, relative to the title, the first prose, its heading and its containers."""
    positions, title_at, kinds, says = survey.positions, survey.title_at, survey.kinds, survey.says
    description = letters_of(survey.metadata.description)[5:40]
    described = np.array([len(description) > 10 and description in text for text in survey.letters])
    opening = title_at + int(np.argmax(survey.prose[title_at:] > 0.7))
    prose_before = running_sum(survey.prose * survey.sizes)
    prose_before /= prose_before[-1] + 1
    heading = np.maximum.accumulate(np.where(survey.tagged(*dom.HEADINGS), positions, 0))
    closes = (says["legal"] | says["pointer"] | says["credit"]) & (survey.sizes < 80) & (positions > opening)
    features: Features = {
        "page is a thread": survey.is_thread,
        "page is a manual": survey.is_manual,
        "page has code": survey.tagged("pre").any(),
        "position": positions / len(positions),
        "prose before": prose_before[:-1],
        "side of the title": np.sign(positions - title_at) * survey.has_title,
        "prose since the title": prose_before[:-1] - prose_before[title_at],
        "closing words passed": np.cumsum(closes),
        "heading points away": says["pointer"][heading],
        "heading is linked": survey.linked[heading],
        "blocks since the heading": positions - heading,
        "is the description": described,
        "count of its kind": np.bincount(kinds)[kinds],
        "its kind is cut short": (np.bincount(kinds, says["cut short"]) / np.bincount(kinds))[kinds],
    }
    for side, neighbours in {"previous": positions - 1, "next": (positions + 1) % len(positions)}.items():
        features |= {f"{side} size": survey.sizes[neighbours], f"{side} linked": survey.linked[neighbours]}
    for number, level in enumerate(survey.levels):
        features[f"linked in container {number}"] = survey.mean_in_containers(survey.linked)[level]
        features[f"blocks in container {number}"] = (survey.ends - survey.starts)[level]
        features[f"description in container {number}"] = survey.sum_in_containers(described)[level] > 0
    summary = int(np.argmax(described)) if described.any() else opening
    for name, origin in {"title": title_at, "opening": opening, "description": summary}.items():
        features |= _distance_from(survey, name, origin)
    return features


def _distance_from(survey: Survey, name: str, origin: int) -> Features:
    """Describe how far each block is from the block at `origin`, in links passed and in containers left."""
    links = np.cumsum(survey.linked > 0.7)
    around = survey.containers_around(origin)
    shared_containers, linked = np.zeros(len(links)), np.zeros(len(links))
    for start, end in dict.fromkeys(zip(survey.starts[around], survey.ends[around], strict=True)):
        shared_containers[start:end] += 1
        linked[start:end] = survey.linked[start:end].mean()
    return {
        f"links from the {name}": np.abs(links - links[origin]),
        f"containers from the {name}": shared_containers.max() - shared_containers,
        f"linked in the container shared with the {name}": linked,
        f"same kind as the {name}": survey.kinds == survey.kinds[origin],
    }


def _with_surroundings(survey: Survey, name: str, values: Column) -> Features:
    """Describe one value for each block itself, for its neighbours, for its kind and for its containers."""
    weighted = values * survey.sizes
    total = weighted.sum() + 1
    in_kind = np.bincount(survey.kinds, weighted)
    window = np.ones(7)
    features: Features = {
        name: values,
        f"{name} nearby": (np.convolve(weighted, window) / (np.convolve(survey.sizes, window) + 1))[3:-3],
        f"{name} in its kind": (in_kind / (np.bincount(survey.kinds, survey.sizes) + 1))[survey.kinds],
        f"share of {name} in its kind": in_kind[survey.kinds] / total,
    }
    for number, level in enumerate(survey.levels):
        features[f"{name} in container {number}"] = survey.mean_in_containers(values)[level]
        features[f"share of {name} in container {number}"] = survey.sum_in_containers(weighted)[level] / total
    return features
