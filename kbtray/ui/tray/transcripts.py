"""This module announces a transcript that the user asked for, which may come long after its window has closed."""

from functools import partial

from kbtray.capture.job_kinds import IMPORTED_SUBTITLES, SUBTITLES
from kbtray.capture.transcripts.sections import has_transcript
from kbtray.core.events import JobEnded
from kbtray.core.i18n import tr
from kbtray.jobs.shared_kinds import TRANSCRIPTION, VOICE
from kbtray.speech import requesting
from kbtray.ui.common.commands import Command
from kbtray.ui.common.ui_context import UiContext
from kbtray.vault.note import Note

KINDS = {kind.name for kind in (SUBTITLES, IMPORTED_SUBTITLES, TRANSCRIPTION, VOICE)}


def announce_transcript(ui: UiContext, event: JobEnded) -> None:
    """Say how a job of one of the `KINDS` has ended, if the user asked for it in a window or the menu."""

    def look() -> Note | None:
        requesting.take_failure(ui.app, event.key)
        return ui.app.vault.find(event.key)

    def show(note: Note | None) -> None:
        if note and event.error:
            ui.toasts.show(note.title, event.error, seconds=15)
        elif note and has_transcript(note):
            opening = Command(tr("Open the note"), partial(ui.open_note, note.path))
            ui.toasts.show(tr("Transcript added"), note.title, [opening])

    if event.urgent:
        ui.do(look, show)
