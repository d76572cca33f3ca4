"""What an endpoint is made of: its row in the table, its request, and its ways to answer."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl

BAD_FIELD = 99992402
# Each limit is (calls, seconds).
IM_LIMITS = ((50, 1), (1000, 60))


@dataclass(frozen=True)
class Route:
    name: str
    method: str
    path: str  # ":name" segments reach the handler as keyword arguments.
    handler: Callable  # (fake, request, **segments) -> the reply's `data`, or a whole Reply
    scopes: tuple[str, ...] = ()  # Any one of them will do.
    limits: tuple[tuple[int, int], ...] = IM_LIMITS
    throttle_status: int = 429
    needs_token: bool = True
    counted: bool = True

    def match(self, method, path):
        found = method == self.method and re.fullmatch(re.sub(r":(\w+)", r"(?P<\1>[^/]+)", self.path), path)
        return found.groupdict() if found else None


@dataclass
class Reply:
    body: dict | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)

    @property
    def code(self):
        return self.body.get("code") if isinstance(self.body, dict) else None


class ApiError(Exception):
    """Raised by a handler to refuse a call, or given to `faults.add` to inject that refusal."""

    def __init__(self, code, msg="injected error", status=400, headers=None):
        super().__init__(code, msg)
        self.reply = Reply({"code": code, "msg": msg}, status, headers or {})


def require(condition, field_name):
    if not condition:
        raise ApiError(BAD_FIELD, f"field validation failed: {field_name}")


def json_object(text):
    """The object that `text` holds, or None."""
    try:
        value = json.loads(text)
    except (TypeError, ValueError):
        return None
    return value if isinstance(value, dict) else None


@dataclass
class Call:
    """One HTTP request and, once it is answered, its outcome. `status` is None if it was dropped unread."""

    method: str
    path: str
    query: dict
    headers: Any = field(repr=False)
    body: bytes = field(repr=False)
    time: float = 0
    route: str | None = None
    fault: Any = None
    status: int | None = None
    code: int | None = None
    counted: bool = False
    consent: Any = None  # if it was made as a user, and not as the app

    @property
    def form(self):
        require(self.headers.get("Content-Type", "").startswith("application/x-www-form-urlencoded"), "form")
        return dict(parse_qsl(self.body.decode()))

    @property
    def json(self):
        value = json_object(self.body)
        require(value is not None, "the body is not a JSON object")
        return value

    def choice(self, name, *allowed, required=False):
        """A query parameter that must be one of `allowed`; the first is its default."""
        value = self.query.get(name, None if required else allowed[0])
        require(value in allowed, name)
        return value

    def number(self, name, default=None):
        if name not in self.query:
            return default
        require(self.query[name].isdecimal(), name)
        return int(self.query[name])

    def flag(self, name):
        return self.query.get(name, "").lower() == "true"


def paginate(fake, request, items, render, *, largest, default=20):
    """One page of `items`, which have an `id`. A token is good only for the listing that issued it."""
    size = request.number("page_size", default)
    require(1 <= size <= largest, "page_size")
    listing = (request.path, request.query.get("container_id"), request.query.get("sort_type"))
    last_id, was_empty = None, False
    if token := request.query.get("page_token"):
        issued_for, last_id, was_empty = fake.page_tokens.get(token, (None, None, None))
        require(issued_for == listing, "page_token")
    if last_id:
        ids = [item.id for item in items]
        require(last_id in ids, "page_token")
        items = items[ids.index(last_id) + 1 :]
    empty = request.fault == "empty_page" or (fake.quirks.empty_pages and not was_empty)
    page = [] if empty else items[:size]
    data = {"items": [render(item) for item in page], "has_more": empty or len(items) > size}
    if not page and fake.quirks.empty_items != "list":
        data["items"] = None
        if fake.quirks.empty_items == "missing":
            del data["items"]
    if data["has_more"]:
        data["page_token"] = token = fake.new_id("p+/") + "=="  # It must survive URL encoding.
        fake.page_tokens[token] = (listing, page[-1].id if page else last_id, empty)
    return data
