"""This module has yt-dlp read a video's page, in a child. `in_child.py` is the other side."""

import re
from datetime import date
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from kbtray.capture.browser.cookies import Cookie
from kbtray.capture.transcripts.access import SOUND_SECONDS, Access
from kbtray.capture.transcripts.recording import Recording, Transcript
from kbtray.processes import child

MONTHLY = 30  # yt-dlp is released about this many days apart, to keep up with the sites.
_SECONDS = 120
_MEMORY = 1_000_000_000
# A plug-in could go round the guarding proxy.
_ENVIRONMENT = {"YTDLP_NO_PLUGINS": "1"}


class VideoVisit(msgspec.Struct, frozen=True):
    """A VideoVisit tells the child which page to read, and what it may reach."""

    recording: Recording
    trusted_hosts: list[str]
    cookies: list[Cookie]


def read_subtitles(recording: Recording, access: Access) -> Transcript:
    """Return the video's best subtitles, or no cues if it has none."""
    with TemporaryDirectory(prefix="kbtray-", ignore_cleanup_errors=True) as folder:
        return _ask("video-subtitles", recording, access, Path(folder) / "subtitles", _SECONDS)


def save_sound(recording: Recording, access: Access, file: Path) -> Transcript:
    """Download the video's sound alone, and return a transcript that has all but its cues."""
    return _ask("video-sound", recording, access, file, SOUND_SECONDS)


def release_day() -> date:
    """Return the day on which this yt-dlp was released, which its version gives."""
    year, month, day = map(int, re.findall(r"\d+", version("yt-dlp"))[:3])
    return date(year, month, day)


def is_older_than(days: int) -> bool:
    return (date.today() - release_day()).days > days


def _ask(name: str, recording: Recording, access: Access, file: Path, seconds: float) -> Transcript:
    visit = VideoVisit(recording, access.trusted_hosts, access.cookies)
    return child.ask(
        name, visit, file, answer_type=Transcript, seconds=seconds, memory=_MEMORY, environment=_ENVIRONMENT
    )
