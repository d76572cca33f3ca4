"""This module lists kbtray's features, and defines what a feature can declare.

Every process reads the declarations, even one that only prints a setting. So a `feature.py` imports next to
nothing, and names its code as "package.module:attribute" for `core.loading.load`.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from kbtray.core.loading import load
from kbtray.core.paths import Folders
from kbtray.settings import Settings
from kbtray.settings.section import Section

# The tray menu and `kbtray status` list the sources in this order.
_FEATURES = (
    "kbtray.capture.feature:FEATURE",
    "kbtray.extension.feature:FEATURE",
    "kbtray.feishu.inbox.feature:FEATURE",
    "kbtray.feishu.mirror.feature:FEATURE",
    "kbtray.feishu.bitable.feature:FEATURE",
    "kbtray.capture.books.feature:FEATURE",
    "kbtray.capture.files.feature:FEATURE",
    "kbtray.speech.feature:FEATURE",
    "kbtray.index.feature:FEATURE",
    "kbtray.recall.feature:FEATURE",
)


@dataclass(frozen=True)
class SourceKind:
    """A SourceKind declares a source, which gives it a switch in the settings and the tray menu, and a status.

    Attributes:
        name: The switch is the setting `sources.<name>`.
        title: Returns the text of the menu entry. It is a function because the language can change.
        runner: Names the `capture.source.Source` subclass that the engine runs while the switch is on.
            The clipboard has none, since it needs a display and so the tray runs it.
        is_on_by_default: Says how the switch stands until the user moves it.
        is_offered: Says whether the menu shows the switch even while it is off.
        needs_setup: Says whether switching on must open the settings page called `name` instead.
        check_title: Returns the text of a menu entry that makes the sources look for news at once.
    """

    name: str
    title: Callable[[], str]
    runner: str = ""
    is_on_by_default: bool = False
    is_offered: Callable[[Settings], bool] = lambda settings: True
    needs_setup: Callable[[Settings, Folders], bool] = lambda settings, folders: False
    check_title: Callable[[], str] | None = None

    @property
    def switch(self) -> str:
        return f"sources.{self.name}"

    def is_on(self, settings: Settings) -> bool:
        return bool(getattr(settings.sources, self.name))


@dataclass(frozen=True)
class Feature:
    """A Feature is all that one part of kbtray adds to the rest.

    Attributes:
        job_kinds: Names a module. Each `JobKind` in it becomes known to the engine.
        sources: Declares what brings notes in by itself.
        settings: Gives the tables that this feature adds to the settings file, by name.
        schedules: Names functions of the context. The engine calls each once a minute, and soon after a note
            is written, to queue what has come due. Each must be quick.
        link_routes: Names functions that may save a link in place of fetching it. See `intake.LinkRoute`.
    """

    job_kinds: str = ""
    sources: Sequence[SourceKind] = ()
    settings: Mapping[str, type[Section]] = field(default_factory=dict)
    schedules: Sequence[str] = ()
    link_routes: Sequence[str] = ()


def all_features() -> list[Feature]:
    return [load(name) for name in _FEATURES]


def all_sources() -> list[SourceKind]:
    return [source for feature in all_features() for source in feature.sources]


@functools.cache
def settings_type() -> type[Settings]:
    """Return `Settings` extended with a switch for each source, and with the features' own tables."""
    switches = [(source.name, bool, source.is_on_by_default) for source in all_sources()]
    tables: dict[str, type] = {"sources": msgspec.defstruct("Sources", switches, bases=(Section,))}
    for feature in all_features():
        tables |= feature.settings
    fields = [(name, table, table()) for name, table in tables.items()]
    return msgspec.defstruct("Settings", fields, bases=(Settings,))  # type: ignore[return-value]
