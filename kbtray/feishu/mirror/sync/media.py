"""This module holds the job that fetches a document's images, attachments and boards, after its text is saved."""

from msgspec.structs import replace

from kbtray.context import Context
from kbtray.core.errors import KbtrayError, WaitError
from kbtray.feishu.mirror.job_kinds import MediaWork
from kbtray.feishu.mirror.render.downloads import save_medium
from kbtray.feishu.mirror.render.failures import failure_of, more_pressing
from kbtray.feishu.mirror.sync.syncer import Syncer

_BATCH = 20  # The note is written again after this many downloads.


def fetch_media(context: Context, _: str, work: MediaWork) -> None:
    """Download the media that are due, and put them into the note. One that fails stays due, and stops no other."""
    syncer = context.shared(Syncer)
    if not syncer.is_still_wanted(work.order):
        return
    token, store = work.token, syncer.store
    failure: KbtrayError | None = None
    record = store.archive.record(token)
    due = [item for item in record.media.items() if item[1].is_due] if record and record.path else []
    for start in range(0, len(due), _BATCH):
        fetched = {}
        try:
            for key, medium in due[start : start + _BATCH]:
                context.give_way()
                try:
                    fetched[key] = save_medium(store.vault, syncer.client_for(work.order), key, medium)
                except WaitError:
                    raise
                except KbtrayError as error:
                    cause = failure_of(error, has_copy=bool(medium.path))
                    fetched[key] = replace(medium, problem=str(error), is_due=bool(cause))
                    failure = more_pressing(failure, cause)
        finally:
            with store.locked():
                if fetched and (record := store.archive.record(token)):
                    record.media |= fetched
                    store.publish(record, store.stored_document(record))
    if failure:
        raise failure
