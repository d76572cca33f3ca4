"""What every source and job works with."""

import copy
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from kbtray.core.errors import KbtrayError, Postponed
from kbtray.core.events import Events
from kbtray.core.paths import Folders
from kbtray.jobs.ledger import Ledger
from kbtray.settings import Settings
from kbtray.settings.credentials import Credentials
from kbtray.settings.file import SettingsFile
from kbtray.text.words import Tokenizer
from kbtray.vault.store import Vault, roots_in_use


class Context:
    def __init__(self, folders: Folders) -> None:
        self.folders = folders.create()
        self.events = Events()
        self.settings_file = SettingsFile(folders, self.events)
        self.credentials = Credentials(folders)
        self.ledger = Ledger(folders.data / "ledger.sqlite", self.events)
        self.tokenizer = Tokenizer(folders.cache)
        # Set when the engine lock is wanted elsewhere. A long job looks, and postpones itself.
        self.yielding = threading.Event()
        # Each is offered the `Capture` of a link before it is fetched as a page, and gives `Accepted` or None.
        self.link_routes: Sequence[Callable[[Any], Any]] = ()
        self._vaults: dict[Path, Vault] = {}
        self._fixed_vault: Vault | None = None

    @property
    def settings(self) -> Settings:
        return self.settings_file.current

    @property
    def vault(self) -> Vault:
        return self._fixed_vault or self._vault_at(Path(self.settings.vault))

    def in_vault_of(self, note_id: str) -> "Context":
        """The context for a note's job. The note is finished where it is, even if the user has changed vaults."""
        fixed = copy.copy(self)
        fixed._fixed_vault = self.vault
        if not fixed.vault.knows(note_id):
            for vault in map(self._vault_at, roots_in_use(self.folders)):
                with suppress(KbtrayError):  # that vault has been moved or unplugged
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
        return self._vaults.get(root) or self._vaults.setdefault(root, Vault(root, self.folders, self.events))
