"""Every setting, with its type and default."""

from typing import Literal

from msgspec import field

from kbtray.settings.capture import Capture
from kbtray.settings.feishu import Feishu
from kbtray.settings.llm import Llm
from kbtray.settings.search import Search
from kbtray.settings.section import Section

FORMAT = 1


class Sources(Section, frozen=True):
    clipboard: bool = True
    feishu: bool = False
    drop_folder: bool = False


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
    capture: Capture = field(default_factory=Capture)
    search: Search = field(default_factory=Search)
    feishu: Feishu = field(default_factory=Feishu)
    llm: Llm = field(default_factory=Llm)
