"""This module finds the images in a note, saves those that it carries itself, and queues the download of the rest."""

import base64
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from urllib.parse import unquote_to_bytes

from kbtray.capture.files.readers import pictures
from kbtray.capture.job_kinds import IMAGES, IMPORTED_IMAGES, ImagesOrder
from kbtray.capture.pages import picture_text
from kbtray.context import Context
from kbtray.core.addresses import for_storing, is_web_address
from kbtray.core.errors import (
    KbtrayError,
)
from kbtray.core.i18n import tr
from kbtray.core.limits import MOST_IMAGES
from kbtray.vault import origins
from kbtray.vault.attachments import save_attachment
from kbtray.vault.edits import new_version_of, relative_link
from kbtray.vault.note import Note
from kbtray.vault.store import Vault

_BROWSER_SECONDS = 120
# Code is matched only so that an image written inside it is passed over.
_IMAGE_OR_CODE = re.compile(
    r"^[ \t>]*+(?:[-*+] +|\d+\. +)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)(?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|\\.|(?<!`)(?P<ticks>`++)[^\n]{1,2000}?(?P=ticks)"
    r"|(?P<start>!\[(?:\\.|[^\]\\\n]){0,2000}+\]\()(?P<address>(?:https?://|data:image/)[^\s()]++)\)",
    re.MULTILINE,
)


def with_local_images(vault: Vault, markdown: str, note_path: str, saved: Mapping[str, str] = {}) -> str:
    """Return the Markdown with a link to an attachment for each image that needs no download.

    Those are the images that are embedded as `data:` addresses, and those in `saved`, which maps addresses to
    attachments.
    """
    if "![" not in markdown:
        return markdown
    addresses = map(address_of, _IMAGE_OR_CODE.finditer(markdown))
    embedded = list(dict.fromkeys(address for address in addresses if address.startswith("data:")))
    saved = {**saved, **{address: save_embedded(vault, address) for address in embedded[:MOST_IMAGES]}}
    local = _IMAGE_OR_CODE.sub(lambda match: localised(match, note_path, saved), markdown)
    return f"{local.rstrip()}\n\n*{too_many()}*" if len(embedded) > MOST_IMAGES else local


def localised(match: re.Match[str], note_path: str, saved: Mapping[str, str]) -> str:
    """Return an image's Markdown, pointing at its attachment if it has been saved."""
    if attachment := saved.get(address := address_of(match)):
        return f"{match['start']}{relative_link(note_path, attachment)})"
    # The megabytes of an embedded image would be indexed as words.
    return "" if address.startswith("data:") else match[0]


def too_many() -> str:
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


def queue_images(
    context: Context,
    note: Note,
    referer: str,
    *,
    may_reach_private: bool = False,
    awaits_browser: bool = False,
    refused: Collection[str] = (),
) -> None:
    """Queue the job that downloads a note's images, if it has any and the user wants them saved.

    With `awaits_browser`, the user's browser is about to send them, and the job is only there in case it does not.
    `refused` lists addresses that are not to be downloaded. A picture post also gets the job that reads its words.
    """
    if context.settings.capture.save_images and set(remote_addresses(context.vault, note)) - set(refused):
        kind = IMPORTED_IMAGES if origins.origin_of(note.get("via")).is_bulk else IMAGES
        order = ImagesOrder(referer and for_storing(referer), may_reach_private, tuple(refused))
        context.ledger.add(kind.job(note.id, order), delay=_BROWSER_SECONDS if awaits_browser else 0)
        if awaits_browser:
            return
    # Some pictures may be here already. In an edited note, the user may have deleted their text.
    if note.is_untouched:
        picture_text.queue_if_wanted(context, note)


def with_new_version(vault: Vault, note: Note) -> Iterator[Note]:
    """Yield the note, and the `.new-version.md` file beside it if there is one."""
    yield note
    with suppress(KbtrayError):
        yield vault.read(new_version_of(note.path))


def remote_addresses(vault: Vault, note: Note) -> list[str]:
    matches = (match for version in with_new_version(vault, note) for match in remote_images(version))
    return list(dict.fromkeys(map(address_of, matches)))


def remote_images(note: Note) -> Iterator[re.Match[str]]:
    if "![" in note.body:
        yield from (
            match for match in _IMAGE_OR_CODE.finditer(note.body) if is_web_address(address_of(match))
        )


def address_of(match: re.Match[str]) -> str:
    return (match["address"] or "").replace("&amp;", "&")
