"""This script builds the browser extension's archives for the stores, into dist/ or the folder that it is given.

Run it with `uv run packaging/build_extension.py`. Chrome's store and Edge's take the same archive. Each then gives
an id of its own, which goes into `STORE_IDS` in kbtray/extension/registration/bundle.py.
"""

import sys
import tomllib
from pathlib import Path

from kbtray.extension.registration.bundle import BrowserFamily, make_archive, read_manifest

ROOT = Path(__file__).resolve().parents[1]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]


def build(folder: Path) -> None:
    if read_manifest()["version"] != VERSION:
        sys.exit(f"Set the version in resources/extension/manifest.json to {VERSION}, as in pyproject.toml.")
    folder.mkdir(parents=True, exist_ok=True)
    for family in BrowserFamily:
        archive = folder / f"kbtray-{VERSION}-extension-{family}.zip"
        archive.write_bytes(make_archive(family))
        print(archive)


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist")
