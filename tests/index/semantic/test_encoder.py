"""kbtray's own runtime gives what sentence-transformers gives."""

import numpy as np
import pytest
from tokenizers import Tokenizer

from kbtray.index.semantic.calibration import calibrate
from kbtray.index.semantic.conversion import convert
from kbtray.index.semantic.encoder import Encoder
from kbtray.index.semantic.model import TOKENIZER, model_folder
from kbtray.index.semantic.records import Averages, unit
from kbtray.settings.search import DEFAULT_MODEL, FORMER_MODEL
from tests.index.semantic.make_reference_vectors import TEXTS, file_of
from tests.support.fixtures.index import downloaded

pytestmark = pytest.mark.timeout(900)  # the first run downloads the model


def cosines_with_the_reference(encoder, model):
    """All raw vectors are alike, which would hide the damage of a careless quantisation. So they are centred."""
    average = Averages(encoder.card).of_passages.mean(axis=0)
    return np.vecdot(unit(encoder.encode(TEXTS) - average), unit(np.load(file_of(model)) - average))


def test_the_default_model_gives_the_reference_vectors(semantic_index):
    encoder = Encoder(model_folder(semantic_index.app))
    assert cosines_with_the_reference(encoder, DEFAULT_MODEL).min() > 0.98


@pytest.mark.slow
def test_the_former_model_gives_the_reference_vectors(tmp_path):
    convert(downloaded(FORMER_MODEL), tmp_path, FORMER_MODEL, "any")
    assert cosines_with_the_reference(Encoder(tmp_path), FORMER_MODEL).min() > 0.97
    calibrate(tmp_path)
    assert Encoder(tmp_path).card.calibration.spread > 1.1  # So its notes need more evidence to be listed.


def test_text_is_cut_as_the_models_own_tokenizer_cuts_it(semantic_index, model_files):
    encoder = Encoder(model_folder(semantic_index.app))
    reference = Tokenizer.from_file(str(model_files / TOKENIZER))
    for text in [*TEXTS, "", "  two  spaces\r\n", "𠮷野家 Ünïcode Привет 한국어 1234567"]:
        assert encoder.tokenize(text) == reference.encode(text).ids, text
