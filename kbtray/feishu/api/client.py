"""This module holds the one client for Feishu and Lark. Every method blocks, and any thread may call it."""

import copy
import logging
import random
from collections.abc import Iterator
from email.message import Message
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from kbtray.context import Context
from kbtray.feishu.api import permission_advice, refusals
from kbtray.feishu.api.access import Access, Token
from kbtray.feishu.api.budget import Budget
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.grant import Grant
from kbtray.feishu.api.shapes import Json, Query, items_of
from kbtray.feishu.api.throttle import Clock, Throttle
from kbtray.feishu.api.transport import FIRST_PAUSE, NoReplyError, Reply, Transport
from kbtray.net import http_client

log = logging.getLogger(__name__)


def client_of(context: Context) -> "Client":
    """Return the client that this process shares, with its one token and one rate limiter. It follows the settings."""
    return context.shared(Client)


class Client:
    """A Client calls Feishu's endpoints, and takes care of the token, the rate limits, the budget and retries.

    It fails with `RefusalError`, `PassingError` or `WaitError`, which a job can leave to the ledger. In each
    method, `path` fills the endpoint's {names}, and `bulk` marks a call that can wait: such calls leave a reserve
    of the month's budget to the inbox.
    """

    def __init__(self, context: Context) -> None:
        self.clock = Clock()
        self.budget = Budget(context, self.clock)
        self._throttle = Throttle(self.clock)
        self.transport = Transport(self.clock)
        self.access = Access(context, self.transport, self.clock)
        self.grant = Grant(context, self.access, self.transport, self.clock)
        self._context = context
        self._reads_documents = False

    def for_documents(self) -> "Client":
        """Return a client that acts as the user while `feishu.as_user` is on. It shares this one's limits."""
        reader = copy.copy(self)
        reader._reads_documents = True
        return reader

    def call(
        self,
        endpoint: Endpoint,
        query: Query | None = None,
        body: Json | None = None,
        *,
        bulk: bool = False,
        **path: str,
    ) -> Json:
        """Call an endpoint once, and return the `data` of its reply."""
        return self._request(endpoint, path, query, body, bulk=bulk).data

    def pages(
        self,
        endpoint: Endpoint,
        query: Query | None = None,
        body: Json | None = None,
        *,
        bulk: bool = False,
        **path: str,
    ) -> Iterator[Json]:
        """Yield the `data` of every page of a listing, empty pages included."""
        query, tokens = {"page_size": endpoint.page_size, **(query or {})}, set()
        while True:
            yield (data := self.call(endpoint, query, body, bulk=bulk, **path))
            if not data.get("has_more"):
                return
            token = data.get("page_token") or data.get("next_page_token")
            if not token or token in tokens:  # Going on would spend the whole budget on one page.
                raise refusals.broken_off()
            tokens.add(token)
            query = {**query, "page_token": token}

    def items(
        self, endpoint: Endpoint, query: Query | None = None, *, bulk: bool = False, **path: str
    ) -> Iterator[Any]:
        """Yield every item of a listing, and fetch each page only when it is reached."""
        for page in self.pages(endpoint, query, None, bulk=bulk, **path):
            yield from items_of([page])

    def download(
        self, endpoint: Endpoint, query: Query | None = None, *, bulk: bool = False, **path: str
    ) -> http_client.Download:
        """Fetch the file that an endpoint with `is_file` gives."""
        reply = self._request(endpoint, path, query, None, bulk=bulk)
        disposition = Message()
        disposition["Content-Disposition"] = reply.headers.get("Content-Disposition", "")
        content_type = reply.headers.get("Content-Type", "")
        return http_client.Download("", content_type, reply.body, disposition.get_filename(""))

    def _request(
        self, endpoint: Endpoint, path: dict[str, str], query: Query | None, body: Json | None, *, bulk: bool
    ) -> Reply:
        quoted = {name: quote(part, safe="!:") for name, part in path.items()}
        address, is_file = "/open-apis" + endpoint.path.format(**quoted), endpoint.is_file

        def try_once(attempt: int) -> Reply | None:
            is_as_user = self._reads_documents and self._context.settings.feishu.as_user
            token = (self.grant if is_as_user else self.access).token()
            self._throttle.await_turn(endpoint)
            if endpoint.is_counted:
                self.budget.take(bulk=bulk)
            try:
                reply = self.transport.send(
                    endpoint.method, token.base_url, address, query, body, token=token.text, is_file=is_file
                )
            except NoReplyError as lost:
                if endpoint.is_counted and not lost.was_sent:
                    self.budget.give_back()
                raise
            if reply.status < HTTPStatus.MULTIPLE_CHOICES and not reply.code and (is_file or reply.fields):
                return reply
            if endpoint.is_counted and reply.status >= HTTPStatus.BAD_REQUEST:
                self.budget.give_back()
            self._prepare_retry(endpoint, reply, token, attempt)
            return None

        return self.transport.retry(try_once, repeatable=endpoint.repeatable)

    def _prepare_retry(self, endpoint: Endpoint, reply: Reply, token: Token, attempt: int) -> None:
        """Do what a failed reply calls for before the next attempt, or raise if another attempt cannot help."""
        log_id = reply.headers.get("x-tt-logid", "none")
        log.info("%s: code %s, HTTP %s, log id %s", endpoint.path, reply.code, reply.status, log_id)
        if reply.code == refusals.QUOTA_CODE:
            raise self.budget.tenant_ran_out()
        if reply.code in refusals.TOKEN_CODES:
            (self.grant if token.is_users else self.access).drop(token)
        elif reply.code in refusals.BUSY_CODES or reply.status == HTTPStatus.TOO_MANY_REQUESTS:
            reset = reply.headers.get("x-ogw-ratelimit-reset", "")
            seconds = int(reset) if reset.isdecimal() else FIRST_PAUSE * 2 ** (attempt + 1)
            self._throttle.pause(endpoint, seconds + random.uniform(0, FIRST_PAUSE))
        elif _is_server_fault(reply):
            if not endpoint.repeatable:
                raise refusals.busy()
            self.transport.back_off(attempt)
        else:
            message = str(reply.fields.get("msg") or f"HTTP {reply.status}").replace(token.text, "…")
            refusal = refusals.refusal(reply.code, reply.status, message)
            raise permission_advice.refined(
                refusal, message, endpoint, token, is_for_documents=self._reads_documents
            )


def _is_server_fault(reply: Reply) -> bool:
    is_garbled = reply.status < HTTPStatus.MULTIPLE_CHOICES and not reply.fields
    return (
        is_garbled or reply.code in refusals.FAULT_CODES or reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR
    )
