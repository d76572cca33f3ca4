"""This module defines the `[weread]` table of the settings."""

from typing import Annotated

from msgspec import Meta

from kbtray.core.addresses import is_web_address
from kbtray.core.i18n import tr
from kbtray.settings.section import Section

KEY_PAGE = "https://weread.qq.com/r/weread-skills"
_GATEWAY = "https://i.weread.qq.com/api/agent/gateway"


class WeReadSettings(Section, frozen=True):
    """These settings say where WeRead's gateway is, and how often it is asked."""

    base_url: str = _GATEWAY
    minutes: Annotated[int, Meta(ge=1)] = 60

    def __post_init__(self) -> None:
        if not is_web_address(self.base_url):
            raise ValueError(
                tr("{key} must be a web address, such as {example}", key="base_url", example=_GATEWAY)
            )
