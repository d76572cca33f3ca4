"""This module accepts a link or some text, and has it on disk before anything else is tried.

- `save_link` writes a pending note that holds only the address, and queues the job that will fetch the page.
  That job is `pages.page_notes.capture_page`.
- `save_text` writes a complete note at once, or highlights a selection in the note that its page already has.
- `save_batch` takes many links in one step, and leaves it to a job to write their notes.

If the vault is away, as on an unplugged drive, the ledger holds the capture until it is back.

A parameter called `common` is a partly filled Capture. It holds what several things that are saved in one go have
in common, such as their origin and their tags.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from msgspec.structs import replace

from kbtray.capture import clippings, selections
from kbtray.capture.captures import Capture
from kbtray.capture.job_kinds import (
    DRAWN_PAGE,
    FEISHU_DOCUMENT,
    FILE,
    HELD_TEXT,
    IMPORTED_PAGE,
    IMPORTED_SUBTITLES,
    SUBTITLES,
    batch_job,
    page_job,
)
from kbtray.capture.pages import stored_pages
from kbtray.context import Context
from kbtray.core.addresses import for_storing, is_web_address
from kbtray.core.errors import ErrorCode, KbtrayError, StorageError
from kbtray.core.i18n import tr
from kbtray.core.limits import check_size
from kbtray.core.loading import import_lock, load
from kbtray.features import all_features
from kbtray.jobs.kinds import Job
from kbtray.links.link_finding import LONGEST_LINK, Link, given_links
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
    """An Accepted is the receipt for a capture that is safe on disk. Its page may still have to be fetched."""

    id: str
    note: Note | None  # This is None while the vault is away and the ledger holds the capture.
    is_new: bool
    is_highlight: bool = False  # It was a selection, and is now highlighted in its page's note.

    @property
    def is_clipping(self) -> bool:
        """Return whether another clipper had saved the link. Its file is the user's, and cannot be found by the id."""
        return self.note is not None and not self.note.id

    def note_now(self, vault: Vault) -> Note | None:
        """Return the note as it is now, or None if it has not been written or has been deleted."""
        return clippings.find_clipping(vault, self.id) if self.is_clipping else vault.find(self.id)


@dataclass(frozen=True)
class Batch:
    """A Batch is the receipt for many links that were saved at once. A job is still making their notes."""

    key: str  # the key of that job
    ids: list[str]
    collected_at: datetime


# A feature declares a route to save certain links in its own way. It returns None for all other links.
LinkRoute = Callable[[Context, Capture], Accepted | None]


def save_given(context: Context, given: str, common: Capture) -> list[Accepted]:
    """Save something that the user chose: links, one link with a few words around it, or else plain text."""
    if not (links := given_links(given)):
        if re.fullmatch(r"\s*[a-z]+://[!-~]*\s*", given):
            raise KbtrayError(tr("This is not a valid web address."))
        return [save_text(context, _with_text(common, given))]
    return [save_link(context, _with_link(common, link)) for link in links]


def save_batch(context: Context, links: Sequence[Link], common: Capture) -> Batch:
    """Put many links into the ledger in one step. Of a link that is given twice, the first mention counts."""
    common = replace(common, is_bulk=True)
    entries = {link_id(link.url): _with_link(common, link) for link in reversed(links)}
    batch = Batch(f"copy:{random_id()}", list(reversed(entries)), common.collected_at)
    context.ledger.add(batch_job(batch.key, {note_id: entries[note_id] for note_id in batch.ids}))
    return batch


def with_privacy(context: Context, capture: Capture) -> Capture:
    """Return the capture, marked private if its words or its address show that it is. Nothing is fetched."""
    own_text = "" if capture.is_selection else capture.text
    is_private = capture.is_private or are_private_words(own_text, capture.title, capture.remark)
    has_private_link = bool(capture.url) and is_private_link(capture.url, context.settings)
    return replace(capture, is_private=is_private, is_private_link=has_private_link)


def add_to(vault: Vault, note: Note, capture: Capture) -> Note:
    """Add the tags and remark of a second capture to the note that exists.

    Private words and the `private` mark are written in the same edit, so the words are never there without it.
    """
    note = annotate(vault, note.path, capture.tags, capture.remark, private=capture.is_private or None)
    return offer_fields(vault, note.path, {"private": True}) if capture.is_private_link else note


def _with_link(common: Capture, link: Link) -> Capture:
    """Return the capture of one link. Words that the user wrote around it become part of the remark."""
    title, words = link.with_own_words()
    remark, is_private = merge_remarks(common.remark, words), common.is_private or link.is_personal
    return replace(common, url=link.url, title=title, remark=remark, is_private=is_private)


