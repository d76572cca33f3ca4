"""This module defines what the mirror knows about a document. These types are stored, so their fields must stay."""

import hashlib
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import msgspec

DELETED, UNSHARED = "deleted", "unshared"
ALONE = "#alone"  # A root that ends in this is a single wiki page, whose sub-pages are not wanted.


class Run(msgspec.Struct, frozen=True, omit_defaults=True):
    """A Run is a stretch of a block's text that has one style, or one inline item such as a mention."""

    text: str
    kind: str = "text"  # or equation, user, reminder, file, image, unknown
    styles: tuple[str, ...] = ()
    link: str = ""
    value: str = ""  # a user's id, a reminder's deadline in seconds, or a medium's token


class Block(msgspec.Struct, omit_defaults=True):
    """A Block is a paragraph, list item, table cell or the like.

    A document is a list of blocks in reading order. A block's descendants follow it, at greater depth.
    """

    id: str  # in a synced block or an embedded table, "<id of the embedding block>/<own id>"
    type: str
    parent: str = ""
    depth: int = 0
    runs: list[Run] = []
    attributes: dict[str, Any] = {}
    cells: list[list[Run]] = []  # of a row of a sheet or Bitable
    problem: str = ""  # why its content could not be read

    @property
    def text(self) -> str:
        return " | ".join(map(plain, self.cells)) if self.cells else plain(self.runs)

    @property
    def all_runs(self) -> list[Run]:
        return [*self.runs, *(run for cell in self.cells for run in cell)]

    def url_in(self, document_url: str) -> str:
        """Return the address that opens this block in Feishu."""
        anchor = self.id.partition("/")[0]
        return f"{document_url}#{anchor}" if anchor else document_url


class ListedDocument(msgspec.Struct, frozen=True, omit_defaults=True):
    """A ListedDocument is what a listing tells about a document: its kind, its place and when it was changed."""

    token: str
    kind: str
    url: str
    root: str  # the address that was synced
    title: str = ""
    folders: tuple[str, ...] = ()  # empty when its place is not known
    parent: str = ""
    node: str = ""
    space: str = ""
    is_shortcut: bool = False
    modified: int = 0
    owner: str = ""
    absence: str = ""  # DELETED or UNSHARED
    is_incomplete: bool = False  # Feishu has refused its metadata or a part of it, so it stays due.


class MediaFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """A MediaFile is an image, attachment or board in a document, with the state of its download."""

    kind: str
    name: str = ""
    path: str = ""  # in the vault
    problem: str = ""
    is_due: bool = True


class DocumentRecord(msgspec.Struct, kw_only=True):
    """A DocumentRecord holds all that is needed, beside the snapshot, to write a document's note and tables again."""

    entry: ListedDocument
    note_id: str
    collected_at: datetime
    snapshot: str = ""  # the name of the archived replies
    revision: int = 0
    digest: str = ""  # of the title and blocks
    blocks: int = 0
    changed_at: int = 0  # the modification time when the content last changed
    owner: str = ""
    has_embeds: bool = False  # Placeholders count too. Both can change without a new revision.
    is_unread: bool = False  # The content could not be read, so the note holds only a placeholder.
    keywords: list[str] = []
    media: dict[str, MediaFile] = {}
    home: str = ""  # This is the path that the document's place in Feishu gives its note.
    path: str = ""  # where it was last written, which differs if the user has moved it
    written: str = ""  # the digest that the note was last given
    addresses: dict[str, str] = {}  # the Markdown that was written for each medium and document link


def plain(runs: Iterable[Run]) -> str:
    return "".join(run.text for run in runs)


def digest_of(title: str, blocks: Iterable[Block]) -> str:
    content = [(b.id, b.type, b.depth, b.runs, b.attributes, b.cells, bool(b.problem)) for b in blocks]
    return hashlib.sha256(msgspec.json.encode([title, content], order="sorted")).hexdigest()[:16]
