"""A large vault that is searchable by meaning, without the hours that embedding all of it would take."""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.search_quality import install_model
from kbtray.app import App
from kbtray.index.semantic.embedding import Embedder, waiting_notes
from kbtray.index.semantic.encoder import Encoder
from kbtray.index.semantic.model import model_folder
from kbtray.index.semantic.records import passage_type


def give_vectors(app: App, models: Path, embedded: int, model: str | None = None) -> None:
    """So many notes get vectors of their own, and the others copies: the time depends only on how many there are."""
    install_model(app.folders.data.parent, model, models)
    indexer, encoder = app.indexer, Encoder(model_folder(app))
    db, kind = indexer.store.db, passage_type(encoder.card.dimensions)
    real = f"FROM meanings WHERE model = '{encoder.card.label}' AND keys != x''"  # empty keys mark the copies
    missing = max(embedded - db.value(f"SELECT count(*) {real}"), 0)
    embedder = Embedder(indexer.store, encoder, app.tokenizer, indexer.lexicon.synonyms)
    waiting = partial(waiting_notes, indexer.store, encoder.card, indexer.lexicon.synonyms)
    embedder.embed(waiting(missing), lambda *_: None)
    rows = db.rows(f"SELECT model, synonyms, passages {real}")
    with db.transaction() as connection:
        for number, doc_id in enumerate(waiting(indexer.store.count())):
            fingerprint, synonyms, passages = rows[number % len(rows)]
            records = np.frombuffer(passages, kind).copy()
            records["start"], records["end"] = 0, np.minimum(records["end"], 100)
            sql = "REPLACE INTO meanings VALUES (?, ?, ?, random(), 1, x'', ?)"
            connection.execute(sql, (doc_id, fingerprint, synonyms, records.tobytes()))
    print(
        f"{len(rows):,} notes are really embedded, and the others hold copies of their vectors.", flush=True
    )
