"""This module turns what was typed into a question for the index: it corrects the slips, and asks the model."""

from collections.abc import Callable, Sequence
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
        synonyms, needs_model = self._lexicon.synonyms, self._needs_model(query, mode)

        def answer(snapshot: Snapshot, question: Question) -> tuple[T, bool]:
            keywords = Keywords(snapshot, question.query, self._tokenizer, synonyms)
            marked = None if among is None else snapshot.facets.among(among)
            matching = Matching(snapshot, question, keywords, marked)
            return take(snapshot, matching), matching.has_matched

        def begin(snapshot: Snapshot) -> tuple[list[Correction], tuple[T, bool] | None]:
            """Return the corrections. Most queries have none, and are answered in the same reading."""
            visible = snapshot.alive & snapshot.facets.allowed(filters) if filters else snapshot.alive
            found = Slips(snapshot, query, visible).corrections(typed, self._tokenizer, synonyms)
            return found, None if found or needs_model else answer(snapshot, Question(query))

        def attempt(correction: Correction | None) -> tuple[T, bool]:
            meant = self.parse(correction.text, filters) if correction else query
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

    def _has_site(self, name: str) -> bool:
        return self._reader.read_columns(lambda columns: bool(len(columns.facet("site").ids_with(name))))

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
