"""Every setting, with its type and default."""

from typing import Literal

from msgspec import field

from kbtray.settings.bitable import Bitable
from kbtray.settings.capture import Capture
from kbtray.settings.feishu import Feishu
from kbtray.settings.llm import Llm
from kbtray.settings.mirror import Mirror
from kbtray.settings.reviews import Mcp, Reviews
from kbtray.settings.search import Search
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
    capture: Capture = field(default_factory=Capture)
    search: Search = field(default_factory=Search)
    feishu: Feishu = field(default_factory=Feishu)
    mirror: Mirror = field(default_factory=Mirror)
    bitable: Bitable = field(default_factory=Bitable)
    reviews: Reviews = field(default_factory=Reviews)
    llm: Llm = field(default_factory=Llm)
    mcp: Mcp = field(default_factory=Mcp)
