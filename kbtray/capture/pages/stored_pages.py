"""This module keeps each fetched page for a while, so that it can be extracted again after it has left the web.

The pages are compressed, and lie in the data folder rather than in the vault. Each is named by its note's id.
A page from the user's browser is also held here until its text is in its note, since it cannot be fetched.
"""

import gzip
import json
import time
import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kbtray.context import Context
from kbtray.core.errors import StorageError
from kbtray.jobs.state import StateKey
from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.vault.identity import random_id
from kbtray.vault.note import FROM_BROWSER, Note, content_hash

MOST_TRIES = 3  # for a held page
_DAY = 86_400
_HELD = ".held.gz"
_TRIED = "+"
_PRUNED = StateKey("pages_pruned", tuple[int, int], (0, 0))  # the day, and the setting on that day


@dataclass(frozen=True)
class StoredPage:
    """A StoredPage is a download as it arrived, with what was learnt about its privacy on the way."""

    url: str  # after redirects
    content_type: str
    body: bytes
    is_private: bool = False
    may_reach_private: bool = False  # The user named this private server, so its images may be private too.
    is_drawn: bool = False  # The user's own browser has read it.

    @property
    def fields(self) -> dict[str, object]:
        """Return the front matter that records how a note's text was had."""
        return {"private": self.is_private, "text_from": FROM_BROWSER if self.is_drawn else None}


def keep_page(context: Context, note_id: str, page: StoredPage) -> None:
    """Store a note's page. A full disk is no error here, since the note itself has been saved."""
    with suppress(StorageError):
        if context.settings.capture.keep_pages_days:
            _write_page(_file(context, note_id), page)
        prune_if_due(context)


def hold_drawn_page(context: Context, note_id: str, page: StoredPage) -> None:
    """Store a page for its job, beside any that the same note is already waiting for."""
    _write_page(_file(context, note_id, f".{time.time_ns()}.{random_id()}{_HELD}"), page)


def held_drawn_pages(context: Context, note_id: str) -> list[Path]:
    """Return the files of the pages that are held for this note, the oldest first.

    One that has been tried comes after those that have not, so that it cannot hold them up by failing again.
    """
    files = context.folders.data.glob(f"pages/{note_id}.*{_HELD}")
    return sorted(files, key=lambda file: (tries_of(file), file))


def tries_of(held: Path) -> int:
    return held.name.count(_TRIED)


def count_try(held: Path) -> Path:
    """Record in a held page's name that it is being tried, which outlasts a crash. Return its new path."""
    marks = _TRIED * min(tries_of(held) + 1, MOST_TRIES)
    with storage_errors(held.parent):
        return held.replace(held.with_name(held.name.removesuffix(_HELD).rstrip(_TRIED) + marks + _HELD))


def set_page_aside(context: Context, note: Note) -> None:
    """Keep the page that a note's present text came from, in case that text is restored."""
    with suppress(OSError):
        _file(context, note.id).replace(_earlier_file(context, note.id, note))


def bring_page_back(context: Context, note: Note, earlier: Note) -> None:
    """Make the page that an earlier text came from the note's stored page again."""
    if (file := _earlier_file(context, note.id, earlier)).exists():
        set_page_aside(context, note)
        with suppress(OSError):
            file.replace(_file(context, note.id))


def files_of(context: Context, note_ids: Collection[str]) -> list[Path]:
    """Return all the files that are stored for these notes."""
    wanted = set(note_ids)
    return [file for file in context.folders.data.glob("pages/*") if file.name.partition(".")[0] in wanted]


def has_page(context: Context, note_id: str) -> bool:
    return _is_current(context, _file(context, note_id))


def load_page(context: Context, note_id: str) -> StoredPage | None:
    return read_page(_file(context, note_id))


def read_page(file: Path) -> StoredPage | None:
    try:
        head, _, body = gzip.decompress(file.read_bytes()).partition(b"\n")
    except (OSError, EOFError, zlib.error):
        return None
    url, content_type, *trust = json.loads(head)
    return StoredPage(url, content_type, body, *trust)


def saved_images(context: Context, note_id: str) -> dict[str, str]:
    """Return the attachment that each of the page's images became, by address, so that none is downloaded twice."""
    try:
        found: dict[str, str] = json.loads(_file(context, note_id, ".images").read_bytes())
    except (OSError, ValueError):
        return {}
    return {url: path for url, path in found.items() if (context.vault.root / path).is_file()}


def remember_images(context: Context, note_id: str, images: dict[str, str]) -> None:
    if images and context.settings.capture.keep_pages_days:
        with suppress(StorageError):
            known = saved_images(context, note_id) | images
            _write(_file(context, note_id, ".images"), json.dumps(known).encode())


def prune_if_due(context: Context) -> None:
    """Remove the pages and earlier texts that have expired, once a day and when the setting changes."""
    today_and_setting = (int(time.time() // _DAY), context.settings.capture.keep_pages_days)
    if context.state.get(_PRUNED) == today_and_setting:
        return
    for file in context.folders.data.glob("pages/*"):
        if not _is_current(context, file) and not _is_awaited(context, file):
            with suppress(OSError):
                file.unlink()
    context.vault.versions.prune()
    context.state.set(_PRUNED, today_and_setting)


def _file(context: Context, note_id: str, suffix: str = ".gz") -> Path:
    return context.folders.data / "pages" / f"{note_id}{suffix}"


def _earlier_file(context: Context, note_id: str, text: Note) -> Path:
    return _file(context, note_id, f".{content_hash(text.title, text.body)}.gz")


def _is_current(context: Context, file: Path) -> bool:
    try:
        return max(time.time() - file.stat().st_mtime, 0) < context.settings.capture.keep_pages_days * _DAY
    except OSError:
        return False


def _is_awaited(context: Context, file: Path) -> bool:
    """Return whether the file is a held page that its note still needs, or that was held too lately to tell."""
    if not file.name.endswith(_HELD):
        return False
    note_id, held_at, *_ = file.name.split(".")
    return time.time() - int(held_at) / 1e9 < _DAY or context.ledger.has(note_id)


def _write_page(file: Path, page: StoredPage) -> None:
    head = json.dumps([page.url, page.content_type, page.is_private, page.may_reach_private, page.is_drawn])
    _write(file, gzip.compress(f"{head}\n".encode() + page.body, compresslevel=3))


def _write(file: Path, data: bytes) -> None:
    with storage_errors(file.parent):
        file.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomic(file, data)
        file.chmod(0o600)
