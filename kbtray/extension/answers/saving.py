"""This module answers the requests that save a page or a link."""

from kbtray.capture import intake
from kbtray.capture.captures import Capture
from kbtray.capture.drawn_intake import save_drawn_page
from kbtray.context import Context
from kbtray.core.addresses import is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.limits import LARGEST_DRAWN_PAGE, check_size
from kbtray.extension.answers.views import is_public_site, receipt
from kbtray.extension.messages import Prepare, Saved, SaveLink, SavePage
from kbtray.extension.session import Session
from kbtray.text.folding import one_line
from kbtray.vault import origins

_LONGEST_TITLE = 300
# The browser gives Unicode, whatever the page's own `<meta charset>` still says.
_DRAWN_TYPE = "text/html; charset=utf-8"


def prepare(session: Session, request: Prepare) -> None:
    """Do nothing more, since loading this module has made the host ready to save."""


def save_page(session: Session, request: SavePage) -> Saved:
    capture = capture_from_page(session.app, request.url, request.title)
    if request.file:
        content_type, body = request.content_type, request.file
    else:
        content_type, body = _DRAWN_TYPE, request.html.encode()
        check_size(len(body), LARGEST_DRAWN_PAGE)
    if not body.strip():
        raise KbtrayError(tr("There is nothing to save."))
    accepted = save_drawn_page(session.app, capture, content_type, body)
    session.follow(accepted.id)
    return receipt(session.app, accepted)


def save_link(session: Session, request: SaveLink) -> Saved:
    """Save a link that the browser has not opened. Nothing in it is from a signed-in page, so it gets no mark."""
    accepted = intake.save_link(session.app, Capture(origins.BROWSER, request.url))
    session.follow(accepted.id)
    return receipt(session.app, accepted)


def capture_from_page(context: Context, url: str, title: str = "") -> Capture:
    """Return the capture of something that was read in a page. The user may be signed in there, so it is private."""
    if not is_web_address(url):
        raise KbtrayError(
            tr("Only web pages can be saved from the browser. Add a local file with: kbtray add")
        )
    title = one_line(title)[:_LONGEST_TITLE]
    return Capture(origins.BROWSER, url, title=title, is_private=not is_public_site(context, url))
