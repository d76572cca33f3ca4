"""Of the computers that share a vault, one runs the schedules of the mirror, the Bitable and the reviews.

This module says which one it is. Its name is kept in the vault, so that the others know.
"""

from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.vault.store import Vault

_FILE = "keeper"


def claim_schedules(vault: Vault) -> bool:
    """Make this computer the owner if there is none yet, and return whether it is the owner."""
    if _owner(vault) is None:
        take_over_schedules(vault)
    return not is_scheduled_elsewhere(vault)


def is_scheduled_elsewhere(vault: Vault) -> bool:
    return _owner(vault) not in (None, vault.computer)


def take_over_schedules(vault: Vault) -> None:
    vault.layout.check()
    write_atomic(vault.layout.own_folder / _FILE, f"{vault.computer}\n".encode())


def _owner(vault: Vault) -> str | None:
    vault.layout.check()
    file = vault.layout.own_folder / _FILE
    with storage_errors(file):
        return file.read_text("utf-8", "replace").strip() if file.exists() else None
