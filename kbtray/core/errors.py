"""Failures that are explained to the user. Any other exception is a bug, and is logged as one."""


class KbtrayError(Exception):
    """The message names the cause in plain words and, where there is one, the cure."""

    # Lets the interface offer the right cure without reading the message.
    code = ""


class PassingError(KbtrayError):
    """The same work may succeed later, so the ledger tries it again."""


class WaitError(KbtrayError):
    """The work cannot be tried now. Its job waits, and loses none of its attempts."""

    def __init__(self, message: str, seconds: float = 30) -> None:
        super().__init__(message)
        self.seconds = seconds


class OfflineError(WaitError):
    code = "offline"


class StorageError(WaitError):
    """The vault or the data folder is missing, full or read-only."""

    code = "storage"


class PrivateAddressError(KbtrayError):
    code = "private"
