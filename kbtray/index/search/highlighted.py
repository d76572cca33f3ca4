"""This module finds the highlights that a query asks for. Its filters choose the notes, and its words the passages."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from kbtray.index.search import hits
from kbtray.index.search.query import Query
from kbtray.index.search.results import Hit
from kbtray.storage.database import Database
from kbtray.text.english import stem
from kbtray.text.folding import fold, single_spaced
from kbtray.text.words import Tokenizer, names


class FoundHighlight(NamedTuple):
    """A FoundHighlight is one highlighted passage, with the user's comment on it and the note that it is in."""

    note: Hit
    text: str
    comment: str


def matching_highlights(
    db: Database, tokenizer: Tokenizer, query: Query, keys: Sequence[int]
) -> Iterator[FoundHighlight]:
    """Yield the highlights of these notes that have the query's words in their text or their comment.

    If none of a note's highlights has them, its title counts as a part of each.
    """
    has_words = _test_for(tokenizer, query)
    for key in keys:
        sql = "SELECT highlights FROM docs JOIN cards USING (id) WHERE key = ?"
        stored = msgspec.json.decode(db.value(sql, key) or "[]")
        for note in hits.listed(db, "WHERE key = ?", key):
            found = [pair for pair in stored if has_words(pair)]
            found = found or [pair for pair in stored if has_words([*pair, note.title])]
            yield from (FoundHighlight(note, *pair) for pair in found)


def first_highlights(db: Database, keys: Sequence[int]) -> dict[int, str]:
    """Return the text of the first highlight of each of these notes that has one."""
    sql = (
        "SELECT key, highlights FROM docs JOIN cards USING (id) WHERE key IN (SELECT value FROM json_each(?))"
    )
    stored = {key: msgspec.json.decode(found) for key, found in db.rows(sql, json.dumps(keys))}
    return {key: pairs[0][0] for key, pairs in stored.items() if pairs}


def _test_for(tokenizer: Tokenizer, query: Query) -> Callable[[Sequence[str]], bool]:
    """Return a test of whether some texts have the query's phrases and each of its words, and nothing excluded."""
    words = list(tokenizer.words(fold(query.text))) or fold(query.text).split()

    def test(texts: Sequence[str]) -> bool:
        folded = single_spaced(fold(text := "\n".join(texts)))
        stems = {term for name in names(text, fold(text)) for term in name.terms}
        # As in a search, -art must not rule out "start".
        is_excluded = any(
            stem(word) in stems if word.isascii() and word.isalnum() else word in folded
            for word in query.excluded
        )
        has_words = all(word in folded or stem(word) in stems for word in words)
        return has_words and not is_excluded and all(phrase in folded for phrase in query.phrases)

    return test
