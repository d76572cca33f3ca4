"""This module finds a page's title, without the site's name and without the words of its interface.

A "claim" is a title that the page gives in its head, such as <title> or og:title. It often includes the site's
name, so a heading that shows a part of a claim is preferred to the claim itself.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import combinations, islice

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.bylines import date_in
from kbtray.capture.extraction.cleaning.hidden import is_hidden
from kbtray.capture.extraction.cleaning.inventory import Inventory
from kbtray.capture.extraction.dom import Element, letters_of
from kbtray.capture.extraction.names import credited_name
from kbtray.capture.extraction.surroundings import Line, is_about_another_page, leads_into_prose, lines_after
from kbtray.core.addresses import host_of, site_of

LONGEST_TITLE = 200

_CHINESE = r"[\u3000-\u9fff\uff00-\uffef]"
_SEPARATOR = re.compile(
    rf"\s+(?:[-–—·•»/]|::|--)\s+|\s*(?<!\|)[|｜](?!\|)\s*|(?<={_CHINESE})(?:_|--?)|(?:_|--?)(?={_CHINESE})"
)
_CONTROL = re.compile(r"(?:^|\s)(?:editsection|edit(?:-link)?|copy-link\S*)(?:\s|$)")
_LABEL = re.compile(rf"{_CONTROL.pattern}|(?:^|\s)(?:label|badge)(?:\s|$)")
_LINK_SIGN = re.compile(r"[#§🔗]|\[? ?(?:edit|编辑|編輯) ?\]?", re.IGNORECASE)
_BRAND = re.compile(r"(?:^|\s)(?:logo|site[-_]?(?:title|name))(?:\s|$)", re.IGNORECASE)
_HOME = re.compile(r"(?:(?:https?:)?//[^/]+/?|/|(?:\.\.?/)+)(?:index\.\w+)?|index\.\w+")
_SIGNS = re.compile("[¶\u200b\uf0c1]")
# Feishu pads its titles with these. The joiners are kept inside an emoji or a Persian word, where they have a meaning.
_PADDING = re.compile(
    "[\u200b\u2061-\u2064\u202c\ufeff]|\u200c(?![\u0600-\u0dff])|\u200d(?![\u0600-\u0dff\u2600-\u27bf\U0001f300-\U0001faff])"
)
# These are matched against the letters of a title.
_SECTION = re.compile(
    r"home(?:page)?|index|untitled(?:document|page)?|document|(?:latest|company|our|the)?(?:news|blog)(?:room|post)?"
    r"|(?:news|article|post)details?|articles?|posts?|press(?:releases?|room)?|announcements?|insights|welcome"
    r"|首页|主页|正文|无标题(?:文档)?|通知公告|.{0,4}(?:新闻|动态|资讯|要闻|公告|详情页?|文章)|.{0,4}(?:频道|中心)"
)
_ORGANISATION = re.compile(
    r".{0,16}(?:官网|官方网站|门户网站|人民政府|有限公司)|.{1,8}(?:网|大学|学院|研究[所院])"
)
_SOURCE = re.compile(r"来源 ?[:：]")
_WORD = re.compile(r"[a-z]{4,}|[^\W\x00-\x7f]{2}")
_LONGEST_SITE_NAME = 25
_LONGEST_LABEL = 30  # bytes
_SHORTEST_HEADLINE = 12  # bytes
_MOST_CANDIDATES = 300
_MOST_STORY_CANDIDATES = 15


def without_padding(title: str) -> str:
    return _PADDING.sub("", title)


def drop_controls(heading: Element, named: re.Pattern[str] = _CONTROL) -> None:
    """Remove a heading's edit links and permalinks, unless they are all that it says."""
    parts = heading.iterdescendants()
    controls = [part for part in parts if _is_control(part) or named.search(part.get("class", ""))]
    if controls and max(map(dom.length_of, controls)) < dom.length_of(heading):
        dom.remove_all(heading, controls)


def heading_text(heading: Element) -> str:
    """Return a heading's text without its edit links, labels and permalink signs."""
    if any(_may_be_control(part) for part in heading.iterdescendants()):
        heading = deepcopy(heading)
        dom.remove_all(heading, heading.findall("button"))
        drop_controls(heading, _LABEL)
    return _SIGNS.sub("", dom.text_of(heading)).strip()


