"""This module writes the notes of a batch: the many links of one import, or of one copy."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from kbtray.capture import clippings, intake
from kbtray.capture.captures import Capture
from kbtray.capture.job_kinds import BatchEntries
from kbtray.capture.pages.fetch_errors import OneTimeLinkError
from kbtray.context import Context
from kbtray.core.errors import KbtrayError, Postponed, WaitError
from kbtray.links.one_time import is_secret
from kbtray.vault import origins
from kbtray.vault.note import FAILED

T = TypeVar("T")
LEAST_PER_TURN = 100  # notes; with no minimum, two imports would hand the engine to each other for ever
_WORK_SECONDS, _REST_SECONDS = 0.02, 0.005


def make_notes(context: Context, key: str, batch: BatchEntries) -> None:
    """Write each entry's note, and then queue the fetches. This is the handler of `BATCH` jobs."""
    context.vault.scan()  # An earlier try may have been killed between writing a note and cataloguing it.
    made = 0
    for note_id, entry in with_rests(batch.entries.items()):
        if context.yielding.is_set() and made >= LEAST_PER_TURN:
            raise Postponed()
        with context.vault.locked():
            if not context.ledger.has(key):  # The user has undone the copy.
                return
            try:
                save = save_imported if entry.via == origins.IMPORT else _save_copied
                made += save(context, note_id, entry)
            except WaitError:
                raise
            except KbtrayError:  # An existing note that cannot be edited must not hold up the other links.
                if not context.vault.knows(note_id):
                    raise
    intake.adopt_unfinished(context, on_request=False)


def with_rests(items: Iterable[T]) -> Iterator[T]:
    """Yield the items with a short rest now and then, in which a fresh capture can take the vault's lock."""
    rested_at = time.monotonic()
    for item in items:
        yield item
        if time.monotonic() - rested_at > _WORK_SECONDS:
            time.sleep(_REST_SECONDS)
            rested_at = time.monotonic()


def _save_copied(context: Context, note_id: str, entry: Capture) -> bool:
    """Save a copied link, and return whether its note is new.

    A copy is a fresh capture, so it brings a deleted note back, but only the first time that this job runs.
    """
    if context.vault.saved_ids.has_capture(note_id, entry.collected_at.timestamp()):
        return False
    return intake.save_link(context, entry, keep_if_away=False).is_new


def save_imported(context: Context, note_id: str, entry: Capture) -> bool:
    """Save an imported link or text, and return whether its note is new. A deleted note stays deleted."""
    vault, entry = context.vault, intake.with_privacy(context, entry)
    if vault.knows(note_id):
        if known := vault.catalogue.entry(note_id):
            if known.id not in vault.saved_ids:  # An earlier try was killed before it logged the id.
                vault.saved_ids.add(known.id)
            if entry.tags or entry.remark:
                intake.add_to(vault, vault.read(known.path), entry)
        return False
    if clippings.join_clipping(vault, note_id, entry):
        return False
    if entry.text:
        intake.write_text(context, entry)
    else:
        draft = intake.pending_draft(entry)
        if is_secret(entry.url):
            refusal = {"status": FAILED, "error": str(OneTimeLinkError())}
            draft = replace(draft, fields={**draft.fields, **refusal})
        vault.create(note_id, "web", draft, entry.collected_at)
    return True
