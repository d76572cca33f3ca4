"""This module defines the `[feishu]` table of the settings, and Feishu's addresses."""

from datetime import date
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from kbtray.core.addresses import is_web_address, server_of
from kbtray.core.i18n import tr
from kbtray.settings.section import Section

FEISHU_SITES = ("feishu.cn", "larksuite.com", "larkoffice.com")  # the sites that serve documents


class Brand(NamedTuple):
    """A Brand gives the addresses of Feishu, or of Lark."""

    base_url: str
    accounts_url: str
    site: str  # A document's address on this site leads on to its organisation's own.


BRANDS = {
    "feishu": Brand("https://open.feishu.cn", "https://accounts.feishu.cn", "https://www.feishu.cn"),
    "lark": Brand(
        "https://open.larksuite.com", "https://accounts.larksuite.com", "https://www.larksuite.com"
    ),
}


def brand_at(base_url: str) -> Brand | None:
    """Return the brand whose API is at this address, or None for a private deployment."""
    return next(
        (brand for brand in BRANDS.values() if server_of(brand.base_url) == server_of(base_url)), None
    )


class FeishuSettings(Section, frozen=True):
    """These settings name the user's Feishu app, and say which chats the inbox reads and how."""

    base_url: str = BRANDS["feishu"].base_url
    accounts_url: str = ""  # If it is empty, it follows `base_url`.
    app_id: str = ""
    as_user: bool = (
        False  # whether documents are read as the user who has authorised that, and not as the app
    )
    chats: tuple[str, ...] = ()
    direct_messages: bool = True
    direct_chats: tuple[str, ...] = ()  # learnt from events, since Feishu lists only groups
    user_id: str = ""  # the user's own open_id
    since: str = ""  # a date; earlier messages are left alone
    reaction: Literal["", "DONE", "OK", "THUMBSUP", "CheckMark", "Get", "OnIt"] = ""
    replies: bool = False  # whether the bot says what it has saved, and answers the user's questions
    long_connection: bool = True
    monthly_calls: Annotated[int, Meta(ge=0)] = 10_000  # 0 for an edition with no quota

    def __post_init__(self) -> None:
        for key in ("base_url", "accounts_url"):
            if not is_web_address(getattr(self, key) or self.base_url):
                example = getattr(BRANDS["feishu"], key)
                raise ValueError(
                    tr("{key} must be a web address, such as {example}", key=key, example=example)
                )
        try:
            date.fromisoformat(self.since or "2026-01-31")
        except ValueError:
            raise ValueError(tr("The starting date must be written like 2026-01-31")) from None

    @property
    def accounts(self) -> str:
        """Return the address of the accounts host. A private deployment's secret must not go to Feishu's own."""
        brand = brand_at(self.base_url)
        return self.accounts_url or (brand.accounts_url if brand else self.base_url)

    @property
    def inbox_chats(self) -> list[str]:
        """Return the ids of all the chats that the inbox reads."""
        return list(dict.fromkeys(self.chats + (self.direct_chats if self.direct_messages else ())))
