"""The later job that has a vision model describe and transcribe a message's images."""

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
    """Empty unless it is one of the formats that vision models take."""
    return next((kind for start, kind in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), "")


def queue_descriptions(context: Context, note_id: str) -> None:
    """Call it when a note's images are in `attachments/`. It does nothing unless a vision model is set."""
    if context.settings.llm.vision_model and _next_images(context, context.vault.find(note_id)):
        context.ledger.add(DESCRIBE_IMAGES.job(note_id))


def describe_images(context: Context, note_id: str, _: NoPayload) -> None:
    vault, failure = context.vault, None
    if note := vault.find(note_id):
        await_undo(context, note)
    for path in _next_images(context, vault.find(note_id)):
        context.give_way()
        try:
            # The user may have deleted the note, or marked it private, while the last image was read.
            note = vault.find(note_id)
            description = (
                _describe(context, note, path) if note and path in _next_images(context, note) else ""
            )
        except WaitError:
            raise
        except KbtrayError as error:
            failure = error
            continue
        with vault.locked():
            if description and (note := vault.find(note_id)):
                heading = f"**[{tr('Image description')}]({relative_link(note.path, path)})**"
                # The reply is somebody else's text: it may load no image and run no script.
                lines = [
                    escape_text(line.strip(), starts_line=True)
                    for line in printable(description).splitlines()
                ]
                append_content(
                    vault, note.path, "\n".join(f"> {line}".rstrip() for line in [heading, "", *lines])
                )
    if failure:
        raise failure


def _describe(context: Context, note: Note, path: str) -> str:
    settings = context.settings.llm
    try:
        data = (context.vault.root / path).read_bytes()
    except OSError as error:
        raise PassingError(tr("Cannot read {file}: {cause}.", file=path, cause=error.strerror)) from error
    if not (content_type := picture_type(data)):
        return ""
    content = [
        {"type": "text", "text": settings.image_prompt or default_prompt()},
        llm.picture(data, content_type),
    ]
    return llm.complete(
        context, [{"role": "user", "content": content}], quoting=[note], model=settings.vision_model
    )


def _next_images(context: Context, note: Note | None) -> list[str]:
    settings, vault = context.settings.llm, context.vault
    if not (settings.vision_model and note and may_send(context, note, Destination.MODEL)):
        return []
    described = {
        linked_path(note.path, target)
        for target in re.findall(r"^> \*\*\[.*\]\((\S+)\)\*\*$", note.body, re.MULTILINE)
    }
    paths = dict.fromkeys(linked_path(note.path, target) for target in _IMAGE.findall(note.body))
    return [
        path
        for path in [path for path in paths if _is_attachment(vault, path)][:_MOST_IMAGES]
        if path not in described
    ]


def _is_attachment(vault: Vault, path: str) -> bool:
    """A page's own text must not be able to send some other file of this computer."""
    folder, name = posixpath.split(path)
    if folder != vault.layout.place("attachments") or not re.fullmatch(r"[\w.-]{1,100}", name):
        return False
    file = vault.root / path
    return file.is_file() and file.stat().st_size <= _LARGEST_IMAGE
