"""Setting the extension up, checking that, keeping it through an upgrade, and removing it."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from kbtray.core.errors import KbtrayError
from kbtray.core.paths import RESOURCES
from kbtray.extension.registration import bundle, checking, installing
from kbtray.extension.registration.places import ExtensionPlaces
from tests.support.isolation import CHECKOUT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's folders")


class Computer:
    """A user's home, with only the programs and profiles that a test adds."""

    def __init__(self, root):
        self.home, self.config, self.programs = root / "user", root / "配置 %", root / "bin"
        self.chromium_manifest = self.config / "chromium/NativeMessagingHosts/local.kbtray.json"
        self.firefox_manifest = self.home / ".mozilla/native-messaging-hosts/local.kbtray.json"
        for folder in (self.home, self.config, self.programs):
            folder.mkdir()

    def add_programs(self, *names):
        for name in names:
            (self.programs / name).touch(0o755)


@pytest.fixture(autouse=True)
def computer(tmp_path, monkeypatch):
    computer = Computer(tmp_path)
    for name, folder in [
        ("HOME", computer.home),
        ("XDG_CONFIG_HOME", computer.config),
        ("PATH", computer.programs),
    ]:
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setattr("kbtray.extension.registration.browsers._SNAP_PROGRAMS", tmp_path / "snap/bin")
    return computer


def read(file):
    return json.loads(file.read_bytes())


def faults(kb):
    with pytest.raises(KbtrayError) as raised:
        checking.check(kb.folders, kb.app.settings)
    return str(raised.value)


def test_browsers_are_found_by_program_or_profile_and_installing_again_changes_nothing(computer, kb):
    computer.add_programs("chromium", "firefox-esr")
    (computer.config / "microsoft-edge").mkdir()
    (installed,) = kb.json("extension", "install")
    assert [browser["name"] for browser in installed["browsers"]] == ["Chromium", "Edge", "Firefox"]
    assert installed["browsers"][0]["manifests"] == [str(computer.chromium_manifest)]
    chromium, firefox = read(computer.chromium_manifest), read(computer.firefox_manifest)
    assert chromium["allowed_origins"] == ["chrome-extension://pbecfgpdipaecjdmnfkoeociobidacmj/"]
    assert firefox["allowed_extensions"] == ["extension@kbtray.local"] and "allowed_origins" not in firefox
    assert chromium["path"] == firefox["path"] and os.access(chromium["path"], os.X_OK)
    assert read(Path(installed["folder"], "manifest.json")) == bundle.read_manifest()
    assert kb.app.settings.sources.extension
    assert kb.json("extension", "install") == [installed]


@pytest.mark.parametrize(("language", "words"), [("en", "in no store yet"), ("zh", "尚未上架")])
def test_the_steps_are_those_of_the_browsers_that_were_found(computer, kb, language, words):
    kb.set(language=language)
    computer.add_programs("google-chrome")
    steps = kb.run("extension", "install").stdout
    assert words in steps and str(ExtensionPlaces.of(kb.folders).unpacked) in steps and "ESR" not in steps
    computer.add_programs("firefox")
    assert "ESR" in kb.run("extension", "install").stdout


def test_with_no_browser_that_can_start_it_the_source_stays_off(computer, kb):
    assert "No browser was found" in kb.run("extension", "install", code=1).stderr
    (computer.home / ".var/app/com.google.Chrome").mkdir(parents=True)
    assert "Chrome (Flatpak) runs in a sandbox" in kb.run("extension", "install", code=1).stderr
    assert not kb.app.settings.sources.extension
    computer.add_programs("firefox")
    assert "sandbox" in kb.run("extension", "install").stderr


def test_a_folder_that_cannot_be_written_stops_no_other_browser(computer, kb):
    computer.add_programs("chromium", "firefox")
    (computer.config / "chromium").write_text("a file where the folder should be")
    done = kb.run("extension", "install", "--json", code=1)
    assert done.stderr.startswith(f"kbtray: Chromium: Cannot write to {computer.config}")
    assert [bool(browser["manifests"]) for browser in json.loads(done.stdout)["browsers"]] == [False, True]
    assert computer.firefox_manifest.exists() and kb.app.settings.sources.extension
    kb.run("extension", "uninstall")
    assert not computer.firefox_manifest.exists()


def test_of_two_homes_the_last_wins_and_each_removes_only_its_own(computer, kb, new_instance):
    computer.add_programs("chromium")
    other = new_instance("other")
    kb.run("extension", "install")
    other.run("extension", "install")
    installing.refresh(kb.folders)
    assert f"Chromium starts another kbtray, through {other.home}" in faults(kb)
    kb.run("extension", "uninstall")
    assert Path(read(computer.chromium_manifest)["path"]).is_relative_to(other.home)
    for _ in range(2):
        other.run("extension", "uninstall")
        assert not computer.chromium_manifest.exists()


