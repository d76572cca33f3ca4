"""What is missing is named with its cure, by `doctor` and by the command that needed it."""

import ctypes
import sys

import pytest

from kbtray.core import installation

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs X11 and Linux's libraries")


def test_a_display_that_is_not_there_is_named(kb):
    kb.env["DISPLAY"] = f"{kb.home}/no-display"
    assert kb.run(code=1).stderr.startswith("kbtray: Cannot connect to the display.")


@pytest.mark.usefixtures("desktop")
def test_a_missing_qt_plugin_is_no_crash(kb):
    kb.env["QT_QPA_PLATFORM"] = "absent"
    assert kb.run("add", code=1).stderr.startswith("kbtray: Qt cannot start. Run: ")


def test_a_library_that_does_not_load_is_named(kb, tmp_path):
    (tmp_path / "PySide6.py").write_text("import a_lost_library")
    kb.env["PYTHONPATH"] = str(tmp_path)
    complaint = kb.run(code=1).stderr
    assert "a_lost_library" in complaint and "scripts/install" in complaint


def test_a_missing_system_library_is_seen_through_the_packaged_apps_wrapper(tmp_path, monkeypatch):
    (tmp_path / "linux-packages.txt").write_text("libc.so.6 libc6\nlibabsent.so.1 libabsent1\n")
    monkeypatch.setattr(installation, "RESOURCES", tmp_path)
    assert installation.missing_from_linux() == {"libabsent.so.1": "libabsent1"}
    load = ctypes.CDLL

    def load_as_pyinstaller_does(name):
        try:
            return load(name)
        except OSError as error:
            raise OSError("Failed to load dynlib/dll") from error

    monkeypatch.setattr(ctypes, "CDLL", load_as_pyinstaller_does)
    assert installation.missing_from_linux() == {"libabsent.so.1": "libabsent1"}
