"""How this kbtray was installed, and so what the user must run to add what it lacks."""

import ctypes
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import Distribution, distribution
from pathlib import Path

from kbtray.core.i18n import tr
from kbtray.core.paths import CHECKOUT, IS_PACKAGED, RESOURCES

_OCR = "rapidocr"


def typed_command() -> str:
    """What starts this kbtray, whatever the PATH."""
    return _line(sys.executable if IS_PACKAGED else Path(sysconfig.get_path("scripts")) / "kbtray")


def repair_advice() -> str:
    if CHECKOUT:
        return _run(_sync_command())
    if IS_PACKAGED:
        return tr("Install the kbtray app again. Your notes and settings are kept.")
    return tr("Install kbtray again, with its dependencies. Your notes and settings are kept.")


def package_advice(*names: str) -> str:
    """By the packages' own names, and not as kbtray's extra: an index may hold somebody else's "kbtray"."""
    if IS_PACKAGED:
        return repair_advice()
    if CHECKOUT:
        return _run(_sync_command(with_ocr=_OCR in names))
    if (Path(sys.prefix) / "pipx_metadata.json").exists():
        return _run(_line("pipx", "inject", "kbtray", *names))
    if (distribution("kbtray").read_text("INSTALLER") or "").strip() == "uv":
        return _run(_line("uv", "pip", "install", "--python", sys.executable, *names))
    return _run(_line(sys.executable, "-m", "pip", "install", *names))


def ocr_advice() -> str:
    return package_advice(_OCR)


def loading_advice() -> str:
    """For a module or plugin that does not load: the system lacks a library, or else kbtray is damaged."""
    missing = missing_from_linux() if sys.platform == "linux" else {}
    libraries = {name: package for name, package in missing.items() if ".so" in name}
    return system_advice(libraries) if libraries else repair_advice()


def explain(error: ImportError) -> str:
    cause = str(error).partition("\n")[0].rstrip(".")
    return tr("A library cannot be loaded: {cause}. {cure}", cause=cause, cure=loading_advice())


def missing_from_python() -> list[str]:
    """Of the packages that every system needs. Most are imported only on the day that they are used."""
    needed = [
        re.split(r"[^\w.-]", line)[0] for line in distribution("kbtray").requires or () if ";" not in line
    ]
    return [name for name in needed if not any(Distribution.discover(name=name))]


def missing_from_linux() -> dict[str, str]:
    """Each library or program that is not there, with its Debian package."""
    lines = (RESOURCES / "linux-packages.txt").read_text("utf-8").splitlines()
    listed = dict(line.split() for line in lines if not line.startswith("#"))
    return {name: package for name, package in listed.items() if not _is_present(name)}


def system_advice(packages: dict[str, str]) -> str:
    """`packages` maps a library, program or font to its Debian package."""
    if shutil.which("apt-get"):
        return _run(_line("sudo", "apt-get", "install", *dict.fromkeys(map(_apt_name, packages.values()))))
    return tr("Install with your system's package manager: {names}", names=", ".join(packages))


def _is_present(name: str) -> bool:
    if ".so" not in name:
        return bool(shutil.which(name))
    try:
        ctypes.CDLL(name)
    except OSError as error:
        # The loader names the file that it could not find, which may be one that this library needs.
        # PyInstaller wraps that error in one of its own.
        return not str(error.__cause__ or error).startswith(name)
    return True


def _apt_name(package: str) -> str:
    """Newer releases add t64 to some names."""
    newer = subprocess.run(["apt-cache", "show", f"{package}t64"], capture_output=True)
    return f"{package}t64" if newer.stdout else package


def _sync_command(*, with_ocr: bool = False) -> str:
    assert CHECKOUT
    if sys.platform == "win32":
        return _line(
            "uv", "sync", "--project", CHECKOUT, "--no-dev", "--inexact", *["--extra=ocr"] * with_ocr
        )
    return _line(CHECKOUT / "scripts/install", *["--ocr"] * with_ocr)


def _run(command: str) -> str:
    return tr("Run: {command}", command=command)


def _line(*words: str | Path) -> str:
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(map(str, words))
