"""This module corrects the scorer where the markup plainly says what a block is.

The scorer learnt from big sites, so it doubts an author's text merely for being short or linked. Three terms are
used here. "Flow" is the markup that authors write, such as <p> and <ul>, as opposed to a template's. A "home" is a
template's container that holds much of the kept text. The "story" is the smallest one around it and the title.
"""

import re

import numpy as np

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.survey import Flags, Survey, span_of
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.vocabulary import ROLES, roles_of

_FRAME_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|left|right)[-_]?)?"
    r"(?:(?P<links>nav(?:bar|igation)?|menu|breadcrumbs?)|sidebar|footer|copyright|comments?)(?:\s|$)",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"©|\(c\) ?\d|copyright \d|rights reserved|版权所有|icp备|^\W*powered by")
_WAY_BACK = re.compile(r"\W*(?:(?:go )?back\b|return to|home\W*$|返回|回到|首页\W*$)")
_FLOW_TAGS = frozenset(
    [
        *dom.HEADINGS,
        *("p", "run", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "table", "section"),
        *("details", "summary"),
    ]
)
_TEXT_ROLES = frozenset(map(ROLES.index, ("item", "quote", "content")))
_MOST_CLASSES_IN_PAGE, _MOST_CLASSES_IN_STORY = 11, 3
_MOSTLY = 0.55


def site_frame(survey: Survey) -> Flags:
    """Flag the site's own menus and footer. Scores are relative to the page, so on a small one these could win."""
    frame = _within(survey, [element.tag in ("nav", "footer") for element in survey.outline.containers])
    frame |= survey.tagged("nav", "footer")
    frame &= ~(survey.named("quote") | survey.named("main") | survey.named("article"))
    if not survey.is_thread:
        frame |= _named_frame(survey)
    frame |= (survey.positions < survey.title_at) & (survey.linked > _MOSTLY)
    is_notice = np.array([bool(_COPYRIGHT.search(edge)) for edge in survey.edges]) & ~survey.tagged("pre")
    is_way_back = np.array([bool(_WAY_BACK.match(edge)) for edge in survey.edges]) & (survey.linked > _MOSTLY)
    is_title = (survey.positions == survey.title_at) & survey.has_title & survey.tagged(*dom.HEADINGS)
    is_edge = _link_rows(survey) | ((is_notice | is_way_back) & (survey.sizes < 150))
    return np.asarray(frame | (is_edge & ~span_of(~(frame | is_edge | is_title) & (survey.sizes > 0))))


def plain_text(survey: Survey, kept: Flags) -> Flags:
    """Flag the blocks that belong with the kept ones by their markup alone."""
    start = survey.title_at if survey.has_title else np.flatnonzero(kept)[0]
    around = survey.containers_around(start, *np.flatnonzero(kept))
    story = next(int(number) for number in around[::-1] if _is_boundary(survey.outline.containers[number]))
    return _whole_story(survey, kept, story) if _is_hand_written(survey, story) else _companions(survey, kept)


def _whole_story(survey: Survey, kept: Flags, story: int) -> Flags:
    """Flag all of a hand-written story, from its title or first words up to the first list of other pages."""
    homes = _homes(survey, kept)
    inside = survey.inside(story) & (survey.positions >= survey.title_at)
    # Without a title, the links before the first words are a menu.
    has_begun = np.maximum.accumulate(inside & (survey.linked < 0.5) & (survey.sizes > 0))
    has_begun |= survey.outline.containers[story].tag in ("article", "main")
    has_begun |= survey.tagged("p") & (survey.parents > 0) & np.isin(survey.parents, list(homes))
    is_picture = np.array([bool(block.xpath(".//img[not(ancestor::a)]")) for block in survey.blocks])
    is_set_apart = ~_flow_of(survey, {story, *homes}) | survey.tagged(*dom.HEADINGS)
    lists_pages = _link_rows(survey) | ((survey.linked > _MOSTLY) & is_set_apart)
    has_ended = _from_first_after(survey, kept, lists_pages)
    return np.asarray(inside & has_begun & ~has_ended & ((survey.sizes > 0) | is_picture))


def _is_boundary(container: Element) -> bool:
    return not _is_flow(container) and (container.tag != "div" or bool(container.attrib))


def _named_frame(survey: Survey) -> Flags:
    """Flag the blocks in elements that are named as menus, sidebars and the like.

    Such a name on an element that holds the text itself, as in class="sidebar right", is ignored.
    """
    containers = survey.outline.containers
    prose = survey.prose * survey.sizes
    holds_text = survey.sum_in_containers(prose) >= 0.6 * prose.sum()
    holds_text[survey.containers_around(survey.title_at)] |= survey.has_title
    marked = list(~holds_text & list(map(_is_named_frame, containers)))
    return np.asarray(_within(survey, marked) | list(map(_is_named_frame, survey.blocks)))


