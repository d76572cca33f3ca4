"""This module fetches a picture, board or file, and makes sure that an error page is not taken for it."""

import mimetypes

from kbtray.core.loading import import_lock
from kbtray.feishu.api import endpoints
from kbtray.feishu.api.client import Client
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.refusals import busy
from kbtray.feishu.mirror.model import MediaFile
from kbtray.net.http_client import Download
from kbtray.vault.attachments import save_attachment
from kbtray.vault.store import Vault

_NOTICES = {"text/html": b"<", "application/json": b"{"}  # how an error of each type begins


def download(client: Client, endpoint: Endpoint, token: str, name: str) -> Download:
    """Return the file with this token. `name` is what the document or the listing calls it, if anything."""
    file = client.download(endpoint, bulk=True, token=token)
    if not file.file_name:  # Feishu names its files, but a gateway does not name its error pages.
        kind = file.content_type.partition(";")[0].strip().lower()
        is_notice = kind in _NOTICES and file.body.lstrip().startswith(_NOTICES[kind])
        if not file.body or (is_notice and mimetypes.guess_type(name)[0] != kind):
            raise busy()
    return file


def save_medium(vault: Vault, client: Client, token: str, medium: MediaFile) -> MediaFile:
    """Download a document's image, attachment or board into the vault."""
    with import_lock:  # Only documents with media need the readers.
        from kbtray.capture.files.readers import suffix_of  # noqa: PLC0415

    endpoint = endpoints.BOARD if medium.kind == "board" else endpoints.MEDIUM
    name = medium.name if medium.kind == "file" else ""  # An image's name is a caption.
    file = download(client, endpoint, token, name)
    if medium.kind == "file":
        name = name or file.file_name
    path = save_attachment(vault, file.body, suffix_of(name or file.file_name, file.body))
    return MediaFile(medium.kind, name, path, is_due=False)
