"""This module makes the model that the settings name ready to use."""

import shutil
from collections.abc import Callable
from math import inf
from pathlib import Path

from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.semantic import hub
from kbtray.index.semantic.model import (
    PIECES,
    TOKENIZER,
    WEIGHTS,
    folder_of,
    has_former_model,
    local_source,
    read_info,
    sha256_of,
)
from kbtray.index.storage.segments import checksum
from kbtray.processes import child
from kbtray.settings.search import FORMER_MODEL
from kbtray.storage.atomic import storage_errors
from kbtray.storage.locks import Lock

_CONVERSION_SECONDS = 3600


def install(context: Context, *, mirror: bool, progress: Callable[[int, int], object]) -> None:
    """Download or read the model, and convert it. Do nothing if it is already installed and whole."""
    name, local = context.settings.search.model, local_source(context)
    folder, replaces_former = folder_of(context, name), has_former_model(context)
    downloads = folder.with_name(f"{folder.name}.download")
    with storage_errors(folder.parent):
        folder.parent.mkdir(exist_ok=True)
    with Lock(folder.parent / "installing.lock"):
        info = read_info(folder)
        is_whole = info and info.checksum == checksum(folder)
        if is_whole and not local:
            return
        if not local:
            hub.download(name, downloads, mirror=mirror, progress=progress)
        source = local or downloads
        for needed in ("config.json", WEIGHTS, PIECES if (source / PIECES).exists() else TOKENIZER):
            if not (source / needed).is_file():
                raise KbtrayError(
                    tr("The model's folder {folder} has no {file}.", folder=source, file=needed)
                )
        fingerprint = sha256_of(source / WEIGHTS)[:16]
        if not (info and is_whole and info.fingerprint == fingerprint):
            _convert(source, folder, name, fingerprint)
        shutil.rmtree(downloads, ignore_errors=True)
        if replaces_former:
            shutil.rmtree(folder_of(context, FORMER_MODEL), ignore_errors=True)


def _convert(source: Path, folder: Path, name: str, fingerprint: str) -> None:
    """Convert the model in a child, since the tray would never give back the memory that this takes."""
    unfinished = folder.with_name(f"{folder.name}.new")
    with storage_errors(folder.parent):
        shutil.rmtree(unfinished, ignore_errors=True)
        unfinished.mkdir()
        try:
            arguments = (source, unfinished, name, fingerprint)
            child.ask(
                "convert-model", *arguments, answer_type=object, seconds=_CONVERSION_SECONDS, memory=inf
            )
        except KbtrayError:
            shutil.rmtree(unfinished, ignore_errors=True)
            raise
        shutil.rmtree(folder, ignore_errors=True)
        unfinished.rename(folder)
