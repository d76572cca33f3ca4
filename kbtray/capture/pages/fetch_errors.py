"""These errors say why a link was not opened. They stand apart from `fetching`, which the tray does not load."""

from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr


class OneTimeLinkError(KbtrayError):
    """A link was not opened, because it looks like a one-time link or leads to an ignored site.

    The interface offers "Capture anyway".
    """

    code = ErrorCode.ONE_TIME_LINK

    def __init__(self, message: str = "") -> None:
        default = tr("This looks like a one-time link, so it was not opened. To capture it, add it yourself.")
        super().__init__(message or default)


class SecretRedirectError(OneTimeLinkError):
    """The link redirects to a sign-in or one-time page, which was not opened."""

    def __init__(self) -> None:
        message = tr(
            "The link leads to a sign-in or one-time page, which was not opened. Try “Sign in to a site…”."
        )
        super().__init__(message)
