"""This module turns a file into a note. The original becomes an attachment at once, and a job then adds its text."""

import os
import re
import stat
from collections.abc import Callable
from pathlib import Path, PurePath

import msgspec

from kbtray.capture.captures import Capture
from kbtray.capture.files import readers
from kbtray.capture.files.readers.plain import HTML, SUFFIXES, WEB_ARCHIVES
from kbtray.capture.files.readers.reading import check_text_length, unread, without_left_out
from kbtray.capture.files.shortcuts import link_in
from kbtray.capture.intake import Accepted, add_to, any_capture_path, fields_of, save_link, with_privacy
from kbtray.capture.job_kinds import ATTACHED_TEXT, FILE, HELD_FILE, AttachedFiles
from kbtray.capture.pages.duplicates import fold_with_twin
from kbtray.capture.pages.images import queue_images, with_local_images, without_embedded
from kbtray.capture.pages.stored_pages import StoredPage
from kbtray.capture.transcripts import sections
from kbtray.context import Context
from kbtray.core.errors import KbtrayError, StorageError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_FILE, MEGABYTE, LimitError, check_size
from kbtray.jobs.shared_kinds import DESCRIBE_IMAGES
from kbtray.storage.atomic import write_atomic
from kbtray.text.decoding import decode
from kbtray.text.folding import one_line
from kbtray.text.inert import inert
from kbtray.text.keywords import MOST, keywords
from kbtray.text.markdown import link
from kbtray.vault.attachments import save_attachment
from kbtray.vault.edits import annotate, append_content, offer_fields, relative_link, write_content
from kbtray.vault.identity import origin_id
from kbtray.vault.loose_front_matter import says_private
from kbtray.vault.note import PENDING, Draft, Note
from kbtray.vault.store import Vault

_OPENING_BYTES = 100_000  # enough to hold any front matter


def save_file(context: Context, path: Path, common: Capture) -> Accepted:
    """Write the note of a file or, if it is a shortcut, that of its link."""
    data, name = read_file(path), name_of(path)
    shortcut = link_in(data, name, common)
    return save_link(context, shortcut) if shortcut else save_bytes(context, data, name, common)


def name_of(path: Path) -> str:
    """Return a file's name as readable text. Archives that were made on Chinese Windows leave names in GBK."""
    return decode(os.fsencode(path.name))[0]


