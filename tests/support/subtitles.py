"""These helpers write subtitles and video pages, and read a transcript back."""

import re

from kbtray.text.markdown import readable


def stamp(seconds, separator="."):
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{separator}{milliseconds:03}"


def timed(lines, seconds=3):
    """Each line follows the last without a pause."""
    return [(number * seconds, (number + 1) * seconds, line) for number, line in enumerate(lines)]


def srt(cues):
    return "".join(
        f"{number}\n{stamp(start, ',')} --> {stamp(end, ',')}\n{text}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    )


def vtt(cues):
    return "WEBVTT\n\n" + "".join(f"{stamp(start)} --> {stamp(end)}\n{text}\n\n" for start, end, text in cues)


def rolling_vtt(cues):
    """As YouTube writes machine captions: below the line before, word by word, and then held for 10 ms."""
    blocks, before = ["WEBVTT\nKind: captions\nLanguage: en"], " "
    for start, end, text in cues:
        first, *rest = text.split(" ")
        words = first + "".join(f"<{stamp(start + 0.1)}><c> {word}</c>" for word in rest)
        blocks.append(f"{stamp(start)} --> {stamp(end - 0.01)} align:start position:0%\n{before}\n{words}")
        blocks.append(f"{stamp(end - 0.01)} --> {stamp(end)} align:start position:0%\n{text}\n ")
        before = text
    return "\n\n".join(blocks) + "\n"


def video_page(player, title="A talk", head='<meta property="og:type" content="video.other">'):
    return (
        f'<!doctype html><html lang="en"><meta charset=utf-8><title>{title}</title>{head}'
        f'<meta property="og:title" content="{title}"><meta property="og:description" content="The blurb.">'
        f"<body><h1>{title}</h1>{player}<p>The blurb.</p></body></html>"
    )


def scripted_player(track):
    """A player that a script sets up, so that only yt-dlp finds its track."""
    tracks = f"[{{kind: 'captions', label: 'en', file: '{track}'}}]"
    return f"<script>jwplayer('p').setup({{file: '/v.mp4', tracks: {tracks}}});</script>"


def paragraphs_of(markdown):
    """The time and the words of each paragraph, as they read."""
    return re.findall(r"^((?:\d+:)?\d+:\d\d) (.*)$", readable(markdown)[0], re.MULTILINE)


def words_of(markdown):
    return " ".join(text for _, text in paragraphs_of(markdown)).split()
