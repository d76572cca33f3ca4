"""This module joins cues into paragraphs of Markdown, under their chapters."""

import bisect
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from kbtray.capture.transcripts.recording import Cue, Transcript
from kbtray.text import moments
from kbtray.text.folding import HAN, one_line
from kbtray.text.markdown import escape
from kbtray.text.passages import sentences

# These widths are in columns, of which a Chinese character takes two.
_SHORTEST, _LONGEST = 200, 600
_SHORTEST_BEFORE_A_SILENCE = 60
_SILENCE, _LONG_SILENCE = 4, 30  # seconds
_SLOWEST_SPEECH = 0.12  # seconds for each column
_CHAPTER_LEAD = 1  # A chapter's time is rounded, so its first words may start this many seconds early.
_PUNCTUATED = 150  # Prose has a mark at least this often.

_CHINESE = f"{HAN}\u3000-\u30ff\uff00-\uffef"
# Ranges of Chinese are slow to compile, so these two are left to their first use.
_WIDE = f"[{_CHINESE}\uac00-\ud7af]"
_BREAK_IN_CHINESE = f"(?<=[{_CHINESE}])\n(?=[{_CHINESE}])|(?<=[，。！？；：、])\n"
_MARK = re.compile("[，。！？；]")
_SENTENCE_END = re.compile(r"""[。！？…!?.][”’」』）"')\]]*$""")
_STRETCH = re.compile(r".{1,150}(?:[\s，、,]|$)|.{1,150}", re.DOTALL)


def to_markdown(transcript: Transcript) -> str:
    cues = [part for cue in transcript.cues for part in _parts(cue)]
    chapters = sorted(transcript.chapters, key=lambda chapter: chapter.start)
    starts = [chapter.start - _CHAPTER_LEAD for chapter in chapters]
    everything = "".join(cue.text for cue in cues)
    # Chinese subtitles often have no punctuation, and then only a space shows where one clause ends.
    is_punctuated = len(_MARK.findall(everything)) * _PUNCTUATED > _width(everything)
    blocks, last_speaker = [], ""
    for number, in_chapter in groupby(cues, lambda cue: bisect.bisect(starts, cue.start)):
        if number:
            blocks.append(f"### {escape(one_line(chapters[number - 1].text))}")
        for speaker, turn in groupby(in_chapter, lambda cue: cue.speaker):
            for paragraph in _paragraphs(list(turn)):
                text = "\n".join(cue.text for cue in paragraph)
                text = (re.sub(_BREAK_IN_CHINESE, "", text) if is_punctuated else text).replace("\n", " ")
                name = f"**{escape(speaker)}**: " if speaker not in ("", last_speaker) else ""
                blocks.append(moments.opening(paragraph[0].start, transcript.stem) + name + escape(text))
                last_speaker = speaker or last_speaker
    return "\n\n".join(blocks)


def _parts(cue: Cue) -> Iterator[Cue]:
    """Yield the cue or, if it is too long for a paragraph, its sentences, with their times shared out by length."""
    if _width(cue.text) <= _LONGEST:
        yield cue
        return
    pace, start = max(cue.end - cue.start, 0) / len(cue.text), cue.start
    for sentence in sentences(cue.text):
        for text in _STRETCH.findall(sentence) if _width(sentence) > _LONGEST else [sentence]:
            end = start + pace * len(text)
            if text.strip():
                yield Cue(start, end, text.strip(), cue.speaker)
            start = end


def _paragraphs(cues: list[Cue]) -> Iterator[list[Cue]]:
    """Cut at a silence or else, where the length is good, at the sentence end with the longest pause."""
    widths = [_width(cue.text) + 1 for cue in cues]
    # Machine captions stay on the screen until the next one comes, so a pause shows only as too slow a cue.
    pauses = [
        following.start - min(cue.end, cue.start + width * _SLOWEST_SPEECH)
        for (cue, following), width in zip(pairwise(cues), widths, strict=False)
    ]
    first, width, place = 0, 0, 0
    breaks: list[int] = []
    while place < len(pauses):
        width += widths[place]
        if pauses[place] >= (_SILENCE if width >= _SHORTEST_BEFORE_A_SILENCE else _LONG_SILENCE):
            breaks = [place]
        else:
            is_full = width + widths[place + 1] > _LONGEST
            if width >= _SHORTEST or is_full:
                breaks.append(place)
            if not is_full:
                place += 1
                continue
        last = max(breaks, key=lambda at: (bool(_SENTENCE_END.search(cues[at].text)), round(pauses[at], 1)))
        yield cues[first : last + 1]
        first, width, place, breaks = last + 1, 0, last + 1, []
    yield cues[first:]


def _width(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(re.findall(_WIDE, text))
