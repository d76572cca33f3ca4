"""This module works out how kbtray was installed, and so what the user must run to add whatever it lacks."""

import ctypes
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import Distribution, distribution
from importlib.util import find_spec
from pathlib import Path

from kbtray.core.i18n import tr
from kbtray.core.paths import CHECKOUT, IS_PACKAGED, RESOURCES

_OCR, _DECODER = "rapidocr", "av"
_EXTRAS = {_OCR: "ocr", _DECODER: "speech"}


def typed_command() -> str:
    """Return the command that starts this kbtray, whatever the PATH."""
    return _quoted(sys.executable if IS_PACKAGED else Path(sysconfig.get_path("scripts")) / "kbtray")


def repair_advice() -> str:
    """Return a sentence that tells the user how to mend a damaged installation."""
    if CHECKOUT:
        return _run_advice(_sync_command())
    if IS_PACKAGED:
        return tr("Install the kbtray app again. Your notes and settings are kept.")
    return tr("Install kbtray again, with its dependencies. Your notes and settings are kept.")


def package_advice(*names: str) -> str:
    """Return a sentence that tells the user how to install these Python packages.

    It names the packages themselves and not kbtray's extra, since an index may hold somebody else's "kbtray".
    """
    if IS_PACKAGED:
        return repair_advice()
    if CHECKOUT:
        return _run_advice(_sync_command(*(_EXTRAS[name] for name in names if name in _EXTRAS)))
    if (Path(sys.prefix) / "pipx_metadata.json").exists():
        return _run_advice(_quoted("pipx", "inject", "kbtray", *names))
    return _run_advice(_pip_command(*names))


def upgrade_advice(name: str) -> str:
    """Return a sentence that tells the user how to get the latest release of a Python package."""
    if IS_PACKAGED:
        return tr("Install the latest kbtray app. Your notes and settings are kept.")
    if CHECKOUT:
        uv = shutil.which("uv") or CHECKOUT / ".tools/bin/uv"
        return _run_advice(_quoted(uv, "sync", "--project", CHECKOUT, "--no-dev", "--inexact", "-P", name))
    if (Path(sys.prefix) / "pipx_metadata.json").exists():
        return _run_advice(_quoted("pipx", "runpip", "kbtray", "install", "--upgrade", name))
    return _run_advice(_pip_command("--upgrade", name))


def has_decoder() -> bool:
    """Return whether the library that decodes sound is installed."""
    return find_spec(_DECODER) is not None


def without_decoder() -> str:
    cure = package_advice(_DECODER)
    return tr(
        "Only short recordings can be transcribed, as the speech extra is not installed. {cure}", cure=cure
    )


def ocr_advice() -> str:
    return package_advice(_OCR)


def without_ocr() -> str:
    """Return what to tell a user who has saved a picture while OCR is not installed."""
    return tr("Text in pictures cannot be searched, as OCR is not installed. {cure}", cure=ocr_advice())


def loading_advice() -> str:
    """Return the cure for a module that does not load: either the system lacks a library, or kbtray is damaged."""
    missing = missing_from_linux() if sys.platform == "linux" else {}
    libraries = {name: package for name, package in missing.items() if ".so" in name}
    return system_advice(libraries) if libraries else repair_advice()


def explain(error: ImportError) -> str:
    cause = str(error).partition("\n")[0].rstrip(".")
    return tr("A library cannot be loaded: {cause}. {cure}", cause=cause, cure=loading_advice())


def missing_from_python() -> list[str]:
    """Return the required packages that are not installed. Most are imported late, so they would fail only in use."""
    requirements = distribution("kbtray").requires or ()
    needed = [re.split(r"[^\w.-]", line)[0] for line in requirements if ";" not in line]
    return [name for name in needed if not any(Distribution.discover(name=name))]


def missing_from_linux() -> dict[str, str]:
    """Return each library or program that is not there, with its Debian package."""
    lines = (RESOURCES / "linux-packages.txt").read_text("utf-8").splitlines()
    listed = dict(line.split() for line in lines if not line.startswith("#"))
    return {name: package for name, package in listed.items() if not _is_present(name)}


def system_advice(packages: dict[str, str]) -> str:
    """Return a sentence on how to install libraries, programs or fonts, each given with its Debian package."""
    if shutil.which("apt-get"):
        names = dict.fromkeys(map(_apt_name, packages.values()))
        return _run_advice(_quoted("sudo", "apt-get", "install", *names))
    return tr("Install with your system's package manager: {names}", names=", ".join(packages))


def _is_present(name: str) -> bool:
    """Return whether a program is on the PATH, or a library can be found.

    The loader names the file that it could not find, which may instead be one that this library needs.
    """
    if ".so" not in name:
        return bool(shutil.which(name))
    try:
        ctypes.CDLL(name)
    except OSError as error:
        # WORKAROUND: PyInstaller wraps the loader's error in one of its own.
        return not str(error.__cause__ or error).startswith(name)
    return True


def _apt_name(package: str) -> str:
    """Return the package's name on this system. Newer releases of Debian and Ubuntu add `t64` to some names."""
    newer = subprocess.run(["apt-cache", "show", f"{package}t64"], capture_output=True)
    return f"{package}t64" if newer.stdout else package


def _sync_command(*extras: str) -> str:
    assert CHECKOUT
    if sys.platform == "win32":
        options = (f"--extra={extra}" for extra in extras)
        return _quoted("uv", "sync", "--project", CHECKOUT, "--no-dev", "--inexact", *options)
    return _quoted(CHECKOUT / "scripts/install", *(f"--{extra}" for extra in extras))


def _pip_command(*arguments: str) -> str:
    if (distribution("kbtray").read_text("INSTALLER") or "").strip() == "uv":
        return _quoted("uv", "pip", "install", "--python", sys.executable, *arguments)
    return _quoted(sys.executable, "-m", "pip", "install", *arguments)


def _run_advice(command: str) -> str:
    return tr("Run: {command}", command=command)


def _quoted(*words: str | Path) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(map(str, words))
