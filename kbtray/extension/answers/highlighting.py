"""This module answers the requests about a selection: to highlight it, to save it, or to change its highlight."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from kbtray.capture import clips
from kbtray.capture.captures import Capture
from kbtray.capture.clippings import note_of_page
from kbtray.capture.extraction import fragment_to_markdown
from kbtray.capture.intake import Accepted
from kbtray.capture.job_kinds import DRAWN_PAGE, FILE
from kbtray.core.errors import KbtrayError, StorageError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_PAGE, check_size
from kbtray.extension.answers.saving import capture_from_page
from kbtray.extension.answers.views import existing_note, highlight_view, receipt, view_of
from kbtray.extension.messages import (
    AddHighlight,
    HighlightView,
    NoteView,
    Refusal,
    RefusedError,
    RemoveHighlight,
    Saved,
    SaveSelection,
    SetComment,
)
from kbtray.extension.session import Session
from kbtray.text.highlighting import PassageNotFoundError
from kbtray.text.highlights import Highlight, MarkedText
from kbtray.text.passage_finding import visible
from kbtray.vault.highlights import add_highlight, remove_highlight, set_comment
from kbtray.vault.identity import link_id
from kbtray.vault.note import Note

_ENOUGH_AHEAD = 100  # characters


def highlight(session: Session, request: AddHighlight) -> Saved:
    if not visible(request.text):
        raise KbtrayError(tr("Select or give the passage to highlight."))
    capture = replace(capture_from_page(session.app, request.url), remark=request.comment)
    if saved := _highlight_in_place(session, capture, request):
        return saved
    if not request.has_sent_page:
        raise RefusedError(Refusal.NEEDS_PAGE, tr("Save the page first."))
    return _keep(session, capture, request)


def save_selection(session: Session, request: SaveSelection) -> Saved:
    capture = capture_from_page(session.app, request.url)
    return _highlight_in_place(session, capture, request) or _keep(session, capture, request)


def unhighlight(session: Session, request: RemoveHighlight) -> NoteView:
    app = session.app
    with app.vault.locked():
        note = existing_note(app, request.note)
        return view_of(app, remove_highlight(app.vault, note.path, _number_of(note, request)))


def comment_on_highlight(session: Session, request: SetComment) -> Saved:
    app = session.app
    with app.vault.locked():
        note = existing_note(app, request.note)
        number = _number_of(note, request)
        note = set_comment(app.vault, note.path, number, request.comment)
    return receipt(app, Accepted(request.note, note, is_new=False), note.highlights[number])


def _number_of(note: Note, request: RemoveHighlight | SetComment) -> int:
    if not (found := _closest(note.highlights, request.text, request.before)):
        raise KbtrayError(tr("That highlight is no longer in the note."))
    return next(number for number, each in enumerate(note.highlights) if each is found)


def _highlight_in_place(
    session: Session, capture: Capture, selection: AddHighlight | SaveSelection
) -> Saved | None:
    """Mark the selection in its page's note, if that has it. The note gains none of the page's words, and no mark."""
    app = session.app
    check_size(len(selection.text) + len(selection.html), LARGEST_PAGE)
    with suppress(StorageError):  # The vault is away, so the selection will be held as any text is.
        if (note := note_of_page(app.vault, capture)) and note.id:
            session.await_text(note.id, [DRAWN_PAGE, FILE])  # A fetch may be far back in an import's queue.
        for passage in _readings(selection) if note else ():
            with app.vault.locked(), suppress(PassageNotFoundError):
                if note := note_of_page(app.vault, capture):
                    marked = add_highlight(
                        app.vault, note.path, passage, capture.remark, before=selection.before
                    )
                    accepted = Accepted(marked.id or link_id(capture.url), marked, is_new=False)
                    made = _highlight_made(note, marked, passage, selection.before)
                    return replace(receipt(app, accepted, made), absorbed=_absorbed(note, marked))
    return None


def _keep(session: Session, capture: Capture, selection: AddHighlight | SaveSelection) -> Saved:
    """Quote the selection in its page's note, or give it a note of its own."""
    accepted = clips.save_selection(session.app, capture, selection.text, selection.html)
    session.follow(accepted.id)
    if not (accepted.note and accepted.is_highlight):
        return receipt(session.app, accepted)
    highlights = accepted.note.highlights
    return receipt(session.app, accepted, _closest(highlights, selection.text, "") or highlights[-1])


def _readings(selection: AddHighlight | SaveSelection) -> Iterator[str]:
    """Yield the ways in which a note may show the selection. A formula is its glyphs in the page, and TeX in a note."""
    if visible(selection.text):
        yield selection.text
    markdown = fragment_to_markdown(selection.html, selection.url) if selection.html else ""
    if visible(text := MarkedText(markdown).shown.text):
        yield text


def _highlight_made(earlier: Note, marked: Note, passage: str, before: str) -> Highlight | None:
    """Return the highlight that is new or changed, or else the one that already held the passage."""
    known = {(each.text, each.before, each.comment) for each in earlier.highlights}
    changed = (each for each in marked.highlights if (each.text, each.before, each.comment) not in known)
    holders = [each for each in marked.highlights if visible(passage) in visible(each.text)]
    return next(changed, None) or _closest(holders, passage, before) or next(iter(holders), None)


def _absorbed(earlier: Note, marked: Note) -> list[HighlightView]:
    remaining = {(each.text, each.before) for each in marked.highlights}
    return [highlight_view(each) for each in earlier.highlights if (each.text, each.before) not in remaining]


def _closest(highlights: list[Highlight], text: str, before: str) -> Highlight | None:
    """Return the highlight that is this passage. Of several, the one that has the same text ahead of it wins."""
    same = [each for each in highlights if visible(each.text) == visible(text)]
    return max(
        same, key=lambda each: visible(each.before).endswith(visible(before)[-_ENOUGH_AHEAD:]), default=None
    )
