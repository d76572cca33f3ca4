import pytest

from kbtray.text.words import Tokenizer


@pytest.fixture(scope="session")
def shared_tokenizer(warm_cache):
    return Tokenizer(warm_cache)


@pytest.fixture
def app(kb, shared_tokenizer):
    """Loading the dictionary would be most of each test's time."""
    kb.app.tokenizer = shared_tokenizer
    return kb.app
