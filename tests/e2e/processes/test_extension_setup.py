"""The host, started through its registration as a browser would start it. scripts/check-wine runs this too."""

import json
import sys
from pathlib import Path

import pytest

from kbtray.extension.registration import checking
from tests.support.instance import wait_for
from tests.support.registered_host import RegisteredHost, chrome_manifest, pretend_chrome_has_run
from tests.support.site import article

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs the shell script")
URL = "https://members.example/文章/1"


@pytest.fixture
def kb(new_instance, tmp_path):
    """A kbtray in an awkwardly named home, on a computer that has Chrome."""
    # WORKAROUND: Wine's cmd expands a line twice, and so loses a lone percent sign.
    kb = new_instance("张 三 $HOME & 'a' (b)!" + ('100%"`\\' if sys.platform != "win32" else ""))
    kb.env["HOME"] = str(tmp_path / "user")
    pretend_chrome_has_run(kb.env)
    yield kb
    kb.run("extension", "uninstall")  # Windows's registry outlasts the test.


def start_host(kb, **variables):
    """Start it from a browser that knows nothing of this kbtray's home."""
    env = {name: value for name, value in kb.env.items() if name != "KBTRAY_HOME"}
    return RegisteredHost(chrome_manifest(kb.env), env | variables)


def test_a_page_is_saved_through_the_registration_until_that_is_removed(kb, tmp_path):
    (installed,) = kb.json("extension", "install")
    assert (Path(installed["folder"]) / "manifest.json").is_file()
    with start_host(kb, KBTRAY_HOME=str(tmp_path / "another")) as host:
        # A stream in text mode would change or stop at these bytes, in a request's length.
        for length in (0x0A0D, 0x0D0A, 0x1A1A):
            reply = host.exchange({"id": length, "type": "look_up", "url": URL}, length)
            assert json.loads(reply) == {"id": length, "result": None}
        # A refusal quotes the unknown type, so these replies' lengths end in each of those bytes too.
        refusals = [host.exchange({"id": 1, "type": "x" * count}) for count in range(1, 150)]
        assert {0x0A, 0x0D, 0x1A} <= {len(refusal) % 256 for refusal in refusals}
        assert {json.loads(refusal)["error"]["code"] for refusal in refusals} == {"malformed"}
        note = host.save(URL, article("穿山甲的鳞片"))
        assert (note["title"], note["status"]) == ("穿山甲的鳞片", "ok")
    assert kb.titles_found("鳞片") == ["穿山甲的鳞片"]
    assert not (tmp_path / "another").exists()

    kb.run("extension", "uninstall")
    assert chrome_manifest(kb.env) is None
    assert list(Path(installed["folder"]).parent.iterdir()) == [
        Path(installed["folder"])
    ]  # A browser still has it.
    assert not kb.app.settings.sources.extension and len(kb.notes()) == 1


@on_posix
def test_the_host_finishes_a_save_after_the_browser_has_killed_its_child(kb):
    kb.run("extension", "install")
    with start_host(kb) as host:
        host.ask("save_page", url=URL, html=article("独角鲸"))
        host.process.kill()
    assert [note.title for note in wait_for(lambda: kb.notes(""))] == ["独角鲸"]


@on_posix
def test_without_a_home_the_host_uses_the_folders_of_the_command_that_installed_it(kb, tmp_path):
    del kb.env["KBTRAY_HOME"]
    kb.env["XDG_DATA_HOME"] = str(tmp_path / "数据 $x")
    kb.run("extension", "install")
    names = ("KBTRAY_HOME", "HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
    with start_host(kb, **dict.fromkeys(names, str(tmp_path / "another"))) as host:
        assert host.ask("look_up", url=URL) is None  # Anywhere else, the source would be off.
    assert not (tmp_path / "another").exists()


@pytest.mark.skipif(sys.platform != "win32", reason="needs the registry")
def test_each_family_of_browser_has_its_key_and_its_manifest(kb):
    import winreg

    user, programs = winreg.HKEY_CURRENT_USER, r"Software\Microsoft\Windows\CurrentVersion\App Paths"
    for program in ("msedge.exe", "firefox.exe"):  # These have never been started.
        winreg.CreateKey(user, rf"{programs}\{program}").Close()
    kb.run("extension", "install")

    def manifest(browser):
        file = winreg.QueryValue(user, rf"Software\{browser}\NativeMessagingHosts\local.kbtray")
        return json.loads(Path(file).read_bytes())

    assert manifest(r"Microsoft\Edge") == chrome_manifest(kb.env)
    assert manifest("Mozilla")["allowed_extensions"] == ["extension@kbtray.local"]
    assert checking.check(kb.folders, kb.app.settings).endswith("The host answers.")
    kb.run("extension", "uninstall")
    for browser in (r"Microsoft\Edge", "Mozilla"):
        with pytest.raises(FileNotFoundError):
            winreg.OpenKey(user, rf"Software\{browser}\NativeMessagingHosts\local.kbtray")
