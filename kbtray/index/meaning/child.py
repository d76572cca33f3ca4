"""The process that holds the model and the vectors. It answers questions until its input ends."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from kbtray.errors import KbtrayError
from kbtray.events import Events
from kbtray.index.meaning.client import receive, send
from kbtray.index.meaning.encoder import Encoder, installed_card
from kbtray.index.meaning.records import Answer, Question, is_chinese
from kbtray.index.meaning.space import Space
from kbtray.index.store import IndexStore
from kbtray.pipes import parent_pipes

_LETTERS_A_TOKEN = 2.3  # real words have more, and keys struck at random have fewer


def serve(model_folder: Path, index_folder: Path) -> None:
    questions, answers = parent_pipes()
    try:
        # Both mostly load outside the interpreter, and related notes need not wait for the encoder.
        loading = ThreadPoolExecutor(1).submit(Encoder, model_folder)
        space = Space(IndexStore(index_folder, Events()).db, installed_card(model_folder))
        space.refresh()
        while question := receive(questions, Question):
            space.refresh()
            if question.like_note is None:
                send(answers, _answer(question, loading.result(), space))
            else:
                send(answers, Answer(space.notes_like_note(question.like_note).tobytes()))
    except KbtrayError as error:
        send(answers, Answer(error=str(error)))


def _answer(question: Question, encoder: Encoder, space: Space) -> Answer:
    if _is_gibberish(question.text, encoder):
        return Answer()
    (vector,) = encoder.encode([question.text], encoder.card.query_prompt)
    if question.passages_of is not None:
        records = space.passages_like(vector)
        return Answer(records[np.isin(records["id"], question.passages_of)].tobytes())
    into_chinese = not is_chinese(question.text)
    words = question.words if space.has_words(chinese=into_chinese) else []
    translations = space.translations(
        encoder.encode(words, encoder.card.query_prompt), into_chinese=into_chinese
    )
    return Answer(space.notes_like(vector).tobytes(), translations)


def _is_gibberish(text: str, encoder: Encoder) -> bool:
    """The model would place pinyin initials, a hash or bare punctuation near some note all the same."""
    letters = len(re.findall(r"[^\W\d_]", text))
    return not letters or (
        text.isascii() and letters < _LETTERS_A_TOKEN * (len(encoder.tokenize(text)) - 2) - 1
    )
