"""This module joins small segments into one, since each segment costs every query a look-up for each word.

A merge copies posting lists, so no note is cut again. It is also what finally removes dead documents.
"""

import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from operator import itemgetter

import numpy as np

from kbtray.index.storage import signatures, vocabulary
from kbtray.index.storage.parts import IndexPart, PartContents
from kbtray.index.storage.segments import Numbers, Postings, Segment
from kbtray.index.storage.store import IndexStore, WrittenPart

_FEWEST = 4
_SIZE_STEP = 3
_MOST_DEAD_SHARE = 0.3


def due_for_merging(store: IndexStore) -> list[str]:
    """Return the names of the segments to merge now, if any.

    They are the smallest, up to one that is far larger than those together, so each note is rewritten only a few
    times. If many documents are dead, all segments are due.
    """
    segments = store.db.rows("SELECT name, size FROM segments ORDER BY size")
    if store.db.value("SELECT count(*) FROM dead") > 100 + _MOST_DEAD_SHARE * store.count():
        return [name for name, _ in segments]
    below = [0, *itertools.accumulate(size for _, size in segments)]
    fitting = [place for place, (_, size) in enumerate(segments) if size <= _SIZE_STEP * below[place]]
    count = max(fitting, default=0) + 1
    return [name for name, _ in segments[:count]] if count >= _FEWEST else []


def merge(store: IndexStore, names: Sequence[str], tick: Callable[[], None]) -> None:
    """Replace these segments with one that has their living documents.

    `tick` is called often, and may raise to stop.
    """
    try:
        written, doc_ids, alive = _write_joined(store, names, tick)
    except Exception:
        if _are_all_listed(store, names):
            raise
        return  # A rebuild has removed the segments meanwhile.
    with store.change() as db:
        if not _are_all_listed(store, names):
            return
        db.executemany("DELETE FROM segments WHERE name = ?", [(name,) for name in names])
        db.executemany("DELETE FROM dead WHERE id = ?", [(doc_id,) for doc_id in doc_ids[~alive].tolist()])
        if written:
            store.enter(db, written, doc_ids[alive])
    store.remove_files(names)


def _are_all_listed(store: IndexStore, names: Sequence[str]) -> bool:
    return all(store.db.value("SELECT 1 FROM segments WHERE name = ?", name) for name in names)


def _write_joined(
    store: IndexStore, names: Sequence[str], tick: Callable[[], None]
) -> tuple[WrittenPart | None, Numbers, Numbers]:
    """Write the joined segment. Return it, the document ids of the old ones, and a mask of those that it kept."""
    dead = store.dead_ids()
    with ExitStack() as stack:
        segments = [stack.enter_context(closing(store.open(name))) for name in names]
        doc_ids = np.concatenate([segment.doc_ids for segment in segments])
        alive = ~np.isin(doc_ids, dead)
        lengths = np.concatenate([segment.lengths for segment in segments])[alive]
        contents = PartContents(
            lengths,
            _joined(segments, alive, tick),
            signatures.joined([segment.signatures for segment in segments], alive),
            itertools.compress((labels for segment in segments for labels in segment.labels()), alive),
            (word for segment in segments for word in _living_words(store, segment, dead, tick)),
        )
        return store.write(contents) if alive.any() else None, doc_ids, alive


def _living_words(
    store: IndexStore, part: IndexPart, dead: Numbers, tick: Callable[[], None]
) -> Iterable[str]:
    """Return the words of a part's living documents. Only their texts can tell which those are, if some have died."""
    if not np.isin(part.doc_ids, dead).any():
        return part.vocabulary.all()
    words: set[str] = set()
    for doc_id in part.doc_ids.tolist():
        tick()
        for texts in store.db.rows("SELECT folded, rest FROM texts WHERE id = ?", doc_id):
            words.update(vocabulary.words_in(texts))
    return words


def _joined(
    segments: Sequence[Segment], alive: Numbers, tick: Callable[[], None]
) -> Iterator[tuple[str, Postings]]:
    """Yield each term in order, with its postings from all segments, renumbered to leave out dead documents."""
    new_numbers = np.where(alive, np.cumsum(alive) - 1, -1)
    starts = itertools.accumulate((len(segment.doc_ids) for segment in segments), initial=0)

    def renumbered(segment: Segment, start: int) -> Iterator[tuple[str, Numbers, Numbers]]:
        if not alive[start : start + len(segment.doc_ids)].any():
            return  # This is common, since a pending note's segment dies when its content arrives.
        own = new_numbers[start:]
        for term, (numbers, frequencies) in segment.all_postings():
            yield term, own[numbers], frequencies

    has_dead = not alive.all()
    merged = heapq.merge(*map(renumbered, segments, starts), key=itemgetter(0))
    for term, group in itertools.groupby(merged, itemgetter(0)):
        tick()
        _, number_lists, frequency_lists = zip(*group, strict=True)
        numbers, frequencies = np.concatenate(number_lists), np.concatenate(frequency_lists)
        if has_dead:
            numbers, frequencies = numbers[numbers >= 0], frequencies[numbers >= 0]
        if len(numbers):
            yield term, (numbers, frequencies)
