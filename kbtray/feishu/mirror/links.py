"""This module reads the addresses of Feishu documents, and saves one that was copied or shared."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from msgspec.structs import replace

from kbtray.capture.captures import Capture
from kbtray.capture.intake import Accepted, add_to, pending_draft
from kbtray.capture.job_kinds import FEISHU_DOCUMENT
from kbtray.context import Context
from kbtray.core.addresses import for_storing, is_listed
from kbtray.core.errors import KbtrayError, StorageError
from kbtray.feishu.mirror.settings import document_path, not_a_document
from kbtray.settings import Settings
from kbtray.settings.feishu import FEISHU_SITES
from kbtray.vault import origins
from kbtray.vault.identity import link_id, origin_id

NOTE_TYPE = "feishu_doc"
# These kinds have one name in an address and another in the API.
_KINDS = {"docs": "doc", "sheets": "sheet", "base": "bitable", "mindnotes": "mindnote"}
_KINDS |= {"drive/folder": "folder", "wiki/space": "space", "wiki/settings": "space"}
_PATHS = {kind: path for path, kind in _KINDS.items()}


@dataclass(frozen=True)
class DocumentLink:
    """A DocumentLink names a document, wiki or folder. Only its token is used, and its address is never opened."""

    site: str
    kind: str
    token: str

    @property
    def url(self) -> str:
        return f"{self.site}/{_PATHS.get(self.kind, self.kind)}/{self.token}"


def find_link(url: str) -> DocumentLink | None:
    """Return what an address names in Feishu, or None if it has another form."""
    if not (found := document_path(url)):
        return None
    parts = urlsplit(for_storing(url))
    return DocumentLink(f"{parts.scheme}://{parts.netloc}", _KINDS.get(found[0], found[0]), found[1])


def parse_link(url: str) -> DocumentLink:
    """Return what an address names in Feishu, or raise KbtrayError if it has another form."""
    if not (link := find_link(url.strip())):
        raise KbtrayError(not_a_document(url))
    return link


def document_id(token: str) -> str:
    """Return the id of a document's note."""
    return origin_id("feishu-doc", token)


def is_document_link(settings: Settings, url: str) -> bool:
    """Say whether the link names one document, and Feishu is set up to read it."""
    link = find_link(url) if settings.feishu.app_id else None
    return link is not None and link.kind not in ("folder", "space") and is_listed(url, FEISHU_SITES)


def route_link(context: Context, capture: Capture) -> Accepted | None:
    """Save a captured link through the API if it names a document, and otherwise return None.

    Imported bookmarks are left out, since a few hundred would use a month's calls.
    """
    if origins.origin_of(capture.via).is_bulk or not is_document_link(context.settings, capture.url):
        return None
    # A link in an old message is not a request to bring a deleted note back.
    return save_document_link(context, capture, fresh=capture.is_recent)


def save_document_link(context: Context, capture: Capture, *, fresh: bool = True) -> Accepted:
    """Write a pending note for a document, and queue its reading.

    A deleted note stays deleted, unless the user has just asked for it (`fresh`).
    """
    link = parse_link(capture.url)
    capture = replace(capture, url=link.url, is_private_link=True, has_note=False, is_again=fresh)
    # A wiki address does not say which document it holds.
    note_id = link_id(link.url) if link.kind == "wiki" else document_id(link.token)
    vault, note, is_new = context.vault, None, True
    try:
        with vault.locked():
            if known := vault.find(note_id):
                # The note is not marked private again, since the user may have removed that mark.
                again = replace(capture, is_private_link=False)
                note, is_new = add_to(vault, known, again), False
            elif vault.knows(note_id) and not fresh:
                return Accepted(note_id, None, is_new=False)
            else:
                note = vault.create(note_id, NOTE_TYPE, pending_draft(capture), capture.collected_at)
        note_id, capture = note.id, replace(capture, has_note=True)
    except StorageError:
        pass  # The job holds the capture until the vault is back.
    context.ledger.add(capture.job(FEISHU_DOCUMENT, note_id))
    return Accepted(note_id, note, is_new)
