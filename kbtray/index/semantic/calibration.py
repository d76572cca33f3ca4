"""This module measures a model on a few known texts, so that the ranking needs no constants for each model.

A model puts all the texts of a language near one another. Left so, any note in the query's language would look nearer
than the best in another. So each vector has its language's average taken away, which is called centring it.
"""

import tomllib
from pathlib import Path

import msgspec
import numpy as np

from kbtray.core.paths import RESOURCES
from kbtray.index.semantic.encoder import Encoder
from kbtray.index.semantic.model import CARD, Calibration
from kbtray.index.semantic.records import unit
from kbtray.index.storage.segments import Numbers
from kbtray.storage.atomic import write_atomic

_DEFAULT_MODELS_SPREAD = 0.2  # as a share of the cosine of an answer


def calibrate(folder: Path) -> None:
    """Measure the model in this folder, and add the results to its card."""
    encoder = Encoder(folder)
    card = encoder.card
    sample = np.array(tomllib.loads((RESOURCES / "model_sample.toml").read_text("utf-8"))["subjects"])

    def vectors_of(column: int, prompt: str) -> Numbers:
        """Return the vectors of one kind of text, by subject and then by language."""
        return encoder.encode(sample[..., column].ravel().tolist(), prompt).reshape(len(sample), 2, -1)

    words, queries = vectors_of(0, card.query_prompt), vectors_of(1, card.query_prompt)
    passages = vectors_of(2, card.passage_prompt)
    of_words, of_passages = words.mean(axis=0), passages.mean(axis=0)
    centred_words = unit(words - of_words)
    centred_passages = unit(passages - of_passages)
    answer = float(np.vecdot(unit(queries - of_passages), centred_passages).mean())
    # Each subject's word is compared with the passages on the other subjects, in its own language.
    cosines = np.vecdot(unit(words - of_passages)[:, None], centred_passages)
    unrelated = cosines[~np.eye(len(sample), dtype=bool)]
    calibration = Calibration(
        averages=np.stack([of_passages, of_words]).tobytes(),
        answer=answer,
        translation=float(np.vecdot(centred_words[:, 0], centred_words[:, 1]).mean()),
        spread=float(unrelated.std()) / answer / _DEFAULT_MODELS_SPREAD,
    )
    write_atomic(folder / CARD, msgspec.json.encode(msgspec.structs.replace(card, calibration=calibration)))
