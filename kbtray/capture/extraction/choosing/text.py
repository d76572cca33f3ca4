"""This module chooses a page's text: what the network finds likely, and what plainly belongs with that."""

import numpy as np

from kbtray.capture.extraction.choosing.network import clues_of, judge
from kbtray.capture.extraction.choosing.page_kind import Claims
from kbtray.capture.extraction.choosing.parts import Column, Flags, span_of
from kbtray.capture.extraction.choosing.signs import teasers
from kbtray.capture.extraction.choosing.sure_clutter import (
    foreign_gallery,
    other_stories,
    readers_comments,
    site_frame,
)
from kbtray.capture.extraction.choosing.survey import Survey
from kbtray.capture.extraction.vocabulary import role_bits

# These are shares of the best chance on the page, so that even a page that the network doubts keeps something.
_LIKELY, _HEADING_LIKELY, _POSSIBLE, _SLIGHT = 0.55, 0.25, 0.15, 0.04
_DESIGNED = ("service", "product", "listing")
_NOT_A_SUMMARY = role_bits(
    "navigation", "teaser", "promotion", "social", "overlay", "byline", "caption", "gallery"
)
_NEVER_THE_AUTHORS = role_bits("navigation", "teaser", "promotion", "social", "comment", "byline")
_LONGEST_LABEL = 50  # bytes
_FARTHEST_OPENING = 25  # blocks from the title


def choose_text(survey: Survey, claims: Claims) -> tuple[str, Flags]:
    """Return the page's kind, and flag the blocks whose text is content."""
    clues = clues_of(survey, claims)
    kind, chances = judge(clues)
    # A blog's post with many comments reads like a thread, but a forum says that it is one.
    if kind == "thread" and claims.is_article and not claims.is_thread:
        kind = "article"
    is_out = site_frame(survey) | foreign_gallery(survey) | (survey.sizes == 0)
    is_story = kind in ("article", "plain") or (
        survey.is_title_in_article and kind not in ("thread", "listing")
    )
    if is_story and not claims.is_thread:
        is_out |= readers_comments(survey) | other_stories(survey, kind == "plain" and claims.is_article)
    chances = chances[survey.parts.leaves] * ~is_out
    chances /= chances.max() + 1e-30
    kept = (chances > _LIKELY) | _doubted_prose(survey, chances)
    if kind in (*_DESIGNED, "plain"):
        kept |= _free_of_signs(survey, clues.could_be_clutter, chances) & (chances > _SLIGHT)
    if kind == "plain":
        kept |= _gaps(survey, kept) & ~is_out
    kept |= _rest_of_the_cards(survey, kept) & ~is_out
    kept |= _replies(survey) if kind == "thread" else _standfirst(survey, kept)
    # A heading stays with its text, unless the network is sure that it belongs to something else.
    is_heading = survey.tagged("headline", "heading") & (chances > _HEADING_LIKELY)
    for _ in range(2):
        kept |= is_heading & _precedes(survey, kept)
    kept &= ~(_repeats(survey, kind, kept) | _orphaned_heading(survey, kept))
    is_rule = np.array([block.tag == "hr" for block in survey.blocks])
    return kind, np.asarray(kept | (is_rule & np.roll(kept, 1) & np.roll(kept, -1) & span_of(kept)))


def _doubted_prose(survey: Survey, chances: Column) -> Flags:
    """Flag prose that just misses the region, if it is twice the chosen text, which is too much to lose."""
    doubted = (chances > _POSSIBLE) & (chances <= _LIKELY) & (survey.positions > survey.title_at)
    doubted &= survey.parts.spread(teasers(survey) & (survey.parts.ends - survey.parts.starts < 6)) == 0
    is_much = (survey.prose * survey.sizes)[doubted].sum() > 2 * survey.sizes[chances > _LIKELY].sum()
    return np.asarray(doubted & is_much)


def _free_of_signs(survey: Survey, could_be_clutter: Flags, chances: Column) -> Flags:
    """Flag the blocks with no sign of clutter around them. A designed page spreads its content over many sections."""
    likely = survey.parts.sum(chances * survey.sizes)
    return np.asarray(survey.parts.spread(could_be_clutter & (likely < 0.5 * likely[0])) == 0)


def _gaps(survey: Survey, kept: Flags) -> Flags:
    """Flag what is left out between the title and the text's end, unless it is plainly the site's or a picture's."""
    parts = survey.parts
    is_caption = parts.named(role_bits("caption")) & (parts.sum(survey.pictures) > 0)
    is_apart = (parts.named(_NEVER_THE_AUTHORS) | is_caption) & (parts.sum(kept) == 0)
    is_stock = survey.says("time", "credit", "legal") & (
        survey.positions < np.argmax(kept & (survey.prose > 0.5))
    )
    among_text = span_of(kept | ((survey.positions == survey.title_at) & survey.has_title))
    is_own = (survey.to_site + survey.to_page < 0.5) & ~is_stock & (parts.spread(is_apart) == 0)
    return np.asarray(among_text & is_own & (survey.positions > survey.title_at))


