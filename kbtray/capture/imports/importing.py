"""This module puts a whole export into the ledger. Jobs then make its notes, and others fetch their pages."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from kbtray.capture import intake
from kbtray.capture.books.book import Book
from kbtray.capture.books.job_kinds import BOOK
from kbtray.capture.books.merging import Merge
from kbtray.capture.books.saving import is_deleted, merged
from kbtray.capture.captures import Capture
from kbtray.capture.clippings import find_clipping
from kbtray.capture.files.file_notes import name_of, read_file
from kbtray.capture.imports.entries import Skipped, StoredArticle
from kbtray.capture.imports.formats import read_export
from kbtray.capture.imports.stored_articles import hold_export
from kbtray.capture.job_kinds import batch_job
from kbtray.context import Context
from kbtray.core.i18n import tr
from kbtray.vault.fields import merge_remarks, merge_tags
from kbtray.vault.identity import origin_id


@dataclass
class Export:
    """An Export is what a file holds, sorted by kind."""

    data: bytes
    links: dict[str, Capture] = field(default_factory=dict)  # and texts, each once by its note's id
    articles: dict[str, StoredArticle] = field(default_factory=dict)  # for those links that have one
    books: list[Book] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    repeated: int = 0  # entries that were merged into an earlier one for the same link


@dataclass(frozen=True)
class ImportSummary:
    """An ImportSummary counts what became of an export's links, and says what became of the rest."""

    export: Export
    added: int
    known: int  # saved before, or saved and then deleted
    lines: list[str]  # about its books and stored articles


def read_entries(path: Path) -> Export:
    export = Export(read_file(path))
    for entry in read_export(export.data, name_of(path)):
        if isinstance(entry, Skipped):
            export.skipped.append(entry)
        elif isinstance(entry, Book):
            export.books.append(entry)
        elif isinstance(entry, StoredArticle):
            export.articles.setdefault(_add_link(export, entry.link), entry)
        else:
            _add_link(export, entry)
    return export


def _add_link(export: Export, link: Capture) -> str:
    if first := export.links.get(note_id := intake.id_of(link)):
        tags, remark = merge_tags(first.tags, link.tags), merge_remarks(first.remark, link.remark)
        link = msgspec.structs.replace(first, tags=tuple(tags), remark=remark)
        export.repeated += 1
    export.links[note_id] = link
    return note_id


def import_file(context: Context, path: Path) -> ImportSummary:
    return queue_export(context, read_entries(path))


def queue_export(context: Context, export: Export) -> ImportSummary:
    """Queue an export's entries. If the same links are still queued, all of them count as known."""
    vault, links = context.vault, export.links
    key = f"import:{origin_id('import', ' '.join(links))}"
    if links and context.ledger.has(key):
        known = len(links)
    else:
        vault.catch_up()  # With no tray running, only a scan can tell what has been saved.
        known = sum(vault.knows(note_id) or bool(find_clipping(vault, note_id)) for note_id in links)
    lines = _queue_books(context, export.books) if export.books else []
    if articles := export.articles.values():
        hold_export(context, f"import:{origin_id('import', export.data)}", export.data)
        stored, marks = (
            sum(bool(each.read_html) for each in articles),
            sum(len(a.highlights) for a in articles),
        )
        lines.append(
            tr("The export holds {stored} articles and {marks} highlights.", stored=stored, marks=marks)
        )
    # The job of the stored articles saves their links too, so that none of those pages is fetched first.
    if bare := {note_id: link for note_id, link in links.items() if note_id not in export.articles}:
        context.ledger.add(batch_job(key, bare))
    return ImportSummary(export, len(links) - known, known, lines)


def _queue_books(context: Context, books: list[Book]) -> list[str]:
    kept = [book for book in books if not is_deleted(context.vault, book.id)]
    added = sum(merged(context.vault, book).added for book in kept)
    known = max(sum(Merge(book).added for book in books) - added, 0)
    context.ledger.add(*(BOOK.job(f"book:{origin_id('book', msgspec.json.encode(b))}", b) for b in kept))
    counts = {"books": len(books), "added": added, "known": known}
    lines = [tr("Books: {books}. Highlights and thoughts added {added}, already saved {known}.", **counts)]
    if deleted := len(books) - len(kept):
        lines.append(tr("Books left out because you deleted their notes: {count}.", count=deleted))
    return lines
