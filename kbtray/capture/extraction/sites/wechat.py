"""This rule reads WeChat's official accounts: articles, reposts, text posts and picture posts.

Most facts are in `window.cgiDataNew`, a JavaScript literal that is not valid JSON, so it is scanned for strings.
"""

import re
from datetime import datetime, timedelta, timezone
from html import unescape

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.cleanup import break_lines
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.non_articles import challenge_error, gone_error
from kbtray.capture.extraction.sites.rule import SiteContent, SitePage, gather, opening_words, pictures

_STRING = r"""(?:JsDecode\()?'([^'\\]*(?:\\.[^'\\]*)*)'"""
_TOKEN = re.compile(rf"(?:(\w+): *)?{_STRING}|[\[\]{{}}]")
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))")
_VERIFICATION = re.compile("环境异常|完成验证|去验证|操作频繁|访问过于频繁")
_REMOVAL = re.compile(
    "删除|违规|无法查看|屏蔽|注销|迁移|不存在|已过期|参数错误|发送失败|deleted|violat|unavailable"
)
_CARDS = "mp-common-profile, mpprofile, mp-style-type, .mp_profile_iframe_wrp, .code-snippet__line-index"
_ARTICLE = "0"  # the `item_show_type` of an ordinary article
_BEIJING = timezone(timedelta(hours=8))
_LONGEST_TITLE = 64


def read(page: SitePage) -> SiteContent | None:
    if not (
        page.is_on("mp.weixin.qq.com") or page.has_marker("js_content") or "window.cgiDataNew =" in page.html
    ):
        return None
    data = page.html.partition("window.cgiDataNew =")[2].partition("</script>")[0]
    fields = {name: _decode(value) for name, value in _strings(data, 1)}
    body = dom.first(page.root, "#js_content.rich_media_content")
    title = unescape(fields.get("title", "")) or dom.first_text(page.root, "#activity-name")
    account = fields.get("nick_name") or dom.first_text(page.root, "#js_name")
    author = " · ".join(dict.fromkeys(filter(None, [fields.get("author") or page.metadata.author, account])))
    published = _published(page, fields)
    if body is not None and fields.get("item_show_type", _ARTICLE) == _ARTICLE:
        return SiteContent(_article(page, body), title, author, published)
    if not title:
        _refuse_notice(page)
        return None
    if fields.get("item_show_type") == _ARTICLE:
        body = dom.parse(fields.get("content_noencode", "")).find("body")
        return SiteContent(body, title, author, published)
    # An old text post has no title, and its whole text stands in that field.
    source = fields.get("content_noencode") or fields.get("desc") or fields.get("title", "")
    text = dom.parse(f"<div>{source}</div>").find("body")[0]
    break_lines(text)
    content = gather([text, *pictures(_picture_addresses(data) or [fields.get("cdn_url", "")])])
    if len(title) > _LONGEST_TITLE or "\n" in title:
        title = opening_words(title)
    return SiteContent(content, title, author, published, short_by_nature=True)


def _article(page: SitePage, body: Element) -> Element:
    dom.remove_all(body, dom.select(body, _CARDS))
    reposters_words = dom.select(page.root, ".original_primary_tips, #js_share_notice")
    return dom.make("div", children=[dom.make("blockquote", children=reposters_words), gather([body])])


def _refuse_notice(page: SitePage) -> None:
    notice = dom.first_text(page.root, ".weui-msg", ".mesg-block", ".global_error_msg", ".page_msg")
    if _VERIFICATION.search(notice):
        raise challenge_error()
    if _REMOVAL.search(notice):
        raise gone_error()


def _published(page: SitePage, fields: dict[str, str]) -> str:
    older_form = None if fields else re.search(r'var ct = "(\d+)"', page.html)
    seconds = older_form[1] if older_form else fields.get("ori_create_time", "")
    is_dated = re.fullmatch(r"\d{10}", seconds)
    return datetime.fromtimestamp(int(seconds), _BEIJING).isoformat() if is_dated else ""


def _decode(literal: str) -> str:
    def character(match: re.Match[str]) -> str:
        return chr(int(match[1] or match[2], 16)) if match[3] is None else {"n": "\n"}.get(match[3], match[3])

    return dom.without_controls(_ESCAPE.sub(character, literal))


def _strings(source: str, wanted_depth: int) -> list[tuple[str, str]]:
    """Return the named strings at one depth of the JavaScript literal that `source` starts with."""
    found = []
    depth = 0
    for token in _TOKEN.finditer(source):
        if token[2] is None:
            depth += 1 if token[0] in "[{" else -1
            if depth == 0:
                break
        elif token[1] and depth == wanted_depth:
            found.append((token[1], token[2]))
    return found


def _picture_addresses(data: str) -> list[str]:
    """Return the pictures of a picture post. Addresses nested more deeply are watermarked copies and covers."""
    listed = _strings(data.partition("picture_page_info_list:")[2], 2)
    return [unescape(_decode(value)) for name, value in listed if name == "cdn_url"]
