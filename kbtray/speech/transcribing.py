"""This module has the job that transcribes a note's recording. Subtitles cost nothing, so they are tried first."""

import re
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from kbtray.capture.files.readers.reading import unread
from kbtray.capture.intake import title_of
from kbtray.capture.job_kinds import IMPORTED_SUBTITLES, SUBTITLES, RecordingOrder
from kbtray.capture.transcripts import sections, subtitles, video_sites
from kbtray.capture.transcripts.access import Access, with_least_trust
from kbtray.capture.transcripts.recording import Cue, Recording, Transcript, stem_of
from kbtray.context import Context
from kbtray.core import installation
from kbtray.core.errors import KbtrayError, NoTranscriptError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.jobs.shared_kinds import Recordings
from kbtray.llm import TooLongError, speech
from kbtray.processes import child
from kbtray.speech import pieces, workspace
from kbtray.speech.pages import order_of
from kbtray.speech.requesting import is_of_a_page, untranscribed_files
from kbtray.speech.workspace import RATE, Progress, Workspace
from kbtray.storage.atomic import storage_errors
from kbtray.vault.edits import offer_fields, relative_link, write_content
from kbtray.vault.note import Draft, Note

_DECODING_SECONDS = 1800
_SHORTEST_PIECE = 15  # seconds
# Without the library that cuts sound, a file goes as it is, if it is small enough for any voice message.
_LARGEST_UNCUT = 3_000_000
_TAKEN_UNCUT = re.compile(r"\.(?:flac|m4a|mp[34]|mpeg|mpga|ogg|opus|wav|webm)")


def transcribe(context: Context, note_id: str, wanted: Recordings) -> None:
    """Transcribe a note's recordings. This is the handler of `TRANSCRIPTION` and `VOICE` jobs."""
    workspace.prune(context)
    with context.vault.locked():  # Whoever has queued the job may still be linking the note to its file.
        if not (note := context.vault.find(note_id)):
            return
    listener = speech.Listener(context, note_id)
    if is_of_a_page(note):
        if not sections.has_transcript(note):
            _transcribe_page(context, note, listener)
        # Any failure of theirs is past.
        context.ledger.cancel(note_id, kinds=[SUBTITLES, IMPORTED_SUBTITLES])
        return
    is_asked = not wanted.names
    # A voice message that may not be sent is no problem to report, and only one computer pays for one that may.
    if not is_asked and (
        not speech.may_hear(context, note) or context.vault.saved_ids.is_anothers_twin(note)
    ):
        return
    names = [name for name in untranscribed_files(note) if is_asked or name in wanted.names]
    heard = [_transcribe_file(context, note, name, listener) for name in names]
    if is_asked and heard and not any(heard):
        raise _nothing_heard()


def _transcribe_page(context: Context, note: Note, listener: speech.Listener) -> None:
    work = Workspace(context, note.id)
    if not (progress := work.load()):
        order = order_of(context, note)
        if _has_got_subtitles(context, note, order):
            return
        listener.check()
        _require_decoder()
        work.start()
        transcript = with_least_trust(context, order, partial(_download, order.recording, work.download))
        progress = _decoded(work, work.download, transcript)
        work.download.unlink()
    if progress.transcript.is_private:
        with context.vault.locked():
            if now := context.vault.find(note.id):
                offer_fields(context.vault, now.path, {"private": True})
    transcript = _hear_all(context, work, progress, listener)
    sections.write(context, note.id, transcript)
    work.remove()
    if not transcript.cues:
        raise _nothing_heard()


def _has_got_subtitles(context: Context, note: Note, order: RecordingOrder) -> bool:
    """Add the page's subtitles if it has any. If they cannot be had, the speech model is left to do the work."""
    try:
        subtitles.add_subtitles(context, note.id, order)
    except WaitError:
        raise
    except KbtrayError:
        if not speech.is_set_up(context):
            raise
    return not (now := context.vault.find(note.id)) or sections.has_transcript(now)


