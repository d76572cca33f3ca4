"""This module makes and stores the vectors of each note's passages, and those of its commonest words."""

import hashlib
import math
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from kbtray.context import Context
from kbtray.core.errors import Postponed
from kbtray.core.power import is_on_battery
from kbtray.index.job_kinds import EmbedOrder
from kbtray.index.lexicon import Lexicon
from kbtray.index.search.snippets import read_headings
from kbtray.index.semantic.calibration import calibrate
from kbtray.index.semantic.encoder import Encoder
from kbtray.index.semantic.model import ModelInfo, model_folder, read_info
from kbtray.index.semantic.records import Averages, is_chinese, passage_type, quantised, unit
from kbtray.index.storage.segments import Numbers
from kbtray.index.storage.store import IndexStore
from kbtray.text.english import stem
from kbtray.text.folding import fold
from kbtray.text.passages import Span, passages, sentences
from kbtray.text.synonyms import Synonyms
from kbtray.text.words import Tokenizer, stop_words

_MOST_PASSAGES = 2_000  # of one note
_WINDOW_SHARE = 0.86  # of the model's length, since windows end with a sentence and so come out uneven
_WORDS_A_NOTE, _WORDS_A_LANGUAGE = 120, 50_000
_TEXT_FOR_WORDS = 50_000
_COMMIT_SECONDS = 2
_NOTES_AT_ONCE = 10
_BATTERY_PAUSE_SECONDS = 180
_MOST_THREADS = 4
_LATIN_WORD = re.compile(r"(?<![A-Za-z\d])[A-Za-z]{3,30}(?![A-Za-z\d])")
_SERIAL = re.compile(r"[\w.-]*\d[\w.-]*|\w\w?", re.ASCII)  # A title that is a date or an id says nothing.
_KEY_BYTES = 8
# Left to itself, SQLite would read each wide row of vectors.
_WAITING = """FROM docs WHERE status = '' AND NOT EXISTS (
    SELECT 1 FROM meanings INDEXED BY meanings_in_brief WHERE model = ? AND id = docs.id AND synonyms = ?)"""


def waiting_notes(store: IndexStore, info: ModelInfo, synonyms: Synonyms, most: int) -> list[int]:
    """Return the newest of the notes whose vectors are missing or were made another way."""
    sql = f"SELECT id {_WAITING} ORDER BY time DESC LIMIT ?"
    return store.db.column(sql, info.label, synonyms.fingerprint, most)


def count_waiting(store: IndexStore, info: ModelInfo, synonyms: Synonyms) -> int:
    count: int = store.db.value(f"SELECT count(*) {_WAITING}", info.label, synonyms.fingerprint)
    return count


