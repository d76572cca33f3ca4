import selectors
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import suppress
from statistics import median

import pytest

from kbtray.core.errors import StorageError
from kbtray.feishu.setup import groups
from kbtray.settings.credentials import KeychainError
from tests.support.fake_feishu import ME, User
from tests.support.feishu_inbox import saved_ids, wait_until, wanted_ids
from tests.support.feishu_trials import DAY, month


def connected(inbox):
    poller = inbox.poller()
    wait_until(lambda: poller.step() and "Connected" in poller.state().detail)
    inbox.fake.clock.advance(2)
    poller.step()
    return poller


def run_for(inbox, poller, seconds):
    clock = inbox.fake.clock
    end = clock() + seconds
    while clock() < end:
        clock.advance(max(0.01, min(poller.step(), end - clock())))
        inbox.work()


def test_an_event_is_saved_once_without_a_call(inbox, kb, fake, chat):
    poller = connected(inbox)
    used = fake.quota.used
    fake.events.split, fake.events.shuffle_parts = 3, True
    fake.faults.add("duplicate_event")
    message, elsewhere = chat.text("长" * 3000), fake.group("Not an inbox").text("chatter")
    wait_until(lambda: len(message.event.acks) == 2 and elsewhere.event.acked)
    inbox.work()
    assert (saved_ids(kb), fake.quota.used) == ([message.id], used)
    assert poller.step() > 1700


def test_an_event_does_not_move_the_cursor_past_a_lost_one(inbox, kb, fake, chat):
    poller = connected(inbox)
    fake.clock.advance(60)
    fake.faults.add("lose_event")
    chat.text("lost")
    fake.clock.advance(600)
    later = chat.text("delivered")
    wait_until(lambda: later.event.acked)
    run_for(inbox, poller, 1200)
    assert saved_ids(kb) == wanted_ids(chat)
    assert poller.step() < 600  # events are not relied on until the next one comes


def test_an_event_that_cannot_be_stored_is_refused_and_comes_again(inbox, kb, fake, chat, monkeypatch):
    def full_disk(*_):
        raise StorageError("full")

    connected(inbox)
    with monkeypatch.context() as patch:
        patch.setattr(inbox.app.ledger, "add", full_disk)
        message = chat.text("keep me")
        wait_until(lambda: message.event.acks == [500])
    fake.clock.advance(15)
    wait_until(lambda: message.event.acked)
    inbox.work()
    assert saved_ids(kb) == [message.id]


@pytest.mark.parametrize("mishap", ["drop", "silence", "sleep"])
def test_a_dead_socket_is_replaced_and_the_gap_is_read(inbox, kb, fake, chat, mishap):
    fake.events.client_config["PingInterval"] = 0.2 if mishap == "silence" else 120
    poller = connected(inbox)
    first = chat.text("first")
    # With pings this quick, a slow machine may be between two connections.
    wait_until(lambda: first.event.acked or mishap == "silence")
    with fake.lock:
        fake.events.drop() if mishap == "drop" else fake.events.silence()
        missed = chat.text("missed", event=False)
    fake.clock.advance(5)
    if mishap == "sleep":
        poller.on_wake_from_sleep()
    wait_until(lambda: (poller.step(), inbox.work(), fake.events.handshakes > 1 and inbox.note(missed))[-1])
    assert saved_ids(kb) == wanted_ids(chat)


def test_a_direct_chat_is_learnt_from_its_first_event_and_then_polled(inbox, kb, fake):
    kb.set(feishu__user_id=ME.open_id)
    poller, direct = connected(inbox), fake.direct()
    direct.text("before", event=False)
    first = direct.text("hello")
    wait_until(lambda: first.event.acked)
    direct.text("missed", event=False)
    run_for(inbox, poller, 10)
    assert saved_ids(kb) == wanted_ids(direct)


def test_a_strangers_direct_message_is_no_note_and_costs_nothing(inbox, kb, fake):
    poller, own, strangers = connected(inbox), fake.direct(), fake.direct(stranger := User("路人"))
    for message in (strangers.text("spam", sender=stranger), own.text("mine")):
        wait_until(lambda message=message: message.event.acked)
    run_for(inbox, poller, 10)
    assert saved_ids(kb) == [] and "which sender is you" in poller.state().problem
    kb.set(feishu__user_id=ME.open_id)
    run_for(inbox, poller, 10)
    assert poller.state().problem == ""
    assert saved_ids(kb) == wanted_ids(own)
    assert strangers.id not in {call.query["container_id"] for call in fake.calls_to("list_messages")}
    assert stranger.open_id in [person.id for person in groups.remembered(inbox.app)[1]]
    kb.set(feishu__user_id=stranger.open_id)  # it was the user after all
    run_for(inbox, poller, 10)
    assert saved_ids(kb) == wanted_ids(own, strangers)
    assert inbox.app.settings.feishu.direct_chats == (strangers.id,)


def test_a_card_event_is_read_in_full(inbox, fake, chat):
    connected(inbox)
    card = chat.card("flat", original={"elements": [{"tag": "markdown", "content": "the whole text"}]})
    wait_until(lambda: card.event.acked)
    inbox.work()
    assert inbox.note(card).body == "the whole text"


