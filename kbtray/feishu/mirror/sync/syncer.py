"""This module brings one document up to date. It runs in the engine, so all its jobs share one rate limiter."""

import threading
from collections import defaultdict
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from kbtray.context import Context
from kbtray.core.errors import KbtrayError, Postponed
from kbtray.core.superseding import is_still_wanted
from kbtray.feishu.api.client import Client, client_of
from kbtray.feishu.api.refusals import GoneError, NotSharedError, TooLargeError
from kbtray.feishu.mirror.feature import MIRROR
from kbtray.feishu.mirror.job_kinds import DOCUMENT, MEDIA, REPAIR_LINKS, DocumentWork, MediaWork, Order
from kbtray.feishu.mirror.links import document_id, parse_link
from kbtray.feishu.mirror.model import DELETED, UNSHARED, DocumentRecord, ListedDocument, MediaFile
from kbtray.feishu.mirror.render.failures import doubt_of, more_pressing
from kbtray.feishu.mirror.render.names import Names
from kbtray.feishu.mirror.render.parsing import EMBEDS
from kbtray.feishu.mirror.render.reading import ParsedDocument, read_document
from kbtray.feishu.mirror.render.replies import Replies, Snapshot
from kbtray.feishu.mirror.settings import MirrorSettings
from kbtray.feishu.mirror.storage.store import MirrorStore
from kbtray.feishu.mirror.sync import decisions, only_copy
from kbtray.jobs.kinds import NoPayload
from kbtray.vault.identity import link_id
from kbtray.vault.note import Note
from kbtray.vault.twins import fold

_LINKS_DELAY = 3  # seconds
_EMBEDS_BY_KIND = {"docx": EMBEDS, "sheet": ("bitable",)}  # the blocks whose content lies in another file


