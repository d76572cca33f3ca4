"""This module lists the words that hint at what a part of a page is for. The scorer was trained on them."""

import re
from functools import lru_cache

from kbtray.capture.extraction.dom import Element

# These are matched against an element's tag, class, id and role, split into lower-case words.
_ROLES = {
    "navigation": r"nav\w*|\w*menu\w*|\w*crumbs?|pag(?:er|ination|ing)|toc|tabs|toolbar|prev\w*|next|skip",
    "header": r"header|masthead|banner|hero|topbar|head|hd",
    "footer": r"\w*footer\w*|foot|copyright|contentinfo|bottom|legal|disclaimer|disclosure|statement",
    "aside": r"aside|\w*sidebar\w*|side|rail|widgets?|complementary|right",
    "teaser": r"\w*related\w*|recommend\w*|popular|trending|more|teaser|latest"
    r"|recent|hot|rank\w*|recirc\w*|card|excerpt|feed",
    "promotion": r"ads?|advert\w*|promo\w*|sponsor\w*|newsletter|subscri\w*|signup"
    r"|cta|donat\w*|paywall|optin|download|app",
    "social": r"shar(?:e|ing)\w*|social\w*|follow|likes?|reactions?|vote\w*|rating"
    r"|actions?|tools?|feedback|btn|buttons?",
    "overlay": r"modal|popup|pop|overlay|cookies?|consent|gdpr|dialog|login|dropdown|tooltip|hidden|hide|form|search",
    "comment": r"comments?|commentlist|disqus|respond|cmt",
    "post": r"repl(?:y|ies)|messages?|answers?|thread|topic|forum\w*|postbody|question",
    "byline": r"\w*author\w*|byline|meta\w*|date\w*|time\w*|info|tags?|categor\w*"
    r"|source|editor|bio|profile|user\w*|avatar|sig(?:nature)?",
    "caption": r"\w*caption\w*|figure|credits?|gallery|slide\w*|carousel|photo|image|img|video|media|player",
    "quote": r"blockquote|quote|tweet|twitter|embed|pullquote",
    "content": r"article\w*|\w*content\w*|entry|story\w*|post|main|body|text|txt|prose|markdown|rich\w*|detail|docs?",
    "body": r"(?:article|entry|post|story|blog|news|main|rich|markdown) ?(?:body|content|text)|prose",
    "reply": r"(?:comments?|reply|answer|message|post|topic|question) ?(?:body|content|text|detail)",
    "article": r"^article",
    "main": r"^main|main$",
    "item": r"^(?:li|dd|dt)",
    "link": r"^a",
}
ROLES = tuple(_ROLES)
_ROLE_PATTERNS = [re.compile(rf"\b(?:{words})\b") for words in _ROLES.values()]
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")

# These are matched against the start and end of a block's text, in lower case.
PHRASES = {
    "legal": re.compile(
        r"©|copyright|rights reserved|privacy|cookie|terms of|affiliate|版权|声明|转载|icp|举报|许可证"
    ),
    "plea": re.compile(
        r"subscri|newsletter|sign up|sign in|log in|follow us|click here|share |facebook|e-?mail"
        r"|登录|注册|关注|扫码|下载|分享"
    ),
    "pointer": re.compile(
        r"^\W*(?:related|read more|read also|also read|see also|more from|more:|watch|you m\w+ also|recommended"
        r"|next|previous|leave a|about the author|tags?\b|\d* ?comments?|相关|推荐|延伸|[上下]一[篇页]|热门|更多|评论)"
    ),
    "time": re.compile(r"\d:\d\d|\d{4}[-/年]\d|\d, \d{4}|\bago\b|min read|[天时钟]前"),
    "credit": re.compile(
        r"^\W*(?:by |posted|published|updated|last |photo|image|source|credit|来源|作者|编辑|责任?编|原标题)|getty"
    ),
    "cut short": re.compile(r"(?:\.\.\.|…)\W*(?:read more|more|详细|(?:阅读)?全文|$)|[【\[]详细"),
}
THREAD_ADDRESS = re.compile(
    r"[/.](?:forums?|bbs|discuss|community)[./]|/(?:threads?|topic|discussions?|questions?|t|talk|comments)/"
    r"|/(?:(?:faq|ask|qa)/\d|viewtopic|showthread|thread-\d|d/\d)|[?&]tid=\d|//(?:[\w.-]*forums?|ask|club|wenda|zhidao)\."
)
MANUAL_ADDRESS = re.compile(
    r"[/.](?:docs?|documentation|developers?|manual|reference|wiki|api|readthedocs)[./]"
)


def roles_of(element: Element) -> tuple[int, ...]:
    """Return the roles that an element's tag, class and id suggest, as positions in ROLES."""
    get = element.get
    return _roles(
        f"{element.tag} {get('class', '')[:200]} {get('id', '')[:60]} {get('itemprop', '')} {get('role', '')}"
    )


@lru_cache(maxsize=4096)
def _roles(names: str) -> tuple[int, ...]:
    words = " ".join(_WORD.findall(names)).lower()
    return tuple(number for number, pattern in enumerate(_ROLE_PATTERNS) if pattern.search(words))
