import json
import subprocess
import sys

from kbtray.vault.schedule_owner import is_keeper
from tests.support.fake_feishu.bitable import TEXT


def use_page(synced, *steps):
    synced.fake.rate_limiter.enabled = False
    command = [sys.executable, "-m", "tests.e2e.windows.use_bitable_page", *steps]
    done = subprocess.run(command, env=synced.kb.env, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return "\n".join(json.loads(done.stdout))


def test_a_table_is_made_only_once_somebody_can_open_it(unsynced):
    note = unsynced.note()
    assert "Enter your Feishu email" in use_page(unsynced, "create_button") and not unsynced.bitable.bases
    assert "Rows: 1" in use_page(unsynced, "member=me@example.com", "create_button")
    assert unsynced.row(note) and unsynced.base.members[0]["member_id"] == "me@example.com"


def test_a_table_is_adopted_after_a_wrong_link_and_synced_from_here(unsynced):
    note = unsynced.note()
    unsynced.kb.write(".kbtray/keeper", "another")
    base = unsynced.bitable.base()
    base.table("Mine", {"Name": TEXT})
    shown = use_page(
        unsynced, "link=nonsense", "adopt_button", f"link={base.url}", "adopt_button", "keep_button"
    )
    assert "not the link" not in shown and unsynced.row(note) and is_keeper(unsynced.app.vault)
