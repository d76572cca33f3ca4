"""This module defines the context that every source, job and command is given."""

import copy
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from kbtray.core.errors import KbtrayError, Postponed
from kbtray.core.events import Events
from kbtray.core.paths import Folders
from kbtray.features import settings_type
from kbtray.jobs.ledger import Ledger
from kbtray.settings import Settings
from kbtray.settings.credentials import Credentials
from kbtray.settings.file import SettingsFile
from kbtray.text.words import Tokenizer
from kbtray.vault.store import Vault, roots_in_use

T = TypeVar("T")


class Context:
    """A Context gives one process its settings, events, ledger and vault. Making one starts nothing."""

    def __init__(self, folders: Folders) -> None:
        self.folders = folders.create()
        self.events = Events()
        self.settings_file = SettingsFile(folders, self.events, settings_type())
        self.credentials = Credentials(folders)
        self.ledger = Ledger(folders.data / "ledger.sqlite", self.events)
        self.state = self.ledger.state
        self.tokenizer = Tokenizer(folders.cache)
        # A command sets this when another process wants the engine lock. See `give_way`.
        self.yielding = threading.Event()
        self._original = self  # `in_vault_of` makes copies, which share the original's services.
        self._services: dict[object, Any] = {}
        self._making_service = threading.RLock()
        self._vaults: dict[Path, Vault] = {}
        self._fixed_vault: Vault | None = None

    @property
    def settings(self) -> Settings:
        return self.settings_file.current

    @property
    def vault(self) -> Vault:
        return self._fixed_vault or self._vault_at(Path(self.settings.vault))

    def shared(self, service: Callable[["Context"], T]) -> T:
        """Return this process's one instance of a service, such as the `Indexer`. It is made on first use."""
        with self._making_service:
            if service not in self._services:
                self._services[service] = service(self._original)
            return cast(T, self._services[service])

    def in_vault_of(self, note_id: str) -> "Context":
        """Return a context whose vault is the one that holds this note, even if the user has changed vaults."""
        fixed = copy.copy(self)
        fixed._fixed_vault = self.vault
        if not fixed.vault.knows(note_id):
            for vault in map(self._vault_at, roots_in_use(self.folders)):
                with suppress(KbtrayError):  # That vault has been moved or unplugged.
                    if vault.knows(note_id):
                        fixed._fixed_vault = vault
        return fixed

    def give_way(self) -> None:
        """Postpone the running job if the engine lock is wanted elsewhere."""
        if self.yielding.is_set():
            raise Postponed()

    def choose_vault(self, root: Path | None) -> None:
        """Use this folder, or the default one, even if it is a vault that has lost its `.kbtray/`."""
        self._vault_at(root or self.folders.default_vault).layout.adopt()
        self.settings_file.set({"vault": str(root or "")})

    def _vault_at(self, root: Path) -> Vault:
        if root not in self._vaults:
            self._vaults.setdefault(root, Vault(root, self.folders, self.events, lambda: self.settings.notes))
        return self._vaults[root]
