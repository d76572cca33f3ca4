"""This module reads SRT, WebVTT and the JSON transcripts and chapters of podcasts."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

import msgspec
from msgspec.structs import replace

from kbtray.capture.transcripts.recording import Cue
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.text.decoding import decode
from kbtray.text.folding import UNSPACED, as_seen, one_line
from kbtray.text.moments import seconds_in

# Editors and translators leave spaces, Chinese punctuation and a colon before the fraction.
_CLOCK = re.compile(r"\d{1,3}(?:[:：] ?\d\d?(?!\d)){1,2}")
_TIME = rf"{_CLOCK.pattern}(?:[.,，:] ?\d{{1,6}})?"
_SETTINGS = r"(?:[ \t]++(?:align|line|position|region|size|vertical|[ADLST]|[XY][12]):\S++)*+"
# Whisper prints the timing in brackets, with the words on the same line.
_TIMING = re.compile(rf"^[ \t]*+[\[-]?({_TIME})[ \t]*+-{{1,3}}>[ \t]*+({_TIME})\]?{_SETTINGS}", re.MULTILINE)
_NAME = re.compile(r"\n\n[^\n]++\n\Z")
_NUMBER = re.compile(r"\n[ \t]*+\d++[ \t]*+\n\s*+\Z")
_LONE_NUMBER = re.compile(r"\n\n\d++\n\Z")
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,100})?[ \t]+([^<>\n]{1,100})>")
_STYLING = re.compile(
    r"(?i)<rt>[^<>]*+</rt>|</?(?:[biuscv]|em|font|lang|ruby|rt|span|strong)(?:\.[\w.-]{1,200})?>"
    rf"|<(?:font|lang|span|v)[ \t][^<>\n]{{0,200}}>|<{_TIME}>|\{{\\[^{{}}\n]{{1,200}}\}}"
)
# ASS writes a line break as `\N` and a space as `\h`. After a drive's letter, `\N` starts a folder's name.
_LINE_BREAK = re.compile(r"(?i:<br ?/?>)|(?<!\b[A-Z]:)\\N|\\h(?![a-z])")
_ENTITY = re.compile(r"&#?\w{2,8};")
# Ranges of Chinese are slow to compile, so this is left to its first use.
_WORD = rf"[{UNSPACED}]|[^\s{UNSPACED}]++"
_MOST_SECONDS = 999 * 3600  # A clock shows no more.
_LEAST_OVERLAP = 4  # words, for a repeat that is not a whole line
_FLASH = 0.02  # seconds, in which nobody says a line again
_MOST_WORDS = 80  # A cue that is longer than this is no caption, and does not roll.


class _Segment(msgspec.Struct, rename="camel"):
    start_time: float | None = None
    end_time: float | None = None
    body: str | None = None
    speaker: str | None = None
    title: str | None = None  # of a chapter
    toc: bool | None = None  # A chapter that only changes the picture says false.


class _Podcast(msgspec.Struct):
    segments: list[_Segment] = []
    chapters: list[_Segment] = []


def read_cues(data: bytes) -> list[Cue]:
    """Return each word of the subtitles once, in the file's order. Raise KbtrayError if they are in no known format."""
    text = re.sub("\r+\n?", "\n", decode(data)[0]).replace("\ufeff", "").strip()
    is_vtt = text.startswith("WEBVTT")
    try:
        # A stream is cut into parts, and a cue that crosses a cut is in both.
        cues = list(
            _json_cues(text) if text.startswith("{") else dict.fromkeys(_timed_cues(text, is_vtt=is_vtt))
        )
    except msgspec.DecodeError:
        cues = []
    if not (cues or is_vtt):
        raise KbtrayError(tr("The subtitles are not in SRT, WebVTT or a podcast's JSON."))
    return [cue for cue in _unrolled(cues) if cue.text]


def _json_cues(text: str) -> Iterator[Cue]:
    podcast = msgspec.json.decode(text, type=_Podcast, strict=False)
    start = 0.0
    for each in podcast.segments or podcast.chapters:
        if each.start_time is not None and 0 <= each.start_time < _MOST_SECONDS:
            start = each.start_time
        if each.toc is not False:
            words, speaker = one_line(as_seen(each.body or each.title or "")), one_line(each.speaker or "")
            end = each.end_time if each.end_time and start < each.end_time < _MOST_SECONDS else start
            yield Cue(start, end, words, speaker)


def _timed_cues(text: str, *, is_vtt: bool) -> Iterator[Cue]:
    """Yield a cue for each line of timing. All that follows it is its text, so a damaged file loses no words."""
    head, *rest = _TIMING.split(text)
    timed = list(zip(rest[::3], rest[1::3], rest[2::3], strict=True))
    # Just above each timing may stand that cue's name or, in SRT, its number. Where the first cue has no number, a
    # number that ends a cue was spoken.
    name = _NAME if is_vtt else _NUMBER if _NUMBER.search(f"\n{head}") else _LONE_NUMBER
    if timed and not is_vtt:
        timed.insert(0, ("0:00", "0:00", f"\n\n{head}"))
    for start, end, following in timed:
        first, *blocks = name.sub("", following).split("\n\n")
        said = [first, *(each for each in blocks if not (is_vtt and _NOT_A_CUE.match(each.lstrip())))]
        unvoiced, *voiced = _VOICE.split("\n".join(said))
        turns = [("", unvoiced), *zip(voiced[::2], voiced[1::2], strict=True)]
        for speaker, words in turns[1:] if voiced and not unvoiced.strip() else turns:
            yield Cue(_seconds(start), _seconds(end), _plain(words), _plain(speaker))


def _seconds(time: str) -> float:
    clock = _CLOCK.findall(time)[0]
    return seconds_in(f"{clock.replace('：', ':')}.{time[len(clock) + 1 :].strip()}")


def _plain(marked_up: str) -> str:
    text = _STYLING.sub("", _LINE_BREAK.sub("\n", marked_up))
    text = as_seen(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    return "\n".join(filter(None, map(one_line, text.split("\n"))))


def _unrolled(cues: list[Cue]) -> list[Cue]:
    """Remove the words that each cue repeats from the one before, as captions do that scroll up the screen.

    People repeat themselves too, so a repeat stays unless it only flashes up, or the whole track shows that it rolls.
    """
    pairs = list(pairwise(cues))
    repeats = [_repeated(before.text, cue.text) for before, cue in pairs]
    rolled = sum(
        bool(length) and before.text != cue.text for length, (before, cue) in zip(repeats, pairs, strict=True)
    )
    if rolled < max(2, len(pairs) / 3):
        repeats = [
            length if 0 < cue.end - cue.start < _FLASH else 0
            for length, cue in zip(repeats, cues[1:], strict=True)
        ]
    return [
        replace(cue, text=cue.text[length:].lstrip())
        for cue, length in zip(cues, [0, *repeats], strict=False)
    ]


def _repeated(before: str, text: str) -> int:
    """Return how many characters at a text's start repeat the end of the one before: whole lines, or many words."""
    old, new = list(re.finditer(_WORD, before)), list(re.finditer(_WORD, text))
    old_words, new_words = [word[0] for word in old], [word[0] for word in new]
    for count in range(min(len(old), len(new), _MOST_WORDS), 0, -1):
        if old_words[-count] == new_words[0] and old_words[-count:] == new_words[:count]:
            start = old[-count].start()
            if count >= _LEAST_OVERLAP or not start or before[start - 1] == "\n":
                return new[count - 1].end()
    return 0
