"""This module finds the names of the people whom a document mentions or belongs to."""

from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import Client
from kbtray.feishu.api.refusals import RefusalError, SetupError
from kbtray.feishu.api.shapes import Json, part
from kbtray.feishu.mirror.render.failures import doubt_of
from kbtray.feishu.mirror.render.replies import Replies, UnreadableError

_CACHE_SECONDS = 3600
# The person is outside the app's part of the directory, or the id belongs to another app or organisation.
_STRANGER_CODES = {41050, 99992360, 99992361, 99992364}


class Names:
    """A Names object looks up people's names, and caches them for an hour.

    That needs permissions which many apps lack. After such a refusal it stops asking. A person whose name Feishu
    withholds keeps the one that the document had for them, or else is shown by id.
    """

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._is_refused = False
        self._asked_since = 0.0

    def of(self, replies: Replies, user: str) -> str:
        key = f"name of {user}"

        def read(inner: Replies) -> list[Json]:
            def fetch(client: Client) -> list[Json]:
                name = self._ask(client, user)
                return [{"name": name}] if name else inner.earlier_pages(key)

            return inner.record(key, fetch)

        try:
            pages = replies.part(key, read)
        except UnreadableError:
            return user
        return str(pages[0]["name"] or user) if pages else user

    def _ask(self, client: Client, user: str) -> str:
        if abs((now := client.clock.now()) - self._asked_since) > _CACHE_SECONDS:
            self._names, self._is_refused, self._asked_since = {}, False, now
        if user not in self._names and not self._is_refused:
            try:
                reply = client.call(endpoints.USER, bulk=True, user=user)
                self._names[user] = part(reply, "user").get("name", "")
            except RefusalError as error:
                if error.number not in _STRANGER_CODES and doubt_of(error, has_copy=True):
                    raise
                self._names[user], self._is_refused = "", isinstance(error, SetupError)
        return self._names.get(user, "")
