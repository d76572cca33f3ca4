"""This module accepts a drawn page, which is one that the user's own browser has read, and has it on disk at once.

`pages.drawn_pages` has the job that then writes its text into the note.
"""

from msgspec.structs import replace

from kbtray.capture.captures import Capture
from kbtray.capture.clippings import note_of_page
from kbtray.capture.intake import Accepted, check_link, note_for_link, with_privacy
from kbtray.capture.job_kinds import DRAWN_PAGE, FETCHING
from kbtray.capture.pages import stored_pages
from kbtray.capture.pages.rescue import note_to_complete
from kbtray.context import Context
from kbtray.core.addresses import for_storing, is_intranet, without_credentials
from kbtray.core.errors import StorageError
from kbtray.vault.catalogue import own_addresses
from kbtray.vault.edits import offer_fields
from kbtray.vault.identity import link_id
from kbtray.vault.note import Note
from kbtray.vault.store import Vault


def save_drawn_page(context: Context, capture: Capture, content_type: str, body: bytes) -> Accepted:
    """Store the page, write its pending note or add to the one that it has, and queue the job that extracts it.

    A page that another clipper or the Feishu mirror has saved is left as they saved it.
    """
    check_link(capture.url)
    capture = with_privacy(context, replace(capture, url=without_credentials(capture.url)))
    note_id = link_id(capture.url)
    try:
        known = note_of_page(context.vault, capture) or note_to_complete(context, capture.url)
    except StorageError:
        known = None
    if known and not known.awaits_content and (not known.id or known.kind == "feishu_doc"):
        return Accepted(known.id or note_id, known, is_new=False)
    note_id = known.id if known else note_id
    may_reach_private = is_intranet(capture.url, context.settings.capture.trusted_hosts)
    page = stored_pages.StoredPage(
        capture.url, content_type, body, capture.is_private, may_reach_private, is_drawn=True
    )
    stored_pages.hold_drawn_page(context, note_id, page)
    try:
        with context.vault.locked():
            accepted = note_for_link(context, note_id, capture)
            if known and accepted.note:
                _record_address(context.vault, accepted.note, capture.url)
    except StorageError:
        accepted = Accepted(note_id, None, is_new=True)
    context.ledger.add(replace(capture, has_note=accepted.note is not None).job(DRAWN_PAGE, note_id))
    context.ledger.cancel(note_id, kinds=FETCHING)
    return accepted


def _record_address(vault: Vault, note: Note, url: str) -> None:
    """Record where the browser found the page, so that this address leads to the note too."""
    if link_id(url) not in map(link_id, own_addresses(note)):
        offer_fields(vault, note.path, {"urls": [for_storing(url)]})
