"""A real daemon receives messages, and is killed meanwhile."""

import psutil
import pytest

from tests.support.fake_feishu import ME, WRITE_SCOPES, FakeFeishu
from tests.support.feishu_inbox import point_at, replies_to, saved_ids, wait_until
from tests.support.feishu_trials import storm
from tests.support.instance import wait_for
from tests.support.site import article


@pytest.mark.parametrize(
    ("count", "kills", "faults"), [(30, 1, 1), pytest.param(120, 2, 4, marks=pytest.mark.slow)]
)
def test_a_storm_of_faults_and_kills_loses_and_doubles_nothing(kb, count, kills, faults):
    with FakeFeishu() as fake:
        result = storm(kb, fake, count=count, kills=kills, seed=5)
    assert result["wanted"] > count * 5 / 6 and len(result["faults"]) >= faults
    assert not (result["lost"] or result["doubled"] or result["unwanted"] or result["unfinished"]), result
    assert fake.events.violations == []


@pytest.fixture
def fake():
    with FakeFeishu() as fake:
        yield fake


def test_a_daemon_confirms_a_link_and_answers_a_question_about_it(kb, web, fake):
    fake.scopes |= WRITE_SCOPES
    point_at(kb, fake)
    kb.set(sources__feishu=True, feishu__replies=True, feishu__user_id=ME.open_id)
    kb.start_daemon()
    wait_until(lambda: fake.events.connections)
    shared = fake.direct().text(url := web.serve("http://news.example/a", article("鸭嘴兽的习性")))
    assert wait_until(lambda: replies_to(shared)) == ["Saved: 鸭嘴兽的习性"]
    question = fake.direct().text("？鸭嘴兽")
    assert url in wait_until(lambda: replies_to(question))[0]
    kb.run("feishu", "poll", "--full")
    assert (saved_ids(kb), len(fake.direct().messages)) == ([shared.id], 4)


def test_a_daemon_hears_events_serves_poll_and_keeps_the_secret_to_itself(kb, fake, chat):
    point_at(kb, fake, chat)
    kb.set(sources__feishu=True)
    fake.faults.add("server_error", "token")
    fake.faults.add("expired_token", "list_messages")
    daemon = kb.start_daemon()
    wait_until(lambda: fake.events.connections)
    chat.text("向量数据库选型")
    wait_for(lambda: kb.titles_found("选型") == ["向量数据库选型"])
    wait_for(lambda: "calls this month" in kb.json("status")[0]["sources"]["feishu"]["detail"])
    kb.set(sources__feishu=False)
    wait_until(lambda: not fake.events.connections)
    assert kb.json("feishu", "poll") == []  # it waits for a poll that was under way
    tokens = len(fake.calls_to("token"))
    chat.text("只有轮询")
    assert [line["title"] for line in kb.json("feishu", "poll")] == ["只有轮询"]
    assert len(fake.calls_to("token")) == tokens  # the daemon's own client did it
    assert fake.app_secret not in str(psutil.Process(daemon.pid).cmdline())
    for secret in (fake.app_secret, *fake.tokens, "ticket="):
        assert kb.files_holding(secret) == []
    assert "选型" not in (kb.folders.data / "kbtray.log").read_text("utf-8")
