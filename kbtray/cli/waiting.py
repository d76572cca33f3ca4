"""This module lets a command wait for its captures, and print how each has ended."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from kbtray.app import App
from kbtray.cli.console import (
    ProgressBar,
    note_record,
    report,
    warn,
)
from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.job_waiter import JobWaiter
from kbtray.vault.note import Note


def wait_and_report(
    app: App,
    waiter: JobWaiter,
    note_ids: Sequence[str],
    as_json: bool,
    clippings: Mapping[str, Note] | None = None,
) -> bool:
    """Wait for the notes, print how each ended up, and return whether all have their content.

    `clippings` has, by id, the files of another clipper that stand for some of them. The vault does not know those ids.
    """
    with ProgressBar(tr("Capturing")) as bar:
        waiter.finish(note_ids, lambda left: bar.show(len(note_ids) - left, len(note_ids)))
    errors = {job.key: job.error for job in app.ledger.about(note_ids) if job.error}
    # A proxy that is down is one problem, however many links wait for it.
    proxy_errors = {job.key: job.error for job in app.ledger.about(note_ids) if job.code is ErrorCode.PROXY}
    all_well, held_back = True, 0
    for note_id in note_ids:
        note, error = None, errors.get(note_id, "")
        with suppress(KbtrayError):  # The vault may be away.
            note = (clippings or {}).get(note_id) or app.vault.find(note_id)
        if note is None:
            warn(tr("{cause} The capture is kept, and will be saved when it can be.", cause=error))
            all_well = False
            continue
        error = note.get("error") or error
        record = note_record(app, note) | ({"error": error} if note.awaits_content else {})
        report(as_json, record, str(record["path"]))
        if error and note_id not in proxy_errors:
            warn(f"{note.title}: {error}")
        elif note.awaits_content and not error:
            held_back += 1
        all_well &= not note.awaits_content
    for error in dict.fromkeys(proxy_errors.values()):
        warn(error)
    if held_back:
        warn(
            tr(
                "Not tried yet: {count}. A site that keeps failing is left alone for a while.",
                count=held_back,
            )
        )
    return all_well
