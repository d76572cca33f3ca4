"""The user's tokens: how they are stored, renewed and lost."""

import os
import socket
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from kbtray.app import App
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.engine.status import read_status
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import GET_MESSAGE, USER_INFO
from kbtray.feishu.api.grant import GrantError
from kbtray.feishu.api.refusals import RefusalError
from kbtray.feishu.mirror.job_kinds import RENEW_GRANT, queue_daily_jobs
from kbtray.feishu.setup.authorising import withdraw
from kbtray.settings.credentials import Credentials, KeychainError
from kbtray.settings.long_secret import LongSecret
from tests.support.fake_feishu import ME, ApiError
from tests.support.fake_feishu.accounts import oauth_error
from tests.support.fake_feishu.transport import cut
from tests.support.feishu_phone import secrets_of
from tests.support.feishu_refreshes import refresh_from_two_processes

DAY = 86400


@pytest.fixture
def reader(phone):
    phone.register()
    assert phone.authorise().problems == []
    return phone.client.for_documents()


def who(reader):
    return reader.call(USER_INFO)["name"]


@contextmanager
def relay_to(url):
    """Run a proxy that passes every connection on to this one server, and give its address."""

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        cut(sink)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as server:
                threading.Thread(target=pump, args=(self.request, server), daemon=True).start()
                pump(server, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads, relay.block_on_close = True, False
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}"
        finally:
            relay.shutdown()


def keychain_entries():
    return {file.name: file.read_text() for file in Path(os.environ["TEST_KEYCHAIN"]).iterdir()}


def another_process(kb, fake):
    client = client_of(App(kb.folders))
    client.clock.now, client.clock.sleep = fake.clock, fake.clock.sleep
    return client.for_documents()


def test_only_documents_are_read_as_the_user(reader, phone, fake):
    assert who(reader) == ME.name
    with pytest.raises(RefusalError):
        phone.client.call(GET_MESSAGE, message_id="om_0")
    assert fake.calls[-1].consent is None


def test_threads_and_processes_share_one_refresh(reader, kb, fake):
    readers = [reader, another_process(kb, fake)] * 4
    for _ in range(3):
        fake.clock.advance(7200)
        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(who, readers)) == {ME.name}
    assert list(fake.accounts.refreshes.values()) == [1, 1, 1]
    assert [file for secret in secrets_of(fake) for file in kb.files_holding(secret)] == []


def test_a_rejected_token_is_renewed_once(reader, kb, fake):
    other = another_process(kb, fake)
    who(other)
    fake.expire_tokens()
    assert who(reader) == who(other) == ME.name
    assert list(fake.accounts.refreshes.values()) == [1]


@pytest.mark.parametrize(
    "fault",
    [
        oauth_error("server_error", 20050, 500),
        oauth_error("busy", 20072, 503),
        ApiError(0, status=503),
        ApiError(99991400),
    ],
)
def test_a_passing_refusal_keeps_the_grant(reader, fake, fault):
    fake.clock.advance(7200)
    fake.faults.add(fault, "user_token", times=7)
    with pytest.raises(PassingError):
        who(reader)
    assert who(reader) == ME.name


def test_being_offline_keeps_the_grant(reader, fake):
    fake.clock.advance(7200)
    fake.offline = True
    with pytest.raises(PassingError):
        who(reader)
    fake.offline = False
    assert who(reader) == ME.name


@pytest.mark.parametrize("fault", ["drop_reply", "truncate", "gateway_timeout"])
def test_a_refresh_token_whose_reply_was_lost_is_not_sent_again(reader, phone, kb, fake, fault):
    fake.clock.advance(7200)
    fake.faults.add(fault, "user_token")
    for each in (reader, another_process(kb, fake), reader):
        with pytest.raises(GrantError, match="Scan again"):
            who(each)
    assert list(fake.accounts.refreshes.values()) == [1]
    phone.authorise()
    assert who(reader) == ME.name


@pytest.mark.parametrize("ending", ["a week off", "revoked", "another app", "keychain emptied"])
def test_an_ended_grant_asks_for_a_scan(reader, phone, fake, ending):
    if ending == "revoked":
        fake.accounts.revoke()
    elif ending == "another app":
        fake.accounts.honours_client_id = False
        assert "authorise it again" in phone.register().advice[0]
    else:
        fake.clock.advance(8 * DAY if ending == "a week off" else 7200)
    if ending == "keychain emptied":
        phone.client.grant.forget()
    for _ in range(2):
        with pytest.raises(GrantError, match="has ended"):
            who(reader)
    assert sum(fake.accounts.refreshes.values()) <= 1


def test_refreshing_that_is_switched_off_is_named_and_can_be_switched_on(reader, fake):
    fake.clock.advance(7200)
    fake.accounts.allows_refreshing = False
    with pytest.raises(GrantError, match="security settings"):
        who(reader)
    fake.accounts.allows_refreshing = True
    assert who(reader) == ME.name


def test_a_pair_that_a_locked_keychain_refuses_is_not_used_and_not_lost(reader, fake, monkeypatch):
    def refuse(*_):
        raise KeychainError("locked")

    fake.clock.advance(7200)
    with monkeypatch.context() as patch:
        fake.faults.add(lambda: patch.setattr(Credentials, "set", refuse), "user_token")
        for _ in range(2):
            with pytest.raises(KeychainError):
                who(reader)
    assert fake.calls[-1].route == "user_token"
    assert who(reader) == ME.name and list(fake.accounts.refreshes.values()) == [1]


