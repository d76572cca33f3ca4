import json
import threading

import pytest
from msgspec.structs import asdict

from kbtray import llm
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.llm.daily_cap import DailyCapError
from kbtray.privacy import Destination, may_send
from kbtray.settings.llm import LlmSettings
from kbtray.vault.note import Note
from tests.support.fake_model import FakeModel

QUESTION = [{"role": "user", "content": "你好"}]


@pytest.fixture
def model(kb, monkeypatch):
    monkeypatch.setenv("KBTRAY_LLM_API_KEY", "sk-test-key")
    with FakeModel() as model:
        kb.set(llm__base_url=model.base_url, llm__model="small", llm__vision_model="seeing")
        yield model


def test_a_reply_streams_and_can_be_cancelled_while_the_server_hangs(app, model):
    model.replies, cancel = [model.hang_after("第一部分")], threading.Event()
    pieces = llm.stream(app, QUESTION, cancel=cancel)
    assert next(pieces) == "第一部分"
    threading.Timer(0.05, cancel.set).start()
    with pytest.raises(llm.CancelledError):
        next(pieces)
    assert (model.keys, model.bodies[0]["model"]) == (["sk-test-key"], "small")


def test_thoughts_are_dropped_and_a_server_need_not_stream(app, model):
    body = json.dumps({"choices": [{"message": {"content": "<think>嗯</think> 好"}}]})
    model.replies = [lambda request: request.reply(body, "application/json")]
    assert llm.complete(app, QUESTION) == "好"


def test_a_brief_rate_limit_is_waited_out_and_a_long_one_is_handed_on(app, model):
    model.replies = [(429, "", {"Retry-After": 1}), "好", (429, "", {"Retry-After": 90})]
    assert llm.complete(app, QUESTION) == "好"
    with pytest.raises(WaitError) as raised:
        llm.complete(app, QUESTION)
    assert raised.value.seconds == 90


def test_failures_are_explained_without_the_servers_words(app, model):
    for status, words, kind, advice in [
        (401, "Incorrect API key: sk-test-key", KbtrayError, "API key"),
        (400, "maximum context length is 4096 tokens", llm.TooLongError, "too long"),
        (429, "insufficient_quota", KbtrayError, "no credit"),
        (404, "no such model", KbtrayError, "the model small"),
        (503, "loading", PassingError, "busy"),
    ]:
        model.replies = [(status, words)]
        with pytest.raises(kind, match=advice) as raised:
            llm.complete(app, QUESTION)
        assert words not in str(raised.value)
    half = 'data: {"choices":[{"delta":{"content":"half"}}]}\n\n'
    for body in ("data: nonsense\n\n", 'data: {"error":"x"}\n\n', half, "data: [DONE]\n\n"):
        model.replies = [lambda request, body=body: request.reply(body, "text/event-stream")]
        with pytest.raises(PassingError):
            llm.complete(app, QUESTION)


def test_the_daily_cap_counts_only_answers(kb, app, model):
    kb.set(llm__daily_calls=2)
    model.replies = [(500, ""), "好"]
    with pytest.raises(PassingError):
        llm.complete(app, QUESTION)
    assert llm.complete(app, QUESTION) == llm.complete(app, QUESTION)
    with pytest.raises(DailyCapError):
        llm.complete(app, QUESTION)
    assert len(model.bodies) == 3


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (LlmSettings(), []),
        (LlmSettings("http://localhost:11434/v1"), ["public", "private", "own"]),
        (LlmSettings("http://localhost:11434/v1", model="big:120b-cloud"), ["public"]),
        (LlmSettings("http://192.168.1.9/v1"), ["public"]),
        (LlmSettings("https://a.example/v1", send_private=True), ["public", "private"]),
        (LlmSettings("https://a.example/v1", send_own_files=True), ["public", "own"]),
    ],
)
def test_which_notes_a_model_may_read(kb, settings, expected):
    kb.set(**{f"llm__{name}": value for name, value in asdict(settings).items()})
    head = "---\nid: 3f9a1c7e52b04d68\ncollected_at: 2026-01-01\n"
    notes = {"public": f"{head}---\n", "private": f"{head}private: true\n---\n", "own": "# Diary"}
    sent = [name for name, text in notes.items() if may_send(kb.app, Note("a.md", text), Destination.MODEL)]
    assert sent == expected
