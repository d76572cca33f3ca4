"""This module finds Chinese terms that jieba does not know, such as names and jargon, in the user's own notes.

A run of characters counts as a term if it recurs in several texts, if its parts mostly occur together, and if many
different characters stand on either side of it.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kbtray.text.pinyin import to_codes
from kbtray.text.words import Tokenizer, stop_words

_LONGEST = 6
_FEWEST_USES, _FEWEST_TEXTS = 8, 3
_LEAST_COHESION = 0.15  # However a term is cut in two, this share of the rarer half's uses lies inside it.
_LEAST_ENTROPY = 1.5  # of its neighbours on either side, in nats
_PLACES_CHECKED, _MOST_INSIDE_WORDS = 20, 0.4
_RARE = 10  # jieba knows a word well if its corpus has it more often than this.
# Particles bind to anything, so a run that holds one is a turn of phrase.
_PARTICLES = to_codes("的了是在和与或及这那我你他她它们也就都把被吗呢吧很着个之一有为于不")

Numbers = NDArray[Any]


def discover(folded_texts: Sequence[str], tokenizer: Tokenizer, most: int) -> list[str]:
    """Return at most so many new terms, the most frequent first.

    All runs of one length are counted at once with NumPy, and only those that recur are extended by a character.
    """
    text = " ".join(["", *folded_texts, " " * _LONGEST])
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.int64)
    is_chinese = (codes >= 0x4E00) & (codes <= 0x9FFF)
    may_join = is_chinese & ~np.isin(codes, _PARTICLES)
    text_ends = np.cumsum([len(folded) + 1 for folded in folded_texts])
    # Every mark of punctuation counts as a new neighbour.
    neighbours = np.where(is_chinese, codes, -np.arange(len(codes)))
    starts = np.flatnonzero(may_join)
    run_ids = np.zeros_like(starts)  # Equal runs have equal ids.
    uses_at: dict[int, Numbers] = {}  # by length: how often the run that starts at each place occurs
    found: dict[str, Numbers] = {}
    for length in range(1, _LONGEST + 1):
        extended = run_ids << 16 | codes[starts + length - 1]
        _, run_ids, uses = np.unique(extended, return_inverse=True, return_counts=True)
        uses = uses[run_ids]
        uses_at[length] = np.zeros(len(codes), np.int32)
        uses_at[length][starts] = uses
        is_candidate = (uses >= _FEWEST_USES) & (length > 1)
        for cut in range(1, length):
            rarer_half = np.minimum(uses_at[cut][starts], uses_at[length - cut][starts + cut])
            is_candidate &= uses >= _LEAST_COHESION * rarer_half
        for places in _groups(starts[is_candidate], run_ids[is_candidate]):
            word = text[places[0] : places[0] + length]
            if (
                not tokenizer.commonness(word)
                and len(set(np.searchsorted(text_ends, places).tolist())) >= _FEWEST_TEXTS
                and _entropy(neighbours[places - 1]) >= _LEAST_ENTROPY
                and _entropy(neighbours[places + length]) >= _LEAST_ENTROPY
            ):
                found[word] = places
        may_grow = (uses >= _FEWEST_USES) & may_join[starts + length]
        starts, run_ids = starts[may_grow], run_ids[may_grow]
    frequent = sorted(found, key=lambda word: -len(found[word]))
    terms = (word for word in frequent if _stands_free(word, text, found[word], tokenizer))
    return list(itertools.islice(terms, most))


def _stands_free(word: str, text: str, places: Numbers, tokenizer: Tokenizer) -> bool:
    """Return False for a turn of phrase (应当承担), and for the end of one word with the start of another (色轿车)."""
    pieces = list(tokenizer.words(word))
    if pieces[-1] in stop_words() or any(len(piece) > 1 and piece in stop_words() for piece in pieces):
        return False
    sample = places[:: len(places) // _PLACES_CHECKED + 1].tolist()
    edges = [edge for place in sample for edge in (place, place + len(word))]
    inside_words = sum(_is_inside_word(text, edge, tokenizer) for edge in edges)
    return inside_words <= len(sample) * _MOST_INSIDE_WORDS


def _is_inside_word(text: str, edge: int, tokenizer: Tokenizer) -> bool:
    """Return whether a word that jieba knows well lies across this place in the text."""
    spans = ((1, 1), (2, 1), (1, 2))
    return any(tokenizer.commonness(text[edge - back : edge + on]) > _RARE for back, on in spans)


def _groups(places: Numbers, run_ids: Numbers) -> list[Numbers]:
    """Split the places into one array for each run."""
    order = np.argsort(run_ids, kind="stable")
    return np.split(places[order], np.flatnonzero(np.diff(run_ids[order])) + 1) if len(places) else []


def _entropy(values: Numbers) -> float:
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return float(-(shares * np.log(shares)).sum())
