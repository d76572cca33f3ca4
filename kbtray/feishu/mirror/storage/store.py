"""One vault's mirror: its archive, its tables and its notes, kept in step."""

from collections.abc import Iterator
from contextlib import contextmanager

from kbtray.capture.pages.images import with_local_images
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.feishu.mirror.model import DocumentRecord
from kbtray.feishu.mirror.render.link_targets import LinkTargets
from kbtray.feishu.mirror.render.markdown import render
from kbtray.feishu.mirror.render.reading import ParsedDocument, read_document
from kbtray.feishu.mirror.render.replies import Names, Replies
from kbtray.feishu.mirror.storage import notes
from kbtray.feishu.mirror.storage.archive import Archive, damaged
from kbtray.feishu.mirror.storage.tables import MirrorDatabase
from kbtray.storage.atomic import storage_errors
from kbtray.storage.locks import Lock
from kbtray.text.keywords import keywords


class MirrorStore:
    def __init__(self, context: Context) -> None:
        self.vault = context.vault
        folder = context.folders.data / "mirror" / self.vault.cache_folder.name
        self.archive = Archive(folder / "raw")
        self.tables = MirrorDatabase(folder / "documents.sqlite", context.events)
        self._tokenizer = context.tokenizer
        self._lock = Lock(context.folders.data / "mirror.lock")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held from reading a card to publishing it, and never while Feishu is asked."""
        with storage_errors(self.vault.root), self._lock:
            yield

    def stored_document(self, card: DocumentRecord) -> ParsedDocument:
        return read_document(self.vault, card.entry, Replies(self.archive.snapshot(card)), Names())

    def body_of(self, card: DocumentRecord, document: ParsedDocument) -> tuple[str, LinkTargets]:
        addresses = LinkTargets(card.entry.url, card.path, card.media, self.tables.path_of)
        body = render(document.blocks, addresses)
        if card.entry.kind == "file":
            body = with_local_images(self.vault, body, card.path)
        return body, addresses

    def publish(
        self, card: DocumentRecord, document: ParsedDocument, *, checked_at: float = 0, restore: bool = False
    ) -> None:
        """Write the note, then the card, then the tables. After a crash the job repeats them all.

        A deleted note stays deleted, unless `restore`, which also writes the blocks afresh.
        """
        vault, home = self.vault, notes.home_of(self.vault, card.entry)
        if (digest := document.digest) != card.digest:
            text = "\n".join(block.text for block in document.blocks if block.type != "page")
            card.keywords = keywords(self._tokenizer, card.entry.title, text)
            if card.entry.modified > card.changed_at:
                card.changed_at = card.entry.modified
            elif card.digest and document.revision != card.revision:  # the listing's time is lagging
                card.changed_at = int(checked_at)
        card.changed_at = card.changed_at or card.entry.modified
        card.digest, card.blocks, card.revision = digest, len(document.blocks), document.revision
        card.owner = document.owner

        note = vault.find(card.note_id)
        if not note and (vault.root / home).exists():
            vault.scan([home])  # written just before a crash, or by another computer
            note = vault.find(card.note_id)
        if note:
            note = notes.follow_tree(vault, note, card.home, home)
        is_created = not note and (restore or not vault.knows(card.note_id))
        card.path = note.path if note else home if is_created else ""
        card.home = card.home if note and note.path == card.home else home
        body, addresses = self.body_of(card, document)
        if note:
            notes.update_note(vault, note, card, body, addresses.written)
        elif is_created:
            notes.create_note(vault, card, body)
        if card.path:
            card.written, card.addresses, card.media = digest, addresses.written, addresses.media
        self.archive.put(card)
        are_stored = not restore and self.tables.digest(card.entry.token) == digest
        self.tables.store(card, None if are_stored else document.blocks, addresses.linked_tokens, checked_at)

    def republish(self, token: str, *, restore: bool = False) -> None:
        with self.locked():
            if card := self.archive.record(token):
                self.publish(card, self.stored_document(card), restore=restore)

    def repair_links(self) -> None:
        """A document that has arrived or moved changes the notes that link to it."""
        failures = []
        for token in self.tables.with_old_links():
            try:
                self.republish(token)
            except KbtrayError as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def replay(self) -> Iterator[tuple[str, str]]:
        """Rebuild every note and table from the archive. Gives each document's name, with the cause if it failed."""
        self.vault.scan()
        cards = self.archive.records()
        self.tables.expect(cards)
        for card in cards:
            try:
                self.republish(card.entry.token, restore=True)
            except KbtrayError as error:
                yield card.entry.title, str(error)
            else:
                yield card.entry.title, ""
        yield from ((str(file), str(damaged())) for file in self.archive.damaged_cards())
        self.repair_links()
