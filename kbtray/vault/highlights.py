"""This module changes the highlights in a note's file. No other byte of the file changes.

A highlight's number is its index in `text.highlights.highlights_in(note.body)`.
"""

from collections.abc import Callable

from kbtray.text.highlighting import with_comment, with_highlight, with_highlights, without_highlight
from kbtray.text.highlights import Highlight
from kbtray.vault.note import Edit, Note
from kbtray.vault.store import Vault


def add_highlight(vault: Vault, path: str, passage: str, comment: str = "", *, before: str = "") -> Note:
    """Highlight a passage, which is given as it reads: without markup, and with a formula as its `$tex$`.

    `before` is the text that is shown just ahead of it, and chooses among repeats. A passage that is not in the note
    raises `PassageNotFoundError`.
    """
    return _change(vault, path, lambda body: with_highlight(body, passage, comment, before))


def keep_highlight(vault: Vault, path: str, highlight: Highlight) -> Note:
    """Add a highlight that was made elsewhere. It is quoted if the note lacks its passage, and replaces no comment."""
    return _change(vault, path, lambda body: with_highlights(body, [highlight]))


def remove_highlight(vault: Vault, path: str, number: int) -> Note:
    return _change(vault, path, lambda body: without_highlight(body, number))


def set_comment(vault: Vault, path: str, number: int, comment: str) -> Note:
    """Replace a highlight's comment. An empty comment removes it."""
    return _change(vault, path, lambda body: with_comment(body, number, comment))


def _change(vault: Vault, path: str, changed: Callable[[str], str]) -> Note:
    return vault.edit(path, lambda note: Edit(written_body=changed(note.written_body)))
