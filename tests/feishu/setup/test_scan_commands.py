"""`login --scan`, `authorize` and `doctor --feishu`, as real processes."""

import pytest

from kbtray.feishu.api.addresses import grant_link_in
from tests.support.fake_feishu import ME, FakeFeishu
from tests.support.fake_feishu.blocks import text
from tests.support.feishu_inbox import saved_ids, wait_until
from tests.support.feishu_phone import secrets_of
from tests.support.qr_codes import read_drawing


@pytest.fixture
def fake():
    with FakeFeishu() as fake:
        yield fake


def test_from_a_terminal_to_ones_own_documents(phone, kb, fake, cloud, site):
    private = cloud.document("私密标题", text("私密正文"), parent=cloud.library, is_for_user=True)
    said = phone.command("login", "--scan")
    assert read_drawing(said) == phone.links[0] and "The inbox is on" in said
    assert "not heard from you yet" in kb.run("feishu", "poll", code=1).stderr

    direct = fake.direct()
    early = direct.text("守护进程启动之前")
    kb.start_daemon()
    wait_until(lambda: fake.events.connections)
    later = [direct.image(), direct.forward(fake.elsewhere.text("转发的话"))]
    wait_until(lambda: saved_ids(kb) == sorted(each.id for each in (early, *later)))

    def add_scopes_then_scan(link):
        assert fake.accounts.scan(link) == 20027
        warning = next(line for line in kb.json("doctor") if line["name"] == "feishu-documents")
        assert "authorize" in warning["detail"]
        fake.accounts.app_scopes.update(fake.accounts.requests[-1].scopes)
        fake.accounts.scan(link)

    said = phone.command("authorize", act=add_scopes_then_scan)
    fake.accounts.app_scopes.clear()
    fake.accounts.follow(grant_link_in(said, kb.app.settings.feishu))
    assert fake.accounts.app_scopes == fake.accounts.consents[0].scopes and f"as {ME.name}" in said

    (library,) = kb.json("feishu", "browse")
    (page,) = kb.json("feishu", "browse", library["url"])
    assert (library["has_children"], page["title"]) == (True, "私密标题")
    assert kb.json("feishu", "sync", library["url"], "--dry-run") == [
        {"documents": 1, "due": 1, "calls": 2, "failed": 0}
    ]
    assert kb.json("add", private.url)[0]["title"] == "私密标题"

    calls = len(fake.calls)
    report = kb.run("doctor", "--feishu").stdout
    assert [line.split(":")[0] for line in report.splitlines() if not line.startswith("ok")] == [
        "untried quota"
    ]
    assert len(fake.calls) - calls < 40 and len(direct.messages) == 3
    private_words = ["私密", "守护进程", "转发的话", ME.name, ME.open_id, *secrets_of(fake)]
    assert [word for word in private_words if word in report] == []
    assert [secret for secret in secrets_of(fake) if secret in said] == []
    assert [file for secret in secrets_of(fake) for file in kb.files_holding(secret)] == []

    kb.run("feishu", "authorize", "--forget")
    assert not kb.app.settings.feishu.as_user
    assert "untried refresh" in kb.run("doctor", "--feishu").stdout


def test_a_scan_keeps_the_groups_and_can_add_one(phone, kb, fake, chat):
    other = fake.group("读书会")
    kb.set(feishu__chats=[chat.id])
    phone.command("login", "--scan", "--chat", "读书会", "--reply")
    assert (kb.app.settings.feishu.chats, kb.app.settings.feishu.replies) == ((chat.id, other.id), True)
    assert "No group was added" in phone.command("login", "--scan", "--chat", "没有的群", code=1)
    phone.command("login", "--scan")
    assert kb.app.settings.feishu.chats == (chat.id, other.id)


def test_ignored_scopes_and_a_refusal_end_with_1(phone, kb, fake):
    before = kb.app.settings
    assert "declined" in phone.command("login", "--scan", "--reply", act=fake.accounts.refuse, code=1)
    assert kb.app.settings == before
    fake.accounts.honours_addons = False
    said = phone.command("login", "--scan", code=1)
    assert "im:message:readonly" in grant_link_in(said, kb.app.settings.feishu)
    assert "error   scopes" in kb.run("doctor", "--feishu", code=1).stdout


def test_without_a_keychain_no_code_is_shown(phone, kb, fake):
    kb.env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret  # A new app's secret could not be put there.
    assert "No system keychain" in phone.command("login", "--scan", code=1)
    assert fake.calls == []


def test_an_app_made_by_hand_for_direct_messages_needs_no_group_scope(phone, kb, fake):
    fake.scopes = {"im:message:readonly", "im:message.p2p_msg:readonly"}
    kb.run("feishu", "login", "--app-id", fake.app_id, "--me", ME.open_id, stdin=fake.app_secret)
    assert kb.app.settings.sources.feishu
