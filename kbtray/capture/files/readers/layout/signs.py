"""This module has the signs in a line's own words that tell what the line is."""

import re

BULLETS = "•●○▪■□◦‣⁃∙◆◇►▶▸➢➤❖"
_CHINESE_NUMBER = "[一二三四五六七八九十百零〇]{1,4}"
BULLET = re.compile(rf"[{BULLETS}] ?|[·*∗–—-] ")
ITEM_NUMBER = re.compile(r"(\d{1,3})[.)] ")
ITEM_LETTER = re.compile(r"\(?(?:[a-z]|[ivx]{2,4})\) |(?:[a-z]|[ivx]{2,4})\. |\(\d{1,2}\) ")
# These open a paragraph too, but Markdown has no list for them.
_LABEL = (
    rf"\[\d{{1,3}}\] |\d{{1,2}}[.．、)）](?=[^\d\s.])|[(（](?:\d{{1,2}}|{_CHINESE_NUMBER})[)）]|{_CHINESE_NUMBER}、"
    "|[①-⑳☐☑☒✓✔]"
)
MARKER = re.compile("|".join([BULLET.pattern, ITEM_NUMBER.pattern, ITEM_LETTER.pattern, _LABEL]))
CAPTION = re.compile(
    r"(?i)(?:fig(?:ure|\.)?|table|listing|algorithm|图|表) ?[\dIVX]+(?:[.-]\d+)*(?:[.:：]| (?-i:[^a-z])|$)"
)
LEADER = re.compile(r" ?(?:[.·…] ?){5,}+(?=\w{1,5}$)")  # the dots in a table of contents
_SENTENCE_END = re.compile(r"[.!?:。！？：…][\"'”’)）\]」]*(?:\d{1,2}|\[[\d, –-]+\])?$")
# Each number's place in this list is its depth. Decimal numbers show their own.
_SECTION_NUMBERS = [
    re.compile(rf"第(?:{_CHINESE_NUMBER}| ?\d+ ?)(?:[章篇]|部分)|(?i:chapter|part|appendix) [\dA-Z]+\b"),
    re.compile(rf"[IVX]{{1,5}}\. |{_CHINESE_NUMBER}、|第{_CHINESE_NUMBER}节"),
    re.compile(rf"[A-H]\. |[(（]{_CHINESE_NUMBER}[)）]"),
]
_NOT_LETTERS = re.compile(r"[\W_]+")
_DECIMAL = re.compile(r"(\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)(?:\.? |[.、]?(?=[^\x00-\u2fff]))")


def letters(text: str) -> str:
    """Return a text's letters and digits, by which two ways of writing a title can be compared."""
    return _NOT_LETTERS.sub("", text).casefold()


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-16:]))


def runs_on(above: str, below: str) -> bool:
    """Return whether the words alone show that a sentence goes on from one line to the next."""
    return below[:1].islower() and not ends_sentence(above) and not ITEM_LETTER.match(below)


def is_marker(text: str) -> bool:
    """Return whether a text is only the bullet or the number of an item."""
    return bool(
        MARKER.fullmatch(text) or MARKER.fullmatch(f"{text} ") or re.fullmatch(r"\d{1,2}[．、）]", text)
    )


def is_chapter_label(text: str) -> bool:
    return bool(_SECTION_NUMBERS[0].fullmatch(text))


def section_depth(text: str) -> int | None:
    """Return how deep a heading's number puts it, such as 2 for "3.1", or None if it has no number."""
    if decimal := _DECIMAL.match(text):
        return 1 + decimal[2].count(".")
    return next((depth for depth, number in enumerate(_SECTION_NUMBERS) if number.match(text)), None)
