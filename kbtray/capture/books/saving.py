"""This module writes a book's note, and adds to it later."""

from datetime import datetime, time

from kbtray.capture.books.book import Book
from kbtray.capture.books.merging import Merge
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
    vault, fields = context.vault, _fields_of(context, book)
    if not vault.catalogue.paths_for(book.id):
        vault.catch_up()  # A crash or a sync tool may have left a note that the catalogue lacks.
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
            draft = Draft(book.title, merge.body, {**fields, "tags": list(book.tags), "via": book.via})
            vault.create(book.id, BOOK, draft, _begun_at(book))
        vault.saved_highlights.add_all([*merge.ids, *(_tag_id(book, tag) for tag in book.tags)])
    return merge.added


def is_deleted(vault: Vault, note_id: str) -> bool:
    return vault.knows(note_id) and not vault.find(note_id)


def count_new(vault: Vault, book: Book) -> int:
    """Count the highlights and thoughts that saving a book would add."""
    if note := vault.find(book.id):
        return Merge(book, note.body, vault.saved_highlights.snapshot()).added
    return 0 if vault.knows(book.id) else Merge(book).added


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
        changes = changes_for(now.front, {"tags": tags, "private": fields["private"]})
        if now.is_untouched:
            changes["content_hash"] = content_hash(now.get("title"), body)
        return Edit(changes, body)

    vault.edit(note.path, change)
    return merges[-1]


def _fields_of(context: Context, book: Book) -> dict[str, object]:
    words = "\n\n".join(text for mark in book.marks for text in (mark.text, mark.thought) if text)
    return {
        "author": book.author,
        "keywords": keywords(context.tokenizer, "", escape(words)),
        "private": are_private_words("", book.title, words),
    }


def _begun_at(book: Book) -> datetime | None:
    """Return the day of the first mark, so that an old book does not count as saved this week."""
    day = min((mark.day for mark in book.marks if mark.day), default=None)
    return datetime.combine(day, time()).astimezone() if day else None


def _tag_id(book: Book, tag: str) -> str:
    return origin_id("tag", f"{book.id}:{tag}")
