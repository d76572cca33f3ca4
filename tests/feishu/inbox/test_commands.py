import json
import os
import subprocess
import sys

import pytest

from kbtray.core.paths import own_command
from tests.support.fake_feishu import ME, WRITE_SCOPES, FakeFeishu, User
from tests.support.feishu_inbox import point_at, saved_ids
from tests.support.site import article


@pytest.fixture
def fake():
    with FakeFeishu() as fake:
        yield fake


def login(kb, fake, *options, **expected):
    return kb.run(
        "feishu", "login", "--base-url", fake.base_url, "--app-id", fake.app_id, *options, **expected
    )


def test_poll_needs_only_three_settings_and_waits_for_everything(kb, fake, chat, site):
    kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret
    kb.set(capture__trusted_hosts=["127.0.0.1"])
    for key, value in {
        "base_url": fake.base_url,
        "app_id": fake.app_id,
        "chats": json.dumps([chat.id]),
    }.items():
        kb.run("config", "set", f"feishu.{key}", value)
    chat.text(f"周末读 {site.serve('/a', article('倒排索引'))}")
    chat.image()
    assert [line["title"] for line in kb.json("feishu", "poll")] == ["周末读", "Image"]
    assert sorted(note.title for note in kb.notes(status="")) == ["Image", "倒排索引", "周末读"]
    assert len(list(kb.vault.glob("attachments/*.png"))) == 1
    assert "倒排索引" in kb.titles_found("倒排索引")
    assert kb.json("feishu", "poll", "--full") == []


def test_poll_names_what_is_wrong_and_recovers_at_once(kb, fake, chat):
    assert "not set up" in kb.run("feishu", "poll", code=1).stderr
    point_at(kb, fake, chat)
    message = chat.text("waiting")
    fake.quota.spend()
    assert "monthly Feishu API quota" in kb.run("feishu", "poll", code=1).stderr
    assert len(fake.calls_to("list_messages")) == 1
    fake.quota.limit = None
    kb.run("feishu", "poll")
    assert saved_ids(kb) == [message.id]


def test_login_from_a_script(kb, fake, chat):
    kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret
    other = fake.group("读书会")
    other.text("hi", sender=User("小红"))
    assert "--chat" in login(kb, fake, code=1).stderr
    login(kb, fake, "--chat", "读书会")
    assert (kb.app.settings.feishu.chats, kb.app.settings.feishu.user_id) == ((other.id,), "")
    assert "im:message.reactions:write_only" in login(kb, fake, "--react", code=1).stderr
    fake.scopes |= WRITE_SCOPES
    assert "--me" in login(kb, fake, "--chat", chat.id, "--since", "2026-03-01", "--react").stderr
    assert kb.app.settings.feishu.user_id == ""  # though the group has nobody else
    login(kb, fake, "--me", ME.open_id)
    feishu = kb.app.settings.feishu
    assert (feishu.user_id, feishu.since, feishu.reaction) == (ME.open_id, "2026-03-01", "DONE")
    assert kb.app.settings.sources.feishu
    fake.scopes.remove("im:message:readonly")
    assert "lacks a permission: im:message:readonly" in login(kb, fake, code=1).stderr


def test_a_wrong_secret_or_a_missing_keychain_stores_nothing(kb, fake):
    kb.env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    assert "did not accept" in login(kb, fake, stdin="wrong\n", code=1).stderr
    assert "No system keychain" in login(kb, fake, stdin=fake.app_secret, code=1).stderr
    assert (kb.app.settings.feishu.app_id, kb.files_holding(fake.app_secret)) == ("", [])


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_login_on_a_terminal_asks(kb, fake, chat):
    kb.env["KBTRAY_FEISHU_APP_SECRET"] = fake.app_secret
    other, friend = fake.group("读书会"), User("小红")
    other.text("hi", sender=friend)
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{fake.app_id}\n7\n1，2\n1\n".encode())
    command = own_command("feishu", "login", "--base-url", fake.base_url)
    done = subprocess.run(
        command, env=kb.env, stdin=terminal, capture_output=True, encoding="utf-8", check=True
    )
    os.close(keyboard)
    os.close(terminal)
    assert "im:message.group_msg" in done.stderr and "write_only" not in done.stderr
    assert (kb.app.settings.feishu.chats, kb.app.settings.feishu.user_id) == (
        (chat.id, other.id),
        friend.open_id,
    )
