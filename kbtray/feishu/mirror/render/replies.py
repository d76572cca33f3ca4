"""This module records the replies that make up one reading of a document.

They are stored as a snapshot, so that the same parser can later run on them without calling Feishu.
"""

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
Fetch = Callable[[Client], list[Json]]
_NAME_SECONDS = 3600  # how long people's names are cached


class UnreadableError(KbtrayError):
    """One part of a document cannot be read. It gets a placeholder, and the rest is saved."""


class Replies:
    """A Replies object gets Feishu's replies for the parser of one document, live or from the archive, and
    collects them in `snapshot`.

    It asks Feishu through `client`. Without one, it answers only from the `earlier` snapshot.
    """

    def __init__(
        self, earlier: Snapshot, client: Client | None = None, before_call: Callable[[], None] = lambda: None
    ) -> None:
        self.snapshot: Snapshot = {}
        self.passing_error: PassingError | None = None  # an error that lost a part, and may not recur
        self.failure: KbtrayError | None = None  # the latest error that left a placeholder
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
        """Return the `data` of an endpoint's pages, or of its first `most` pages. See `record` for the other
        options.
        """

        def fetch(client: Client) -> list[Json]:
            if not endpoint.page_size:
                return [client.call(endpoint, query, body, bulk=True, **path)]
            return list(islice(client.pages(endpoint, query, body, bulk=True, **path), most))

        key = endpoint.path.format(**path) + "".join(f" {json.dumps(more)}" for more in (query, body) if more)
        return self.record(key, fetch, version=version, is_needed=is_needed)

    def record(
        self, key: str, fetch: Fetch, *, version: object = None, is_needed: bool = False
    ) -> list[Json]:
        """Return what `fetch` gives, and keep it in the snapshot under `key`.

        An earlier reply of the same `version` is used again without a call. A failure raises UnreadableError,
        unless the part `is_needed` or the job must wait: then the client's own error is raised.
        """
        if version is not None:
            key += f" @{version}"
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
                    if isinstance(error, PassingError):  # Until the next try, the earlier content stays.
                        self.passing_error = error
                        self.snapshot[key] = earlier or self.snapshot[key]
        if "problem" in (reply := self.snapshot[key]):
            raise UnreadableError(reply["problem"])
        return list(reply["pages"])


class Names:
    """A Names object looks up people's names, and caches them for an hour.

    That needs a permission which many apps lack. After such a refusal it stops asking, and shows people by id.
    """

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
                reply = client.call(endpoints.USER, bulk=True, user=user)
                self._names[user] = part(reply, "user").get("name", "")
            except RefusalError as error:
                self._names[user] = ""
                self._is_refused = isinstance(error, SetupError) or not error.number
        return self._names.get(user, "")
