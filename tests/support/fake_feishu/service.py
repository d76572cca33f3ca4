"""The tenant's state, and the gateway that every call passes."""

import hashlib
import itertools
import threading
import time
from dataclasses import dataclass

from . import accounts, auth, im
from .chats import Chat
from .events import Events
from .faults import Faults
from .limits import Quota, RateLimiter
from .messages import ME, User
from .routing import ApiError, Reply
from .transport import HttpServer

ROUTES = [*auth.ROUTES, *accounts.ROUTES, *im.ROUTES]
READ_SCOPES = frozenset(
    {"im:chat:read", "im:message:readonly", "im:message.group_msg", "im:message.p2p_msg:readonly"}
)
WRITE_SCOPES = frozenset({*im.REACT, *im.SEND})


@dataclass(slots=True)
class Quirks:
    """Points that Feishu's documentation leaves open. A client has to work with either answer."""

    token_error_status: int = 400  # Or 200.
    inclusive_times: bool = True  # Whether the seconds named by start_time and end_time are listed.
    topic_replies_listed: bool = False  # Whether a topic group's history has the replies too.
    empty_pages: bool = False  # An empty page with has_more comes before every real one.
    empty_items: str = "list"  # Or "null", or "missing".
    forwarded_downloads: bool = True  # Whether a bundle's id fetches its children's attachments.
    repeat_reaction_refused: bool = False
    retry_offline_events: bool = False  # Whether an event raised with nobody connected is tried again.


class FakeFeishu:
    def __init__(self, *, clock=time.time, scopes=READ_SCOPES, monthly_quota=10_000, seed=0, **quirks):
        self.clock = clock
        self.scopes = set(scopes)
        self.quirks = Quirks(**quirks)
        self.app_id = "cli_a1b2c3d4e5f60718"
        self.app_secret = "fake-app-secret-7Qx2Lm9Zt4Vb8Kd1"
        self.app_enabled = self.bot_enabled = self.ip_allowed = True
        self.offline = False
        self.is_called_by_user = False  # and not by the app, in the call that is being answered
        self.brand = "feishu"
        self.is_other_brands_host = False  # Then the app gets tokens here, but no long connection.
        self.accounts = accounts.Accounts(self)
        self.bot = User("kbtray", "app")
        self.lock = threading.RLock()
        self.routes = list(ROUTES)
        self.calls = []
        self.chats, self.messages = {}, {}
        self.tokens, self.page_tokens, self.sent_by_uuid = {}, {}, {}
        self.quota = Quota(clock, monthly_quota)
        self.rate_limiter = RateLimiter(clock)
        self.faults = Faults(self.routes)
        self.events = Events(self, seed)
        self._seed, self._serial = seed, itertools.count()
        self.elsewhere = self.group("Elsewhere", bot_is_member=False)

    def __enter__(self):
        self._http = HttpServer(self._answer)
        self.base_url = f"http://127.0.0.1:{self._http.server_address[1]}"
        self.events.start()
        return self

    def __exit__(self, *exception):
        self._http.stop()
        self.events.stop()
        # To the client a crash is one more dropped connection, which it would retry and hide.
        if self._http.crashes:
            raise ExceptionGroup("the fake Feishu crashed", self._http.crashes)

    def group(self, name="收件箱", **settings):
        """A new group. `settings` are fields of Chat."""
        with self.lock:
            chat = Chat(self, self.new_id("oc_"), name, **settings)
            self.chats[chat.id] = chat
            return chat

    def direct(self, user=ME):
        """The one-to-one chat of `user` and the bot."""
        with self.lock:
            known = (chat for chat in self.chats.values() if chat.chat_type == "p2p" and chat.owner == user)
            return next(known, None) or self.group("", owner=user, chat_type="p2p")

    def expire_tokens(self):
        with self.lock:
            self.tokens = dict.fromkeys(self.tokens, 0)
            self.accounts.expire_access_tokens()

    def calls_to(self, route):
        return [call for call in self.calls if call.route == route]

    def now_ms(self):
        return int(self.clock() * 1000)

    def new_id(self, prefix):
        """Like Feishu's, these ids say nothing about order."""
        return prefix + hashlib.sha256(f"{self._seed} {next(self._serial)}".encode()).hexdigest()[:32]

    def _answer(self, call):
        with self.lock:
            call.time = self.clock()
            route, reply = None, Reply(b"404 page not found", 404, {"Content-Type": "text/plain"})
            for candidate in self.routes:
                if (segments := candidate.match(call.method, call.path)) is not None:
                    route, call.route = candidate, candidate.name
                    break
            call.fault = "drop" if self.offline else route and self.faults.for_call(route)
            if call.fault in ("drop", "stall"):
                self.calls.append(call)
                return None
            if route:
                try:
                    self._inject(route, call.fault)
                    reply = self._run(route, call, segments)
                except ApiError as error:
                    reply = error.reply
                if call.fault == "gateway_timeout":
                    reply = Reply(b"<html><h1>504</h1></html>", 504, {"Content-Type": "text/html"})
                call.counted = route.counted and reply.status < 400
                self.quota.spend(int(call.counted))
            call.status, call.code = reply.status, reply.code
            self.calls.append(call)
            return reply

    def _inject(self, route, fault):
        if isinstance(fault, ApiError):
            raise fault
        if callable(fault):
            fault()
        elif fault == "expired_token":
            self.expire_tokens()
        elif fault == "throttle":
            self.rate_limiter.throttle(route, self.faults.throttle_seconds)
        elif fault == "server_error":
            raise ApiError(2200, "Internal Error", 500)

    def _run(self, route, call, segments):
        if call.fault == "bad_gateway":
            return Reply(b"<html><h1>502 Bad Gateway</h1></html>", 502, {"Content-Type": "text/html"})
        if route.needs_token:
            auth.check_token(self, call)
            if not self.ip_allowed:
                raise ApiError(99991401, "This address is denied by the app's settings")
        auth.check_scopes(self, call, route.scopes)
        self.is_called_by_user = bool(call.consent)
        if route.counted:
            self.quota.check()
        self.rate_limiter.admit(route.name, route.limits, status=route.throttle_status)
        result = route.handler(self, call, **segments)
        return result if isinstance(result, Reply) else Reply({"code": 0, "msg": "success", "data": result})


def wait_until(condition, timeout=10):
    """Wait in real time for something that another thread or process does, and return it."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        time.sleep(0.002)
    return result
