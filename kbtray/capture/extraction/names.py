"""This module reads authors' names out of a page's claims and bylines, and refuses what is no name."""

import re
from collections.abc import Sequence

from kbtray.capture.extraction.dates import find_dates

_CREDIT = (
    r"(?:(?:written|posted|published|submitted|words|text|story|article|analysis|reporting|reported|created) )?by\b:?"
    r"|authors?(?:\(s\))? ?(?::|$)|(?:von|par|por|door|autor|auteur|автор)(?: ?:|$| (?=(?-i:[A-Z])))"
)
_CHINESE_CREDIT = r"(?:作者|撰文|撰稿|著者|(?<!\w)文) ?[:：/|｜丨]|(?:本报|(?<!\w))(?:记者|記者)[:： ]"
# A credit opens its piece of text, or follows a separator or a date. "Photo by" and "Sort by" do neither.
_LEAD = re.compile(
    rf"(?:^[\W_]*|[|·•—–,] ?|(?<=\d) |(?<=\d[ap]m) )(?:{_CREDIT})|{_CHINESE_CREDIT}", re.IGNORECASE
)
_JOINER = re.compile(r"(?:^| )(?:,? ?(?:and|und|et|&)|[,、])$|,$")
_ADDRESS = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*"
_TEMPLATE = re.compile(rf"[{{}}<>$%=]|https?:|www\.|[,，] ?{_ADDRESS}")
_CONTACT = re.compile(rf"[(<（]? ?(?:{_ADDRESS}|(?<=\s)@\w+) ?[)>）]?")
_AFTER_NAME = re.compile(
    r"[|｜•·]| [-–—/] | (?:posted|[Uu]pdated|[Pp]ublished|Posted|Last)\b| \d+ (?:min|hour|day|comment)"
    r"|\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,|\S{0,2}(?:来源|时间|日期|编辑|摄影|阅读|浏览|点击|发布)|\S+：|[【\[]"
)
_PREPOSITION = re.compile(r",? (?:on|in|at|for)\b")
_PLACEHOLDER = re.compile(
    r"(?:site |super ?|web)?(?:admin(?:istrator)?|master|user(?:name)?)\d*|root|unknown|anonymous|guest|n/?a|none"
    r"|null|undefined|default|test|editor|true|false|(?:.* )?by"
    r"|(?:about )?(?:the |your |post )?(?:authors?(?: name| bio)?|name)"
    r"|(?:log|sign) ?in|follow|share|category|date|topic|mon|tue|wed|thu|fri|sat|sun"
    r"|佚名|未知|不详|匿名|暂无|无|本站|本站编辑|原创|管理员|系统管理员|超级管理员|作者|小编|[账帐]号|关注|登录",
    re.IGNORECASE,
)
_NOT_IN_A_NAME = re.compile(r"[:?!。？！]|^\d|[\u4e00-\u9fff]{17}")
_SMALL_WORDS = frozenset("and & und et the of de del der den da di du van von la le bin al with y".split())  # noqa: SIM905
_LONGEST_NAME = 80
_LONGEST_NAMES = 300


def claimed_name(text: str) -> str:
    """Return the name in a text that is meant to be an author's, or "" if it is a placeholder."""
    if _TEMPLATE.search(re.sub(f"<{_ADDRESS}>", "", text := " ".join(text[: 2 * _LONGEST_NAMES].split()))):
        return ""
    if lead := _LEAD.match(text):
        text = text[lead.end() :]
    text = text[: min((start for start, _, _ in find_dates(text)), default=len(text))]
    name = _AFTER_NAME.split(_CONTACT.sub("", text).strip(), maxsplit=1)[0].strip(" ,，:：;-–—/")
    name = name[1:-1] if name[:1] + name[-1:] in ("()", "（）") else name
    name = name.rstrip("(（ ") if "(" in name or "（" in name else name.rstrip(")）")
    is_name = re.search(r"[^\W\d_]", name) and max(map(len, name.split(","))) <= _LONGEST_NAME
    return name if is_name and len(name) <= _LONGEST_NAMES and not _PLACEHOLDER.fullmatch(name) else ""


def credited_name(pieces: Sequence[str]) -> str:
    """Return the names that follow a credit such as "By" or 作者 in some pieces of text, or ""."""
    for position, piece in enumerate(pieces):
        if lead := _LEAD.search(piece):
            rest = piece[lead.end() :].strip()
            if name := shown_name(
                [rest, *pieces[position + 1 :]] if rest else pieces[position + 1 :], not rest
            ):
                return name
    return ""


def shown_name(pieces: Sequence[str], stands_alone: bool) -> str:
    """Return the names that some pieces of text begin with. One that `stands_alone` may be a handle in lower case."""
    text = "".join(pieces[:1])
    for piece in pieces[1:20]:
        if not (_JOINER.search(text) or _JOINER.fullmatch(piece)):
            break
        text += piece if piece.startswith((",", "、")) or text.endswith("、") else f" {piece}"
    name = "" if text.endswith(":") else _JOINER.sub("", claimed_name(text))
    name = _PREPOSITION.split(name)[0]
    words = [word for word in name.split() if word not in _SMALL_WORDS]
    is_handle = stands_alone and len(words) == 1
    is_phrase = any(word[0].islower() for word in words[:2]) or 3 * sum(
        word.islower() for word in words
    ) > len(words)
    is_long = any(len(part.split()) > 6 for part in re.split(",| and | & ", name))
    return "" if is_long or (is_phrase and not is_handle) or _NOT_IN_A_NAME.search(name) else name
