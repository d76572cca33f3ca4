"""Accepting a link or some text. It is on disk before anything else is tried."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import msgspec

from kbtray.addresses import for_storing, is_web_address, server_of
from kbtray.capture import origins
from kbtray.capture.links import LONGEST_LINK, Link, copied_links
from kbtray.context import Context
from kbtray.errors import KbtrayError, StorageError
from kbtray.i18n import tr
from kbtray.jobs.ledger import Job
from kbtray.limits import check_size
from kbtray.text.folding import one_line, printable
from kbtray.text.keywords import keywords
from kbtray.text.markdown import first_heading
from kbtray.vault.edits import annotate, merge_remarks, merge_tags
from kbtray.vault.identity import link_id, origin_id
from kbtray.vault.note import FAILED, PENDING, Draft, Edit, Note
from kbtray.vault.store import LARGEST_NOTE, Vault
from kbtray.vault.twins import note_to_join

# Kinds of job. A job's key is its note's id, but for the last two.
PAGE = "page"
IMPORTED_PAGE = "imported-page"
EXTRACT_AGAIN = "extract-again"
IMAGES = "images"
IMPORTED_IMAGES = "imported-images"
TEXT = "text"
FILE = "file"
HELD_FILE = "held-file"
ATTACHED_TEXT = "attached-text"
DROPPED_FILE = "dropped-file"
IMPORT = "import"

_OTHER_PARTS_JOBS = {"feishu_doc": "mirror-link"}  # what finishes a note of this type
_TITLE_LENGTH = 60
_FRESH_SECONDS = 600
_ROOM_FOR_FIELDS = 1_000_000  # bytes of front matter


class Capture(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the user gave. It is the job's payload, so the note can be made later if the vault is away."""

    via: str
    url: str = ""
    text: str = ""
    title: str = ""
    tags: tuple[str, ...] = ()
    remark: str = ""
    collected_at: datetime = msgspec.field(default_factory=lambda: datetime.now().astimezone())
    has_note: bool = False
    note_type: str = "text"
    file_name: str = ""
    folder: str = ""  # where a bookmark was filed
    is_dated: bool = False  # `collected_at` is from an export
    is_private: bool = False
    is_selection: bool = False  # Markdown made from part of a page, whose images are saved
    is_again: bool = False  # fetch it even if the note is complete

    @classmethod
    def of(cls, job: Job) -> "Capture":
        return msgspec.convert(job.payload, cls)

    def job(self, kind: str, note_id: str) -> Job:
        host = server_of(self.url) if kind == PAGE else ""
        if kind == PAGE and self.via == origins.IMPORT and not self.is_again:
            kind = IMPORTED_PAGE
        return Job(kind, note_id, msgspec.to_builtins(self), host, urgent=self._is_awaited())

    def _is_awaited(self) -> bool:
        if self.via in (origins.FEISHU, origins.FEISHU_SELF):  # a group's history arrives the same way
            return time.time() - self.collected_at.timestamp() < _FRESH_SECONDS
        return self.via != origins.IMPORT or self.is_again


@dataclass(frozen=True)
class Accepted:
    id: str
    note: Note | None  # None while the vault is away: the ledger holds the capture
    is_new: bool


def save_given(context: Context, given: str, common: Capture) -> list[Accepted]:
    """Something that the user chose to save: links, an app's share text, or else text."""
    if not (links := copied_links(given)):
        if re.fullmatch(r"\s*[a-z]+://[!-~]*\s*", given):
            raise KbtrayError(tr("This is not a valid web address."))
        return [save_text(context, msgspec.structs.replace(common, text=given))]
    return [save_link(context, _with_link(common, link)) for link in links]


def _with_link(common: Capture, link: Link) -> Capture:
    remark = merge_remarks(common.remark, link.own_words)
    return msgspec.structs.replace(common, url=link.url, title=link.title, remark=remark)


