"""A lane's child stands by, or is stopped or killed in the middle of a job, and then the log must say so."""

import psutil
import pytest

from kbtray.core.events import Events
from kbtray.jobs import workers
from kbtray.jobs.kinds import Job, Lane
from kbtray.jobs.workers import ChildWorker
from kbtray.processes import child
from tests.processes.test_child import command
from tests.support.instance import wait_for


@pytest.fixture
def outcomes():
    return []


@pytest.fixture
def worker(monkeypatch, outcomes):
    monkeypatch.setattr(child, "own_command", lambda *_: command("child", "ignore_jobs"))
    worker = ChildWorker(Lane.FRESH, Events(), lambda _, outcome: outcomes.append(outcome))
    yield worker
    worker.stop()


def test_a_job_that_passes_its_time_limit_is_failed_and_logged(worker, outcomes, caplog):
    worker.submit(Job("page", "a"), 0.01)
    wait_for(lambda: worker.tend() is None and outcomes)
    assert [(outcome.may_pass, "took too long" in outcome.error) for outcome in outcomes] == [(False, True)]
    assert caplog.messages == ["A page job passed its time limit"]


def test_a_crash_is_logged_and_its_job_may_pass(worker, outcomes, caplog):
    before = set(psutil.Process().children())
    worker.submit(Job("page", "a"), None)
    (process,) = set(psutil.Process().children()) - before
    process.kill()
    assert [outcome.may_pass for outcome in wait_for(lambda: outcomes)] == [True]
    assert "The fresh child crashed with exit code" in caplog.text


def test_stopping_puts_the_job_back_and_is_no_fault(worker, outcomes, caplog):
    worker.submit(Job("page", "a"), None)
    worker.stop()
    assert [(outcome.error, outcome.wait) for outcome in wait_for(lambda: outcomes)] == [("", 0)]
    assert caplog.text == ""


def test_an_idle_child_stands_by_for_its_time_unless_it_has_grown_large(worker, monkeypatch):
    monkeypatch.setitem(workers._IDLE_SECONDS, Lane.FRESH, 0)
    worker.stand_by(600)
    assert 500 < worker.tend() <= 600
    worker.stand_by(0)
    assert worker.tend() is None
    worker.stand_by(600)
    monkeypatch.setattr(workers, "_LARGEST_STANDING_BY", 0)
    assert worker.tend() is None
