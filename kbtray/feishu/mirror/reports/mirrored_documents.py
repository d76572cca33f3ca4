"""The mirrored documents, as export, audit and statistics see them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api.shapes import local_time
from kbtray.feishu.mirror.model import Block, DocumentRecord, digest_of
from kbtray.feishu.mirror.storage.store import MirrorStore
from kbtray.feishu.note_text import find_note
from kbtray.text.folding import fold, one_line
from kbtray.vault.names import slug
from kbtray.vault.note import Note


@dataclass(frozen=True)
class DocumentFilter:
    """A document must fit each kind that is given."""

    spaces: Collection[str] = ()  # names or ids
    folders: Collection[str] = ()  # such as "Handbook/Onboarding", or just "Onboarding"
    tags: Collection[str] = ()

    def fits(self, card: DocumentRecord, note: Note) -> bool:
        entry = card.entry
        space_names = {_name(name) for name in (entry.space, *entry.folders[:1])}
        # A wiki page is the folder of its sub-pages, and belongs with them.
        place = _place([*entry.folders, *([entry.title] if entry.node else [])])
        return (
            (not self.spaces or not space_names.isdisjoint(map(_name, self.spaces)))
            and (
                not self.folders or any(_place(name.strip("/").split("/")) in place for name in self.folders)
            )
            and (
                not self.tags
                or not set(map(fold, note.tags)).isdisjoint(fold(t.lstrip("#")) for t in self.tags)
            )
        )


@dataclass(frozen=True)
class MirroredDocument:
    card: DocumentRecord
    note: Note
    read_blocks: Callable[[], list[Block]]

    @cached_property
    def blocks(self) -> list[Block]:
        """Most of a report's time, and not every report needs them."""
        return self.read_blocks()

    @property
    def modified_at(self) -> datetime | None:
        return local_time(self.card.changed_at) if self.card.changed_at else None

    def days_old(self, now: datetime) -> int | None:
        return max(0, (now - self.modified_at).days) if self.modified_at else None

    def sections(self) -> Iterator[tuple[str, Block]]:
        """Each block, with the headings that it lies under."""
        headings: dict[int, str] = {}
        for block in self.blocks:
            if block.type == "heading" and block.text.strip():
                level = block.attributes["level"]
                headings = {above: text for above, text in headings.items() if above < level}
                headings[level] = one_line(block.text)
            yield " > ".join(headings.values()), block


def select(store: MirrorStore, selection: DocumentFilter) -> Iterator[MirroredDocument]:
    """A document whose note the user has deleted is left out."""
    store.vault.scan()
    if not (cards := store.archive.cards()):
        raise nothing_mirrored()
    count = 0
    for card in cards:
        if (note := find_note(store.vault, card.note_id)) and selection.fits(card, note):
            count += 1
            yield MirroredDocument(card, note, partial(_blocks_of, store, card))
    if not count:
        raise KbtrayError(tr("No mirrored document is in that space or folder, or has that tag."))


def _blocks_of(store: MirrorStore, card: DocumentRecord) -> list[Block]:
    blocks = store.tables.blocks(card.entry.token)
    is_current = digest_of(card.entry.title, blocks) == card.digest  # the tables are only a cache
    return blocks if is_current else store.stored_document(card).blocks


def nothing_mirrored() -> KbtrayError:
    return KbtrayError(tr("Nothing has been mirrored yet. Run: kbtray feishu sync URL"))


def excerpt(text: str, start: int, end: int, margin: int = 40) -> str:
    first, last = max(0, start - margin), min(end, start + 200) + margin
    return "…" * (first > 0) + one_line(text[first:last]) + "…" * (last < len(text))


def _name(name: str) -> str:
    """The same for a title and for the folder that is named after it."""
    return fold(slug(name) or name)


def _place(names: Sequence[str]) -> str:
    return f"/{'/'.join(map(_name, names))}/"
