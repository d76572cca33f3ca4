import sys

import psutil
import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.capture.job_kinds import PAGE
from kbtray.engine import dispatcher as dispatching
from kbtray.engine.dispatcher import Dispatcher
from kbtray.jobs.kinds import Lane
from kbtray.processes import ipc
from tests.support.instance import wait_for
from tests.support.site import article


def test_a_worker_that_dies_fails_its_job_and_the_next_capture_gets_a_new_one(kb, site):
    daemon = psutil.Process(kb.start_daemon().pid)
    adding = kb.start("add", site.handle("/hang", lambda _: site.closing.wait()))
    wait_for(lambda: site.requests)
    (worker,) = [child for child in daemon.children() if child.cmdline()[-1:] == ["fresh"]]
    worker.kill()
    assert adding.wait() == 1
    assert "stopped unexpectedly" in kb.notes("failed")[0].get("error")
    assert kb.json("add", site.serve("/", article("标题")))[0]["status"] == "ok"

    children = daemon.children()
    daemon.kill()
    wait_for(
        lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children)
    )


def run_until_tried(app, kind, key, lane):
    dispatcher = Dispatcher(app, {kind: lane})

    def is_tried():
        dispatcher.step(most_seconds=0.05)
        return all(job.error for job in app.ledger.about([key]) if job.kind == kind.name)

    try:
        wait_for(is_tried)
    finally:
        dispatcher.stop()


@pytest.mark.logs_errors("Marking a note failed")
def test_a_fault_in_noting_a_failure_does_not_stop_the_engine(app, site, monkeypatch):
    monkeypatch.setattr(dispatching, "mark_failed", lambda *_: 1 / 0)
    run_until_tried(app, PAGE, save_link(app, Capture("cli", f"{site.base}/missing")).id, Lane.ENGINE)
    assert app.ledger.counts() == {"failed": 1}


def test_a_worker_that_cannot_start_is_a_passing_fault(app, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    app.ledger.add(PAGE.job("a"))
    run_until_tried(app, PAGE, "a", Lane.FRESH)
    assert app.ledger.counts() == {"retrying": 1}


def test_bytes_that_are_not_utf8_reach_the_worker(app, kb, site, monkeypatch):
    monkeypatch.setenv("KBTRAY_HOME", str(kb.home))
    accepted = save_link(app, Capture("cli", site.serve("/", article("标题")), remark="a\udcff"))
    run_until_tried(app, PAGE, accepted.id, Lane.FRESH)
    assert [(note.title, note.status) for note in kb.notes()] == [("标题", "")]


def test_a_server_that_cannot_write_its_address_starts_and_answers_once_it_can(tmp_path):
    (card := tmp_path / "engine.address").mkdir()
    server = ipc.Server(tmp_path, ipc.ENGINE, {"ping": lambda: None})
    card.rmdir()
    wait_for(lambda: ipc.notify(tmp_path, ipc.ENGINE, "ping"))
    server.close()
