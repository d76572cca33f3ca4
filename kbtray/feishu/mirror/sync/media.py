"""This module holds the job that fetches a document's images, attachments and boards, after its text is saved."""

from msgspec.structs import replace

from kbtray.capture.files.readers import suffix_of
from kbtray.context import Context
from kbtray.core.errors import KbtrayError, PassingError
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.refusals import RefusalError
from kbtray.feishu.mirror.job_kinds import MediaWork
from kbtray.feishu.mirror.model import MediaFile
from kbtray.feishu.mirror.sync.syncer import Syncer
from kbtray.vault.attachments import save_attachment

_BATCH = 20  # The note is written again after this many downloads.


def fetch_media(context: Context, _: str, work: MediaWork) -> None:
    """Download the media that are due, and put them into the note. A passing failure does not stop the others."""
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
                try:
                    fetched[key] = _download(syncer, key, medium)
                except PassingError as error:
                    failure = error
        finally:
            with store.locked():
                if fetched and (record := store.archive.record(token)):
                    record.media |= fetched
                    store.publish(record, store.stored_document(record))
    if failure:
        raise failure


def _download(syncer: Syncer, token: str, medium: MediaFile) -> MediaFile:
    syncer.context.give_way()
    endpoint = endpoints.BOARD if medium.kind == "board" else endpoints.MEDIUM
    try:
        file = syncer.client.download(endpoint, bulk=True, token=token)
    except RefusalError as error:
        return replace(medium, problem=str(error), is_due=False)
    name = (medium.name or file.file_name) if medium.kind == "file" else ""  # An image's name is a caption.
    path = save_attachment(syncer.store.vault, file.body, suffix_of(name or file.file_name, file.body))
    return MediaFile(medium.kind, name, path, is_due=False)
