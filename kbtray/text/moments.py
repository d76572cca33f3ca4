"""This module writes and reads the time with which each paragraph of a transcript opens, such as `[12:34](…?t=754)`.

Every such link ends in its seconds, so that one link of a transcript gives the link to any other moment.
"""

import re

from kbtray.text.escaping import escape_address

_CLOCK = r"(?:\d{1,3}:)?\d\d?:\d\d"
_ONLY_CLOCK = re.compile(rf"{_CLOCK}(?= )")
# A subtitle file has no recording to link to, so its times are in bold.
OPENING = rf"(?:\[{_CLOCK}\]\([^\s()]*[?&#]t=\d+\)|\*\*{_CLOCK}\*\*) "
_WORD = "(?:Transcript|文字稿)"  # The interface may have been in either language.
HEADING = f"## {_WORD}"
# This line stands in for a missing transcript. A page may have one like it, but only ours names kbtray.
ADVICE = rf"\*{_WORD}[:：].*kbtray.*\*"
# The user may write between the paragraphs, so a transcript runs to its last time before the next main heading.
SECTION = re.compile(rf"^{HEADING}$(?:(?:\n(?!##? |{OPENING}).*)*+\n{OPENING}.*)++", re.MULTILINE)
_FIRST_WEB_LINK = re.compile(rf"\n\[{_CLOCK}\]\((https?://[^\s()]*[?&#]t=)\d+\) ")


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"


def opening(seconds: float, stem: str) -> str:
    """Return the Markdown that opens a paragraph. A `stem` is the address of a moment, less its seconds."""
    return f"[{clock(seconds)}]({escape_address(stem)}{int(seconds)}) " if stem else f"**{clock(seconds)}** "


def stem_in(markdown: str) -> str:
    """Return the stem of a transcript's links to the web. Times elsewhere in the text may lead to other recordings."""
    return match[1] if (match := _FIRST_WEB_LINK.search("".join(SECTION.findall(markdown)))) else ""


def seconds_in(time: str) -> float:
    parts = reversed(time.split(":"))
    return sum(float(part) * 60.0**place for place, part in enumerate(parts))


def seconds_near(text: str, offset: int) -> int | None:
    """Return the time of the paragraph at this offset of a readable text or, in a chapter's title, of the next."""
    line, next_line = text.rfind("\n", 0, offset) + 1, text.find("\n", offset) + 1
    match = _ONLY_CLOCK.match(text, line) or (next_line and _ONLY_CLOCK.match(text, next_line))
    return int(seconds_in(match[0])) if match else None


def clock_of(moment: str) -> str:
    """Return the time that the address of a moment leads to."""
    return clock(int(moment.rpartition("=")[2]))
