"""The job that lists a root, and queues the documents that are due."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.feishu.mirror.job_kinds import (
    CAUSED_BY_LISTING,
    DOCUMENT,
    UPLOADED_FILE,
    DocumentWork,
    Order,
    RootWork,
    root_of,
)
from kbtray.feishu.mirror.links import document_id, parse_link
from kbtray.feishu.mirror.model import DocumentRecord, ListedDocument
from kbtray.feishu.mirror.source import PLAN, Plan
from kbtray.feishu.mirror.sync import decisions
from kbtray.feishu.mirror.sync.listing import Listing
from kbtray.feishu.mirror.sync.syncer import Syncer, is_named

_BATCH = 100  # reading starts while the listing goes on, since each has a rate limit of its own


def list_tree(context: Context, _: str, work: RootWork) -> None:
    syncer, order = context.shared(Syncer), work.order
    if not syncer.is_still_wanted(order):
        return
    store, replies = syncer.store, syncer.replies()
    store.vault.scan()
    if not order.is_dry:
        _forget_failures(syncer, order)
    listing, plan = Listing(replies, order.root), Plan()
    seen: dict[str, ListedDocument] = {}
    for batch in _batches(islice(listing.entries(), order.limit)):
        seen |= {entry.token: entry for entry in batch}
        _sift(syncer, listing, batch, order, plan)
    plan.documents = len(seen)
    known = [card.entry for card in store.archive.records()]
    if order.limit is None:
        # Absence from a listing proves nothing, so each of these is asked for by name.
        unlisted = [replace(entry, modified=0) for entry in listing.unlisted(known, seen)]
        _sift(syncer, listing, unlisted, order, plan, is_listed=False)
    plan.listing_calls = sum(len(reply.get("pages", ())) for reply in replies.snapshot.values())
    plan.listed_at = syncer.client.clock.now()
    context.state.set(PLAN.of(order.key), plan)
    if not order.is_dry:
        store.archive.keep_listing(parse_link(order.root).token, list(seen.values()), replies.snapshot)
        syncer.prune()
        syncer.queue_links()
    if problem := listing.problem(known):
        raise problem


def _forget_failures(syncer: Syncer, order: Order) -> None:
    """What is still in the tree is about to be queued again."""
    for job in syncer.context.ledger.unfinished(*CAUSED_BY_LISTING):
        if job.error and root_of(job) == order.root:
            syncer.context.ledger.cancel(job.key)


def _sift(
    syncer: Syncer,
    listing: Listing,
    entries: list[ListedDocument],
    order: Order,
    plan: Plan,
    *,
    is_listed: bool = True,
) -> None:
    store = syncer.store
    cards = {entry.token: store.archive.record(entry.token) for entry in entries}
    doubtful = [entry for entry in entries if _is_due(syncer, entry, cards[entry.token], order)]
    described = {entry.token: entry for entry in listing.described(doubtful)}
    jobs = []
    for entry in entries:
        card, was_absent = cards[entry.token], entry.absence
        entry = described.get(entry.token, entry)
        if entry.folders and is_listed:
            entry = replace(entry, absence="")
        elif was_absent and not entry.modified:  # no news of it
            entry = replace(entry, absence=was_absent)
        if _is_due(syncer, entry, card, order):
            plan.due += 1
            plan.calls += decisions.CALLS.get(entry.kind, 0)
            kind = UPLOADED_FILE if entry.kind == "file" else DOCUMENT
            jobs.append(kind.job(document_id(entry.token), DocumentWork(order, entry.url, entry)))
        elif card and not order.is_dry:
            _catch_up(syncer, entry, card, order)
    if jobs and not order.is_dry:
        syncer.context.ledger.add(*jobs)


def _is_due(syncer: Syncer, entry: ListedDocument, card: DocumentRecord | None, order: Order) -> bool:
    if not card or order.is_full:
        return True
    if not syncer.store.vault.catalogue.paths_for(card.note_id):
        return is_named(entry, order)
    checked_at, now = syncer.store.tables.checked_at(entry.token), syncer.client.clock.now()
    return decisions.is_due(
        decisions.merged(card.entry, entry), card, checked_at, now, is_asked=order.is_asked
    )


def _catch_up(syncer: Syncer, entry: ListedDocument, card: DocumentRecord, order: Order) -> None:
    """Follow a move, and fetch what is still missing, of a document whose content is as before."""
    store = syncer.store
    paths = store.vault.catalogue.paths_for(card.note_id)
    has_moved = not card.entry.absence and decisions.merged(card.entry, entry) != card.entry
    # A note that cannot be rewritten is named by `verify`, and must not stop the listing.
    with suppress(KbtrayError), store.locked():
        if has_moved or card.path not in (paths or [""]) or syncer.with_gaps_due(card, order) != card.media:
            card = store.archive.record(entry.token) or card
            card.media = syncer.with_gaps_due(card, order)
            card.entry = decisions.merged(card.entry, entry) if has_moved else card.entry
            store.publish(card, store.stored_document(card))
    syncer.queue_media(card, order)


def _batches(entries: Iterable[ListedDocument]) -> Iterator[list[ListedDocument]]:
    entries = iter(entries)
    while batch := list(islice(entries, _BATCH)):
        yield batch
