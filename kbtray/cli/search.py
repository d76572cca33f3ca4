"""`search` and `index`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kbtray.cli.console import ProgressBar, emit, json_option, open_app, open_settings, say, warn
from kbtray.errors import KbtrayError
from kbtray.i18n import tr

if TYPE_CHECKING:
    from kbtray.app import App
    from kbtray.index.results import Hit, Results


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True, help="The most results.")
@click.option(
    "--mode", type=click.Choice(["keyword", "semantic", "hybrid"]), default="hybrid", show_default=True
)
@json_option
def search(words: tuple[str, ...], limit: int, mode: str, as_json: bool) -> None:
    """Search the vault. "-" answers each line of standard input as it comes."""
    if unknown := next((word for word in words if word.startswith("--") and word[2:].isalpha()), None):
        raise click.NoSuchOption(unknown)
    root = Path(open_settings().current.vault)
    if mode == "semantic":
        raise KbtrayError(tr("Search by meaning needs an embedding model, and there is none."))
    asker, failed = _Asker(), False
    for query in _stdin_lines() if words == ("-",) else [" ".join(words)]:
        try:
            hits = asker.ask(query, limit).hits
        except KbtrayError as error:
            if words != ("-",):
                raise
            warn(str(error))
            hits, failed = [], True  # the caller counts on one answer for each line
        if as_json:
            emit([hit_record(hit, root) for hit in hits])
        else:
            _print_hits(hits, root)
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

    def __init__(self) -> None:
        self._app: App | None = None

    def ask(self, query: str, limit: int) -> "Results":
        import msgspec

        from kbtray import ipc
        from kbtray.index.results import Results
        from kbtray.paths import Folders

        if self._app is None:
            try:
                answer = ipc.call(Folders.locate().data, ipc.ENGINE, "search", query=query, limit=limit)
                return msgspec.convert(answer, Results)
            except ipc.NotRunningError:
                self._app = open_app()
                _sync(self._app, patient=False)
        from kbtray.index.searcher import IndexDamagedError

        try:
            return self._app.librarian.searcher.search(query, limit)
        except IndexDamagedError:
            _sync(self._app)
            return self._app.librarian.searcher.search(query, limit)


def _stdin_lines() -> Iterator[str]:
    return (line.decode("utf-8-sig", "replace").rstrip("\r\n") for line in sys.stdin.buffer)


def _print_hits(hits: "list[Hit]", root: Path) -> None:
    if not hits:
        warn(tr("Nothing found."))
    for hit in hits:
        click.secho(" › ".join(filter(None, [hit.title, hit.heading])), bold=True)
        say(f"  {hit.snippet}")
        click.secho(f"  {root / hit.path}\n", dim=True)


@click.command()
@click.option("--rebuild", is_flag=True, help="Throw the index away and build it again.")
@json_option
def index(rebuild: bool, as_json: bool) -> None:
    """Bring the index up to date, and wait for it."""
    app = open_app()
    _sync(app, verify=True, rebuild=rebuild)
    count = app.librarian.store.count()
    if as_json:
        emit({"notes": count})
    else:
        say(tr("Notes in the index: {count}", count=count))


def _sync(app: "App", *, verify: bool = False, rebuild: bool = False, patient: bool = True) -> None:
    from kbtray.engine.errand import Errand

    errand = Errand(app)
    job = app.librarian.request_sync(verify=verify, rebuild=rebuild)
    with ProgressBar(tr("Indexing")) as bar:
        errand.finish([job.key], lambda _: bar.show(*app.librarian.progress()), patient=patient)
    for left in app.ledger.about([job.key]):
        if left.error and patient:
            raise KbtrayError(left.error)
        if left.error:
            warn(left.error)


COMMANDS = (search, index)
