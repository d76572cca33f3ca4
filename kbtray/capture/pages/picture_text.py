"""This module adds the words in a note's pictures to the note, if the page had little other text.

Posts on Xiaohongshu, Weibo and WeChat are often nothing but pictures of text. Each picture's words become one
quotation, which links to that picture. So the note itself says which pictures have been read.
"""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from kbtray.capture.files.readers import ocr, pictures
from kbtray.capture.job_kinds import PICTURE_TEXT
from kbtray.context import Context
from kbtray.core.i18n import tr
from kbtray.jobs.kinds import NoPayload
from kbtray.processes import child
from kbtray.text.inert import inert
from kbtray.text.keywords import keywords
from kbtray.text.markdown import readable
from kbtray.vault.edits import append_content, offer_fields, relative_link
from kbtray.vault.note import Note
from kbtray.vault.store import Vault

_LITTLE_TEXT = 400  # characters
_TEXT_OF_A_CAPTION = 100  # A note may have this much for each picture, up to the next limit.
_MOST_TEXT = 1000
_FEWEST_PIXELS = 40_000  # Anything smaller is an icon or an avatar.
_MOST_PICTURES = 50
_AT_A_TIME = 10
_SECONDS = 600  # for that many
_FEWEST_LETTERS = 4  # OCR sees a letter or two in many a photograph.

_ATTACHMENT = r"[^\s()]*attachments/(?P<name>[0-9a-f]{24}\.\w+)"
_LABEL = r"\[(?:\\.|[^\]\\\n]){0,2000}+\]"
_PICTURE = re.compile(rf"!{_LABEL}\((?:{_ATTACHMENT}|[^\s()]*+)\)")
_QUOTATION = re.compile(rf"^> \*{_LABEL}\({_ATTACHMENT}\)\*$(?:\n>.*)*", re.MULTILINE)


def queue_if_wanted(context: Context, note: Note, arriving: Iterable[str] = ()) -> None:
    """Queue the job if the note is a picture post. `arriving` has attachments that it is about to show too."""
    names = [*_shown(note.bare_body), *(PurePosixPath(path).name for path in arriving)]
    if _to_read(context.vault, note, names):
        context.ledger.add(PICTURE_TEXT.job(note.id))


def add_picture_text(context: Context, note_id: str, _: NoPayload) -> None:
    """Append the words in each of a note's pictures. This is the handler of `PICTURE_TEXT` jobs."""
    vault = context.vault
    with vault.locked():  # Whoever has queued the job may still be pointing the note at its pictures.
        if not (note := vault.find(note_id)):
            return
    quoted = _quotations(note.bare_body)
    unread = [name for name in _to_read(vault, note, _shown(note.bare_body)) if name not in quoted]
    for start in range(0, len(unread), _AT_A_TIME):
        context.give_way()
        names = unread[start : start + _AT_A_TIME]
        files = [str(_file(vault, name)) for name in names]
        texts = child.ask("read-pictures", files, answer_type=list[str], seconds=_SECONDS)
        if not _append(vault, note_id, dict(zip(names, texts, strict=True))):
            return
    _finish(context, note_id)


def carried_over(note: Note, body: str) -> str:
    """Return a new body for a note, with the words that have been read in those pictures that it still shows."""
    if not (quotations := _quotations(note.bare_body)):
        return body
    wanted = set(_shown(body)) - set(_quotations(body))
    return "\n\n".join([body.rstrip("\n"), *(text for name, text in quotations.items() if name in wanted)])


def without_picture_text(body: str) -> str:
    return _QUOTATION.sub("", body)


def _to_read(vault: Vault, note: Note, names: Iterable[str]) -> list[str]:
    """Return those of the pictures that may hold text, or none if the note is no picture post or there is no OCR."""
    names = list(dict.fromkeys(names))
    if not names or note.kind != "web" or note.awaits_content:
        return []
    length = _length(without_picture_text(note.bare_body))
    if length >= _MOST_TEXT or not ocr.is_installed():
        return []
    sizes = {name: pictures.size_of(_file(vault, name)) for name in names}
    large = {name: size for name, size in sizes.items() if size[0] * size[1] >= _FEWEST_PIXELS}
    # Weibo's long pictures are several pages in one.
    count = sum(max(2 * height // (3 * width), 1) for width, height in large.values())
    is_post = count > 1 and length < max(_LITTLE_TEXT, _TEXT_OF_A_CAPTION * count)
    return list(large)[:_MOST_PICTURES] if is_post else []


def _append(vault: Vault, note_id: str, texts: dict[str, str]) -> bool:
    """Append the words of those pictures that the note still shows. Return False if the note is gone."""
    with vault.locked():
        if not (note := vault.find(note_id)):
            return False
        quoted = _quotations(note.bare_body)
        quotations = [
            _quoted(texts[name], number, relative_link(note.path, vault.layout.place(f"attachments/{name}")))
            for number, name in enumerate(_shown(note.bare_body), 1)
            if name not in quoted and sum(map(str.isalnum, texts.get(name, ""))) >= _FEWEST_LETTERS
        ]
        if quotations:
            append_content(vault, note.path, "\n\n".join(quotations))
    return True


def _finish(context: Context, note_id: str) -> None:
    """Give the note the keywords of its whole text."""
    vault = context.vault
    if not (note := vault.find(note_id)) or not _quotations(note.bare_body):
        return
    text = _QUOTATION.sub(lambda match: match[0].partition("\n")[2], note.bare_body)
    words = keywords(context.tokenizer, note.title, text)
    with vault.locked():
        if note := vault.find(note_id):
            offer_fields(vault, note.path, {"keywords": words})


def _quoted(markdown: str, number: int, address: str) -> str:
    heading = f"*[{tr('Text in picture {number}', number=number)}]({address})*"
    return inert("\n".join(f"> {line}".rstrip() for line in [heading, "", *markdown.splitlines()]))


def _quotations(body: str) -> dict[str, str]:
    return {match["name"]: match[0] for match in _QUOTATION.finditer(body)}


def _shown(body: str) -> list[str]:
    """Return the names of the attachments that a text shows as pictures."""
    return list(dict.fromkeys(match["name"] for match in _PICTURE.finditer(body) if match["name"]))


def _file(vault: Vault, name: str) -> Path:
    return vault.root / vault.layout.place(f"attachments/{name}")


def _length(markdown: str) -> int:
    return len("".join(readable(_PICTURE.sub("", markdown))[0].split()))
