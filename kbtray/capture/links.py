"""Finding links in text, and telling a copied link from text that merely holds one."""

import re
from dataclasses import dataclass

from kbtray.addresses import is_listed, is_web_address
from kbtray.text.folding import one_line

LONGEST_LINK = 8_000
_LONGEST_SHARE_TEXT = 300  # without its link
_LINK = re.compile(
    r"https?://[^\s<>\"`\x00-\x1f\x7f\u200b-\u200f\u2018-\u201f\u2026\u3000-\u3004\u3008-\u3020\ud800-\udfff\ufeff"
    r"！，：；？～\U0001f000-\U0001faff]+",
    re.IGNORECASE,
)
_TRAILING = ".,;:!?'*~([{（"
_BRACKETS = {")": "(", "]": "[", "}": "{", "）": "（"}
# A host, or a run of letters and digits, straight into Chinese: the sentence has gone on without a space.
_RUN_ON = re.compile(r"(?<=[A-Za-z0-9])[\u4e00-\u9fff（]")
_NOTHING_BUT_PUNCTUATION = re.compile(r"[\W_]*(?:\d{1,3}[.、)][\W_]*)?")
_SHARE_HOSTS = ("b23.tv", "xhslink.com", "v.douyin.com", "v.kuaishou.com", "163cn.tv", "dw4.co")
_SHARE_PHRASES = re.compile(
    r"复制(?:此|本条|这条|这段)?(?:链接|信息|消息|内容|口令)?[，,]?\s*(?:后)?打开|打开【[^】]+】|分享自|[（(]\s*(?:分享|来自)\s*@"
    r"|分享.{0,60}(?:单曲|专辑|歌单|文章|视频|笔记|播客|帖子)\s*[:：《「【]|点击链接(?:查看|阅读|观看)"
    r"|[-–|_]\s*(?:知乎|哔哩哔哩|小红书|今日头条|掘金|少数派|豆瓣|微博|简书|CSDN(?:博客| App)?)\s*(?:[】」\n]|$)"
)
# A text message from a bank or a courier is worded much like share text.
_PERSONAL_CODE = re.compile(
    r"(?:验证码|校验码|动态码|取件码|密码)[\s是为:：]*(?=[A-Za-z-]*\d)[A-Za-z0-9-]{4}"
)
_TITLE_ALONE = re.compile(r"\s*[【《「][^\n]+[】》」][\s:：]*")
_BRACKETED = re.compile(r"【(.{4,})】|《(.+)》|「(.+)」")


@dataclass(frozen=True)
class Link:
    url: str
    title: str = ""
    own_words: str = ""  # around the link, and perhaps a person's: kept only if the user asked to save them


def find_links(text: str) -> list[str]:
    """Each link once, in order, without the punctuation around it."""
    return list(dict.fromkeys(url for url, _, _ in _spans(text)))


def without_links(text: str) -> str:
    pieces, position = [], 0
    for _, start, end in _spans(text):
        pieces.append(text[position:start])
        position = end
    return " ".join([*pieces, text[position:]])


def copied_links(text: str) -> list[Link]:
    """The links in a copy that is links alone, or an app's share text. Anything else is private, and gives none."""
    lines = [line for line in text.splitlines() if line.strip()]
    if all(find_links(line) and _NOTHING_BUT_PUNCTUATION.fullmatch(without_links(line)) for line in lines):
        return [Link(url) for url in find_links(text)]
    if len(text) > LONGEST_LINK or len(spans := _spans(text)) != 1 or _PERSONAL_CODE.search(text):
        return []
    url, start, end = spans[0]
    before, after = text[:start], text[end:]
    if len(before + after) > _LONGEST_SHARE_TEXT:
        return []
    if _SHARE_PHRASES.search(f"{before.rstrip()}\n{after}") or (
        _TITLE_ALONE.fullmatch(before) and _NOTHING_BUT_PUNCTUATION.fullmatch(after)
    ):
        return [Link(url, _shared_title(before))]
    if is_listed(url, _SHARE_HOSTS):
        # Apps change their wording, but these words may as well be a message to a friend.
        return [Link(url, _bracketed_title(before), one_line(f"{before} {after}"))]
    return []


def _spans(text: str) -> list[tuple[str, int, int]]:
    spans, position = [], 0
    while match := _LINK.search(text, position):
        url = _trimmed(match[0]) if len(match[0]) <= LONGEST_LINK else match[0]
        position = match.start() + max(len(url), 1)
        if len(url) <= LONGEST_LINK and is_web_address(url):
            spans.append((url, match.start(), position))
    return spans


def _trimmed(url: str) -> str:
    url = url.partition("](")[0]  # a Markdown link whose label is an address
    scheme, _, rest = url.partition("://")
    # Chinese may fill a path segment or a value (/wiki/C语言); after a host or a long code it is prose.
    run_on = _RUN_ON.search(rest)
    if run_on and (
        not re.search("[/?#]", before := rest[: run_on.start()])
        or re.search(r"(?:\.s?html?|/(?=[A-Za-z]*\d)[A-Za-z0-9]{7,})$", before)
    ):
        url = f"{scheme}://{before}"
    while url[-1] in _TRAILING or (
        url[-1] in _BRACKETS and url.count(url[-1]) > url.count(_BRACKETS[url[-1]])
    ):
        url = url[:-1]
    return url


def _shared_title(text: str) -> str:
    if _TITLE_ALONE.fullmatch(text) and (title := _bracketed_title(text)):
        return title
    text = re.sub(r"^[\d. ]*复制打开\w+，看看|^\d+ (?=【)", "", text.strip())
    return one_line(text).rstrip(":：,，")


def _bracketed_title(text: str) -> str:
    bracketed = _BRACKETED.search(text)
    return one_line(next(filter(None, bracketed.groups()))) if bracketed else ""
