"""Real processes sync the table, and are killed meanwhile."""

import pytest

from kbtray.feishu.bitable.connect import connect
from kbtray.feishu.bitable.job_kinds import ConnectOrder
from tests.support.instance import wait_for


@pytest.fixture(autouse=True)
def no_rate_limits(fake):
    """Other processes sleep in real time, which the fake's clock would never notice."""
    fake.rate_limiter.enabled = False


def test_the_daemon_syncs_by_itself(unsynced):
    connect(unsynced.app, "", ConnectOrder(is_new=True))
    note = unsynced.note()
    unsynced.kb.start_daemon()
    wait_for(lambda: unsynced.row_ids(note))
    wait_for(lambda: "Rows: 1" in unsynced.kb.json("status")[0]["sources"]["bitable"]["detail"], interval=0.3)


@pytest.mark.parametrize("route", ["update_records", "create_records"])
def test_a_sync_killed_in_mid_write_is_finished_by_the_next(synced, route):
    old = synced.note(remark="first")
    synced.sync()
    synced.edit(old, remark="ui")
    synced.edit_row(old, Remark="phone")
    new = synced.note()
    synced.fake.faults.add(lambda: process.kill(), route)
    process = synced.kb.start("feishu", "bitable")
    assert process.wait()
    synced.kb.run("feishu", "bitable")
    assert synced.row(old)["Remark"] == synced.read(old).get("remark") == "ui\nphone"
    assert synced.row(new) and len(synced.table.rows()) == 2
