"""This module tells when a highlight was made, which for an imported one is not when its note was changed."""

from datetime import date

from kbtray.capture.books.arrivals import highlight_id
from kbtray.capture.books.ordering import paragraphs_of
from kbtray.capture.books.passages import wording
from kbtray.text.highlights import Highlight
from kbtray.vault.note import Note
from kbtray.vault.store import Vault


def dated_between(note: Note, first: date, last: date) -> list[Highlight]:
    """Return the highlights of a book whose labels have a day in this time."""
    passages = [each.passage for each in paragraphs_of(note.body) if each.passage]
    wanted = {wording(each.text) for each in passages if each.day and first <= each.day <= last}
    return [each for each in note.highlights if wording(each.text) in wanted] if wanted else []


def made_here(vault: Vault, note: Note) -> list[Highlight]:
    """Return the highlights of an article that did not come with an import."""
    is_logged = vault.saved_highlights.snapshot()
    return [each for each in note.highlights if not is_logged(highlight_id(note.id, each.text))]
