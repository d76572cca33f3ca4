"""Accepting a link or some text. It is on disk before anything else is tried."""

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import msgspec

from kbtray.context import Context
from kbtray.core.addresses import for_storing, is_web_address, server_of
from kbtray.core.errors import KbtrayError, StorageError
from kbtray.core.i18n import tr
from kbtray.core.limits import check_size
from kbtray.jobs.ledger import Job
from kbtray.links.link_finding import LONGEST_LINK, Link, copied_links
from kbtray.privacy import are_private_words, is_private_link
from kbtray.text.folding import one_line, printable
from kbtray.text.keywords import keywords
from kbtray.text.markdown import first_heading
from kbtray.vault import origins
from kbtray.vault.edits import annotate, offer_fields, title_for
from kbtray.vault.fields import merge_remarks, merge_tags
from kbtray.vault.identity import link_id, origin_id, random_id
from kbtray.vault.loose_front_matter import read_properties
from kbtray.vault.note import FAILED, PENDING, Draft, Note, address_as_title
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

MANY_LINKS = 10  # more than this at once are fetched at an import's pace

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
    is_private: bool = False  # the user says so, or its words come from something private
    is_private_link: bool = False  # its address says so
    is_selection: bool = False  # Markdown made from part of a page, whose images are saved
    is_again: bool = False  # fetch it even if the note is complete
    is_forced: bool = False  # and take whatever the link gives now
    is_bulk: bool = False  # one of many, which nobody is waiting for

    @classmethod
    def of(cls, job: Job) -> "Capture":
        return msgspec.convert(job.payload, cls)

    @classmethod
    def of_note(cls, note: Note, *, is_bulk: bool = False) -> "Capture":
        """The capture of a link's note, with all that it takes to make the note again."""
        return cls(
            note.get("via"),
            note.source,
            title="" if note.is_titled_by_address else note.title,
            tags=tuple(note.tags),
            remark=note.get("remark"),
            collected_at=note.collected_at or datetime.now().astimezone(),
            has_note=True,
            folder=note.get("folder"),
            is_private=note.is_private,
            is_bulk=is_bulk,
        )

    @property
    def waits_its_turn(self) -> bool:
        return (self.is_bulk or self.via == origins.IMPORT) and not self.is_again

    def job(self, kind: str, note_id: str) -> Job:
        host = server_of(self.url) if kind == PAGE else ""
        if kind == PAGE and self.waits_its_turn:
            kind = IMPORTED_PAGE
        return Job(kind, note_id, msgspec.to_builtins(self), host, urgent=self._is_awaited())

    def _is_awaited(self) -> bool:
        if self.via in (origins.FEISHU, origins.FEISHU_SELF) and not self.is_again:
            # A group's history arrives the same way.
            return time.time() - self.collected_at.timestamp() < _FRESH_SECONDS and not self.is_bulk
        return not self.waits_its_turn


@dataclass(frozen=True)
class Accepted:
    id: str
    note: Note | None  # None while the vault is away: the ledger holds the capture
    is_new: bool


@dataclass(frozen=True)
class Batch:
    """Many links that are in the ledger, and whose notes a job is making."""

    key: str  # of that job
    ids: list[str]
    collected_at: datetime


def save_given(context: Context, given: str, common: Capture) -> list[Accepted]:
    """Something that the user chose to save: links, an app's share text, or else text."""
    if not (links := copied_links(given)):
        if re.fullmatch(r"\s*[a-z]+://[!-~]*\s*", given):
            raise KbtrayError(tr("This is not a valid web address."))
        return [save_text(context, _with_text(common, given))]
    return [save_link(context, _with_link(common, link)) for link in links]


def save_batch(context: Context, links: Sequence[Link], common: Capture) -> Batch:
    """Put many links into the ledger in one step."""
    common = msgspec.structs.replace(common, is_bulk=True)
    entries = {link_id(link.url): _with_link(common, link) for link in reversed(links)}
    batch = Batch(f"copy:{random_id()}", list(reversed(entries)), common.collected_at)
    context.ledger.add(batch_job(batch.key, {note_id: entries[note_id] for note_id in batch.ids}))
    return batch


