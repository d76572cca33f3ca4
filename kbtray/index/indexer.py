"""This module keeps the catalogue and the search index in step with the vault."""

import functools
import math
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kbtray.context import Context
from kbtray.index.job_kinds import EMBED, INDEX, MERGE, EmbedOrder, IndexOrder
from kbtray.index.lexicon import Lexicon
from kbtray.index.links import resolve_link
from kbtray.index.search.searcher import Searcher
from kbtray.index.semantic import embedding, sharing
from kbtray.index.semantic.client import ModelClient
from kbtray.index.semantic.installing import install
from kbtray.index.semantic.model import is_installed, local_source, model_folder, read_info
from kbtray.index.storage import merging
from kbtray.index.storage.store import IndexStore
from kbtray.index.storage.writer import IndexWriter
from kbtray.jobs.kinds import AnyKind, Job, JobState, NoPayload
from kbtray.jobs.state import StateKey
from kbtray.vault import listing
from kbtray.vault.exclusions import Exclusions
from kbtray.vault.twins import fold_repeated_ids

_PROGRESS = StateKey("{}_progress", tuple[int, int], (0, 0))  # Each kind has its notes done and in all.
_MERGE_DELAY = 5  # This lets a merge fall between two captures.
_CROWD = 16  # So many segments are merged at once, since each holds files open.
_EMBED_DELAY = 3
_MOST_RETAGGED = 8


class _Index(NamedTuple):
    store: IndexStore
    searcher: Searcher
    lexicon: Lexicon
    model: sharing.SharedModel


