"""This module tells a short news item that is all there from a teaser, a notice or the scraps of a larger page.

An item must show that it is whole: a date, a headline, and finished sentences on that headline's subject. Any sign
that there is more to read outweighs those, since a wrong "whole" hides a loss and a wrong "short" costs one key.
"""

import re
from html import unescape
from urllib.parse import urlsplit

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.article import Article
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.sites.rule import SitePage
from kbtray.capture.extraction.vocabulary import phrase_bits, phrases_in, role_bits, roles_of
from kbtray.text.english import stem
from kbtray.text.folding import UNSPACED, fold
from kbtray.text.markdown import prose
from kbtray.text.running_text import running_text
from kbtray.text.words import characters, stop_words

_LEAST_WIDTH = 60  # columns, of which a Chinese character takes two
_HEADLINE_PIECES, _HEADLINE_SHARE = 2, 0.25  # The text must repeat this much of the headline.
_LAST_WORDS = 14  # characters, by which the text's end is found in the page
_WHAT_FOLLOWS = 250  # characters
_NEAR = 4  # levels of elements around the text
_MOST_WORDS = 200
_MOST_COPIES = 3  # A page may repeat the text, as a summary or in a list of stories.

_PIECE = re.compile(rf"(?=([{UNSPACED}]{{2}}))|([^\W_{UNSPACED}]{{3,}})")
_DAY = r"\d\d?月\d\d?[日号號]|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.? \d\d?\b"
_DATED = re.compile(f"[^。]{{0,40}}?(?:{_DAY})")
_DATELINE = re.compile(
    rf"[^。]{{0,30}}?(?:{_DAY})(?:[电電讯訊]|消息|(?:, \d{{4}})?(?: \([\w ]+\))? ?[-–—]+ )"
)
_FINISHED = re.compile(r"""(?<![.…。])[.!。！][”’」』）)"']*(?:\s*[（(【\[][^。\n]{1,60}[）)】\]])?$""")
_CREDIT = re.compile(
    r"(?i)\W*(?:[责責]任?[编編]|[编編][辑輯]|[来來]源|[记記]者|作者|审核|校对|完\W*$"
    r"|.{0,20}[摄攝]\W*$|reporting by|source:)"
)
_ABOUT_THE_SITE = re.compile(
    r"(?i)\b(?:you|your|please|our (?:web)?site|this (?:web)?site|this page|cookies|javascript|browser|coming soon"
    r"|try again|check back|loading|no longer available|more to (?:come|follow)|will be updated)\b"
    r"|您|[请請](?![求愿願])(?<![申邀聘提][请請])|本[站页頁]|本网站|[浏瀏][览覽]器|加[载載]中|正在加[载載]|稍[后後]|未完待[续續]|[详詳]情"
)
_OFFERS_MORE = re.compile(
    r"(?i)\b(?:(?:continue|keep) reading|read (?:more|on\b|the (?:full|rest|whole))|full (?:story|article|text)|unlock"
    r"|(?:subscribe|register|sign (?:in|up)|log ?in|account|membership|trial)"
    r" (?:\w+ ){0,2}to (?:read|continue|view|access|see)"
    r"|(?:subscribers?|members?)[- ]only|for (?:\w+ )?(?:subscribers|members)|already a (?:subscriber|member)"
    r"|free articles?|next page|page 1 of|loading)"
    r"|(?:[阅閱][读讀]|查看|展[开開]|[显顯]示|解[锁鎖])(?:全文|全部(?!评论)|剩[余餘]|[余餘]下|完整|原文)|[继繼][续續][阅閱][读讀]|剩[余餘].{0,8}[%字]"
    r"|(?:[订訂][阅閱]|付[费費]|[购購][买買]|登[录錄入]|[开開]通).{0,8}(?:[阅閱][读讀]|查看|可[见見])|(?:[会會][员員]|VIP|[订訂][户戶]).{0,4}[专專][享属屬]"
    r"|本文共[计計]?\s*\d|下一[页頁]|[试試][读讀]|正在加[载載]"
)
_PAID = re.compile(
    r"""(?i)isAccessibleForFree\W{1,12}false|content_tier["'][^<>]{0,20}(?:locked|metered)"""
    r"""|(?:locked|metered)["'][^<>]{0,30}content_tier"""
)
_BARRIER = re.compile(
    r"(?i)pay-?wall|reg-?wall|(?:content|article|post)[-_]*(?:gate|lock)|(?:locked|gated)[-_]*content"
)
_EXCERPT = re.compile(
    r"(?i)teaser|excerpt|preview|truncat|standfirst|\bdek\b|summary|abstract|sub-?(?:title|head)|zhaiyao"
)
_WORD_COUNT = re.compile(r'"wordCount"\W{1,4}(\d{1,9})')
_REST_OF_A_VALUE = r'((?:\\.|[^"\\]){0,2000})'
_BODY = re.compile(
    r"(?i)(?:article|entry|post|story|blog|news|main|rich|markdown)[-_]*(?:body|content|text)|prose"
)
_NOT_THE_STORY = role_bits(
    "comment", "teaser", "aside", "sidebar", "footer", "overlay", "control", "byline", "caption", "gallery"
)


