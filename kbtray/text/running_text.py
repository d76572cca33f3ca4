"""This module picks out a note's running text, from which its keywords and its summary are taken.

Pictures, captions, footnotes, times and the names above replies say little about its subject.
"""

import re
from collections.abc import Iterable, Iterator

from kbtray.text import moments
from kbtray.text.markdown import prose
from kbtray.text.words import characters

_TARGET = r"\((?:[^()\n]|\([^()\n]{0,200}\)){0,3000}+\)"
_PICTURE = rf"!\[(?P<description>(?:\\.|[^\[\]\\\n]){{0,2000}}+)\]{_TARGET}"
_ANY_PICTURE = re.compile(
    rf"(?P<linked>\[)?{_PICTURE}(?(linked)\](?P<page>{_TARGET}))|!\[\[[^\[\]\n]{{1,300}}\]\]"
)
_FOOTNOTE = re.compile(r"^\[\^[^\[\]\s]{1,50}\]:.*|\[\^[^\[\]\s]{1,50}\]", re.MULTILINE)
# In a thread, each reply opens with a rule, and a line with its author and date.
_POSTER = re.compile(r"^---\n\*\*[^*\n]{1,60}\*\*(?: [^\n]{0,40}\d[^\n]{0,12})?$", re.MULTILINE)
_AROUND_SPEECH = re.compile(f"^(?:{moments.OPENING}|{moments.HEADING}$|{moments.ADVICE}$)", re.MULTILINE)
_FENCES = ("```", "~~~")
_LONGEST_CAPTION, _LONGEST_CREDIT = 500, 80
_USUAL_CAPTION = 280  # columns
# A line that ends in a credit is a caption, even if its picture was not saved.
_CREDIT = re.compile(
    r"(?:\b(?:AP Photo|Getty Images|Photo(?:graph)?(?: by| credit|:)|Image(?: credit)?:)|图片来源|图源|[供配]图|资料图"
    r"|[\s者/][摄攝](?!\w))[^。，]*$"
)
# A wiki links each picture to a page about its file, and always puts a caption below it.
_FILE_PAGE = re.compile(r"/wiki/[^/]+:")
_MARKS_OF_A_CAPTION = re.compile(
    r"""
      ^\W{0,3}(?:[▲△↑]|图\s*[\d一二三四五六七八九十:：丨|｜为]|(?:fig(?:ure|\.)?|photo|image)\s*[\d:])
    | 图为|[供配]图|资料图|图片来源|图源|[\s者][摄攝]|[（(][左中右前后][一二三四]?[）)]
    | \b(?:getty|shutterstock|unsplash|pictured|(?:ap|file)\ photo|(?:photo|image|illustration)(?:graph)?(?:\ by|:)
        |credit:|courtesy\ of)
    | ^([*_])[^*_]+\1$  # It is all in italics.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_GREETING = re.compile(
    r"大家好|[你您]们?好[,!。呀啊]|哈喽|欢迎(?:来到|大家|收|关注|阅读)|好久不见|又见面|^我是"
    r"|^(?:hi|hello|hey|howdy|dear|greetings|welcome|good (?:morning|afternoon|evening)|happy \w+day)\b"
)


def running_text(markdown: str, most: int) -> str:
    """Return up to so many characters of the note's prose, without its pictures, captions and footnotes."""
    return _plain(line for line, _ in _lines(markdown, most))[:most]


def below_pictures(markdown: str, most: int) -> str:
    """Return those lines of `running_text` that stand below a picture and are short enough to be its caption."""
    text = _plain(
        line for line, is_below in _lines(markdown, most) if is_below and not line.startswith(_FENCES)
    )
    return "\n".join(line for line in text.split("\n") if len(line) + len(characters(line)) <= _USUAL_CAPTION)


def is_greeting(folded: str) -> bool:
    return bool(_GREETING.search(folded))


def _lines(markdown: str, most: int) -> Iterator[tuple[str, bool]]:
    """Yield each line that is not plainly a caption, less its pictures, and whether it is beside or below one."""
    picture = None
    # In an encyclopedia, addresses take up most of the Markdown.
    for line in filter(str.strip, markdown[: most * 8].split("\n")):
        is_below = picture is not None
        is_caption = picture is not None and _is_caption(line.strip(), picture)
        pictures = list(_ANY_PICTURE.finditer(line)) if "![" in line else []
        words = _ANY_PICTURE.sub("\n", line) if pictures else line
        picture = pictures[-1] if pictures and not words.strip() else None
        if not (is_caption or (len(words) <= _LONGEST_CAPTION and _CREDIT.search(words[-_LONGEST_CREDIT:]))):
            yield words, is_below or bool(pictures)


def _plain(lines: Iterable[str]) -> str:
    return prose(_POSTER.sub("", _FOOTNOTE.sub("", _AROUND_SPEECH.sub("", "\n".join(lines)))))


def _is_caption(line: str, picture: re.Match[str]) -> bool:
    """Return whether the line below a picture shows itself to be its caption. Often it is just the next paragraph."""
    text = prose(line)
    if len(text) > _LONGEST_CAPTION or line.startswith(("#", *_FENCES)):
        return False
    repeats_description = text == prose(picture["description"] or "")
    return repeats_description or bool(
        _FILE_PAGE.search(picture["page"] or "") or _MARKS_OF_A_CAPTION.search(line)
    )
