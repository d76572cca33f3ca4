"""The replies that make up one reading of a document. The same parser runs on live and on stored ones."""

import json
import time
from collections.abc import Callable
from itertools import islice

from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import Client
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.refusals import RefusalError, SetupError
from kbtray.feishu.api.shapes import Json, Query, part

Snapshot = dict[str, Json]  # for each request, {"pages": [each reply's data]} or {"problem": why not}
_NAME_SECONDS = 3600


class UnreadableError(KbtrayError):
    """One part cannot be read. It gets a placeholder, and the rest is saved."""


class Replies:
    """Without a client, only `earlier` is consulted."""

    def __init__(
        self,
        earlier: Snapshot,
        client: Client | None = None,
        before_call: Callable[[], object] = lambda: None,
    ) -> None:
        self.snapshot: Snapshot = {}
        self.passing: PassingError | None = None  # what cost a part, and is worth another try
        self.failure: KbtrayError | None = None  # the latest that left a placeholder
        self._earlier = earlier
        self._client = client
        self._before_call = before_call

    def pages(
        self,
        endpoint: Endpoint,
        query: Query | None = None,
        body: Json | None = None,
        *,
        version: object = None,
        is_needed: bool = False,
        most: int | None = None,
        **path: str,
    ) -> list[Json]:
        """An earlier reply of the same `version` is used again. What `is_needed` fails with the client's error."""

        def fetch(client: Client) -> list[Json]:
            if not endpoint.page_size:
                return [client.call(endpoint, query, body, bulk=True, **path)]
            return list(islice(client.pages(endpoint, query, body, bulk=True, **path), most))

        key = endpoint.path.format(**path) + "".join(f" {json.dumps(more)}" for more in (query, body) if more)
        return self.record(key, fetch, version=version, is_needed=is_needed)

    def record(
        self,
        key: str,
        fetch: Callable[[Client], list[Json]],
        *,
        version: object = None,
        is_needed: bool = False,
    ) -> list[Json]:
        key += "" if version is None else f" @{version}"
        if key not in self.snapshot:
            earlier = self._earlier.get(key, {})
            if not self._client or (version is not None and "pages" in earlier):
                self.snapshot[key] = earlier or {"problem": tr("It will be read at the next sync.")}
            else:
                self._before_call()
                try:
                    self.snapshot[key] = {"pages": fetch(self._client)}
                except KbtrayError as error:
                    if is_needed or isinstance(error, WaitError):
                        raise
                    self.snapshot[key], self.failure = {"problem": str(error)}, error
                    if isinstance(error, PassingError):
                        self.passing = error
                        self.snapshot[key] = earlier or self.snapshot[key]
        if "problem" in (reply := self.snapshot[key]):
            raise UnreadableError(reply["problem"])
        return list(reply["pages"])


class Names:
    """People's names need a scope that many apps lack. Without one, a person is shown by id."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._is_refused = False
        self._until = 0.0

    def of(self, replies: Replies, user: str) -> str:
        try:
            pages = replies.record(f"name of {user}", lambda client: [{"name": self._ask(client, user)}])
        except UnreadableError:
            return user
        return str(pages[0]["name"] or user)

    def _ask(self, client: Client, user: str) -> str:
        if time.monotonic() > self._until:
            self._names, self._is_refused, self._until = {}, False, time.monotonic() + _NAME_SECONDS
        if user not in self._names and not self._is_refused:
            try:
                self._names[user] = part(client.call(endpoints.USER, bulk=True, user=user), "user").get(
                    "name", ""
                )
            except RefusalError as error:
                self._names[user] = ""
                self._is_refused = isinstance(error, SetupError) or not error.number
        return self._names.get(user, "")