def find_title(
    inventory: Inventory, claims: list[str], site_names: set[str], url: str
) -> tuple[str, Element | None]:
    """Return the title, and the element that shows it if there is one. The best of the `claims` comes first."""
    claims = [
        claim for text in claims if (claim := " ".join(without_padding(text).split())[: 2 * LONGEST_TITLE])
    ]
    own_claims = [claim for claim in dict.fromkeys(claims) if letters_of(claim) not in site_names]
    # A home page's title may well be the site's name.
    is_home = bool(_HOME.fullmatch(url))
    if match := _shown_claim(inventory, own_claims, site_names):
        # An encyclopedia's article on a university or a company has that name in its <h1>.
        is_main = match[1].tag == "h1"
        is_label = (
            bool(_SECTION.fullmatch(letters_of(match[0]))) if is_main else _is_label(match[0], site_names)
        )
        is_doubtful = is_label or (not is_main and _is_in_menu(match[0], inventory))
        needs_byline = is_home or is_main or not is_label
        return (is_doubtful and _headline_of_story(inventory, site_names, needs_byline=needs_byline)) or match
    headlines = [each for each in _shown(inventory.root.iter("h1"), site_names) if _is_visible(each[1])]
    text, heading = headlines[0] if headlines else ("", None)
    titles = [_without_site_name(claim, site_names) for claim in own_claims]
    titles = [title for title in titles if not _is_label(title, site_names)]
    if not titles:
        last_resort = text or _without_site_name(next(iter(own_claims or claims), ""), site_names)
        needs_byline = is_home or not _is_label(last_resort, site_names)
        return _headline_of_story(inventory, site_names, needs_byline=needs_byline) or (last_resort, heading)
    # Some sites give every page the same og:title, which then has nothing in common with the heading.
    title = next((title for title in titles if _share_words(title, text)), titles[0])
    if heading is not None and heading.get("itemprop") == "headline":
        return text, heading
    is_most_of_claim = 2 * len(text) > len(title) and letters_of(text) in letters_of(title)
    if len(headlines) == 1 and (is_most_of_claim or dom.has_ancestor(heading, "article", "main")):
        return text, heading
    if len(title.encode()) <= _LONGEST_LABEL and (story := _headline_of_story(inventory, site_names)):
        return story
    return title, heading


def find_site_names(root: Element, declared: list[str], url: str) -> set[str]:
    """Return the letters of everything that may be the site's own name."""
    host = site_of(url)
    home_links = [link for link in islice(root.iter("a"), 10) if _leads_home(link, url)]
    # Some pages declare their own title as the site's name.
    declared = [name for name in declared if len(name) <= 2 * _LONGEST_SITE_NAME]
    names = [*declared, host, *host.split(".")[-2:-1], *map(dom.text_of, home_links)]
    names += [dom.text_of(heading) for heading in islice(root.iter("h1"), 1) if _is_masthead(heading)]
    return set(map(letters_of, names)) - {""}


def _shown(candidates: Iterable[Element], site_names: set[str]) -> Iterator[tuple[str, Element]]:
    for element in islice(candidates, _MOST_CANDIDATES):
        text = "" if dom.has_descendant(element, "p", "li", "table") else heading_text(element)
        if text and letters_of(text) not in site_names:
            yield text, element


def _lesser_headings(inventory: Inventory) -> list[Element]:
    """Return the elements that show a title on pages that use no <h1> or <h2> for it."""
    named = inventory.named("tit", "headline", "biaoti")
    named += [value.getparent() for value in inventory.root.xpath("descendant::*/@id[contains(.,'itle')]")]
    return [*inventory.root.iter("h3"), *(each for each in named if len(each) < 3)][:_MOST_CANDIDATES]


def _shown_claim(inventory: Inventory, claims: list[str], site_names: set[str]) -> tuple[str, Element] | None:
    """Return the heading that best shows a part of a claim."""
    parts = dict(sorted(part for claim in claims for part in _parts(claim)))
    openings = {letters[:4] for letters in parts}

    def matches(candidates: Iterable[Element]) -> list[tuple[str, Element]]:
        # Taking the controls out of a heading is slow, so most headings are ruled out first.
        texts = ((letters_of(dom.raw_text(each)), each) for each in islice(candidates, _MOST_CANDIDATES))
        likely = (each for letters, each in texts if any(opening in letters for opening in openings))
        return [(text, each) for text, each in _shown(likely, site_names) if letters_of(text) in parts]

    def rank(candidate: tuple[str, Element]) -> tuple[int, ...]:
        text, tag = candidate[0], candidate[1].tag
        return not _is_label(text, site_names), parts[letters_of(text)], tag == "h1", tag == "h3", len(text)

    # A main heading may show any part of a claim. Any other element must show the part that opens it.
    found = matches(inventory.root.iter("h1"))
    if not any(all(rank(each)[:2]) for each in found):
        found += matches(inventory.root.iter("h2"))
    found = found or [each for each in matches(_lesser_headings(inventory)) if parts[letters_of(each[0])]]
    return max(found, key=rank, default=None)


