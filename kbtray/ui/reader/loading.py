"""This module reads a note for the reader, and decides where it opens. It waits for the disk, so it needs a thread.

Parsing a long note takes longer than the user should wait. So the part at which it opens is parsed and shown first.
"""

import gc
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kbtray.app import App
from kbtray.index.search.results import Hit
from kbtray.jobs.state import StateKey
from kbtray.recall.history import History
from kbtray.text.highlights import Highlight
from kbtray.ui.reader.assets import Asset, Source, measure_some
from kbtray.ui.reader.blocks import blocks_of
from kbtray.ui.reader.document import Block, Document, Picture
from kbtray.ui.reader.files import NoteFiles
from kbtray.ui.reader.header import with_header
from kbtray.ui.reader.look import NORMAL_PIXELS
from kbtray.ui.reader.matches import offset_of_match, position_of_match, seeks_match
from kbtray.vault.note import Note
from kbtray.vault.versions import Version

TEXT_PIXELS = StateKey("reader.text_pixels", int, NORMAL_PIXELS)
_PARSED_AT_ONCE = 16_000  # characters
_PART_BEFORE, _PART_AFTER = 2500, 9000
_FENCE_LINE = re.compile(r"^[ \t]*(?:```|~~~|\$\$$).*", re.MULTILINE)


@dataclass(frozen=True)
class ShownNote:
    """A ShownNote holds what was read from the disk for the note in the reader."""

    hit: Hit
    note: Note
    versions: Sequence[Version]


@dataclass(frozen=True)
class LoadedNote:
    """A LoadedNote is a note that is ready to be shown, either whole or in its first part."""

    shown: ShownNote
    files: NoteFiles
    body: Sequence[Block] = ()
    highlights: Sequence[Highlight] = ()
    document: Document = field(default_factory=Document)
    is_whole: bool = False


@dataclass(frozen=True)
class Opening:
    """An Opening says how a note first appears."""

    loaded: LoadedNote
    position: int
    is_match: (
        bool  # The position is what a search has found. Otherwise it is the start or the remembered place.
    )
    pictures: dict[Source, Asset]


def open_note(app: App, hit: Hit, words: Sequence[str], *, remembers: bool) -> Opening:
    """Read a note, and parse enough of it to show the passage that was found, or the place where reading stopped."""
    loaded = _read(app, hit)
    note = loaded.shown.note
    is_match = seeks_match(hit, words)
    place = app.shared(History).place_in(note) if remembers and not is_match else None
    if len(body := note.readable_body) <= _PARSED_AT_ONCE:
        loaded = whole(loaded)
    elif is_match:
        loaded = _part(loaded, offset_of_match(body, hit, words))
    else:
        loaded = _part(loaded, _offset_of_line(body, place.line) + place.offset if place else 0)
    document = loaded.document
    position = document.position_of(place) if place else position_of_match(document, hit, words)
    insets = (
        span.inset for _, _, span in document.spans_between(position - _PART_BEFORE, len(document.text))
    )
    pictures = measure_some((inset for inset in insets if isinstance(inset, Picture)), loaded.files)
    return Opening(loaded, position, is_match, pictures)


def whole(loaded: LoadedNote) -> LoadedNote:
    """Parse all of a note."""
    was_collecting = gc.isenabled()
    gc.disable()  # A collection would stop every thread while it looks through all the tokens.
    try:
        body, highlights = blocks_of(loaded.shown.note.readable_body)
    finally:
        if was_collecting:
            gc.enable()
    return _with_document(replace(loaded, body=body, highlights=highlights, is_whole=True))


def refreshed(app: App, hit: Hit, before: LoadedNote) -> LoadedNote:
    """Read a note again, and parse it only if its text has changed."""
    loaded = _read(app, hit)
    now, then = loaded.shown, before.shown
    if not before.is_whole or now.note.readable_body != then.note.readable_body:
        return whole(loaded)
    if (now.note.text, _header_facts(now.hit)) == (then.note.text, _header_facts(then.hit)):
        return replace(before, shown=replace(now, note=then.note))
    return _with_document(replace(before, shown=now, files=loaded.files))


def _read(app: App, hit: Hit) -> LoadedNote:
    note = app.vault.read(hit.path)
    files = NoteFiles(app.vault.root, hit.path, app.indexer.resolve_link)
    return LoadedNote(ShownNote(hit, note, app.vault.versions.of(note)), files)


def _header_facts(hit: Hit) -> object:
    return hit.path, hit.author, hit.source, hit.kind, hit.status, hit.time, hit.minutes


def _with_document(loaded: LoadedNote) -> LoadedNote:
    document = Document(with_header(loaded.shown.hit, loaded.shown.note, loaded.body))
    _ = document.folded  # Working it out now spares the GUI thread at the first search.
    return replace(loaded, document=document)


def _part(loaded: LoadedNote, offset: int) -> LoadedNote:
    """Parse the part of a note around an offset in its Markdown, from the start of a paragraph if one is near."""
    source = loaded.shown.note.readable_body
    start = max(0, min(offset, len(source)) - _PART_BEFORE)
    if (gap := source.rfind("\n\n", max(0, start - _PART_BEFORE), start)) >= 0:
        start = gap + 2
    elif start <= _PART_BEFORE:
        start = 0
    text, line = source[start : offset + _PART_AFTER], source.count("\n", 0, start)
    if len(fences := _FENCE_LINE.findall(source, 0, start)) % 2:  # The part starts inside code or a formula.
        text, line = f"{fences[-1]}\n{text}", line - 1
    loaded = replace(loaded, body=blocks_of(text, line)[0])
    return replace(loaded, document=Document(loaded.body)) if start else _with_document(loaded)


def _offset_of_line(source: str, line: int) -> int:
    ends = (end.end() for end in re.finditer("\n", source))
    return next(itertools.islice(ends, line - 1, None), len(source)) if line > 0 else 0
