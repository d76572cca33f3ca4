"""What the markup says outright. The scorer learnt from big sites, and doubts plain text for being short or linked."""

import re

import numpy as np

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.survey import Flags, Survey, span_of
from kbtray.capture.extraction.vocabulary import ROLES, roles_of

_FRAME_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|left|right)[-_]?)?"
    r"(?:nav(?:bar|igation)?|menu|sidebar|footer|breadcrumbs?|copyright|comments?)(?:\s|$)",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(r"©|\(c\) ?\d|copyright \d|rights reserved|版权所有|icp备|powered by")
_FLOW_TAGS = frozenset(
    [
        *dom.HEADINGS,
        *("p", "run", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "table", "section"),
        *("details", "summary"),
    ]
)
_TEXT_ROLES = frozenset(map(ROLES.index, ("item", "quote", "content")))
_MOST_CLASSES_BY_HAND = 12


def site_frame(survey: Survey) -> Flags:
    """The site's own menus and footer. Scores are relative to the page, so on a small one these could win."""
    frame = _within(survey, [element.tag in ("nav", "footer") for element in survey.outline.containers])
    frame |= survey.tagged("nav", "footer")
    frame &= ~(survey.named("quote") | survey.named("main") | survey.named("article"))
    prose = survey.prose * survey.sizes
    is_minor = survey.sum_in_containers(prose) < 0.9 * prose.sum()
    is_minor[survey.containers_around(survey.title_at)] &= not survey.has_title
    if not survey.is_thread and _is_hand_written(survey):
        frame |= _within(survey, list(is_minor & list(map(_is_named_frame, survey.outline.containers))))
        frame |= np.array(list(map(_is_named_frame, survey.blocks)))
    is_notice = np.array([bool(_COPYRIGHT.search(edge)) for edge in survey.edges]) & (survey.sizes < 150)
    is_edge = frame | _link_rows(survey) | (is_notice & ~survey.tagged("pre")) | (survey.sizes == 0)
    is_ahead = (survey.positions < survey.title_at) & (survey.linked > 0.55)
    return np.asarray(frame | is_ahead | (~span_of(~is_edge) & (survey.sizes > 0)))


def plain_text(survey: Survey, kept: Flags) -> Flags:
    """The blocks that belong with the kept ones by their markup alone."""
    if not _is_hand_written(survey):
        return _companions(survey, kept)
    start = survey.title_at if survey.has_title else np.flatnonzero(kept)[0]
    around = survey.containers_around(start, *np.flatnonzero(kept))
    story = next(number for number in around[::-1] if not _is_flow(survey.outline.containers[number]))
    # Without a title, the links before the first words are a menu.
    has_begun = np.maximum.accumulate((survey.linked < 0.5) & (survey.sizes > 0) & survey.inside(story))
    is_list_of_pages = _link_rows(survey) | ((survey.linked > 0.55) & ~_flow_of(survey, story))
    is_text = survey.inside(story) & has_begun & (survey.positions >= survey.title_at) & (survey.sizes > 0)
    return np.asarray(is_text & ~_from_first_after(survey, kept, is_list_of_pages))


def _link_rows(survey: Survey) -> Flags:
    has_links = np.array([block.tag != "table" and len(block.findall(".//a")) > 2 for block in survey.blocks])
    return np.asarray(has_links & (survey.linked > 0.55) & (survey.marks == 0))


def _from_first_after(survey: Survey, kept: Flags, flags: Flags) -> Flags:
    """Everything from the first flagged block after the kept text."""
    return np.maximum.accumulate(flags & (survey.positions > np.flatnonzero(kept)[-1]))


def _is_hand_written(survey: Survey) -> bool:
    elements = (*survey.outline.containers, *survey.blocks)
    classes = {element.get("class") for element in elements if element.tag != "pre"}
    return len(classes) <= _MOST_CLASSES_BY_HAND


def _is_named_frame(element: Element) -> bool:
    if element.tag == "aside":
        return not dom.has_ancestor(element, "article", "main")
    names = f"{element.get('class', '')} {element.get('id', '')}"
    return element.tag not in (*dom.HEADINGS, "pre") and bool(_FRAME_NAME.search(names))


def _within(survey: Survey, marked: list[bool]) -> Flags:
    """The blocks in any marked container."""
    for number, parent in enumerate(survey.outline.container_parents):
        marked[number] = marked[number] or marked[parent]
    return np.asarray(np.array(marked)[survey.parents])


def _is_flow(element: Element) -> bool:
    """Markdown and text editors write such elements. A template names its own for what they do."""
    if element.tag not in _FLOW_TAGS:
        return False
    is_named = element.tag == "section" or not _TEXT_ROLES.issuperset(roles_of(element))
    return not (element.get("class") and is_named)


def _flow_of(survey: Survey, home: int) -> Flags:
    """The blocks that stand in a container with no template's markup in between."""
    outline = survey.outline
    reached = np.zeros(len(outline.containers), dtype=bool)
    for number, container in enumerate(outline.containers):
        reached[number] = number == home or (
            _is_flow(container) and reached[outline.container_parents[number]]
        )
    return np.asarray(reached[survey.parents] & list(map(_is_flow, survey.blocks)))


def _companions(survey: Survey, kept: Flags) -> Flags:
    outline = survey.outline
    home = int(np.argmax(np.bincount(survey.parents, kept * survey.sizes)))
    while _is_flow(outline.containers[home]):
        home = outline.container_parents[home]
    flow = _flow_of(survey, home) & (survey.sizes > 0)
    flow &= survey.positions >= survey.title_at
    is_remark = np.any([survey.says[name] for name in ("legal", "plea", "pointer", "credit")], axis=0)
    is_past_the_end = _from_first_after(survey, kept, is_remark)
    is_link = survey.linked >= 0.5
    # Links are the author's own, unless the words before them point to other stories.
    lead = np.maximum.accumulate(np.where(~is_link & (survey.sizes > 0), survey.positions, 0))
    is_plug = (survey.says["pointer"] | ~(flow | kept))[lead] | (survey.share_within("strong", "b") > 0.5)
    is_plug |= survey.tagged(*dom.HEADINGS) | (is_remark & ~kept)[lead]
    is_loose = survey.tagged("run") & (survey.parents == home) & ~span_of(kept)
    # In the middle of a text, a word such as "email" or "下载" is only a word.
    is_remark &= ~span_of(kept) | (survey.linked > 0) | survey.says["pointer"] | survey.says["credit"]
    return np.asarray(flow & ~(is_remark | is_past_the_end | is_loose | (is_link & is_plug)))
