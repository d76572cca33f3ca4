import json
import subprocess
import sys

from kbtray.vault.schedule_owner import is_keeper
from tests.support.fake_feishu.bitable import TEXT


def use_page(library, *steps):
    library.fake.rate_limiter.enabled = False
    command = [sys.executable, "-m", "tests.feishu.bitable.use_page", *steps]
    done = subprocess.run(command, env=library.kb.env, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return "\n".join(json.loads(done.stdout))


def test_a_table_is_made_only_once_somebody_can_open_it(bare):
    note = bare.note()
    assert "Enter your Feishu email" in use_page(bare, "create_button") and not bare.bitable.bases
    assert "Rows: 1" in use_page(bare, "member=me@example.com", "create_button")
    assert bare.row(note) and bare.base.members[0]["member_id"] == "me@example.com"


def test_a_table_is_adopted_after_a_wrong_link_and_synced_from_here(bare):
    note = bare.note()
    bare.kb.write(".kbtray/keeper", "another")
    base = bare.bitable.base()
    base.table("Mine", {"Name": TEXT})
    shown = use_page(bare, "link=nonsense", "adopt_button", f"link={base.url}", "adopt_button", "keep_button")
    assert "not the link" not in shown and bare.row(note) and is_keeper(bare.app.vault)
