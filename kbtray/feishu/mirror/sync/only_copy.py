"""This module protects a note that is the only copy of a document, because this computer has no stored replies.

That is so on a second computer, and after the data folder was lost. Nothing can then stand in for what Feishu refuses.
"""

import re
from datetime import datetime

from kbtray.core.errors import KbtrayError, WaitError
from kbtray.feishu.api.client import Client
from kbtray.feishu.mirror.model import DocumentRecord, ListedDocument, MediaFile
from kbtray.feishu.mirror.render.downloads import save_medium
from kbtray.feishu.mirror.render.reading import ParsedDocument
from kbtray.feishu.mirror.storage.store import MirrorStore
from kbtray.vault.note import Note

_ATTACHMENT = re.compile(r"\]\([^()\s]*attachments/([^()\s]+)\)")


def would_lose_a_part(note: Note, document: ParsedDocument) -> bool:
    """Say whether a part could not be read for which the note has no placeholder, and so may have the content."""
    links = (block.url_in("") for block in document.blocks if block.problem)
    return not all(link and f"{link})" in note.body for link in links)


def fetch_media_first(
    store: MirrorStore, client: Client, note: Note, entry: ListedDocument, document: ParsedDocument
) -> dict[str, MediaFile]:
    """Download a document's media before its note is written again. Raise if the note would lose one of its files."""
    if not (had := set(_ATTACHMENT.findall(note.body))):
        return {}
    draft = DocumentRecord(entry=entry, note_id=note.id, collected_at=datetime.now(), path=note.path)
    fetched, refusal = {}, None
    for token, medium in store.body_of(draft, document)[1].media.items():
        try:
            fetched[token] = save_medium(store.vault, client, token, medium)
        except WaitError:
            raise
        except KbtrayError as error:
            refusal = error
    if refusal and not had <= {medium.path.rpartition("/")[2] for medium in fetched.values()}:
        raise refusal
    return fetched
