"""This module defines the `[capture]` table of the settings."""

from typing import Annotated

from msgspec import Meta, field

from kbtray.core.paths import RESOURCES
from kbtray.settings.section import Section


def _default_ignored_hosts() -> tuple[str, ...]:
    lines = (RESOURCES / "ignored_hosts.txt").read_text("utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))


class CaptureSettings(Section, frozen=True):
    """These settings say which links are captured, how they are fetched, and what is kept besides their text."""

    ignored_hosts: tuple[str, ...] = field(default_factory=_default_ignored_hosts)
    trusted_hosts: tuple[str, ...] = ()  # private hosts that a link from any origin may reach
    keep_pages_days: Annotated[int, Meta(ge=0)] = 90
    save_images: bool = True
    save_transcripts: bool = True
    use_browser: bool = True
    drop_folder: str = ""  # empty for `kbtray-drop`, beside the default vault
    ask_first: bool = False  # whether a copied link waits until the user says to save it
    ask_remark: bool = False  # whether to ask for a remark after "Save the clipboard now"
