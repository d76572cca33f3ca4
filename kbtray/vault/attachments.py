"""This module stores images and files under a hash of their content, so that each is stored once."""

import hashlib
import re

from kbtray.storage.atomic import write_atomic
from kbtray.vault.store import Vault


def attachment_name(data: bytes) -> str:
    """Return the name of the attachment with this content, without its suffix."""
    return hashlib.sha256(data).hexdigest()[:24]


def save_attachment(vault: Vault, data: bytes, suffix: str) -> str:
    """Store the data, and return its path in the vault. `suffix` is like `.png`, and a malformed one is dropped."""
    suffix = suffix.lower() if re.fullmatch(r"\.[A-Za-z0-9]{1,10}", suffix) else ""
    if suffix in (".md", ".markdown"):
        suffix += ".txt"  # Otherwise the attachment would be indexed as a second note.
    path = vault.layout.place(f"attachments/{attachment_name(data)}{suffix}")
    if not (vault.root / path).exists():
        write_atomic(vault.root / path, data)
    return path
