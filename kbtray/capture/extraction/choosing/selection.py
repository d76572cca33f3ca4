"""This module reduces a page to its chosen text, with the footnotes and pictures that go with it."""

import numpy as np

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.outline import outline_of
from kbtray.capture.extraction.choosing.page_kind import Claims
from kbtray.capture.extraction.choosing.parts import Flags
from kbtray.capture.extraction.choosing.pictures import choose_pictures, leave_pictures, linked_captions
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.choosing.text import choose_text
from kbtray.capture.extraction.cleaning.footnotes import find_footnotes
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.sites.rule import SitePage
from kbtray.capture.extraction.vocabulary import role_bits

_FRAME = role_bits("navigation", "header", "footer", "overlay")
_LEAST_MISSED = 600  # bytes


def keep_content(body: Element, page: SitePage, claims: Claims) -> bool:
    """Remove everything but the content from a page's cleaned body. Return whether that is little of its text."""
    outline = outline_of(body)
    if not outline.blocks:
        return False
    survey = Survey(outline, page.metadata, page.url)
    kind, kept = choose_text(survey, claims)
    kept |= linked_captions(survey, kept)
    pictures = choose_pictures(survey, kept, kind)
    for position in np.flatnonzero(pictures & ~kept).tolist():
        leave_pictures(survey, kept, position)
    _keep_only(survey, kept | pictures | _footnotes_of(survey, kept))
    return _is_little(survey, kept)


def _is_little(survey: Survey, kept: Flags) -> bool:
    """Tell whether much more text was left out than kept. Nobody misses the menus and the footer."""
    is_frame = survey.parts.named(_FRAME) & (survey.parts.sum(kept) == 0) & (survey.mean(survey.prose) < 0.5)
    is_left_out = ~kept & ~survey.is_again & (survey.parts.spread(is_frame) == 0)
    left_out = survey.sizes[is_left_out].sum()
    return bool(left_out > max(_LEAST_MISSED, 1.5 * survey.sizes[kept].sum()))


def _footnotes_of(survey: Survey, kept: Flags) -> Flags:
    """Flag the footnotes that the kept blocks refer to."""
    if not (footnotes := find_footnotes(survey.outline.elements[0])):
        return np.zeros_like(kept)
    chosen = {block for block, is_kept in zip(survey.blocks, kept, strict=True) if is_kept}
    notes = [note for mark, note in footnotes.items() if not chosen.isdisjoint((mark, *mark.iterancestors()))]
    inside = {part for note in notes for part in note.iter()}
    return np.array([block in inside for block in survey.blocks])


def _keep_only(survey: Survey, kept: Flags) -> None:
    outline, counts = survey.outline, np.append(0, np.cumsum(kept))
    held = counts[outline.ends] - counts[outline.starts]
    body = outline.elements[0]
    if not held[0]:
        body.clear()
        return
    dropped = np.flatnonzero((held == 0) & (held[outline.parents] > 0))
    for number in dropped.tolist():
        # An empty <div> stays, so that the texts on either side do not run together.
        dom.become(outline.elements[number], "div")
    # A list item or quote around all of the text is only the page's layout, so it loses its tag.
    for number in np.flatnonzero((held == held[0]) & (held > 1)).tolist():
        if outline.elements[number].tag in ("li", "blockquote"):
            outline.elements[number].tag = "div"
