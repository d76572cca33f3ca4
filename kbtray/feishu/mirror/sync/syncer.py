"""Brings one document up to date. It runs in the engine, with its one token and limiter."""

import threading
from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from kbtray.capture.captures import Capture
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.feishu.api.client import client_of
from kbtray.feishu.api.refusals import GoneError, NotSharedError
from kbtray.feishu.mirror.feature import MIRROR
from kbtray.feishu.mirror.job_kinds import DOCUMENT, MEDIA, REPAIR_LINKS, DocumentWork, MediaWork, Order
from kbtray.feishu.mirror.links import document_id, parse_link, save_document_link
from kbtray.feishu.mirror.model import ALONE, DELETED, UNSHARED, DocumentRecord, ListedDocument, MediaFile
from kbtray.feishu.mirror.render.parsing import EMBEDS
from kbtray.feishu.mirror.render.reading import ParsedDocument, read_document
from kbtray.feishu.mirror.render.replies import Names, Replies, Snapshot
from kbtray.feishu.mirror.settings import MirrorSettings
from kbtray.feishu.mirror.storage.store import MirrorStore
from kbtray.feishu.mirror.sync import decisions
from kbtray.feishu.mirror.sync.listing import Listing
from kbtray.jobs.kinds import NoPayload
from kbtray.vault.identity import link_id
from kbtray.vault.twins import fold

_LINKS_DELAY = 3


