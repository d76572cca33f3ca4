"""This module decides which notes are listed, and in which order.

Cheap tests on arrays narrow the notes down. Their texts are then read, the best first, until the list is full.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from kbtray.index.search.digest_ranking import with_digests_last
from kbtray.index.search.filters import Filter
from kbtray.index.search.keywords import Keywords
from kbtray.index.search.query import Query
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.documents import holds
from kbtray.index.storage.segments import Numbers
from kbtray.text.english import stem
from kbtray.text.words import characters, stop_words
from kbtray.vault.note import REVIEW

IN_REVIEW = Filter("status", REVIEW, False)
_FIRST_BATCH = 64
_DIGESTS_SHARE = 0.25  # of a list that cannot be continued
_MOST_PIECES = 8
_MOST_LOOSE_CHECKS = 40
_NEARBY = 12  # characters either side
_CLAUSE_END = re.compile(r"\W")

Test = Callable[[int], bool]
Rank = tuple[int, Numbers, Test]


class ResultSelection:
    """A ResultSelection decides which notes a query lists, and orders them by rank, and within a rank by score.

    - Rank 3 has the whole query with its operators as plain text, such as `rm -rf`.
    - Rank 2 has the query's words as they were typed, or what they spell as pinyin.
    - Rank 1 has each piece of the query somewhere.
    - Rank 0 has some of its words.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        query: Query,
        keywords: Keywords,
        among: Numbers | None,
        lowest_rank: Numbers | None,
        *,
        has_ranks: bool,
    ) -> None:
        """Prepare to select from the documents that `among` marks, or else from all that are not in review.

        If `lowest_rank` is given, it marks the documents of rank 0, in place of those that have some of the words.
        Without `has_ranks` only those are listed, whatever words they have.
        """
        self._lowest_rank = lowest_rank
        self._has_ranks = has_ranks
        self._snapshot = snapshot
        self._query = query
        self._keywords = keywords
        self._last_read: tuple[int, tuple[str, str]] = (-1, ("", ""))
        self._loose_checks = 0
        self.misses_left = (
            math.inf
        )  # A search in a hurry reads only so many notes in vain for the higher ranks.
        self.loose_matches: list[str] = []  # text to highlight that has the query's characters, but no word
        self._allowed = snapshot.alive & snapshot.facets.allowed(query.filters)
        self._unwanted: list[tuple[str, Numbers]] = []
        for word in query.excluded:
            if word.isascii() and word.isalnum():  # -art must not rule out "start".
                self._allowed &= ~snapshot.with_term(stem(word))
            else:
                self._unwanted.append((word, snapshot.may_hold(word)))
        for phrase in query.phrases:
            self._allowed &= snapshot.may_hold(phrase)
        asks_for_review = query.phrases or any(one.name == "status" for one in query.filters)
        self._in_review = snapshot.mask()  # These are counted, but not listed.
        if among is None and not asks_for_review:
            self._in_review = snapshot.facets.chosen(IN_REVIEW)
        self._listable = ~self._in_review if among is None else among

    def best(self, scores: Numbers, limit: int, *, is_first_page: bool) -> dict[int, float]:
        """Return the best documents with their scores, which are raised so that they follow the ranks."""
        step = max(float(scores.max(initial=0) - scores.min(initial=0)), 1)
        matches = self._matches(scores, self._listable, self._ranks(self._lowest_rank))
        found = ((number, float(scores[number]) + rank * step) for number, rank in matches)
        if not self._query.text:  # Filters alone list by date, digests too.
            return dict(itertools.islice(found, limit))
        places = 0 if is_first_page else int(limit * _DIGESTS_SHARE)
        return with_digests_last(self._snapshot, found, self._keywords.folded, limit, self._may_list, places)

    def in_order(self, precedence: Numbers, limit: int) -> list[int]:
        """Return the first documents by falling precedence. Those that lack some of the words follow all others."""
        *higher, (_, lowest, lowest_test) = self._ranks(self._lowest_rank)
        # These need no reading to be sure of, so they are tested first.
        strong = [(1, lowest & self._keywords.has_every_word, lowest_test), *higher]

        def is_strong(number: int) -> bool:
            return any(candidates[number] and test(number) for _, candidates, test in strong)

        may_be_strong = np.any([candidates for _, candidates, _ in strong], axis=0)
        ranks = [(1, may_be_strong, is_strong), (0, lowest, lowest_test)]
        return [
            number for number, _ in itertools.islice(self._matches(precedence, self._listable, ranks), limit)
        ]

    def count_in_review(self, most: int) -> int:
        """Count the notes that have the words but are hidden because they are in review, up to `most`."""
        if not self._in_review.any():
            return 0
        found = self._matches(self._keywords.scores, self._in_review, self._ranks(None))
        return len(list(itertools.islice(found, most)))

    def _may_list(self, number: int) -> bool:
        return bool(self._allowed[number] and self._listable[number]) and self._admits(number)

    def _admits(self, number: int) -> bool:
        """Return whether a document has the quoted phrases, and nothing that is excluded."""
        return self._holds(number, self._query.phrases) and not any(
            maybe[number] and self._holds(number, [word]) for word, maybe in self._unwanted
        )

    def _matches(self, scores: Numbers, among: Numbers, ranks: Iterable[Rank]) -> Iterator[tuple[int, int]]:
        """Yield each matching document once, with its rank, in the order of the list."""
        left = among.copy()
        self._loose_checks = 0
        for rank, candidates, test in ranks:
            for number in descending(scores, candidates & left):
                if test(number):
                    left[number] = False
                    yield number, rank

    def _ranks(self, lowest_rank: Numbers | None) -> Iterator[Rank]:
        """Yield each rank, with a mask of the documents that may be in it and a test that reads one to be sure."""
        query, keywords, snapshot, allowed = self._query, self._keywords, self._snapshot, self._allowed
        if lowest_rank is not None and not self._has_ranks:
            yield 0, allowed & lowest_rank, self._admits
            return
        if query.literal:
            candidates = snapshot.may_hold(query.literal) & snapshot.facets.allowed(query.binding)
            yield 3, candidates, lambda number: self._earns_rank(number, [query.literal])
        if not (typed := keywords.folded):
            yield 0, allowed if query.filters or query.excluded else snapshot.mask(), self._admits
            return
        sounds, pieces = keywords.by_sound, typed.split()

        def has_it_as_typed(number: int) -> bool:
            return (sounds[number] or self._earns_rank(number, [typed])) and self._admits(number)

        yield 2, allowed & (sounds | snapshot.may_hold(typed)), has_it_as_typed
        if 1 < len(pieces) <= _MOST_PIECES:
            yield 1, *self._with_each_piece(pieces)
        if query.phrases:
            yield 0, allowed, self._admits
        elif lowest_rank is not None:
            yield 0, allowed & lowest_rank, self._admits
        else:
            yield 0, *self._with_some_words()

    def _with_each_piece(self, pieces: list[str]) -> tuple[Numbers, Test]:
        """Return rank 1. A word counts in any inflection, and any other piece as a fragment."""
        known = {piece: self._snapshot.with_term(stem(piece)) for piece in pieces}
        possible = [
            has if piece.isascii() and has.any() else has | self._snapshot.may_hold(piece)
            for piece, has in known.items()
        ]

        def test(number: int) -> bool:
            fragments = [piece for piece in pieces if not known[piece][number]]
            return self._earns_rank(number, fragments) and self._admits(number)

        return self._allowed & np.all(possible, axis=0), test

    def _with_some_words(self) -> tuple[Numbers, Test]:
        """Return rank 0: the documents with a word of the query, or with all its characters close together."""
        snapshot, has_word = self._snapshot, self._keywords.has_word
        typed = dict.fromkeys(characters(self._keywords.folded))
        wanted = [character for character in typed if character not in stop_words()]
        has_all = snapshot.with_term(*wanted) if 1 < len(wanted) <= _MOST_PIECES else snapshot.mask()

        def test(number: int) -> bool:
            return (has_word[number] or self._has_together(number, wanted)) and self._admits(number)

        return self._allowed & (has_word | has_all), test

    def _earns_rank(self, number: int, fragments: Sequence[str]) -> bool:
        """Return whether a document has the fragments that a rank asks for, unless there is no more time to look."""
        if fragments and not self.misses_left:
            return False
        if not (has_them := self._holds(number, fragments)):
            self.misses_left -= 1
        return has_them

    def _holds(self, number: int, fragments: Sequence[str]) -> bool:
        return all(holds(fragment, *self._texts(number)) for fragment in fragments)

    def _has_together(self, number: int, wanted: Sequence[str]) -> bool:
        """Return whether the characters stand close together in one clause, so that 白猫 finds 白色的猫."""
        self._loose_checks += 1
        if self._loose_checks > _MOST_LOOSE_CHECKS:
            return False
        text, reach = "".join(self._texts(number)), _NEARBY + len(wanted)
        places = (match.start() for match in re.finditer(min(wanted, key=text.count), text))
        windows = (text[max(place - reach, 0) : place + reach] for place in places)
        for clause in itertools.chain.from_iterable(map(_CLAUSE_END.split, windows)):
            if min(found := [clause.find(character) for character in wanted]) >= 0:
                self.loose_matches.append(clause[min(found) : max(found) + 1])
                return True
        return False

    def _texts(self, number: int) -> tuple[str, str]:
        if self._last_read[0] != number:
            self._last_read = (number, self._snapshot.texts(number))
        return self._last_read[1]


def descending(scores: Numbers, among: Numbers) -> Iterator[int]:
    """Yield the marked documents, the best first, sorting only as many as are taken. The later indexed wins a tie."""
    left, size = np.flatnonzero(among), _FIRST_BATCH
    while len(left):
        values = scores[left]
        is_next = values >= (np.partition(values, -size)[-size] if len(left) > size else values.min())
        batch, left = left[is_next], left[~is_next]
        yield from batch[np.argsort(values[is_next], kind="stable")[::-1]].tolist()
        size *= 8
