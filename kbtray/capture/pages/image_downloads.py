"""This module has the job that downloads a note's images, after its text is searchable.

The browser extension sends the images of the pages that it saves, and the job gets only those that it could not.
"""

import re
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import PurePosixPath

from kbtray.capture.discarding import trash_unused_attachments
from kbtray.capture.files.readers import pictures
from kbtray.capture.job_kinds import ImagesOrder
from kbtray.capture.pages import images, picture_text, stored_pages
from kbtray.context import Context
from kbtray.core.addresses import host_of
from kbtray.core.errors import (
    ErrorCode,
    KbtrayError,
    PassingError,
    Postponed,
    PrivateAddressError,
    ProxyDownError,
    StorageError,
)
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_FILE, MOST_IMAGES, LimitError
from kbtray.net import http_client
from kbtray.net.reach import Reach
from kbtray.vault.attachments import save_attachment
from kbtray.vault.edits import swap_text
from kbtray.vault.note import Note

_AT_ONCE = 6
_TRY_SECONDS = 120  # Images that have not been begun by then wait for the next try.
_ACCEPT = "image/webp,image/png,image/svg+xml,image/*;q=0.8,*/*;q=0.5"


class ImagesError(KbtrayError):
    """Some of a note's images were not saved. Their addresses stay in the note."""

    code = ErrorCode.IMAGES


class _PassingImagesError(ImagesError, PassingError):
    """Trying again may save the missing images."""


def save_images(context: Context, note_id: str, order: ImagesOrder) -> None:
    """Download a note's images, and point the note at the copies. This is the handler of `IMAGES` jobs."""
    vault = context.vault
    if not (note := vault.find(note_id)) or not context.settings.capture.save_images:
        return
    addresses = [address for address in images.remote_addresses(vault, note) if address not in order.refused]
    room = _room_in(note)
    fetch = partial(_download, context, order, note, time.monotonic() + _TRY_SECONDS)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        results = dict(zip(addresses, pool.map(fetch, addresses[:room]), strict=False))
    saved = {address: result for address, result in results.items() if isinstance(result, str)}
    with vault.locked():
        # This comes first, since a second run after a crash would find nothing left to download.
        if saved and (note := vault.find(note_id)):
            picture_text.queue_if_wanted(context, note, saved.values())
        if not _use_saved(context, note_id, saved):
            return
    _report([result for result in results.values() if isinstance(result, KbtrayError)])
    if len(addresses) > room:
        raise ImagesError(images.too_many())


def save_given_images(context: Context, note: Note, given: Mapping[str, bytes]) -> None:
    """Point a note at the images that the user's browser has read, which are given by their addresses."""
    wanted = [address for address in images.remote_addresses(context.vault, note) if address in given]
    saved = {}
    for address in wanted[: _room_in(note)]:
        try:
            suffix = pictures.check(given[address])
        except KbtrayError:
            continue  # Its address stays in the note, and the download then reports it.
        saved[address] = save_attachment(context.vault, given[address], suffix)
    _use_saved(context, note.id, saved)


def download_image(context: Context, url: str, order: ImagesOrder, *, is_private: bool) -> bytes:
    """Download one image of the page that `order` describes. It may reach only what that page may."""
    headers = {"Accept": _ACCEPT} | http_client.referer(order.referer, url, is_private=is_private)
    reach = Reach(context.settings.capture.trusted_hosts, on_purpose=order.may_reach_private)
    return http_client.download(url, reach, limit=lambda _: LARGEST_FILE, headers=headers, seconds=30).body


def _room_in(note: Note) -> int:
    return max(MOST_IMAGES - len(set(re.findall(r"attachments/\w{24}", note.body))), 0)


def _use_saved(context: Context, note_id: str, saved: dict[str, str]) -> bool:
    """Replace addresses in a note with the attachments that they have become. Return False if the note is gone."""
    vault = context.vault
    with vault.locked():
        if not (note := vault.find(note_id)):  # The capture has been undone meanwhile.
            trash_unused_attachments(vault, {PurePosixPath(path).name for path in saved.values()})
            return False
        if not all((vault.root / path).exists() for path in saved.values()):
            raise Postponed()  # One has gone to the trash with another note, so it must be saved again.
        stored_pages.remember_images(context, note.id, saved)
        for version in images.with_new_version(vault, note):
            arrived = (match for match in images.remote_images(version) if images.address_of(match) in saved)
            swaps = {match[0]: images.localised(match, version.path, saved) for match in arrived}
            swap_text(vault, version.path, swaps)
    return True


def _download(
    context: Context, order: ImagesOrder, note: Note, deadline: float, url: str
) -> str | KbtrayError:
    """Save one image and return its attachment's path. An error is returned too, so that the others go on."""
    if context.yielding.is_set():
        return Postponed()
    if time.monotonic() > deadline:
        return PassingError(tr("{host} did not answer in time.", host=host_of(url)))
    try:
        image = download_image(context, url, order, is_private=note.is_private)
        return save_attachment(context.vault, image, pictures.check(image))
    except KbtrayError as error:
        return error


def _report(errors: list[KbtrayError]) -> None:
    """Raise one error that stands for all of these, if there are any."""
    for error in errors:
        if isinstance(error, StorageError | Postponed | ProxyDownError):
            raise error
    if errors:
        message = tr("Images not saved: {count}. {cause}", count=len(errors), cause=errors[0])
        is_final = all(isinstance(error, PrivateAddressError | LimitError) for error in errors)
        raise ImagesError(message) if is_final else _PassingImagesError(message)
