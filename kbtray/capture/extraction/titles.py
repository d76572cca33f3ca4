"""This module finds a page's title, without the site's name and without the words of its interface.

A "claim" is a title that the page gives in its head, such as <title> or og:title. It often includes the site's
name, so a heading that shows a part of a claim is preferred to the claim itself.
"""

import re
from copy import deepcopy
from itertools import combinations, islice

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.cleaning.cleanup import is_hidden
from kbtray.capture.extraction.dom import Element, letters_of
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
_LONGEST_SITE_NAME = 25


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
    if len(heading):
        heading = deepcopy(heading)
        dom.remove_all(heading, heading.findall("button"))
        drop_controls(heading, _LABEL)
    return _SIGNS.sub("", dom.text_of(heading)).strip()


def find_title(root: Element, claims: list[str], site_name: str, url: str) -> tuple[str, Element | None]:
    """Return the title, and the element that shows it if there is one. The best of the `claims` comes first."""
    site_names = _site_names(root, site_name, url)
    claims = [
        claim for text in claims if (claim := " ".join(without_padding(text).split())[: 2 * LONGEST_TITLE])
    ]
    own_claims = [claim for claim in claims if letters_of(claim) not in site_names]
    candidates = root.xpath(
        "(//*[self::h1 or self::h2 or self::h3"
        " or (contains(@class,'title') or contains(@id,'title')) and not(*[3])])[position()<=300]"
    )
    shown = [
        (text, element)
        for element in candidates
        if not dom.has_descendant(element, "p", "li", "table")
        and (text := heading_text(element))
        and letters_of(text) not in site_names
    ]
    parts = dict(sorted(part for claim in own_claims for part in _parts(claim)))

    def rank(candidate: tuple[str, Element]) -> tuple[int, ...]:
        text, tag = candidate[0], candidate[1].tag
        return tag in ("h1", "h2"), parts[letters_of(text)], tag == "h1", tag == "h3", len(text)

    # A main heading may show any part of a claim. Any other element must show the part that opens it.
    matching = [
        (text, element)
        for text, element in shown
        if (letters := letters_of(text)) in parts and (parts[letters] or element.tag in ("h1", "h2"))
    ]
    if matching:
        return max(matching, key=rank)
    headlines = [(text, element) for text, element in shown if element.tag == "h1"]
    text, heading = headlines[0] if headlines else ("", None)
    if not own_claims:
        return text or next(iter(claims), ""), heading
    claim = own_claims[0]
    is_most_of_claim = 2 * len(text) > len(claim) and letters_of(text) in letters_of(claim)
    if len(headlines) == 1 and (is_most_of_claim or dom.has_ancestor(heading, "article", "main")):
        return text, heading
    return _without_site_name(claim, site_names), heading


def _is_control(element: Element) -> bool:
    is_sign = element.tag == "a" and bool(_LINK_SIGN.fullmatch(dom.text_of(element)))
    return is_sign or element.tag in ("script", "style", "svg", "rt", "rp") or is_hidden(element)


def _site_names(root: Element, declared: str, url: str) -> set[str]:
    """Return the letters of everything that may be the site's own name."""
    host = site_of(url)
    home_links = [link for link in islice(root.iter("a"), 10) if _leads_home(link, url)]
    names = [declared, host, *host.split(".")[-2:-1], *map(dom.text_of, home_links)]
    names += [dom.text_of(heading) for heading in islice(root.iter("h1"), 1) if _is_masthead(heading)]
    return set(map(letters_of, names)) - {""}


def _leads_home(link: Element, url: str) -> bool:
    address = link.get("href", "")
    return bool(_HOME.fullmatch(address)) and host_of(dom.absolute(address, "")) in ("", host_of(url))


def _is_masthead(heading: Element) -> bool:
    """Tell whether a heading shows the site's name rather than the page's title."""
    is_in_site_header = heading.xpath(
        "parent::header[nav][not(ancestor::article)]/following::*[self::main or self::article]//h1"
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
        is_likely = is_suffix and len(tail) <= _LONGEST_SITE_NAME and "/" not in separator[0]
        if not head or not (names_site or is_likely):
            break
        claim = head
        # Chinese sites list their sections too, as in 标题_频道_站名, so more than one part may go.
        if separator[0] not in ("_", "--"):
            break
    return claim
