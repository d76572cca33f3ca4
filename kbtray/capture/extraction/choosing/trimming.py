"""This module makes the last cuts to chosen content: the repeated title, and the words of the site's interface."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element, letters_of
from kbtray.capture.extraction.titles import drop_controls
from kbtray.capture.extraction.vocabulary import phrase_bits, phrases_in

_INTERFACE_TEXT = re.compile(
    r"""\W*(?:
      advert(?:isements?)?|sponsored(?:\ content)?|(?:story|article)\ continues\ below.{0,20}
    | share\ (?:this(?:\ \w+)?|on\ \w+|article)|like\ this|click\ to\ (?:expand|enlarge)|expand\ description
    | copy\ (?:code|to\ clipboard|page|link)(?:\ toggle\ word\ wrap)?
    | was\ this\ (?:page|article)(?:.s\ content)?\ helpful|edit\ (?:this\ page|on\ github).{0,12}
    | read\ more|text\ size|sharing\ is\ caring|this\ slideshow\ requires\ javascript
    | skip\ to\ (?:main\ )?content|back\ to\ top
    | 广告|复制代码|分享到.{0,8}|返回顶部|返回搜狐.查看更多|展开阅读全文
    | 打开APP(?:.{0,4}(?:阅读|查看|看).{0,8})?|点击(?:展开|查看大图)
    | .{0,12}(?:长按|扫码|扫描|扫一扫|识别).{0,12}(?:关注|加群|进群)(?:我们?|.{0,10}公众号)?.{0,10}
    | (?:点击|戳)(?:上方|上面|下方|蓝字|蓝色).{0,24}(?:关注|星标|置顶).{0,14}
    | .{0,12}(?:点个?|点亮|点一下|求)\W{0,2}(?:赞\W{0,3})?在看.{0,12}
    )\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_WIDGET = re.compile(
    r"(?:^|\s)(?:sharedaddy|(?:social-)?share-(?:buttons?|bar|box|icons|links)|addtoany\w*|addthis\w*|bdsharebuttonbox"
    r"|bshare-custom|adsbygoogle|jp-relatedposts|qr-?code)(?:\s|$)"
)
_PLUG = re.compile(
    r"(?:READ MORE|READ ALSO|ALSO READ|RELATED|DON.T MISS|(?i:read also|also read|read more|related(?: \w+)?):)"
)
_LONGEST_INTERFACE_TEXT = 60
_SUBSTANCE = dom.BLOCK_TAGS | {"img", "code"}


def trim(content: Element, title: str) -> None:
    widgets = [name.getparent() for name in content.xpath(".//@class") if _WIDGET.search(name)]
    small_widgets = [each for each in widgets if each.tag != "pre" and dom.length_of(each) < 300]
    words = filter(_is_interface_text, content.iterdescendants("p", "div", "section", "run"))
    dom.remove_all(content, [*small_widgets, *words])
    if dom.has_descendant(content, "pre"):
        dom.remove_all(content, _repeated_code(content))
    for heading in list(content.iter(*dom.HEADINGS)):
        drop_controls(heading)
    for heading in list(islice(content.iter("h1", "h2", "h3"), 2)):
        if letters_of(dom.raw_text(heading)) == letters_of(title):
            dom.remove(heading)
            break
    _drop_closing_heading(content)


def _drop_closing_heading(content: Element) -> None:
    """Remove a last heading such as "Related posts", under which only a script would have put anything."""
    for heading in reversed(list(content.iter(*dom.HEADINGS))[-3:]):
        text = dom.text_of(heading)
        is_stock = len(text) < 40 and phrases_in(text) & phrase_bits("pointer", "plea")
        if not is_stock or _is_followed(heading, content) or dom.length_of(content) <= len(text):
            return
        dom.remove(heading)


def _is_followed(element: Element, content: Element) -> bool:
    """Tell whether any text or picture comes after an element."""
    while element is not content:
        for later in element.itersiblings():
            if later.tag in ("img", "player") or dom.has_content(later) or (later.tail or "").strip():
                return True
        if (element.tail or "").strip():
            return True
        element = element.getparent()
    return False


def _repeated_code(content: Element) -> Iterator[Element]:
    """Yield each block of code that repeats the one just before it.

    Some sites send two and show one: light and dark, or with and without scripts.
    """
    previous = ""
    for event, element in etree.iterwalk(content, events=("start", "end")):
        text = (element.text if event == "start" else element.tail) or ""
        if event == "start" and element.tag == "pre":
            if text == previous and "\n" in text:
                yield element
            previous = text
        elif text.strip() or element.tag in ("td", "th", "li", "img"):
            previous = ""


def _is_interface_text(block: Element) -> bool:
    if len((block.text or "").strip()) > _LONGEST_INTERFACE_TEXT and not _PLUG.match(block.text):
        return False
    if any(part.tag in _SUBSTANCE or place > 8 for place, part in enumerate(block.iterdescendants())):
        return False
    text = dom.text_of(block)
    if text[:1].isdigit():
        return False  # A numbered step may well say "扫码关注".
    is_plug = _PLUG.match(text) and sum(map(dom.length_of, block.iter("a"))) > len(text) / 2
    return bool(is_plug or (len(text) <= _LONGEST_INTERFACE_TEXT and _INTERFACE_TEXT.fullmatch(text)))
