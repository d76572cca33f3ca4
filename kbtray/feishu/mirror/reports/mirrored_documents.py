"""This module selects the mirrored documents that an export, an audit or the statistics work on."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api.shapes import local_time
from kbtray.feishu.mirror.model import Block, DocumentRecord, digest_of
from kbtray.feishu.mirror.storage.store import MirrorStore
from kbtray.text.folding import fold, one_line
from kbtray.vault.names import slug
from kbtray.vault.note import Note


@dataclass(frozen=True)
class DocumentFilter:
    """A DocumentFilter narrows a report. A document must fit one value of each field that is not empty."""

    spaces: Collection[str] = ()  # names or ids
    folders: Collection[str] = ()  # such as "Handbook/Onboarding", or just "Onboarding"
    tags: Collection[str] = ()

    def fits(self, record: DocumentRecord, note: Note) -> bool:
        entry = record.entry
        space_names = {_name(name) for name in (entry.space, *entry.folders[:1])}
        # A wiki page is the folder of its sub-pages, and belongs with them.
        place = _place([*entry.folders, *([entry.title] if entry.node else [])])
        in_space = not self.spaces or not space_names.isdisjoint(map(_name, self.spaces))
        in_folder = any(_place(name.strip("/").split("/")) in place for name in self.folders)
        has_tag = not set(map(fold, note.tags)).isdisjoint(fold(tag.lstrip("#")) for tag in self.tags)
        return in_space and (in_folder or not self.folders) and (has_tag or not self.tags)


@dataclass(frozen=True)
class MirroredDocument:
    """A MirroredDocument joins what the mirror has recorded about a document to its note and its blocks."""

    record: DocumentRecord
    note: Note
    read_blocks: Callable[[], list[Block]]

    @cached_property
    def blocks(self) -> list[Block]:
        """Read the blocks on first use. That takes most of a report's time, and not every report needs them."""
        return self.read_blocks()

    @property
    def modified_at(self) -> datetime | None:
        return local_time(self.record.changed_at) if self.record.changed_at else None

    def days_old(self, now: datetime) -> int | None:
        return max(0, (now - self.modified_at).days) if self.modified_at else None

    def sections(self) -> Iterator[tuple[str, Block]]:
        """Yield each block with the headings that it lies under, as in "Setup > Linux"."""
        headings: dict[int, str] = {}
        for block in self.blocks:
            if block.type == "heading" and block.text.strip():
                level = block.attributes["level"]
                headings = {above: text for above, text in headings.items() if above < level}
                headings[level] = one_line(block.text)
            yield " > ".join(headings.values()), block


def select(store: MirrorStore, selection: DocumentFilter) -> Iterator[MirroredDocument]:
    """Yield the documents that fit, except those whose notes the user has deleted. Raise KbtrayError if none does."""
    store.vault.scan()
    if not (records := store.archive.records()):
        raise nothing_mirrored()
    count = 0
    for record in records:
        if (note := store.vault.find(record.note_id)) and selection.fits(record, note):
            count += 1
            yield MirroredDocument(record, note, partial(_blocks_of, store, record))
    if not count:
        raise KbtrayError(tr("No mirrored document is in that space or folder, or has that tag."))


def _blocks_of(store: MirrorStore, record: DocumentRecord) -> list[Block]:
    blocks = store.tables.blocks(record.entry.token)
    is_current = digest_of(record.entry.title, blocks) == record.digest  # The tables are only a cache.
    return blocks if is_current else store.stored_document(record).blocks


def nothing_mirrored() -> KbtrayError:
    return KbtrayError(tr("Nothing has been mirrored yet. Run: kbtray feishu sync URL"))


def excerpt(text: str, start: int, end: int, margin: int = 40) -> str:
    """Return a stretch of a text with a margin around it, on one line, with "…" where it was cut."""
    first, last = max(0, start - margin), min(end, start + 200) + margin
    opening, closing = "…" if first > 0 else "", "…" if last < len(text) else ""
    return opening + one_line(text[first:last]) + closing


def _name(name: str) -> str:
    """Reduce a name so that a title and the folder that is named after it compare equal."""
    return fold(slug(name) or name)


def _place(names: Sequence[str]) -> str:
    return f"/{'/'.join(map(_name, names))}/"
