import pytest

from kbtray.text.words import Tokenizer
from tests.recall.fake_model import FakeModel
from tests.recall.library import capture_all


@pytest.fixture(scope="session")
def shared_tokenizer(warm_cache):
    return Tokenizer(warm_cache)


@pytest.fixture
def app(kb, shared_tokenizer):
    """Loading the dictionary would be most of each test's time."""
    kb.app.tokenizer = shared_tokenizer
    return kb.app


@pytest.fixture
def notes(app):
    return capture_all(app)


@pytest.fixture
def model(kb, monkeypatch):
    monkeypatch.setenv("KBTRAY_LLM_API_KEY", "test-key")
    kb.env["KBTRAY_LLM_API_KEY"] = "test-key"
    with FakeModel() as server:
        kb.set(llm__base_url=server.base_url, llm__model="small")
        yield server


@pytest.fixture
def remote_model(kb, model):
    """Ollama on this computer passes a model with such a name on to its own servers."""
    kb.set(llm__model="large-cloud")
    return model