def _headline_of_story(
    inventory: Inventory, site_names: set[str], *, needs_byline: bool = True
) -> tuple[str, Element] | None:
    """Return the first heading that has a byline under it, or else the text, unless the page has many like it."""
    candidates = [*inventory.root.iter("h1"), *inventory.root.iter("h2"), *_lesser_headings(inventory)]
    unlinked = (each for each in candidates if not dom.has_ancestor(each, "a", "li", "aside", "footer"))
    shown = islice(_shown(unlinked, site_names), _MOST_STORY_CANDIDATES)
    headlines = [(text, element) for text, element in shown if _could_head_story(text, element, site_names)]
    found = {text: each for text, each in headlines if any(map(_is_byline, lines_after(each, 3)))}
    if 0 < len(found) <= 2:
        return next(iter(found.items()))
    if found or needs_byline:
        return None
    kinds = Counter((each.tag, each.get("class")) for _, each in headlines)
    alone = ((text, each) for text, each in headlines[:1] if kinds[each.tag, each.get("class")] == 1)
    return next((headline for headline in alone if leads_into_prose(headline[1])), None)


def _could_head_story(text: str, element: Element, site_names: set[str]) -> bool:
    is_link = element.tag != "h1" and dom.has_descendant(element, "a")
    is_label = len(text.encode()) < _SHORTEST_HEADLINE or _is_label(text, site_names)
    return not (is_link or is_label or _is_byline(Line([text])) or is_about_another_page(element, None))


def _is_byline(line: Line) -> bool:
    return bool(date_in(line, is_strict=True) or _SOURCE.search(line.text) or credited_name(line.pieces))


def _is_label(text: str, site_names: set[str]) -> bool:
    """Tell whether a text names only a site or a section of one."""
    parts = (letters_of(part) for part in _SEPARATOR.split(text))
    return all(
        part in site_names or _SECTION.fullmatch(part) or _ORGANISATION.fullmatch(part) for part in parts
    )


def _is_in_menu(text: str, inventory: Inventory) -> bool:
    links = islice(inventory.root.iter("a"), _MOST_CANDIDATES)
    return len(text.encode()) <= _LONGEST_LABEL and any((link.text or "").strip() == text for link in links)


def _is_visible(heading: Element) -> bool:
    return not any(is_hidden(each) or each.tag == "dialog" for each in (heading, *heading.iterancestors()))


def _share_words(title: str, heading: str) -> bool:
    return not set(_WORD.findall(title.lower())).isdisjoint(_WORD.findall(heading.lower()))


def _may_be_control(element: Element) -> bool:
    return element.tag == "button" or bool(_LABEL.search(element.get("class", ""))) or _is_control(element)


def _is_control(element: Element) -> bool:
    is_sign = element.tag == "a" and bool(_LINK_SIGN.fullmatch(dom.text_of(element)))
    return is_sign or element.tag in ("script", "style", "svg", "rt", "rp") or is_hidden(element)


def _leads_home(link: Element, url: str) -> bool:
    address = link.get("href", "")
    return bool(_HOME.fullmatch(address)) and host_of(dom.absolute(address, "")) in ("", host_of(url))


def _is_masthead(heading: Element) -> bool:
    """Tell whether a heading shows the site's name rather than the page's title."""
    is_in_site_header = heading.xpath(
        "parent::header[nav][not(ancestor::article)]/following::h1[ancestor::main or ancestor::article][1]"
    )
    return bool(is_in_site_header or _BRAND.search(f"{heading.get('class', '')} {heading.get('id', '')}"))


def _parts(claim: str) -> list[tuple[str, bool]]:
    """Return the letters of each stretch between separators that may be the title, and whether it opens the claim."""
    cuts = [(0, 0), *(cut.span() for cut in islice(_SEPARATOR.finditer(claim), 8)), (len(claim), 0)]
    return [
        (letters_of(claim[start:end]), not start)
        for (_, start), (end, _) in combinations(cuts, 2)
        if len(claim[start:end].encode()) > 0.6 * len(claim[: cuts[1][0]].encode())
    ]


def _without_site_name(claim: str, site_names: set[str]) -> str:
    separators = list(_SEPARATOR.finditer(claim))
    if separators and letters_of(claim[: separators[0].start()]) in site_names:
        return claim[separators[0].end() :] or claim
    for separator in reversed(separators):
        head, tail = claim[: separator.start()], claim[separator.end() :]
        names_site = not site_names.isdisjoint(map(letters_of, (tail, *tail.split()[:1])))
        is_suffix = separator[0].strip() in ("|", "_") or len(tail) < len(head)
        is_short = len(tail) <= _LONGEST_SITE_NAME or (separator[0] == " | " and tail.istitle())
        is_likely = is_suffix and is_short and "/" not in separator[0]
        if not head or not (names_site or is_likely):
            break
        claim = head
        # Chinese sites list their sections too, as in 标题_频道_站名, so more than one part may go.
        if separator[0] not in ("_", "--"):
            break
    return claim
