"""This module tells a page's own text from what later jobs have added: words in pictures, and transcripts."""

from kbtray.capture.pages import picture_text
from kbtray.capture.transcripts import sections
from kbtray.vault.note import Edit, Note


def carried_over(note: Note, body: str) -> str:
    """Return a new body for a note, with the late text that still belongs to it."""
    return sections.carried_over(note, picture_text.carried_over(note, body))


def without_late_text(note: Note) -> Note:
    """Return the note with only the page's own text, by which it can be compared with that page."""
    body = sections.without_transcripts(picture_text.without_picture_text(note.bare_body))
    return note if body == note.bare_body else Note(note.path, note.edited(Edit(body=body)))
