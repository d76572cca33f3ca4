"""The "serve-model" child runs this module. It holds the model and the vectors, and answers the searcher."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Empty

from kbtray.core.events import Events
from kbtray.index.semantic.encoder import Encoder, installed_info
from kbtray.index.semantic.records import ModelReply, ModelRequest, is_chinese
from kbtray.index.semantic.space import Space
from kbtray.index.storage.store import IndexStore
from kbtray.processes import parent
from kbtray.text.english import is_in_dictionary

_LETTERS_A_TOKEN = 3  # Names and jargon mostly have more, and keys struck at random have fewer.


def serve(model_folder: Path, index_folder: Path, idle_seconds: float) -> None:
    """Answer questions until nothing has come for `idle_seconds`.

    A message that is only text gets no answer. It restarts that wait, and says which query is to come, if any.
    """
    # The encoder and the vectors mostly load outside the interpreter, and related notes need only the vectors.
    loading = ThreadPoolExecutor(1).submit(Encoder, model_folder)
    space = Space(IndexStore(index_folder, Events()).db, installed_info(model_folder))
    with suppress(Empty):
        while True:
            message = parent.receive(ModelRequest | str, idle_seconds)
            space.refresh()
            if isinstance(message, str):
                if message:
                    _answer(ModelRequest(message), loading.result(), space)
            elif message.like_note is None:
                parent.send(_answer(message, loading.result(), space))
            else:
                parent.send(ModelReply(space.notes_like_note(message.like_note).tobytes()))


def _answer(question: ModelRequest, encoder: Encoder, space: Space) -> ModelReply:
    if space.is_empty or _is_gibberish(question.text, encoder):
        return ModelReply()
    (vector,) = encoder.encode([question.text], encoder.card.query_prompt)
    if question.passages_of is not None:
        return ModelReply(space.passages_like(vector, question.passages_of).tobytes())
    into_chinese, translations = not is_chinese(question.text), []
    if question.words and space.has_words(chinese=into_chinese):
        words = encoder.encode(question.words, encoder.card.query_prompt)
        translations = space.translations(words, into_chinese=into_chinese)
    return ModelReply(space.notes_like(vector).tobytes(), translations, encoder.card.calibration.spread)


def _is_gibberish(text: str, encoder: Encoder) -> bool:
    """Tell pinyin initials, a hash or bare punctuation, which the model would still place near some note."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    if not (words and text.isascii()):
        return not words
    is_in_pieces = sum(map(len, words)) < _LETTERS_A_TOKEN * (len(encoder.tokenize(text)) - 2)
    return is_in_pieces and not any(len(word) > 2 and is_in_dictionary(word) for word in words)
