"""This module records the replies that make up one reading of a document.

They are stored as a snapshot, so that the same parser can later run on them without calling Feishu.
"""

import json
from collections.abc import Callable
from typing import TypeVar

from kbtray.core.errors import KbtrayError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import Client
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.refusals import broken_off
from kbtray.feishu.api.shapes import Json, Query, items_of
from kbtray.feishu.mirror.render.failures import failure_of, more_pressing

# A request has {"pages": [each reply's data]}, and a part {"replies": its own snapshot}. Either may have
# {"problem": why not} instead.
Snapshot = dict[str, Json]
Fetch = Callable[[Client], list[Json]]
T = TypeVar("T")
# Every spreadsheet has a sheet, and so on. To believe an empty list from one of these would empty the note.
_NEVER_EMPTY = (endpoints.SHEETS, endpoints.TABS, endpoints.TABLES, endpoints.FIELDS, endpoints.CHILDREN)


class UnreadableError(KbtrayError):
    """One part of a document cannot be read. It gets a placeholder, and the rest is saved."""


def key_of(endpoint: Endpoint, query: Query | None = None, body: Json | None = None, **path: str) -> str:
    """Return the name under which a snapshot holds the replies to a request."""
    return endpoint.path.format(**path) + "".join(f" {json.dumps(more)}" for more in (query, body) if more)


class Replies:
    """A Replies object gets Feishu's replies for the parser of one document, live or from the archive, and
    collects them in `snapshot`.

    It asks Feishu through `client`. Without one, it answers only from the `earlier` snapshot. With `is_full`, it
    asks even for what has not changed since then.
    """

    def __init__(
        self,
        earlier: Snapshot,
        client: Client | None = None,
        before_call: Callable[[], None] = lambda: None,
        *,
        is_full: bool = False,
    ) -> None:
        self.snapshot: Snapshot = {}
        self.failure: KbtrayError | None = None  # why a part is missing or out of date, if it counts
        self.refusal: KbtrayError | None = None  # the latest refusal of a part, whether it counts or not
        self._earlier = earlier
        self._client = client
        self._before_call = before_call
        self._is_full = is_full
        self._answers: dict[str, list[Json] | KbtrayError] = {}  # Several parts may make the same request.

    def pages(
        self,
        endpoint: Endpoint,
        query: Query | None = None,
        body: Json | None = None,
        *,
        version: object = None,
        **path: str,
    ) -> list[Json]:
        """Return the `data` of an endpoint's pages. See `record` for `version` and for the errors."""

        def fetch(client: Client) -> list[Json]:
            if endpoint.page_size:
                pages = list(client.pages(endpoint, query, body, bulk=True, **path))
            else:
                pages = [client.call(endpoint, query, body, bulk=True, **path)]
            if endpoint in _NEVER_EMPTY and not (items_of(pages) or pages[0].get("sheets")):
                raise broken_off()
            return pages

        return self.record(key_of(endpoint, query, body, **path), fetch, version=version)

    def record(self, key: str, fetch: Fetch, *, version: object = None) -> list[Json]:
        """Return what `fetch` gives, and keep it in the snapshot under `key`.

        An earlier reply of the same `version` is used again without a call. A failed call raises the client's
        error. Without a client, a reply that was never had raises UnreadableError.
        """
        if version is not None:
            key += f" @{version}"
        earlier = self._earlier.get(key, {})
        if not (
            earlier or self._client
        ):  # A file's version is its time, which a later listing may have moved.
            request = key.partition(" @")[0]
            earlier = next(
                (reply for k, reply in self._earlier.items() if k.partition(" @")[0] == request), {}
            )
        if self._client and (version is None or self._is_full or "pages" not in earlier):
            answer = self._ask(self._client, key, fetch)
        elif "pages" in earlier:
            answer = earlier["pages"]
        else:
            answer = UnreadableError(earlier.get("problem") or tr("It will be read at the next sync."))
        if isinstance(answer, KbtrayError):
            self.snapshot[key] = {"problem": str(answer)}
            raise answer
        self.snapshot[key] = {"pages": answer}
        return list(answer)

    def replays(self, key: str) -> bool:
        """Say whether this request would be answered from the archive alone."""
        return not self._client and key in self._earlier

    def earlier_pages(self, key: str) -> list[Json]:
        return list(self._earlier.get(key, {}).get("pages", ()))

    def part(self, name: str, read: Callable[["Replies"], T]) -> T:
        """Return what `read` makes of one part of the document, such as a table, or raise UnreadableError.

        If Feishu refuses any of the part's requests, all of them are answered from the earlier snapshot. New and
        old replies are never mixed, since old rows need not fit new columns, nor old blocks a new revision.
        """
        stored = self._earlier.get(name, {})
        # A snapshot that was written before parts had their own holds all requests side by side.
        earlier = stored.get("replies", self._earlier)
        refusal = None
        if self._client:
            live = Replies(earlier, self._client, self._before_call, is_full=self._is_full)
            live._answers = self._answers
            try:
                return self._keep(name, live, read)
            except WaitError:
                raise
            except KbtrayError as error:
                refusal = error
        try:
            result = self._keep(name, Replies(earlier), read)
        except UnreadableError as error:
            problem = str(refusal or stored.get("problem") or error)
            self.snapshot[name] = {"problem": problem}
            self._report(refusal, has_copy=False)
            raise UnreadableError(problem) from None
        self._report(refusal, has_copy=True)
        return result

    def _keep(self, name: str, inner: "Replies", read: Callable[["Replies"], T]) -> T:
        result = read(inner)
        self.snapshot[name] = {"replies": inner.snapshot}
        return result

    def _report(self, refusal: KbtrayError | None, *, has_copy: bool) -> None:
        if refusal:
            self.refusal = refusal
            self.failure = more_pressing(self.failure, failure_of(refusal, has_copy=has_copy))

    def _ask(self, client: Client, key: str, fetch: Fetch) -> list[Json] | KbtrayError:
        if key not in self._answers:
            self._before_call()
            try:
                self._answers[key] = fetch(client)
            except KbtrayError as error:
                self._answers[key] = error
        return self._answers[key]
