"""This module decides which notes are listed, and in which order.

Cheap tests on arrays narrow the notes down. Their texts are then read, the best first, until the list is full.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from kbtray.index.search.digest_ranking import DIGESTS, with_digests_last
from kbtray.index.search.enough_words import has_enough_words, may_be_guessed
from kbtray.index.search.filters import Filter
from kbtray.index.search.keywords import Keywords
from kbtray.index.search.query import Query
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.storage.documents import APART, holds_words
from kbtray.index.storage.segments import Numbers
from kbtray.text.english import is_in_dictionary, stem
from kbtray.text.folding import fold
from kbtray.text.words import characters, stop_words
from kbtray.vault.note import REVIEW

IN_REVIEW = Filter("status", REVIEW, False)
_FIRST_BATCH = 64
_DIGESTS_SHARE = 0.25  # of a list that cannot be continued
_MOST_GUESSES = 3  # Guesses fill a list only up to this length.
_MOST_PIECES = 8
_MOST_LOOSE_CHECKS = 40
_NEARBY = 12  # characters either side
_CLAUSE_END = re.compile(r"\W")
_FEW_WORDS = re.compile("[a-z0-9]+(?: [a-z0-9]+)?")

Test = Callable[[int], bool]
Rank = tuple[int, Numbers, Test]


class ResultSelection:
    """A ResultSelection decides which notes a query lists, and orders them by rank, and within a rank by score.

    - Rank 3 has the whole query with its operators as plain text, such as `rm -rf`.
    - Rank 2 has the query's words as they were typed, or what they spell as pinyin.
    - Rank 1 has each piece of the query somewhere.
    - Rank 0 has enough of its words or its meaning, or has the query only within longer words.

    A list of fewer than three is filled up with guesses.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        query: Query,
        keywords: Keywords,
        among: Numbers | None,
        judged: tuple[Numbers, Numbers] | None,
        *,
        has_ranks: bool,
    ) -> None:
        """Prepare to select from the documents that `among` marks, or else from all.

        `judged` holds the model's masks of rank 0 and of the guesses. Without it, the words decide both.
        Without `has_ranks` only those are listed, whatever words they have.
        """
        self._judged = judged
        self._has_ranks = has_ranks
        self._snapshot = snapshot
        self._query = query
        self._keywords = keywords
        self._loose_checks = 0
        # A search in a hurry reads only so many notes in vain for the higher ranks.
        self.misses_left = math.inf
        self.is_doubtful = False  # If this is set, the best few matches are listed as guesses.
        self.has_matched = False
        self.guesses: set[int] = set()  # those of the listed documents that do not match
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
        self._listable = snapshot.alive if among is None else among
        self._is_digest = snapshot.having(DIGESTS)
        self._in_review = snapshot.having(IN_REVIEW)

    def best(self, scores: Numbers, limit: int, *, is_first_page: bool) -> dict[int, float]:
        """Return the best documents with their scores, which are raised so that they follow the ranks."""
        step = max(float(scores.max(initial=0) - scores.min(initial=0)), 1)
        matches = self._then_guesses(self._matches(scores, self._ranks()), scores)
        found = ((number, float(scores[number]) + rank * step) for number, rank in matches)
        if not self._query.text:  # Filters alone list by date, digests too.
            return dict(itertools.islice(found, limit))
        places = 0 if is_first_page else int(limit * _DIGESTS_SHARE)
        return with_digests_last(self._snapshot, found, self._keywords.folded, limit, self._may_list, places)

    def in_order(self, scores: Numbers, precedence: Numbers, limit: int) -> list[int]:
        """Return the first documents by falling precedence. Those that lack some of the words follow all others."""
        *higher, (_, lowest, lowest_test) = self._ranks()
        # These need no reading to be sure of, so they are tested first.
        strong = [(1, lowest & self._keywords.has_every_word, lowest_test), *higher]

        def is_strong(number: int) -> bool:
            return any(candidates[number] and test(number) for _, candidates, test in strong)

        may_be_strong = np.any([candidates for _, candidates, _ in strong], axis=0)
        ranks = [(1, may_be_strong, is_strong), (0, lowest, lowest_test)]
        matches = self._then_guesses(self._matches(precedence, ranks), scores)
        return [number for number, _ in itertools.islice(matches, limit)]

    def _may_list(self, number: int) -> bool:
        return bool(self._allowed[number] and self._listable[number]) and self._admits(number)

    def _admits(self, number: int) -> bool:
        """Return whether a document has the quoted phrases, and nothing that is excluded."""
        if not (self._query.phrases or self._unwanted):
            return True
        return self._holds(number, self._query.phrases) and not any(
            maybe[number] and self._holds(number, [word]) for word, maybe in self._unwanted
        )

    def _matches(self, scores: Numbers, ranks: Iterable[Rank]) -> Iterator[tuple[int, int]]:
        """Yield each matching document once, with its rank, in the order of the list."""
        left = self._listable.copy()
        self._loose_checks = 0
        for rank, candidates, test in ranks:
            for number in descending(scores, candidates & left):
                if test(number):
                    left[number] = False
                    yield number, rank

    def _then_guesses(self, matches: Iterable[tuple[int, int]], scores: Numbers) -> Iterator[tuple[int, int]]:
        """Yield the matches and, if they are few, the nearest of the other notes."""
        if self.is_doubtful:
            fitting = (number for number, _ in matches if self._may_guess(number))
            for number in itertools.islice(fitting, _MOST_GUESSES):
                self.has_matched = True
                self.guesses.add(number)
                yield number, 0
            return
        listed = []
        for number, rank in matches:
            self.has_matched = True
            listed.append(number)
            yield number, rank
        digests = int(np.count_nonzero(self._is_digest[listed]))
        if len(listed) - digests >= _MOST_GUESSES or 0 < digests < len(listed):
            return
        near = may_be_guessed(self._snapshot, self._keywords) if self._judged is None else self._judged[1]
        near = near & self._allowed & self._listable
        near[listed] = False
        fitting = (n for n in descending(scores, near) if self._may_guess(n) and self._admits(n))
        for number in itertools.islice(fitting, _MOST_GUESSES - len(listed) + digests):
            # A digest can match by joining the words of several notes. They then lead it, and are no guesses.
            if not digests:
                self.guesses.add(number)
            yield number, 0 if digests else -1

    def _may_guess(self, number: int) -> bool:
        return not (self._is_digest[number] or self._in_review[number]) and self._snapshot.has_text(number)

    def _ranks(self) -> Iterator[Rank]:
        """Yield each rank, with a mask of the documents that may be in it and a test that reads one to be sure."""
        query, keywords, snapshot, allowed = self._query, self._keywords, self._snapshot, self._allowed
        if self._judged is not None and not self._has_ranks:
            yield 0, self._weak(self._judged[0]), self._admits
            return
        if query.literal:
            candidates = snapshot.may_hold(query.literal) & snapshot.facets.allowed(query.binding)
            yield 3, candidates, lambda number: self._earns_rank(number, [query.literal])
        if query.plain_filters and query.text and not query.excluded:
            yield 3, *self._with_plain_words_in_title()
        if not (typed := keywords.folded):
            yield 0, allowed if query.filters or query.excluded else snapshot.mask(), self._admits
            return
        sounds, pieces = keywords.by_sound, typed.split()

        def has_it_as_typed(number: int) -> bool:
            return (sounds[number] or self._earns_rank(number, [typed])) and self._admits(number)

        as_typed, whole = allowed & (sounds | snapshot.may_hold_words(typed)), self._with_whole_words()
        yield 2, as_typed & (sounds | whole), has_it_as_typed
        if 1 < len(pieces) <= _MOST_PIECES:
            yield 1, *self._with_each_piece(pieces)
        elif not whole.all():
            yield 1, allowed & whole, self._admits
        if query.phrases:
            yield 0, allowed, self._admits
            return
        enough, has_enough = self._with_enough()
        # A word that has been finished, or that is the subject of a sentence, is no fragment: AI is not in "said".
        is_a_word = len(pieces) == 1 and (bool(query.plain_filters) or not query.is_unfinished)
        within_words = snapshot.mask() if is_a_word else as_typed & ~whole

        def is_weak_match(number: int) -> bool:
            return (enough[number] and has_enough(number)) or (
                within_words[number] and has_it_as_typed(number)
            )

        yield 0, enough | within_words, is_weak_match

    def _with_whole_words(self) -> Numbers:
        """Return a mask of the documents in which one or two English words may stand whole, as LPR and not culprit.

        A longer query, or a word that no note has, is a fragment, and then all documents are marked.
        """
        whole = ~self._snapshot.mask()
        if _FEW_WORDS.fullmatch(self._keywords.folded):
            words = self._keywords.folded.split()
            if len(words) > 1:
                words = [word for word in words[: 2 - self._query.is_unfinished] if word not in stop_words()]
            for word in words:
                if (holders := self._snapshot.with_term(self._snapshot.term_of(word))).any():
                    whole &= holders
        return whole

    def _with_plain_words_in_title(self) -> tuple[Numbers, Test]:
        """Return the notes whose titles have the subject and the words that were taken for filters, as in 5月 LPR."""
        query, snapshot = self._query, self._snapshot
        words = [fold(each.words) for each in query.plain_filters]
        candidates = snapshot.facets.allowed([one for one in query.filters if not one.is_plain])
        candidates &= np.isclose(self._keywords.share_in_title, 1)
        for word in words:
            candidates &= snapshot.may_hold(word)

        def test(number: int) -> bool:
            title = snapshot.texts(number)[1].partition(APART)[0]
            return all(holds_words(word, title, "") for word in words) and self._admits(number)

        return candidates, test

    def _with_each_piece(self, pieces: list[str]) -> tuple[Numbers, Test]:
        """Return rank 1. A word counts in any inflection, and any other piece as a fragment."""
        known = {piece: self._snapshot.with_term(self._snapshot.term_of(piece)) for piece in pieces}
        possible = [
            has
            if piece.isascii() and (has.any() or self._is_whole_word(piece))
            else has | self._snapshot.may_hold_words(piece)
            for piece, has in known.items()
        ]

        def test(number: int) -> bool:
            fragments = [piece for piece in pieces if not known[piece][number]]
            return self._earns_rank(number, fragments) and self._admits(number)

        return self._allowed & np.all(possible, axis=0), test

    def _is_whole_word(self, piece: str) -> bool:
        """Return whether a piece is an English word that is fully typed, so that `harp` does not mean `sharp`."""
        is_being_typed = self._query.is_unfinished and self._keywords.folded.endswith(piece)
        return not (is_being_typed and self._snapshot.completions(piece, 1)) and is_in_dictionary(piece)

    def _with_enough(self) -> tuple[Numbers, Test]:
        """Return rank 0: what the model accepts, or else enough of the words, or all the characters close together."""
        if self._judged is not None:
            return self._weak(self._judged[0]), self._admits
        snapshot = self._snapshot
        enough = has_enough_words(self._keywords, self._allowed & self._listable & ~self._in_review)
        typed = dict.fromkeys(characters(self._keywords.folded))
        wanted = [character for character in typed if character not in stop_words()]
        has_all = snapshot.with_term(*wanted) if 1 < len(wanted) <= _MOST_PIECES else snapshot.mask()

        def test(number: int) -> bool:
            return (enough[number] or self._has_together(number, wanted)) and self._admits(number)

        return self._weak(enough | has_all), test

    def _weak(self, found: Numbers) -> Numbers:
        """Return those of the marked documents that may be listed as weak matches.

        A short page in review needs every word. A digest needs a note beside it, unless only digests are asked for.
        """
        found = self._allowed & np.where(
            self._in_review, self._keywords.has_every_word & self._keywords.has_word, found
        )
        has_note = (found & ~self._is_digest).any() or not (self._allowed & ~self._is_digest).any()
        return found if has_note else self._snapshot.mask()

    def _earns_rank(self, number: int, fragments: Sequence[str]) -> bool:
        """Return whether a document has the fragments that a rank asks for, unless there is no more time to look."""
        if fragments and not self.misses_left:
            return False
        if not (has_them := all(self._snapshot.texts.holds_words(number, each) for each in fragments)):
            self.misses_left -= 1
        return has_them

    def _holds(self, number: int, fragments: Sequence[str]) -> bool:
        return all(self._snapshot.texts.holds(number, fragment) for fragment in fragments)

    def _has_together(self, number: int, wanted: Sequence[str]) -> bool:
        """Return whether the characters stand close together in one clause, so that 白猫 finds 白色的猫."""
        self._loose_checks += 1
        if self._loose_checks > _MOST_LOOSE_CHECKS:
            return False
        text, reach = "".join(self._snapshot.texts(number)), _NEARBY + len(wanted)
        places = (match.start() for match in re.finditer(min(wanted, key=text.count), text))
        windows = (text[max(place - reach, 0) : place + reach] for place in places)
        for clause in itertools.chain.from_iterable(map(_CLAUSE_END.split, windows)):
            if min(found := [clause.find(character) for character in wanted]) >= 0:
                self.loose_matches.append(clause[min(found) : max(found) + 1])
                return True
        return False


def descending(scores: Numbers, among: Numbers) -> Iterator[int]:
    """Yield the marked documents, the best first, sorting only as many as are taken. The later indexed wins a tie."""
    left, size = np.flatnonzero(among), _FIRST_BATCH
    while len(left):
        values = scores[left]
        is_next = values >= (np.partition(values, -size)[-size] if len(left) > size else values.min())
        batch, left = left[is_next], left[~is_next]
        yield from batch[np.argsort(values[is_next], kind="stable")[::-1]].tolist()
        size *= 8
