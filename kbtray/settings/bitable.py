import re
from typing import Annotated
from urllib.parse import parse_qs, urlsplit

from msgspec import Meta

from kbtray.core.addresses import is_web_address
from kbtray.core.i18n import tr
from kbtray.settings.section import Section


class BitableSettings(Section, frozen=True):
    url: str = ""
    minutes: Annotated[int, Meta(ge=1)] = 5  # the least time between syncs; a small budget makes it longer
    send_private: bool = False
    send_own_files: bool = False

    def __post_init__(self) -> None:
        if self.url and not all(table_in(self.url)):
            raise ValueError(tr("This is not the link of a table. Run: kbtray feishu bitable LINK"))


def table_in(url: str, kind: str = "base") -> tuple[str, str]:
    """The token and the table id in a link. Either is empty if the link does not have it."""
    parts = urlsplit(url if is_web_address(url) else "")
    token = re.fullmatch(rf"/{kind}/([A-Za-z0-9]+)/?", parts.path)
    return token[1] if token else "", parse_qs(parts.query).get("table", [""])[0]
