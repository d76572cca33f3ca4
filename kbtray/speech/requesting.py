"""This module says which notes can be transcribed, and takes the user's request to do so."""

import re
from pathlib import PurePosixPath

from kbtray.capture.transcripts.sections import has_transcript
from kbtray.context import Context
from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr
from kbtray.jobs.shared_kinds import TRANSCRIPTION, VOICE
from kbtray.vault.catalogue import attachment_names
from kbtray.vault.note import Note

_RECORDING = re.compile(
    r"\.(?:3gp|aac|aiff?|amr|avi|caf|flac|flv|m4[abv]|mk[av]|mov|mp[234]|mpe?ga?|og[agv]|opus|wav|webm|wm[av])"
)


def untranscribed_files(note: Note) -> list[str]:
    """Return the names of the note's attachments that hold sound and have no transcript, in the note's order."""
    names = (name for name in attachment_names(note) if _RECORDING.fullmatch(PurePosixPath(name).suffix))
    return sorted((name for name in names if not has_transcript(note, name)), key=note.text.find)


def is_of_a_page(note: Note) -> bool:
    return note.is_of_a_link and not note.attachment


def can_transcribe(note: Note) -> bool:
    """Return whether the note may have a recording that lacks its transcript. Only a page itself can say for sure."""
    if not note.id or note.awaits_content:
        return False
    return not has_transcript(note) if is_of_a_page(note) else bool(untranscribed_files(note))


def request(context: Context, note: Note, *, is_announced: bool = False) -> None:
    """Queue the job that transcribes the note's recording. With `is_announced`, the tray says how it has ended."""
    if note.awaits_content:
        raise KbtrayError(tr("This note's page or file has not been read yet."))
    if not can_transcribe(note):
        if has_transcript(note):
            raise KbtrayError(tr("This note already has its transcript."))
        raise KbtrayError(tr("This note has no video, podcast or sound file."))
    context.ledger.cancel(note.id, kinds=[VOICE])
    context.ledger.add(TRANSCRIPTION.job(note.id, urgent=is_announced))


def take_failure(context: Context, note_id: str) -> str:
    """Return why a request has failed, if it has. One that trying again cannot cure is then forgotten."""
    for job in context.ledger.about([note_id], TRANSCRIPTION):
        if job.code is ErrorCode.NO_TRANSCRIPT:
            context.ledger.cancel(note_id, kinds=[TRANSCRIPTION])
        return job.error
    return ""
