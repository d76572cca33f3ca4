"""This module defines the `[bitable]` table of the settings."""

import re
from typing import Annotated
from urllib.parse import parse_qs, urlsplit

from msgspec import Meta

from kbtray.core.addresses import is_web_address
from kbtray.core.i18n import tr
from kbtray.settings.section import SharingSection


class BitableSettings(SharingSection, frozen=True):
    """These settings name the Feishu Bitable that lists the notes, and say how often it is synced."""

    url: str = ""
    minutes: Annotated[int, Meta(ge=1)] = 5  # the least time between syncs; a small budget makes it longer

    def __post_init__(self) -> None:
        if self.url and not all(table_in(self.url)):
            raise ValueError(tr("This is not the link of a table. Run: kbtray feishu bitable LINK"))


def table_in(url: str, kind: str = "base") -> tuple[str, str]:
    """Return the token and the table id in a Bitable's link. Either is empty if the link does not have it."""
    parts = urlsplit(url if is_web_address(url) else "")
    token = re.fullmatch(rf"/{kind}/([A-Za-z0-9]+)/?", parts.path)
    return token[1] if token else "", parse_qs(parts.query).get("table", [""])[0]
