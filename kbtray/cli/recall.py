"""This module holds `kbtray ask` and `kbtray digest`, which answer questions and write reviews from the notes."""

import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain

import click

from kbtray.app import App
from kbtray.cli.console import emit, json_option, open_app, questions, report, say, warn
from kbtray.cli.indexing import catch_up
from kbtray.core.addresses import site_of
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.index.search.results import date_of, hit_record, row_record
from kbtray.jobs.shared_kinds import SEND_TO_FEISHU
from kbtray.recall.answers import answering
from kbtray.recall.answers.answering import Answer
from kbtray.recall.answers.blocks import Block
from kbtray.recall.answers.evidence import Evidence
from kbtray.recall.answers.follow_ups import Turn
from kbtray.recall.answers.note_lists import NoteListing
from kbtray.recall.digests import templates
from kbtray.recall.digests.writing import Digest
from kbtray.recall.periods import RequestError
from kbtray.text.folding import one_line, printable


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUESTION")
@click.option(
    "--chat", is_flag=True, help="Then take follow-up questions, one on each line of standard input."
)
@json_option
def ask(words: tuple[str, ...], chat: bool, as_json: bool) -> None:
    """Answer a question from the vault, with citations. "-" answers each line of standard input.

    A question such as "what did I save this week about AI" is answered with a list of notes.
    """
    app = open_app()
    app.indexer.searcher.wake_model()
    catch_up(app)
    earlier: Sequence[Turn] = ()
    for question in chain(questions(words), _follow_ups() if chat and words != ("-",) else ()):
        printer = _Printer(app)
        try:
            on_progress = None if as_json else printer.stream
            answer = answering.ask(
                app, app.indexer.searcher, question, earlier=earlier, on_progress=on_progress
            )
        except KbtrayError as error:
            if words != ("-",) and not chat:
                raise
            # The caller counts on one answer for each line.
            answer = Answer(notices=[str(error)], turns=earlier)
        earlier = answer.turns if chat else ()
        if as_json:
            emit(_record(app, answer))
        else:
            printer.finish(answer)
        for notice in answer.notices:
            warn(notice)


def _follow_ups() -> Iterator[str]:
    """Yield each line of standard input, up to an empty one. A terminal is shown a prompt."""
    lines = questions(("-",))
    while True:
        if sys.stdin.isatty():
            click.secho(tr("Ask a follow-up, or press Enter to end: "), bold=True, nl=False, err=True)
        if not (line := next(lines, "").strip()):
            return
        yield line


def _record(app: App, answer: Answer) -> dict[str, object]:
    def cite(evidence: Evidence) -> dict[str, object]:
        return {**hit_record(evidence.hit, app.vault.root), "passage": evidence.text}

    hits = answer.notes.hits if answer.notes else ()
    return {
        "answer": answer.text,
        "found": bool(answer.citations or hits),
        "generated": answer.is_generated,
        "citations": [cite(each) for each in answer.citations],
        "closest": [cite(each) for each in answer.closest],
        "notes": [row_record(hit, app.vault.root) for hit in hits],
        "dropped": list(answer.dropped),
    }


class _Printer:
    """This prints an answer on the terminal, line by line as the model writes it."""

    def __init__(self, app: App) -> None:
        self._root = app.vault.root
        self._printed = 0  # blocks

    def stream(self, answer: Answer) -> None:
        """Print up to the last cited line that is whole. The rest may change, and a terminal cannot take it back."""
        if answer.is_generated:
            cited = [count for count, block in enumerate(answer.blocks[:-1], 1) if block.sources]
            self._print_new(answer.blocks[: max(cited, default=0)])

    def finish(self, answer: Answer) -> None:
        if answer.notes:
            self._list(answer.notes)
        elif answer.is_generated:
            self._print_new(answer.blocks)
        elif not answer.citations:
            say(answer.text)
        if answer.closest:
            say(tr("The closest passages:"))
        if self._printed or answer.closest:
            click.echo()
        for number, evidence in enumerate(answer.citations or answer.closest, 1):
            place = " › ".join(filter(None, [evidence.note.title, evidence.subheading]))
            click.secho(one_line(f"[{number}] {place}" if answer.citations else place), bold=True)
            if answer.citations and not answer.is_generated:
                click.echo("    " + "".join(map(self._marked, evidence.parts())).replace("\n", "\n    "))
            else:
                say(f"    {evidence.hit.snippet}")
            click.secho(printable(f"    {self._root / evidence.note.path}\n"), dim=True)

    def _list(self, notes: NoteListing) -> None:
        say(notes.heading)
        for hit in notes.hits:
            click.secho(f"\n{one_line(hit.title)}", bold=True)
            say("    " + " · ".join(filter(None, [date_of(hit)[:10], site_of(hit.source)])))
            click.secho(printable(f"    {self._root / hit.path}"), dim=True)

    def _print_new(self, blocks: Sequence[Block]) -> None:
        for block in blocks[self._printed :]:
            click.echo(printable(block.markdown))
            self._printed += 1

    @staticmethod
    def _marked(part: tuple[str, bool]) -> str:
        text, is_key = printable(part[0]), part[1]
        return click.style(f"»{text}«", bold=True) if is_key else text


@click.command()
@click.argument("kind", required=False)
@click.argument("words", nargs=-1, metavar="[TOPIC]")
@click.option("--send", is_flag=True, help="Also send it to the Feishu group.")
@json_option
def digest(kind: str | None, words: tuple[str, ...], send: bool, as_json: bool) -> None:
    """Write a review or a brief to digests/, and print it. With no KIND, list the templates.

    \b
    points, brief, todos  take a topic
    weekly, monthly       take "last", 2026-W52 or 2027-01; by default, the last 7 or 30 days
    """
    app = open_app()
    if kind is None:
        templates.folder_of(app.vault)  # This writes the files that the list names, so they can be edited.
        for each in templates.offered(app.vault):
            record = {"kind": each.kind, "name": each.name, "about": each.about, "path": str(each.file)}
            report(as_json, record, f"{each.kind:<10} {each.name}  ({each.file})")
        return
    try:
        wanted = Digest(app, app.indexer.searcher, kind, " ".join(words), datetime.now().astimezone())
    except RequestError as error:
        raise click.UsageError(printable(str(error))) from None
    if words:
        app.indexer.searcher.wake_model()
    catch_up(app)
    waiter = JobWaiter(app)
    note, notices = wanted.write()
    file = app.vault.root / note.path
    record = {"id": note.id, "path": str(file), "title": note.title, "markdown": note.body}
    report(as_json, record, f"# {note.title}\n\n{note.body}")
    for notice in notices:
        warn(notice)
    if not as_json:
        warn(tr("Written to {file}", file=file))
    if send:
        app.ledger.add(wanted.sending(note.id))
    waiter.finish([note.id], patient=send)
    if send:
        if cause := app.ledger.error_about([note.id]):
            raise KbtrayError(cause)
        if not app.ledger.about([note.id], SEND_TO_FEISHU):
            warn(tr("Sent to Feishu."))
