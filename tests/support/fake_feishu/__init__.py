"""A fake Feishu: real HTTP and WebSocket servers on loopback. It was never compared with a live tenant.

    with FakeFeishu(clock=Clock()) as fake:      # without a clock, real time
        chat = fake.group("Inbox")               # or fake.direct()
        message = chat.text("读一读 #ai")
        ...                                      # give the client fake.base_url, .app_id, .app_secret
        wait_until(lambda: message.event.acked)
        assert fake.quota.used == len(fake.calls_to("list_messages"))

Posting (chats.py)
    chat.text, post, image, file, folder, audio, media, sticker, share, card, forward, system, and
    send(type, content) for any other or malformed message. All take sender=, mentions=, reply_to=,
    thread=, at=, lag= and event=. A message has id, edit(), recall(), reactions, resources and event.
    SAMPLES has one of every kind, and `for message in mixed(chat, 2000, seed)` posts them at random.

State, which can change at any time
    fake     scopes (READ_SCOPES by default; add WRITE_SCOPES to react or send), app_enabled, bot_enabled,
             ip_allowed, offline, expire_tokens(), rate_limiter.enabled
    chat     bot_is_member, external, restricted, topics, status, hidden_before
    quota    limit, used, by_month, spend(); it resets on the 1st, China time
    quirks   both answers to what the documentation leaves open: see Quirks, or FakeFeishu(empty_pages=True)
    calls    every request, with route, query, json, time, status, code, counted and fault

Routes
    token, socket_endpoint, bot_info, list_chats, list_messages, get_message, download, react, reply, send;
    and in accounts.py, which describes `fake.accounts`: register, authorize_device, user_token, user_info.
    For more, write a module like im.py and add its table to service.ROUTES, or extend fake.routes.
    Name a paged route list_*.

fake.events
    connections, published, pings, handshakes, violations (frames that break the protocol; expect none).
    Set client_config, split (frames per event), shuffle_parts, max_connections, reachable or subscribed.
    drop() cuts the sockets and silence() leaves them open but dead. Wait for `connections` before posting:
    an event raised while nobody is connected is lost.

Time
    Tokens, rate limits, the quota, the 3 s for an ack and redelivery all follow the clock. Give the client
    the same Clock and its `sleep`, and wait for an ack before `clock.advance(seconds)`, or it comes late.

Faults
    fake.faults.add(fault, route=None, times=1, after=0), .random(seed, rate, kinds), .clear(), .injected
    expired_token, throttle (for faults.throttle_seconds), server_error (500), bad_gateway (502, HTML),
    empty_page, drop (not carried out), drop_reply, truncate and gateway_timeout (carried out), stall (never answered);
    for events: drop_socket, silence_socket, lose_event (never sent again), duplicate_event (a new event_id).
    A fault may also be an ApiError to return, or a function to run just before the call.

Assert nothing about the wording of `msg`, or about these stand-in codes: 99992402 (any bad parameter),
2200 (server error) and 1000040345 (wrong secret for the socket).
"""

from .chats import Chat, code, link, mention
from .clock import Clock
from .messages import ME, OTHER_BOT, File, Image, Message, User
from .routing import ApiError, Reply, Route
from .samples import SAMPLES, mixed
from .service import READ_SCOPES, WRITE_SCOPES, FakeFeishu, Quirks, wait_until

__all__ = [
    "ME", "OTHER_BOT", "READ_SCOPES", "SAMPLES", "WRITE_SCOPES", "ApiError", "Chat", "Clock", "FakeFeishu",
    "File", "Image", "Message", "Quirks", "Reply", "Route", "User", "code", "link", "mention", "mixed",
    "wait_until",
]  # fmt: skip
