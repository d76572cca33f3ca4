"""These are the failures that are explained to the user. Any other exception is a bug, and is logged as one."""

from enum import StrEnum

from kbtray.core.i18n import tr


class ErrorCode(StrEnum):
    """A code says what kind of failure it was, so that nothing has to read a translated message.

    The values are stored in the ledger, so they must not change.
    """

    NONE = ""
    OFFLINE = "offline"
    PROXY = "proxy"
    STORAGE = "storage"
    KEYCHAIN = "keychain"
    PRIVATE_HOST = "private"
    PRIVATE_REDIRECT = "private-redirect"  # Trusting the link's own host would not cure this one.
    ONE_TIME_LINK = "one-time"
    SIGN_IN = "sign-in"
    CHALLENGE = "challenge"
    WALL = "wall"
    GONE = "gone"
    DIFFERENT_PAGE = "different"
    IMAGES = "images"
    TRANSCRIPT = "transcript"
    TRANSCRIPT_SIGN_IN = "transcript-sign-in"
    NO_TRANSCRIPT = "no-transcript"
    OLD_YT_DLP = "old-yt-dlp"
    WEREAD_KEY = "weread-key"
    FEISHU_REFUSAL = "feishu"
    FEISHU_SETUP = "feishu-setup"
    FEISHU_GRANT = "feishu-grant"
    FEISHU_QUOTA = "feishu-quota"
    LLM_DAILY_CAP = "llm-cap"


NO_CONNECTION = (ErrorCode.OFFLINE, ErrorCode.PROXY)  # One such fault stops the work for every site alike.


class KbtrayError(Exception):
    """This is the root of all expected failures. Its message names the cause and, where there is one, the cure."""

    code = ErrorCode.NONE


class PassingError(KbtrayError):
    """The same work may succeed later, so the ledger tries it again."""


class WaitError(KbtrayError):
    """The work cannot be tried now. Its job waits, and loses none of its attempts."""

    def __init__(self, message: str, seconds: float = 30) -> None:
        super().__init__(message)
        self.seconds = seconds


class Postponed(WaitError):
    """A job raises this to be run again later although nothing is wrong. The user is shown no problem."""

    def __init__(self, seconds: float = 0) -> None:
        super().__init__("", seconds)


class OfflineError(WaitError):
    """This computer, or its proxy, has no connection to the network."""

    code = ErrorCode.OFFLINE


class ProxyDownError(OfflineError):
    """The proxy itself cannot be used, so nothing is known about the site behind it."""

    code = ErrorCode.PROXY


class StorageError(WaitError):
    """The vault or the data folder is missing, full or read-only."""

    code = ErrorCode.STORAGE


class PrivateAddressError(KbtrayError):
    """A link leads to a private network that the user has not said to trust."""

    code = ErrorCode.PRIVATE_HOST


class NoTranscriptError(KbtrayError):
    """A note cannot have the transcript that the user asked for. That is an answer, and no problem to keep listed."""

    code = ErrorCode.NO_TRANSCRIPT


def own_fault(bug: Exception) -> str:
    """Return what to tell the user about a bug that has been logged. Its own message might hold private text."""
    return tr("kbtray met a fault of its own ({fault}). See its log.", fault=type(bug).__name__)
