from types import SimpleNamespace

import pytest

from kbtray.capture import source as base_source
from kbtray.feishu.api.client import client_of
from kbtray.feishu.bitable import source as source_module
from kbtray.feishu.bitable.job_kinds import SYNC


@pytest.fixture
def source(synced, monkeypatch):
    monkeypatch.setattr(source_module, "time", SimpleNamespace(time=synced.fake.clock))
    monkeypatch.setattr(base_source, "time", SimpleNamespace(time=synced.fake.clock))
    return source_module.BitableSource(synced.app)


def syncs_in(synced, source, minutes, before_each=lambda: None):
    app, count = synced.app, 0
    for _ in range(minutes):
        source.tick()
        if job := app.ledger.claim(SYNC):
            before_each()
            app.ledger.settle(job, app.attempt(job))
            count += 1
        synced.fake.clock.advance(60)
    return count


def test_without_a_quota_it_syncs_every_few_minutes(synced, source):
    synced.kb.set(feishu__monthly_calls=0)
    assert syncs_in(synced, source, 30) == 6


@pytest.mark.parametrize("is_busy", [False, True])
def test_a_day_costs_a_share_of_the_budget(synced, source, is_busy):
    budget = client_of(synced.app).budget
    before = budget.used
    assert syncs_in(synced, source, 24 * 60, lambda: is_busy and synced.table.add({})) > 24
    assert (budget.used - before) * 31 < 0.45 * budget.limit


def test_only_the_owner_keeps_the_schedule(synced, source):
    synced.kb.write(".kbtray/keeper", "another")
    assert syncs_in(synced, source, 30) == 0
    assert "Another computer" in source.state().detail


def test_a_failed_sync_is_tried_at_the_next_turn(synced, source):
    note = synced.note()
    synced.base.shared = False
    syncs_in(synced, source, 1)
    assert "not shared" in synced.app.ledger.problems()[0].error
    synced.base.shared = True
    syncs_in(synced, source, 20)
    assert synced.row_ids(note) and not synced.app.ledger.problems()
