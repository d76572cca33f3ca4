"""Answering queries."""

import json
import logging
import threading

import numpy as np
from msgspec.structs import replace

from kbtray.errors import KbtrayError
from kbtray.events import StoreReset
from kbtray.i18n import tr
from kbtray.index import snippets
from kbtray.index.query import Query
from kbtray.index.results import Hit, Results
from kbtray.index.segments import Numbers
from kbtray.index.snapshot import Snapshot
from kbtray.index.store import IndexStore
from kbtray.text.words import Tokenizer, characters

log = logging.getLogger(__name__)

_HIT_COLUMNS = "path, title, kind, status, source, time"
_COMPLETIONS = 12
_COMPLETION_WEIGHT = 0.5


class Searcher:
    def __init__(self, store: IndexStore, tokenizer: Tokenizer) -> None:
        self._store = store
        self._tokenizer = tokenizer
        self._lock = threading.Lock()
        self._generation: int | None = None
        self._snapshot = Snapshot({}, np.empty(0, np.int64))

    def search(self, text: str, limit: int = 20) -> Results:
        query = Query.parse(text, self._tokenizer)
        with self._lock:
            try:
                return self._search(query, limit)
            except KbtrayError:
                raise
            except Exception:
                # A merge has just removed a segment, or one is damaged, which can raise nearly anything.
                log.exception("The index could not be read")
                self._generation = None
                if self._store.drop_damaged():
                    self._store.events.publish(StoreReset())
                    raise IndexDamagedError(tr("The index was damaged, and is being rebuilt.")) from None
                return self._search(query, limit)

    def recent(self, limit: int) -> Results:
        sql = f"""SELECT {_HIT_COLUMNS}, substr(text, 1, {snippets.LENGTH + 1}) FROM docs JOIN texts USING (id)
            ORDER BY time DESC, id DESC LIMIT ?"""
        rows = self._store.db.rows(sql, limit)
        return Results([replace(Hit(*row[:-1]), snippet=snippets.snippet_at(row[-1], 0)) for row in rows])

    def snapshot(self) -> Snapshot:
        generation = self._store.db.value("SELECT generation FROM state")
        if generation != self._generation:
            before = self._snapshot.segments
            names = [name for (name,) in self._store.db.rows("SELECT name FROM segments")]
            segments = {name: before.get(name) or self._store.open(name) for name in names}
            self._snapshot, self._generation = Snapshot(segments, self._store.dead_ids()), generation
            for name in before.keys() - segments.keys():
                before[name].close()
        return self._snapshot

    def _search(self, query: Query, limit: int) -> Results:
        with self._store.db.transaction(write=False):
            snapshot = self.snapshot()
            completions = snapshot.completions(query.unfinished, _COMPLETIONS) if query.unfinished else []
            weights = dict.fromkeys(completions, _COMPLETION_WEIGHT) | dict.fromkeys(query.terms, 1.0)
            scores = snapshot.scores(weights) * _qualifying(snapshot, query.words + completions, query.phrase)
            best = _best(scores, limit)
            words = sorted(
                query.words or characters(query.phrase), key=lambda word: len(snapshot.scored(word)[0])
            )
            sql = f"""SELECT id, {_HIT_COLUMNS}, headings, folded, text FROM docs JOIN texts USING (id)
                WHERE id IN (SELECT value FROM json_each(?))"""
            doc_ids = snapshot.doc_ids[best].tolist()
            rows = {row[0]: row[1:] for row in self._store.db.rows(sql, json.dumps(doc_ids))}
        hits = []
        for doc_id, score in zip(doc_ids, scores[best].tolist(), strict=True):
            *fields, headings, folded, text = rows[doc_id]
            offset = snippets.best_offset(folded, query.phrase, words)
            heading, snippet = snippets.heading_at(headings, offset), snippets.snippet_at(text, offset)
            hits.append(replace(Hit(*fields), score=score, heading=heading, snippet=snippet))
        return Results(hits, [query.phrase, *words])


class IndexDamagedError(KbtrayError):
    pass


def _qualifying(snapshot: Snapshot, words: list[str], phrase: str) -> Numbers:
    """Notes with one of the words, or with every Chinese character, however jieba cut them."""
    wanted = set(characters(phrase))
    counts = np.zeros(len(snapshot.doc_ids), np.int16)
    for character in wanted:
        counts[snapshot.scored(character)[0]] += 1
    qualifies: Numbers = counts == max(len(wanted), 1)
    for word in words:
        qualifies[snapshot.scored(word)[0]] = True
    return qualifies


def _best(scores: Numbers, limit: int) -> Numbers:
    found = np.flatnonzero(scores)
    if len(found) > limit:
        found = found[np.argpartition(-scores[found], limit)[:limit]]
    return found[np.lexsort((-found, -scores[found]))]
