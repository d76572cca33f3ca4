"""This module tells the notes that the user saved to read from those that came in bulk or have been attended to.

The index records the answer for each note, so that the library can list them without reading any file.
"""

from kbtray.vault import origins
from kbtray.vault.note import Note

DIGEST = "digest"


def is_mirrored(note: Note) -> bool:
    """Say whether a sync brought this Feishu document, and not a link to it that somebody saved."""
    return note.kind == "feishu_doc" and origins.origin_of(note.get("via")) is origins.UNKNOWN


def came_in_bulk(note: Note) -> bool:
    """Return whether an import or a sync brought the note, so that it is not part of the user's own reading."""
    return origins.origin_of(note.get("via")).is_bulk or is_mirrored(note)


def was_worked_on(note: Note) -> bool:
    """Return whether the user has marked the note as read, highlighted it or edited it, on any computer."""
    return note.is_read or bool(note.highlights or (note.get("content_hash") and not note.is_untouched))


def awaits_attention(note: Note) -> bool:
    """Return whether the user saved this note to read it, and its file shows no sign that they have."""
    is_complete_capture = bool(note.id and note.collected_at) and note.kind != DIGEST and not note.status
    return is_complete_capture and not (came_in_bulk(note) or was_worked_on(note))
