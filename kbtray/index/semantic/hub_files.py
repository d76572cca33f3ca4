"""The "download-model" child runs this module. It is the only one that imports huggingface_hub.

`hf_hub_download` throws a partial file away, so a download that was cancelled would start again from nothing.
This module therefore calls the two steps beneath it, `get_hf_file_metadata` and `http_get`, on a file of its own.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

import httpx2
import requests
import urllib3
from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url, set_client_factory
from huggingface_hub.file_download import http_get
from huggingface_hub.utils.tqdm import silent_tqdm

from kbtray.core.addresses import host_of
from kbtray.core.errors import KbtrayError, PassingError
from kbtray.core.i18n import tr
from kbtray.core.limits import MEGABYTE, check_size
from kbtray.index.semantic.model import PIECES, TOKENIZER, WEIGHTS, Pin, sha256_of
from kbtray.net import http_client
from kbtray.processes import parent
from kbtray.storage.atomic import storage_errors

_SMALL_FILES = ("sentence_bert_config.json", "config_sentence_transformers.json", "1_Pooling/config.json")
_TIMEOUT = (15, 120)
_LARGEST_FILE = 2_500 * MEGABYTE
_BLOCK_BYTES = 1 << 18


class _MissingError(KbtrayError):
    """The site does not offer the file, or offers it only to those who have signed in."""


def download(site: str, name: str, pin: Pin | None, folder: Path) -> None:
    """Fetch the model's files that the folder lacks, and tell the parent how far the weights have come."""
    set_client_factory(lambda: httpx2.Client(transport=_Transport(), follow_redirects=True, trust_env=False))
    # WORKAROUND: The library's blocks of 10 MB are too coarse for progress and cancelling on a slow line.
    constants.DOWNLOAD_CHUNK_SIZE = _BLOCK_BYTES

    def fetch(file: str, *, optional: bool = False) -> bool:
        url = hf_hub_url(name, file, revision=pin.revision if pin else None, endpoint=site)
        try:
            _fetch(url, folder / file, pin.sha256[file] if pin else "")
        except _MissingError:
            if optional:
                return False
            message = tr(
                "{host} does not offer {file} for {model}.", host=host_of(site), file=file, model=name
            )
            raise KbtrayError(message) from None
        except httpx2.TooManyRedirects:
            raise PassingError(tr("The connection to {host} broke off.", host=host_of(site))) from None
        except httpx2.RequestError as error:
            raise http_client.explain(error.__cause__ or error, url) from None
        return True

    for file in pin.sha256 if pin else ("config.json", WEIGHTS):
        fetch(file)
    if not pin:
        for file in _SMALL_FILES:
            fetch(file, optional=True)
        if not fetch(PIECES, optional=True):
            fetch(TOKENIZER)


def _fetch(url: str, file: Path, sha256: str) -> None:
    """Complete the file, and check it against the pinned hash or else the one that the site announces."""
    if file.exists() and sha256 in ("", sha256_of(file)):
        return
    found = get_hf_file_metadata(url, token=False)
    check_size(found.size or 0, _LARGEST_FILE)
    if not sha256 and re.fullmatch("[0-9a-f]{64}", found.etag or ""):
        sha256 = str(found.etag)
    partial = file.with_name(f"{file.name}.part")
    with storage_errors(file.parent):
        file.parent.mkdir(parents=True, exist_ok=True)
        can_resume = partial.exists() and partial.stat().st_size <= (found.size or 0)
        with _PartialFile(io.FileIO(partial, "a" if can_resume else "w")) as stream:
            stream.total = (found.size or 0) if file.name == WEIGHTS else None
            try:
                options: dict[str, Any] = {
                    "headers": {"Accept-Encoding": "identity"},
                    "tqdm_class": silent_tqdm,
                }
                http_get(url, stream, resume_size=stream.tell(), expected_size=found.size, **options)
                has_its_size = True
            except OSError as error:
                # With a number, the disk is at fault. Without one, it is the library's check of the size.
                if error.errno:
                    raise
                has_its_size = False
        if not has_its_size or sha256 not in ("", sha256_of(partial)):
            partial.unlink()
            place = {"file": file.name, "host": host_of(url)}
            raise KbtrayError(
                tr("{file} from {host} does not match its checksum, and was discarded.", **place)
            )
        partial.replace(file)


class _PartialFile(io.BufferedWriter):
    """This file keeps to the size limit, and reports each block that it has stored if it has a `total`."""

    total: int | None = None

    def write(self, block: Any) -> int:
        done = self.tell() + len(block)
        check_size(done, _LARGEST_FILE)
        super().write(block)
        self.flush()  # The parent cancels by killing this process.
        if self.total is not None:
            parent.consult([done, max(done, self.total)])
        return len(block)


class _Transport(httpx2.BaseTransport):
    """This sends the library's requests through kbtray's own session, for its proxies and certificates.

    The library's own client fails on any SOCKS proxy unless one more package is installed, and on socks4 even then.
    """

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        with _as_read_error():
            response = http_client.service_session().request(
                request.method, str(request.url), headers=dict(request.headers), stream=True, timeout=_TIMEOUT
            )
        status = response.status_code
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
            raise _MissingError
        if not response.ok:  # The library would sleep for as long as a busy site tells it to.
            raise PassingError(
                tr("{host} is busy or broken (HTTP {status}).", host=request.url.host, status=status)
            )
        headers = [
            (name.encode("latin-1"), value.encode("latin-1")) for name, value in response.headers.items()
        ]
        return httpx2.Response(status, headers=headers, content=_body(response))


def _body(response: requests.Response) -> Iterator[bytes]:
    with response, _as_read_error():
        yield from response.raw.stream(_BLOCK_BYTES, decode_content=False)


@contextmanager
def _as_read_error() -> Iterator[None]:
    """Turn a broken connection into the error after which the library resumes."""
    try:
        yield
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise httpx2.ReadError(type(error).__name__) from error
