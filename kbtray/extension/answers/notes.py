"""This module answers the requests about one note: whether a page has one, and to annotate or open it."""

from kbtray.capture.clippings import saved_note
from kbtray.context import Context
from kbtray.core.addresses import entries_for_site, is_web_address, site_of
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.extension.answers.views import existing_note, view_of
from kbtray.extension.messages import Annotate, LookUp, NoteView, Open
from kbtray.extension.opening import open_in_library
from kbtray.extension.session import Session
from kbtray.vault.edits import annotate


def look_up(session: Session, request: LookUp) -> NoteView | None:
    note = saved_note(session.app.vault, request.url) if is_web_address(request.url) else None
    return view_of(session.app, note) if note else None


def annotate_note(session: Session, request: Annotate) -> NoteView:
    app = session.app
    with app.vault.locked():  # Its job may be about to rename it.
        path = existing_note(app, request.note).path
        note = annotate(
            app.vault, path, request.tags, request.remark, untags=request.untags, private=request.private
        )
    if request.is_public_site is not None and note.source:
        _remember_site(app, note.source, is_public=request.is_public_site)
    return view_of(app, note)


def open_note(session: Session, request: Open) -> None:
    app = session.app
    path = existing_note(app, request.note).path if request.note else request.path
    if not app.vault.catalogue.stamps([path]):
        raise KbtrayError(tr("This note has been deleted."))
    open_in_library(app.folders, path)


def _remember_site(context: Context, url: str, *, is_public: bool) -> None:
    sites = context.settings.extension.public_sites
    covering = entries_for_site(url, sites)
    if is_public != bool(covering):
        wanted = [*sites, site_of(url)] if is_public else [site for site in sites if site not in covering]
        context.settings_file.set({"extension.public_sites": wanted})
