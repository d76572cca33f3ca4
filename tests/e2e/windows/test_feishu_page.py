"""The settings page is used with real keys, and with the desktop's real keychain."""

import sys

import pytest

from tests.support import screen
from tests.support.fake_feishu import ME, FakeFeishu
from tests.support.feishu_inbox import saved_ids
from tests.support.instance import wait_for

PAGE = "kbtray feishu"


@pytest.mark.skipif(sys.platform != "linux", reason="needs X11")
def test_from_nothing_to_a_working_inbox(kb, show):
    with FakeFeishu() as fake:
        chat, _ = fake.group(), fake.group("保密", restricted=True)
        message = chat.text("hello")
        kb.set(feishu__base_url=fake.base_url)
        page = show("feishu")
        page.use(PAGE, "App ID", text=fake.app_id)
        for secret, outcome in [("wrong", "did not accept"), (fake.app_secret, "Tick the groups")]:
            page.use(PAGE, "App Secret", "Return", text=secret)
            page.await_text(PAGE, outcome)
        assert page.field(PAGE, "App Secret")["text"] == ""
        for row, outcome in [(1, "restricted mode"), (1, "Tick"), (0, "can read")]:
            page.select_row(PAGE, "Groups", row)
            page.use(PAGE, "Groups", "space")
            page.await_text(PAGE, outcome)
        wait_for(lambda: page.choice(PAGE, "Your account")["count"] > 1)
        assert page.choice(PAGE, "Your account")["text"] == "Not chosen"
        page.use(PAGE, "Your account", "Down")
        settings = kb.app.settings
        assert (settings.feishu.chats, settings.feishu.user_id) == ((chat.id,), ME.open_id)
        assert settings.sources.feishu
        kb.run("feishu", "poll")
        assert (saved_ids(kb), kb.files_holding(fake.app_secret)) == ([message.id], [])


@pytest.mark.skipif(sys.platform != "linux", reason="needs X11")
def test_connecting_leaves_the_page_where_it_is_and_goes_to_a_refused_secret(kb, show):
    with FakeFeishu() as fake:
        fake.group()
        kb.set(feishu__base_url=fake.base_url)
        page = show("feishu")
        page.use(PAGE, "Copy the permissions", "space")
        assert screen.paste().split()[:2] == ["im:chat:read", "im:message:readonly"]
        page.use(PAGE, "App ID", "Tab", text=fake.app_id)
        for secret, outcome, focus in [
            ("wrong", "did not accept", "App Secret"),
            (fake.app_secret, "Tick the groups", "Connect and test"),
        ]:
            page.use(PAGE, "App Secret", "Tab", text=secret)
            before = page.place(PAGE)
            screen.press("space")
            page.await_text(PAGE, outcome)
            assert page.place(PAGE) == before | {"focus": focus}
