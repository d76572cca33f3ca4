"""Which notes are listed, and in which order. Cheap tests narrow the notes down, and their texts decide."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence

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
_MOST_PIECES = 8
_MOST_LOOSE_CHECKS = 40
_NEARBY = 12  # characters either side
_CLAUSE_END = re.compile(r"\W")

Test = Callable[[int], bool]


class ResultSelection:
    """Notes come in three ranks: those with the query as typed, those with each piece of it, and those with some."""

    def __init__(self, snapshot: Snapshot, query: Query, keywords: Keywords) -> None:
        self._snapshot = snapshot
        self._query = query
        self._keywords = keywords
        self._read: tuple[int, tuple[str, str]] = (-1, ("", ""))
        self._loose_checks = 0
        self.loose_matches: list[
            str
        ] = []  # to highlight: runs that have the query's characters, but no word of it
        self._allowed = snapshot.alive & snapshot.facets.allowed(query.filters)
        self._unwanted: list[tuple[str, Numbers]] = []
        for word in query.excluded:
            if word.isascii() and word.isalnum():  # -art does not rule out "start"
                self._allowed &= ~snapshot.with_term(stem(word))
            else:
                self._unwanted.append((word, snapshot.may_hold(word)))
        for phrase in query.phrases:
            self._allowed &= snapshot.may_hold(phrase)
        asks_for_review = query.phrases or any(one.name == "status" for one in query.filters)
        self._hidden = snapshot.mask() if asks_for_review else snapshot.facets.chosen(IN_REVIEW)

    def best(self, scores: Numbers, limit: int, lowest_rank: Numbers | None = None) -> dict[int, float]:
        """Documents with their scores, raised by rank. `lowest_rank` marks those to list in place of some words."""
        step = max(float(scores.max(initial=0) - scores.min(initial=0)), 1)
        found = self._matches(scores, ~self._hidden, lowest_rank)
        return self._first(((number, float(scores[number]) + rank * step) for number, rank in found), limit)

    def best_of(self, scores: Numbers, among: Numbers, limit: int) -> dict[int, float]:
        """By these scores alone, whatever words the documents have."""
        found = filter(self._admits, descending(scores, among & self._allowed & ~self._hidden))
        return self._first(((number, float(scores[number])) for number in found), limit)

    def count_in_review(self, most: int) -> int:
        if not self._hidden.any():
            return 0
        return len(list(itertools.islice(self._matches(self._keywords.scores, self._hidden, None), most)))

    def _first(self, found: Iterator[tuple[int, float]], limit: int) -> dict[int, float]:
        if not self._query.text:  # Filters alone list by date, digests too.
            return dict(itertools.islice(found, limit))
        return with_digests_last(self._snapshot, found, self._keywords.folded, limit, self._may_list)

    def _may_list(self, number: int) -> bool:
        return bool(self._allowed[number] and not self._hidden[number]) and self._admits(number)

    def _admits(self, number: int) -> bool:
        """Whether a listable note has the quoted phrases, and nothing that is excluded."""
        return self._holds(number, self._query.phrases) and not any(
            maybe[number] and self._holds(number, [word]) for word, maybe in self._unwanted
        )

    def _matches(
        self, scores: Numbers, among: Numbers, lowest_rank: Numbers | None
    ) -> Iterator[tuple[int, int]]:
        left = among.copy()
        self._loose_checks = 0
        for rank, candidates, test in self._ranks(lowest_rank):
            for number in descending(scores, candidates & left):
                if test(number):
                    left[number] = False
                    yield number, rank

    def _ranks(self, lowest_rank: Numbers | None) -> Iterator[tuple[int, Numbers, Test]]:
        query, keywords, snapshot, allowed = self._query, self._keywords, self._snapshot, self._allowed
        if query.literal:
            yield 3, snapshot.may_hold(query.literal), lambda number: self._holds(number, [query.literal])
        if not (typed := keywords.folded):
            if query.filters or query.excluded:
                yield 0, allowed, self._admits
            return
        sounds = keywords.by_sound
        yield (
            2,
            allowed & (sounds | snapshot.may_hold(typed)),
            lambda number: (sounds[number] or self._holds(number, [typed])) and self._admits(number),
        )
        pieces = typed.split()
        if 1 < len(pieces) <= _MOST_PIECES:
            # A word counts in any inflection, and anything else as a fragment.
            known = {piece: snapshot.with_term(stem(piece)) for piece in pieces}
            possible = [
                has if piece.isascii() and has.any() else has | snapshot.may_hold(piece)
                for piece, has in known.items()
            ]
            yield (
                1,
                allowed & np.all(possible, axis=0),
                lambda number: (
                    self._holds(number, [piece for piece in pieces if not known[piece][number]])
                    and self._admits(number)
                ),
            )
        if query.phrases:
            yield 0, allowed, self._admits
            return
        if lowest_rank is not None:
            yield 0, allowed & lowest_rank, self._admits
            return
        wanted = [
            character for character in dict.fromkeys(characters(typed)) if character not in stop_words()
        ]
        has_all = snapshot.with_term(*wanted) if 1 < len(wanted) <= _MOST_PIECES else snapshot.mask()
        yield (
            0,
            allowed & (keywords.has_word | has_all),
            lambda number: (
                (keywords.has_word[number] or self._has_together(number, wanted)) and self._admits(number)
            ),
        )

    def _holds(self, number: int, fragments: Sequence[str]) -> bool:
        return all(holds(fragment, *self._texts(number)) for fragment in fragments)

    def _has_together(self, number: int, wanted: Sequence[str]) -> bool:
        """白猫 finds 白色的猫, but not a note that has the two characters far apart or in different clauses."""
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
        if self._read[0] != number:
            self._read = (number, self._snapshot.texts(number))
        return self._read[1]


def descending(scores: Numbers, among: Numbers) -> Iterator[int]:
    """Sorts only as many as are taken. Of equals, the one indexed later comes first."""
    left, size = np.flatnonzero(among), _FIRST_BATCH
    while len(left):
        values = scores[left]
        is_next = values >= (np.partition(values, -size)[-size] if len(left) > size else values.min())
        batch, left = left[is_next], left[~is_next]
        yield from batch[np.argsort(values[is_next], kind="stable")[::-1]].tolist()
        size *= 8