def test_the_socket_goes_through_the_system_proxy_with_tls(inbox, fake, chat, monkeypatch, tmp_path):
    tunnels, pem, tls = [], tmp_path / "server.pem", ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True
    )
    tls.load_cert_chain(pem)
    plain_url = fake.events.fresh_url
    fake.events.fresh_url = lambda: plain_url().replace("ws:", "wss:")

    class Proxy(socketserver.StreamRequestHandler):
        def handle(self):
            tunnels.append(target := self.rfile.readline().split()[1].decode())
            while self.rfile.readline().strip():
                pass
            with socket.create_connection(("127.0.0.1", int(target.rpartition(":")[2]))) as server:
                self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                # The fake speaks no TLS, so the far end of the tunnel does. truststore serves only clients.
                with suppress(OSError), tls._ctx.wrap_socket(self.request, server_side=True) as client:
                    other = {client: server, server: client}
                    # Not select(): late in a run, a descriptor's number can be above its limit.
                    selector = selectors.PollSelector()
                    for end in other:
                        selector.register(end, selectors.EVENT_READ)
                    while data := (ready := selector.select()[0][0].fileobj).recv(65536):
                        other[ready].sendall(data)

    with socketserver.TCPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.server_address[1]}")
        connected(inbox)
        wait_until(lambda: fake.events.pings)
        message = chat.text("through the tunnel")
        wait_until(lambda: message.event.acked)
    assert len(tunnels) == 1


def test_without_the_socket_polls_are_fast_after_activity_and_slow_when_quiet(inbox, kb, chat):
    kb.set(feishu__long_connection=False)
    poller = inbox.poller()
    run_for(inbox, poller, 6 * 3600)
    poller.check_now()
    assert poller.step() > 600
    chat.text("news")
    poller.check_now()
    assert poller.step() == 10
    assert poller.state().detail == f"Polling · {inbox.fake.quota.used} of 10,000 calls this month"


def test_a_spent_quota_is_shown_not_hammered_and_caught_up_on_the_first(inbox, kb, fake, chat):
    kb.set(feishu__long_connection=False)
    fake.clock.advance(29 * DAY)
    poller, picture = inbox.poller(), chat.image()
    fake.quota.spend(fake.quota.limit - 1)  # the listing takes the last call
    run_for(inbox, poller, 60)
    chat.text("during the drought")
    calls = len(fake.calls)
    run_for(inbox, poller, 2 * DAY - 120)
    assert "monthly Feishu API quota" in poller.state().problem
    assert sum(call.route != "token" for call in fake.calls[calls:]) <= 48
    assert "not downloaded yet" in inbox.note(picture).body
    run_for(inbox, poller, 120)
    assert (poller.state().problem, saved_ids(kb)) == ("", wanted_ids(chat))
    assert inbox.note(picture).body.startswith("![](")


def test_an_outage_is_shown_only_when_it_lasts(inbox, kb, fake, chat):
    kb.set(feishu__long_connection=False)
    poller, fake.offline = inbox.poller(), True
    poller.step()
    assert not poller.state().problem
    run_for(inbox, poller, 120)
    assert "broke off" in poller.state().problem
    fake.offline, message = False, chat.text("after")
    run_for(inbox, poller, 600)
    assert not poller.state().problem and inbox.note(message)


def test_polls_that_spend_calls_and_then_fail_keep_to_the_budget(inbox, kb, fake, chat, monkeypatch):
    def full_disk(*_):
        raise StorageError("full")

    kb.set(feishu__long_connection=False, feishu__monthly_calls=1000)
    chat.text("cannot be stored")
    monkeypatch.setattr(inbox.app.ledger, "add", full_disk)
    run_for(inbox, poller := inbox.poller(), DAY)
    assert "full" in poller.state().problem and fake.quota.used < 60


def test_a_locked_keychain_is_shown_and_not_asked_again_and_again(inbox, chat, monkeypatch):
    asked = []

    def locked(name):
        asked.append(name)
        raise KeychainError("The system keychain is locked.")

    poller, message = inbox.poller(), chat.text("waiting")
    with monkeypatch.context() as patch:
        patch.delenv("KBTRAY_FEISHU_APP_SECRET")
        patch.setattr(inbox.app.credentials, "get", locked)
        run_for(inbox, poller, 500)
        wait_until(lambda: len(asked) >= 2)
    assert (poller.state().problem, len(asked)) == (
        "The system keychain is locked.",
        2,
    )  # the poll and the socket
    run_for(inbox, poller, 200)
    assert not poller.state().problem and inbox.note(message)
    wait_until(lambda: inbox.fake.events.connections)


def test_with_the_socket_a_day_costs_under_a_hundred_calls(inbox, kb, fake, chat):
    delays = month(inbox, chat, days=2, with_socket=True)
    assert fake.quota.used <= 2 * 100
    assert (saved_ids(kb), max(delays) < 1) == (wanted_ids(chat), True)


def test_without_it_a_small_budget_lasts_the_month(inbox, kb, fake, chat):
    kb.set(feishu__monthly_calls=400)
    delays = month(inbox, chat, days=30, with_socket=False, a_day=2)
    assert fake.quota.used < 400
    assert len(delays) >= len(wanted_ids(chat)) - 2 and median(delays) < 4 * 3600


def test_a_refused_long_connection_is_shown_and_logged(inbox, fake, caplog):
    def problem():
        poller.step()
        return poller.state().problem

    fake.is_other_brands_host = True
    poller = inbox.poller()
    wait_until(lambda: "belongs to Lark" in problem())
    assert "1000040351" in caplog.text
    fake.is_other_brands_host, fake.events.max_connections = False, 0
    poller.check_now()
    wait_until(lambda: "too many long connections" in problem())
    fake.events.max_connections = 50
    poller.check_now()
    wait_until(lambda: not problem())
