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
    daily_calls: Annotated[int, Meta(ge=0)] = 200  # 0 for no cap