def _with_text(common: Capture, text: str) -> Capture:
    """Return the capture of a text. Text that was piped in may be a whole note, with a title and tags of its own."""
    properties = read_properties(text)
    return replace(common, text=text, title=properties.title, tags=(*common.tags, *properties.tags))


def save_link(context: Context, capture: Capture, *, keep_if_away: bool = True) -> Accepted:
    """Write a link's pending note and queue its fetch, or add to the note that the link already has.

    This counts as a fresh capture by the user, so it brings a deleted note back. Polls and imports must ask
    `vault.knows` first. Without `keep_if_away`, a vault that is away raises `StorageError`.
    """
    check_link(capture.url)
    routes: list[LinkRoute] = [load(name) for feature in all_features() for name in feature.link_routes]
    for route in routes:
        if routed := route(context, capture):
            return routed
    note_id, capture = link_id(capture.url), with_privacy(context, capture)
    try:
        if not context.vault.catalogue.paths_for(note_id):
            clippings.look_for_new_clippings(context.vault, capture)
        accepted = note_for_link(context, note_id, capture)
    except StorageError:
        if not keep_if_away:
            raise
        context.ledger.add(page_job(capture, note_id))
        return Accepted(note_id, None, is_new=True)
    if (note := accepted.note) and note.awaits_content:
        if not accepted.is_new and context.ledger.about([note.id], IMPORTED_PAGE):
            context.ledger.cancel(note.id)  # The user wants it now, so it no longer waits behind an import.
        # A link that was once added on purpose keeps that trust.
        via = note.get("via") if origin_of(note.get("via")).is_on_purpose else capture.via
        context.ledger.add(_job_for_page(context, note, replace(capture, via=via, has_note=True)))
    elif note and not accepted.is_new and origin_of(capture.via).may_use_sign_ins:
        _retry_subtitles(context, note, capture.via)
    return accepted


def _retry_subtitles(context: Context, note: Note, via: str) -> None:
    """Try again for subtitles that need a sign-in, since the user has now made the link their own."""
    for job in context.ledger.about([note.id], SUBTITLES, IMPORTED_SUBTITLES):
        if job.code is ErrorCode.TRANSCRIPT_SIGN_IN:
            context.ledger.cancel(note.id, kinds=[IMPORTED_SUBTITLES])
            context.ledger.add(SUBTITLES.job(note.id, replace(SUBTITLES.payload_of(job), via=via)))


def check_link(url: str) -> None:
    if not is_web_address(url) or len(url) > LONGEST_LINK:
        raise KbtrayError(tr("This is not a valid web address."))


def note_for_link(context: Context, note_id: str, capture: Capture) -> Accepted:
    """Write a link's pending note, or add the capture to the note or clipping that it has. No job is queued."""
    vault = context.vault
    with vault.locked():
        if known := note_to_join(vault, note_id, capture.collected_at):
            return Accepted(known.id, _captured_again(vault, known, capture), is_new=False)
        if clipping := clippings.join_clipping(vault, note_id, capture):
            return Accepted(note_id, clipping, is_new=False)
        note = vault.create(note_id, "web", pending_draft(capture), capture.collected_at)
    return Accepted(note_id, note, is_new=True)


def save_text(context: Context, capture: Capture) -> Accepted:
    """Write a text's note, or have the ledger hold the text if the vault is away."""
    text = printable(capture.text)
    if not text.strip():
        raise KbtrayError(tr("There is nothing to save."))
    check_size(len(text.encode()) + _ROOM_FOR_FIELDS, LARGEST_NOTE)
    capture = replace(capture, text=text)
    try:
        return _highlight(context, capture) or write_text(context, capture)
    except StorageError:
        context.ledger.add(capture.job(HELD_TEXT, id_of(capture)))
        return Accepted(id_of(capture), None, is_new=True)


def save_held_text(context: Context, _: str, capture: Capture) -> None:
    """Write the note of a text that arrived while the vault was away. This is the handler of `HELD_TEXT` jobs."""
    if not _highlight(context, capture):
        write_text(context, capture)


def _highlight(context: Context, capture: Capture) -> Accepted | None:
    """Highlight a selection in its page's note. Return None if the page has none that can take it."""
    if capture.url and (note := selections.add_to_page(context.vault, with_privacy(context, capture))):
        return Accepted(note.id or link_id(capture.url), note, is_new=False, is_highlight=True)
    return None


