"""Answering queries."""

import itertools
import logging
import threading
from collections.abc import Callable
from typing import TypeVar

from kbtray.errors import KbtrayError
from kbtray.events import StoreReset
from kbtray.i18n import tr
from kbtray.index import hits
from kbtray.index.filters import STATUSES
from kbtray.index.keywords import Keywords
from kbtray.index.lexicon import Lexicon
from kbtray.index.query import Query
from kbtray.index.related import shared_words
from kbtray.index.results import Hit, Results
from kbtray.index.selection import IN_REVIEW, Selection, descending
from kbtray.index.snapshot import Snapshot
from kbtray.index.store import IndexStore
from kbtray.text import pinyin
from kbtray.text.folding import fold
from kbtray.text.words import Tokenizer

log = logging.getLogger(__name__)

_MOST_IN_REVIEW = 99
_MOST_VALUES = 50
_RELATED = 0.15

T = TypeVar("T")


class IndexDamagedError(KbtrayError):
    pass


class Searcher:
    def __init__(self, store: IndexStore, tokenizer: Tokenizer, lexicon: Lexicon) -> None:
        self._store = store
        self._tokenizer = tokenizer
        self._lexicon = lexicon
        self._lock = threading.Lock()
        self._generation: int | None = None
        self._snapshot: Snapshot | None = None

    def warm_up(self) -> None:
        self._tokenizer.load()
        pinyin.load()
        self.search("知识 notes", 1, "keyword")

    def search(self, text: str, limit: int = 20, mode: str = "hybrid") -> Results:
        query = Query.parse(text)

        def answer(snapshot: Snapshot) -> Results:
            keywords = Keywords(snapshot, query, self._tokenizer, self._lexicon.synonyms)
            selection = Selection(snapshot, query, keywords)
            best = selection.best(keywords.scores if query.text else snapshot.facets.times / 1e10, limit)
            phrases = list(filter(None, dict.fromkeys([query.literal, keywords.folded, *query.phrases])))
            words = list(
                dict.fromkeys([*keywords.shown, *(p for p in keywords.folded.split() if not p.isascii())])
            )
            found = hits.describe(snapshot, best, phrases, words, {})
            return Results(found, phrases + words, selection.count_in_review(_MOST_IN_REVIEW))

        return self.read(answer)

    def recent(self, limit: int) -> Results:
        return Results(hits.recent(self._store.db, limit))

    def related(self, path: str, limit: int = 5) -> list[Hit]:
        def answer(snapshot: Snapshot) -> list[Hit]:
            sql = "SELECT id, title, text FROM docs JOIN texts USING (id) WHERE path = ? AND status = ''"
            for doc_id, title, text in snapshot.db.rows(sql, path):
                scores = shared_words(snapshot, self._tokenizer, title, text)
                among = (
                    (scores >= _RELATED) & (snapshot.doc_ids != doc_id) & ~snapshot.facets.chosen(IN_REVIEW)
                )
                best = {n: float(scores[n]) for n in itertools.islice(descending(scores, among), limit)}
                return hits.describe(snapshot, best, [], [], {})
            return []

        return self.read(answer)

    def filter_values(self, name: str, prefix: str = "") -> list[str]:
        """What may follow `tag:`, `site:`, `type:` or `status:`: those that start so, then those that hold it."""
        values = self.read(lambda snapshot: snapshot.facets.values(name))
        if name == "status":
            values = values | {status: status for status in STATUSES}
        prefix = fold(prefix).removeprefix("#")
        fitting = [value for value, folded in values.items() if prefix in folded]
        return sorted(fitting, key=lambda value: not values[value].startswith(prefix))[:_MOST_VALUES]

    def read(self, question: Callable[[Snapshot], T]) -> T:
        """Put a question to the index as it is now."""
        with self._lock:
            try:
                return self._read(question)
            except KbtrayError:
                raise
            except Exception:
                # A merge has just removed a segment, or one is damaged, which can raise nearly anything.
                log.exception("The index could not be read")
                self._generation = None
                if self._store.drop_damaged():
                    self._store.events.publish(StoreReset())
                    raise IndexDamagedError(tr("The index was damaged, and is being rebuilt.")) from None
                return self._read(question)

    def _read(self, question: Callable[[Snapshot], T]) -> T:
        with self._store.db.transaction(write=False):
            generation = self._store.db.value("SELECT generation FROM state")
            if self._snapshot is None or generation != self._generation:
                before = self._snapshot.segments if self._snapshot else {}
                self._snapshot, self._generation = Snapshot(self._store, before), generation
                self._tokenizer.use_own_words(self._store.own_words())
                for name in before.keys() - self._snapshot.segments.keys():
                    before[name].close()
            return question(self._snapshot)
