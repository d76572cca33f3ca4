"""This module adds, removes and carries over the highlights in a note's Markdown, and changes no other character.

Every mark is checked by parsing the result. If it would change what the note shows, the passage is quoted instead.
"""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Sequence

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.text import mark_placing
from kbtray.text.folding import one_line
from kbtray.text.highlight_writing import (
    bracketed_comment,
    joined_comments,
    quotation_of,
    quotation_with_comment,
    written_comment,
)
from kbtray.text.highlights import Highlight, MarkedText, MarkGroup, Span, highlights_in, without_highlights
from kbtray.text.passage_finding import PassageFinder, visible
from kbtray.text.quotations import with_line_endings_of, with_quotation
from kbtray.text.shown import ShownText

_QUOTED_IN_ERRORS = 60
_ENOUGH_TO_RECOGNISE = 6  # characters


class PassageNotFoundError(KbtrayError):
    """The passage to highlight is not in the note."""


def with_highlight(markdown: str, passage: str, comment: str = "", before: str = "") -> str:
    """Return the Markdown with this passage highlighted. If exactly that is already, a comment replaces its own."""
    if not visible(passage):
        raise KbtrayError(tr("Select or give the passage to highlight."))
    marked, written = MarkedText(markdown), written_comment(comment)
    if span := PassageFinder(marked.shown).find(passage, before):
        return _added(marked, span, written, replaces_comment=True).markdown
    for number, highlight in enumerate(marked.highlights):
        if highlight.is_quotation and visible(passage) in visible(highlight.text):
            return _recommented(marked, number, written, visible(passage) == visible(highlight.text)).markdown
    message = tr(
        "The note does not have this passage: “{passage}”. Give it as it reads, without its markup.",
        passage=one_line(passage)[:_QUOTED_IN_ERRORS],
    )
    raise PassageNotFoundError(message)


def without_highlight(markdown: str, number: int) -> str:
    return _having(markdown, number).without([number])


def with_comment(markdown: str, number: int, comment: str) -> str:
    """Return the Markdown with a highlight's comment replaced. An empty comment removes it."""
    marked = _having(markdown, number)
    if marked.highlights[number].comment == comment.strip():
        return markdown  # A comment that was written in Obsidian keeps its links.
    return _commented(marked, number, written_comment(comment)).markdown


def with_highlights(markdown: str, highlights: Sequence[Highlight]) -> str:
    """Return the Markdown with the highlights of another text too. One whose passage it lacks is quoted."""
    if not highlights:
        return markdown
    marked = MarkedText(markdown)
    finder = PassageFinder(marked.shown)  # Marks do not move anything in the shown text.
    found = [
        (None if _stays_quoted(each) else finder.find(each.text, each.before), each) for each in highlights
    ]
    # Checking all the marks with one parse is much quicker, and nearly always succeeds.
    apart = _standing_apart(marked, found)
    if apart and (at_once := _in_place(marked, list(apart.values()))):
        marked = at_once
        found = [pair for index, pair in enumerate(found) if index not in apart]
    for span, each in found:
        marked = _added(marked, span, each.written_comment) if span else _quoted(marked, each)
    return marked.markdown


def changed_under_highlights(markdown: str, change: Callable[[str], str]) -> str:
    """Return the Markdown after a change that knows nothing of highlights. No mark hinders it, and none is lost."""
    changed = change(markdown)
    if not (highlights := highlights_in(markdown)):
        return changed
    bare = without_highlights(markdown)
    if (wanted := change(bare)) == bare:
        wanted = without_highlights(changed)
    is_intact = without_highlights(changed) == wanted and highlights_in(changed) == highlights
    return changed if is_intact else with_highlights(wanted, highlights)


def _standing_apart(
    marked: MarkedText, found: Sequence[tuple[Span | None, Highlight]]
) -> dict[int, tuple[Span, str]]:
    """Return the stretch and comment, by index, of each highlight that is in prose and overlaps no other."""
    apart, taken = {}, _spans(marked)
    for index, (span, highlight) in enumerate(found):
        if span and not highlight.is_quotation:
            start, end = whole = mark_placing.widened(marked.shown, span)
            is_free = not any(left < end and start < right for left, right in taken)
            if is_free and mark_placing.source_spans(marked.shown, whole):
                apart[index] = whole, highlight.written_comment
            taken.append(whole)
    return apart


def _stays_quoted(highlight: Highlight) -> bool:
    """Return whether it is a quotation of code, or of so little that the same in the prose would be mere chance."""
    is_short = len(visible(highlight.text)) < _ENOUGH_TO_RECOGNISE
    return highlight.is_quotation and (is_short or "> ```" in highlight.written_quotation)


def _having(markdown: str, number: int) -> MarkedText:
    marked = MarkedText(markdown)
    if not 0 <= number < len(marked.highlights):
        raise KbtrayError(tr("That highlight is no longer in the note."))
    return marked


