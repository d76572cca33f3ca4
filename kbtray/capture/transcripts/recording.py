"""This module defines what is known of a video or podcast, and of the words that are spoken in it."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

import msgspec

from kbtray.core.addresses import for_storing, is_listed, is_web_address
from kbtray.links.one_time import is_secret
from kbtray.text.folding import HAN

LARGEST_SOUND = 500_000_000  # bytes of a download
# These sites take the moment as a parameter. Other players take it as a fragment, as browsers do.
_TIME_IN_QUERY = ("bilibili.com", "youtube.com", "youtu.be", "podcasts.apple.com")
_TIME_PARAMETER = re.compile(r"(?:t|start)=.*")
_SPELLINGS = {"zho": "zh", "chi": "zh", "cmn": "zh", "eng": "en"}
_CHINESE, _JAPANESE = re.compile(f"[{HAN}]"), re.compile("[\u3040-\u30ff]")


class Track(msgspec.Struct, frozen=True):
    """A Track is one set of subtitles. Jobs store it, so its fields must not be renamed."""

    address: str
    language: str = ""
    is_machine: bool = False


class Recording(msgspec.Struct, frozen=True):
    """A Recording is what a page shows of its video or podcast. Jobs store it, so its fields must not be renamed."""

    page: str
    title: str = ""
    language: str = ""  # the one that is most likely spoken
    file: str = ""  # the address of the sound or video itself, if it is one plain file
    tracks: tuple[Track, ...] = ()
    chapters: str = ""  # the address of a track of chapters
    feeds: tuple[str, ...] = ()
    is_on_video_site: bool = False  # Its subtitles are for yt-dlp to find.

    @property
    def may_have_subtitles(self) -> bool:
        return bool(self.tracks or self.feeds or self.is_on_video_site)

    @property
    def stem(self) -> str:
        """Return the address of a moment, less its seconds.

        An unknown site's player may ignore the time, whereas a browser that is given the file obeys it.
        """
        is_lasting = self.file and not (is_secret(self.file) or is_listed(self.page, _TIME_IN_QUERY))
        return stem_of(self.file if is_lasting else self.page)


class Cue(msgspec.Struct, frozen=True, array_like=True):
    """A Cue is a few words with the seconds at which they start and end. A chapter is a cue that holds its title."""

    start: float
    end: float
    text: str
    speaker: str = ""


class Transcript(msgspec.Struct, frozen=True):
    """A Transcript is all that it takes to write a recording's words into its note."""

    cues: list[Cue] = []
    chapters: list[Cue] = []
    stem: str = ""  # the address of a moment, less its seconds
    is_private: bool = False  # It came from an intranet, or needed the user's sign-in.


def stem_of(address: str) -> str:
    """Return what a number of seconds is appended to, for a link to that moment of a page or file."""
    if not is_web_address(address):
        return f"{address}#t="
    parts = urlsplit(for_storing(address))._replace(fragment="")
    if not is_listed(address, _TIME_IN_QUERY):
        return f"{parts.geturl()}#t="
    kept = [pair for pair in parts.query.split("&") if pair and not _TIME_PARAMETER.fullmatch(pair)]
    return parts._replace(query="&".join([*kept, "t="])).geturl()


def best_first(tracks: Iterable[Track], spoken: str) -> list[Track]:
    """Put the tracks in the spoken language first, and among equals a person's before a machine's."""
    return sorted(tracks, key=lambda track: (_base(track.language) != _base(spoken), track.is_machine))


def language_of_title(title: str) -> str:
    """Return the language that a title's script gives away, if it does."""
    if _JAPANESE.search(title):
        return "ja"
    return "zh" if _CHINESE.search(title) else ""


def _base(language: str) -> str:
    """Return a language without its region or script. Bilibili names a machine's Chinese `ai-zh`."""
    base = re.split("[-_]", language.lower().removeprefix("ai-"))[0]
    return _SPELLINGS.get(base, base)