def test_a_keychain_that_fails_while_tidying_up_loses_no_grant(reader, kb, fake, monkeypatch):
    def refuse(*_):
        raise KeychainError("locked")

    with monkeypatch.context() as patch:
        patch.setattr(Credentials, "delete", refuse)
        fake.clock.advance(7200)
        assert who(reader) == ME.name
    for each in (another_process(kb, fake), reader):
        fake.clock.advance(7200)
        assert who(each) == ME.name
    assert list(fake.accounts.refreshes.values()) == [1, 1, 1]


def test_a_reply_that_is_lost_behind_a_proxy_counts_as_sent(reader, fake, monkeypatch):
    fake.clock.advance(7200)
    fake.faults.add("drop_reply", "user_token")
    with relay_to(fake.base_url) as proxy:
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        for _ in range(2):
            with pytest.raises(GrantError):
                who(reader)
    assert list(fake.accounts.refreshes.values()) == [1]


def test_a_refresh_that_cannot_connect_keeps_the_grant(reader, fake, monkeypatch):
    fake.clock.advance(7200)
    with relay_to(fake.base_url) as proxy:
        pass  # Nothing listens there any more.
    with monkeypatch.context() as patch:
        patch.setenv("no_proxy", "")
        fake.faults.add(lambda: patch.setenv("http_proxy", proxy), "token")
        with pytest.raises(WaitError, match="proxy"):
            who(reader)
    assert who(reader) == ME.name


def test_a_narrower_grant_is_reported_with_its_cure(phone, fake):
    phone.register()
    fake.accounts.withheld, fake.accounts.gives_refresh_tokens = {"wiki:wiki:readonly"}, False
    (problem,) = phone.authorise().problems
    assert "permission: wiki:wiki:readonly, offline_access. " in problem and problem.endswith(
        "token_type=user"
    )
    assert who(phone.client.for_documents()) == ME.name


def test_the_daily_job_keeps_an_unused_grant_alive_and_shows_a_lost_one(reader, kb, fake):
    def run_daily_job():
        kb.app.ledger.add(RENEW_GRANT.job())
        kb.app.ledger.settle(job := kb.app.ledger.claim(RENEW_GRANT), kb.app.attempt(job))
        fake.clock.advance(DAY)

    queue_daily_jobs(kb.app)
    assert kb.app.ledger.count(RENEW_GRANT) == 1
    for _ in range(30):
        run_daily_job()
    assert who(reader) == ME.name and read_status(kb.app).problems == []
    fake.clock.advance(8 * DAY)
    run_daily_job()
    (problem,) = read_status(kb.app).problems
    assert problem.code is GrantError.code


def test_withdrawing_leaves_no_token_in_the_keychain_or_another_process(phone, kb, fake):
    phone.register()
    before = keychain_entries()
    phone.authorise()
    who(other := another_process(kb, fake))
    withdraw(kb.app)
    assert keychain_entries() == before
    kb.set(feishu__as_user=True)
    with pytest.raises(GrantError):
        who(other)


@pytest.mark.parametrize(("before", "meanwhile"), [("ask", "save"), ("save", "save"), ("skip", "skip")])
def test_copied_links_follow_the_grant_unless_the_user_has_chosen(phone, kb, before, meanwhile):
    kb.set(mirror__copied_links=before)
    phone.register()
    for _ in range(2):
        phone.authorise()
    assert kb.app.settings_file.get("mirror.copied_links") == meanwhile
    withdraw(kb.app)
    assert kb.app.settings_file.get("mirror.copied_links") == before


def test_neither_tokens_nor_the_secret_follow_a_new_address(reader, phone, kb, fake, site):
    kb.set(feishu__accounts_url=site.base)
    with pytest.raises(KbtrayError, match="was not given for"):
        phone.authorise()
    kb.set(feishu__base_url=site.base)
    with pytest.raises(GrantError):
        who(reader)
    assert site.paths == []


def test_a_long_secret_is_old_or_new_wherever_its_writer_dies(app, monkeypatch):
    class Killed(BaseException):
        pass

    def dying_after(writes, method):
        def write(*arguments):
            if not writes:
                raise Killed
            writes.pop()
            method(*arguments)

        return write

    secret, outcomes, before = LongSecret(app.credentials, "long"), set(), keychain_entries()
    for count in range(10):
        secret.set(old := "o" * 4000)
        with monkeypatch.context() as patch:
            writes = [None] * count
            for name in ("set", "delete"):
                patch.setattr(Credentials, name, dying_after(writes, getattr(Credentials, name)))
            try:
                secret.set(new := "n" * 2500)
            except Killed:
                outcomes.add(secret.get())
    assert outcomes == {old, new}
    secret.delete()
    assert keychain_entries() == before


def test_two_processes_that_are_killed_use_no_refresh_token_twice(kb):
    outcome = refresh_from_two_processes(kb, refreshes=30, seed=1)
    assert outcome.refreshes >= 30 and outcome.kills and outcome.scans
    assert (outcome.used_twice, outcome.other_errors) == (0, [])


@pytest.mark.slow
def test_the_same_for_200_refreshes_with_the_desktops_keychain(desktop, kb):
    outcome = refresh_from_two_processes(kb, refreshes=200, seed=2)
    print(outcome)
    assert outcome.refreshes >= 200 and outcome.kills and outcome.scans
    assert (outcome.used_twice, outcome.other_errors) == (0, [])