class Syncer:
    """The Syncer reads documents from Feishu and writes their notes. The mirror's jobs share one in each process."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.client = client_of(context).for_documents()
        self.names = Names()
        self._stores: dict[object, MirrorStore] = {}
        self._document_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    @property
    def store(self) -> MirrorStore:
        vault = self.context.vault
        return self._stores.get(vault) or self._stores.setdefault(vault, MirrorStore(self.context))

    def client_for(self, order: Order | None) -> Client:
        return client_of(self.context) if order and order.is_as_app else self.client

    def replies(self, order: Order | None = None, record: DocumentRecord | None = None) -> Replies:
        """Start a reading. The record's snapshot stands in for what is refused, and for what has not changed."""
        snapshot, is_full = self._snapshot_of(record), bool(order and order.is_full)
        return Replies(snapshot, self.client_for(order), self._stop_if_unwanted, is_full=is_full)

    def _stop_if_unwanted(self) -> None:
        self.context.give_way()
        if not is_still_wanted.get()():  # The window that asked for a count has been closed.
            raise Postponed

    def _snapshot_of(self, record: DocumentRecord | None) -> Snapshot:
        with suppress(KbtrayError):  # If the snapshot is damaged, everything is read afresh.
            return self.store.archive.snapshot(record) if record else {}
        return {}

    def prune(self) -> None:
        self.store.archive.prune(self.context.settings.table(MirrorSettings).keep_raw_days)

    def sync(self, entry: ListedDocument, order: Order, pending_id: str = "") -> None:
        """Read a document and publish it, or mark its note if it is out of reach.

        `pending_id` names the note that was written when the document's link was captured.
        """
        store = self.store
        with self._document_locks[entry.token]:
            started = self.client.clock.now()
            if record := store.archive.record(entry.token):
                entry = decisions.merged(record.entry, entry)
                if entry.absence and entry.kind != "docx":
                    self._mark_absent(entry, entry.absence)
                    return
            try:
                document, snapshot, failure = self._read(entry, record, order)
            except KbtrayError as error:
                if doubt := doubt_of(error, has_copy=bool(record)):
                    raise doubt from None
                is_absent = isinstance(error, NotSharedError | GoneError) and not isinstance(
                    error, TooLargeError
                )
                if record and is_absent and not order.is_as_app:
                    self._mark_absent(entry, UNSHARED if isinstance(error, NotSharedError) else DELETED)
                    if not pending_id:
                        return
                raise
            media = {} if record else self._media_of_only_copy(entry, document, order)
            is_incomplete = entry.is_incomplete or bool(failure)
            entry = replace(entry, title=document.title, absence="", is_incomplete=is_incomplete)
            name = store.archive.keep(entry.token, document.revision, snapshot)
            with store.locked():
                record = self._record_for(entry, document, order, pending_id)
                record.snapshot, record.media = name, record.media | media
                store.publish(record, document, checked_at=started, restore=is_named(entry, order))
        self.queue_media(record, order)
        self.queue_link_repair()
        if failure:
            raise failure

    def _read(
        self, entry: ListedDocument, record: DocumentRecord | None, order: Order
    ) -> tuple[ParsedDocument, Snapshot, KbtrayError | None]:
        """Return a document, its replies, and the failure to report once it has been published.

        If publishing would lose something that the note has, raise the cause instead.
        """
        replies = self.replies(order, record)
        # What the app may not learn about a name must not be remembered for the user.
        document = read_document(self.store.vault, entry, replies, Names() if order.is_as_app else self.names)
        failure, note = replies.failure, self._complete_note(entry, record)
        if document.refusal:
            # A placeholder will do for a new item of a tree, but must not replace what was read before.
            if not (record.is_unread if record else entry.folders and not note):
                raise document.refusal
            failure = more_pressing(failure, doubt_of(document.refusal, has_copy=False))
        elif replies.refusal and note and not self._snapshot_of(record):
            is_at_risk = note.is_untouched and only_copy.would_lose_a_part(note, document)
            if failure or is_at_risk:
                raise _as_failure(failure or replies.refusal)
        return document, replies.snapshot, failure

    def _media_of_only_copy(
        self, entry: ListedDocument, document: ParsedDocument, order: Order
    ) -> dict[str, MediaFile]:
        """Return the media of a document that has a note but no record, fetched so that the note keeps its own."""
        if not (note := self._complete_note(entry, None)):
            return {}
        try:
            return only_copy.fetch_media_first(self.store, self.client_for(order), note, entry, document)
        except KbtrayError as error:
            raise _as_failure(error) from None

    def _complete_note(self, entry: ListedDocument, record: DocumentRecord | None) -> Note | None:
        return next((note for note in self._notes_of(entry, record) if not note.awaits_content), None)

    def _notes_of(
        self, entry: ListedDocument, record: DocumentRecord | None, pending_id: str = ""
    ) -> list[Note]:
        """Return the notes that the document's several addresses have made, its own first."""
        ids = [record.note_id] if record else []
        ids += [document_id(entry.token), *([link_id(entry.url)] if entry.node else []), pending_id]
        found = (self.store.vault.find(note_id) for note_id in ids if note_id)
        return list({note.id: note for note in found if note}.values())

    def _record_for(
        self, entry: ListedDocument, document: ParsedDocument, order: Order, pending_id: str
    ) -> DocumentRecord:
        """Return the document's record, updated for this reading.

        Links to its several addresses may each have made a pending note. Those are folded into the first note.
        """
        vault = self.store.vault
        record = self.store.archive.record(entry.token)
        twins = self._notes_of(entry, record, pending_id)
        for other in twins[1:]:
            if other.awaits_content:
                twins[0] = fold(vault, twins[0], other)
        if not record:
            now = datetime.now().astimezone()
            record = DocumentRecord(entry=entry, note_id=document_id(entry.token), collected_at=now)
        if twins:
            record.note_id, record.collected_at = twins[0].id, twins[0].collected_at or record.collected_at
            if twins[0].awaits_content:
                record.home = record.written = ""
        record.entry, record.is_unread = entry, bool(document.refusal)
        embeds = _EMBEDS_BY_KIND.get(entry.kind, ())
        record.has_embeds = any(block.problem or block.type in embeds for block in document.blocks)
        record.media = self.media_with_retries(record, order)
        if order.is_full or document.revision != record.revision:  # A redrawn board keeps its token.
            record.media |= {k: replace(m, is_due=True) for k, m in record.media.items() if m.kind == "board"}
        return record

    def _mark_absent(self, entry: ListedDocument, absence: str) -> None:
        with self.store.locked():
            if record := self.store.archive.record(entry.token):
                record.entry = replace(record.entry, absence=absence)
                self.store.publish(record, self.store.stored_document(record))

    def media_with_retries(self, record: DocumentRecord, order: Order) -> dict[str, MediaFile]:
        """Return the record's media. If the user asked for the sync, those without a file are due again.

        The user may have added a permission since a download was refused.
        """
        if not order.is_asked:
            return record.media
        root = self.store.vault.root
        return {
            key: medium if medium.path and (root / medium.path).exists() else replace(medium, is_due=True)
            for key, medium in record.media.items()
        }

    def queue_media(self, record: DocumentRecord, order: Order) -> None:
        if record.path and any(medium.is_due for medium in record.media.values()):
            work = MediaWork(order, record.entry.url, record.entry.token)
            self.context.ledger.add(MEDIA.job(record.note_id, work))

    def queue_link_repair(self) -> None:
        """Queue the repair of links if any need it.

        Each document that arrives postpones the job, so that an index page is not rewritten once for each of its
        links.
        """
        if self.store.tables.with_old_links():
            ledger = self.context.ledger
            ledger.add(REPAIR_LINKS.job(), delay=_LINKS_DELAY if ledger.count(DOCUMENT) > 1 else 0)

    def is_still_wanted(self, order: Order) -> bool:
        """Return False if the schedule gave the order, and has been switched off since."""
        return order.is_asked or MIRROR.is_on(self.context.settings)


def _as_failure(error: KbtrayError) -> KbtrayError:
    """Return the refusal of a part as an error that cannot be taken to mean that the whole document is gone."""
    return doubt_of(error, has_copy=True) or KbtrayError(str(error))


def sync_document(context: Context, _: str, work: DocumentWork) -> None:
    syncer = context.shared(Syncer)
    if syncer.is_still_wanted(work.order):
        syncer.sync(work.entry, work.order)


def repair_links(context: Context, _: str, __: NoPayload) -> None:
    """Rewrite the notes that link to a document which has arrived or moved."""
    context.shared(Syncer).store.repair_links()


def prune(context: Context, _: str, __: NoPayload) -> None:
    context.shared(Syncer).prune()


def is_named(entry: ListedDocument, order: Order) -> bool:
    """Say whether the user gave this document's own address, which brings back its note if that was deleted."""
    return order.is_named and parse_link(order.root).token in (entry.token, entry.node)
