"""This module lists the documents under a synced Feishu link, and queues those that need reading."""

from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.feishu.mirror import job_kinds
from kbtray.feishu.mirror.job_kinds import DocumentWork, Order, RootWork, root_of
from kbtray.feishu.mirror.links import document_id, parse_link
from kbtray.feishu.mirror.model import DocumentRecord, ListedDocument
from kbtray.feishu.mirror.source import PLAN, Plan
from kbtray.feishu.mirror.sync import decisions
from kbtray.feishu.mirror.sync.listing import Listing
from kbtray.feishu.mirror.sync.syncer import Syncer, is_named
from kbtray.jobs.kinds import Job

_BATCH = 100  # Reading starts while the listing goes on, since each has its own rate limit.


def list_tree(context: Context, _: str, work: RootWork) -> None:
    """List a root, queue the documents that are due, and store a Plan that says how many there were."""
    syncer, order = context.shared(Syncer), work.order
    if not syncer.is_still_wanted(order):
        return
    store, replies = syncer.store, syncer.replies()
    store.vault.scan()
    if not order.is_dry:
        _forget_failures(syncer, order)
    listing, due = Listing(replies, order.root, store.archive.entries()), []
    seen: dict[str, ListedDocument] = {}
    entries = islice(listing.entries(), order.limit)
    while batch := list(islice(entries, _BATCH)):
        seen |= {entry.token: entry for entry in batch}
        due += _queue_due(syncer, listing, batch, order, is_listed=True)
    if order.limit is None:
        # Absence from a listing proves nothing, so each of these is asked for by name.
        unlisted = [replace(entry, modified=0) for entry in listing.unlisted(seen)]
        due += _queue_due(syncer, listing, unlisted, order, is_listed=False)
    calls = sum(decisions.CALLS.get(entry.kind, 0) for entry in due)
    listing_calls = sum(len(reply.get("pages", ())) for reply in replies.snapshot.values())
    plan = Plan(len(seen), len(due), calls, listing_calls, listed_at=syncer.client.clock.now())
    context.state.set(PLAN.of(order.key), plan)
    if not order.is_dry:
        store.archive.keep_listing(parse_link(order.root).token, list(seen.values()), replies.snapshot)
        syncer.prune()
        syncer.queue_link_repair()
    if problem := listing.problem():
        raise problem


def _forget_failures(syncer: Syncer, order: Order) -> None:
    """Cancel the root's failed jobs. Those whose documents are still in the tree are about to be queued again."""
    for job in syncer.context.ledger.unfinished(*job_kinds.CAUSED_BY_LISTING):
        if job.error and root_of(job) == order.root:
            syncer.context.ledger.cancel(job.key)


def _queue_due(
    syncer: Syncer, listing: Listing, entries: list[ListedDocument], order: Order, *, is_listed: bool
) -> list[ListedDocument]:
    """Queue the entries that must be read, and return them. A dry run only returns them.

    Feishu is asked for more facts only about those that seem due from the listing alone.
    """
    records = {entry.token: syncer.store.archive.record(entry.token) for entry in entries}
    doubtful = [entry for entry in entries if _is_due(syncer, entry, records[entry.token], order)]
    described = {entry.token: entry for entry in listing.described(doubtful)}
    due = []
    for entry in entries:
        record, was_absent = records[entry.token], entry.absence
        entry = described.get(entry.token, entry)
        if entry.folders and is_listed:
            entry = replace(entry, absence="")
        elif was_absent and not entry.modified:  # Feishu has said nothing new about it.
            entry = replace(entry, absence=was_absent)
        if _is_due(syncer, entry, record, order):
            due.append(entry)
        elif record and not order.is_dry:
            _catch_up(syncer, entry, record, order)
    if due and not order.is_dry:
        syncer.context.ledger.add(*(_reading_job(entry, order) for entry in due))
    return due


def _reading_job(entry: ListedDocument, order: Order) -> Job:
    kind = job_kinds.UPLOADED_FILE if entry.kind == "file" else job_kinds.DOCUMENT
    return kind.job(document_id(entry.token), DocumentWork(order, entry.url, entry))


def _is_due(syncer: Syncer, entry: ListedDocument, record: DocumentRecord | None, order: Order) -> bool:
    if not record or order.is_full:
        return True
    if not syncer.store.vault.catalogue.paths_for(record.note_id):
        return is_named(entry, order)
    checked_at, now = syncer.store.tables.checked_at(entry.token), syncer.client.clock.now()
    entry = decisions.merged(record.entry, entry)
    return decisions.is_due(entry, record, checked_at, now, is_asked=order.is_asked)


def _catch_up(syncer: Syncer, entry: ListedDocument, record: DocumentRecord, order: Order) -> None:
    """Follow the move of a document whose content is unchanged, and queue the media that it still lacks."""
    store = syncer.store
    paths = store.vault.catalogue.paths_for(record.note_id)
    has_moved = not record.entry.absence and decisions.merged(record.entry, entry) != record.entry
    # A note that cannot be rewritten is named by `verify`, and must not stop the listing.
    with suppress(KbtrayError), store.locked():
        is_note_moved = record.path not in (paths or [""])
        if has_moved or is_note_moved or syncer.media_with_retries(record, order) != record.media:
            record = store.archive.record(entry.token) or record
            record.media = syncer.media_with_retries(record, order)
            record.entry = decisions.merged(record.entry, entry) if has_moved else record.entry
            store.publish(record, store.stored_document(record))
    syncer.queue_media(record, order)
