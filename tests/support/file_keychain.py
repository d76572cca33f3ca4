"""This keychain serves the tests that have no desktop. It is a folder outside every kbtray home."""

import hashlib
import os
from pathlib import Path

from keyring.backend import KeyringBackend
from keyring.errors import PasswordDeleteError, PasswordSetError

_WINDOWS_LIMIT = 2560  # bytes in one entry of its Credential Manager


class FileKeychain(KeyringBackend):
    priority = 0.1  # Once it is imported, it must not be preferred to a real one.

    def get_password(self, service, username):
        file = _file(service, username)
        return file.read_text("utf-8") if file.exists() else None

    def set_password(self, service, username, password):
        if len(password.encode("utf-16-le")) > _WINDOWS_LIMIT:
            raise PasswordSetError("The secret is too large")
        # A real keychain runs in another process, so a client that is killed leaves no half entry.
        draft = _file(service, username).with_suffix(f".{os.getpid()}")
        draft.write_text(password, "utf-8")
        draft.replace(_file(service, username))

    def delete_password(self, service, username):
        try:
            _file(service, username).unlink()
        except FileNotFoundError as error:
            raise PasswordDeleteError from error


def _file(service, username):
    return Path(os.environ["TEST_KEYCHAIN"], hashlib.sha256(f"{service}\n{username}".encode()).hexdigest())