def _link_rows(survey: Survey) -> Flags:
    """Flag the blocks that are a row of three or more links with no punctuation."""
    has_links = np.array([bool(block.xpath("(.//a)[3][not(../br)]")) for block in survey.blocks])
    return np.asarray(has_links & ~survey.tagged("table") & (survey.linked > _MOSTLY) & (survey.marks == 0))


def _from_first_after(survey: Survey, kept: Flags, flags: Flags) -> Flags:
    """Flag everything from the first flagged block that follows the kept text."""
    return np.maximum.accumulate(flags & (survey.positions > np.flatnonzero(kept)[-1]))


def _is_hand_written(survey: Survey, story: int) -> bool:
    """Tell whether the whole page has few classes, or a theme wraps an article that has next to none."""
    page, article = survey.outline.containers[0], survey.outline.containers[story]
    is_whole = survey.has_title or article.tag in ("article", "main")
    has_plain_article = is_whole and _count_classes(article) <= _MOST_CLASSES_IN_STORY
    return has_plain_article or _count_classes(page) <= _MOST_CLASSES_IN_PAGE


def _count_classes(container: Element) -> int:
    classes = {part.get("class") for part in container.iterdescendants(*dom.BLOCK_TAGS) if part.tag != "pre"}
    return len(classes - {None})


def _is_named_frame(element: Element) -> bool:
    if element.tag == "aside":
        return not dom.has_ancestor(element, "article", "main")
    name = _FRAME_NAME.search(f"{element.get('class', '')} {element.get('id', '')}")
    if not name or element.tag in (*dom.HEADINGS, "pre"):
        return False
    return not name["links"] or dom.has_descendant(element, "a")


def _within(survey: Survey, marked: list[bool]) -> Flags:
    """Flag the blocks that lie in any marked container."""
    for number, parent in enumerate(survey.outline.container_parents):
        marked[number] = marked[number] or marked[parent]
    return np.asarray(np.array(marked)[survey.parents])


def _is_flow(element: Element) -> bool:
    """Tell whether Markdown or a text editor could have written an element. A template gives its own ones classes."""
    if element.tag not in _FLOW_TAGS:
        return False
    is_named = element.tag == "section" or not _TEXT_ROLES.issuperset(roles_of(element))
    return not (element.get("class") and is_named)


def _flow_of(survey: Survey, homes: set[int]) -> Flags:
    """Flag the blocks that stand in these containers with no template's markup in between."""
    outline = survey.outline
    reached = np.zeros(len(outline.containers), dtype=bool)
    for number, container in enumerate(outline.containers):
        parent = outline.container_parents[number]
        reached[number] = number in homes or (_is_flow(container) and reached[parent])
    return np.asarray(reached[survey.parents] & list(map(_is_flow, survey.blocks)))


def _homes(survey: Survey, kept: Flags) -> set[int]:
    """Return the template's containers that hold much of the kept text."""
    outline = survey.outline
    home_of = np.arange(len(outline.containers))
    for number, container in enumerate(outline.containers):
        if _is_flow(container):
            home_of[number] = home_of[outline.container_parents[number]]
    sizes = np.bincount(home_of[survey.parents], kept * survey.sizes)
    return set(np.flatnonzero(sizes > 0.4 * sizes.max()).tolist())


def _companions(survey: Survey, kept: Flags) -> Flags:
    """Flag the flow that shares a home with the kept text, except for legal notes, pleas and links to other stories."""
    homes = _homes(survey, kept)
    flow = _flow_of(survey, homes) & (survey.sizes > 0)
    flow &= survey.positions >= survey.title_at
    is_remark = np.any([survey.says[name] for name in ("legal", "plea", "pointer", "credit")], axis=0)
    is_past_the_end = _from_first_after(survey, kept, is_remark)
    is_link = survey.linked >= 0.5
    # Links are the author's own, unless the words before them point to other stories.
    lead = np.maximum.accumulate(np.where(~is_link & (survey.sizes > 0), survey.positions, 0))
    is_plug = (survey.says["pointer"] | ~(flow | kept))[lead] | (survey.share_within("strong", "b") > 0.5)
    is_plug |= survey.tagged(*dom.HEADINGS) | (is_remark & ~kept)[lead]
    is_loose = survey.tagged("run") & np.isin(survey.parents, list(homes)) & ~span_of(kept)
    # In the middle of a text, a word such as "email" or "下载" does not make a block a plea.
    is_remark &= ~span_of(kept) | (survey.linked > 0) | survey.says["pointer"] | survey.says["credit"]
    return np.asarray(flow & ~(is_remark | is_past_the_end | is_loose | (is_link & is_plug)))
