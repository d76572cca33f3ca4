"""Chooses a page's content. The scorer judges text block by block, and the rules here make a whole of it."""

import re

import numpy as np

from kbtray.capture.extraction import dom
from kbtray.capture.extraction.dom import Element
from kbtray.capture.extraction.features import describe_blocks
from kbtray.capture.extraction.footnotes import find_footnotes
from kbtray.capture.extraction.metadata import Metadata
from kbtray.capture.extraction.scorer import trained_scorer
from kbtray.capture.extraction.survey import Column, Flags, Survey

_DECORATION = re.compile(
    r"avatar|icon|logo|badge|sprite|qr_?-?code|erweima|\bads?\b|button|share", re.IGNORECASE
)
_LARGEST_ICON = 64
_LONGEST_CAPTION = 500


def keep_content(body: Element, metadata: Metadata, url: str) -> None:
    """Remove everything else from a cleaned body."""
    survey = Survey(body, metadata, url)
    if survey.blocks:
        prune(survey, trained_scorer().score(describe_blocks(survey)))


def prune(survey: Survey, scores: Column) -> None:
    kept = _choose_text(survey, scores * (survey.sizes > 0))
    pictures = _choose_pictures(survey, kept)
    notes = _footnotes_of(survey, kept)
    for block, is_kept, has_picture in zip(survey.blocks, kept | notes, pictures, strict=True):
        if has_picture and not is_kept:
            images = [image for image in block.iter("img", "player") if not _is_decoration(image)]
            holder = dom.make("p", children=images)
            dom.become(block, "div")
            block.append(holder)
        elif not is_kept:
            dom.become(block, "div")
    # What is left of a container that keeps nothing would still be an empty bullet or quote.
    left = survey.sum_in_containers(kept | notes | pictures)
    for number in np.flatnonzero(left == 0)[::-1]:
        survey.outline.containers[number].clear(keep_tail=True)


def _choose_text(survey: Survey, scores: Column) -> Flags:
    scores = np.where(_teasers(survey, scores), 0, scores)
    kept = scores > min(0.5, scores.max() * 0.6)
    if not kept.any():
        return kept
    if survey.is_thread:
        kept |= (
            survey.named("reply") & (survey.roles["reply"] < 0.3) & (survey.linked < 0.5) & (survey.sizes > 0)
        )
    if survey.is_manual:
        kept |= _overview(survey, kept)
    main = survey.inside(_main_container(survey, scores))
    between = _span(kept)
    beside_kept = np.roll(kept, 1) & np.roll(kept, -1) & (survey.parents == np.roll(survey.parents, 1))
    kept |= between & beside_kept & (scores > 0.2)
    kept |= (main | between) & survey.tagged("pre")
    kept |= main & between & survey.tagged("table") & (survey.linked < 0.5)
    kept |= between & survey.tagged(*dom.HEADINGS) & np.roll(kept, -1) & (scores > 0.1)
    kept |= between & survey.tagged("hr") & np.roll(kept, 1) & np.roll(kept, -1)
    return kept


def _span(kept: Flags) -> Flags:
    return np.asarray(np.maximum.accumulate(kept) & np.maximum.accumulate(kept[::-1])[::-1])


def _main_container(survey: Survey, scores: Column) -> int:
    """The smallest container that holds the most content and the least else."""
    gains = survey.sum_in_containers((scores - 0.3) * survey.sizes)
    return len(gains) - 1 - int(np.argmax(gains[::-1]))


def _teasers(survey: Survey, scores: Column) -> Flags:
    """Openings of other stories, which read as prose but stand in a row of small cards away from the title."""
    following = (scores > 0.5) & (survey.sizes > 80) & (survey.positions > survey.title_at)
    if not survey.has_title or survey.is_thread or survey.is_manual or not following.any():
        return np.zeros(len(scores), dtype=bool)
    story = survey.inside(survey.containers_around(survey.title_at, int(np.argmax(following)))[-1])
    headlines = survey.sum_in_containers((survey.linked > 0.9) & (survey.sizes > 25))
    is_card = (headlines > 0) & (survey.ends - survey.starts <= 8)
    in_card = (is_card[survey.levels[0]] | is_card[survey.levels[1]]) & ~story
    return np.asarray(in_card & (np.bincount(survey.kinds, in_card)[survey.kinds] >= 3))


def _overview(survey: Survey, kept: Flags) -> Flags:
    """A manual's overview page is mostly links, and they are its content."""
    for number in survey.containers_around(int(np.argmax(kept * survey.sizes)))[::-1]:
        container = survey.outline.containers[number]
        if container.tag in ("article", "main") or container.get("role") == "main":
            page = (
                survey.inside(number) & ~(survey.roles["navigation"] < 0.5) & ~(survey.roles["footer"] < 0.5)
            )
            page &= survey.sizes > 0
            return page if survey.sizes[kept].sum() < 0.5 * survey.sizes[page].sum() else kept
    return kept


def _choose_pictures(survey: Survey, kept: Flags) -> Flags:
    """Pictures that stand among the chosen text, whatever became of their captions."""
    chosen = np.zeros(len(kept), dtype=bool)
    has_text = kept.any()
    reach = _span(kept | ((survey.positions == survey.title_at) & survey.has_title))
    shares = survey.mean_in_containers(kept)
    dropped = survey.sum_in_containers(survey.sizes * ~kept)
    links = survey.sum_in_containers((survey.linked > 0.7) & (survey.sizes > 20))
    foreign = np.any(
        [survey.roles[role] < 0.2 for role in ("teaser", "promotion", "social", "navigation")], axis=0
    )
    main = survey.inside(_main_container(survey, kept.astype(float)))
    for position in np.flatnonzero(~foreign | (survey.named("caption") & main)):
        images = list(survey.blocks[position].iter("img", "player"))
        if all(map(_is_decoration, images)) or survey.sizes[position] * survey.linked[position] > 20:
            continue
        container = survey.parents[position]
        while (
            container
            and not shares[container]
            and not links[container]
            and dropped[container] < _LONGEST_CAPTION
        ):
            container = survey.outline.container_parents[container]
        if reach[position]:
            chosen[position] = shares[container] > 0.3 or (
                survey.named("caption")[position] and not _leads_away(images[0])
            )
        else:
            is_close = shares[container] > 0.8 and (main[position] or survey.parents[position] == container)
            chosen[position] = (is_close or not has_text) and not _leads_away(images[0])
    return chosen


def _leads_away(image: Element) -> bool:
    link = next(image.iterancestors("a"), None)
    return link is not None and not re.search(
        r"\.(?:jpe?g|png|gif|webp)|^#|^$", link.get("href", ""), re.IGNORECASE
    )


def _is_decoration(image: Element) -> bool:
    sides = [
        side for name in ("width", "height") if (side := image.get(name, "")).isdecimal() and len(side) < 6
    ]
    is_small = bool(sides) and max(map(int, sides)) <= _LARGEST_ICON
    address = "" if image.get("src", "").startswith("data:") else image.get("src", "").rpartition("/")[2]
    return is_small or bool(_DECORATION.search(f"{image.get('class', '')} {address}"))


def _footnotes_of(survey: Survey, kept: Flags) -> Flags:
    chosen = {block for block, is_kept in zip(survey.blocks, kept, strict=True) if is_kept}
    footnotes = find_footnotes(survey.outline.containers[0])
    notes = [note for mark, note in footnotes.items() if not chosen.isdisjoint(mark.iterancestors())]
    parts = {part for note in notes for part in note.iter()}
    return np.array([block in parts for block in survey.blocks])
