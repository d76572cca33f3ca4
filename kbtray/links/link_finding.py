"""This module finds links in text, and tells a copied link from text that merely holds one."""

import re
from dataclasses import dataclass

from kbtray.core.addresses import is_web_address
from kbtray.links.remarks import read_remark
from kbtray.links.share_text import read_share_text, title_in_brackets

LONGEST_LINK = 8_000
_LONGEST_SHARE_TEXT = 300  # So many characters around a link still count as an app's share text.
_LINK = re.compile(
    r"https?://[^\s<>\"`\x00-\x1f\x7f\u200b-\u200f\u2018-\u201f\u2026\u3000-\u3004\u3008-\u3020\ud800-\udfff\ufeff"
    r"！，：；？～\U0001f000-\U0001faff]+",
    re.IGNORECASE,
)
# Among parameters, an address after a comma is more likely to be one of several values.
_NEXT_LINK = re.compile(r"[,;|]https?://", re.IGNORECASE)
_TRAILING = ".,;:!?'*~([{（"
_BRACKETS = {")": "(", "]": "[", "}": "{", "）": "（"}
# Where letters or digits run straight into Chinese, the sentence may have gone on without a space.
_RUN_ON = re.compile(r"(?<=[A-Za-z0-9])[\u4e00-\u9fff（]")
_NOTHING_BUT_PUNCTUATION = re.compile(r"[\W_]*(?:\d{1,3}[.、)][\W_]*)?")


@dataclass(frozen=True)
class Link:
    """A Link is an address that was copied, with whatever the words around it said."""

    url: str
    title: str = ""
    own_words: str = (
        ""  # A person may have written them, so they are kept only if the user asks to save them.
    )
    is_personal: bool = False  # It came in a text message to the user, so its note is private.

    def with_own_words(self) -> tuple[str, str]:
        """Return the title and the remark for a link that the user asked to save."""
        title = "" if self.title else title_in_brackets(self.own_words)
        return (title, "") if title else (self.title, self.own_words)


def find_links(text: str) -> list[str]:
    """Return each link once, in order, without the punctuation around it."""
    return list(dict.fromkeys(url for url, _, _ in _spans(text)))


def without_links(text: str) -> str:
    return _around(text, _spans(text))


def copied_links(text: str) -> list[Link]:
    """Return the links of a copy that is only links, or an app's share text.

    Any other copy is private, and gives none.
    """
    if urls := _links_alone(text):
        return [Link(url) for url in urls]
    if len(text) > LONGEST_LINK or len(spans := _spans(text)) != 1:
        return []
    url, start, end = spans[0]
    before, after = text[:start], text[end:]
    if len(before + after) > _LONGEST_SHARE_TEXT or not (shared := read_share_text(before, url, after)):
        return []
    return [Link(url, shared.title, shared.own_words, shared.is_personal)]


def given_links(text: str) -> list[Link]:
    """Return the links of a text that the user has asked to save, or none if it should be saved as text.

    Besides what `copied_links` takes, that is one link with a few words around it. They become its remark.
    """
    if (links := copied_links(text)) or len(text) > LONGEST_LINK or len(spans := _spans(text)) != 1:
        return links
    url, start, end = spans[0]
    remark = read_remark(text[:start], url, text[end:])
    return [] if remark is None else [Link(url, own_words=remark)]


def _links_alone(text: str) -> list[str]:
    """Return each link once, or none if any line holds more than links and punctuation."""
    urls: list[str] = []
    for line in filter(str.strip, text.splitlines()):
        spans = _spans(line)
        if not spans or not _NOTHING_BUT_PUNCTUATION.fullmatch(_around(line, spans)):
            return []
        urls += [url for url, _, _ in spans]
    return list(dict.fromkeys(urls))


def _around(text: str, spans: list[tuple[str, int, int]]) -> str:
    pieces, position = [], 0
    for _, start, end in spans:
        pieces.append(text[position:start])
        position = end
    return " ".join([*pieces, text[position:]])


def _spans(text: str) -> list[tuple[str, int, int]]:
    """Return each link with its start and end in the text."""
    spans, position = [], 0
    while match := _LINK.search(text, position):
        url = _trimmed(match[0]) if len(match[0]) <= LONGEST_LINK else match[0]
        position = match.start() + max(len(url), 1)
        if len(url) <= LONGEST_LINK and is_web_address(url):
            spans.append((url, match.start(), position))
    return spans


def _trimmed(url: str) -> str:
    """Cut off the punctuation, prose or next link that the pattern took in at the end of an address."""
    url = url.partition("](")[0]  # It may be the label of a Markdown link.
    if (next_link := _NEXT_LINK.search(url)) and "?" not in url[: next_link.start()]:
        url = url[: next_link.start()]
    scheme, _, rest = url.partition("://")
    # Chinese may fill a path segment or a value (/wiki/C语言); after a host or a long code it is prose.
    run_on = _RUN_ON.search(rest)
    if run_on and (
        not re.search("[/?#]", before := rest[: run_on.start()])
        or re.search(r"(?:\.s?html?|/(?=[A-Za-z]*\d)[A-Za-z0-9]{7,})$", before)
    ):
        url = f"{scheme}://{before}"
    while (end := url[-1]) in _TRAILING or (end in _BRACKETS and url.count(end) > url.count(_BRACKETS[end])):
        url = url[:-1]
    return url
