"""This module finds what the markup plainly declares to be clutter. On a tiny page, that could outweigh the text."""

import re

import numpy as np
from lxml import etree

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.parts import Flags
from kbtray.capture.extraction.choosing.signs import teasers
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.vocabulary import role_bits

_PLAIN_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|left|right)[-_]?)?"
    r"(?:navbar|menu|breadcrumbs?|sidebar|footer|promo|ads?|advertisement|newsletter|related(?:[-_]posts)?)(?:\s|$)",
    re.IGNORECASE,
)
_PLAINLY_NAMED = role_bits("navigation", "sidebar", "footer", "promotion", "teaser")
# These are signs of a tag that was never closed.
_HOLDS_CONTENT = etree.XPath("boolean(.//h1|.//main|.//article|.//pre|(.//p)[7])")
_CLOSING_WORDS = re.compile(r"©|^\W*(?:\(c\) ?\d|copyright \d)|rights reserved|版权所有|icp备", re.IGNORECASE)
_WAY_BACK = re.compile(r"\W*(?:(?:go )?back\b|return to|home\W*$|返回|回到|首页\W*$)", re.IGNORECASE)
_TITLE_WORD = re.compile(r"[^\W\d_\u3000-\uffff]{5,}|[\u3040-\ud7af]{2}")


def take_out_menus(body: Element) -> str:
    """Remove the site's <nav> and <footer> elements, and return their text. This comes before cleaning.

    They hold a third of a page's elements, so every later step is quicker. A doubtful one is left to `site_frame`.
    """
    menus = [each for each in body.iter("nav", "footer") if _is_the_sites(each) and not _HOLDS_CONTENT(each)]
    # A footer with few links may hold the text's footnotes.
    menus = [each for each in menus if each.tag == "nav" or _is_full_of_links(each)]
    text = " ".join(map(dom.raw_text, menus))
    for menu in menus:
        dom.become(menu, "div")
    return text


def _is_full_of_links(element: Element) -> bool:
    links = [link for link in element.iter("a") if not link.get("href", "#").startswith("#")]
    return len(links) > 10 and not any(
        item.get("id", "").startswith(("fn", "foot")) for item in element.iter("li")
    )


def site_frame(survey: Survey) -> Flags:
    """Flag the site's menus, sidebar, promotions and footer."""
    outline, parts = survey.outline, survey.parts
    # A name on what holds the text, as in class="sidebar right", means nothing. Nor does a tag that is never closed.
    prose = parts.sum(survey.prose * survey.sizes)
    holds_text = (prose > max(0.5 * prose[0], 400)) | (parts.holding(survey.title_at) & survey.has_title)
    is_frame = np.zeros(parts.count, dtype=bool)
    # A manual's sections take their ids from their headings, which may be "Navbar" or "Footer".
    is_section = (parts.alike > 2) & survey.tagged("heading")[parts.starts]
    is_suspect = (parts.named(_PLAINLY_NAMED) & ~holds_text & ~is_section)[parts.of_elements]
    is_suspect[0] = False  # The body's classes describe the layout.
    for number in np.flatnonzero(is_suspect & np.less(outline.starts, outline.ends)).tolist():
        is_frame[parts.of_elements[number]] |= _is_the_sites(outline.elements[number])
    frame = parts.spread(is_frame) > 0
    frame |= (survey.positions < survey.title_at) & (survey.linked > 0.6) & survey.has_title
    for position in survey.positions[:0:-1]:
        text, is_link = survey.texts[position], survey.linked[position] > 0.6
        if text and not (
            len(text) < 150 and (_CLOSING_WORDS.search(text) or (is_link and _WAY_BACK.match(text)))
        ):
            break
        frame[position] |= bool(text) and survey.blocks[position].tag != "pre"
    return np.asarray(frame)


def _is_the_sites(element: Element) -> bool:
    if element.tag in ("nav", "footer"):
        return not dom.has_ancestor(element, "article", "main", "blockquote", "figure")
    if element.tag in ("article", "main", "pre", *dom.HEADINGS):
        return False  # Its names may be made from its words or its tags.
    name = _PLAIN_NAME.search(
        f"{element.get('class', '')} {element.get('id', '') * (element.tag != 'section')}"
    )
    word = name[0].lower() if name else ""
    if "sidebar" in word:  # Between two paragraphs, it is a box of the author's.
        return not all(
            each is not None and each.tag == "p" for each in (element.getprevious(), element.getnext())
        )
    if "menu" in word:  # A restaurant's menu, or a text about a program's, has few links.
        return 2 * sum(map(dom.length_of, element.iter("a"))) > dom.length_of(element)
    return bool(word)


def readers_comments(survey: Survey) -> Flags:
    """Flag a run of parts that are each named as a comment, if the author's text stands above it."""
    parts = survey.parts
    is_comment = parts.named(role_bits("comment")) & (parts.alike > 1) & (parts.ends - parts.starts > 1)
    comments = parts.spread(is_comment & (parts.starts > survey.title_at)) > 0
    return np.asarray(comments & survey.prose[survey.title_at + 1 : np.argmax(comments)].any())


def other_stories(survey: Survey, with_teasers: bool) -> Flags:
    """Flag a run of like <article> elements, or teasers, that follows the part which holds the title and its text."""
    parts, prose = survey.parts, survey.parts.sum(survey.prose * survey.sizes)
    is_article = np.zeros(parts.count, dtype=bool)
    is_article[parts.of_elements[[each.tag == "article" for each in survey.outline.elements]]] = True
    # The updates of a live blog are articles too, but open with their time.
    is_other = is_article & (parts.alike > 1) & (survey.characters["digits"][parts.starts] < 0.2)
    is_teaser = teasers(survey) & (parts.ends - parts.starts < 5) & (parts.alike > 2) & with_teasers
    is_foreign = np.zeros(parts.count, dtype=bool)
    is_own = parts.holding(survey.title_at) & survey.has_title
    for others, own in (
        (is_other, is_article & (prose > 300)),
        (is_teaser, prose > 200),
    ):
        is_foreign |= others & (parts.starts >= parts.ends[is_own & own].min(initial=len(survey.blocks)))
    return np.asarray(parts.spread(is_foreign) > 0)


def foreign_gallery(survey: Survey) -> Flags:
    """Flag a gallery that interrupts a running text with headlines of its own, and is not on the title's subject."""
    parts = survey.parts
    prose_beside = np.bincount(parts.parents[parts.leaves], survey.prose * survey.sizes, parts.count)
    is_foreign = parts.named(role_bits("gallery")) & (prose_beside[parts.parents] > 200)
    has_own_heading = (survey.tagged("heading") & (parts.alike[parts.leaves] == 1))[parts.starts]
    is_foreign &= has_own_heading & (parts.sum(survey.tagged("heading")) > 4)
    words = set(_TITLE_WORD.findall(survey.title.lower()))
    for part in np.flatnonzero(is_foreign):
        slides = " ".join(survey.texts[parts.starts[part] : parts.ends[part]]).lower()
        is_foreign[part] = 3 * sum(word in slides for word in words) < len(words)
    return np.asarray(parts.spread(is_foreign) > 0)
