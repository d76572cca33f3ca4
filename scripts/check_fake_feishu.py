"""Drive the tests' fake Feishu with the official SDK, and compare kbtray's frames with the SDK's.

    uv run --no-sync --with lark-oapi python -m scripts.check_fake_feishu

The SDK builds every address from `domain`, except the socket's, which the fake hands it, and those for
registration, which are given to it here. An audit hook refuses any other host all the same.
"""

import asyncio
import json
import os
import sys
import tempfile
import threading
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import lark_oapi as lark
from lark_oapi.api.im import v1 as im
from lark_oapi.channel.bot_identity import fetch_bot_identity
from lark_oapi.scene.registration.errors import AppAccessDeniedError, AppExpiredError, RegisterAppError
from lark_oapi.ws.client import _new_ping_frame
from lark_oapi.ws.pb import pbbp2_pb2

from kbtray.app import App
from kbtray.core.paths import Folders
from kbtray.feishu.inbox.frames import Frame
from kbtray.feishu.setup.registration import Registration
from tests.support.fake_feishu import (
    ME,
    READ_SCOPES,
    SAMPLES,
    WRITE_SCOPES,
    Clock,
    FakeFeishu,
    File,
    User,
    wait_until,
)
from tests.support.fake_feishu.accounts import addons_in


