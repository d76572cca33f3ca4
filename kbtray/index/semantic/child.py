"""The process that holds the model and the vectors. It answers questions until its input ends."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from kbtray.core.errors import KbtrayError
from kbtray.core.events import Events
from kbtray.index.semantic.client import receive, send
from kbtray.index.semantic.encoder import Encoder, installed_card
from kbtray.index.semantic.records import ModelReply, ModelRequest, is_chinese
from kbtray.index.semantic.space import Space
from kbtray.index.storage.store import IndexStore
from kbtray.processes.pipes import parent_pipes

_LETTERS_A_TOKEN = 2.3  # real words have more, and keys struck at random have fewer


def serve(model_folder: Path, index_folder: Path) -> None:
    questions, answers = parent_pipes()
    try:
        # Both mostly load outside the interpreter, and related notes need not wait for the encoder.
        loading = ThreadPoolExecutor(1).submit(Encoder, model_folder)
        space = Space(IndexStore(index_folder, Events()).db, installed_card(model_folder))
        space.refresh()
        while question := receive(questions, ModelRequest):
            space.refresh()
            if question.like_note is None:
                send(answers, _answer(question, loading.result(), space))
            else:
                send(answers, ModelReply(space.notes_like_note(question.like_note).tobytes()))
    except KbtrayError as error:
        send(answers, ModelReply(error=str(error)))


def _answer(question: ModelRequest, encoder: Encoder, space: Space) -> ModelReply:
    if _is_gibberish(question.text, encoder):
        return ModelReply()
    (vector,) = encoder.encode([question.text], encoder.card.query_prompt)
    if question.passages_of is not None:
        records = space.passages_like(vector)
        return ModelReply(records[np.isin(records["id"], question.passages_of)].tobytes())
    into_chinese = not is_chinese(question.text)
    words = question.words if space.has_words(chinese=into_chinese) else []
    translations = space.translations(
        encoder.encode(words, encoder.card.query_prompt), into_chinese=into_chinese
    )
    return ModelReply(space.notes_like(vector).tobytes(), translations)


def _is_gibberish(text: str, encoder: Encoder) -> bool:
    """The model would place pinyin initials, a hash or bare punctuation near some note all the same."""
    letters = len(re.findall(r"[^\W\d_]", text))
    return not letters or (
        text.isascii() and letters < _LETTERS_A_TOKEN * (len(encoder.tokenize(text)) - 2) - 1
    )
