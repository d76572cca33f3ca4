"""This module defines the `[mirror]` table of the settings, and checks its addresses and patterns."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta

from kbtray.core.addresses import is_web_address
from kbtray.core.i18n import tr
from kbtray.settings.section import Section

_DOCUMENT_PATH = re.compile(
    r"/(docx|docs|sheets|base|file|mindnotes?|slides|drive/folder|wiki/settings|wiki/space|wiki)/([\w-]+)/?",
    re.ASCII,
)


def document_path(url: str) -> tuple[str, str] | None:
    """Return the kind and the token in a Feishu address, such as `docx` and what follows it, or None."""
    match = _DOCUMENT_PATH.fullmatch(urlsplit(url).path) if is_web_address(url) else None
    return (match[1], match[2]) if match else None


def not_a_document(url: str) -> str:
    return tr("This is not a link to a Feishu document, wiki or folder: {url}", url=url)


class MirrorSettings(Section, frozen=True):
    """MirrorSettings say which documents are kept in sync and how often, and what the audit looks for."""

    subscriptions: tuple[str, ...] = ()
    copied_links: Literal["ask", "save", "skip"] = "ask"
    every_hours: Annotated[int, Meta(ge=1)] = 6
    keep_raw_days: Annotated[int, Meta(ge=0)] = 30  # for earlier revisions; the newest is always kept
    stale_days: Annotated[int, Meta(ge=1)] = 180
    patterns: tuple[str, ...] = ()  # regular expressions that the audit reports

    def __post_init__(self) -> None:
        for url in self.subscriptions:
            if not document_path(url):
                raise ValueError(not_a_document(url))
        for pattern in self.patterns:
            check_pattern(pattern)


def check_pattern(pattern: str) -> None:
    try:
        re.compile(pattern)
    except re.error as error:
        message = tr("{pattern} is not a regular expression: {cause}", pattern=pattern, cause=error)
        raise ValueError(message) from None
