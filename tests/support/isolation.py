"""This module keeps the tests away from the user's files, trash, keychain, display and proxy."""

import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path

import platformdirs

CHECKOUT = Path(__file__).parents[2]
_PREFIXES = ("KBTRAY_", "XDG_", "QT_")
_NAMES = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XMODIFIERS")
_FOLDERS = {"HOME": "home", "XDG_DATA_HOME": "data", "XDG_RUNTIME_DIR": "run", "TEST_KEYCHAIN": "keychain"}


def leave_the_users_home():
    """Give this process and its children an empty home, no desktop, and a keychain of their own."""
    # It is found while HOME is still the user's. The workers of a parallel run inherit it.
    kept = platformdirs.user_cache_dir("kbtray-tests", appauthor=False)
    os.environ.setdefault("TEST_MODEL_CACHE", kept)
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(_PREFIXES) or name in _NAMES:
            del os.environ[name]
    os.environ["LANGUAGE"] = "en"
    if sys.platform == "win32":  # scripts/check-wine brings a system of its own
        return
    folder = Path(tempfile.mkdtemp(prefix="kbtray-tests-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for variable, name in _FOLDERS.items():
        (folder / name).mkdir(mode=0o700)
        os.environ[variable] = str(folder / name)
    os.environ["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={folder}/no-bus"
    os.environ["PYTHON_KEYRING_BACKEND"] = "tests.support.file_keychain.FileKeychain"
    os.environ["PYTHONPATH"] = str(CHECKOUT)  # Children import that keychain too.
    os.environ["LC_ALL"] = "C.UTF-8"
