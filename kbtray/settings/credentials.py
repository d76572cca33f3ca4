"""This module keeps secrets in the system keychain, never in a file.

Its calls can block, so keep them off the GUI thread.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import cast

from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.core.paths import Folders

FEISHU_APP_SECRET = "feishu.app_secret"
LLM_API_KEY = "llm.api_key"
SPEECH_API_KEY = "llm.speech_api_key"
WEREAD_API_KEY = "weread.api_key"
# These are given by the user, and may come from the environment.
NAMES = (FEISHU_APP_SECRET, LLM_API_KEY, SPEECH_API_KEY, WEREAD_API_KEY)
FEISHU_USER_TOKENS = "feishu.user_tokens"


class KeychainError(KbtrayError):
    """The keychain is locked, or has refused."""

    code = ErrorCode.KEYCHAIN


class NoKeychainError(KeychainError):
    """There is no keychain to ask, so a secret can come only from an environment variable."""


def variable_name(name: str) -> str:
    """Return the name of the environment variable that can stand in for a secret in the keychain."""
    return "KBTRAY_" + name.upper().replace(".", "_")


class Credentials:
    """The Credentials are this instance's entries in the keychain. `ServiceSecret` ties one to its service."""

    def __init__(self, folders: Folders) -> None:
        self.data_folder = folders.data
        # A KBTRAY_HOME instance is separate in its secrets too.
        instance = hashlib.sha256(os.fsencode(folders.data)).hexdigest()[:8]
        self._service = f"kbtray-{instance}" if folders.is_portable else "kbtray"

    def get(self, name: str) -> str | None:
        """Return a secret from the environment or the keychain, or None if it was never set.

        A locked or absent keychain is an error.
        """
        if secret := os.environ.get(variable_name(name)):
            return secret
        with _keychain(name) as keyring:
            return cast(str | None, keyring.get_password(self._service, name))

    def require_keychain(self) -> None:
        """Raise KeychainError now if a secret that is about to arrive could not be stored."""
        self.get(FEISHU_USER_TOKENS)

    def set(self, name: str, secret: str) -> None:
        with _keychain(name) as keyring:
            keyring.set_password(self._service, name, secret)

    def delete(self, name: str) -> None:
        with _keychain(name) as keyring, suppress(keyring.errors.PasswordDeleteError):
            keyring.delete_password(self._service, name)


@contextmanager
def _keychain(name: str) -> Iterator[ModuleType]:
    """Provide the `keyring` library, and explain its failures to the user. `name` is the secret that is wanted."""
    with import_lock:  # It is slow to load, and most commands need no secret.
        import keyring.errors  # noqa: PLC0415

    try:
        yield keyring
    except keyring.errors.KeyringLocked as error:
        raise KeychainError(tr("The system keychain is locked. Unlock it and try again.")) from error
    except (keyring.errors.NoKeyringError, keyring.errors.InitError) as error:
        message = tr("No system keychain is available. Start one, such as GNOME Keyring.")
        if (given := name.partition("@")[0]) in NAMES:
            message = tr(
                "No system keychain is available. Start one (such as GNOME Keyring), or set {variable}.",
                variable=variable_name(given),
            )
        raise NoKeychainError(message) from error
    except keyring.errors.KeyringError as error:
        raise KeychainError(tr("The system keychain refused: {cause}", cause=error)) from error
