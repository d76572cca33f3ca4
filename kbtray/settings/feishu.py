"""This module defines the `[feishu]` table of the settings, and Feishu's addresses."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta

from kbtray.core.addresses import is_web_address
from kbtray.core.i18n import tr
from kbtray.settings.section import Section

FEISHU_URL = "https://open.feishu.cn"
LARK_URL = "https://open.larksuite.com"
FEISHU_SITES = ("feishu.cn", "larksuite.com", "larkoffice.com")  # the sites that serve documents


class FeishuSettings(Section, frozen=True):
    """These settings name the user's Feishu app, and say which chats the inbox reads and how."""

    base_url: str = FEISHU_URL
    app_id: str = ""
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
        if not is_web_address(self.base_url):
            message = tr("{key} must be a web address, such as {example}", key="base_url", example=FEISHU_URL)
            raise ValueError(message)
        try:
            date.fromisoformat(self.since or "2026-01-31")
        except ValueError:
            raise ValueError(tr("The starting date must be written like 2026-01-31")) from None

    @property
    def inbox_chats(self) -> list[str]:
        """Return the ids of all the chats that the inbox reads."""
        return list(dict.fromkeys(self.chats + (self.direct_chats if self.direct_messages else ())))
