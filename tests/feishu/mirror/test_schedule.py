"""The mirror syncs its subscriptions by itself."""

from kbtray.feishu.mirror.job_kinds import TREE
from kbtray.feishu.mirror.source import MirrorSource
from kbtray.jobs.kinds import Outcome
from tests.support.feishu_mirror import connect


def test_the_schedule_needs_its_owner_and_waits_its_interval(kb, cloud):
    connect(kb, cloud.fake)
    app, source = kb.app, MirrorSource(kb.app)
    kb.set(mirror__subscriptions=[cloud.space("库").url])
    app.vault.layout.check()
    kb.write(".kbtray/keeper", "another")
    source.tick()
    assert (app.ledger.unfinished(), source.state().detail) == ([], "Another computer keeps the schedule")
    kb.write(".kbtray/keeper", app.vault.computer)
    source.tick()
    (job,) = app.ledger.unfinished()
    app.ledger.cancel(job.key)
    source.tick()
    assert not app.ledger.unfinished()
    source.check_now()
    assert source.state().detail == "Syncing, 1 to go"
    app.ledger.settle(app.ledger.claim(TREE), Outcome("refused"))
    assert source.state().detail.startswith("Not synced: 1.")