def save_link(context: Context, capture: Capture, *, keep_if_away: bool = True) -> Accepted:
    """A fresh capture by the user. Polls and imports first ask `vault.knows`, so that deletions hold."""
    if not is_web_address(capture.url) or len(capture.url) > LONGEST_LINK:
        raise KbtrayError(tr("This is not a valid web address."))
    for route in context.link_routes:
        routed: Accepted | None = route(capture)
        if routed:
            return routed
    note_id = link_id(capture.url)
    vault = context.vault
    try:
        with vault.locked():
            if known := note_to_join(vault, note_id, capture.collected_at):
                note = _meet_again(vault, known, capture)
            else:
                note = vault.create(note_id, "web", pending_draft(capture), capture.collected_at)
    except StorageError:
        if not keep_if_away:
            raise
        context.ledger.add(capture.job(PAGE, note_id))
        return Accepted(note_id, None, is_new=True)
    if note.awaits_content:
        if known and any(job.kind == IMPORTED_PAGE for job in context.ledger.about([note.id])):
            context.ledger.cancel(note.id)  # it need not wait its turn any more
        via = note.get("via") if note.get("via") in origins.ON_PURPOSE else capture.via
        context.ledger.add(msgspec.structs.replace(capture, via=via, has_note=True).job(PAGE, note.id))
    return Accepted(note.id, note, is_new=known is None)


def save_text(context: Context, capture: Capture) -> Accepted:
    text = printable(capture.text)
    if not text.strip():
        raise KbtrayError(tr("There is nothing to save."))
    check_size(len(text.encode()) + _ROOM_FOR_FIELDS, LARGEST_NOTE)
    capture = msgspec.structs.replace(capture, text=text)
    try:
        return write_text(context, capture)
    except StorageError:
        context.ledger.add(capture.job(TEXT, id_of(capture)))
        return Accepted(id_of(capture), None, is_new=True)


def write_text(context: Context, capture: Capture) -> Accepted:
    note_id, vault = id_of(capture), context.vault
    text = capture.text
    if capture.is_selection:
        from kbtray.capture import images

        text = images.with_local_images(vault, text, any_capture_path(vault))
    fields = {**fields_of(capture), "keywords": keywords(context.tokenizer, "", text)}
    draft = Draft(capture.title or title_of(text), text, fields)
    with vault.locked():
        if known := vault.find(note_id):
            return Accepted(known.id, annotate(vault, known.path, capture.tags, capture.remark), is_new=False)
        note = vault.create(note_id, capture.note_type, draft, capture.collected_at)
    if capture.is_selection:
        images.queue_images(context, note, capture.url)
    return Accepted(note_id, note, is_new=True)


def any_capture_path(vault: Vault) -> str:
    """For links from a note that has no path yet. All captures lie equally deep."""
    return vault.layout.place("year/note.md")


def adopt_unfinished(context: Context, *, on_request: bool) -> list[Job]:
    """Queue the notes whose jobs were lost. On request, also the failed ones and those of other computers."""
    vault, jobs = context.vault, []
    entries = vault.catalogue.with_status(PENDING) + (
        vault.catalogue.with_status(FAILED) if on_request else []
    )
    queued = {job.key for job in context.ledger.about([entry.id for entry in entries])}
    for entry in entries:
        if entry.id not in queued and (on_request or not vault.saved_ids.is_another_computers(entry.id)):
            with suppress(KbtrayError):
                note = vault.read(entry.path)
                if note.awaits_content and (note.source or note.get("attachment")):
                    kind = FILE if note.get("attachment") else _OTHER_PARTS_JOBS.get(note.kind, PAGE)
                    jobs.append(Capture(note.get("via"), note.source, has_note=True).job(kind, note.id))
    if jobs:
        context.ledger.add(*jobs)
    return jobs


def id_of(capture: Capture) -> str:
    if not capture.text:
        return link_id(capture.url)
    return origin_id("text", "\n".join(capture.text.strip().splitlines()))


def title_of(text: str) -> str:
    first_line = next(iter(text.strip().splitlines()), "")
    title = one_line(first_heading(first_line) or first_line)
    return title if len(title) <= _TITLE_LENGTH else f"{title[:_TITLE_LENGTH]}…"


def fields_of(capture: Capture) -> dict[str, object]:
    source = for_storing(capture.url) if capture.url else ""
    return {
        "source": source,
        "tags": merge_tags([], capture.tags),
        "remark": capture.remark,
        "via": capture.via,
        "folder": capture.folder,
        "private": capture.is_private,
    }


def pending_draft(capture: Capture) -> Draft:
    address = for_storing(capture.url)
    title = capture.title or address.partition("://")[2].rstrip("/")
    return Draft(title, f"<{address}>", {**fields_of(capture), "status": PENDING})


def _meet_again(vault: Vault, note: Note, capture: Capture) -> Note:
    note = annotate(vault, note.path, capture.tags, capture.remark)
    if note.awaits_content and capture.via in origins.ON_PURPOSE:
        return vault.edit(note.path, lambda _: Edit({"via": capture.via}))
    return note
