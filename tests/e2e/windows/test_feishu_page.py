"""The settings page is used with real keys, and with the desktop's real keychain."""

import sys

import pytest

from tests.support import screen
from tests.support.fake_feishu import ME, FakeFeishu
from tests.support.feishu_inbox import saved_ids
from tests.support.instance import wait_for
from tests.support.qr_codes import read_window

PAGE = "kbtray feishu"
BY_HAND = "Set up by hand, if your company does not allow the scan"


@pytest.mark.skipif(sys.platform != "linux", reason="needs X11")
def test_from_nothing_to_a_working_inbox_by_hand(kb, show):
    with FakeFeishu() as fake:
        chat, _ = fake.group(), fake.group("保密", restricted=True)
        message = chat.text("hello")
        kb.set(feishu__base_url=fake.base_url)
        page = show("feishu")
        assert page.field(PAGE, "App ID") is None
        page.use(PAGE, BY_HAND, "space")
        page.use(PAGE, "App ID", text=fake.app_id)
        for secret, outcome in [("wrong", "did not accept"), (fake.app_secret, "accepted")]:
            page.use(PAGE, "App Secret", "Return", text=secret)
            page.await_text(PAGE, outcome)
        assert page.field(PAGE, "App Secret")["text"] == ""
        page.use(PAGE, "List the groups", "space")
        page.await_text(PAGE, "Tick the groups")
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
        assert page.field(PAGE, "App ID") is None
        page.use(PAGE, BY_HAND, "space")
        page.use(PAGE, "Copy the permissions", "space")
        assert {"im:chat:read", "im:message:readonly", "docx:document:readonly"} < set(screen.paste().split())
        page.use(PAGE, "App ID", "Tab", text=fake.app_id)
        for secret, outcome, focus in [
            ("wrong", "did not accept", "App Secret"),
            (fake.app_secret, "accepted", "Connect and test"),
        ]:
            page.use(PAGE, "App Secret", "Tab", text=secret)
            before = page.place(PAGE)
            screen.press("space")
            page.await_text(PAGE, outcome)
            assert page.place(PAGE) == before | {"focus": focus}


@pytest.mark.skipif(sys.platform != "linux", reason="needs X11")
def test_each_way_that_a_scan_can_end_is_shown_with_what_to_do(kb, show):
    def code_after(earlier=None):
        return wait_for(lambda: (link := read_window(screen.window(PAGE))) != earlier and link)

    with FakeFeishu() as fake:
        fake.accounts.honours_addons = False
        kb.set(feishu__base_url=fake.base_url)
        page = show("feishu")
        assert fake.calls == []
        page.use(PAGE, "Connect with a scan", "space")
        cancelled = code_after()
        page.use(PAGE, "Cancel", "space")
        page.use(PAGE, "Connect with a scan", "space")
        fake.accounts.refuse(expired := code_after(cancelled), "expired_token")
        fake.accounts.refuse(code_after(expired))
        page.await_text(PAGE, "declined")
        assert read_window(screen.window(PAGE)) is None

        page.use(PAGE, "Connect with a scan", "space")
        fake.accounts.scan(code_after())
        page.await_text(PAGE, "lacks a permission: im:message:readonly")
        assert "Add the permissions…" in page.buttons(PAGE)
        fake.scopes.add("im:message:readonly")
        page.use(PAGE, "Check the permissions", "space")
        page.await_text(PAGE, "has what it needs")
        page.use(PAGE, "Have the bot say what it saved", "space")
        page.await_text(PAGE, "lacks a permission: im:message:send_as_bot")