class Syncer:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.client = client_of(context)
        self.names = Names()
        self._stores: dict[object, MirrorStore] = {}
        self._turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    @property
    def store(self) -> MirrorStore:
        vault = self.context.vault
        return self._stores.get(vault) or self._stores.setdefault(vault, MirrorStore(self.context))

    def replies(self, earlier: Snapshot | None = None) -> Replies:
        return Replies(earlier or {}, self.client, self.context.give_way)

    def prune(self) -> None:
        self.store.archive.prune(self.context.settings.table(MirrorSettings).keep_raw_days)

    def save_link(self, note_id: str, capture: Capture) -> None:
        vault = self.context.vault
        if not capture.has_note:  # the vault was away
            vault.layout.check()
            save_document_link(self.context, capture, fresh=capture.is_again)
        elif note := vault.find(note_id):
            order = Order(capture.url + ALONE * (parse_link(capture.url).kind == "wiki"), is_asked=True)
            listing = Listing(self.replies(), order.root)
            entries = listing.described(list(listing.entries()))
            if listing.refusal:
                raise listing.refusal
            card = self.store.archive.record(entries[0].token)
            is_bare = note.awaits_content and note.is_untouched and not (note.tags or note.get("remark"))
            if card and is_bare and not capture.is_again and not vault.find(card.note_id):
                vault.trash(note.path)  # another address of a document whose note the user has deleted
            else:
                self.sync(replace(entries[0], absence=""), order, pending_id=note_id)

    def sync(self, entry: ListedDocument, order: Order, pending_id: str = "") -> None:
        store = self.store
        with self._turns[entry.token]:
            started, earlier = self.client.clock.now(), None
            if card := store.archive.record(entry.token):
                entry = decisions.merged(card.entry, entry)
                with suppress(KbtrayError):  # then it is read afresh
                    earlier = None if order.is_full else store.archive.snapshot(card)
            replies = self.replies(earlier)
            try:
                if card and entry.absence and entry.kind != "docx":
                    return self._mark(entry, entry.absence)
                document = read_document(store.vault, entry, replies, self.names)
                # A placeholder serves for a new item of a tree, but must not replace what was read before.
                if (
                    document.is_unread
                    and replies.failure
                    and (not card.is_unread if card else not entry.folders)
                ):
                    raise replies.failure
            except (NotSharedError, GoneError) as error:
                if card:
                    self._mark(entry, UNSHARED if isinstance(error, NotSharedError) else DELETED)
                if not card or pending_id:
                    raise
                return None
            entry = replace(entry, title=document.title, absence="")
            snapshot = store.archive.keep(entry.token, document.revision, replies.snapshot)
            with store.locked():
                card = self._card_for(entry, document, order, pending_id)
                card.snapshot = snapshot
                store.publish(card, document, checked_at=started, restore=is_named(entry, order))
        self.queue_media(card, order)
        self.queue_links()
        if replies.passing_error:
            raise replies.passing_error
        return None

    def _card_for(
        self, entry: ListedDocument, document: ParsedDocument, order: Order, pending_id: str
    ) -> DocumentRecord:
        vault = self.store.vault
        card = self.store.archive.record(entry.token)
        ids = [card.note_id] if card else []
        ids += [document_id(entry.token), *([link_id(entry.url)] if entry.node else []), pending_id]
        found = (vault.find(note_id) for note_id in ids if note_id)
        twins = list({note.id: note for note in found if note}.values())
        for other in twins[1:]:
            if other.awaits_content:
                twins[0] = fold(vault, twins[0], other)
        card = card or DocumentRecord(entry=entry, note_id=ids[0], collected_at=datetime.now().astimezone())
        if twins:
            card.note_id, card.collected_at = twins[0].id, twins[0].collected_at or card.collected_at
            if twins[0].awaits_content:
                card.home = card.written = ""
        card.entry, card.is_unread = entry, document.is_unread
        card.has_embeds = any(
            block.problem or (block.type in EMBEDS and entry.kind == "docx") for block in document.blocks
        )
        card.media = self.with_gaps_due(card, order)
        if order.is_full or document.revision != card.revision:  # a board keeps its token when it is redrawn
            card.media |= {key: replace(m, is_due=True) for key, m in card.media.items() if m.kind == "board"}
        return card

    def _mark(self, entry: ListedDocument, absence: str) -> None:
        with self.store.locked():
            if card := self.store.archive.record(entry.token):
                card.entry = replace(card.entry, absence=absence)
                self.store.publish(card, self.store.stored_document(card))

    def with_gaps_due(self, card: DocumentRecord, order: Order) -> dict[str, MediaFile]:
        """The user may have added a scope since a download was refused."""
        root = self.store.vault.root
        return {
            key: medium if medium.path and (root / medium.path).exists() else replace(medium, is_due=True)
            for key, medium in card.media.items()
        } if order.is_asked else card.media  # fmt: skip

    def queue_media(self, card: DocumentRecord, order: Order) -> None:
        if card.path and any(medium.is_due for medium in card.media.values()):
            self.context.ledger.add(
                MEDIA.job(card.note_id, MediaWork(order, card.entry.url, card.entry.token))
            )

    def queue_links(self) -> None:
        if self.store.tables.with_old_links():
            # Each document that arrives puts it off, so an index page is not rewritten for each of its links.
            ledger = self.context.ledger
            ledger.add(REPAIR_LINKS.job(), delay=_LINKS_DELAY if ledger.count(DOCUMENT) > 1 else 0)

    def is_still_wanted(self, order: Order) -> bool:
        """Return False if the schedule gave the order, and has been switched off since."""
        return order.is_asked or MIRROR.is_on(self.context.settings)


def sync_document(context: Context, _: str, work: DocumentWork) -> None:
    syncer = context.shared(Syncer)
    if syncer.is_still_wanted(work.order):
        syncer.sync(work.entry, work.order)


def save_link(context: Context, note_id: str, capture: Capture) -> None:
    context.shared(Syncer).save_link(note_id, capture)


def repair_links(context: Context, _: str, __: NoPayload) -> None:
    """Rewrite the notes that link to a document which has arrived or moved."""
    context.shared(Syncer).store.repair_links()


def prune(context: Context, _: str, __: NoPayload) -> None:
    context.shared(Syncer).prune()


def is_named(entry: ListedDocument, order: Order) -> bool:
    """Syncing a document by its own address is a fresh capture, which brings a deleted note back."""
    return order.is_named and parse_link(order.root).token in (entry.token, entry.node)
