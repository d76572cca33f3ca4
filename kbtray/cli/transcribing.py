"""This module holds `kbtray transcribe`."""

import click

from kbtray.cli.console import ProgressBar, json_option, note_record, open_app, report
from kbtray.cli.editing import find_note
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.speech import requesting, workspace


@click.command()
@click.argument("name", metavar="NOTE")
@json_option
def transcribe(name: str, as_json: bool) -> None:
    """Add the words of a note's video, podcast or sound file, and wait.

    Subtitles are used if there are any. Otherwise the sound goes to llm.speech_model, which may cost money.
    """
    app = open_app()
    waiter, note = JobWaiter(app), find_note(app, name)
    requesting.request(app, note)
    with ProgressBar(tr("Minutes transcribed")) as bar:
        waiter.finish([note.id], lambda _: bar.show(*workspace.minutes_heard(app, note.id)))
    if failure := requesting.take_failure(app, note.id):
        raise KbtrayError(failure)
    record = note_record(app, app.vault.find(note.id) or note)
    report(as_json, record, str(record["path"]))
