"""This module lists the words that hint at what a part of a page is for. The chooser was trained on them."""

import re
from functools import lru_cache

from kbtray.capture.extraction.dom import Element

# These are matched against each word of an element's tag, class, id, role and itemprop.
CLUTTER_ROLES = {
    "navigation": r"nav\w*|\w*menu\w*|\w*crumbs?|pag(?:er|ination|ing)|toc|toolbar|prev|previous|next|skip",
    "header": r"header|masthead|banner|topbar|head|hd",
    "footer": r"\w*footer\w*|foot|copyright|contentinfo|bottom|legal|disclaimer|disclosure|statement",
    "sidebar": r"\w*sidebar\w*|side|rail|widgets?|complementary|right",
    "teaser": r"\w*related\w*|recommend\w*|recs?|popular|trending|more|teaser|latest|recent\w*|hot|rank\w*"
    r"|recirc\w*|similar|upsell\w*|excerpt|feed",
    "promotion": r"ads?|advert\w*|promo\w*|sponsor\w*|newsletter|subscri\w*|signup|cta|donat\w*|paywall|optin",
    "social": r"shar(?:e|ing)\w*|social\w*|follow|likes?|reactions?|vote\w*|rating|actions?|feedback|btn|buttons?",
    "overlay": r"modal|popup|pop|popover|overlay|cookies?|consent|gdpr|onetrust|dialog|drawer|login|dropdown"
    r"|tooltip|hidden|hide|cart|minicart",
    "control": r"form|search|filters?|facets?|refine\w*|sort\w*|label|fieldset|select\w*|swatch\w*|options?|input",
    "comment": r"comments?|commentlist|disqus|respond|cmt|reviews?|yotpo|jdgm",
    "byline": r"\w*author\w*|byline|meta\w*|date\w*|time|timestamp|tags?|categor\w*|editor|bio|profile|user\w*"
    r"|avatar|sig(?:nature)?",
    "caption": r"\w*caption\w*|figure|credits?|photo|image|img|video|player",
    "gallery": r"gallery|slide\w*|carousel|swiper|slick",
}
_OTHER_ROLES = {
    "aside": r"aside|info|source|tools?|media|download",
    "warning": r"notes?|warning|caution|tip|hint|important|danger|admonition|callout|footnotes?|bibliography",
    "post": r"repl(?:y|ies)|messages?|answers?|thread|topic|forum\w*|postbody|question",
    "quote": r"blockquote|quote|tweet|twitter|embed|pullquote|testimonials?",
    "article": r"article\w*|entry|story\w*|post|prose|markdown|rich\w*|rte",
    "content": r"\w*content\w*|body|text|txt|detail|docs?",
    "summary": r"desc|description|summary|overview|hero|intro|lead|lede|dek|standfirst|sub(?:title|head\w*)",
    "detail": r"features?|spec\w*|faqs?|accordion|details",
    "card": r"cards?|tiles?|products?|results?|grid|listing",
    "main": r"main",
    "item": r"li|dd|dt",
}
ROLES = (*CLUTTER_ROLES, *_OTHER_ROLES)
_ROLE = re.compile("|".join(f"({words})" for words in (CLUTTER_ROLES | _OTHER_ROLES).values()))
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")

# These are looked for in the start and end of a block's text.
PHRASES = {
    "legal": "© copyright reserved privacy cookies terms affiliate commission trademark trademarks disclaimer"
    " 版权 声明 转载 icp 举报 许可证 侵权 免责",
    "plea": "subscribe subscription newsletter sign login log follow click share facebook twitter email inbox password"
    " 登录 注册 关注 扫码 下载 分享 点击",
    "pointer": "related also recommended next previous tags comments comment reply popular trending latest recent"
    " similar viewed more 相关 推荐 延伸 上一篇 下一篇 下一页 热门 更多 评论 回复 字号",
    "time": "ago min pm am jan feb mar apr jun jul aug sep oct nov dec january february march april june july august"
    " september october november december 天前 小时前 分钟前",
    "credit": "posted published updated photo image source credit getty author writer editor"
    " 来源 作者 编辑 责编 原标题",
    "shop": "cart shipping returns checkout delivery wishlist stock reviews stars sale",
}
_PHRASE_BITS = {word: 1 << place for place, words in enumerate(PHRASES.values()) for word in words.split()}
_CHINESE_PHRASES = "|".join(word for word in _PHRASE_BITS if word >= "\u4e00")
_PHRASE_WORD = re.compile(rf"[a-z]+|©|(?=[\u4e00-\u9fff])(?:{_CHINESE_PHRASES})")


def roles_of(element: Element) -> int:
    """Return the roles that an element's names suggest, as one bit for each of ROLES."""
    get = element.get
    roles = _roles_in(element.tag)
    for name in (get("class"), get("id"), get("role"), get("itemprop")):
        if name:
            roles |= _roles_in(name[:200])
    return roles


def role_bits(*roles: str) -> int:
    return sum(1 << ROLES.index(role) for role in roles)


def phrases_in(text: str) -> int:
    """Return the kinds of phrase in a text, as one bit for each of PHRASES."""
    found = 0
    for word in _PHRASE_BITS.keys() & _PHRASE_WORD.findall(text.lower()):
        found |= _PHRASE_BITS[word]
    return found


def phrase_bits(*kinds: str) -> int:
    return sum(1 << list(PHRASES).index(kind) for kind in kinds)


@lru_cache(maxsize=4096)
def _roles_in(name: str) -> int:
    return sum(set(map(_role_of_word, _NAME_WORD.findall(name))))


@lru_cache(maxsize=4096)
def _role_of_word(word: str) -> int:
    match = _ROLE.fullmatch(word.lower())
    return 1 << match.lastindex - 1 if match and match.lastindex else 0