def _added(marked: MarkedText, span: Span, comment: str, *, replaces_comment: bool = False) -> MarkedText:
    """Mark a stretch of the shown text, joining it with the highlights that it overlaps, or else quote it."""
    shown = marked.shown
    whole = mark_placing.widened(shown, span)
    for number, group in enumerate(marked.groups):
        if group.start <= whole[0] and whole[1] <= group.end:
            is_same = visible(shown.text[slice(*whole)]) == visible(marked.highlights[number].text)
            return _recommented(marked, number, comment, replaces_comment and is_same)
    if mark_placing.source_spans(shown, whole):
        for start, end in dict.fromkeys([whole, *mark_placing.roomier(shown, whole)]):
            met = {n: group for n, group in enumerate(marked.groups) if _meets(group, start, end, comment)}
            edges = [start, end, *(edge for group in met.values() for edge in (group.start, group.end))]
            comments = joined_comments([*(marked.highlights[n].written_comment for n in met), comment])
            bare = MarkedText(marked.without(met)) if met else marked
            if bare.shown.text == shown.text and (
                result := _in_place(bare, [((min(edges), max(edges)), comments)])
            ):
                return result
    quotation = Highlight(
        shown.text[slice(*span)], written_comment=comment, written_quotation=quotation_of(shown, span)
    )
    return _quoted(marked, quotation, replaces_comment=replaces_comment)


def _meets(group: MarkGroup, start: int, end: int, comment: str) -> bool:
    """Return whether a highlight overlaps a passage, or touches it with no comment to keep their `==` apart."""
    touches = (group.end == start and not group.comments) or (group.start == end and not comment)
    return touches or (group.start < end and start < group.end)


def _in_place(marked: MarkedText, wanted: Sequence[tuple[Span, str]]) -> MarkedText | None:
    """Return the text with these stretches marked and commented on, or None if that would change anything else."""
    changes: list[tuple[Span, str]] = []
    for span, comment in sorted(wanted):
        if not (spans := mark_placing.source_spans(marked.shown, span)):
            return None
        signs = [((edge, edge), "==") for edge in itertools.chain.from_iterable(spans)]
        changes += [
            *signs,
            (signs[-1][0], bracketed_comment(comment, marked.shown.blocks_between(*span)[-1])),
        ]
    result = MarkedText(marked.replaced(changes))
    expected = _marked_places(marked.shown, [*_spans(marked), *(span for span, _ in wanted)])
    is_right = (
        list(result.shown.structure()) == list(marked.shown.structure())
        and _marked_places(result.shown, _spans(result)) == expected
        and _comment_count(result) == _comment_count(marked) + sum(1 for _, comment in wanted if comment)
    )
    return result if is_right else None


def _spans(marked: MarkedText) -> list[Span]:
    return [(group.start, group.end) for group in marked.groups]


def _marked_places(shown: ShownText, spans: Iterable[Span]) -> set[int]:
    return {place for span in spans for place in range(*span) if visible(shown.text[place])}


def _comment_count(marked: MarkedText) -> int:
    return sum(len(group.comments) for group in marked.groups)


def _quoted(marked: MarkedText, highlight: Highlight, *, replaces_comment: bool = False) -> MarkedText:
    for index, present in enumerate(marked.quotations):
        if visible(present.text) == visible(highlight.text):
            number = len(marked.groups) + index
            return _recommented(marked, number, highlight.written_comment, replaces_comment)
    return MarkedText(with_quotation(marked.markdown, quotation_with_comment(highlight)))


def _recommented(marked: MarkedText, number: int, comment: str, replaces: bool) -> MarkedText:
    own = marked.highlights[number].written_comment
    wanted = comment if replaces and comment else joined_comments([own, comment])
    return marked if wanted == own else _commented(marked, number, wanted)


def _commented(marked: MarkedText, number: int, comment: str) -> MarkedText:
    highlight = dataclasses.replace(marked.highlights[number], written_comment=comment)
    if highlight.is_quotation:
        start, end = marked.quotation_spans[number - len(marked.groups)]
        written = with_line_endings_of(marked.markdown, quotation_with_comment(highlight))
        return MarkedText(marked.replaced([((marked.markdown.index(">", start), end), written)]))
    group = marked.groups[number]
    removed = marked.sign_spans(sign for sign in group.signs if sign[1].type == "mark_comment")
    block, closing = next(sign for sign in reversed(group.signs) if sign[1].type == "mark_close")
    added = [
        ((end, end), bracketed_comment(comment, block)) for _, end in marked.sign_spans([(block, closing)])
    ]
    result = MarkedText(marked.replaced([*((span, "") for span in removed), *added]))
    if list(result.shown.structure()) == list(marked.shown.structure()):
        return result
    # Without its comment, the highlight has run into the next one.
    return _added(MarkedText(marked.without([number])), (group.start, group.end), comment)
