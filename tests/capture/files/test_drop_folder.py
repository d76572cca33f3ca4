import os
import sys
import time

import pytest

from kbtray.capture.files import drop_folder
from kbtray.capture.job_kinds import DROPPED_FILE
from kbtray.jobs.kinds import Outcome
from kbtray.jobs.state import StateKey
from tests.support.instance import wait_for


@pytest.fixture
def source(app, monkeypatch):
    monkeypatch.setattr(drop_folder, "_SETTLE_SECONDS", 0.1)
    source = drop_folder.DropFolder(app)
    source.start()
    wait_for(lambda: source.state().detail)
    yield source
    source.stop()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is writing")
def test_a_stalled_copy_is_waited_for(app, source):
    def queued():
        return [
            job.payload["path"].rpartition("/")[2]
            for job in app.ledger.unfinished()
            if job.kind == DROPPED_FILE.name
        ]

    folder = drop_folder.folder_of(app)
    with (folder / "slow.txt").open("wb", buffering=0) as file:
        file.write(b"the first half")
        time.sleep(0.5)
        (folder / "quick.txt").write_text("whole")
        assert wait_for(queued) == ["quick.txt"]
    wait_for(lambda: "slow.txt" in queued())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_name_in_gbk_is_read(kb, app, source):
    (drop_folder.folder_of(app) / os.fsdecode("报告.txt".encode("gbk"))).write_text("text")
    wait_for(app.ledger.unfinished)
    kb.start_daemon()
    assert wait_for(lambda: kb.notes(""))[0].title == "报告"


def test_a_folder_that_holds_the_vault_is_refused(kb, source):
    kb.set(capture__drop_folder=str(kb.home))
    assert "inside each other" in wait_for(lambda: source.state().problem)


@pytest.fixture
def scan(app, monkeypatch):
    """Looks through the folder once, as after a restart, and gives the jobs that then wait for a first try."""
    monkeypatch.setattr(drop_folder, "_SETTLE_SECONDS", 0)
    drop_folder.folder_of(app).mkdir()

    def scan():
        drop_folder.DropFolder(app)._scan(drop_folder.folder_of(app))
        return [job for job in app.ledger.unfinished() if job.kind == DROPPED_FILE.name and not job.error]

    return scan


def test_a_file_that_was_away_for_its_job_is_captured_when_it_is_back(kb, app, scan, finish):
    folder = drop_folder.folder_of(app)
    (folder / "a.txt").write_text("words")
    (job,) = scan()
    away = folder.rename(folder.with_name("away"))
    finish(job.key)
    away.rename(folder)
    assert len(scan()) == 1
    finish(job.key)
    assert ([note.title for note in kb.notes()], scan()) == (["a"], [])


def test_a_refused_file_is_tried_again_only_once_it_changes(app, scan):
    (file := drop_folder.folder_of(app) / "a.txt").write_text("more than the limit")
    (job,) = scan()
    app.ledger.settle(job, Outcome("too large"))
    assert (scan(), len(app.ledger.problems())) == ([], 1)
    file.write_text("less")
    assert len(scan()) == 1


def test_files_that_an_earlier_version_saw_stay_seen(app, scan):
    (file := drop_folder.folder_of(app).resolve() / "a.txt").write_text("words")
    app.state.set(StateKey("dropped_files", dict, {}), {str(file): f"5:{file.stat().st_mtime_ns}"})
    assert scan() == []
    file.write_text("other words")
    assert len(scan()) == 1
