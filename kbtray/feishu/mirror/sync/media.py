"""The job that fetches a document's images, attachments and boards, after its text is saved."""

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

_BATCH = 20  # between two writings of the note


def fetch_media(context: Context, _: str, work: MediaWork) -> None:
    syncer = context.shared(Syncer)
    if not syncer.is_still_wanted(work.order):
        return
    token, store = work.token, syncer.store
    failure: KbtrayError | None = None
    card = store.archive.record(token)
    due = [item for item in card.media.items() if item[1].is_due] if card and card.path else []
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
                if fetched and (card := store.archive.record(token)):
                    card.media |= fetched
                    store.publish(card, store.stored_document(card))
    if failure:
        raise failure


def _download(syncer: Syncer, token: str, medium: MediaFile) -> MediaFile:
    syncer.context.give_way()
    try:
        file = syncer.client.download(
            endpoints.BOARD if medium.kind == "board" else endpoints.MEDIUM, bulk=True, token=token
        )
    except RefusalError as error:
        return replace(medium, problem=str(error), is_due=False)
    name = (medium.name or file.file_name) if medium.kind == "file" else ""  # an image's is its caption
    path = save_attachment(syncer.store.vault, file.body, suffix_of(name or file.file_name, file.body))
    return MediaFile(medium.kind, name, path, is_due=False)