def read_file(path: Path) -> bytes:
    """Return a file's bytes, or raise an error that tells the user why it cannot be captured."""
    name = name_of(path) or str(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise KbtrayError(tr("{file} is not a file. Add the files in a folder one by one.", file=name))
        if status.st_size > LARGEST_FILE:
            size = LARGEST_FILE // MEGABYTE
            raise LimitError(tr("{file} is larger than the limit of {size} MB.", file=name, size=size))
        if not (data := path.read_bytes()):
            raise KbtrayError(tr("{file} is empty.", file=name))
    except OSError as error:
        raise KbtrayError(tr("Cannot read {file}: {cause}.", file=name, cause=error.strerror)) from error
    return data


def file_id(data: bytes) -> str:
    return origin_id("file", data)


def save_bytes(context: Context, data: bytes, name: str, common: Capture) -> Accepted:
    """Write the note of a file.

    If the vault is away, hold the bytes in the data folder, since a screenshot exists nowhere else.
    """
    check_size(len(data), LARGEST_FILE)
    capture = msgspec.structs.replace(common, file_name=one_line(name))
    try:
        return _write_note(context, data, capture)
    except StorageError:
        note_id = file_id(data)
        write_atomic(_held(context, note_id), data)
        context.ledger.add(capture.job(HELD_FILE, note_id))
        return Accepted(note_id, None, is_new=True)


def save_held_file(context: Context, note_id: str, capture: Capture) -> None:
    """Write the note of a file that arrived while the vault was away. This is the handler of `HELD_FILE` jobs."""
    if (held := _held(context, note_id)).exists():
        _write_note(context, held.read_bytes(), capture)
        held.unlink()


def become_file(
    context: Context, note_id: str, download: StoredPage, name: str, admit: Callable[[Note], Note]
) -> None:
    """Make a link's note that of a file, when the link proves to lead to one.

    `admit` is as for `articles.write_article`.
    """
    vault, name = context.vault, one_line(name)
    suffix = readers.suffix_of(name, download.body)
    with vault.locked():
        if not (note := vault.find(note_id)):
            return
        note = admit(note)
        fields = {**download.fields, "type": readers.note_type(suffix)}
        attachment = save_attachment(vault, download.body, suffix)
        if not note.awaits_content and note.get("attachment") != attachment:
            vault.versions.keep(note)  # Keep it now, while it still names the file that its text is from.
        note = offer_fields(vault, note.path, {**fields, "file": name, "attachment": attachment})
        if note.awaits_content and note.is_untouched:  # It should lead to the file even if reading fails.
            body = _link_to(attachment, name, note.path)
            note = write_content(vault, note.path, Draft(note.title, body, {"status": PENDING}))
        context.ledger.add(Capture(note.get("via")).job(FILE, note.id))


def read_into_note(context: Context, note_id: str, _: Capture) -> None:
    """Write the text of a note's file into the note. This is the handler of `FILE` jobs."""
    vault = context.vault
    if not (note := vault.find(note_id)):
        return
    attachment, name = note.get("attachment"), note.get("file")
    reading = _read(vault, attachment, name, note.source)
    title = reading.title or PurePath(name).stem
    words = keywords(context.tokenizer, title, _own_words(reading.markdown))
    # Markup is left working only in a file that the user gave. A downloaded one is not trusted with that.
    markdown = reading.markdown if note.is_own_file else inert(reading.markdown)
    text = with_local_images(vault, markdown, note.path)
    fields = {"keywords": words, "author": reading.author or None, "tags": reading.tags}
    with vault.locked():
        if not (note := vault.find(note_id)):
            return
        if sections.has_transcript(note) and reading == unread(PurePath(attachment).suffix):
            text = ""  # The transcript has taken the place of this notice.
        body = sections.carried_over(note, f"{_link_to(attachment, name, note.path)}\n\n{text}")
        draft = Draft(_title(note, reading.title), body, {**fields, "private": reading.is_private})
        note = fold_with_twin(vault, write_content(vault, note.path, draft))
    if PurePath(name).suffix.lower() in (*HTML, *WEB_ARCHIVES):
        queue_images(context, note, note.source)
    if note.kind == "image" and context.settings.llm.vision_model:
        context.ledger.add(DESCRIBE_IMAGES.job(note.id))


def queue_file_text(context: Context, note_id: str, attachment: str, name: str) -> None:
    """Have an attachment's text appended to a note. A note has one such job, which lists all its waiting files."""
    if readers.can_read(PurePath(name).suffix.lower()) or readers.can_read(PurePath(attachment).suffix):
        with context.vault.locked():
            waiting = context.ledger.about([note_id], ATTACHED_TEXT)
            files = ATTACHED_TEXT.payload_of(waiting[0]).files if waiting else {}
            context.ledger.add(ATTACHED_TEXT.job(note_id, AttachedFiles(files | {attachment: name})))


def append_file_text(context: Context, note_id: str, attached: AttachedFiles) -> None:
    """Append the text of each attachment to a note. This is the handler of `ATTACHED_TEXT` jobs."""
    vault, errors = context.vault, []
    for attachment, name in attached.files.items():
        if not vault.find(note_id):
            return
        try:
            reading = _read(vault, attachment, name if PurePath(name).suffix else attachment)
        except KbtrayError as error:
            errors.append(f"{name}: {error}")
            continue
        is_named_by_hash = name == PurePath(attachment).name  # A pasted picture has no other name.
        title = "" if is_named_by_hash else PurePath(name).stem
        text = inert(reading.markdown)
        words = keywords(context.tokenizer, title, _own_words(text))
        with vault.locked():
            if text.strip() and (note := vault.find(note_id)):
                annotate(vault, note.path, private=reading.is_private or None)
                note = append_content(vault, note.path, with_local_images(vault, text, note.path))
                present = note.items("keywords")
                added = [word for word in words if word not in present][: max(MOST - len(present), 0)]
                offer_fields(vault, note.path, {"keywords": [*present, *added]})
    if errors:
        raise KbtrayError(" ".join(errors))


def _write_note(context: Context, data: bytes, capture: Capture) -> Accepted:
    vault, note_id, name = context.vault, file_id(data), capture.file_name
    suffix = readers.suffix_of(name, data)
    capture = with_privacy(context, capture)
    if suffix in SUFFIXES and says_private(decode(data[:_OPENING_BYTES])[0]):
        capture = msgspec.structs.replace(capture, is_private=True)
    attachment = save_attachment(vault, data, suffix)
    fields = {**fields_of(capture), "file": name, "attachment": attachment}
    fields["status"] = PENDING if readers.can_read(suffix) else None
    body = _link_to(attachment, name, any_capture_path(vault))
    if not readers.can_read(suffix):
        body += f"\n\n{unread(suffix).markdown}"
    draft = Draft(capture.title or PurePath(name).stem, body, fields)
    with vault.locked():
        if known := vault.find(note_id):
            note = add_to(vault, known, capture)
        else:
            note = vault.create(note_id, readers.note_type(suffix), draft, capture.collected_at)
    if note.awaits_content:
        context.ledger.add(Capture(capture.via).job(FILE, note.id))
    return Accepted(note.id, note, is_new=known is None)


def _read(vault: Vault, attachment: str, name: str, url: str = "") -> readers.FileText:
    """Read an attachment's text. Front matter may come from anywhere, so only a file in `attachments/` is ever read."""
    path = vault.root / vault.layout.place(f"attachments/{PurePath(attachment).name}")
    reading = readers.read(path, name, url)
    check_text_length(len(without_embedded(reading.markdown)))
    return reading


def _own_words(markdown: str) -> str:
    return without_left_out(without_embedded(markdown))


def _title(note: Note, own_title: str) -> str:
    """Return the title for a file's note, given the title that was found inside the file.

    That title replaces the file's name, except for a PDF whose name has a word in it. A title that the user gave
    stays.
    """
    name = PurePath(note.get("file"))
    if note.is_titled_by_address:
        return own_title or name.stem
    is_named = name.suffix.lower() == ".pdf" and re.search(r"[^\W\d_]{2}", name.stem)
    return own_title if own_title and note.title == name.stem and not is_named else note.title


def _link_to(attachment: str, name: str, note_path: str) -> str:
    """Return the Markdown that shows an attachment if it is a picture, and otherwise links to it."""
    markdown = link(name, relative_link(note_path, attachment))
    return f"!{markdown}" if readers.note_type(PurePath(attachment).suffix) == "image" else markdown


def _held(context: Context, note_id: str) -> Path:
    return context.folders.data / "held" / note_id
