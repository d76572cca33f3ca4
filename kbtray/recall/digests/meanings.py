"""This module asks the search model how near some notes are to a topic, a name or the description of a subject.

It gives nothing for a note that has no vectors yet, and nothing at all if there is no model or the model fails. A
digest then goes by words.
"""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.index.search.searcher import Searcher
from kbtray.index.semantic.note_vectors import note_vectors
from kbtray.index.semantic.records import ModelReply, ModelRequest, is_chinese
from kbtray.index.storage.segments import Numbers

_SURE, _NEARLY_THE_BEST = 0.38, 0.7  # A translation's weight must be this, and this share of the best one's.
# Some notes are rather like every short text. A note is on few of these, so its median likeness to them shows that.
_UNRELATED = {
    False: ("football", "cooking", "taxes", "astronomy", "pop music", "gardening", "databases"),
    True: ("足球", "烹饪", "税收", "天文", "流行音乐", "园艺", "数据库"),
}


class Meanings:
    """Meanings measures the notes at `paths`, each as a whole, and gives its answers by path."""

    def __init__(self, context: Context, searcher: Searcher, paths: Collection[str]) -> None:
        self._context, self._searcher = context, searcher
        sql = "SELECT id, path FROM docs JOIN meanings USING (id) WHERE path IN (SELECT value FROM json_each(?))"
        self._paths: dict[int, str] = dict(searcher.db.rows(sql, json.dumps(list(paths))))
        self._is_usable = bool(self._paths) and searcher.has_model
        self._likenesses: dict[str, dict[str, float]] = {}

    @cached_property
    def vectors(self) -> dict[str, Numbers]:
        paths = set(self._paths.values())
        return note_vectors(self._context, self._searcher.db, paths) if self._is_usable else {}

    def likeness(self, text: str) -> dict[str, float]:
        """Return the mean likeness of each note's passages to the text."""
        if text not in self._likenesses:
            records = self._ask(ModelRequest(text, passages_of=list(self._paths))).likenesses
            ids, places, counts = np.unique(records["id"], return_inverse=True, return_counts=True)
            means = np.bincount(places, records["likeness"]) / counts
            self._likenesses[text] = dict(zip(map(self._paths.__getitem__, ids), means.tolist(), strict=True))
        return self._likenesses[text]

    def nearness(self, text: str) -> dict[str, float]:
        """Return how near each note is to a short text, beyond its likeness to just any text."""
        if not (likeness := self.likeness(text)):
            return {}
        unrelated = list(filter(None, map(self.likeness, _UNRELATED[is_chinese(text)])))
        usual = {path: float(np.median([each.get(path, 0) for each in unrelated] or 0)) for path in likeness}
        return {path: (likeness[path] - usual[path]) / (1 - usual[path]) for path in likeness}

    def translations(self, text: str, words: Sequence[str]) -> dict[str, list[str]]:
        """Return the vault's terms in the other language for each of these words of the text. English is stemmed."""
        found = self._ask(ModelRequest(text, list(words))).translations
        return {
            word: [
                term
                for term, weight in terms.items()
                if weight >= max(_SURE, _NEARLY_THE_BEST * max(terms.values()))
            ]
            for word, terms in zip(words, found, strict=False)
        }

    def _ask(self, request: ModelRequest) -> ModelReply:
        if self._is_usable:
            with suppress(KbtrayError):  # The next search will say what is wrong with the model.
                return self._searcher.model.ask(request)
        self._is_usable = False
        return ModelReply()
