"""This module keeps one vault's archive, tables and mirrored notes in step."""

from collections.abc import Iterator
from contextlib import contextmanager

from kbtray.capture.pages.images import with_local_images
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.feishu.mirror.model import DocumentRecord
from kbtray.feishu.mirror.render.link_targets import LinkTargets
from kbtray.feishu.mirror.render.markdown import render
from kbtray.feishu.mirror.render.names import Names
from kbtray.feishu.mirror.render.reading import ParsedDocument, read_document
from kbtray.feishu.mirror.render.replies import Replies
from kbtray.feishu.mirror.storage import notes
from kbtray.feishu.mirror.storage.archive import Archive, damaged
from kbtray.feishu.mirror.storage.tables import MirrorDatabase
from kbtray.storage.atomic import storage_errors
from kbtray.storage.locks import Lock
from kbtray.text.keywords import keywords


class MirrorStore:
    """A MirrorStore writes each document to its note, the archive and the tables. It never calls Feishu."""

    def __init__(self, context: Context) -> None:
        self.vault = context.vault
        folder = context.folders.data / "mirror" / self.vault.cache_folder.name
        self.archive = Archive(folder / "raw")
        self.tables = MirrorDatabase(folder / "documents.sqlite", context.events)
        self._tokenizer = context.tokenizer
        self._lock = Lock(context.folders.data / "mirror.lock")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Lock the mirror. Hold this from reading a record to publishing it, but never during a call to Feishu."""
        with storage_errors(self.vault.root), self._lock:
            yield

    def stored_document(self, record: DocumentRecord) -> ParsedDocument:
        """Parse a document again from its archived replies."""
        return read_document(self.vault, record.entry, Replies(self.archive.snapshot(record)), Names())

    def body_of(self, record: DocumentRecord, document: ParsedDocument) -> tuple[str, LinkTargets]:
        """Return the Markdown of a document's note, and where its links lead."""
        targets = LinkTargets(record.entry.url, record.path, record.media, self.tables.path_of)
        body = render(document.blocks, targets)
        if record.entry.kind == "file":
            body = with_local_images(self.vault, body, record.path)
        return body, targets

    def publish(
        self, record: DocumentRecord, parsed: ParsedDocument, *, checked_at: float = 0, restore: bool = False
    ) -> None:
        """Write the note, then the record, then the tables. After a crash the job repeats them all.

        A deleted note stays deleted, unless `restore`, which also writes the blocks afresh.
        """
        vault, home = self.vault, notes.home_of(self.vault, record.entry)
        if (digest := parsed.digest) != record.digest:
            text = "\n".join(block.text for block in parsed.blocks if block.type != "page")
            record.keywords = keywords(self._tokenizer, record.entry.title, text)
            if record.entry.modified > record.changed_at:
                record.changed_at = record.entry.modified
            elif record.digest and parsed.revision != record.revision:  # The listing's time is lagging.
                record.changed_at = int(checked_at)
        record.changed_at = record.changed_at or record.entry.modified
        record.digest, record.blocks, record.revision = digest, len(parsed.blocks), parsed.revision
        record.owner = parsed.owner

        note = vault.find(record.note_id)
        if not note and (vault.root / home).exists():
            vault.scan([home])  # It may have been written just before a crash, or by another computer.
            note = vault.find(record.note_id)
        if note:
            note = notes.follow_tree(vault, note, record.home, home)
        is_created = not note and (restore or not vault.knows(record.note_id))
        record.path = note.path if note else (home if is_created else "")
        # A note that could not be moved keeps its old home, or it would seem that the user had moved it.
        record.home = record.home if note and note.path == record.home else home
        body, targets = self.body_of(record, parsed)
        if note:
            notes.update_note(vault, note, record, body, targets.written)
        elif is_created:
            notes.create_note(vault, record, body)
        if record.path:
            record.written, record.addresses, record.media = digest, targets.written, targets.media
        self.archive.put(record)
        are_stored = not restore and self.tables.digest(record.entry.token) == digest
        blocks = None if are_stored else parsed.blocks
        self.tables.store(record, blocks, targets.linked_tokens, checked_at)

    def republish(self, token: str, *, restore: bool = False) -> None:
        """Publish a document again from the archive."""
        with self.locked():
            if record := self.archive.record(token):
                self.publish(record, self.stored_document(record), restore=restore)

    def repair_links(self) -> None:
        """Rewrite the notes that link to a document which has arrived or moved. One failure does not stop the rest."""
        failures = []
        for token in self.tables.with_old_links():
            try:
                self.republish(token)
            except KbtrayError as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def replay(self) -> Iterator[tuple[str, str]]:
        """Rebuild every note and table from the archive. Yield each document's name, with the cause if it failed."""
        self.vault.scan()
        records = self.archive.records()
        self.tables.expect(records)
        for record in records:
            try:
                self.republish(record.entry.token, restore=True)
            except KbtrayError as error:
                yield record.entry.title, str(error)
            else:
                yield record.entry.title, ""
        yield from ((str(file), str(damaged())) for file in self.archive.damaged_records())
        self.repair_links()
