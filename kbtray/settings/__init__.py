"""This package defines the settings, with their types and defaults, and keeps them in one TOML file."""

from typing import Literal, TypeVar

from msgspec import field, structs

from kbtray.settings.bitable import BitableSettings
from kbtray.settings.capture import CaptureSettings
from kbtray.settings.extension import ExtensionSettings
from kbtray.settings.feishu import FeishuSettings
from kbtray.settings.llm import LlmSettings
from kbtray.settings.notes import NoteSettings
from kbtray.settings.reviews import McpSettings, ReviewSettings
from kbtray.settings.search import SearchSettings
from kbtray.settings.section import Section
from kbtray.settings.weread import WeReadSettings

FORMAT = 1

S = TypeVar("S", bound=Section)


class Settings(Section, frozen=True):
    """These are the settings that several features share. `features.settings_type` adds each one's own."""

    version: int = FORMAT
    vault: str = ""  # `SettingsFile` fills in the default.
    hotkey: str = "Ctrl+Alt+K"
    save_hotkey: str = "Ctrl+Alt+J"
    language: Literal["auto", "en", "zh"] = "auto"
    theme: Literal["auto", "light", "dark"] = "auto"
    editor: str = ""
    notifications: bool = True
    sources: Section = field(default_factory=Section)  # Read a switch with `SourceKind.is_on`.
    capture: CaptureSettings = field(default_factory=CaptureSettings)
    extension: ExtensionSettings = field(default_factory=ExtensionSettings)
    notes: NoteSettings = field(default_factory=NoteSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    feishu: FeishuSettings = field(default_factory=FeishuSettings)
    bitable: BitableSettings = field(default_factory=BitableSettings)
    weread: WeReadSettings = field(default_factory=WeReadSettings)
    reviews: ReviewSettings = field(default_factory=ReviewSettings)
    llm: LlmSettings = field(default_factory=LlmSettings)
    mcp: McpSettings = field(default_factory=McpSettings)

    def table(self, kind: type[S]) -> S:
        """Return the table that a feature has declared with this type."""
        return next(value for value in structs.astuple(self) if isinstance(value, kind))
