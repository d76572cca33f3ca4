"""This module accepts a drawn page, which is one that the user's own browser has read, and has it on disk at once.

`pages.drawn_pages` has the job that then writes its text into the note.
"""

from msgspec.structs import replace

from kbtray.capture.captures import Capture
from kbtray.capture.clippings import note_of_page
from kbtray.capture.intake import Accepted, check_link, note_for_link, with_privacy
from kbtray.capture.job_kinds import DRAWN_PAGE, FETCHING
from kbtray.capture.pages import stored_pages
from kbtray.capture.pages.rescue import note_that_failed
from kbtray.context import Context
from kbtray.core.addresses import is_intranet, without_credentials
from kbtray.core.errors import StorageError
from kbtray.vault.identity import link_id


def save_drawn_page(context: Context, capture: Capture, content_type: str, body: bytes) -> Accepted:
    """Store the page, write its pending note or add to the one that it has, and queue the job that extracts it.

    A page that another clipper or the Feishu mirror has saved is left as they saved it.
    """
    check_link(capture.url)
    capture = with_privacy(context, replace(capture, url=without_credentials(capture.url)))
    note_id = link_id(capture.url)
    try:
        known = note_of_page(context.vault, capture) or note_that_failed(context, capture.url)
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
        accepted = note_for_link(context, note_id, capture)
    except StorageError:
        accepted = Accepted(note_id, None, is_new=True)
    context.ledger.add(replace(capture, has_note=accepted.note is not None).job(DRAWN_PAGE, note_id))
    context.ledger.cancel(note_id, kinds=FETCHING)
    return accepted
