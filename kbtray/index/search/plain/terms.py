"""This module finds the words of a query that could speak of the notes themselves, and not of their subject."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from kbtray.core.sites import known_sites
from kbtray.index.search.plain.times import SIGNS_OF_A_TIME, TIME


class Role(Enum):
    """A Role is what a term says about the notes that are wanted."""

    TIME = auto()
    SITE = auto()
    KIND = auto()
    SAVED = auto()  # 存的, "did I save"
    NOTES = auto()  # 文章, "articles"
    ABOUT = auto()  # The subject follows.
    WHICH = auto()  # It asks for a list.
    FROM = auto()
    LINK = auto()  # 的, "in"
    AND = auto()
    FILLER = auto()
    HOST = auto()  # This is taken for a site if the vault has it.


FILTERING = frozenset({Role.TIME, Role.SITE, Role.KIND})


class Term(NamedTuple):
    """A Term is a word of the query that has a role, with its place there."""

    role: Role
    words: str  # folded
    start: int
    end: int


_KINDS = {
    "pdf": ("pdf 文件", "pdf文件", "pdf 文档", "pdf文档", "pdf file", "pdf document", "pdf"),
    "image": ("图片", "截图", "截屏", "照片", "image", "picture", "photo", "screenshot"),
    "feishu_doc": ("飞书文档", "飞书云文档", "feishu document", "feishu doc", "lark document", "lark doc"),
    "feishu_message": ("飞书消息", "feishu message", "lark message"),
    "book": ("读书笔记", "书摘", "book highlight", "book note"),
    "code": ("代码片段", "代码", "code snippet", "snippet", "code"),
    "file": ("文件", "附件", "file", "attachment"),
    "web": ("网页", "web page", "webpage"),
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names}
SAVING = "(?:保存|收藏|剪藏|存)"
_PAST = "(?:saved|clipped|bookmarked|captured|collected|added|read)"
_WORDS = {
    Role.SAVED: rf"新?{SAVING}(?:下来|下)?(?:过的|[的了过])|(?:添加|新[增加]|导入|[看读记写收])[到过]?的"
    r"|[看读][了过]|新增了|(?:[看读]|收藏|保?存)(?=什么|啥|哪些)|(?<=[天周月期拜])(?:保存|收藏|剪藏|新增)(?!\w)"
    r"|(?:have i|i have|i've) been (?:saving|reading)|do i have(?= on| about)"
    rf"|did (?:i|we) (?:save|clip|bookmark|capture|collect|add|read)|(?:have i|i have|i've|i|we) {_PAST}"
    r"|saved(?! (?:the|a|my|his|her|me|us)\b)|clipped|bookmarked",
    Role.NOTES: r"文章|笔记|帖子|链接|资料|内容|东西|回答|视频|博客|推文|论文|文档|(?<=的)收藏"
    r"|(?:article|note|(?:blog )?post|link|paper|video|thread|answer|document)s?|(?:any|every|some)thing|stuff|things",
    Role.ABOUT: r"是?关于|有关于?(?![的系])|(?:提到|讲)[了过]?(?![的了义座话解师些什啥])"
    r"|(?:和(?![平谐田服尚声弦解])|跟(?![踪随单团腱])|与(?!众))(?=[^的]{1,30}[有相]关)"
    r"|(?:(?:is|are|were) )?about|regarding|concerning|relat(?:ed|ing) to|on the (?:topic|subject) of"
    r"|mention(?:s|ing)?",
    Role.WHICH: r"哪些|哪?几篇|哪篇|多少(?:篇|(?=文章|笔记))|(?:[讲说写][了的])?些?(?:什么|啥)|有没有"
    r"|列出|找出|找找|(?:[列找查搜]|总结)一下"
    r"|how many(?= articles| notes)|what(?: was| were| are)?|(?:is|are) there"
    r"|which|list|show me|show|find|summari[sz]e",
    Role.FROM: r"来自|from",
    Role.LINK: r"[上里中]面?的?|的|[那这][一几]?[篇个些张份条]|'s|in|on|during|over|within",
    Role.AND: r"[和到至或]|and|to|or",
    Role.FILLER: r"帮我|给我|告诉我|请问|麻烦|能不能|我想|看看|看一下|一下|所有|全部|一共|相关|有关|方面"
    r"|新(?=文章|笔记|内容)|(?:之前|以前|曾经)(?=[保存收看读])|[我都在从有请吗呢]"
    r"|please|(?:can|could) you|(?:tell|give|remind) me|earlier|my|the|all|that|any|do i have|i have",
    Role.HOST: r"(?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2,12}|(?<=from )[a-z0-9-]{2,63}",
}
# A term neither starts nor ends inside a word, a path or a file's name.
_IN_WORD = r"[a-z0-9_@#/\\+-]"
_START, _END = rf"(?:(?![a-z0-9])|(?<!{_IN_WORD})(?<!\.))", rf"(?:(?<![a-z0-9])|(?!{_IN_WORD}|\.\w))"

SiteTest = Callable[[str], bool]


def may_have_filters(folded: str) -> bool:
    """Return whether a query may name a time, site or kind. Most do not, and this is the quick way to tell."""
    return bool(_any_sign().search(folded))


def find_terms(folded: str, has_site: SiteTest) -> list[Term]:
    """Return the terms of a query. `has_site` tells whether `site:` would find a note with some value."""
    terms = []
    for match in _any_term().finditer(folded):
        role, words = Role[match.lastgroup or ""], match[0]
        if role is not Role.HOST:
            terms.append(Term(role, words, *match.span()))
        elif (host := words.removeprefix("www.")) in known_sites() or has_site(host):
            terms.append(Term(Role.SITE, words, *match.span()))
    return terms


def is_site_name(words: str) -> bool:
    """Return whether these words are a site's usual name or its address, and not just a part of that."""
    return "." in words or words in _hosts_by_name()


def kind_of(words: str) -> str:
    return _KIND_OF[words.removesuffix("s")]


def site_label(host: str) -> str:
    return site.name if (site := known_sites().get(host)) else host


def hosts_of(words: str) -> list[str]:
    """Return the hosts of the site that has this name, or the words themselves if they are a host."""
    return _hosts_by_name().get(words) or [words.removeprefix("www.")]


@functools.cache
def _hosts_by_name() -> dict[str, list[str]]:
    hosts = defaultdict(list)
    for host, site in known_sites().items():
        # People write "the paper" and "X" far more often for other things.
        for name in {each.lower() for each in (site.english, site.chinese, *site.nicknames)} - {
            "the paper",
            "x",
        }:
            hosts[name].append(host)
    return hosts


@functools.cache
def _any_sign() -> re.Pattern[str]:
    return re.compile(
        "|".join(map(re.escape, [*SIGNS_OF_A_TIME, *_KIND_OF, *_hosts_by_name(), ".", "from "]))
    )


@functools.cache
def _any_term() -> re.Pattern[str]:
    names = sorted(_hosts_by_name(), key=len, reverse=True)
    patterns = {
        Role.KIND: f"(?:{'|'.join(_KIND_OF)})(?:(?<=[a-z])s)?",
        Role.SITE: "|".join(map(re.escape, names)),
        Role.TIME: TIME,
        **_WORDS,
    }
    choices = "|".join(f"(?P<{role.name}>{pattern})" for role, pattern in patterns.items())
    return re.compile(f"{_START}(?:{choices}){_END}")
