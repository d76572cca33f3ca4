"""This module offers the user's own browser for a page that kbtray could not get, or got only a little of."""

from collections.abc import Callable
from functools import partial

from kbtray.core.addresses import is_web_address
from kbtray.core.errors import ErrorCode
from kbtray.core.i18n import tr
from kbtray.extension.feature import EXTENSION
from kbtray.links.one_time import is_secret
from kbtray.ui.common.commands import Command
from kbtray.ui.common.ui_context import UiContext

# ONE_TIME_LINK is also the code of an ordinary link that redirects to a sign-in page.
WALLS = (ErrorCode.SIGN_IN, ErrorCode.CHALLENGE, ErrorCode.WALL, ErrorCode.ONE_TIME_LINK)
# A short page has no code, and nor has one that gave no text or whose server kept turning kbtray away.
_BROWSER_MAY_HELP = (*WALLS, ErrorCode.PRIVATE_REDIRECT, ErrorCode.NONE)
_REMINDER_SECONDS = 15


class BrowserRescue:
    """BrowserRescue leads the user to the page in their browser, where the extension completes the link's note."""

    def __init__(self, ui: UiContext, open_settings: Callable[[str], object]) -> None:
        self._ui = ui
        self._open_settings = open_settings

    def commands(self, url: str, code: ErrorCode = ErrorCode.NONE) -> list[Command]:
        """Return what to offer for a link that has failed with this code, or nothing if a browser would not help.

        Opening a one-time link could use it up, so that is never suggested.
        """
        if code not in _BROWSER_MAY_HELP or not is_web_address(url) or is_secret(url):
            return []
        return [Command(tr("Open in the browser"), partial(self._open, url))]

    def advice(self) -> str:
        if EXTENSION.is_on(self._ui.settings):
            return tr("In your browser, save that page with kbtray's button to complete this note.")
        return tr("kbtray's browser extension can complete this note from the page that you see.")

    def setup_commands(self) -> list[Command]:
        """Return the way to the extension's settings, unless it is on."""
        if EXTENSION.is_on(self._ui.settings):
            return []
        return [Command(tr("Set up the extension…"), partial(self._open_settings, EXTENSION.name))]

    def _open(self, url: str) -> None:
        """Open the page, and keep the next step in sight while the browser loads it."""
        heading = tr("Opening it in your browser")
        self._ui.toasts.show(heading, self.advice(), self.setup_commands(), seconds=_REMINDER_SECONDS)
        self._ui.open_link(url)