def _rest_of_the_cards(survey: Survey, kept: Flags) -> Flags:
    """Flag what is missing from a run of like cards or replies, when most of them keep their block of that kind."""
    parts = survey.parts
    blocks = parts.ends - parts.starts
    in_card = (parts.spread((parts.alike > 2) & (blocks > 1) & (blocks < 16)) > 0) & (survey.sizes > 0)
    templates = parts.templates[parts.leaves]
    mostly_kept = np.bincount(templates, in_card & kept) > 0.5 * np.bincount(templates, in_card)
    return np.asarray(in_card & mostly_kept[templates])


def _repeats(survey: Survey, kind: str, kept: Flags) -> Flags:
    """Flag the second copies that a designed page holds for other screen sizes, or for a slider's loop."""
    repeats = np.zeros_like(kept)
    if kind in _DESIGNED:
        homes: dict[str, int] = {}  # the parent in which each text was first seen
        previous, parents = "", survey.parts.parents[survey.parts.leaves].tolist()
        for position in np.flatnonzero(kept & (survey.pictures == 0) & ~survey.tagged("code")).tolist():
            text, size = survey.texts[position], survey.sizes[position]
            # Cards of a listing share short labels and prices, and now and then a description.
            is_telling = (kind != "listing" and size > _LONGEST_LABEL) or (text == previous and size > 15)
            repeats[position] = homes.setdefault(text, parents[position]) != parents[position] and is_telling
            previous = text
    return repeats


def _orphaned_heading(survey: Survey, kept: Flags) -> Flags:
    """Flag a heading that would end the note, because all that stands under it has been left out."""
    parts = survey.parts
    is_last = kept & (np.cumsum(kept) == kept.sum()) & (kept.sum() > 2)
    has_more_under_it = parts.ends[parts.parents[parts.leaves]] > survey.positions + 1
    is_over_text = _precedes(survey, ~kept) & (np.roll(survey.sizes, -1) > 0)
    return np.asarray(
        is_last & survey.tagged("heading") & has_more_under_it & is_over_text & (survey.linked < 0.5)
    )


def _precedes(survey: Survey, flags: Flags) -> Flags:
    """Flag each block for which the next block with text is flagged."""
    with_text = np.flatnonzero(survey.sizes)
    following = np.searchsorted(with_text, survey.positions, "right")
    return np.asarray(np.append(flags[with_text], False)[following])


def _standfirst(survey: Survey, kept: Flags) -> Flags:
    """Flag the summary between the title and the text. Many labelled pages leave it out, so the network doubts it."""
    parts, title = survey.parts, survey.title_at
    follows = survey.positions > title
    opening = int(np.argmax(kept & follows & (survey.prose > 0.5)))
    if not survey.has_title or opening > title + _FARTHEST_OPENING:
        return np.zeros_like(kept)
    after_title = parts.starts > title
    is_called_so = (parts.spread(after_title & parts.named(role_bits("summary"))) > 0) | survey.is_description
    is_other = parts.spread(after_title & parts.named(_NOT_A_SUMMARY)) > 0
    is_next = np.cumsum(follows & (survey.sizes > 0)) == 1
    is_stock = survey.says("credit", "legal", "plea") | (
        survey.says("time") & (survey.characters["digits"] > 0.08)
    )
    reads_so = is_next & (survey.ends_sentence | survey.tagged("heading")) & ~is_stock
    is_paragraph = (survey.prose > 0.7) & (~is_stock | (survey.sizes > 400))
    is_plain = (survey.sizes > 25) & (survey.linked < 0.3) & (survey.copies == 1) & ~is_other
    return np.asarray(
        follows & (survey.positions < opening) & is_plain & (is_called_so | reads_so | is_paragraph)
    )


def _replies(survey: Survey) -> Flags:
    """Flag the text in what a thread calls a reply's content, however short."""
    parts = survey.parts
    is_reply = parts.named(role_bits("comment", "post")) & parts.named(role_bits("content"))
    is_reply &= (survey.part_sizes < 0.3 * survey.part_sizes[0]) & (parts.starts > survey.title_at)
    is_beside = parts.named(role_bits("byline", "social", "footer", "header", "control", "navigation"))
    # The innermost name counts, since a reply may hold its byline, and a list of replies may be named as a footer.
    is_in = np.zeros(len(survey.blocks), dtype=bool)
    for part in np.flatnonzero(is_reply | is_beside).tolist():
        is_in[parts.starts[part] : parts.ends[part]] = not is_beside[part]
    return np.asarray(is_in & (survey.linked < 0.5) & (survey.sizes > 0) & (survey.copies < 3))
