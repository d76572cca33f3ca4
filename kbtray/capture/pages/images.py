"""This module saves a note's images in the vault. Those that must be downloaded wait until its text is searchable."""

import base64
import re
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote_to_bytes, urlsplit

from requests.utils import requote_uri

from kbtray.capture.discarding import trash_unused_attachments
from kbtray.capture.files.readers import pictures
from kbtray.capture.job_kinds import IMAGES, IMPORTED_IMAGES, ImagesOrder
from kbtray.capture.pages import stored_pages
from kbtray.context import Context
from kbtray.core.addresses import for_storing, host_of, is_web_address, server_of
from kbtray.core.errors import (
    ErrorCode,
    KbtrayError,
    PassingError,
    Postponed,
    PrivateAddressError,
    StorageError,
)
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_FILE, MOST_IMAGES, LimitError
from kbtray.net import http_client
from kbtray.net.reach import Reach
from kbtray.vault import origins
from kbtray.vault.attachments import save_attachment
from kbtray.vault.edits import new_version_of, relative_link, swap_text
from kbtray.vault.note import Note
from kbtray.vault.store import Vault

_AT_ONCE = 6
_TRY_SECONDS = 120  # Images that have not been begun by then wait for the next try.
_ACCEPT = "image/webp,image/png,image/svg+xml,image/*;q=0.8,*/*;q=0.5"
# Code is matched only so that an image written inside it is passed over.
_IMAGE_OR_CODE = re.compile(
    r"^[ \t>]*+(?:[-*+] +|\d+\. +)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|\\.|(?<!`)(?P<ticks>`++)[^\n]{1,2000}?(?P=ticks)"
    r"|(?P<start>!\[(?:\\.|[^\]\\\n]){0,2000}+\]\()(?P<address>(?:https?://|data:image/)[^\s()]++)\)",
    re.MULTILINE,
)


class ImagesError(KbtrayError):
    """Some of a note's images were not saved. Their addresses stay in the note."""

    code = ErrorCode.IMAGES


class _PassingImagesError(ImagesError, PassingError):
    """Trying again may save the missing images."""


def with_local_images(vault: Vault, markdown: str, note_path: str, saved: Mapping[str, str] = {}) -> str:
    """Return the Markdown with a link to an attachment for each image that needs no download.

    Those are the images that are embedded as `data:` addresses, and those in `saved`, which maps addresses to
    attachments.
    """
    if "![" not in markdown:
        return markdown
    addresses = map(_address, _IMAGE_OR_CODE.finditer(markdown))
    embedded = list(dict.fromkeys(address for address in addresses if address.startswith("data:")))
    saved = {**saved, **{address: save_embedded(vault, address) for address in embedded[:MOST_IMAGES]}}
    local = _IMAGE_OR_CODE.sub(lambda match: _localised(match, note_path, saved), markdown)
    return f"{local.rstrip()}\n\n*{_too_many()}*" if len(embedded) > MOST_IMAGES else local


def _localised(match: re.Match[str], note_path: str, saved: Mapping[str, str]) -> str:
    """Return an image's Markdown, pointing at its attachment if it has been saved."""
    if attachment := saved.get(address := _address(match)):
        return f"{match['start']}{relative_link(note_path, attachment)})"
    # The megabytes of an embedded image would be indexed as words.
    return "" if address.startswith("data:") else match[0]


def _too_many() -> str:
    return tr("Only the first {count} images of a note are saved.", count=MOST_IMAGES)


def without_embedded(markdown: str) -> str:
    """Return the Markdown without the data of its embedded images."""
    return re.sub(r"\(data:image/[^\s()]*", "(", markdown)


def save_embedded(vault: Vault, address: str) -> str:
    """Save the picture in a `data:` address and return its attachment's path, or nothing if it holds no picture."""
    head, _, content = address.partition(",")
    try:
        data = unquote_to_bytes(content)
        data = base64.b64decode(data + b"==") if head.endswith(";base64") else data
        suffix = pictures.check(data)
    except (ValueError, KbtrayError):
        return ""
    return save_attachment(vault, data, suffix)


