"""This module has what the inbox and the mirror both need to write links into a note and to read them back."""

import posixpath
from urllib.parse import unquote

from kbtray.text.escaping import escape_text
from kbtray.text.folding import one_line


def label(text: str) -> str:
    """Return the text as it can stand between a link's square brackets."""
    return escape_text(one_line(text), in_brackets=True)


def linked_path(note_path: str, target: str) -> str:
    """Return the path in the vault that a relative link in this note leads to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(note_path), unquote(target)))
