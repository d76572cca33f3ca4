"""Files that are slow to make are kept between runs, under a name that changes with whatever made them."""

import hashlib
import os
import shutil
import sys
import time
from pathlib import Path

from kbtray.storage.locks import Lock
from tests.support.isolation import CHECKOUT

_UNUSED_SECONDS = 7 * 86400


def kept_folder():
    folder = Path(os.environ["TEST_MODEL_CACHE"])
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def copy_of(name, make, sources, target):
    """Copy to `target` the folder that `make(folder)` fills.

    It is made again whenever Python, a locked package or a file that matches a pattern of `sources` changes.
    """
    key = hashlib.sha256(sys.version.encode())
    for pattern in ("uv.lock", *sources):
        files = sorted(CHECKOUT.glob(pattern))
        assert files, f"nothing matches {pattern}"
        for file in files:
            key.update(file.read_bytes())
    folder = kept_folder() / f"{name}-{key.hexdigest()[:16]}"
    with Lock(kept_folder() / f"{name}.lock"):
        if not folder.exists():
            unfinished = folder.with_suffix(".new")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            make(unfinished)
            unfinished.rename(folder)
        os.utime(folder)
        for other in kept_folder().glob(f"{name}-*"):
            if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(other)
        return Path(shutil.copytree(folder, target, dirs_exist_ok=True))