def queue_images(context: Context, note: Note, referer: str, *, may_reach_private: bool = False) -> None:
    """Queue the job that downloads a note's images, if it has any and the user wants them saved."""
    if context.settings.capture.save_images and _remote_addresses(context.vault, note):
        kind = IMPORTED_IMAGES if origins.origin_of(note.get("via")).is_bulk else IMAGES
        order = ImagesOrder(referer and for_storing(referer), may_reach_private)
        context.ledger.add(kind.job(note.id, order))


def save_images(context: Context, note_id: str, order: ImagesOrder) -> None:
    """Download a note's images, and point the note at the copies. This is the handler of `IMAGES` jobs."""
    vault = context.vault
    if not (note := vault.find(note_id)) or not context.settings.capture.save_images:
        return
    addresses = _remote_addresses(vault, note)
    room = max(MOST_IMAGES - len(set(re.findall(r"attachments/\w{24}", note.body))), 0)
    fetch = partial(_download, context, order, note, time.monotonic() + _TRY_SECONDS)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        results = dict(zip(addresses, pool.map(fetch, addresses[:room]), strict=False))
    saved = {address: result for address, result in results.items() if isinstance(result, str)}
    with vault.locked():
        if not (note := vault.find(note_id)):  # The capture has been undone meanwhile.
            trash_unused_attachments(vault, {PurePosixPath(path).name for path in saved.values()})
            return
        if not all((vault.root / path).exists() for path in saved.values()):
            raise Postponed()  # One has gone to the trash with another note, so it must be saved again.
        stored_pages.remember_images(context, note.id, saved)
        for version in _with_new_version(vault, note):
            arrived = (match for match in _remote_images(version) if _address(match) in saved)
            swaps = {match[0]: _localised(match, version.path, saved) for match in arrived}
            swap_text(vault, version.path, swaps)
    _report([result for result in results.values() if isinstance(result, KbtrayError)])
    if len(addresses) > room:
        raise ImagesError(_too_many())


def _download(
    context: Context, order: ImagesOrder, note: Note, deadline: float, url: str
) -> str | KbtrayError:
    """Save one image and return its attachment's path. An error is returned too, so that the others go on."""
    if context.yielding.is_set():
        return Postponed()
    if time.monotonic() > deadline:
        return PassingError(tr("{host} did not answer in time.", host=host_of(url)))
    headers = {"Accept": _ACCEPT} | _referer(order.referer, url, note.is_private)
    reach = Reach(context.settings.capture.trusted_hosts, on_purpose=order.may_reach_private)
    try:
        image = http_client.download(url, reach, limit=lambda _: LARGEST_FILE, headers=headers, seconds=30)
        return save_attachment(context.vault, image.body, pictures.check(image.body))
    except KbtrayError as error:
        return error


def _referer(page: str, image: str, is_private: bool) -> dict[str, str]:
    """Return the Referer header, since image hosts refuse a foreign or missing one.

    Of a private page, another host learns only the site.
    """
    if not page:
        return {}
    is_whole = not is_private or host_of(page) == host_of(image)
    referer = page.partition("#")[0] if is_whole else f"{urlsplit(page).scheme}://{server_of(page)}/"
    return {"Referer": requote_uri(referer)}


def _report(errors: list[KbtrayError]) -> None:
    """Raise one error that stands for all of these, if there are any."""
    for error in errors:
        if isinstance(error, StorageError | Postponed):
            raise error
    if errors:
        message = tr("Images not saved: {count}. {cause}", count=len(errors), cause=errors[0])
        is_final = all(isinstance(error, PrivateAddressError | LimitError) for error in errors)
        raise ImagesError(message) if is_final else _PassingImagesError(message)


def _with_new_version(vault: Vault, note: Note) -> Iterator[Note]:
    """Yield the note, and the `.new-version.md` file beside it if there is one."""
    yield note
    with suppress(KbtrayError):
        yield vault.read(new_version_of(note.path))


def _remote_addresses(vault: Vault, note: Note) -> list[str]:
    matches = (match for version in _with_new_version(vault, note) for match in _remote_images(version))
    return list(dict.fromkeys(map(_address, matches)))


def _remote_images(note: Note) -> Iterator[re.Match[str]]:
    if "![" in note.body:
        yield from (match for match in _IMAGE_OR_CODE.finditer(note.body) if is_web_address(_address(match)))


def _address(match: re.Match[str]) -> str:
    return (match["address"] or "").replace("&amp;", "&")
