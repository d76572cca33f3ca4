"""This module finds the title that was meant by Chinese with the right sound but a wrong character, as in 知识图普."""

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np

from kbtray.index.search.snapshot import Snapshot
from kbtray.index.search.visible import Visible
from kbtray.text import pinyin
from kbtray.text.folding import fold
from kbtray.text.words import Tokenizer, stop_words

_WINDOW = 4  # So many syllables in a row seldom agree by chance.
_MOST_PLACES = 400
_MOST_TRIED = 5


def meant_by(run: str, snapshot: Snapshot, visible: Visible, tokenizer: Tokenizer) -> tuple[str, bool] | None:
    """Return a run of characters that no note holds as the notes' labels spell it, and whether that is sure."""
    if len(pinyin.to_codes(run)) != len(run):
        return None
    stretches = Counter(_sounding_alike(run, snapshot, visible))

    def agreement(stretch: tuple[int, str]) -> tuple[int, int, int]:
        start, spelled = stretch
        return len(spelled), sum(map(str.__eq__, run[start:], spelled)), stretches[stretch]

    for start, spelled in sorted(stretches, key=agreement, reverse=True)[:_MOST_TRIED]:
        end = start + len(spelled)
        meant = run[:start] + spelled + run[end:]
        if meant == run or (len(spelled) < len(run) and visible.holds(run[start:end])):
            return None
        words = list(tokenizer.words(run))
        wrong_words = [words[place] for place in _places_that_differ(words, meant)]
        right = agreement((start, spelled))[1]
        mends_a_word = _mends_a_word(run, meant, tokenizer)
        if len(spelled) == len(run):
            # A word of the dictionary is a subject that the vault lacks, and 是 after a name starts a question.
            is_word = bool(tokenizer.commonness(run))
            # The dictionary has common misspellings too, such as 丁俊辉, so a longer word still gets a guess.
            if stop_words().isdisjoint(wrong_words) and (not is_word or right >= max(2, len(run) - 1)):
                return meant, mends_a_word and not is_word and right >= max(2, len(run) / 2)
        elif right >= len(spelled) / 2 and not any(
            _is_known(word, snapshot, visible) for word in wrong_words
        ):
            return meant, mends_a_word
    return None


def _is_known(word: str, snapshot: Snapshot, visible: Visible) -> bool:
    return word in stop_words() or (len(word) > 1 and visible.has_any(snapshot.with_term(word)))


def _mends_a_word(run: str, meant: str, tokenizer: Tokenizer) -> bool:
    """Return whether a corrected character joins a word, or stands by more that the dictionary lacks, as in a name.

    One that stands alone among known words is likely right: 运输公 starts 运输公司, and not 运输功能.
    """
    words = list(tokenizer.words(meant))
    is_loose = [
        word not in stop_words() and (len(word) == 1 or not tokenizer.commonness(word)) for word in words
    ]
    return any(
        len(words[place]) > 1 or sum(is_loose[max(place - 1, 0) : place + 2]) > 1
        for place in _places_that_differ(words, run)
    )


def _places_that_differ(words: list[str], other: str) -> list[int]:
    """Return the places of the words that another text of the same length spells differently."""
    starts = list(itertools.accumulate(map(len, words), initial=0))
    return [place for place, word in enumerate(words) if not other.startswith(word, starts[place])]


def _sounding_alike(run: str, snapshot: Snapshot, visible: Visible) -> Iterator[tuple[int, str]]:
    """Yield each stretch of a label that sounds like the run or a part of it, with where that starts in the run."""
    (codes, ends), window = snapshot.labels(), min(len(run), _WINDOW)
    # Bit n says that a label's character sounds like the run's character n, and in `going` that those after it do too.
    bits = pinyin.places_that_sound_like(run).take(codes)
    starts = np.flatnonzero(bits != 0)
    going = bits[starts]
    for step in range(1, window):  # Each label ends with a line break, which has no sound.
        going &= bits[starts + step] >> step
        starts, going = starts[going != 0], going[going != 0]
    numbers = np.searchsorted(ends, starts)
    found = np.column_stack([numbers, starts, going])[visible.mask[numbers]]
    for number, place, places in found[:_MOST_PLACES].tolist():
        if not visible.has(number):
            continue
        start, length = places.bit_length() - 1, window
        while int(bits[place + length]) >> (start + length) & 1:
            length += 1
        yield start, fold(pinyin.from_codes(codes[place : place + length]))
