"""The settings page is used with real keys."""

import pytest

from kbtray.vault.schedule_owner import is_scheduled_elsewhere
from tests.support import screen
from tests.support.fake_feishu.bitable import TEXT
from tests.support.instance import wait_for

PAGE = "kbtray bitable"


@pytest.fixture(autouse=True)
def no_rate_limits(fake):
    """The page sleeps in real time, which the fake's clock would never notice."""
    fake.rate_limiter.enabled = False


def test_a_table_is_made_only_once_somebody_can_open_it(unsynced, show):
    note = unsynced.note()
    page = show("bitable")
    page.use(PAGE, "Make a table", "space")
    page.await_text(PAGE, "Enter your Feishu email")
    assert not unsynced.bitable.bases
    page.use(PAGE, "Share with", text="me@example.com")
    page.use(PAGE, "Make a table", "space")
    page.await_text(PAGE, "Rows: 1")
    assert unsynced.row(note) and unsynced.base.members[0]["member_id"] == "me@example.com"


def test_a_table_is_adopted_after_a_wrong_link_and_synced_from_here(unsynced, show):
    note = unsynced.note()
    unsynced.kb.write(".kbtray/keeper", "another")
    base = unsynced.bitable.base()
    base.table("Mine", {"Name": TEXT})
    page = show("bitable")
    page.use(PAGE, "Table", text="nonsense")
    page.use(PAGE, "Use this table", "space")
    page.await_text(PAGE, "not the link")
    assert page.place(PAGE)["focus"] == "Table"
    page.use(PAGE, "Table", text=base.url)
    page.use(PAGE, "Use this table", "space")
    page.use(PAGE, "Sync from this computer", "space")
    wait_for(lambda: not is_scheduled_elsewhere(unsynced.app.vault) and unsynced.row_ids(note))
    assert unsynced.row(note) and not any("not the link" in label for label in page.labels(PAGE))
    screen.press("Tab")  # The button that had the focus has gone, and the keyboard still works.
    assert page.place(PAGE)["focus"] not in ("", "Sync from this computer")
