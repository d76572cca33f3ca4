"""This module fetches a picture, board or file, and makes sure that an error page is not taken for it."""

import mimetypes

from kbtray.feishu.api.client import Client
from kbtray.feishu.api.endpoints import Endpoint
from kbtray.feishu.api.refusals import busy
from kbtray.net.http_client import Download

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
