"""This module picks out a note's running text, from which its keywords and its summary are taken.

Pictures, their captions and footnotes stand beside the text, and say little about what the note is about.
"""

import re

from kbtray.text.markdown import prose

_TARGET = r"\((?:[^()\n]|\([^()\n]{0,200}\)){0,3000}+\)"
_PICTURE = rf"!\[(?P<description>(?:\\.|[^\[\]\\\n]){{0,2000}}+)\]{_TARGET}"
_ANY_PICTURE = re.compile(
    rf"(?P<linked>\[)?{_PICTURE}(?(linked)\](?P<page>{_TARGET}))|!\[\[[^\[\]\n]{{1,300}}\]\]"
)
_FOOTNOTE = re.compile(r"^\[\^[^\[\]\s]{1,50}\]:.*|\[\^[^\[\]\s]{1,50}\]", re.MULTILINE)
_LONGEST_CAPTION = 500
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


def running_text(markdown: str, most: int) -> str:
    """Return up to so many characters of the note's prose, without its pictures, captions and footnotes."""
    kept, picture = [], None
    # In an encyclopedia, addresses take up most of the Markdown.
    for line in filter(str.strip, markdown[: most * 8].split("\n")):
        is_caption = picture is not None and _is_caption(line.strip(), picture)
        pictures = list(_ANY_PICTURE.finditer(line)) if "![" in line else []
        words = _ANY_PICTURE.sub("\n", line) if pictures else line
        picture = pictures[-1] if pictures and not words.strip() else None
        if not is_caption:
            kept.append(words)
    return prose(_FOOTNOTE.sub("", "\n".join(kept)))[:most]


def _is_caption(line: str, picture: re.Match[str]) -> bool:
    """Return whether the line below a picture shows itself to be its caption. Often it is just the next paragraph."""
    text = prose(line)
    if len(text) > _LONGEST_CAPTION or line.startswith(("#", "```", "~~~")):
        return False
    repeats_description = text == prose(picture["description"] or "")
    return repeats_description or bool(
        _FILE_PAGE.search(picture["page"] or "") or _MARKS_OF_A_CAPTION.search(line)
    )
