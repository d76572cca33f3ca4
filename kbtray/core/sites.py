"""This module reads the list of well-known sites."""

import functools
import tomllib
from typing import NamedTuple

from kbtray.core.i18n import current_language
from kbtray.core.paths import RESOURCES


class KnownSite(NamedTuple):
    """A KnownSite is a site as its readers know it."""

    english: str
    chinese: str
    letter: str  # This and the colour make its icon.
    colour: str
    nicknames: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.chinese if current_language() == "zh" else self.english


@functools.cache
def known_sites() -> dict[str, KnownSite]:
    """Return the sites by their hosts."""
    entries = tomllib.loads((RESOURCES / "sites.toml").read_text("utf-8"))
    return {host: KnownSite._make([*entry[:4], tuple(entry[4:])]) for host, entry in entries.items()}
