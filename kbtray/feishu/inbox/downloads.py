"""This module holds the jobs that follow a message's note: fetching its files, and adding a reaction."""

import mimetypes
import re
from pathlib import PurePosixPath

from kbtray.capture.files.file_notes import queue_file_text
from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.endpoints import GET_RESOURCE, REACT
from kbtray.feishu.api.refusals import GoneError, RefusalError, SetupError
from kbtray.feishu.inbox.job_kinds import Downloads, Reaction
from kbtray.feishu.inbox.message import Attachment
from kbtray.feishu.inbox.pictures import picture_type, queue_descriptions
from kbtray.feishu.inbox.unfinished import replace_placeholder, versions_of
from kbtray.feishu.inbox.writer import placeholder_end
from kbtray.feishu.note_text import label
from kbtray.jobs.shared_kinds import VOICE, Recordings
from kbtray.text.markdown import prose
from kbtray.vault.attachments import save_attachment
from kbtray.vault.edits import relative_link
from kbtray.vault.note import Note

_SUFFIXES = {
    "image/jpeg": ".jpg",
    "image/webp": ".webp",
    "audio/opus": ".opus",
    "application/octet-stream": "",
}


def download_attachments(context: Context, note_id: str, downloads: Downloads) -> None:
    """Fetch each attachment that still has a placeholder in the note. One that fails does not stop the others."""
    failure = None
    for attachment in downloads.attachments:
        context.give_way()
        placeholder = placeholder_end(attachment.key)
        try:
            if any(
                placeholder in note.body for note in versions_of(context.vault, context.vault.find(note_id))
            ):
                _download(context, note_id, downloads, attachment)
        except WaitError:
            raise
        except KbtrayError as error:
            if not isinstance(failure, PassingError):  # Raising that one has the job tried again.
                failure = error
    queue_descriptions(context, note_id)
    if failure:
        raise failure


def react(context: Context, _: str, reaction: Reaction) -> None:
    """Add the chosen emoji to a message, which shows the sender that it has been saved."""
    if not (emoji := context.settings.feishu.reaction):
        return
    try:
        body = {"reaction_type": {"emoji_type": emoji}}
        client_of(context).call(REACT, None, body, bulk=True, message_id=reaction.message_id)
    except SetupError:
        raise
    except RefusalError:
        pass  # The message has been recalled, or has the reaction already.


def refusals_in(note: Note) -> list[str]:
    """Return the lines of a note that say why Feishu would not give an attachment."""
    pattern = re.escape(_not_downloaded("ANYTHING", "ANYTHING")).replace("ANYTHING", ".{1,500}")
    return [line for line in prose(note.body).splitlines() if re.fullmatch(pattern, line)]


def _not_downloaded(name: str, cause: str) -> str:
    return tr("{name} was not downloaded. {cause}", name=name, cause=cause)


def _queue_transcription(context: Context, note_id: str, name: str) -> None:
    """Have a voice message transcribed. A note has one such job, which lists all that a forwarded bundle holds."""
    if context.settings.llm.speech_model:
        waiting = [
            each for job in context.ledger.about([note_id], VOICE) for each in VOICE.payload_of(job).names
        ]
        context.ledger.add(VOICE.job(note_id, Recordings((*waiting, name))))


def _download(context: Context, note_id: str, downloads: Downloads, attachment: Attachment) -> None:
    vault, name = context.vault, attachment.name or tr("Image")
    query, ids = {"type": attachment.kind}, {"message_id": downloads.message_id, "key": attachment.key}
    try:
        file = client_of(context).download(GET_RESOURCE, query, bulk=downloads.is_backlog, **ids)
    except GoneError as error:
        reason = label(_not_downloaded(name, str(error)))
        with vault.locked():
            for note in versions_of(vault, vault.find(note_id)):
                replace_placeholder(vault, note, attachment.key, reason)
        return
    shown_as = picture_type(file.body)
    content_type = shown_as or file.content_type.partition(";")[0].strip().lower()
    suffix = PurePosixPath(attachment.name).suffix or PurePosixPath(file.file_name).suffix
    suffix = suffix or _SUFFIXES.get(content_type, mimetypes.guess_extension(content_type) or "")
    if attachment.is_voice and suffix in ("", ".bin"):
        suffix = ".opus"
    with vault.locked():
        for note in versions_of(vault, vault.find(note_id)):
            path = save_attachment(vault, file.body, suffix)
            if note.id:
                queue_file_text(context, note_id, path, attachment.name or PurePosixPath(path).name)
                if attachment.is_voice:
                    _queue_transcription(context, note_id, PurePosixPath(path).name)
            embed = "!" if shown_as or attachment.kind == "image" else ""
            link = f"{embed}[{label(attachment.name)}]({relative_link(note.path, path)})"
            replace_placeholder(vault, note, attachment.key, link)
