"""This module answers queries, by keywords, by meaning or by both."""

import itertools
from collections.abc import Callable
from contextlib import suppress

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.lexicon import Lexicon
from kbtray.index.search import fusion, hits
from kbtray.index.search.best_passages import best_passages
from kbtray.index.search.digest_ranking import DIGESTS
from kbtray.index.search.filters import STATUSES
from kbtray.index.search.keywords import Keywords
from kbtray.index.search.query import Query
from kbtray.index.search.reader import IndexReader
from kbtray.index.search.results import Hit, Passage, Results
from kbtray.index.search.selection import IN_REVIEW, ResultSelection, descending
from kbtray.index.search.snapshot import Snapshot
from kbtray.index.semantic.records import ModelReply, ModelRequest, is_chinese
from kbtray.index.semantic.sharing import SharedModel
from kbtray.index.similar import related
from kbtray.index.storage.store import IndexStore
from kbtray.text import pinyin
from kbtray.text.folding import fold
from kbtray.text.words import Tokenizer, stop_words

KEYWORD, SEMANTIC, HYBRID = "keyword", "semantic", "hybrid"
_MOST_IN_REVIEW = 99
_MOST_VALUES = 50
_MOST_TRANSLATED = 12


class Searcher:
    """The Searcher is what the popup, the commands and the MCP server put their queries to.

    It always asks the model outside the reader's lock, so that a slow model never holds up a keyword query.
    """

    def __init__(
        self,
        store: IndexStore,
        tokenizer: Tokenizer,
        lexicon: Lexicon,
        model: SharedModel,
        keyword_weight: Callable[[], float],
    ) -> None:
        self.db = store.db
        reader = IndexReader(store, tokenizer)
        self.read, self.free_memory = reader.read, reader.free_memory
        self._tokenizer = tokenizer
        self._lexicon = lexicon
        self._model = model
        self._keyword_weight = keyword_weight

    @property
    def has_model(self) -> bool:
        return self._model.own.card is not None

    def warm_up(self) -> None:
        """Load what the first keyword query needs."""
        pinyin.load()
        self.search("知识 notes", 1, KEYWORD)

    def wake_model(self) -> None:
        """Start the model, without waiting for it, because a query is about to be typed."""
        if self.has_model:
            self._model.wake()

    def search(self, text: str, limit: int = 20, mode: str = HYBRID) -> Results:
        """Return the best notes for a query. If the model fails, a hybrid search goes by keywords and says why."""
        query, answer, problem = Query.parse(text), None, ""
        if mode == SEMANTIC and not self.has_model:
            raise KbtrayError(tr("Search by meaning needs the model. Run `kbtray model install`."))
        is_hybrid = mode == HYBRID and self._keyword_weight() < 1
        if query.text and (mode == SEMANTIC or (is_hybrid and self.has_model)):
            try:
                answer = self._model.ask(self._request_for(query))
            except KbtrayError as error:
                if mode == SEMANTIC:
                    raise
                problem = str(error)
        return self.read(lambda snapshot: self._results(snapshot, query, limit, mode, answer, problem))

    def passages(self, text: str, limit: int) -> list[Passage]:
        """Return the best whole passages of the notes that a hybrid search finds."""
        results, query, answer = self.search(text, limit), Query.parse(text), ModelReply()
        scores = {hit.path: hit.score for hit in results.hits}
        if scores and self.has_model and not results.problem:
            doc_ids = [self.db.value("SELECT id FROM docs WHERE path = ?", path) or 0 for path in scores]
            wording = self._lexicon.synonyms.normalise(query.text)
            answer = self._model.ask(ModelRequest(wording, passages_of=doc_ids))

        def choose(snapshot: Snapshot) -> list[Passage]:
            words = Keywords(snapshot, query, self._tokenizer, self._lexicon.synonyms).shown
            weights = {word: snapshot.rarity(holders) for word, holders in words.items()}
            return best_passages(snapshot, scores, weights, answer)

        return self.read(choose)[:limit]

    def recent(self, limit: int) -> Results:
        return Results(hits.listed(self.db, "ORDER BY time DESC, id DESC LIMIT ?", limit))

    def hit(self, path: str) -> Hit | None:
        return next(iter(hits.listed(self.db, "WHERE path = ?", path)), None)

    def related(self, path: str, limit: int = 5) -> list[Hit]:
        """Return the notes that are most like this one: by their words, and by meaning once it has its vectors."""
        sql = """SELECT id, title, text, id IN (SELECT id FROM meanings)
            FROM docs JOIN texts USING (id) WHERE path = ? AND status = ''"""
        if not (rows := self.db.rows(sql, path)):
            return []
        doc_id, title, text, has_vectors = rows[0]
        answer = ModelReply()
        if has_vectors and self.has_model:
            with suppress(KbtrayError):  # The next search will say what is wrong with the model.
                answer = self._model.ask(ModelRequest(like_note=doc_id))

        def choose(snapshot: Snapshot) -> list[Hit]:
            shared = related.shared_words(snapshot, self._tokenizer, title, text)
            in_chinese = is_chinese(title + text[: related.ENOUGH_TEXT])
            scores = related.relatedness(shared, fusion.Meaning(snapshot, answer), in_chinese)
            among = (scores > 0) & (snapshot.doc_ids != doc_id) & ~snapshot.facets.chosen(IN_REVIEW)
            among &= ~snapshot.facets.chosen(DIGESTS)  # They quote other notes, and so resemble them.
            best = itertools.islice(descending(scores, among), limit)
            return hits.describe(snapshot, {number: float(scores[number]) for number in best}, [], [], {})

        return self.read(choose)

    def filter_values(self, name: str, prefix: str = "") -> list[str]:
        """Return completions for `tag:`, `site:`, `type:` or `status:`. Those that start with the prefix come first."""
        values = self.read(lambda snapshot: snapshot.facets.values(name))
        if name == "status":
            values = values | {status: status for status in STATUSES}
        prefix = fold(prefix).removeprefix("#")
        fitting = [value for value, folded in values.items() if prefix in folded]
        return sorted(fitting, key=lambda value: not values[value].startswith(prefix))[:_MOST_VALUES]

    def _request_for(self, query: Query) -> ModelRequest:
        self._model.wake()  # The model can load while jieba does.
        words = dict.fromkeys(self._tokenizer.words(fold(query.text)))
        content_words = [word for word in words if word not in stop_words() and not word.isdigit()]
        return ModelRequest(self._lexicon.synonyms.normalise(query.text), content_words[:_MOST_TRANSLATED])

    def _results(
        self, snapshot: Snapshot, query: Query, limit: int, mode: str, answer: ModelReply | None, problem: str
    ) -> Results:
        keywords = Keywords(snapshot, query, self._tokenizer, self._lexicon.synonyms)
        selection, spans = ResultSelection(snapshot, query, keywords), {}
        if answer is None or not (answer.records or mode == SEMANTIC):
            # Filters alone list the newest first.
            best = selection.best(keywords.scores if query.text else snapshot.facets.times / 1e10, limit)
        else:
            meaning = fusion.Meaning(snapshot, answer)
            if mode == SEMANTIC:
                best = selection.best_of(meaning.likeness, fusion.near_enough(meaning), limit)
            else:
                weight = self._keyword_weight()
                scores, worth_listing = fusion.fuse(keywords, meaning, weight, is_chinese(query.text))
                best = selection.best(scores, limit, worth_listing)
            spans = {number: meaning.span(number) for number in best}
        phrases = list(filter(None, dict.fromkeys([query.literal, keywords.folded, *query.phrases])))
        words = sorted(keywords.shown, key=keywords.shown.__getitem__)
        words += dict.fromkeys(selection.loose_matches)
        found = hits.describe(snapshot, best, phrases, words, spans)
        return Results(found, phrases + words, selection.count_in_review(_MOST_IN_REVIEW), problem)
