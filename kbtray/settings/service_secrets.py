"""This module ties a secret to the service that it was given for, so that a changed address does not send it
elsewhere.
"""

import hashlib
import ipaddress
import os
from contextlib import suppress

from kbtray.core.addresses import host_of, service_of
from kbtray.core.i18n import tr
from kbtray.settings import Settings
from kbtray.settings.credentials import (
    FEISHU_APP_SECRET,
    LLM_API_KEY,
    SPEECH_API_KEY,
    WEREAD_API_KEY,
    Credentials,
    NoKeychainError,
    variable_name,
)
from kbtray.storage.atomic import storage_errors, write_atomic

_MARK_LENGTH = 8  # So short a hash tells one value from the next, and cannot give a secret away.


class ServiceSecret:
    """A ServiceSecret ties a key or password to the service that it was given for, so that no other address gets it.

    Its calls can block.

    A secret that was set without an address, or in an environment variable, belongs to the first service that claims
    it.
    """

    def __init__(self, credentials: Credentials, name: str, address: str) -> None:
        self._credentials = credentials
        self._name = name
        self._address = address
        self.service = service_of(address)
        self._entry = f"{name}@{self.service}" if self.service else name
        self._first_use = credentials.data_folder / f"{variable_name(name)}.service"

    @classmethod
    def in_use(cls, credentials: Credentials, settings: Settings, name: str) -> "ServiceSecret":
        """Return the secret of the service that the settings name."""
        feishu = settings.feishu
        addresses = {
            FEISHU_APP_SECRET: feishu.base_url
            if feishu.app_id
            else "",  # With no app yet, it may become Lark's.
            LLM_API_KEY: settings.llm.base_url,
            SPEECH_API_KEY: settings.llm.speech_base_url,
            WEREAD_API_KEY: settings.weread.base_url,
        }
        return cls(credentials, name, addresses[name])

    def get(self, *, claim: bool = True) -> str | None:
        """Return the secret, or None if this service was given none.

        Without `claim`, a secret that belongs to no service yet stays free.
        """
        if not (variable := os.environ.get(variable_name(self._name))):
            return self._stored(claim)
        # Servers on this computer count as one, since they change their ports freely.
        asker = "localhost" if is_loopback(self._address) else self.service
        if not asker or (owner := self._owner_of(variable, asker, claim)) == asker:
            return variable
        with suppress(NoKeychainError):
            if secret := self._credentials.get(self._entry):
                return secret
        message = tr(
            "{variable} was given for {owner}, so it is not sent to {host}. Change it, or delete {file} to allow that.",
            variable=variable_name(self._name),
            owner=owner,
            host=host_of(self._address),
            file=self._first_use,
        )
        raise NoKeychainError(message)

    def set(self, secret: str) -> None:
        self._credentials.delete(self._name)
        self._credentials.set(self._entry, secret)

    def delete(self) -> None:
        for entry in {self._name, self._entry}:
            self._credentials.delete(entry)

    def _stored(self, claim: bool) -> str | None:
        """Return the secret from the keychain. One that has no service yet is moved to this one, if `claim` is set."""
        if (waiting := self._credentials.get(self._name)) and self.service and claim:
            self._credentials.set(self._entry, waiting)
            self._credentials.delete(self._name)
        return waiting or self._credentials.get(self._entry)

    def _owner_of(self, variable: str, asker: str, claim: bool) -> str:
        """Return the service to which a variable's value belongs, which is the first one that claimed it."""
        mark = hashlib.sha256(os.fsencode(variable)).hexdigest()[:_MARK_LENGTH]
        with storage_errors(file := self._first_use):
            lines = file.read_text("utf-8", "replace").splitlines() if file.exists() else []
            for line in lines:
                if line.startswith(f"{mark} "):
                    return line.partition(" ")[2]
            if claim:
                write_atomic(file, "\n".join([*lines, f"{mark} {asker}"]).encode())
        return asker


def is_loopback(url: str) -> bool:
    """Return whether the address names this computer."""
    with suppress(ValueError):
        return ipaddress.ip_address(host_of(url)).is_loopback
    return host_of(url) == "localhost"