def _download(recording: Recording, file: Path, access: Access) -> Transcript:
    if recording.is_on_video_site and not recording.file:
        return video_sites.save_sound(recording, access, file)
    if not recording.file:
        raise NoTranscriptError(tr("This looks like a one-time link, so it was not opened again."))
    with storage_errors(file), file.open("wb") as opened:
        access.save_sound(recording.file, opened)
    return Transcript([], subtitles.chapters_of(recording, access), recording.stem)


def _transcribe_file(context: Context, note: Note, name: str, listener: speech.Listener) -> bool:
    """Transcribe one attachment, and return whether it had any words."""
    listener.check()
    vault, work = context.vault, Workspace(context, note.id, name)
    file = vault.root / (path := vault.layout.place(f"attachments/{name}"))
    try:
        size = file.stat().st_size
    except OSError as error:
        raise PassingError(tr("Cannot read {file}: {cause}.", file=name, cause=error.strerror)) from error
    transcript = Transcript(stem=stem_of(relative_link(note.path, path)))
    if not installation.has_decoder() and size <= _LARGEST_UNCUT and _TAKEN_UNCUT.fullmatch(file.suffix):
        heard = listener.hear(f"sound{file.suffix.replace('opus', 'ogg')}", file.read_bytes(), 0)
        transcript = replace(transcript, cues=[Cue(each.start, each.end, each.text) for each in heard])
    else:
        _require_decoder()
        if not (progress := work.load()):
            work.start()
            progress = _decoded(work, file, transcript)
        transcript = _hear_all(context, work, progress, listener)
    with vault.locked():
        _name_by_its_words(context, note.id, transcript)
    sections.write(context, note.id, transcript, name, stand_in=unread(file.suffix).markdown)
    work.remove()
    return bool(transcript.cues)


def _decoded(work: Workspace, recording: Path, transcript: Transcript) -> Progress:
    try:
        total = child.ask("decode-sound", recording, work.sound, answer_type=int, seconds=_DECODING_SECONDS)
    except KbtrayError:
        work.remove()
        raise
    return work.save(Progress(transcript, total))


def _hear_all(context: Context, work: Workspace, progress: Progress, listener: speech.Listener) -> Transcript:
    """Send each piece that has not been heard, and record its words before the next is sent."""
    while progress.done < progress.total:
        context.give_way()
        with storage_errors(work.sound):
            piece = pieces.piece_at(work.sound, progress.done, progress.piece_seconds)
        start, seconds = progress.done / RATE, len(piece) / RATE
        try:
            heard = (
                [] if pieces.is_silent(piece) else listener.hear("sound.wav", pieces.as_wav(piece), seconds)
            )
        except TooLongError:
            if seconds <= _SHORTEST_PIECE:
                raise KbtrayError(tr("The speech model takes too little sound at a time.")) from None
            progress = work.save(replace(progress, piece_seconds=progress.piece_seconds // 2))
            continue
        cues = [Cue(start + each.start, start + each.end, each.text) for each in heard]
        transcript = replace(progress.transcript, cues=[*progress.transcript.cues, *cues])
        progress = work.save(replace(progress, transcript=transcript, done=progress.done + len(piece)))
    return progress.transcript


def _name_by_its_words(context: Context, note_id: str, transcript: Transcript) -> None:
    """Give a note that is nothing but a voice message its first words as its title, since all such have the same."""
    note = context.vault.find(note_id)
    if note and transcript.cues and note.is_untouched and note.title == tr("Voice message"):
        title = title_of(" ".join(cue.text for cue in transcript.cues))
        write_content(context.vault, note.path, Draft(title, note.bare_body))


def _require_decoder() -> None:
    if not installation.has_decoder():
        raise KbtrayError(installation.without_decoder())


def _nothing_heard() -> KbtrayError:
    return NoTranscriptError(tr("The speech model heard no words in this recording."))
