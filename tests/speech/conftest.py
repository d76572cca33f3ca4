import pytest

from tests.support.fake_speech import FakeSpeech


@pytest.fixture
def service(kb):
    with FakeSpeech() as server:
        kb.set(llm__speech_model="whisper", llm__speech_base_url=server.base_url)
        yield server


@pytest.fixture
def remote_service(kb, service, web):
    """The same service at a public address."""
    web.routes["http://speech.example/v1/audio/transcriptions"] = service.routes["/v1/audio/transcriptions"]
    kb.set(llm__speech_base_url="http://speech.example/v1")
    return service


@pytest.fixture
def add(kb, tmp_path):
    """Adds a file, and gives its note's id."""

    def add(name, data):
        (tmp_path / name).write_bytes(data)
        return kb.json("add", tmp_path / name)[0]["id"]

    return add
