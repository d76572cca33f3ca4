"""This module makes addresses on Feishu's hosts. The tray loads it at start-up, so it imports next to nothing."""

import re
from collections.abc import Sequence
from typing import Protocol
from urllib.parse import quote, urlencode


class NamedApp(Protocol):
    """A NamedApp is anything that names an app and its host, such as the settings or a token."""

    @property
    def base_url(self) -> str: ...

    @property
    def app_id(self) -> str: ...


def address_at(base_url: str, path: str) -> str:
    """Return the address of a path on one of Feishu's hosts. People also give the host with /open-apis after it."""
    return base_url.rstrip("/").removesuffix("/open-apis") + path


def grant_link(app: NamedApp, scopes: Sequence[str], *, for_user: bool = False) -> str:
    """Return the page on which the app's owner adds these scopes with one click."""
    query = {"q": ",".join(scopes), "token_type": "user" if for_user else "tenant"}
    return _grant_page(app) + urlencode(query, safe=":,")


def grant_link_in(text: str, app: NamedApp) -> str:
    """Return the link to this app's permissions that a message holds, or "". A window offers it as a button."""
    found = re.search(re.escape(_grant_page(app)) + r"[\w.:,=&]+", text, re.ASCII)
    return found[0] if found else ""


def _grant_page(app: NamedApp) -> str:
    return address_at(app.base_url, f"/app/{quote(app.app_id)}/auth?")
