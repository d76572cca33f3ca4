"""This module holds the job that reads the document of a link that was copied, added or sent to the inbox."""

from msgspec.structs import replace

from kbtray.capture.captures import Capture
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.feishu.api.permission_advice import MissingScopeError
from kbtray.feishu.api.refusals import NotSharedError
from kbtray.feishu.mirror.job_kinds import Order
from kbtray.feishu.mirror.links import parse_link, save_document_link
from kbtray.feishu.mirror.model import ALONE
from kbtray.feishu.mirror.sync.listing import Listing
from kbtray.feishu.mirror.sync.syncer import Syncer
from kbtray.vault.note import Note
from kbtray.vault.origins import origin_of


def save_link(context: Context, note_id: str, capture: Capture) -> None:
    """Read the document of a captured link into its pending note. Of a wiki, only that one page is read."""
    syncer, vault = context.shared(Syncer), context.vault
    if not capture.has_note:  # The vault was away when the link was captured.
        vault.layout.check()
        save_document_link(context, capture, fresh=capture.is_again)
    elif note := vault.find(note_id):
        # The user's grant is one of their sign-ins. Other people, and assistants, must not choose what it opens.
        is_as_app = context.settings.feishu.as_user and not origin_of(capture.via).may_use_sign_ins
        try:
            if note.awaits_content or not is_as_app:
                _read_link(syncer, note, capture, is_as_app=is_as_app)
        except (NotSharedError, MissingScopeError):
            if not is_as_app:
                raise
            message = tr(
                "This link did not come from you, so kbtray does not read it as you, and the app may not read it. "
                "To save the document, copy or add the link yourself."
            )
            raise KbtrayError(message) from None


def _read_link(syncer: Syncer, note: Note, capture: Capture, *, is_as_app: bool) -> None:
    vault = syncer.context.vault
    root = capture.url + ALONE if parse_link(capture.url).kind == "wiki" else capture.url
    order = Order(root, is_asked=True, is_as_app=is_as_app)
    listing = Listing(syncer.replies(order), root, syncer.store.archive.entries())
    entries = listing.described(list(listing.entries()))
    if listing.refusal:
        raise listing.refusal
    record = syncer.store.archive.record(entries[0].token)
    is_annotated = note.tags or note.get("remark") or note.highlights
    is_bare = note.awaits_content and note.is_untouched and not is_annotated
    if record and is_bare and not capture.is_again and not vault.find(record.note_id):
        vault.trash(note.path)  # This is another address of a document whose note the user has deleted.
    else:
        syncer.sync(replace(entries[0], absence=""), order, pending_id=note.id)
        if listing.failure:
            raise listing.failure