def write_text(context: Context, capture: Capture) -> Accepted:
    """Write a text's note, or add to the note that the same text already has. The vault must be there."""
    note_id, vault, text = id_of(capture), context.vault, capture.text
    capture = with_privacy(context, capture)
    if capture.is_selection:
        with import_lock:  # It loads the file readers, which would slow the start of the tray.
            from kbtray.capture.pages import images  # noqa: PLC0415

        text = images.with_local_images(vault, text, any_capture_path(vault))
    fields = {**fields_of(capture), "keywords": keywords(context.tokenizer, "", text)}
    draft = Draft(capture.title or title_of(text), text, fields)
    with vault.locked():
        if known := vault.find(note_id):
            return Accepted(known.id, add_to(vault, known, capture), is_new=False)
        note = vault.create(note_id, capture.note_type, draft, capture.collected_at)
    if capture.is_selection:
        images.queue_images(context, note, capture.url, awaits_browser=capture.via == origins.BROWSER)
    return Accepted(note_id, note, is_new=True)


def any_capture_path(vault: Vault) -> str:
    """Return a path from which to make relative links for a note that has none yet. `Vault.create` adjusts them."""
    return vault.layout.place("year/note.md")


def adopt_unfinished(context: Context, *, on_request: bool) -> list[Job]:
    """Queue a job for each pending note that has lost its own, and return those jobs.

    When the user asks for it, also take on the failed notes and those that other computers captured.
    """
    vault, jobs = context.vault, []
    statuses = (PENDING, FAILED) if on_request else (PENDING,)
    entries = [entry for status in statuses for entry in vault.catalogue.with_status(status)]
    queued = {job.key for job in context.ledger.about([entry.id for entry in entries])}
    entries = [entry for entry in entries if entry.id not in queued]
    is_bulk = len(entries) > MANY_LINKS and not on_request
    for entry in entries:
        if on_request or not vault.saved_ids.is_another_computers(entry.id):
            with suppress(KbtrayError):
                note = vault.read(entry.path)
                if note.awaits_content and (note.source or note.attachment):
                    jobs.append(_job_that_finishes(context, note, Capture.of_note(note, is_bulk=is_bulk)))
    if jobs:
        context.ledger.add(*jobs)
    return jobs


def _job_that_finishes(context: Context, note: Note, capture: Capture) -> Job:
    if note.attachment:
        return capture.job(FILE, note.id)
    if note.kind == "feishu_doc":
        return capture.job(FEISHU_DOCUMENT, note.id)
    return _job_for_page(context, note, capture)


def _job_for_page(context: Context, note: Note, capture: Capture) -> Job:
    """Return the job that gives a link's note its text. A page that the user's browser has sent needs no fetch."""
    is_drawn = bool(stored_pages.held_drawn_pages(context, note.id))
    return capture.job(DRAWN_PAGE, note.id) if is_drawn else page_job(capture, note.id)


def id_of(capture: Capture) -> str:
    """Return the id of the capture's note. The same text or link gives the same id on every computer."""
    if not capture.text:
        return link_id(capture.url)
    return origin_id("text", "\n".join(capture.text.strip().splitlines()))


def title_of(text: str) -> str:
    """Return the start of a text's first line, to serve as its title."""
    first_line = next(iter((read_properties(text).body or text).strip().splitlines()), "")
    title = one_line(first_heading(first_line) or first_line)
    return title if len(title) <= _TITLE_LENGTH else f"{title[:_TITLE_LENGTH]}…"


def fields_of(capture: Capture) -> dict[str, object]:
    """Return the front matter that any new note takes from its capture."""
    return {
        "source": for_storing(capture.url) if capture.url else "",
        "tags": merge_tags([], capture.tags),
        "remark": capture.remark,
        "via": capture.via,
        "folder": capture.folder,
        "private": capture.is_private or capture.is_private_link,
    }


def pending_draft(capture: Capture) -> Draft:
    """Return what a link's note holds until its page has been fetched: only the address."""
    address, fields = for_storing(capture.url), {**fields_of(capture), "status": PENDING}
    return Draft(capture.title or address_as_title(address), f"<{address}>", fields)


def _captured_again(vault: Vault, note: Note, capture: Capture) -> Note:
    """Add a second capture to a link's note. If that is on purpose, an unfinished note takes on its origin and trust.

    Only `via: import` shows that a title is a bookmark's, and so the user's. Such a title is therefore recorded as
    theirs before `via` changes.
    """
    note = add_to(vault, note, capture)
    if note.awaits_content and origin_of(capture.via).is_on_purpose:
        if note.get("via") == origins.IMPORT and title_for(note, "") == note.title:
            annotate(vault, note.path, title=note.title)
        return offer_fields(vault, note.path, {"via": capture.via})
    return note
