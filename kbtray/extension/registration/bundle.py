"""This module reads the extension that kbtray carries: its ids, its files, and the archives that are made of them."""

import base64
import hashlib
import io
import json
import zipfile
from enum import StrEnum
from typing import Any

from kbtray.core.paths import RESOURCES

_SOURCE = RESOURCES / "extension"
_MANIFEST = "manifest.json"

# Chrome's store and Edge's each give the extension an id of their own. Add it here, or the host cannot be started
# by a copy from that store. Firefox's store keeps the id that is in the manifest.
STORE_IDS: tuple[str, ...] = ()


class BrowserFamily(StrEnum):
    """Browsers of one family take the same form of the extension, and of the host's manifest."""

    CHROMIUM = "chromium"
    FIREFOX = "firefox"


def read_manifest() -> dict[str, Any]:
    manifest: dict[str, Any] = json.loads((_SOURCE / _MANIFEST).read_bytes())
    return manifest


def chromium_id() -> str:
    """Return the id that Chromium gives the unpacked extension: a hash of its key, with the letters a-p for 0-f."""
    digest = hashlib.sha256(base64.b64decode(read_manifest()["key"])).hexdigest()
    return digest[:32].translate(str.maketrans("0123456789abcdef", "abcdefghijklmnop"))


def firefox_id() -> str:
    return str(read_manifest()["browser_specific_settings"]["gecko"]["id"])


def read_files() -> dict[str, bytes]:
    """Return the extension's files by their paths in it. The manifest is last, so that a copy gets it last."""
    files = (file for file in _SOURCE.rglob("*") if file.is_file() and not file.name.startswith("."))
    contents = {file.relative_to(_SOURCE).as_posix(): file.read_bytes() for file in files}
    return {path: contents[path] for path in sorted(contents, key=lambda path: (path == _MANIFEST, path))}


def fingerprint() -> bytes:
    """Return a hash that changes whenever any of the extension's files does."""
    return hashlib.sha256(repr(read_files()).encode()).hexdigest().encode()


def make_archive(family: BrowserFamily) -> bytes:
    """Return the extension as a ZIP file for this family's stores. The same files always give the same bytes."""
    manifest = json.dumps(_manifest_for(family), ensure_ascii=False, indent=2).encode()
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for path, data in (read_files() | {_MANIFEST: manifest}).items():
            entry = zipfile.ZipInfo(path)  # Its date is a fixed one.
            entry.external_attr = 0o644 << 16
            zipped.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return archive.getvalue()


def _manifest_for(family: BrowserFamily) -> dict[str, Any]:
    """Return the manifest without the other family's keys, and without `key`, which the stores refuse."""
    manifest = read_manifest()
    del manifest["key"]
    background = manifest.get("background", {})
    if family is BrowserFamily.FIREFOX:
        manifest.pop("minimum_chrome_version", None)
        background.pop("service_worker", None)
    else:
        del manifest["browser_specific_settings"]
        background.pop("scripts", None)
    return manifest
