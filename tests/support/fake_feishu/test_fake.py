"""The fake keeps the rules that tests of the client lean on."""

import json
from contextlib import closing
from dataclasses import replace

import pytest
import requests
import websocket

from tests.support.fake_feishu import (
    SAMPLES,
    WRITE_SCOPES,
    ApiError,
    Clock,
    FakeFeishu,
    File,
    Route,
    mixed,
    wait_until,
)
from tests.support.fake_feishu.events import SERVICE_ID
from tests.support.fake_feishu.frames import CONTROL, Frame

MESSAGES = "/im/v1/messages"
PING = Frame(0, 0, SERVICE_ID, CONTROL, {"type": "ping"}).encode()


class Caller:
    def __init__(self, fake, session):
        self.fake, self.session = fake, session
        session.trust_env = False
        self.login()

    def login(self):
        credentials = {"app_id": self.fake.app_id, "app_secret": self.fake.app_secret}
        reply = self("/auth/v3/tenant_access_token/internal", credentials).json()
        self.session.headers["Authorization"] = "Bearer " + reply["tenant_access_token"]
        return reply

    def __call__(self, path="/im/v1/chats", body=None, **query):
        url = f"{self.fake.base_url}/open-apis{path}"
        return self.session.request("POST" if body else "GET", url, params=query, json=body, timeout=1)

    def code(self, *arguments, **query):
        return self(*arguments, **query).json()["code"]

    def history(self, container, **query):
        query |= {"container_id": container, "container_id_type": "chat" if "oc_" in container else "thread"}
        data = self(MESSAGES, **query).json()["data"]
        rest = data["has_more"] and self.history(container, **query | {"page_token": data["page_token"]})
        return [item["message_id"] for item in data.get("items") or []] + (rest or [])

    def socket_url(self):
        credentials = {"AppID": self.fake.app_id, "AppSecret": self.fake.app_secret}
        reply = self.session.post(f"{self.fake.base_url}/callback/ws/endpoint", json=credentials)
        return reply.json()["data"]["URL"]

    def connect(self, url=None):
        return websocket.create_connection(url or self.socket_url(), 5, http_no_proxy=["127.0.0.1"])


def answer(link, frame, code=200):
    payload = json.dumps({"code": code}).encode()
    link.send_binary(replace(frame, headers={**frame.headers, "biz_rt": "1"}, payload=payload).encode())


@pytest.fixture
def fake():
    with FakeFeishu(clock=Clock()) as fake:
        yield fake


@pytest.fixture
def call(fake):
    with requests.Session() as session:
        yield Caller(fake, session)


def test_tokens_are_reused_then_overlap_then_expire(fake, call):
    first = call.login()
    fake.clock.advance(5400)
    assert call.login() == first | {"expire": 1800}
    fake.clock.advance(1)
    assert call.login()["tenant_access_token"] != first["tenant_access_token"]
    call.session.headers["Authorization"] = "Bearer " + first["tenant_access_token"]
    assert call.code() == 0
    fake.clock.advance(1799)
    assert (call().status_code, call.code()) == (400, 99991663)


def test_scopes_and_page_sizes_are_enforced(fake, call):
    history = {"container_id_type": "chat", "container_id": fake.group().id}
    assert call.code(MESSAGES, **history, page_size=50) == 0
    assert call.code(MESSAGES, **history, page_size=51) != 0
    fake.scopes.remove("im:message.group_msg")
    assert call.code(MESSAGES, **history) == 230027
    fake.scopes.clear()
    assert call.code(MESSAGES, **history) == 99991672
    assert "im:chat:read" in call().json()["msg"]


def test_a_limit_is_per_route_and_lifts_when_its_header_says(fake, call):
    fake.routes.append(Route("slow", "GET", "/open-apis/slow", lambda fake, request: {}, limits=((2, 60),)))
    assert [call.code("/slow") for _ in range(3)] == [0, 0, 99991400]
    assert [call.code() for _ in range(51)] == [0] * 50 + [99991400]
    fake.clock.advance(20)
    assert call("/slow").headers["x-ogw-ratelimit-reset"] == "40"
    fake.clock.advance(40)
    assert call.code("/slow") == 0


def test_quota_counts_only_what_counts_and_resets(fake, call):
    call(), call(page_size=0), call.login(), call.socket_url()
    assert fake.quota.used == 1
    fake.quota.spend()
    fake.clock.advance(31 * 86400 - 1)
    call.login()
    assert (call().status_code, call.code()) == (429, 99991403)
    fake.clock.advance(1)
    assert call.code() == 0


def test_history_has_whole_seconds_and_no_thread_replies(fake, call):
    chat, second = fake.group(), int(fake.clock())
    root, later = chat.text("a", at=second + 0.1), chat.text("b", at=second + 0.9)
    reply = chat.text("c", thread=root, at=second + 5)
    assert call.history(chat.id, start_time=second) == [root.id, later.id]
    assert call.history(chat.id, start_time=second + 1) == []
    assert call.history(root.thread_id) == [root.id, reply.id]
    fake.quirks.inclusive_times = False
    assert call.history(chat.id, start_time=second) == []


