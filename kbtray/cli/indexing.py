"""This module has the commands that open the index themselves: `index`, `related`, and `search` with no engine."""

from collections.abc import Callable
from typing import TypeVar

import click

from kbtray.app import App
from kbtray.cli.console import ProgressBar, json_option, open_app, report, warn
from kbtray.cli.search import model_advice, show_hits
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import load
from kbtray.engine import index_sync
from kbtray.index.job_kinds import EMBED, INDEX
from kbtray.index.search.reader import IndexDamagedError
from kbtray.index.search.results import Results
from kbtray.index.semantic.model import has_former_model, newer_model_advice
from kbtray.jobs.kinds import Job, JobState

T = TypeVar("T")


@click.command()
@click.option("--rebuild", is_flag=True, help="Throw the index away and build it again.")
@json_option
def index(rebuild: bool, as_json: bool) -> None:
    """Bring the index up to date, and wait for it."""
    app = open_app()
    _wait(app, app.indexer.request_sync(verify=True, rebuild=rebuild), tr("Indexing"))
    _wait(app, app.indexer.request_vectors(is_asked_for=True), tr("Making vectors"))
    count = app.indexer.store.count()
    report(as_json, {"notes": count}, tr("Notes in the index: {count}", count=count))
    if not (as_json or app.indexer.searcher.has_model):
        warn(model_advice())
    elif not as_json and has_former_model(app):
        warn(newer_model_advice())


@click.command()
@click.argument("note")
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="The most results.")
@json_option
def related(note: str, limit: int, as_json: bool) -> None:
    """List the notes on the same subject as NOTE: a path, an id or a title."""
    app = open_app()
    app.indexer.searcher.wake_model()
    catch_up(app)
    show_hits(
        app.indexer.searcher.related(load("kbtray.cli.editing:find_note")(app, note).path, limit),
        app.vault.root,
        as_json,
    )


class LocalSearch:
    """A LocalSearch brings the index up to date and searches it, for a command that found no engine to ask."""

    def __init__(self, mode: str, first_query: str) -> None:
        app = self._app = open_app()
        self._mode = mode
        if mode != "keyword":
            app.indexer.searcher.wake_model(first_query)
        catch_up(app)
        is_behind = mode != "keyword" and app.ledger.unfinished(EMBED)  # Counting is slow in a large vault.
        if is_behind and (waiting := app.indexer.count_awaiting_vectors()):
            warn(
                tr(
                    "Notes not yet found by meaning: {count}. `kbtray index` makes their vectors.",
                    count=waiting,
                )
            )

    def search(self, query: str, limit: int) -> Results:
        return _despite_damage(self._app, lambda: self._app.indexer.searcher.search(query, limit, self._mode))


def when_indexed(app: App, ask: Callable[[], T]) -> T:
    """Ask the index once it has every note. A tray may still be going through the vault in the background."""
    catch_up(app)
    for job in app.ledger.unfinished(INDEX):
        if job.state is not JobState.FAILED:
            _wait(app, job, tr("Indexing"))
    return _despite_damage(app, ask)


def _despite_damage(app: App, ask: Callable[[], T]) -> T:
    try:
        return ask()
    except IndexDamagedError:
        _wait(app, app.indexer.request_sync(verify=True), tr("Indexing"))
        return ask()


def catch_up(app: App) -> None:
    """Bring the index up to date before a search. If that fails, the search goes on with what is there."""
    with ProgressBar(tr("Indexing")) as bar:
        error = index_sync.catch_up(app, bar.show)
    if error:
        warn(error)


def _wait(app: App, job: Job, label: str) -> None:
    with ProgressBar(label) as bar:
        if error := index_sync.wait_for_index(app, job, bar.show):
            raise KbtrayError(error)