def stay_on_loopback(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        if host != "127.0.0.1":
            raise RuntimeError(f"refused to reach {host}")


def check(name, actual, expected):
    if actual != expected:
        sys.exit(f"FAILED {name}: got {actual!r}, expected {expected!r}")
    print("ok", name)


def build(model, **fields):
    builder = model.builder()
    for name, value in fields.items():
        getattr(builder, name)(value)
    return builder.build()


def check_reading(fake, api):
    chat = fake.group()
    chats = api.chat.list(build(im.ListChatRequest))
    check("token and chat list", [item.chat_id for item in chats.data.items], [chat.id])

    for kind, sample in SAMPLES.items():
        sample(chat, kind)
    expected = [
        (each.id, "{}" if "list_messages" in each.unsupported_in else each.content)
        for each in chat.messages
        if not each.is_thread_reply
    ]
    query = {"container_id_type": "chat", "container_id": chat.id, "page_size": 5}
    fake.faults.add("empty_page", "list_messages", after=1)
    pages = [api.message.list(build(im.ListMessageRequest, **query)).data]
    while pages[-1].has_more:
        request = build(im.ListMessageRequest, **query, page_token=pages[-1].page_token)
        pages.append(api.message.list(request).data)
    listed = [(item.message_id, item.body.content) for page in pages for item in page.items]
    check(f"paging: {len(listed)} messages on {len(pages)} pages", listed, expected)
    check("one token serves every call", len(fake.calls_to("token")), 1)

    bundle = chat.forward(fake.elsewhere.text("inside"))
    items = api.message.get(build(im.GetMessageRequest, message_id=bundle.id)).data.items
    check("forwarded bundle", [item.upper_message_id for item in items], [None, bundle.id])

    file = File("报告.pdf", bytes(range(256)) * 1000)
    for name, message, outcome in [("download", chat.file(file), file.data), ("wrong key", bundle, 234003)]:
        request = build(im.GetMessageResourceRequest, message_id=message.id, file_key=file.key, type="file")
        reply = api.message_resource.get(request)
        check(name, reply.code or reply.file.read(), outcome)


def check_writing(fake, api):
    chat = fake.group()
    message, saved = chat.text("a"), {"msg_type": "text", "content": '{"text":"Saved"}'}
    body = build(im.CreateMessageReactionRequestBody, reaction_type=build(im.Emoji, emoji_type="DONE"))
    api.message_reaction.create(
        build(im.CreateMessageReactionRequest, message_id=message.id, request_body=body)
    )
    check("reaction", message.reactions, ["DONE"])
    body = build(im.ReplyMessageRequestBody, **saved)
    reply = api.message.reply(build(im.ReplyMessageRequest, message_id=message.id, request_body=body))
    check("reply", (reply.data.parent_id, reply.data.sender.id), (message.id, fake.app_id))
    body = build(im.CreateMessageRequestBody, receive_id=chat.id, **saved)
    reply = api.message.create(build(im.CreateMessageRequest, receive_id_type="chat_id", request_body=body))
    check("send", reply.data.message_id, chat.messages[-1].id)


def check_events(fake):
    received, recalled = [], []

    def receive(data):
        received.append(data.event)
        if "fail" in data.event.message.content and len(received) == 3:
            raise RuntimeError("a handler that fails once")

    handler = (
        lark.EventDispatcherHandler.builder("", "")
        .register_p2_im_message_receive_v1(receive)
        .register_p2_im_message_recalled_v1(lambda data: recalled.append(data.event.message_id))
        .build()
    )
    fake.events.client_config |= {"PingInterval": 1, "ReconnectInterval": 1, "ReconnectNonce": 0}
    client = lark.ws.Client(fake.app_id, fake.app_secret, lark.LogLevel.CRITICAL, handler, fake.base_url)
    # The SDK's client cannot be stopped.
    threading.Thread(target=client.start, daemon=True).start()
    wait_until(lambda: fake.events.pings)
    fake.events.client_config["ReconnectCount"] = 7
    wait_until(lambda: client._reconnect_count == 7)
    print("ok ping, and a pong with new settings")

    chat, friend = fake.group(), User("小红")
    message = chat.text("@_user_1 你好", mentions=[friend])
    wait_until(lambda: message.event.acked)
    event = received[-1]
    people = event.sender.sender_id.open_id, event.message.mentions[0].id.open_id
    check("event and ack", (event.message.message_id, *people), (message.id, ME.open_id, friend.open_id))

    fake.events.split, fake.events.shuffle_parts = 4, True
    long = chat.text("长" * 5000)
    wait_until(lambda: long.event.acked)
    check("split event", json.loads(received[-1].message.content), {"text": "长" * 5000})

    failing = chat.text("fail")
    wait_until(lambda: failing.event.acks)
    fake.clock.advance(15)
    wait_until(lambda: failing.event.acked)
    check("redelivery", failing.event.acks, [500, 200])

    fake.events.drop()
    wait_until(lambda: fake.events.connections)
    message.recall()
    check("reconnection and recall", wait_until(lambda: recalled), [message.id])
    check("every frame of the SDK is accepted", fake.events.violations, [])


def check_registration():
    """The SDK makes an app on the fake, as a user of Lark. Its link is then compared with kbtray's."""
    with FakeFeishu() as fake, FakeFeishu(seed=1) as of_lark, tempfile.TemporaryDirectory() as home:
        of_lark.brand, fake.accounts.lark, fake.accounts.slow_downs = "lark", of_lark, 1
        context = App(Folders.under(Path(home)))
        context.settings_file.set({"feishu.base_url": fake.base_url, "feishu.app_id": "cli_earlier"})
        ours = Registration(context, with_documents=True).link_for(fake.base_url)
        ours, links, statuses = dict(parse_qsl(urlsplit(ours).query)), [], []

        def on_status(news):
            statuses.append(news["status"])
            if news["status"] == "polling":
                fake.accounts.scan(links[0]["url"])

        hosts = {"domain": fake.base_url, "lark_domain": of_lark.base_url}
        app = lark.register_app(
            links.append, on_status, addons=addons_in(ours), app_id="cli_earlier", **hosts
        )
        check(
            "slowing down, waiting and moving to Lark", statuses, ["slow_down", "polling", "domain_switched"]
        )
        made = app["client_id"], app["client_secret"], app["user_info"]["open_id"]
        check("registration", made, (of_lark.app_id, of_lark.app_secret, ME.open_id))
        check("the fake reads the SDK's addons", of_lark.scopes, set(addons_in(ours)["scopes"]["tenant"]))
        theirs = dict(parse_qsl(urlsplit(links[0]["url"]).query))
        names = ("from", "tp", "clientID", "addons")
        check(
            "kbtray's link, byte for byte", [ours[name] for name in names], [theirs[name] for name in names]
        )
        for error, raised in [("access_denied", AppAccessDeniedError), ("expired_token", AppExpiredError)]:
            try:
                lark.register_app(lambda code, error=error: fake.accounts.refuse(code["url"], error), **hosts)
            except RegisterAppError as refusal:
                check(error, type(refusal), raised)
            else:
                check(error, "an app", raised)


def check_frames():
    """kbtray's own codec against the SDK's protobuf class."""
    theirs = pbbp2_pb2.Frame(
        SeqID=2**40, LogID=2**64 - 1, service=33554678, method=1, payload="你好".encode() * 99
    )
    theirs.payload_encoding, theirs.payload_type, theirs.LogIDNew = "json", "", "log"
    headers = {"type": "event", "message_id": "m", "sum": "1", "seq": "0"}
    for key, value in headers.items():
        theirs.headers.add(key=key, value=value)
    ours = Frame.decode(theirs.SerializeToString())
    read = ours.seq_id, ours.log_id, ours.service, ours.method, ours.headers, ours.payload
    check("kbtray reads the SDK's frame", read, (2**40, 2**64 - 1, 33554678, 1, headers, theirs.payload))
    ack = replace(ours, headers={**headers, "biz_rt": "3"}, payload=b'{"code": 200}')
    theirs.headers.add(key="biz_rt", value="3")
    theirs.payload = ack.payload
    check("kbtray's acknowledgement, byte for byte", ack.encode(), theirs.SerializeToString())
    ping = Frame(service=7, headers={"type": "ping"})
    check("kbtray's ping, byte for byte", ping.encode(), _new_ping_frame(7).SerializeToString())


def main():
    os.environ["no_proxy"] = "127.0.0.1"
    sys.addaudithook(stay_on_loopback)
    check_registration()
    with FakeFeishu(clock=Clock(running=True), scopes=READ_SCOPES | WRITE_SCOPES) as fake:
        client = build(lark.Client, app_id=fake.app_id, app_secret=fake.app_secret, domain=fake.base_url)
        check_reading(fake, client.im.v1)
        check_writing(fake, client.im.v1)
        check("bot info", asyncio.run(fetch_bot_identity(client.config)).open_id, fake.bot.open_id)
        check_events(fake)
    check_frames()


if __name__ == "__main__":
    main()
