"""This module defines the `[llm]` table of the settings."""

from typing import Annotated

from msgspec import Meta

from kbtray.settings.section import SharingSection


class LlmSettings(SharingSection, frozen=True):
    """These settings name the language model and cap its use. There is none until the user sets one up."""

    base_url: str = ""
    model: str = ""
    vision_model: str = ""
    image_prompt: str = ""  # empty for the built-in one, which follows the language
    speech_model: str = ""
    speech_base_url: str = ""  # empty for `base_url`, whose key it then shares
    daily_calls: Annotated[int, Meta(ge=0)] = 200  # 0 for no cap

    @property
    def speech_address(self) -> str:
        return self.speech_base_url or self.base_url
