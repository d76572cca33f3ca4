"""This module holds the job in which a vision model describes and transcribes a note's images."""

import posixpath
import re

from kbtray import llm
from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError, WaitError
from kbtray.core.i18n import tr
from kbtray.feishu.note_text import linked_path
from kbtray.jobs.kinds import NoPayload
from kbtray.jobs.shared_kinds import DESCRIBE_IMAGES
from kbtray.privacy import Destination, await_undo, may_send
from kbtray.text.escaping import escape_text
from kbtray.text.folding import printable
from kbtray.vault.edits import append_content, relative_link
from kbtray.vault.note import Note
from kbtray.vault.store import Vault

_MOST_IMAGES = 20
_LARGEST_IMAGE = 20_000_000
_IMAGE = re.compile(r"!\[(?:\\.|[^\]\\\n]){0,1000}+\]\(([^\s()]+)\)")
_DESCRIPTION = re.compile(r"^> \*\*\[.*\]\((\S+)\)\*\*$", re.MULTILINE)
_SIGNATURES = {
    rb"\x89PNG": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8": "image/gif",
    rb"RIFF....WEBP": "image/webp",
}


def default_prompt() -> str:
    return tr(
        "Describe this image in one or two sentences. Then transcribe all the text in it, exactly and in its "
        "own language. Answer in plain text."
    )


def picture_type(data: bytes) -> str:
    """Return the content type of an image in a format that vision models accept, and "" for anything else."""
    return next((kind for start, kind in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), "")


def queue_descriptions(context: Context, note_id: str) -> None:
    """Queue the job if a vision model is set. Call this once the note's images are in `attachments/`."""
    if context.settings.llm.vision_model and _undescribed(context, context.vault.find(note_id)):
        context.ledger.add(DESCRIBE_IMAGES.job(note_id))


def describe_images(context: Context, note_id: str, _: NoPayload) -> None:
    """Add a description of each image to the note. One that fails does not stop the others."""
    vault, failure = context.vault, None
    if note := vault.find(note_id):
        await_undo(context, note)
    for path in _undescribed(context, vault.find(note_id)):
        context.give_way()
        try:
            description = _describe(context, note_id, path)
        except WaitError:
            raise
        except KbtrayError as error:
            failure = error
            continue
        with vault.locked():
            if description and (note := vault.find(note_id)):
                append_content(vault, note.path, _quoted(description, relative_link(note.path, path)))
    if failure:
        raise failure


def _quoted(description: str, image_link: str) -> str:
    """Return a description as a quotation. It is somebody else's text, so it may load no image and run no script."""
    lines = [escape_text(line.strip(), starts_line=True) for line in printable(description).splitlines()]
    heading = f"**[{tr('Image description')}]({image_link})**"
    return "\n".join(f"> {line}".rstrip() for line in [heading, "", *lines])


def _describe(context: Context, note_id: str, path: str) -> str:
    """Return the model's description of an image, or "" if the note has meanwhile been deleted or made private."""
    settings, note = context.settings.llm, context.vault.find(note_id)
    if not (note and path in _undescribed(context, note)):
        return ""
    try:
        data = (context.vault.root / path).read_bytes()
    except OSError as error:
        raise PassingError(tr("Cannot read {file}: {cause}.", file=path, cause=error.strerror)) from error
    if not (content_type := picture_type(data)):
        return ""
    prompt = {"type": "text", "text": settings.image_prompt or default_prompt()}
    messages = [{"role": "user", "content": [prompt, llm.picture(data, content_type)]}]
    return llm.complete(context, messages, quoting=[note], model=settings.vision_model)


def _undescribed(context: Context, note: Note | None) -> list[str]:
    """Return the paths of the note's images that may be sent to the model, and have no description yet."""
    settings, vault = context.settings.llm, context.vault
    if not (settings.vision_model and note and may_send(context, note, Destination.MODEL)):
        return []
    described = {linked_path(note.path, target) for target in _DESCRIPTION.findall(note.body)}
    paths = dict.fromkeys(linked_path(note.path, target) for target in _IMAGE.findall(note.body))
    images = [path for path in paths if _is_attachment(vault, path)][:_MOST_IMAGES]
    return [path for path in images if path not in described]


def _is_attachment(vault: Vault, path: str) -> bool:
    """Say whether a path is a small file in `attachments/`. A note's text must not get any other file sent away."""
    folder, name = posixpath.split(path)
    if folder != vault.layout.place("attachments") or not re.fullmatch(r"[\w.-]{1,100}", name):
        return False
    file = vault.root / path
    return file.is_file() and file.stat().st_size <= _LARGEST_IMAGE
