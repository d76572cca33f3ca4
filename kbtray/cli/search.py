"""This module holds `kbtray search`. It imports little, since a running engine does the searching."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from kbtray.cli.console import emit, json_option, open_app, open_settings, questions, say, warn
from kbtray.cli.query_command import QueryCommand
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import load
from kbtray.core.paths import Folders
from kbtray.index.search.results import REVIEW, Hit, Listing, Results, hit_record
from kbtray.processes import ipc
from kbtray.text.folding import printable
from kbtray.vault.path_encoding import Root

if TYPE_CHECKING:
    from kbtray.cli.indexing import LocalSearch

_CACHED_POSTINGS = 8_000_000


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="The most results.")
@click.option(
    "--mode", type=click.Choice(["keyword", "semantic", "hybrid"]), default="hybrid", show_default=True
)
@json_option
def search(words: tuple[str, ...], limit: int, mode: str, as_json: bool) -> None:
    """Search the vault. "-" answers each line of standard input as it comes."""
    root = Root(open_settings().current.vault)
    asker, failed = _Asker(limit, mode), False
    for query in questions(words):
        try:
            results = asker.ask(query)
        except KbtrayError as error:
            if words != ("-",):
                raise
            warn(str(error))
            results, failed = Results([]), True  # The caller counts on one answer for each line.
        if results.problem:
            warn(results.problem)
        say_how_understood(results)
        show_hits(results.hits, root, as_json)
        if not as_json:
            _advise(results, mode)
    sys.exit(failed)


class _Asker:
    """This asks the running engine, whose index is warm. With no engine, it opens the index in this process."""

    def __init__(self, limit: int, mode: str) -> None:
        self._limit = limit
        self._mode = mode
        self._local: LocalSearch | None = None

    def ask(self, query: str) -> Results:
        if self._local is None:
            request: dict[str, Any] = {"query": printable(query), "limit": self._limit, "mode": self._mode}
            try:
                answer = ipc.call(Folders.locate().data, ipc.ENGINE, "search", **request)
                return msgspec.convert(answer, Results)
            except ipc.NotRunningError:
                self._local = load("kbtray.cli.indexing:LocalSearch")(self._mode, printable(query))
                # A command never sits idle, so it can keep the scores of all the common characters.
                load("kbtray.index.search.snapshot:Snapshot").most_cached = _CACHED_POSTINGS
        return self._local.search(query, self._limit)


def say_how_understood(found: Results | Listing) -> None:
    if found.searched_instead:
        warn(tr("Searched instead for: {query}", query=found.searched_instead))
    if found.plain_filters:
        warn(tr("Filtered by: {filters}", filters=", ".join(each.label for each in found.plain_filters)))


def _advise(results: Results, mode: str) -> None:
    if (
        all(hit.is_guess for hit in results.hits)
        and mode == "hybrid"
        and not load("kbtray.index.semantic.model:is_installed")(open_app())
    ):
        warn(model_advice())


def show_hits(hits: list[Hit], root: Path, as_json: bool) -> None:
    if as_json:
        emit([hit_record(hit, root) for hit in hits])
        return
    if not hits:
        warn(tr("Nothing found."))
    first_guess = next((hit for hit in hits if hit.is_guess), None)
    for hit in hits:
        if hit is first_guess:
            divider = (
                tr("No match. The nearest notes") if hit is hits[0] else tr("Other notes that may be near")
            )
            click.secho(f"── {divider} ──\n", dim=True)
        place = " › ".join(filter(None, dict.fromkeys([hit.title, *hit.heading.split(" › ")])))
        mark = f" [{tr('Short page')}]" if hit.status == REVIEW else ""
        click.echo(click.style(place, bold=True) + mark)
        say(f"  {hit.snippet}")
        if hit.moment:
            say(f"  {hit.moment}")
        click.secho(f"  {root / hit.path}\n", dim=True)


def model_advice() -> str:
    return tr("`kbtray model install` adds search by meaning: notes in other words, or in another language.")
