"""`search`, `index` and `related`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kbtray.cli import indexing
from kbtray.cli.console import emit, json_option, open_app, open_settings, say, warn
from kbtray.cli.editing import find_note
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.text.folding import printable

if TYPE_CHECKING:
    from kbtray.app import App
    from kbtray.index.search.results import Hit, Results


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="The most results.")
@click.option(
    "--mode", type=click.Choice(["keyword", "semantic", "hybrid"]), default="hybrid", show_default=True
)
@json_option
def search(words: tuple[str, ...], limit: int, mode: str, as_json: bool) -> None:
    """Search the vault. "-" answers each line of standard input as it comes."""
    from kbtray.index.search.results import Results
    from kbtray.index.semantic.model import is_installed
    from kbtray.vault.path_encoding import Root

    unknown = [word for word in words if word.startswith("--") and word[2:].isalpha()]
    if unknown and "--" not in sys.argv:
        raise click.NoSuchOption(unknown[0])
    root = Root(open_settings().current.vault)
    asker, failed = _Asker(limit, mode), False
    for query in _stdin_lines() if words == ("-",) else [" ".join(words)]:
        try:
            results = asker.ask(query)
        except KbtrayError as error:
            if words != ("-",):
                raise
            warn(str(error))
            results, failed = Results([]), True  # the caller counts on one answer for each line
        if results.problem:
            warn(results.problem)
        _show_hits(results.hits, root, as_json)
        if results.in_review and not as_json:
            warn(
                tr(
                    "Notes in review that match: {count}. Add status:review to see them.",
                    count=results.in_review,
                )
            )
        if not (results.hits or as_json) and mode == "hybrid" and not is_installed(open_app()):
            warn(_model_advice())
    sys.exit(failed)


def hit_record(hit: "Hit", root: Path) -> dict[str, object]:
    return {
        "path": str(root / hit.path),
        "title": hit.title,
        "score": round(hit.score, 4),
        "heading": hit.heading,
        "snippet": hit.snippet,
        "source": hit.source,
        "status": hit.status or "ok",
    }


class _Asker:
    """Asks the running engine, whose index is warm, or else opens the index here."""

    def __init__(self, limit: int, mode: str) -> None:
        self._limit = limit
        self._mode = mode
        self._app: App | None = None

    def ask(self, query: str) -> "Results":
        import msgspec

        from kbtray.core.paths import Folders
        from kbtray.index.search.results import Results
        from kbtray.processes import ipc

        if self._app is None:
            try:
                arguments: dict[str, Any] = {
                    "query": printable(query),
                    "limit": self._limit,
                    "mode": self._mode,
                }
                return msgspec.convert(
                    ipc.call(Folders.locate().data, ipc.ENGINE, "search", **arguments), Results
                )
            except ipc.NotRunningError:
                self._app = self._open()
        from kbtray.index.search.reader import IndexDamagedError

        try:
            return self._app.indexer.searcher.search(query, self._limit, self._mode)
        except IndexDamagedError:
            indexing.sync(self._app)
            return self._app.indexer.searcher.search(query, self._limit, self._mode)

    def _open(self) -> "App":
        app = open_app()
        if self._mode != "keyword":
            app.indexer.searcher.wake_model()
        indexing.sync(app, patient=False)
        if self._mode != "keyword" and (waiting := len(app.indexer.awaiting_vectors())):
            warn(
                tr(
                    "Notes not yet found by meaning: {count}. `kbtray index` makes their vectors.",
                    count=waiting,
                )
            )
        return app


def _stdin_lines() -> Iterator[str]:
    return (line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in sys.stdin.buffer)


def _show_hits(hits: "list[Hit]", root: Path, as_json: bool) -> None:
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


@click.command()
@click.option("--rebuild", is_flag=True, help="Throw the index away and build it again.")
@json_option
def index(rebuild: bool, as_json: bool) -> None:
    """Bring the index up to date, and wait for it."""
    app = open_app()
    indexing.sync(app, rebuild=rebuild)
    indexing.finish(app, app.indexer.request_vectors(), tr("Making vectors"))
    count = app.indexer.store.count()
    if as_json:
        emit({"notes": count})
    else:
        say(tr("Notes in the index: {count}", count=count))
        if not app.indexer.searcher.has_model:
            warn(_model_advice())


@click.command()
@click.argument("note")
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="The most results.")
@json_option
def related(note: str, limit: int, as_json: bool) -> None:
    """List the notes on the same subject as NOTE: a path, an id or a title."""
    app = open_app()
    app.indexer.searcher.wake_model()
    indexing.catch_up(app)
    _show_hits(app.indexer.searcher.related(find_note(app, note).path, limit), app.vault.root, as_json)


def _model_advice() -> str:
    return tr("`kbtray model install` adds search by meaning: notes in other words, or in another language.")


COMMANDS = (search, index, related)
