"""This module accepts a link or some text, and has it on disk before anything else is tried."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import msgspec

from kbtray.capture.captures import Capture
from kbtray.capture.job_kinds import (
    BATCH,
    FEISHU_DOCUMENT,
    FILE,
    HELD_TEXT,
    IMPORTED_PAGE,
    BatchEntries,
    page_job,
)
from kbtray.context import Context
from kbtray.core.addresses import for_storing, is_web_address
from kbtray.core.errors import KbtrayError, StorageError
from kbtray.core.i18n import tr
from kbtray.core.limits import check_size
from kbtray.core.loading import import_lock, load
from kbtray.features import all_features
from kbtray.jobs.kinds import Job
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
from kbtray.vault.origins import origin_of
from kbtray.vault.store import LARGEST_NOTE, Vault
from kbtray.vault.twins import note_to_join

MANY_LINKS = 10  # More than this at once are fetched at an import's pace.

_TITLE_LENGTH = 60
_ROOM_FOR_FIELDS = 1_000_000  # bytes of front matter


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


# A route returns None for a link that it leaves to be fetched as a page.
LinkRoute = Callable[[Context, Capture], Accepted | None]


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
    return BATCH.job(key, BatchEntries(dict(entries)))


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
    routes: list[LinkRoute] = [load(name) for feature in all_features() for name in feature.link_routes]
    for route in routes:
        if routed := route(context, capture):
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
        context.ledger.add(page_job(capture, note_id))
        return Accepted(note_id, None, is_new=True)
    if note.awaits_content:
        if known and context.ledger.about([note.id], IMPORTED_PAGE):
            context.ledger.cancel(note.id)  # it need not wait its turn any more
        via = note.get("via") if origin_of(note.get("via")).is_on_purpose else capture.via
        context.ledger.add(page_job(msgspec.structs.replace(capture, via=via, has_note=True), note.id))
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
        context.ledger.add(capture.job(HELD_TEXT, id_of(capture)))
        return Accepted(id_of(capture), None, is_new=True)


def save_held_text(context: Context, _: str, capture: Capture) -> None:
    write_text(context, capture)


def write_text(context: Context, capture: Capture) -> Accepted:
    note_id, vault, text = id_of(capture), context.vault, capture.text
    capture = marked(context, capture)
    if capture.is_selection:
        with import_lock:  # It loads requests, which the tray may never need.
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
                    jobs.append(_job_that_finishes(note, Capture.of_note(note, is_bulk=is_bulk)))
    if jobs:
        context.ledger.add(*jobs)
    return jobs


def _job_that_finishes(note: Note, capture: Capture) -> Job:
    if note.attachment:
        return capture.job(FILE, note.id)
    return capture.job(FEISHU_DOCUMENT, note.id) if note.kind == "feishu_doc" else page_job(capture, note.id)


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
    if note.awaits_content and origin_of(capture.via).is_on_purpose:
        if note.get("via") == origins.IMPORT and title_for(note, "") == note.title:
            annotate(vault, note.path, title=note.title)  # only `via` says so far that it is a bookmark's
        return offer_fields(vault, note.path, {"via": capture.via})
    return note