def reads_as_an_item(article: Article) -> bool:
    """Tell whether the text is dated, ends with a full stop, and reports on its headline rather than on the site."""
    text = " ".join(_lines(article))
    headline, said = _pieces(article.title), _pieces(text)
    # Headlines abbreviate, as with Fed for Federal. A dateline shows a report even if it has other words for the rest.
    repeated = [piece for piece in headline if any(word.startswith(piece) for word in said)]
    least = 1 if _DATELINE.match(text) else max(_HEADLINE_PIECES, _HEADLINE_SHARE * len(headline))
    return bool(
        (article.published or _DATED.match(text))
        and _width(text) >= _LEAST_WIDTH
        and len(repeated) >= least
        and len(said - headline) > _HEADLINE_PIECES
        and _FINISHED.search(text)
        and not (_ABOUT_THE_SITE.search(text) or _OFFERS_MORE.search(article.markdown))
    )


def is_all_there(article: Article, page: SitePage) -> bool:
    """Tell whether the page, which must not have been cleaned, is one item's own and has no more of it to give."""
    address = urlsplit(page.url)
    if not (address.path.strip("/") or address.query) or _PAID.search(page.html):
        return False
    ending = _lines(article)[-1][-_LAST_WORDS:]
    if _has_longer_copy(page, ending):
        return False
    dom.remove_tagged(page.root, "script", "style", "title")
    if any(map(_BARRIER.search, page.root.xpath("//body//*/@class|//body//*/@id"))):
        return False
    blocks = page.root.find("body").iter(*dom.BLOCK_TAGS)
    holders = [block for block in blocks if ending in _own_text(block)][:_MOST_COPIES]
    return any(_ends_the_story(holder, article) for holder in holders) and not any(map(_is_cut_off, holders))


def _lines(article: Article) -> list[str]:
    """Return the lines of the text, without captions and the credits at its end."""
    lines = running_text(article.markdown, len(article.markdown)).split("\n")
    while lines and (not dom.letters_of(lines[-1]) or (_CREDIT.match(lines[-1]) and "。" not in lines[-1])):
        lines.pop()
    return lines


def _pieces(text: str) -> set[str]:
    """Return a text's words and pairs of Chinese characters."""
    return {pair or stem(word) for pair, word in _PIECE.findall(fold(text)) if word not in stop_words()}


def _width(text: str) -> int:
    return len(text) + len(characters(text))


def _has_longer_copy(page: SitePage, ending: str) -> bool:
    """Tell whether the page's description or data goes on where its text stops, or counts more words."""
    if any(int(count) > _MOST_WORDS for count in _WORD_COUNT.findall(page.html)):
        return True
    for source in [page.metadata.description, *page.root.xpath("//script/text()")]:
        if found := re.search(re.escape(ending) + _REST_OF_A_VALUE, source):
            rest = unescape(found[1].replace("\\u003c", "<").replace("\\u003C", "<").replace("\\u003e", ">"))
            if _width(dom.letters_of(re.sub(r"<[^<>]*>?|\\u\w{4}|\\.", "", rest))) >= _LEAST_WIDTH:
                return True
    return False


def _own_text(block: Element) -> str:
    """Return a block's text without that of the blocks inside it."""
    parts = [block.text or ""]
    for child in block:
        parts += ["" if child.tag in dom.BLOCK_TAGS else dom.raw_text(child), child.tail or ""]
    return " ".join("".join(parts).split())


def _is_cut_off(holder: Element) -> bool:
    """Tell whether what follows the text offers the rest of it."""
    following = " ".join(" ".join(holder.xpath("(.//text()|following::text())[position()<200]")).split())
    return bool(_OFFERS_MORE.search(following[: len(dom.text_of(holder)) + _WHAT_FOLLOWS]))


def _ends_the_story(holder: Element, article: Article) -> bool:
    """Tell whether the block is the story's body, and no summary above a body that is empty or was passed over."""
    around = [each for each in (holder, *holder.iterancestors()) if each.tag not in ("body", "html")]
    if any(each.tag in ("header", "a") or _EXCERPT.search(each.get("class", "")) for each in around[:_NEAR]):
        return False
    title, kept = dom.letters_of(article.title), dom.letters_of(prose(article.markdown))
    titled = (each for each in around[1 : 2 * _NEAR] if title in dom.letters_of(dom.raw_text(each)))
    story, later = next(titled, holder.getparent()), set(holder.xpath("following::*"))
    inside = [each for each in story.iter() if each in later]
    if any(
        _BODY.search(f"{each.get('class')} {each.get('id')}") and not dom.has_content(each) for each in inside
    ):
        return False
    return not any(_is_more_prose(each, story, kept) for each in inside if each.tag in dom.BLOCK_TAGS)


def _is_more_prose(block: Element, story: Element, kept: str) -> bool:
    text = _own_text(block)
    if _width(text) < _LEAST_WIDTH or not _FINISHED.search(text) or dom.letters_of(text) in kept:
        return False
    around = [block, *block.iterancestors()]
    is_beside = any(roles_of(each) & _NOT_THE_STORY for each in around[: around.index(story)])
    return not (is_beside or dom.has_ancestor(block, "a") or phrases_in(text) & phrase_bits("legal"))