def batch_job(key: str, entries: Mapping[str, Capture]) -> Job:
    return Job(IMPORT, key, {"entries": msgspec.to_builtins(entries)})


def marked(context: Context, capture: Capture) -> Capture:
    """The capture with what its address and its words say of its privacy, before anything is fetched."""
    own_text = "" if capture.is_selection else capture.text
    return msgspec.structs.replace(
        capture,
        is_private=capture.is_private or are_private_words(own_text, capture.title, capture.remark),
        is_private_link=bool(capture.url) and is_private_link(capture.url, context.settings),
    )


def add_to(vault: Vault, note: Note, capture: Capture) -> Note:
    """Give a note what a second capture of it brings. A mark is written together with the words that it covers."""
    note = annotate(vault, note.path, capture.tags, capture.remark, private=capture.is_private or None)
    return offer_fields(vault, note.path, {"private": True}) if capture.is_private_link else note


def _with_link(common: Capture, link: Link) -> Capture:
    title, words = link.with_own_words()
    return msgspec.structs.replace(
        common,
        url=link.url,
        title=title,
        remark=merge_remarks(common.remark, words),
        is_private=common.is_private or link.is_personal,
    )


def _with_text(common: Capture, text: str) -> Capture:
    """Text that was piped in may be a whole note, with front matter."""
    properties = read_properties(text)
    return msgspec.structs.replace(
        common, text=text, title=properties.title, tags=(*common.tags, *properties.tags)
    )


def save_link(context: Context, capture: Capture, *, keep_if_away: bool = True) -> Accepted:
    """A fresh capture by the user. Polls and imports first ask `vault.knows`, so that deletions hold."""
    if not is_web_address(capture.url) or len(capture.url) > LONGEST_LINK:
        raise KbtrayError(tr("This is not a valid web address."))
    for route in context.link_routes:
        routed: Accepted | None = route(capture)
        if routed:
            return routed
    note_id, vault, capture = link_id(capture.url), context.vault, marked(context, capture)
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
    note_id, vault, text = id_of(capture), context.vault, capture.text
    capture = marked(context, capture)
    if capture.is_selection:
        from kbtray.capture.pages import images

        text = images.with_local_images(vault, text, any_capture_path(vault))
    fields = {**fields_of(capture), "keywords": keywords(context.tokenizer, "", text)}
    draft = Draft(capture.title or title_of(text), text, fields)
    with vault.locked():
        if known := vault.find(note_id):
            return Accepted(known.id, add_to(vault, known, capture), is_new=False)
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
    entries = [entry for entry in entries if entry.id not in queued]
    is_bulk = len(entries) > MANY_LINKS and not on_request
    for entry in entries:
        if on_request or not vault.saved_ids.is_another_computers(entry.id):
            with suppress(KbtrayError):
                note = vault.read(entry.path)
                if note.awaits_content and (note.source or note.attachment):
                    kind = FILE if note.attachment else _OTHER_PARTS_JOBS.get(note.kind, PAGE)
                    jobs.append(Capture.of_note(note, is_bulk=is_bulk).job(kind, note.id))
    if jobs:
        context.ledger.add(*jobs)
    return jobs


def id_of(capture: Capture) -> str:
    if not capture.text:
        return link_id(capture.url)
    return origin_id("text", "\n".join(capture.text.strip().splitlines()))


def title_of(text: str) -> str:
    first_line = next(iter((read_properties(text).body or text).strip().splitlines()), "")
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
        "private": capture.is_private or capture.is_private_link,
    }


def pending_draft(capture: Capture) -> Draft:
    address = for_storing(capture.url)
    return Draft(
        capture.title or address_as_title(address), f"<{address}>", {**fields_of(capture), "status": PENDING}
    )


def _meet_again(vault: Vault, note: Note, capture: Capture) -> Note:
    note = add_to(vault, note, capture)
    if note.awaits_content and capture.via in origins.ON_PURPOSE:
        if note.get("via") == origins.IMPORT and title_for(note, "") == note.title:
            annotate(vault, note.path, title=note.title)  # only `via` says so far that it is a bookmark's
        return offer_fields(vault, note.path, {"via": capture.via})
    return note
