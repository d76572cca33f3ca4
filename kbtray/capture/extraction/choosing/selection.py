"""This module chooses a page's content. The scorer judges each block alone, and the rules here mend the result."""

import numpy as np

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.choosing.features import describe_blocks
from kbtray.capture.extraction.choosing.pictures import choose_pictures, pictures_alone
from kbtray.capture.extraction.choosing.plain import plain_text, site_frame
from kbtray.capture.extraction.choosing.scorer import trained_scorer
from kbtray.capture.extraction.choosing.survey import Column, Flags, Survey, span_of
from kbtray.capture.extraction.cleaning.footnotes import find_footnotes
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.metadata import Metadata

_LIKELY, _DOUBTFUL, _SLIGHT, _UNLIKELY = 0.5, 0.3, 0.2, 0.1  # thresholds on a block's score


def keep_content(body: Element, metadata: Metadata, url: str) -> None:
    """Remove everything but the content from a cleaned body."""
    survey = Survey(body, metadata, url)
    if not survey.blocks:
        return
    scores = trained_scorer().score(describe_blocks(survey)) * (survey.sizes > 0)
    kept = _choose_text(survey, scores)
    pictures = choose_pictures(survey, kept, survey.inside(_main_container(survey, kept.astype(float))))
    kept |= _footnotes_of(survey, kept)
    for position in np.flatnonzero(~kept):
        left = [pictures_alone(survey, kept, int(position))] if pictures[position] else []
        dom.become(survey.blocks[position], "div")
        survey.blocks[position].extend(left)
    # A container that keeps nothing is cleared, or it would still show as an empty bullet or quote.
    for number in np.flatnonzero(survey.sum_in_containers(kept | pictures) == 0)[::-1]:
        survey.outline.containers[number].clear(keep_tail=True)
    # A list item or quote around all of the text is only the page's layout, so it loses its tag.
    if kept.sum() > 1:
        for number in survey.containers_around(*np.flatnonzero(kept)):
            if (container := survey.outline.containers[number]).tag in ("li", "blockquote"):
                container.tag = "div"


def _choose_text(survey: Survey, scores: Column) -> Flags:
    frame = site_frame(survey)
    scores = np.where(_teasers(survey, scores) | frame, 0, scores)
    kept = scores > min(_LIKELY, scores.max() * 0.6)
    if not kept.any():
        return kept
    if survey.is_thread:
        kept |= _replies(survey)
    if survey.is_manual:
        kept |= _overview(survey, kept)
    return _close_gaps(survey, scores, kept | (plain_text(survey, kept) & ~frame))


def _close_gaps(survey: Survey, scores: Column, kept: Flags) -> Flags:
    """Add the doubtful blocks, code, tables and headings that stand among the kept ones or introduce them."""
    main, between = survey.inside(_main_container(survey, scores)), span_of(kept)
    # Few blocks in the middle of a text are foreign to it, so less certainty is enough there.
    size_of_kind = np.bincount(survey.kinds, survey.sizes)
    share_of_kind = np.bincount(survey.kinds, kept * survey.sizes) / (size_of_kind + 1)
    is_like_text = (share_of_kind[survey.kinds] > 0.7) & (survey.linked < 0.5)
    is_lone_gap = _precedes(survey, kept) & np.roll(kept, 1)
    kept |= between & (is_like_text | is_lone_gap) & (scores > _DOUBTFUL)
    # Losing a whole sentence there, such as a list's item or an answer, is worse than keeping a stray one.
    is_aside = np.any([survey.roles[role] < 0.2 for role in ("caption", "promotion")], axis=0)
    kept |= main & between & (survey.prose > 0.7) & ~is_aside & (scores > _SLIGHT)
    if survey.is_manual:
        kept |= main & between & (scores > _UNLIKELY)
    kept |= (main | between) & survey.tagged("pre")
    has_header = np.array([dom.has_descendant(block, "th") for block in survey.blocks])
    kept |= (main | between) & survey.tagged("table") & (survey.linked < 0.7) & (between | has_header)
    introduces = _precedes(survey, kept & survey.tagged("pre", "table")) & (survey.linked < 0.5)
    kept |= main & introduces & (scores > _UNLIKELY)
    headings = (main | between) & survey.tagged(*dom.HEADINGS) & (scores > _UNLIKELY)
    kept |= headings & _precedes(survey, kept | (headings & _precedes(survey, kept)))
    kept |= between & survey.tagged("hr") & np.roll(kept, 1) & np.roll(kept, -1)
    return kept


def _precedes(survey: Survey, flags: Flags) -> Flags:
    """Flag each block for which the next block with text is flagged."""
    with_text = np.flatnonzero(survey.sizes)
    following = np.searchsorted(with_text, survey.positions, "right")
    return np.asarray(np.append(flags[with_text], False)[following])


def _main_container(survey: Survey, scores: Column) -> int:
    """Return the smallest container that holds the most content and the least of anything else."""
    gains = survey.sum_in_containers((scores - _DOUBTFUL) * survey.sizes)
    return len(gains) - 1 - int(np.argmax(gains[::-1]))


def _teasers(survey: Survey, scores: Column) -> Flags:
    """Flag the openings of other stories. They read as prose, but stand in small cards away from the title."""
    following = (scores > _LIKELY) & (survey.sizes > 80) & (survey.positions > survey.title_at)
    if not survey.has_title or survey.is_thread or survey.is_manual or not following.any():
        return np.zeros(len(scores), dtype=bool)
    story = survey.inside(survey.containers_around(survey.title_at, int(np.argmax(following)))[-1])
    headlines = survey.sum_in_containers((survey.linked > 0.9) & (survey.sizes > 25))
    is_card = (headlines > 0) & (survey.ends - survey.starts <= 8)
    in_card = (is_card[survey.levels[0]] | is_card[survey.levels[1]]) & ~story
    return np.asarray(in_card & (np.bincount(survey.kinds, in_card)[survey.kinds] >= 3))


def _replies(survey: Survey) -> Flags:
    """Flag the text in what the page calls a reply's body, however short, except for signatures and buttons."""
    reply = survey.roles["reply"]
    other_roles = ("byline", "social", "footer", "header")
    has_other_role = np.any([survey.roles[role] <= reply for role in other_roles], axis=0)
    return np.asarray((reply < 0.3) & ~has_other_role & (survey.linked < 0.5) & (survey.sizes > 0))


def _overview(survey: Survey, kept: Flags) -> Flags:
    """Return the whole main part of a manual's page if little of it was kept. An overview's links are its content."""
    for number in survey.containers_around(int(np.argmax(kept * survey.sizes)))[::-1]:
        container = survey.outline.containers[number]
        if container.tag in ("article", "main") or container.get("role") == "main":
            is_frame = (survey.roles["navigation"] < 0.5) | (survey.roles["footer"] < 0.5)
            page = survey.inside(number) & ~is_frame & (survey.sizes > 0)
            return page if survey.sizes[kept].sum() < 0.5 * survey.sizes[page].sum() else kept
    return kept


def _footnotes_of(survey: Survey, kept: Flags) -> Flags:
    """Flag the footnotes that the kept blocks refer to."""
    chosen = {block for block, is_kept in zip(survey.blocks, kept, strict=True) if is_kept}
    footnotes = find_footnotes(survey.outline.containers[0])
    notes = [note for mark, note in footnotes.items() if not chosen.isdisjoint(mark.iterancestors())]
    parts = {part for note in notes for part in note.iter()}
    return np.array([block in parts for block in survey.blocks])
