"""This module makes the pages of notes that an assistant is given.

Offsets count only the notes that the assistant may read, so no gap in a list shows where a withheld one stood.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.filters import Filter, parse_filter
from kbtray.index.search.results import Hit, Order, hit_record, row_record
from kbtray.index.search.searcher import HYBRID
from kbtray.index.search.visible import visibility_filters
from kbtray.mcp import withheld
from kbtray.privacy import as_shown_to_assistant
from kbtray.recall.notes import hit_of
from kbtray.text.folding import fold
from kbtray.text.highlights import highlights_in
from kbtray.vault.note import Note

_MOST_RELATED = 500
_MOST_HIGHLIGHTS, _HIGHLIGHT_CHARACTERS = 10, 500  # for each note in a list. `read` gives all of them.
OPTIONAL_FIELDS = (
    "type",
    "collected_at",
    "author",
    "summary",
    "remark",
)  # `read` gives those that a note has.

Record = dict[str, Any]


class NoteLists:
    """NoteLists turns the index's hits into pages for an assistant, judging each note by its file as it is now."""

    def __init__(self, app: App, find_readable: Callable[[str], Note | None]) -> None:
        self._app = app
        self._find_readable = find_readable

    def matching(
        self, query: str, filters: Sequence[Filter], order: Order, offset: int, limit: int
    ) -> Record:
        app = self._app
        filters = [*filters, *visibility_filters(app.settings.mcp)]
        may_know = cache(lambda path: bool(self._find_readable(path)))
        ask = partial(
            app.indexer.searcher.listing, query, order, mode=HYBRID, filters=filters, may_know=may_know
        )
        first = ask(limit=offset + limit + 1)
        page = self._page(app.indexer.searcher.all_rows(first, ask), offset, limit)
        if first.searched_instead and self._may_tell(first.searched_instead, query, page["notes"]):
            page["searched_instead"] = first.searched_instead
        if first.plain_filters:
            page["filtered_by"] = [each.label for each in first.plain_filters]
        return page

    def related(self, path: str, offset: int, limit: int) -> Record:
        return self._page(self._app.indexer.searcher.related(path, _MOST_RELATED), offset, limit)

    def _may_tell(self, corrected: str, typed: str, records: Sequence[Record]) -> bool:
        """Return whether the assistant could read, in these notes, all that a correction adds to its query.

        The index also has what is not shown, such as the labels of links to withheld notes.
        """
        notes = filter(None, (self._find_readable(record["path"]) for record in records))
        shown = [as_shown_to_assistant(self._app, note) for note in notes]
        texts = [
            typed,
            *(text for note in shown for text in (note.title, note.source, note.body, *note.tags)),
        ]
        texts += [note.get(key) for note in shown for key in OPTIONAL_FIELDS]
        readable = fold("\n".join(texts))
        return all(word in readable for word in self._app.tokenizer.words(fold(corrected)))

    def _page(self, hits: Iterable[Hit], offset: int, limit: int) -> Record:
        readable = ((hit, note) for hit in hits if (note := self._find_readable(hit.path)))
        found = list(itertools.islice(readable, offset, offset + limit + 1))
        return {
            "notes": [self._record(*pair) for pair in found[:limit]],
            "next_offset": offset + limit if len(found) > limit else None,
            "today": date.today().isoformat(),
            **withheld.notice(self._app),
        }

    def _record(self, hit: Hit, note: Note) -> Record:
        # In a plain Path, bytes that are not UTF-8 stay escaped, since JSON cannot carry them.
        root = Path(self._app.vault.root)
        shown = as_shown_to_assistant(self._app, note)
        if shown is not note:
            # The index keeps a link's label as plain text, so it cannot be taken out of a snippet.
            hit = hit_of(shown, time=hit.time, score=hit.score, is_guess=hit.is_guess, snippet="", summary="")
        highlights = [
            {name: text[:_HIGHLIGHT_CHARACTERS] for name, text in record.items()}
            for record in highlight_records(shown)[:_MOST_HIGHLIGHTS]
        ]
        return hit_record(hit, root) | row_record(hit, root) | {"highlights": highlights}


def highlight_records(note: Note) -> list[dict[str, str]]:
    return [{"text": each.text, "comment": each.comment} for each in highlights_in(note.readable_body)]


def date_filters(after: str, before: str) -> list[Filter]:
    """Return the filters for a span of days, either end of which may be empty. A time of day is ignored."""
    filters = []
    for name, written in (("after", after.strip()), ("before", before.strip())):
        if found := parse_filter(name, written.partition("T")[0], False):
            filters.append(found)
        elif written:
            raise KbtrayError(tr("{text} is not a date. Write it as YYYY-MM-DD.", text=written))
    return filters
