"""The wall clock jumps by years, and then comes back."""

import time

import pytest

from kbtray.capture.captures import Capture
from kbtray.capture.intake import save_link
from kbtray.engine.job_waiter import JobWaiter
from kbtray.jobs.ledger import Ledger
from tests.support.site import article


@pytest.mark.parametrize("jump", [10**8, -(10**8)])
def test_captures_queued_on_one_side_of_a_jump_are_finished_on_the_other(app, kb, site, monkeypatch, jump):
    real_time, offset = time.time, 0
    monkeypatch.setattr(time, "time", lambda: real_time() + offset)
    app.ledger = Ledger(kb.folders.data / "ledger.sqlite", app.events, time.time)
    for number, later in enumerate((jump, 0)):
        waiter = JobWaiter(app)
        accepted = save_link(app, Capture("cli", site.serve(f"/{number}", article(f"文章{number}"))))
        offset = later
        waiter.finish([accepted.id])
        assert app.vault.find(accepted.id).title == f"文章{number}"
    assert len(app.indexer.searcher.search("混合检索", 9, "keyword").hits) == 2
