"""This module puts one query to a snapshot, and gives its matches by their words, their meaning or both."""

import math
from typing import NamedTuple

from kbtray.index.search import fusion
from kbtray.index.search.enough_words import title_bonus, word_scores
from kbtray.index.search.keywords import Keywords
from kbtray.index.search.query import Query
from kbtray.index.search.results import Sought
from kbtray.index.search.selection import ResultSelection
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.semantic.records import ModelReply, is_chinese
from kbtray.index.storage.segments import Numbers


class Question(NamedTuple):
    """A Question is a query with what the model said of it, ready to be put to a snapshot."""

    query: Query
    answer: ModelReply | None = None  # Without one, the words alone decide.
    keyword_weight: float = 1
    is_by_meaning_alone: bool = False
    problem: str = ""  # why the model could not be asked
    searched_instead: str = ""  # the query, if it is not what was typed
    is_doubtful: bool = False  # It may not be what was meant, so its matches are only guesses.
    most_misses: float = math.inf  # Exact matches are sought until so many notes have been read in vain.
    may_have_slips: bool = False  # There was no time to make sure that it has none.


class Matching:
    """A Matching holds the scores of one question, from which its matches are taken in the order that is wanted."""

    def __init__(
        self, snapshot: Snapshot, question: Question, keywords: Keywords, among: Numbers | None = None
    ) -> None:
        """Score the documents. If `among` is given, only those that it marks can match."""
        self.question = question
        query, answer = question.query, question.answer
        self._snapshot, self._query, self._keywords = snapshot, query, keywords
        self._meaning = None if answer is None else fusion.Meaning(snapshot, answer)
        if self._meaning is None:
            # Filters alone list the newest first.
            self._scores, masks = word_scores(keywords) if query.text else snapshot.facets.times / 1e10, None
        else:
            allowed = (snapshot.alive if among is None else among) & snapshot.facets.allowed(query.filters)
            judged = (
                fusion.by_meaning(self._meaning, allowed)
                if question.is_by_meaning_alone
                else fusion.fuse(
                    keywords, self._meaning, question.keyword_weight, is_chinese(query.text), allowed
                )
            )
            self._scores, masks = judged.scores, (judged.is_match, judged.is_near)
        if not question.is_by_meaning_alone:
            self._scores = self._scores + title_bonus(keywords)
        self._selection = ResultSelection(
            snapshot, query, keywords, among, masks, has_ranks=not question.is_by_meaning_alone
        )
        self._selection.is_doubtful = question.is_doubtful
        self._selection.misses_left = question.most_misses

    @property
    def was_cut_short(self) -> bool:
        """Return whether hurrying may have cost an exact match its place, or a slip its correction."""
        return self.question.may_have_slips or not self._selection.misses_left

    def best(self, limit: int, *, is_first_page: bool = False) -> dict[int, float]:
        """Return the best documents with their scores. A first page begins every longer list of the same query."""
        return self._selection.best(self._scores, limit, is_first_page=is_first_page)

    def in_order(self, precedence: Numbers, limit: int) -> list[int]:
        """Return the first documents by falling precedence, with the weak matches after all the others."""
        return self._selection.in_order(self._scores, precedence, limit)

    def sought(self, numbers: list[int]) -> Sought:
        """Return what the snippets of these documents, which have been taken from the matches, should show."""
        query, keywords = self._query, self._keywords
        phrases = list(filter(None, dict.fromkeys([query.literal, keywords.folded, *query.phrases])))
        words = sorted(keywords.shown, key=keywords.shown.__getitem__)
        words += dict.fromkeys(self._selection.loose_matches)
        if self._meaning is None:
            return Sought(phrases, words)
        doc_ids = self._snapshot.doc_ids[numbers].tolist()
        return Sought(phrases, words, dict(zip(doc_ids, map(self._meaning.span, numbers), strict=True)))

    @property
    def has_matched(self) -> bool:
        """Return whether the query has been found to have a match, and not only notes that are near it."""
        return self._selection.has_matched

    @property
    def guesses(self) -> set[int]:
        """Return those of the documents taken so far that do not match, and are only the nearest."""
        return self._selection.guesses
