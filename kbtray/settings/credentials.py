"""Secrets live in the system keychain and never in a file. These calls can block: keep them off the GUI thread."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.paths import Folders

FEISHU_APP_SECRET = "feishu.app_secret"
LLM_API_KEY = "llm.api_key"
NAMES = (FEISHU_APP_SECRET, LLM_API_KEY)


class KeychainError(KbtrayError):
    code = ErrorCode.KEYCHAIN


class NoKeychainError(KeychainError):
    pass


def variable_name(name: str) -> str:
    return "KBTRAY_" + name.upper().replace(".", "_")


class Credentials:
    def __init__(self, folders: Folders) -> None:
        self.data_folder = folders.data
        # A KBTRAY_HOME instance is separate in its secrets too.
        instance = hashlib.sha256(os.fsencode(folders.data)).hexdigest()[:8]
        self._service = f"kbtray-{instance}" if folders.is_portable else "kbtray"

    def get(self, name: str) -> str | None:
        """None means that it was never set. A locked or absent keychain is an error."""
        if secret := os.environ.get(variable_name(name)):
            return secret
        import keyring

        with _explained(name):
            return keyring.get_password(self._service, name)

    def set(self, name: str, secret: str) -> None:
        import keyring

        with _explained(name):
            keyring.set_password(self._service, name, secret)

    def delete(self, name: str) -> None:
        import keyring.errors

        with _explained(name), suppress(keyring.errors.PasswordDeleteError):
            keyring.delete_password(self._service, name)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    import keyring.errors

    try:
        yield
    except keyring.errors.KeyringLocked as error:
        raise KeychainError(tr("The system keychain is locked. Unlock it and try again.")) from error
    except (keyring.errors.NoKeyringError, keyring.errors.InitError) as error:
        message = tr(
            "No system keychain is available. Start one (such as GNOME Keyring), or set {variable}.",
            variable=variable_name(name.partition("@")[0]),
        )
        raise NoKeychainError(message) from error
    except keyring.errors.KeyringError as error:
        raise KeychainError(tr("The system keychain refused: {cause}", cause=error)) from error
