"""This module queues pending notes that have no job, as when the ledger was damaged or an editor saved over them."""

from collections.abc import Collection

from kbtray.capture.intake import adopt_unfinished
from kbtray.context import Context
from kbtray.vault.note import PENDING


def requeue_orphans(context: Context, note_ids: Collection[str]) -> bool:
    """Queue the lost jobs again if one of these notes lacks its job, and return whether any was queued."""
    vault = context.vault
    without_job = {*note_ids} - {job.key for job in context.ledger.about(note_ids)}
    pending = (
        entry.id for entry in map(vault.catalogue.entry, without_job) if entry and entry.status == PENDING
    )
    # Another computer's note can arrive before its log does.
    is_ours = any(each in vault.saved_ids and not vault.saved_ids.is_shared(each) for each in pending)
    return is_ours and bool(adopt_unfinished(context, on_request=False))
