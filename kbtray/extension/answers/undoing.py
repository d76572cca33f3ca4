"""This module takes back a save that the extension has just made."""

from kbtray.capture.discarding import undo_captures
from kbtray.capture.pages.redo import restore_version
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.extension.answers.views import existing_note, text_just_replaced, view_of, was_just_made
from kbtray.extension.messages import NoteView, Undo
from kbtray.extension.session import Session


def undo(session: Session, request: Undo) -> NoteView | None:
    app = session.app
    note = existing_note(app, request.note)
    if earlier := text_just_replaced(app, note):
        return view_of(app, restore_version(app, note, earlier))
    if not was_just_made(note):
        raise KbtrayError(
            tr("This note was not saved just now. You can move it to the trash in the library.")
        )
    undo_captures(app, [note.id])
    return None
