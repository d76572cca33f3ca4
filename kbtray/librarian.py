"""Keeps the catalogue and the index in step with the vault."""

import functools
import time
from collections.abc import Collection
from pathlib import Path

from kbtray.capture.intake import adopt_unfinished
from kbtray.context import Context
from kbtray.errors import WaitError
from kbtray.index import merging
from kbtray.index.lexicon import Lexicon
from kbtray.index.links import resolve_link
from kbtray.index.searcher import Searcher
from kbtray.index.store import IndexStore
from kbtray.index.writer import IndexWriter
from kbtray.jobs.kinds import JobKind, Lane
from kbtray.jobs.ledger import Job
from kbtray.part import Part
from kbtray.vault import listing
from kbtray.vault.twins import fold_repeated_ids

INDEX = "index"
MERGE = "merge"
_PROGRESS = "index_progress"
_MERGE_DELAY = 5  # between captures, not during one


class Librarian:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._open = functools.lru_cache(maxsize=1)(self._open_index)

    @property
    def store(self) -> IndexStore:
        return self._open(self._context.vault.cache_folder)[0]

    @property
    def searcher(self) -> Searcher:
        return self._open(self._context.vault.cache_folder)[1]

    @property
    def lexicon(self) -> Lexicon:
        return self._open(self._context.vault.cache_folder)[2]

    def resolve_link(self, name: str, from_path: str) -> str | None:
        """The path in the vault that Obsidian's `[[name]]` leads to."""
        return resolve_link(self._context.vault.root, self.store, name, from_path)

    def part(self) -> Part:
        return Part([JobKind(INDEX, Lane.BACKGROUND, self.sync), JobKind(MERGE, Lane.BACKGROUND, self.merge)])

    def request_sync(self, *, verify: bool = False, rebuild: bool = False) -> Job:
        """Have the whole vault gone through, in the background."""
        waiting = next(iter(self._context.ledger.about([INDEX])), None)
        payload = {"verify": verify or bool(waiting and waiting.payload["verify"]), "rebuild": rebuild}
        self._context.ledger.add(job := Job(INDEX, INDEX, payload))
        return job

    def progress(self) -> tuple[int, int]:
        """Notes done and in all, while a sync has many to index."""
        done, total = self._context.ledger.recall(_PROGRESS) or (0, 0)
        return done, total

    def out_of_date(self, paths: Collection[str]) -> set[str]:
        """Those of these notes that the index does not have as they are now."""
        indexed, root = self.store.stamps(paths) if paths else {}, self._context.vault.root
        return {path for path in paths if indexed.get(path) != listing.stamp(root / path)}

    def refresh(self, paths: Collection[str], most_bytes: float = float("inf")) -> None:
        """Index these few notes now. If they are larger than `most_bytes` together, leave them to a sync."""
        vault = self._context.vault
        if sum(listing.size_of(vault.root / path) for path in paths) > most_bytes:
            self.request_sync()
            return
        vault.scan(paths)
        self._writer().update(paths)
        fold_repeated_ids(vault, vault.catalogue.ids_of(paths))
        self._request_merge()

    def sync(self, job: Job) -> None:
        vault, ledger = self._context.vault, self._context.ledger
        vault.scan()
        adopt_unfinished(self._context, on_request=False)
        fold_repeated_ids(vault, vault.catalogue.repeated_ids())
        if job.payload["rebuild"]:
            self.store.clear()
        elif job.payload["verify"]:
            self.store.drop_damaged()
        reported = time.monotonic()

        def tick(done: int, total: int) -> None:
            nonlocal reported
            self._yield_if_asked()
            if time.monotonic() - reported > 0.5:
                ledger.remember(_PROGRESS, (done, total))
                reported = time.monotonic()

        try:
            writer = self._writer()
            self.lexicon.update(
                self.store, self._context.tokenizer, writer.wanted(), len(writer.compare()[0])
            )
            writer.update(tick=tick)
        finally:
            if self.progress() != (0, 0):
                ledger.remember(_PROGRESS, None)
        self._request_merge()

    def merge(self, _: Job) -> None:
        while names := merging.due_for_merging(self.store):
            if self.store.drop_damaged(names):  # or the damage would be copied, under a new checksum
                self.request_sync()
            else:
                merging.merge(self.store, names, self._yield_if_asked)

    def _request_merge(self) -> None:
        if merging.due_for_merging(self.store) and not self._context.ledger.about([MERGE]):
            self._context.ledger.add(Job(MERGE, MERGE), delay=_MERGE_DELAY)

    def _writer(self) -> IndexWriter:
        context = self._context
        return IndexWriter(
            self.store, context.vault, context.tokenizer, context.settings.search.excluded_folders
        )

    def _yield_if_asked(self) -> None:
        if self._context.yielding.is_set():
            raise WaitError("", seconds=0)

    def _open_index(self, folder: Path) -> tuple[IndexStore, Searcher, Lexicon]:
        store, lexicon = IndexStore(folder, self._context.events), Lexicon(self._context.vault)
        return store, Searcher(store, self._context.tokenizer, lexicon), lexicon
