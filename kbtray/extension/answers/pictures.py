"""This module takes the pictures that the browser has read: those of a note, or one that is saved for itself."""

from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from kbtray.capture.files.file_notes import save_bytes
from kbtray.capture.files.readers import pictures
from kbtray.capture.job_kinds import IMAGES, ImagesOrder
from kbtray.capture.pages.image_downloads import download_image, save_given_images
from kbtray.capture.pages.images import queue_images
from kbtray.core.addresses import for_storing, is_intranet, is_web_address, site_of
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.extension.answers.saving import capture_from_page
from kbtray.extension.answers.views import receipt
from kbtray.extension.messages import AddPictures, Saved, SavePicture
from kbtray.extension.session import Session

_LONGEST_NAME = 100


def add_pictures(session: Session, request: AddPictures) -> None:
    app = session.app
    if not (note := app.vault.find(request.note)):
        return  # The save has been undone meanwhile.
    save_given_images(app, note, request.pictures)
    if note := app.vault.find(request.note):
        app.ledger.cancel(note.id, kinds=[IMAGES])
        queue_images(
            app,
            note,
            note.source,
            may_reach_private=is_intranet(note.source, app.settings.capture.trusted_hosts),
            awaits_browser=not request.is_last,
            refused=request.refused,
        )
        session.follow(note.id)


def save_picture(session: Session, request: SavePicture) -> Saved:
    app, has_address = session.app, is_web_address(request.address)
    capture, data = capture_from_page(app, request.url), request.data
    if not data and not has_address:
        raise KbtrayError(tr("The browser could not read this picture."))
    if not data:
        may_reach_private = is_intranet(request.url, app.settings.capture.trusted_hosts)
        order = ImagesOrder(referer=for_storing(request.url), may_reach_private=may_reach_private)
        data = download_image(app, request.address, order, is_private=True)
    stem = PurePosixPath(unquote(urlsplit(request.address).path)).stem if has_address else ""
    name = (stem[:_LONGEST_NAME] or site_of(request.url)) + pictures.check(data)
    accepted = save_bytes(app, data, name, capture)
    session.follow(accepted.id)
    return receipt(app, accepted)
