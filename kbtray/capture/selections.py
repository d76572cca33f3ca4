"""This module makes a highlight of text that was selected in a page which already has a note."""

from kbtray.capture import clippings
from kbtray.capture.captures import Capture
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.text.highlight_writing import block_quotation, written_comment
from kbtray.text.highlights import Highlight, MarkedText
from kbtray.text.passage_finding import PassageFinder, visible
from kbtray.text.shown import NEWLINE
from kbtray.vault.edits import annotate
from kbtray.vault.highlights import keep_highlight
from kbtray.vault.note import FAILED, Note
from kbtray.vault.store import Vault

_LONGEST_QUOTATION = 5_000  # characters


def add_to_page(vault: Vault, capture: Capture) -> Note | None:
    """Add a selection and its tags to the note of its page, and return that. If None, it needs a note of its own."""
    with vault.locked():
        note = clippings.note_of_page(vault, capture)
        if not (note and note.status != FAILED and (highlight := _highlight_for(note, capture))):
            return None
        try:
            # Any private mark comes first, so that the words are never there without it.
            annotate(vault, note.path, capture.tags, private=capture.is_private or None)
            return keep_highlight(vault, note.path, highlight)
        except (WaitError, PassingError):
            raise
        except KbtrayError:  # Its front matter is broken, or its encoding lacks a character.
            return None


def _highlight_for(note: Note, capture: Capture) -> Highlight | None:
    """Return a selection as a highlight for its page's note, with its remark as the comment.

    One that the note lacks will be quoted. Return None if it is too long for that, or has pictures to save.
    """
    markdown, comment = NEWLINE.sub("\n", capture.text), written_comment(capture.remark)
    text = MarkedText(markdown).shown.text.strip()
    if PassageFinder(MarkedText(note.body).shown).find(text):
        return Highlight(text, written_comment=comment)
    if not visible(text) or len(text) > _LONGEST_QUOTATION or "![" in markdown:
        return None
    return Highlight(text, written_comment=comment, written_quotation=block_quotation([markdown]))
