"""This module scores documents by a query's words, and by their synonyms, completions and pinyin."""

import itertools
import operator
from functools import cached_property, reduce

import numpy as np

from kbtray.index.search.query import Query
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.documents import IN_TITLE
from kbtray.index.storage.segments import Numbers
from kbtray.index.storage.vocabulary import SHORTEST
from kbtray.text.english import spellings, stem
from kbtray.text.folding import fold
from kbtray.text.pinyin import could_be_pinyin
from kbtray.text.synonyms import Synonyms
from kbtray.text.words import Tokenizer, characters, names, stop_words

_COMPLETIONS = 12
_COMPLETION_WEIGHT = 0.4
_SYNONYM_WEIGHT = 0.8
_PINYIN_WEIGHT = 0.4
_STOP_WORD_WEIGHT = 0.3
_MOST_PINYIN_WORDS = 4
_RUN = 3
_OTHER_FORM_LOSS = np.float32(
    0.1
)  # A title with `developer` suits that word better than one with `developing`.


class Keywords:
    """Keywords holds what one query's words have found, as arrays with a place for every document of the snapshot."""

    def __init__(self, snapshot: Snapshot, query: Query, tokenizer: Tokenizer, synonyms: Synonyms) -> None:
        self._snapshot = snapshot
        self._tokenizer = tokenizer
        self.folded = fold(query.text)
        self.weights, self.words = self._terms(query.text)
        self._indirect = np.zeros(len(snapshot.doc_ids), np.float32)  # completions, synonyms and pinyin
        self.has_word = snapshot.mask()  # A single character of a longer word does not count.
        self.in_other_words = snapshot.mask()  # It has a synonym, or what some pinyin spells.
        self.by_sound = snapshot.mask()  # It has what the whole query spells as pinyin.
        self.shown: dict[str, int] = {}  # what to highlight, with the number of notes that have it
        self._holders = {word: self._accept(word, *terms) for word, terms in self.words.items()}
        self._title_terms = {word: list(terms) for word, terms in self.words.items()}
        for other in synonyms.alternatives(self.folded):
            self._add_synonym(other)
        last = self.folded.rpartition(" ")[2]
        if query.is_unfinished and (typed := names(last, last)) and last.endswith(typed[-1].written):
            self._add_completions(typed[-1].written)
        if not query.phrases:
            self._add_pinyin()
        for piece in self.folded.split():  # A fragment that is no word may still be there to highlight.
            if piece not in stop_words():
                self.shown.setdefault(piece, snapshot.count)

    @property
    def has_every_word(self) -> Numbers:
        """Return a mask of the documents that have each word in some form, or a synonym of the query's only word."""
        found: Numbers = reduce(operator.and_, self._holders.values(), self._snapshot.alive)
        return found | self.in_other_words if len(self.words) == 1 else found

    @cached_property
    def share_of_words(self) -> Numbers:
        """Return the share of the query's words that each document has, with the rare words counting for more."""
        total = np.zeros_like(self._indirect)
        for word, worth in self._worths.items():
            total += self._holders[word] * worth
        return total

    @cached_property
    def share_in_title(self) -> Numbers:
        """Return the same share for each document's title and aliases."""
        total = np.zeros_like(self._indirect)
        for word, worth in self._worths.items():
            in_any_form = self._titled[word]
            total += in_any_form * worth
            if word.isascii() and self._snapshot.has_term(IN_TITLE + word):
                total -= (in_any_form & ~self._snapshot.with_term(IN_TITLE + word)) * worth * _OTHER_FORM_LOSS
        return total

    def has_pair_in_title(self) -> Numbers:
        """Return a mask of the documents whose titles have two words that are neighbours in the query."""
        pairs = (first & second for first, second in itertools.pairwise(self._titled.values()))
        found: Numbers = reduce(operator.or_, pairs, self._snapshot.mask())
        return found

    def coverage(self) -> Numbers:
        """Return how much of the query each document has, with about 1 for all of it.

        BM25 and the mere presence of the terms count in equal parts.
        """
        return self._coverage

    def in_sequence(self, number: int) -> float:
        """Return the share of the query's runs of three characters that a document has."""
        if not self._runs:
            return 0
        text = self._snapshot.texts.folded(number)
        return sum(run in text for run in self._runs) / len(self._runs)

    @cached_property
    def _titled(self) -> dict[str, Numbers]:
        """Return for each word a mask of the documents whose titles have it in any form."""
        return {
            word: reduce(
                operator.or_,
                (self._snapshot.with_term(*(IN_TITLE + term for term in terms)) for terms in forms),
            )
            for word, forms in self._title_terms.items()
        }

    @cached_property
    def _worths(self) -> dict[str, np.float32]:
        counts = {word: int(np.count_nonzero(holders)) for word, holders in self._holders.items()}
        total = sum(map(self._snapshot.surprise, counts.values())) or 1
        return {word: np.float32(self._snapshot.surprise(count) / total) for word, count in counts.items()}

    @cached_property
    def _coverage(self) -> Numbers:
        snapshot, total, possible = self._snapshot, self._indirect.copy(), 0.0
        for term, weight in self.weights.items():
            numbers, scores = snapshot.scored(term)
            worth = weight * snapshot.surprise(len(numbers))
            scale = np.float32(worth / snapshot.rarity(len(numbers)))
            np.add.at(total, numbers, np.float32(worth) + scores * scale)
            possible += worth
        return total / (2 * possible or 1)

    @cached_property
    def _runs(self) -> list[str]:
        runs = {self.folded[start : start + _RUN] for start in range(len(self.folded) - _RUN + 1)}
        return [run for run in runs if all(self.weights.get(character) == 1 for character in run)]

    def _terms(self, text: str) -> tuple[dict[str, float], dict[str, list[tuple[str, ...]]]]:
        """Return the weight of each term, and for each word the sets of terms that stand for it.

        Stop words are left out of the second, unless the text has no other words.
        """
        folded = fold(text)
        chinese = [word for cut in self._tokenizer.chinese_words(folded) for word in self._as_indexed(cut)]
        weights = {term: _weight(term) for term in characters(folded) + chinese}
        # The characters of 什么 say as little as the word does.
        in_stop_words = {character for word in chinese if word in stop_words() for character in word}
        in_stop_words -= {character for word in chinese if word not in stop_words() for character in word}
        weights |= dict.fromkeys(in_stop_words, _STOP_WORD_WEIGHT)
        words: dict[str, list[tuple[str, ...]]] = {word: [(word,)] for word in chinese}
        words |= {piece: [(piece,)] for piece in folded.split() if piece in weights}
        for name in names(text, folded):
            whole = self._snapshot.term_of(name.written) if name.whole == stem(name.written) else name.whole
            weights |= dict.fromkeys([*name.parts, whole], _weight(name.written))
            words[name.written] = [(whole,), name.parts] if len(name.parts) > 1 else [(whole,)]
        content_words = {word: terms for word, terms in words.items() if word not in stop_words()}
        return weights, content_words or words

    def _as_indexed(self, word: str) -> list[str]:
        """Return the word, or its parts if only they are indexed.

        jieba may cut 王沈是 in a query but 王沈 in the note.
        """
        if len(word) < 3 or self._snapshot.has_term(word) or self._tokenizer.commonness(word):
            return [word]
        shorter = dict.fromkeys([word[:-1], word[1:], word[:2], word[-2:]])
        return [part for part in shorter if self._snapshot.has_term(part)] or [word]

    def _accept(self, word: str, *term_sets: tuple[str, ...]) -> Numbers:
        """Mark the documents that have all the terms of any one set as having this word, and return them."""
        found: Numbers = reduce(operator.or_, (self._snapshot.with_term(*terms) for terms in term_sets))
        self.has_word |= found
        if count := int(np.count_nonzero(found)):
            parts = [part for terms in term_sets[1:] for part in terms if len(part) > 1]
            self.shown |= dict.fromkeys(spellings(word) + parts, count)
        return found

    def _add_synonym(self, other: str) -> None:
        """Score the documents that have all of a synonym, so that 语言 alone does not count as 大语言模型."""
        weights, words = self._terms(other)
        terms = (*characters(fold(other)), *(term_sets[0][0] for term_sets in words.values()))
        if terms:
            new = {term: weights[term] * _SYNONYM_WEIGHT for term in weights if term not in self.weights}
            # The scores are scaled so that a long synonym does not outweigh the word that was typed.
            share = min(len(self.weights) / len(weights), 1)
            self.in_other_words |= (found := self._accept(fold(other), terms))
            self._indirect += self._snapshot.scores(new) * share * found

    def _add_completions(self, prefix: str) -> None:
        """Score the words that start with the prefix. However rare one is, it counts for less than the word itself."""
        best = np.zeros_like(self._indirect)
        terms = self._snapshot.completions(prefix, _COMPLETIONS)
        if not terms and len(prefix) >= SHORTEST and prefix == self.folded:
            # Its first letter may be missing.
            terms = list(map(stem, self._snapshot.words_containing(prefix, _COMPLETIONS)))
        for term in terms:
            numbers, scores = self._snapshot.scored(term)
            best[numbers] = np.maximum(best[numbers], scores)
        if best.any():
            numbers, scores = self._snapshot.scored(self._snapshot.term_of(prefix))
            self.shown.setdefault(prefix, int(np.count_nonzero(best)))
            self.has_word |= best > 0
            if prefix in self._holders:
                self._holders[prefix] |= best > 0
                self._title_terms[prefix] += [(term,) for term in terms if not len(numbers)]
            best[numbers] = 0
            self._indirect += np.minimum(best * _COMPLETION_WEIGHT, scores.min(initial=np.inf) * 0.9)

    def _add_pinyin(self) -> None:
        pieces = self.folded.split()
        if could_be_pinyin(whole := "'".join(pieces)):
            self.by_sound = self._add_sound(whole)
        if len(pieces) > 1 and not self.by_sound.any():
            # Among other words, a word is tried as pinyin only if no note has it as it is spelled.
            unknown = [word for word in self.words if could_be_pinyin(word) and word not in self.shown]
            for word in unknown[:_MOST_PINYIN_WORDS]:
                self._add_sound(word)

    def _add_sound(self, word: str) -> Numbers:
        found, spelled = self._snapshot.sounding_like(word)
        count = int(np.count_nonzero(found))
        rarity = self._snapshot.rarity(max(count, self.shown.get(word, 0)))
        self._indirect[found] += rarity * (_PINYIN_WEIGHT if word in self.shown else 1)
        self.has_word |= found
        self.in_other_words |= found
        self.shown |= dict.fromkeys(sorted(spelled), count)
        return found


def _weight(word: str) -> float:
    return _STOP_WORD_WEIGHT if word in stop_words() else 1
