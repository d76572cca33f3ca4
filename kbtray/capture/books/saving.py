"""This module writes a book's note, and adds to it later."""

from datetime import datetime, time

from kbtray.capture.books.book import Book
from kbtray.capture.books.merging import Merge
from kbtray.capture.books.ordering import paragraphs_of
from kbtray.context import Context
from kbtray.privacy import are_private_words
from kbtray.text.keywords import keywords
from kbtray.text.markdown import escape
from kbtray.vault.fields import BOOK, changes_for
from kbtray.vault.identity import origin_id
from kbtray.vault.note import Draft, Edit, Note, content_hash
from kbtray.vault.store import Vault


def save_imported(context: Context, _: str, book: Book) -> None:
    """Save a book from an export. This is the handler of `BOOK` jobs."""
    save_book(context, book)


def save_book(context: Context, book: Book) -> int:
    """Give a book's note what is new, and return how many highlights and thoughts that was.

    The ids are logged only once the note is on disk, so a crash between the two loses nothing.
    """
    vault = context.vault
    if not vault.catalogue.paths_for(book.id):
        vault.catch_up()  # A crash or a sync tool may have left a note that the catalogue lacks.
    preview = merged(vault, book)
    fields = _fields_of(context, book, preview.body) if preview.added else {}  # It is too slow for the lock.
    with vault.locked():
        if note := vault.find(book.id):
            merge = _add_to(vault, note, book, fields)
            vault.saved_ids.add(book.id)
        elif vault.knows(book.id):
            return 0
        else:
            merge = Merge(book)
            if not merge.added:
                return 0
            draft = Draft(
                book.title,
                merge.body,
                {**fields, "author": book.author, "tags": list(book.tags), "via": book.via},
            )
            vault.create(book.id, BOOK, draft, _begun_at(book))
        vault.saved_highlights.add_all([*merge.ids, *(_tag_id(book, tag) for tag in book.tags)])
    return merge.added


def is_deleted(vault: Vault, note_id: str) -> bool:
    return vault.knows(note_id) and not vault.find(note_id)


def merged(vault: Vault, book: Book) -> Merge:
    """Return what saving a book would make of its note, unless that was deleted. Nothing is written."""
    note = vault.find(book.id)
    return Merge(book, note.body, vault.saved_highlights.snapshot()) if note else Merge(book)


def _add_to(vault: Vault, note: Note, book: Book, fields: dict[str, object]) -> Merge:
    is_logged, merges = vault.saved_highlights.snapshot(), []
    tags = [tag for tag in book.tags if not is_logged(_tag_id(book, tag))]

    def change(now: Note) -> Edit:
        merges.append(merge := Merge(book, now.body, is_logged))
        if not merge.added:
            return Edit({} if now.front.is_broken else changes_for(now.front, {"tags": tags}))
        body = merge.body
        if now.front.is_broken:
            return Edit(body=body)
        changes = changes_for(now.front, {**fields, "tags": tags})
        if now.is_untouched:
            changes["content_hash"] = content_hash(now.get("title"), body)
        return Edit(changes, body)

    vault.edit(note.path, change)
    return merges[-1]


def _fields_of(context: Context, book: Book, body: str) -> dict[str, object]:
    """Return the front matter that follows from the passages' words. Their labels would pass for keywords."""
    passages = [each.passage for each in paragraphs_of(body) if each.passage]
    words = "\n\n".join(text for each in passages for text in (each.text, each.comment) if text)
    return {
        "keywords": keywords(context.tokenizer, "", escape(words)),
        "private": are_private_words("", book.title, words),
    }


def _begun_at(book: Book) -> datetime | None:
    """Return the day of the first mark, so that an old book does not count as saved this week."""
    day = min((mark.day for mark in book.marks if mark.day), default=None)
    return datetime.combine(day, time()).astimezone() if day else None


def _tag_id(book: Book, tag: str) -> str:
    return origin_id("tag", f"{book.id}:{tag}")
