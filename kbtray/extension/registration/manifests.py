"""This module writes, reads and removes the manifests that tell browsers how to start the host."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from kbtray.extension.registration import bundle, registry
from kbtray.extension.registration.bundle import BrowserFamily
from kbtray.storage.atomic import storage_errors, write_atomic

HOST_NAME = "local.kbtray"


@dataclass(frozen=True)
class HostEntry:
    """A HostEntry is one place in which browsers look for the host. It can name only one kbtray at a time.

    On Linux and macOS that place is the manifest itself. On Windows it is a registry key with the manifest's path.
    """

    family: BrowserFamily
    manifest: Path
    key: str = ""

    def registered_wrapper(self) -> Path | None:
        """Return the program that a browser would start now, which may be another kbtray's."""
        try:
            return Path(json.loads(self._registered_manifest().read_bytes())["path"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def is_current(self, wrapper: Path) -> bool:
        """Return whether the entry is just as `register` would leave it."""
        try:
            return self._registered_manifest().read_bytes() == self._content(wrapper)
        except OSError:
            return False

    def register(self, wrapper: Path) -> None:
        write_atomic(self.manifest, self._content(wrapper))
        if self.key:
            with storage_errors(Path(self.key)):
                registry.write(self.key, str(self.manifest))

    def unregister(self, wrapper: Path) -> None:
        """Remove the entry, unless it names another kbtray."""
        if self.registered_wrapper() not in (wrapper, None):
            return
        with storage_errors(Path(self.key) if self.key else self.manifest.parent):
            if self.key:
                registry.delete(self.key)
            elif os.path.lexists(self.manifest):
                self.manifest.unlink()

    def _registered_manifest(self) -> Path:
        return Path(registry.read(self.key)) if self.key else self.manifest

    def _content(self, wrapper: Path) -> bytes:
        manifest: dict[str, object] = {
            "name": HOST_NAME,
            "description": "kbtray saves pages from the browser as Markdown notes",
            "path": str(wrapper),
            "type": "stdio",
        }
        if self.family is BrowserFamily.FIREFOX:
            manifest["allowed_extensions"] = [bundle.firefox_id()]
        else:
            ids = (bundle.chromium_id(), *bundle.STORE_IDS)
            manifest["allowed_origins"] = [f"chrome-extension://{each}/" for each in ids]
        return json.dumps(manifest, indent=2).encode() + b"\n"
