"""This module asks for fewer rows at a time when Feishu finds a reply too large."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from kbtray.feishu.api.client import Client
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.refusals import TOO_LARGE_CODES, RefusalError
from kbtray.feishu.api.shapes import Json

T = TypeVar("T")


def in_portions(whole: range, size: int, fetch: Callable[[range], T]) -> Iterator[T]:
    """Yield what `fetch` gives for each stretch of `whole`. A stretch is as long as Feishu bears, up to `size`."""
    while portion := whole[:size]:
        try:
            yield fetch(portion)
        except RefusalError as error:
            size = _halved(len(portion), error)
        else:
            whole = whole[size:]


def fitting_pages(client: Client, endpoint: Endpoint, body: Json | None, **path: str) -> Iterator[Json]:
    """Yield the pages of a listing. From a page that is too large, it goes on with smaller ones."""
    size = endpoint.page_size
    place: dict[str, str] = {}
    while True:
        try:
            for page in client.pages(endpoint, {"page_size": size, **place}, body, bulk=True, **path):
                yield page
                place = {"page_token": page.get("page_token", "")}
        except RefusalError as error:
            size = _halved(size, error)
        else:
            return


def _halved(size: int, error: RefusalError) -> int:
    """Return the size to try next, or raise the error if asking for less cannot help."""
    if error.number not in TOO_LARGE_CODES or size == 1:
        raise error
    return size // 2
