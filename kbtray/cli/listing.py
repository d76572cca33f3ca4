"""This module holds `kbtray list` and `kbtray highlights`, which print what the library window shows."""

import re
import sys
from collections.abc import Iterable

import click

from kbtray.cli.console import json_option, open_app, report, warn
from kbtray.cli.indexing import when_indexed
from kbtray.cli.query_command import QueryCommand
from kbtray.cli.search import say_how_understood
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit, Order, date_of, row_record

_ROWS_AT_ONCE = 500
_SUMMARY_CHARACTERS = 100  # in a line of text. JSON has all of it.
_BREAKS = re.compile(r"\r\n|[^\S \u3000\xa0]")


@click.command("list", cls=QueryCommand)
@click.argument("words", nargs=-1, metavar="[QUERY]")
@click.option("--limit", type=click.IntRange(min=0), help="The most notes to list. The default is all.")
@click.option("--offset", type=click.IntRange(min=0), default=0, help="Skip so many notes first.")
@click.option(
    "--order",
    type=click.Choice([order.value for order in Order]),
    default=Order.BEST.value,
    show_default=True,
    help="Without words, `best` is the newest first.",
)
@json_option
def list_(words: tuple[str, ...], limit: int | None, offset: int, order: str, as_json: bool) -> None:
    """List the notes that a query matches, or all, one to a line."""
    app = open_app()
    searcher, root = app.indexer.searcher, app.vault.root
    end = min(offset + (sys.maxsize if limit is None else limit), sys.maxsize - 1)
    listing = when_indexed(app, lambda: searcher.listing(" ".join(words), Order(order), limit=end))
    say_how_understood(listing)
    keys = listing.keys[offset:end]
    for start in range(0, len(keys), _ROWS_AT_ONCE):
        for hit in searcher.rows(listing, keys[start : start + _ROWS_AT_ONCE]).values():
            report(as_json, row_record(hit, root), _line([*_cells(hit), str(root / hit.path)]))
    if not (len(listing.keys) or as_json):
        warn(tr("Nothing found."))


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, metavar="[QUERY]")
@json_option
def highlights(words: tuple[str, ...], as_json: bool) -> None:
    """List highlights, one to a line. The query's filters choose the notes, and its words the highlights."""
    app = open_app()
    found = when_indexed(app, lambda: app.indexer.searcher.highlights(" ".join(words)))
    for note, text, comment in found:
        path = str(app.vault.root / note.path)
        record = {"path": path, "id": note.note_id, "title": note.title, "text": text, "comment": comment}
        report(as_json, record, _line([text, comment, note.title, path]))
    if not (found or as_json):
        warn(tr("Nothing found."))


def _cells(hit: Hit) -> list[str]:
    """Return a note's date, state, title, tags and summary. Its state is in the words of JSON and filters."""
    marks = {
        "guess": hit.is_guess,
        "unread": hit.is_unread,
        "starred": hit.is_starred,
        "private": hit.is_private,
    }
    state = [*(mark for mark, is_so in marks.items() if is_so), *filter(None, [hit.status])]
    is_long = len(hit.summary) > _SUMMARY_CHARACTERS
    return [
        date_of(hit).partition("T")[0],
        ",".join(state) or "-",
        hit.title,
        " ".join(f"#{tag}" for tag in hit.tags),
        f"{hit.summary[:_SUMMARY_CHARACTERS]}…" if is_long else hit.summary,
    ]


def _line(cells: Iterable[str]) -> str:
    """Return the cells with tabs between them. A tab or a line break within one becomes a space."""
    return "\t".join(_BREAKS.sub(" ", cell) for cell in cells)
