"""This module holds `kbtray highlight`, which does to a note what the reader's highlight key does."""

import click

from kbtray.cli.console import json_option, note_record, open_app, report
from kbtray.cli.editing import find_note
from kbtray.cli.query_command import QueryCommand
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.text.folding import one_line
from kbtray.text.passage_finding import visible
from kbtray.vault.highlights import add_highlight, remove_highlight
from kbtray.vault.note import Note


# A passage may start with a minus sign, as `-5 degrees` does.
@click.command(cls=QueryCommand)
@click.argument("name", metavar="NOTE")
@click.argument("passage", metavar="TEXT")
@click.option("--note", "comment", default="", metavar="COMMENT", help="Comment on the passage.")
@click.option("--remove", is_flag=True, help="Remove the highlight that holds this text, and its comment.")
@json_option
def highlight(name: str, passage: str, comment: str, remove: bool, as_json: bool) -> None:
    """Highlight a passage. NOTE is a path, an id or a title, and TEXT is the passage as it reads, without markup."""
    if not visible(passage):
        raise click.BadParameter(tr("Select or give the passage to highlight."), param_hint="TEXT")
    if remove and comment:
        raise click.UsageError(tr("Give either --note or --remove."))
    app = open_app()
    waiter, note = JobWaiter(app), find_note(app, name)
    if remove:
        note = remove_highlight(app.vault, note.path, _number_of(note, passage))
    else:
        note = add_highlight(app.vault, note.path, passage, comment)
    highlights = [{"text": each.text, "comment": each.comment} for each in note.highlights]
    report(as_json, note_record(app, note) | {"highlights": highlights}, str(app.vault.root / note.path))
    waiter.finish()


def _number_of(note: Note, passage: str) -> int:
    """Return the number of the first highlight that is this passage, or else of the only one that holds it."""
    texts, wanted = [visible(each.text) for each in note.highlights], visible(passage)
    if wanted in texts:
        return texts.index(wanted)
    holders = [number for number, text in enumerate(texts) if wanted in text]
    if not holders:
        raise KbtrayError(tr("No highlight of this note has “{passage}”.", passage=one_line(passage)))
    if len(holders) > 1:
        raise KbtrayError(
            tr("Several highlights have “{passage}”. Give more of one.", passage=one_line(passage))
        )
    return holders[0]
