"""This module turns what was typed into a question for the index: it corrects the slips, and asks the model."""

import itertools
import json
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.lexicon import Lexicon
from kbtray.index.search.filters import Filter
from kbtray.index.search.keywords import Keywords
from kbtray.index.search.matching import Matching, Question
from kbtray.index.search.query import Query
from kbtray.index.search.reader import IndexReader
from kbtray.index.search.slips import Correction, Slips
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.search.visible import PathTest, Visible
from kbtray.index.semantic.records import ModelRequest
from kbtray.index.semantic.sharing import SharedModel
from kbtray.text.folding import fold
from kbtray.text.words import Tokenizer, stop_words

KEYWORD, SEMANTIC, HYBRID = "keyword", "semantic", "hybrid"
_MOST_TRANSLATED = 12
_MISSES_IN_A_HURRY = 40
_DECIDING = 3  # The first so many matches decide whether there are guesses, and how many.

T = TypeVar("T")


class Asking:
    """Asking puts a query to the index as it was meant, which may differ from how it was typed.

    It always asks the model outside the reader's lock, so that a slow model never holds up a keyword query.
    """

    def __init__(
        self,
        reader: IndexReader,
        tokenizer: Tokenizer,
        lexicon: Lexicon,
        model: SharedModel,
        keyword_weight: Callable[[], float],
    ) -> None:
        self._reader = reader
        self._tokenizer = tokenizer
        self._lexicon = lexicon
        self._model = model
        self._keyword_weight = keyword_weight

    def parse(
        self, typed: str, filters: Sequence[Filter] | None = None, may_know: PathTest | None = None
    ) -> Query:
        """Parse a query. A list gives `filters`, which are added to the query's own, and then all of them bind."""
        query = Query.parse(typed, partial(self.has_site, may_know=may_know))
        if filters is not None:
            # A note that merely mentions `tag:x` does not belong in the list of that tag.
            query.filters = [*query.filters, *filters]
            query.binding = [one for one in query.filters if not one.is_plain]
        return query

    def ask(
        self,
        typed: str,
        mode: str,
        take: Callable[[Snapshot, Matching], T],
        *,
        filters: Sequence[Filter] | None = None,
        among: list[int] | None = None,
        may_know: PathTest | None = None,
        is_hurried: bool = False,
    ) -> T:
        """Return what `take` makes of the query's matches, among the documents with these ids if any are given.

        A sure correction is searched for at once. A doubtful one is tried only if nothing matches without it.
        A note that `may_know` refuses has no say in how the query is read, but may still be among the later matches.
        A hurried query stops looking for exact matches once it has read many notes in vain, the likeliest first.
        """
        query = self.parse(typed, filters, may_know)
        synonyms, needs_model = self._lexicon.synonyms, self._needs_model(query, mode)
        most_misses, may_have_slips = _MISSES_IN_A_HURRY if is_hurried else math.inf, False

        def answer(snapshot: Snapshot, question: Question) -> tuple[T, bool]:
            question = question._replace(most_misses=most_misses, may_have_slips=may_have_slips)
            keywords = Keywords(snapshot, question.query, self._tokenizer, synonyms)
            marked = None if among is None else snapshot.facets.among(among)
            if may_know:
                visible = Visible(snapshot, snapshot.alive if marked is None else marked, may_know)
                _drop_withheld_leaders(visible, partial(Matching, snapshot, question, keywords, visible.mask))
                marked = visible.mask
            matching = Matching(snapshot, question, keywords, marked)
            return take(snapshot, matching), matching.has_matched

        def begin(snapshot: Snapshot) -> tuple[list[Correction], tuple[T, bool] | None]:
            """Return the corrections. Most queries have none, and are answered in the same reading."""
            nonlocal may_have_slips
            allowed = snapshot.alive & snapshot.facets.allowed(filters) if filters else snapshot.alive
            visible = Visible(snapshot, allowed, may_know)
            visible.misses_left = most_misses
            found = Slips(snapshot, query, visible).corrections(typed, self._tokenizer, synonyms)
            may_have_slips = not visible.misses_left
            return found, None if found or needs_model else answer(snapshot, Question(query))

        def attempt(correction: Correction | None) -> tuple[T, bool]:
            meant = self.parse(correction.text, filters, may_know) if correction else query
            question = self._with_meaning(meant, mode) if needs_model else Question(meant)
            if correction:
                meant.plain_filters = query.plain_filters
                question = question._replace(
                    searched_instead=correction.text.strip(), is_doubtful=not correction.is_sure
                )
            return self._reader.read(lambda snapshot: answer(snapshot, question))

        corrections, answered = self._reader.read(begin)
        taken, has_matched = answered or attempt(next((each for each in corrections if each.is_sure), None))
        if not has_matched and corrections and not corrections[-1].is_sure:
            guessed, has_matched = attempt(corrections[-1])
            return guessed if has_matched else taken
        return taken

    def corrected(self, typed: str) -> str:
        """Return a finished query with its sure corrections, or an empty string if it has none."""
        query = self.parse(typed)
        query.is_unfinished = False

        def find(snapshot: Snapshot) -> list[Correction]:
            slips = Slips(snapshot, query, Visible(snapshot, snapshot.alive, None))
            return slips.corrections(typed, self._tokenizer, self._lexicon.synonyms)

        return next((each.text for each in self._reader.read(find) if each.is_sure), "")

    def has_site(self, name: str, may_know: PathTest | None = None) -> bool:
        """Return whether `site:` would find a note with this value."""
        doc_ids = self._reader.read_columns(lambda columns: columns.facet("site").ids_with(name))
        if not (may_know and len(doc_ids)):
            return bool(len(doc_ids))
        sql = "SELECT path FROM docs WHERE id IN (SELECT value FROM json_each(?))"
        paths = self._reader.read(lambda snapshot: snapshot.db.column(sql, json.dumps(doc_ids.tolist())))
        return any(map(may_know, paths))

    def _needs_model(self, query: Query, mode: str) -> bool:
        has_model = mode != KEYWORD and self._model.own.card is not None
        if mode == SEMANTIC and not has_model:
            raise KbtrayError(tr("Search by meaning needs the model. Run `kbtray model install`."))
        return has_model and bool(query.text) and (mode == SEMANTIC or self._keyword_weight() < 1)

    def _with_meaning(self, query: Query, mode: str) -> Question:
        try:
            answer = self._model.ask(self._request_for(query))
        except KbtrayError as error:
            if mode == SEMANTIC:
                raise
            return Question(query, problem=str(error))
        if mode == SEMANTIC:
            return Question(query, answer, is_by_meaning_alone=True)
        return Question(query, answer if answer.records else None, self._keyword_weight())

    def _request_for(self, query: Query) -> ModelRequest:
        self._model.wake()  # The model can load while jieba does.
        words = dict.fromkeys(self._tokenizer.words(fold(query.text)))
        content_words = [word for word in words if word not in stop_words() and not word.isdigit()]
        return ModelRequest(self._lexicon.synonyms.normalise(query.text), content_words[:_MOST_TRANSLATED])


def _drop_withheld_leaders(visible: Visible, match: Callable[[], Matching]) -> None:
    """Unmark withheld matches until visible ones lead. Else a missing guess would show that a withheld note matched."""
    for doubling in itertools.count():
        best = list(match().best(_DECIDING << doubling, is_first_page=True))
        if list(itertools.islice(filter(visible.has, best), _DECIDING)) == best[:_DECIDING]:
            return
