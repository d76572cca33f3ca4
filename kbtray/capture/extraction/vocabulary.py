"""This module lists the words that hint at what a part of a page is for. The chooser was trained on them."""

import re
from functools import lru_cache

from kbtray.capture.extraction.dom import Element

# These are looked for among the words of an element's tag, class, id, role and itemprop. One that ends in a star may
# also be part of a longer word.
CLUTTER_ROLES = {
    "navigation": "nav navbar navs topnav subnav sidenav meganav mainnav navigat* menu* crumb* pager"
    " pagination paging toc toolbar prev previous next skip",
    "header": "header masthead banner topbar head hd",
    "footer": "footer* foot copyright contentinfo bottom legal disclaimer disclosure statement",
    "sidebar": "sidebar* side rail widget widgets complementary right",
    "teaser": "related* recommend* rec recs popular trending more teaser latest recent* hot rank ranking recirc*"
    " similar upsell* excerpt feed",
    "promotion": "ad ads advert* promo* sponsor* newsletter subscri* signup cta donat* paywall optin",
    "social": "share sharing sharedaddy social* follow like likes reaction reactions vote votes rating action actions"
    " feedback btn button buttons",
    "overlay": "modal popup pop popover overlay cookie cookies consent gdpr onetrust dialog drawer login dropdown"
    " tooltip hidden hide cart minicart",
    "control": "form search filter filters facet* refine* sort sorting label fieldset select selector swatch* option"
    " options input",
    "comment": "comment comments commentlist disqus respond cmt",
    "review": "review reviews yotpo jdgm okendo bazaarvoice ugc",
    "byline": "author* byline meta metadata date dateline time timestamp tag tags categor* editor bio profile user"
    " username userinfo avatar sig signature",
    "caption": "caption* figure credit credits photo image img video player",
    "gallery": "gallery slide* carousel swiper slick",
}
_OTHER_ROLES = {
    "aside": "aside info source tool tools media download",
    "warning": "note notes warning caution tip hint important danger admonition callout footnote* bibliography",
    "post": "reply replies message messages answer answers thread topic forum* postbody question",
    "quote": "blockquote quote tweet twitter embed pullquote testimonial*",
    "article": "article* entry story post prose markdown rich richtext rte",
    "content": "content* body text txt detail doc docs",
    "summary": "desc description summary overview hero intro lead lede dek standfirst subtitle subhead*",
    "detail": "feature features spec specs specification* faq faqs accordion details",
    "card": "card cards tile tiles product products result results grid listing",
    "main": "main",
    "item": "li dd dt",
}
ROLES = (*CLUTTER_ROLES, *_OTHER_ROLES)
_NAMES = [
    (name, 1 << place)
    for place, names in enumerate((CLUTTER_ROLES | _OTHER_ROLES).values())
    for name in names.split()
]
_ROLE_BITS = {name.rstrip("*"): bit for name, bit in _NAMES}
_STEM = re.compile("|".join(name[:-1] for name, _ in _NAMES if name.endswith("*")))
_NAME_WORD = re.compile(r"[A-Za-z][a-z]+|[A-Z]{2,}(?![a-z])")

# These are looked for in the start and end of a block's text.
PHRASES = {
    "legal": "© copyright reserved privacy cookies terms affiliate commission trademark trademarks disclaimer"
    " 版权 声明 转载 icp 举报 许可证 侵权 免责",
    "plea": "subscribe subscription newsletter sign login log follow click share facebook twitter email inbox password"
    " linkedin whatsapp instagram pinterest 登录 注册 关注 扫码 下载 分享 点击",
    "pointer": "related also recommended next previous tags comments comment reply popular trending latest recent"
    " similar viewed more enjoy love like explore 相关 推荐 延伸 上一篇 下一篇 下一页 热门 更多 评论 回复 字号",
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
    roles = _roles_in(element.tag)
    for attribute, name in element.items():
        if attribute in ("class", "id", "role", "itemprop"):
            roles |= _roles_in(name[:200])
    # A "social-embed" is a post that the author quotes, and no row of buttons.
    return roles & ~_ROLE_BITS["social"] if roles & _ROLE_BITS["embed"] else roles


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
    roles = 0
    for word in map(str.lower, _NAME_WORD.findall(name)):
        if word in _ROLE_BITS:
            roles |= _ROLE_BITS[word]
        elif len(word) > 4 and (stem := _STEM.search(word)):
            roles |= _ROLE_BITS[stem[0]]
    return roles
