"""Fetching a model's files from Hugging Face or a mirror of it."""

import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urljoin

import requests

from kbtray.core.addresses import host_of
from kbtray.core.errors import KbtrayError, PassingError
from kbtray.core.i18n import tr
from kbtray.core.limits import MEGABYTE, check_size
from kbtray.index.semantic.model import PIECES, TOKENIZER, WEIGHTS
from kbtray.net import http_client
from kbtray.settings.search import DEFAULT_MODEL
from kbtray.storage.atomic import storage_errors

HUB, MIRROR = "https://huggingface.co", "https://hf-mirror.com"
_SMALL_FILES = ("sentence_bert_config.json", "config_sentence_transformers.json", "1_Pooling/config.json")
_TIMEOUT = (15, 120)
_LARGEST_FILE = 2_500 * MEGABYTE
_TRIES = 4

Progress = Callable[[int, int], object]  # bytes done and in all, of the weights; it may raise to stop


@dataclass(frozen=True)
class Pin:
    revision: str
    sha256: dict[str, str]


PINS = {
    DEFAULT_MODEL: Pin(
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        {
            "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
            "sentence_bert_config.json": "70f4448f31320443fe3557cacea5abf2dcc4915dda8c80646bec9f3bb0aa5a1f",
            "1_Pooling/config.json": "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
            PIECES: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
            WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        },
    )
}


class _MissingError(KbtrayError):
    pass


def download(name: str, folder: Path, *, mirror: bool, progress: Progress) -> None:
    """What `folder` already has of the files is kept, so a download that broke off resumes."""
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        raise KbtrayError(tr("{model} is neither a folder nor a Hugging Face id.", model=name))
    pin = PINS.get(name)
    if mirror and not pin:
        message = tr("kbtray has no checksums for {model}, so it cannot take it from a mirror.", model=name)
        raise KbtrayError(message)
    site = MIRROR if mirror else os.environ.get("HF_ENDPOINT", HUB).rstrip("/")
    base = f"{site}/{name}/resolve/{pin.revision if pin else 'main'}"
    with http_client.service_session() as session:

        def fetch(file: str, *, optional: bool = False) -> bool:
            shown = progress if file == WEIGHTS else lambda *_: None
            try:
                _fetch(session, f"{base}/{file}", folder / file, pin.sha256[file] if pin else "", shown)
            except _MissingError:
                if optional:
                    return False
                message = tr(
                    "{host} does not offer {file} for {model}.", host=host_of(site), file=file, model=name
                )
                raise KbtrayError(message) from None
            return True

        for file in pin.sha256 if pin else ("config.json", WEIGHTS):
            fetch(file)
        if not pin:
            for file in _SMALL_FILES:
                fetch(file, optional=True)
            if not fetch(PIECES, optional=True):
                fetch(TOKENIZER)


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _fetch(session: requests.Session, url: str, file: Path, sha256: str, progress: Progress) -> None:
    if file.exists() and sha256 in ("", sha256_of(file)):
        return
    partial = file.with_name(f"{file.name}.part")
    for tries_left in reversed(range(_TRIES)):
        try:
            announced = _continue(session, url, partial, progress)
            break
        except requests.RequestException as error:
            if not tries_left or not partial.exists():
                raise http_client.explain(error, url) from None
    with storage_errors(file.parent):
        if (sha256 or announced) not in ("", sha256_of(partial)):
            partial.unlink()
            message = tr(
                "{file} from {host} does not match its checksum, and was discarded.",
                file=file.name,
                host=host_of(url),
            )
            raise KbtrayError(message)
        partial.replace(file)


def _continue(session: requests.Session, url: str, partial: Path, progress: Progress) -> str:
    """Fetches what the file lacks. Gives the SHA-256 that the server names for it, if any."""
    done = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={done}-"} if done else {})}
    announced = ""
    for _ in range(http_client.MOST_REDIRECTS):
        with session.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as response:
            announced = announced or response.headers.get("X-Linked-ETag", "").strip('"')
            if response.is_redirect:
                url = urljoin(url, response.headers["Location"])
                continue
            if response.status_code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE or not done:
                _save(
                    response,
                    partial,
                    done if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0,
                    progress,
                )
            return announced if re.fullmatch("[0-9a-f]{64}", announced) else ""
    raise KbtrayError(tr("The page redirects more than {count} times.", count=http_client.MOST_REDIRECTS))


def _save(response: requests.Response, partial: Path, done: int, progress: Progress) -> None:
    if (status := response.status_code) in (
        HTTPStatus.UNAUTHORIZED,
        HTTPStatus.FORBIDDEN,
        HTTPStatus.NOT_FOUND,
    ):
        raise _MissingError
    if not response.ok:
        raise PassingError(
            tr("{host} is busy or broken (HTTP {status}).", host=host_of(response.url), status=status)
        )
    total = done + (response.raw.length_remaining or 0)
    with storage_errors(partial.parent):
        partial.parent.mkdir(parents=True, exist_ok=True)
        file = partial.open("ab" if done else "wb", buffering=0)
    with file:
        for block in response.iter_content(1 << 18):
            done += len(block)
            check_size(max(done, total), _LARGEST_FILE)
            with storage_errors(partial.parent):
                file.write(block)
            progress(done, max(done, total))
