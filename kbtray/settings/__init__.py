"""Every setting, with its type and default."""

from typing import Literal

from msgspec import field

from kbtray.settings.bitable import BitableSettings
from kbtray.settings.capture import CaptureSettings
from kbtray.settings.feishu import FeishuSettings
from kbtray.settings.llm import LlmSettings
from kbtray.settings.mirror import MirrorSettings
from kbtray.settings.reviews import McpSettings, ReviewSettings
from kbtray.settings.search import SearchSettings
from kbtray.settings.section import Section

FORMAT = 1


class Sources(Section, frozen=True):
    clipboard: bool = True
    feishu: bool = False
    drop_folder: bool = False
    mirror: bool = False
    bitable: bool = False


class Settings(Section, frozen=True):
    version: int = FORMAT
    vault: str = ""  # the settings file fills in the default
    hotkey: str = "Ctrl+Alt+K"
    save_hotkey: str = "Ctrl+Alt+J"
    language: Literal["auto", "en", "zh"] = "auto"
    theme: Literal["auto", "light", "dark"] = "auto"
    editor: str = ""
    notifications: bool = True
    sources: Sources = field(default_factory=Sources)
    capture: CaptureSettings = field(default_factory=CaptureSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    feishu: FeishuSettings = field(default_factory=FeishuSettings)
    mirror: MirrorSettings = field(default_factory=MirrorSettings)
    bitable: BitableSettings = field(default_factory=BitableSettings)
    reviews: ReviewSettings = field(default_factory=ReviewSettings)
    llm: LlmSettings = field(default_factory=LlmSettings)
    mcp: McpSettings = field(default_factory=McpSettings)