class Indexer:
    """The Indexer opens the current vault's index, gives out its searcher, and queues or does all writing to it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._hosts_model = False
        self._open = functools.lru_cache(maxsize=1)(self._open_index)

    @property
    def store(self) -> IndexStore:
        return self._index.store

    @property
    def searcher(self) -> Searcher:
        return self._index.searcher

    @property
    def lexicon(self) -> Lexicon:
        return self._index.lexicon

    @property
    def _index(self) -> _Index:
        return self._open(self._context.vault.cache_folder)

    def resolve_link(self, name: str, from_path: str) -> str | None:
        """Return the path in the vault that Obsidian's `[[name]]` leads to."""
        return resolve_link(self._context.vault.root, self.store, name, from_path)

    def host_model(self) -> dict[str, Callable[..., object]]:
        """Let other processes use this one's model from now on, and return the requests that they will make."""
        self._hosts_model = True
        return {
            sharing.WAKE: lambda: self.searcher.wake_model(),
            sharing.ASK: lambda question: self._index.model.answer(question),
        }

    def install_model(
        self, *, mirror: bool = False, progress: Callable[[int, int], object] = lambda *_: None
    ) -> None:
        """Fetch the model that the settings name, or read it from its folder. The vectors follow in the background.

        `progress(done, total)` counts bytes, and may raise to stop; the next call resumes.
        """
        install(self._context, mirror=mirror, progress=progress)
        self.request_vectors()

    def request_vectors(self, delay: float = 0, *, is_asked_for: bool = False) -> Job:
        self._context.ledger.add(job := EMBED.job(payload=EmbedOrder(is_asked_for)), delay=delay)
        return job

    def count_awaiting_vectors(self) -> int:
        model = read_info(model_folder(self._context))
        return embedding.count_waiting(self.store, model, self.lexicon.synonyms) if model else 0

    def request_sync(self, *, verify: bool = False, rebuild: bool = False) -> Job:
        """Queue a job that scans the whole vault and indexes what has changed."""
        for waiting in self._context.ledger.unfinished(INDEX):
            if waiting.state is JobState.QUEUED:  # The new job replaces it, so it must do as much.
                owed = INDEX.payload_of(waiting)
                verify, rebuild = verify or owed.verify, rebuild or owed.rebuild
        self._context.ledger.add(job := INDEX.job(payload=IndexOrder(verify, rebuild)))
        return job

    def progress(self, job_kind: str) -> tuple[int, int]:
        """Return the notes done and in all, while an `INDEX` or `EMBED` job has many to do."""
        return self._context.state.get(_PROGRESS.of(job_kind))

    def out_of_date(self, paths: Collection[str]) -> set[str]:
        """Return those of these notes that the index does not have as they are now."""
        indexed, root = self.store.stamps(paths) if paths else {}, self._context.vault.root
        return {path for path in paths if indexed.get(path) != listing.stamp(root / path)}

    def refresh(self, paths: Collection[str], most_bytes: float = math.inf) -> None:
        """Index these notes now. If more than `most_bytes` of them must be cut into words, leave that to a sync."""
        vault, writer = self._context.vault, self._writer()
        if most_bytes < math.inf and not (paths := self._affordable(writer, paths, most_bytes)):
            return
        has_other_text = writer.update(writer.compare(vault.scan(paths), paths))
        fold_repeated_ids(vault, vault.catalogue.ids_of(paths))
        self._request_merge(_MERGE_DELAY)
        if has_other_text and is_installed(self._context):
            self._request_vectors_soon()

    def sync(self, order: IndexOrder, after_scan: Callable[[], object]) -> None:
        """Go through the whole vault, and index what has changed. `after_scan` finds the catalogue current."""
        vault = self._context.vault
        self.store.mark_synced()
        with ThreadPoolExecutor(1) as beside:  # Checksums do not need the interpreter's lock.
            checking = beside.submit(self.store.drop_damaged) if order.verify else None
            stamps = vault.scan()
        if checking:
            checking.result()
        after_scan()
        if repeated := vault.catalogue.repeated_ids():
            fold_repeated_ids(vault, repeated)
            stamps = vault.catalogue.stamps()
        if order.rebuild:
            self.store.clear()
        writer = self._writer()
        changes = writer.compare(stamps)
        if self.lexicon.update(self.store, self._context.tokenizer, changes.wanted, len(changes.stale)):
            changes = writer.compare(stamps)
        with self._reporting(INDEX) as tick:
            writer.update(changes, tick)
        self._request_merge()
        if self.count_awaiting_vectors() or self._has_model_to_read():
            self._request_vectors_soon()

    def embed(self, order: EmbedOrder) -> None:
        if self._has_model_to_read():
            self.install_model()
        with self._reporting(EMBED) as tick:
            embedding.embed_waiting(self.store, self._context, self.lexicon, tick, order)
        # While notes are being indexed again, their old vectors are still to be taken up.
        is_settled = not self._context.ledger.unfinished(INDEX) and not self.count_awaiting_vectors()
        if is_settled and (model := read_info(model_folder(self._context))):
            embedding.forget_unused(self.store, model)

    def merge(self) -> None:
        while names := merging.due_for_merging(self.store):
            if self.store.drop_damaged(names):  # Merging would copy the damage under a new checksum.
                self.request_sync()
            else:
                merging.merge(self.store, names, self._context.give_way)

    def _affordable(self, writer: IndexWriter, paths: Collection[str], most_bytes: float) -> set[str]:
        """Bring the marks and tags of these notes up to date, and return those that may be cut into words now.

        The others are left to a sync. Cutting hundreds of notes for a new tag would slow the window that tags them.
        """
        vault = self._context.vault
        sizes = {path: listing.size_of(vault.root / path) for path in paths}
        known = [path for path in self.store.stamps(paths) if sizes[path] <= most_bytes]
        retagged = writer.update_marks(writer.compare(vault.scan(known), known))
        syncs = {job.state for job in self._context.ledger.unfinished(INDEX)} - {JobState.FAILED}
        left = retagged if syncs or len(retagged) > _MOST_RETAGGED else set()
        if sum(sizes[path] for path in self.out_of_date(sizes.keys() - left)) > most_bytes:
            left = set(paths)
        if left and JobState.QUEUED not in syncs:
            self.request_sync()
        return sizes.keys() - left

    def _request_merge(self, delay: float = 0) -> None:
        if not (due := merging.due_for_merging(self.store)):
            return
        if len(due) >= _CROWD or not delay:
            self._context.ledger.add(MERGE.job())
        elif all(job.state is JobState.FAILED for job in self._context.ledger.unfinished(MERGE)):
            self._context.ledger.add(MERGE.job(), delay=delay)

    def _request_vectors_soon(self) -> None:
        """Queue the making of vectors. A job that is queued already is not put off, as a command may await it."""
        jobs = self._context.ledger.unfinished(EMBED)
        if not jobs or jobs[0].state is not JobState.QUEUED:
            is_asked_for = any(EMBED.payload_of(job).is_asked_for for job in jobs)
            self.request_vectors(0 if jobs else _EMBED_DELAY, is_asked_for=is_asked_for)

    def _has_model_to_read(self) -> bool:
        """Say whether the settings name a model in a local folder, which is installed without asking the user."""
        return not is_installed(self._context) and local_source(self._context) is not None

    @contextmanager
    def _reporting(self, kind: AnyKind) -> Iterator[Callable[[int, int], None]]:
        state, key, reported = self._context.state, _PROGRESS.of(kind.name), time.monotonic()

        def tick(done: int, total: int) -> None:
            nonlocal reported
            self._context.give_way()
            if time.monotonic() - reported > 0.5:
                state.set(key, (done, total))
                reported = time.monotonic()

        try:
            yield tick
        finally:
            state.reset(key)

    def _writer(self) -> IndexWriter:
        context = self._context
        exclusions = Exclusions(context.vault, context.settings.search)
        return IndexWriter(self.store, context.vault, context.tokenizer, exclusions)

    def _open_index(self, folder: Path) -> _Index:
        context = self._context
        store, lexicon = IndexStore(folder, context.events), Lexicon(context.vault)
        own = ModelClient(lambda: model_folder(context), folder)
        model = sharing.SharedModel(own, context.folders.data, lambda: self._hosts_model)
        searcher = Searcher(
            store, context.tokenizer, lexicon, model, lambda: context.settings.search.keyword_weight
        )
        return _Index(store, searcher, lexicon, model)


def merge_segments(context: Context, _: str, __: NoPayload) -> None:
    context.shared(Indexer).merge()


def make_vectors(context: Context, _: str, order: EmbedOrder) -> None:
    context.shared(Indexer).embed(order)