def test_an_upgrade_renews_the_same_folder_and_the_way_to_the_program(computer, kb, tmp_path, monkeypatch):
    computer.add_programs("chromium")
    places = ExtensionPlaces.of(kb.folders)
    installing.refresh(kb.folders)
    assert not places.root.exists()
    old = shutil.copytree(RESOURCES / "extension", tmp_path / "old")
    (old / "retired.js").write_text("")
    with monkeypatch.context() as earlier:
        earlier.setattr(bundle, "_SOURCE", old)
        earlier.setattr(sys, "executable", str(tmp_path / "gone/python"))
        kb.run("extension", "install")
    monkeypatch.setattr(bundle, "STORE_IDS", ("a" * 32,))
    folder_before = places.unpacked.stat().st_ino
    found = faults(kb).splitlines()
    assert all(line.endswith("Run: kbtray extension install") for line in found) and len(found) == 3
    assert "kbtray: not found" in found[2] or "command not found" in found[2]

    installing.refresh(kb.folders)
    assert (
        checking.check(kb.folders, kb.app.settings) == "kbtray is registered with Chromium. The host answers."
    )
    assert places.unpacked.stat().st_ino == folder_before and not (places.unpacked / "retired.js").exists()
    assert len(read(computer.chromium_manifest)["allowed_origins"]) == 2


def test_a_kbtray_that_has_moved_is_found_on_the_path(computer, kb, tmp_path, monkeypatch):
    computer.add_programs("chromium", "kbtray")
    (computer.programs / "kbtray").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m kbtray "$@"\n')
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone/python"))
    kb.run("extension", "install")
    kb.set(sources__extension=False)
    assert checking.check(kb.folders, kb.app.settings).endswith(
        "The host answers, but the source is switched off."
    )


def test_the_doctor_minds_only_what_was_set_up_or_switched_on(computer, kb):
    assert checking.check(kb.folders, kb.app.settings).startswith("It is not set up.")
    kb.set(sources__extension=True)
    assert faults(kb) == "It is switched on, but is not set up. Run: kbtray extension install"
    computer.add_programs("chromium")
    kb.run("extension", "install")
    computer.chromium_manifest.write_text("{")
    ExtensionPlaces.of(kb.folders).wrapper.write_text("#!/bin/sh\necho Welcome\n")
    unregistered, silent = faults(kb).splitlines()
    assert "not registered with Chromium" in unregistered and "no proper answer" in silent

    kb.run("extension", "install")
    wrapper = ExtensionPlaces.of(kb.folders).wrapper
    wrapper.write_text(wrapper.read_text().replace(str(kb.home), str(computer.home)))
    assert "it uses the settings of another kbtray" in faults(kb)


def test_on_macos_an_app_that_was_never_started_is_found(computer, kb, monkeypatch):
    for app in ("Brave Browser.app", "Firefox.app"):
        (computer.home / "Applications" / app).mkdir(parents=True)
    settings_file, support = kb.app.settings_file, computer.home / "Library/Application Support"
    monkeypatch.setattr(
        "kbtray.extension.registration.browsers.sys", type("System", (), {"platform": "darwin"})
    )
    installing.install(kb.folders, settings_file)
    assert sorted(
        str(file.parents[1].relative_to(support)) for file in support.rglob("local.kbtray.json")
    ) == [
        "BraveSoftware/Brave-Browser",
        "Google/Chrome",
        "Mozilla",
    ]
    assert [state.browser.name for state in checking.survey(ExtensionPlaces.of(kb.folders))] == [
        "Brave",
        "Firefox",
    ]


def test_each_stores_archive_has_every_file_and_only_its_own_keys(tmp_path):
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert bundle.read_manifest()["version"] == version
    subprocess.run([sys.executable, CHECKOUT / "packaging/build_extension.py", tmp_path], check=True)
    manifests = {}
    for family in ("chromium", "firefox"):
        with zipfile.ZipFile(tmp_path / f"kbtray-{version}-extension-{family}.zip") as archive:
            assert archive.namelist() == list(bundle.read_files())
            manifests[family] = json.loads(archive.read("manifest.json"))
    chromium, firefox = manifests.values()
    assert not {"key", "browser_specific_settings"} & chromium.keys()
    assert not {"key", "minimum_chrome_version"} & firefox.keys()
    assert "scripts" not in chromium.get("background", {}) and "service_worker" not in firefox.get(
        "background", {}
    )
    assert firefox["browser_specific_settings"]["gecko"]["id"] == bundle.firefox_id()
