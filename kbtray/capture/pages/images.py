"""Saving a note's images in the vault, after its text is searchable."""

import base64
import re
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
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
_TRY_SECONDS = 120  # images not begun by then wait for the next try
_ACCEPT = "image/webp,image/png,image/svg+xml,image/*;q=0.8,*/*;q=0.5"
# Code is matched only so that an image written inside it is passed over.
_IMAGE_OR_CODE = re.compile(
    r"^[ \t>]*+(?:[-*+] +|\d+\. +)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|\\.|(?<!`)(?P<ticks>`++)[^\n]{1,2000}?(?P=ticks)"
    r"|(?P<start>!\[(?:\\.|[^\]\\\n]){0,2000}+\]\()(?P<address>(?:https?://|data:image/)[^\s()]++)\)",
    re.MULTILINE,
)


class ImagesError(KbtrayError):
    code = ErrorCode.IMAGES


class _PassingImagesError(ImagesError, PassingError):
    pass


def with_local_images(vault: Vault, markdown: str, note_path: str, saved: Mapping[str, str] = {}) -> str:
    """What needs no network: images that the text carries within it, and those that were saved before."""
    if "![" not in markdown:
        return markdown
    addresses = map(_address, _IMAGE_OR_CODE.finditer(markdown))
    embedded = list(dict.fromkeys(address for address in addresses if address.startswith("data:")))
    saved = {**saved, **{address: save_embedded(vault, address) for address in embedded[:MOST_IMAGES]}}
    local = _IMAGE_OR_CODE.sub(lambda match: _localised(match, note_path, saved), markdown)
    return f"{local.rstrip()}\n\n*{_too_many()}*" if len(embedded) > MOST_IMAGES else local


def _localised(match: re.Match[str], note_path: str, saved: Mapping[str, str]) -> str:
    if attachment := saved.get(address := _address(match)):
        return f"{match['start']}{relative_link(note_path, attachment)})"
    # The megabytes of an embedded image would be indexed as words.
    return "" if address.startswith("data:") else match[0]


def _too_many() -> str:
    return tr("Only the first {count} images of a note are saved.", count=MOST_IMAGES)


def without_embedded(markdown: str) -> str:
    return re.sub(r"\(data:image/[^\s()]*", "(", markdown)


def save_embedded(vault: Vault, address: str) -> str:
    """The attachment for a `data:` address, or nothing if it holds no picture."""
    head, _, content = address.partition(",")
    try:
        data = unquote_to_bytes(content)
        data = base64.b64decode(data + b"==") if head.endswith(";base64") else data
        suffix = pictures.check(data)
    except (ValueError, KbtrayError):
        return ""
    return save_attachment(vault, data, suffix)


def queue_images(context: Context, note: Note, referer: str, *, may_reach_private: bool = False) -> None:
    if context.settings.capture.save_images and any(
        any(_remote_images(version)) for version in _versions(context.vault, note)
    ):
        kind = IMPORTED_IMAGES if origins.origin_of(note.get("via")).is_bulk else IMAGES
        order = ImagesOrder(referer and for_storing(referer), may_reach_private)
        context.ledger.add(kind.job(note.id, order))


def save_images(context: Context, note_id: str, order: ImagesOrder) -> None:
    vault = context.vault
    if not (note := vault.find(note_id)) or not context.settings.capture.save_images:
        return
    addresses = list(dict.fromkeys(_address(m) for n in _versions(vault, note) for m in _remote_images(n)))
    room = max(MOST_IMAGES - len(set(re.findall(r"attachments/\w{24}", note.body))), 0)
    fetch = _fetcher(context, order, note)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        results = dict(zip(addresses, pool.map(fetch, addresses[:room]), strict=False))
    saved = {address: result for address, result in results.items() if isinstance(result, str)}
    with vault.locked():
        if not (note := vault.find(note_id)):  # the capture has been undone meanwhile
            trash_unused_attachments(vault, {PurePosixPath(path).name for path in saved.values()})
            return
        if not all((vault.root / path).exists() for path in saved.values()):
            raise Postponed()  # one has gone to the trash with another note, so save it again
        stored_pages.remember_images(context, note.id, saved)
        for version in _versions(vault, note):
            arrived = (match for match in _remote_images(version) if _address(match) in saved)
            swaps = {match[0]: _localised(match, version.path, saved) for match in arrived}
            swap_text(vault, version.path, swaps)
    _report([result for result in results.values() if isinstance(result, KbtrayError)])
    if len(addresses) > room:
        raise ImagesError(_too_many())


def _fetcher(context: Context, order: ImagesOrder, note: Note) -> Callable[[str], str | KbtrayError]:
    deadline = time.monotonic() + _TRY_SECONDS

    def fetch(address: str) -> str | KbtrayError:
        if context.yielding.is_set():
            return Postponed()
        if time.monotonic() > deadline:
            return PassingError(tr("{host} did not answer in time.", host=host_of(address)))
        headers = {"Accept": _ACCEPT} | _referer(order.referer, address, note.is_private)
        reach = Reach(context.settings.capture.trusted_hosts, on_purpose=order.may_reach_private)
        try:
            image = http_client.download(
                address, reach, limit=lambda _: LARGEST_FILE, headers=headers, seconds=30
            )
            return save_attachment(context.vault, image.body, pictures.check(image.body))
        except KbtrayError as error:
            return error

    return fetch


def _referer(page: str, image: str, is_private: bool) -> dict[str, str]:
    """Image hosts refuse a foreign or missing Referer. Another host learns no more of a private page than its site."""
    if not page:
        return {}
    is_whole = not is_private or host_of(page) == host_of(image)
    referer = page.partition("#")[0] if is_whole else f"{urlsplit(page).scheme}://{server_of(page)}/"
    return {"Referer": requote_uri(referer)}


def _report(errors: list[KbtrayError]) -> None:
    for error in errors:
        if isinstance(error, StorageError | Postponed):
            raise error
    if errors:
        message = tr("Images not saved: {count}. {cause}", count=len(errors), cause=errors[0])
        is_final = all(isinstance(error, PrivateAddressError | LimitError) for error in errors)
        raise ImagesError(message) if is_final else _PassingImagesError(message)


def _versions(vault: Vault, note: Note) -> Iterator[Note]:
    yield note
    with suppress(KbtrayError):
        yield vault.read(new_version_of(note.path))


def _remote_images(note: Note) -> Iterator[re.Match[str]]:
    matches = _IMAGE_OR_CODE.finditer(note.body) if "![" in note.body else ()
    return (match for match in matches if is_web_address(_address(match)))


def _address(match: re.Match[str]) -> str:
    return (match["address"] or "").replace("&amp;", "&")
