"""This module turns what was typed into a question for the index: it corrects the slips, and asks the model."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.lexicon import Lexicon
from kbtray.index.search.filters import Filter
from kbtray.index.search.keywords import Keywords
from kbtray.index.search.matching import Matching, Question
from kbtray.index.search.query import LONGEST_QUERY, Query
from kbtray.index.search.reader import IndexReader
from kbtray.index.search.slips import Correction, Slips
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.semantic.records import ModelRequest
from kbtray.index.semantic.sharing import SharedModel
from kbtray.text.folding import fold
from kbtray.text.words import Tokenizer, stop_words

KEYWORD, SEMANTIC, HYBRID = "keyword", "semantic", "hybrid"
_MOST_TRANSLATED = 12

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

    def parse(self, typed: str, filters: Sequence[Filter] | None = None) -> Query:
        """Parse a query. A list gives `filters`, which are added to the query's own, and then all of them bind."""
        query = Query.parse(typed, self._has_site)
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
    ) -> T:
        """Return what `take` makes of the query's matches, among the documents with these ids if any are given.

        A sure correction is searched for at once. A doubtful one is tried only if nothing matches without it.
        """
        query = self.parse(typed, filters)
        corrections = self._corrections(typed, query, filters or ())

        def attempt(correction: Correction | None) -> tuple[T, bool]:
            question = self._question(self.parse(correction.text, filters) if correction else query, mode)
            if correction:
                question.query.plain_filters = query.plain_filters
                question = question._replace(
                    searched_instead=correction.text.strip(), is_doubtful=not correction.is_sure
                )

            def answer(snapshot: Snapshot) -> tuple[T, bool]:
                keywords = Keywords(snapshot, question.query, self._tokenizer, self._lexicon.synonyms)
                marked = None if among is None else snapshot.facets.among(among)
                matching = Matching(snapshot, question, keywords, marked)
                return take(snapshot, matching), matching.has_matched

            return self._reader.read(answer)

        taken, has_matched = attempt(next((each for each in corrections if each.is_sure), None))
        if not has_matched and corrections and not corrections[-1].is_sure:
            guessed, has_matched = attempt(corrections[-1])
            return guessed if has_matched else taken
        return taken

    def _has_site(self, name: str) -> bool:
        return self._reader.read_columns(lambda columns: bool(len(columns.facet("site").ids_with(name))))

    def _corrections(self, typed: str, query: Query, filters: Sequence[Filter]) -> list[Correction]:
        def correct(snapshot: Snapshot) -> list[Correction]:
            visible = snapshot.alive & snapshot.facets.allowed(filters)
            return Slips(snapshot, query, visible).corrections(typed, self._tokenizer, self._lexicon.synonyms)

        found = self._reader.read(correct) if query.text else []
        return [each for each in found if len(each.text) <= LONGEST_QUERY]

    def _question(self, query: Query, mode: str) -> Question:
        weight = self._keyword_weight()
        has_model = mode != KEYWORD and self._model.own.card is not None
        if mode == SEMANTIC and not has_model:
            raise KbtrayError(tr("Search by meaning needs the model. Run `kbtray model install`."))
        if query.text and mode == SEMANTIC:
            return Question(query, self._model.ask(self._request_for(query)), is_by_meaning_alone=True)
        if not (query.text and mode == HYBRID and weight < 1 and has_model):
            return Question(query)
        try:
            answer = self._model.ask(self._request_for(query))
        except KbtrayError as error:
            return Question(query, problem=str(error))
        return Question(query, answer if answer.records else None, weight)

    def _request_for(self, query: Query) -> ModelRequest:
        self._model.wake()  # The model can load while jieba does.
        words = dict.fromkeys(self._tokenizer.words(fold(query.text)))
        content_words = [word for word in words if word not in stop_words() and not word.isdigit()]
        return ModelRequest(self._lexicon.synonyms.normalise(query.text), content_words[:_MOST_TRANSLATED])
