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
from kbtray.index.search.results import Hit, Results, hit_record
from kbtray.processes import ipc
from kbtray.text.folding import printable
from kbtray.vault.path_encoding import Root

if TYPE_CHECKING:
    from kbtray.cli.indexing import LocalSearch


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
                self._local = load("kbtray.cli.indexing:LocalSearch")(self._mode)
        return self._local.search(query, self._limit)


def mention_short_pages(count: int) -> None:
    if count:
        warn(tr("Short pages that match: {count}. Add status:review to see them.", count=count))


def _advise(results: Results, mode: str) -> None:
    mention_short_pages(results.in_review)
    if (
        not results.hits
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
    for hit in hits:
        click.secho(
            " › ".join(filter(None, dict.fromkeys([hit.title, *hit.heading.split(" › ")]))), bold=True
        )
        say(f"  {hit.snippet}")
        click.secho(f"  {root / hit.path}\n", dim=True)


def model_advice() -> str:
    return tr("`kbtray model install` adds search by meaning: notes in other words, or in another language.")
