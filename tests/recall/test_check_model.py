"""`scripts/check-model` must not pass on what kbtray can do without a model."""

import runpy
from pathlib import Path

import pytest

from kbtray import llm
from kbtray.recall.digests.template_values import TemplateValues

REPLY = "A sourdough starter should be fed twice a day with flour and water. [1]"


@pytest.fixture
def failures(app, model, capsys):
    def run():
        script = runpy.run_path(str(Path(__file__).parents[2] / "scripts/check-model"))
        has_passed = script["check"](app)
        failed = [line for line in capsys.readouterr().out.splitlines() if line.startswith("FAILED")]
        assert has_passed == (not failed)
        return failed

    return run


def test_a_working_server_passes(model, failures):
    model.replies = [REPLY * 4] * 3 + [(400, "context length exceeded"), REPLY]
    assert failures() == []


@pytest.mark.parametrize("reply", ["", (404, "no such model")])
def test_a_server_that_writes_nothing_fails_every_check(model, failures, reply):
    model.replies = [reply]
    assert len(failures()) == 6


def test_it_fails_if_kbtray_does_not_ask_the_model(model, failures, monkeypatch):
    monkeypatch.setattr(llm, "is_set_up", lambda _: False)
    monkeypatch.setattr(TemplateValues, "write", lambda *_: [])
    model.replies = [(400, "context length exceeded"), REPLY]
    assert len(failures()) == 4
