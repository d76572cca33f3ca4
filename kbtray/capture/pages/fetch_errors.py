"""Why a link was not opened. They stand apart from fetching, which the tray does not load."""

from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr


class OneTimeLinkError(KbtrayError):
    """The link was not opened unasked. The interface offers "Capture anyway"."""

    code = ErrorCode.ONE_TIME_LINK

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or tr("This looks like a one-time link, so it was not opened. To capture it, add it yourself.")
        )


class SecretRedirectError(OneTimeLinkError):
    def __init__(self) -> None:
        super().__init__(
            tr(
                "The link leads to a sign-in or one-time page, which was not opened. Try “Sign in to a site…”."
            )
        )
