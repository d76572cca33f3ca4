"""Real processes, in real time."""

import pytest

from tests.support.fake_feishu import FakeFeishu
from tests.support.fake_feishu.blocks import text
from tests.support.feishu_mirror import connect
from tests.support.instance import wait_for


@pytest.fixture
def fake(kb):
    with FakeFeishu() as fake:
        connect(kb, fake)
        yield fake


def test_a_sync_survives_being_killed_and_is_searchable(kb, cloud, fake):
    space = cloud.space("库")
    for number in range(16):
        cloud.document(f"文{number}", text(f"marker{number}"), parent=space)
    process = kb.start("feishu", "sync", space.url)
    wait_for(lambda: len(kb.notes()) >= 3)
    process.kill()
    process.wait()
    assert len(kb.notes()) < 16
    kb.run("feishu", "sync", space.url)
    assert sorted(note.body for note in kb.notes()) == sorted(f"marker{number}" for number in range(16))
    kb.run("feishu", "verify", "--sample", 2)
    assert kb.titles_found("marker1")[0] == "文1"
    assert not kb.files_holding(fake.app_secret)


def test_a_daemon_syncs_subscriptions_and_does_a_command_s_calls(kb, cloud, fake):
    subscribed, asked = cloud.document("订", text("一")), cloud.document("问", text("二"))
    kb.set(mirror__subscriptions=[subscribed.url], sources__mirror=True)
    kb.start_daemon()
    wait_for(kb.notes)
    kb.run("feishu", "sync", asked.url)
    assert sorted(note.body for note in kb.notes()) == ["一", "二"]
    kb.run("feishu", "verify")
    assert len(fake.calls_to("token")) == 1
    assert kb.json("status")[0]["sources"]["mirror"]["detail"].startswith("Documents: 1, synced")