def embed_waiting(
    store: IndexStore, context: Context, lexicon: Lexicon, tick: Callable[[int, int], None], order: EmbedOrder
) -> None:
    """Embed the waiting notes a few at a time, so that a new capture, model or synonym need not wait for them all."""
    embedder, made_for = None, None
    while info := read_info(folder := model_folder(context)):
        synonyms = lexicon.synonyms
        if not (waiting := count_waiting(store, info, synonyms)):
            return
        if not info.calibration.averages:
            calibrate(folder)
            continue
        if not order.is_asked_for and is_on_battery():
            raise Postponed(_BATTERY_PAUSE_SECONDS)
        if embedder is None or made_for != (info, synonyms):
            encoder = Encoder(folder, threads=min(max((os.cpu_count() or 1) // 2, 1), _MOST_THREADS))
            embedder, made_for = Embedder(store, encoder, context.tokenizer, synonyms), (info, synonyms)
        total = store.count()
        embedder.embed(
            waiting_notes(store, info, synonyms, _NOTES_AT_ONCE), partial(tick, total - waiting, total)
        )


def forget_unused(store: IndexStore, info: ModelInfo) -> None:
    """Delete the vectors of other models and of notes that are gone.

    They are kept until the new ones have been made, since most of a changed note's vectors can be used again.
    """
    with store.db.transaction() as db:
        sql = "SELECT id FROM meanings WHERE model != ? OR id NOT IN (SELECT id FROM docs)"
        db.execute(f"DELETE FROM meanings WHERE id IN ({sql})", (info.label,))
        db.execute("DELETE FROM glossary WHERE model != ?", (info.label,))


class Embedder:
    """An Embedder stores the vectors of notes, and reuses the vector of any passage whose text is unchanged."""

    def __init__(self, store: IndexStore, encoder: Encoder, tokenizer: Tokenizer, synonyms: Synonyms) -> None:
        self._db = store.db
        self._encoder = encoder
        self._tokenizer = tokenizer
        self._synonyms = synonyms
        self._model = encoder.card.label
        self._averages = Averages(encoder.card)
        self._type = passage_type(encoder.card.dimensions)
        rows = self._db.rows("SELECT id, keys FROM meanings WHERE model = ?", self._model)
        self._owners = {key: doc_id for doc_id, keys in rows for key in _split(keys)}
        self._glossary: dict[bool, set[str]] = {False: set(), True: set()}
        sql = "SELECT term, is_chinese FROM glossary WHERE model = ?"
        for term, chinese in self._db.rows(sql, self._model):
            self._glossary[chinese].add(term)

    def embed(self, doc_ids: list[int], tick: Callable[[], None]) -> None:
        """Store the vectors of these notes. `tick` is called often, and may raise to stop. What was committed stays."""
        rows: list[tuple[object, ...]] = []
        words: dict[str, str] = {}
        committed = time.monotonic()
        for doc_id in doc_ids:
            sql = "SELECT title, headings, text FROM docs JOIN texts USING (id) WHERE id = ?"
            for title, headings, text in self._db.rows(sql, doc_id):
                keys, records = self._records(_pieces(title, headings, text), tick)
                whole = f"{title}\n{text[:_TEXT_FOR_WORDS]}"
                made_with = (self._model, self._synonyms.fingerprint)
                rows.append((doc_id, *made_with, is_chinese(whole), keys, records))
                words |= self._new_words(whole)
            if time.monotonic() - committed > _COMMIT_SECONDS or doc_id == doc_ids[-1]:
                self._commit(rows, words)
                rows, words, committed = [], {}, time.monotonic()

    def _records(self, pieces: dict[Span, str], tick: Callable[[], None]) -> tuple[bytes, bytes]:
        records, keys = np.zeros(len(pieces), self._type), b""
        for place, (span, piece) in enumerate(pieces.items()):
            tick()
            piece = self._synonyms.normalise(piece)
            keys += (key := hashlib.blake2b(piece.encode(), digest_size=_KEY_BYTES).digest())
            known, chinese = self._stored(key), is_chinese(piece)
            vector = self._vector(piece, chinese) if known is None else known
            records[place] = (*span, chinese, vector["scale"], vector["values"])
        return keys, records.tobytes()

    def _stored(self, key: bytes) -> Numbers | None:
        if key not in self._owners:
            return None
        sql = "SELECT keys, passages FROM meanings WHERE id = ?"
        for keys, records in self._db.rows(sql, self._owners[key]):
            return dict(zip(_split(keys), np.frombuffer(records, self._type), strict=True)).get(key)
        return None

    def _vector(self, piece: str, chinese: bool) -> Numbers:
        """Return a passage's vector as it is stored. If it is longer than the model reads, windows are averaged."""
        parts = sentences(piece)
        sizes = np.array([max(len(self._encoder.tokenize(part)) - 2, 1) for part in parts])
        count = math.ceil(sizes.sum() / (self._encoder.card.most_tokens * _WINDOW_SHARE))
        windows = [""] * count
        for part, middle in zip(parts, (sizes.cumsum() - sizes / 2) / sizes.sum(), strict=True):
            windows[int(middle * count)] += part
        vectors = self._encoder.encode(list(filter(None, windows)), self._encoder.card.passage_prompt)
        centred = unit(vectors.mean(axis=0)) - self._averages.of_passages[int(chinese)]
        stored: Numbers = quantised(unit(centred[None]))[0]
        return stored

    def _new_words(self, text: str) -> dict[str, str]:
        """Return a note's commonest words that have no vector yet, as each stem and how it is written."""
        written = Counter(_LATIN_WORD.findall(text) + self._tokenizer.chinese_words(fold(text)))
        telling = [word for word, _ in written.most_common() if word.lower() not in stop_words()]
        found = {}
        for word in telling[:_WORDS_A_NOTE]:
            term, known = stem(word.lower()), self._glossary[not word.isascii()]
            if term not in known and len(known) < _WORDS_A_LANGUAGE:
                known.add(term)
                found[term] = word
        return found

    def _commit(self, rows: list[tuple[object, ...]], words: dict[str, str]) -> None:
        vectors = self._encoder.encode(list(words.values()), self._encoder.card.query_prompt)
        averages = self._averages.of_words[[int(not term.isascii()) for term in words]]
        pairs = zip(words, quantised(unit(vectors - averages)), strict=True)
        entries = [(self._model, term, not term.isascii(), vector.tobytes()) for term, vector in pairs]
        with self._db.transaction() as db:
            db.executemany("REPLACE INTO meanings VALUES (?, ?, ?, random(), ?, ?, ?)", rows)
            db.executemany("INSERT OR IGNORE INTO glossary VALUES (?, ?, ?, ?)", entries)


def _pieces(title: str, headings: str, text: str) -> dict[Span, str]:
    """Return the texts to embed, by span. The title stands alone, since before a passage it blurs what that says.

    A user's own file is titled by its name, so the top heading that opens it is a title too.
    """
    outline = read_headings(headings)
    opening = next((words for offset, level, words in outline[:1] if (offset, level) == (0, 1)), title)
    titles = [each for each in dict.fromkeys([title, opening]) if not _SERIAL.fullmatch(each)]
    pieces = {(0, 0): "\n".join(titles)}
    for start, end in passages(text, [offset for offset, _, _ in outline])[:_MOST_PASSAGES]:
        pieces[start, end] = text[start:end].removeprefix(f"{opening}\n")
    return {span: piece.strip() for span, piece in pieces.items() if piece.strip()}


def _split(keys: bytes) -> Iterator[bytes]:
    return (keys[start : start + _KEY_BYTES] for start in range(0, len(keys), _KEY_BYTES))
