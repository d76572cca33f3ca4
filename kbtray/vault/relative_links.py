"""This module writes the relative links between the vault's files, and keeps those to attachments right."""

import posixpath
import re
from pathlib import Path
from urllib.parse import quote

from kbtray.vault.layout import VaultLayout

_TO_ATTACHMENT = re.compile(r"(?<=\]\()(?:\.\./)*(attachments/[0-9a-f]{24}[.\w]*)(?=[)#])")


def relative_link(from_path: str, to_path: str) -> str:
    """Return the target to write in a Markdown link from one file of the vault to another."""
    relative = posixpath.relpath(to_path, posixpath.dirname(from_path) or ".")
    return re.sub(r"[\s()<>#?%]", lambda match: quote(match[0], safe=""), relative)


def relinked(root: Path, layout: VaultLayout, body: str, path: str) -> str:
    """Return the body with its links to kbtray's attachments made for a note at this path.

    A body is often made before its note's folder is known, and `notes.folder` may be of any depth.
    """

    def target(link: re.Match[str]) -> str:
        attachment = layout.place(link[1])
        wanted = relative_link(path, attachment)
        return wanted if wanted == link[0] or (root / attachment).exists() else link[0]

    return _TO_ATTACHMENT.sub(target, body)
