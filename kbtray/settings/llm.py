from typing import Annotated

from msgspec import Meta

from kbtray.settings.section import Section


class LlmSettings(Section, frozen=True):
    base_url: str = ""
    model: str = ""
    vision_model: str = ""
    image_prompt: str = ""  # empty for the built-in one, which follows the language
    daily_calls: Annotated[int, Meta(ge=0)] = 200  # 0 for no cap
    send_private: bool = False  # whether a remote model may read private notes
    send_own_files: bool = False  # and the files that kbtray did not write