def test_paging_survives_empty_pages_and_new_arrivals(fake, call):
    chat = fake.group()
    for kind, sample in SAMPLES.items():
        sample(chat, kind)
    list(mixed(chat, 100))
    expected = [each.id for each in reversed(chat.messages) if not each.is_thread_reply]
    fake.quirks.empty_pages, fake.quirks.empty_items = True, "missing"
    fake.faults.add(lambda: chat.text("meanwhile"), "list_messages", after=3)
    assert call.history(chat.id, sort_type="ByCreateTimeDesc") == expected
    assert len(fake.calls_to("list_messages")) == 2 * -(-len(expected) // 20)


def test_bundles_downloads_edits_and_recalls(fake, call):
    chat, file = fake.group(), File(data=b"words")
    bundle = chat.forward(fake.elsewhere.forward(fake.elsewhere.file(file)))
    ids = [each.id for each in (bundle, *bundle.descendants())]
    items = call(f"{MESSAGES}/{bundle.id}").json()["data"]["items"]
    assert [item.get("upper_message_id") for item in items] == [None, *ids[:2]]
    assert call(f"{MESSAGES}/{bundle.id}/resources/{file.key}", type="file").content == b"words"
    assert call.code(f"{MESSAGES}/{ids[2]}/resources/{file.key}", type="file") == 234003
    message = chat.text("old")
    message.edit("new")
    message.recall()
    [item] = call(f"{MESSAGES}/{message.id}").json()["data"]["items"]
    assert (item["updated"], item["deleted"], item["body"]["content"][0]) == (True, True, "T")


def test_a_reply_whose_answer_was_lost_is_sent_once(fake, call):
    fake.scopes |= WRITE_SCOPES
    message = fake.group().text("a")
    path, body = f"{MESSAGES}/{message.id}/reply", {"msg_type": "text", "content": '{"text":"Saved"}'}
    fake.faults.add("drop_reply")
    with pytest.raises(requests.ConnectionError):
        call(path, body | {"uuid": "u"})
    assert len(message.chat.messages) == 2
    assert call.code(path, body | {"uuid": "u"}) == 0
    assert [call.code(path, body) for _ in range(5)] == [0, 0, 0, 0, 230020]


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("expired_token", 400),
        ("throttle", 429),
        ("server_error", 500),
        ("bad_gateway", 502),
        (ApiError(1), 400),
    ],
)
def test_a_fault_passes(fake, call, fault, status):
    fake.faults.add(fault)
    assert call().status_code == status
    fake.clock.advance(1)
    call.login()
    assert call.code() == 0


@pytest.mark.parametrize("fault", ["drop", "truncate", "stall"])
def test_a_broken_connection_passes(fake, call, fault):
    fake.faults.add(fault)
    with pytest.raises(requests.RequestException):
        call()
    assert call.code() == 0


def test_random_faults_follow_their_seed(fake):
    def draw(seed):
        fake.faults.random(seed, rate=0.5)
        return [fake.faults.for_call(fake.routes[-1]) for _ in range(50)]

    assert draw(1) == draw(1) != draw(2)


def test_an_event_comes_again_until_it_is_acknowledged_in_time(fake, call):
    with closing(call.connect()) as link:
        event = fake.direct().text("你好").event
        frame = Frame.decode(link.recv())
        fake.clock.advance(4)
        answer(link, frame)
        wait_until(lambda: event.acks)
        for delay, code in [(11, 500), (300, 200)]:
            assert not event.acked
            fake.clock.advance(delay)
            answer(link, Frame.decode(link.recv()), code)
            wait_until(lambda: len(event.acks) == len(event.attempts))
        assert (event.acked, event.acks, fake.events.violations) == (True, [200, 500, 200], [])


def test_an_event_is_split_and_only_its_last_frame_is_an_answer(fake, call):
    fake.events.split = 3
    with closing(call.connect()) as link:
        event = fake.group().text("你好").event
        frames = [Frame.decode(link.recv()) for _ in range(3)]
        assert json.loads(b"".join(frame.payload for frame in frames)) == event.payload
        answer(link, frames[0])
        wait_until(lambda: fake.events.violations)
        assert not event.acked


def test_each_event_goes_to_one_connection(fake, call):
    def received(link):
        link.send_binary(PING)
        return len(list(iter(lambda: Frame.decode(link.recv()).method, CONTROL)))

    with closing(call.connect()) as first, closing(call.connect()) as second:
        chat = fake.group()
        for _ in range(20):
            chat.text("a")
        assert 0 < received(first) == 20 - received(second) < 20


def test_sockets_go_silent_drop_and_refuse_a_used_address(fake, call):
    url = call.socket_url()
    link = call.connect(url)
    fake.events.silence()
    link.send_binary(PING)
    link.ping()
    link.settimeout(0.1)
    with pytest.raises(websocket.WebSocketTimeoutException):
        link.recv_frame()
    fake.events.drop()
    with pytest.raises(websocket.WebSocketConnectionClosedException):
        link.recv()
    with pytest.raises(websocket.WebSocketBadStatusException) as refusal:
        call.connect(url)
    assert refusal.value.resp_headers["handshake-status"] == "403"
