"""This module works out which notes one of the library's lists has. Call it off the GUI thread."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from kbtray.app import App
from kbtray.engine.status import Problem
from kbtray.index.search.query import Query
from kbtray.index.search.results import Hit, Listing, Order
from kbtray.recall.notes import never_opened_paths
from kbtray.recall.triage import merges
from kbtray.text.folding import fold
from kbtray.ui.common.commands import Commands
from kbtray.ui.library.lists import DUPLICATES, NEVER_OPENED, PROBLEMS, LibraryList
from kbtray.vault.note import FAILED

SCREENFUL = 16
_MOST_DUPLICATES = 50


@dataclass(frozen=True)
class ProblemSource:
    """A ProblemSource gives the library the tray's problems and their cures."""

    read: Callable[[], list[Problem]]
    cures: Callable[[Problem], Commands]


@dataclass(frozen=True)
class ListRequest:
    """A ListRequest says what the user wants listed."""

    chosen: LibraryList
    typed: str = ""
    order: Order = Order.BEST


@dataclass
class Contents:
    """Contents holds the keys of a list's rows.

    A list that the index gives has a `listing`, from which the rows are described as they come into view. The other
    lists are short, and have all their `hits`. A problem that is about no note has a negative key.
    """

    keys: list[int] = field(default_factory=list)
    hits: dict[int, Hit] = field(default_factory=dict)
    listing: Listing | None = None
    duplicates: dict[int, Hit] = field(default_factory=dict)
    problems: dict[int, Problem] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        return self.listing is None or self.listing.is_complete


class ListLoader:
    """A ListLoader finds the contents of any list."""

    def __init__(self, app: App, problems: ProblemSource) -> None:
        self._app = app
        self._read_problems = problems.read

    def load(self, request: ListRequest, limit: int, mode: str = "keyword") -> Contents:
        """Return the contents. A search for words stops after `limit` notes, and hurries if that is a screenful."""
        name = request.chosen.name
        if name in (DUPLICATES, PROBLEMS):
            contents = self._duplicates() if name == DUPLICATES else self._problems()
            words = fold(request.typed).split()
            texts = {key: fold(f"{hit.title} {hit.summary}") for key, hit in contents.hits.items()}
            contents.keys = [key for key, text in texts.items() if all(word in text for word in words)]
            return contents
        searcher, own_query = self._app.indexer.searcher, request.chosen.query
        query, among = f"{own_query} {request.typed}".lstrip(), None
        if name == NEVER_OPENED:
            among = self._never_opened()
        elif _filter_names(own_query) & _filter_names(request.typed) & {"site", "type", "status"}:
            # Two sites, types or statuses in one query mean either of them, which would lead out of the list.
            query, among = request.typed, list(searcher.paths_of(searcher.listing(own_query).keys).values())
        listing = searcher.listing(
            query, request.order, limit=limit, mode=mode, among=among, is_hurried=limit <= SCREENFUL
        )
        return Contents(listing.keys.tolist(), listing=_as_typed(listing, own_query))

    def rows(self, listing: Listing, keys: list[int]) -> dict[int, Hit]:
        """Return these notes as they are now. In a list of highlights, one stands in for each note's summary."""
        hits = self._app.indexer.searcher.rows(listing, keys)
        if listing.shows_highlights:
            return {key: replace(hit, summary=hit.snippet) for key, hit in hits.items()}
        return hits

    def count(self, name: str) -> int:
        """Count one of the lists that the index does not count."""
        if name == NEVER_OPENED:
            return len(self._never_opened())
        return len((self._duplicates() if name == DUPLICATES else self._problems()).hits)

    def _never_opened(self) -> list[str]:
        return never_opened_paths(self._app, datetime.now().astimezone())

    def _duplicates(self) -> Contents:
        pairs = merges.suggestions(self._app, self._app.indexer.searcher, _MOST_DUPLICATES)
        hits = {hit.key: hit for hit, _ in pairs}
        return Contents(hits=hits, duplicates={hit.key: other for hit, other in pairs})

    def _problems(self) -> Contents:
        contents, root = Contents(), self._app.vault.root
        for problem in self._read_problems():
            file = Path(problem.path)
            is_in_vault = file.is_relative_to(root)
            hit = self._app.indexer.searcher.hit(file.relative_to(root).as_posix()) if is_in_vault else None
            if not hit or hit.key in contents.hits:
                key = -1 - zlib.crc32(f"{problem.key} {problem.cause}".encode(errors="replace"))
                hit = Hit("", problem.title or "kbtray", "", FAILED, "", 0, key=key)
            contents.hits[hit.key] = replace(hit, summary=problem.cause)
            contents.problems[hit.key] = problem
        return contents


def _as_typed(listing: Listing, own_query: str) -> Listing:
    """Return the listing without the list's own query in the texts that are shown, or put into the search field."""

    def typed_part(query: str) -> str:
        return f" {query} ".replace(f" {own_query} ", " ", 1).strip()

    filters = [replace(each, query_without=typed_part(each.query_without)) for each in listing.plain_filters]
    return replace(listing, plain_filters=filters, searched_instead=typed_part(listing.searched_instead))


def _filter_names(query: str) -> set[str]:
    return {each.name for each in Query.parse(query).filters}
