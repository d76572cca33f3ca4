"""This script builds the app for this system into dist/.

It needs uv, and also dpkg-deb and binutils on Linux, or NSIS on Windows.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
APP = BUILD / "app"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
STEM = f"kbtray-{PROJECT['version']}"

GLIBC = re.compile(r"ld-linux.*|lib(c|dl|m|mvec|pthread|resolv|rt|util)\.so\.\d+")
# Qt loads it only on desktops that have GTK.
OPTIONAL_PLUGIN = "libqgtk3.so"
# Newer releases add t64 to these names.
RENAMED = ("libasound2", "libglib2.0-0")
RECOMMENDED = ("fonts-noto-cjk", "wl-clipboard", "gnome-keyring | kwalletmanager | keepassxc")


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def freeze() -> None:
    os.environ["UV_PROJECT_ENVIRONMENT"] = str(BUILD / "venv")
    run(
        *("uv", "run", "--frozen", "--exact", "--no-dev", "--all-extras", "--group", "packaging"),
        *("--no-editable", "--reinstall-package", "kbtray"),
        *(
            "pyinstaller",
            "--noconfirm",
            "--workpath",
            BUILD / "work",
            "--distpath",
            APP,
            HERE / "kbtray.spec",
        ),
    )


def package_for_linux() -> None:
    shutil.copy(HERE / "kbtray.desktop", APP / "kbtray")
    shutil.copy(ROOT / "resources/icons/kbtray.svg", APP / "kbtray")
    tarball = DIST / f"{STEM}-linux-{platform.machine()}.tar.gz"
    run("tar", "--owner=0", "--group=0", "-czf", tarball, "-C", APP, "kbtray")

    tree = BUILD / "deb"
    shutil.rmtree(tree, ignore_errors=True)
    shutil.copytree(APP / "kbtray", tree / "opt/kbtray", symlinks=True, copy_function=os.link)
    for folder, name in [
        ("bin", "kbtray"),
        ("share/applications", "kbtray.desktop"),
        ("share/icons/hicolor/scalable/apps", "kbtray.svg"),
    ]:
        (tree / "usr" / folder).mkdir(parents=True)
        (tree / "usr" / folder / name).symlink_to(f"/opt/kbtray/{name}")
    architecture = output_of("dpkg", "--print-architecture")
    control = {
        "Package": "kbtray",
        "Version": PROJECT["version"],
        "Architecture": architecture,
        "Maintainer": "The kbtray project",
        "Section": "utils",
        "Priority": "optional",
        "Installed-Size": output_of("du", "-sk", tree).split()[0],
        "Depends": ", ".join(debian_dependencies(APP / "kbtray")),
        "Recommends": ", ".join(RECOMMENDED),
        "Description": PROJECT["description"],
    }
    (tree / "DEBIAN").mkdir()
    (tree / "DEBIAN/control").write_text("".join(f"{name}: {value}\n" for name, value in control.items()))
    deb = DIST / f"kbtray_{PROJECT['version']}_{architecture}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zzstd", "-z12", "--build", tree, deb)


def debian_dependencies(app: Path) -> list[str]:
    """Return the Debian packages that the app needs, and stop the build if the list lacks one of its libraries."""
    lines = (ROOT / "resources/linux-packages.txt").read_text("utf-8").splitlines()
    listed = dict(line.split() for line in lines if not line.startswith("#"))
    libraries = [file for file in app.rglob("*.so*") if is_elf(file) and file.name != OPTIONAL_PLUGIN]
    headers = output_of("objdump", "--private-headers", app / "kbtray", *libraries)
    needed = {Path(name).name for name in re.findall(r"NEEDED +(\S+)", headers)}
    unlisted = needed - set(listed) - {file.name for file in libraries}
    if unlisted := sorted(name for name in unlisted if not GLIBC.fullmatch(name)):
        sys.exit(f"Add to resources/linux-packages.txt: {', '.join(unlisted)}")
    glibc = max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers)))
    packages = (f"{name}t64 | {name}" if name in RENAMED else name for name in sorted(set(listed.values())))
    return [f"libc6 (>= 2.{glibc})", "ca-certificates", *packages]


def is_elf(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as content:
        return content.read(4) == b"\x7fELF"


def package_for_windows() -> None:
    definitions = {
        "VERSION": PROJECT["version"],
        "APP": APP / "kbtray",
        "ICON": BUILD / "work/kbtray/kbtray.ico",
    }
    definitions["OUTPUT"] = DIST / f"{STEM}-windows-setup.exe"
    options = (f"-D{name}={value}" for name, value in definitions.items())
    run("makensis", "-INPUTCHARSET", "UTF8", *options, HERE / "installer.nsi")


def package_for_macos() -> None:
    image = BUILD / "image"
    shutil.rmtree(image, ignore_errors=True)
    run("ditto", APP / "kbtray.app", image / "kbtray.app")
    (image / "Applications").symlink_to("/Applications")
    target = DIST / f"{STEM}-macos-{platform.machine()}.dmg"
    run("hdiutil", "create", "-volname", "kbtray", "-srcfolder", image, "-format", "ULMO", "-ov", target)


if __name__ == "__main__":
    os.umask(0o022)
    DIST.mkdir(exist_ok=True)
    freeze()
    {"linux": package_for_linux, "win32": package_for_windows, "darwin": package_for_macos}[sys.platform]()
