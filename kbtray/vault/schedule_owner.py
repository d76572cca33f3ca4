"""Of the computers that share a vault, one keeps the schedules: the mirror, the Bitable and the reviews."""

from kbtray.storage.atomic import storage_errors, write_atomic
from kbtray.vault.store import Vault

_FILE = "keeper"


def is_keeper(vault: Vault) -> bool:
    """The first computer to ask becomes it."""
    if keeper(vault) is None:
        become_keeper(vault)
    return keeper(vault) == vault.computer


def keeper(vault: Vault) -> str | None:
    vault.layout.check()
    file = vault.layout.own_folder / _FILE
    with storage_errors(file):
        return file.read_text("utf-8", "replace").strip() if file.exists() else None


def become_keeper(vault: Vault) -> None:
    vault.layout.check()
    write_atomic(vault.layout.own_folder / _FILE, f"{vault.computer}\n".encode())
