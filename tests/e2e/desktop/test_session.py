import subprocess
import sys

from tests.support.desktop_driver import only_linux


def test_a_second_launch_and_the_command_line_load_no_qt():
    modules = ", ".join(f"kbtray.ui.desktop.{name}" for name in ("autostart", "focus", "opening", "session"))
    code = f"import sys, kbtray.core.key_combinations, {modules}; kbtray.ui.desktop.focus.allow_foreground()"
    assert (
        subprocess.run([sys.executable, "-c", code + "; sys.exit('PySide6' in sys.modules)"]).returncode == 0
    )


@only_linux
def test_other_programs_get_the_users_own_input_method_settings(start_probe):
    app = start_probe(QT_IM_MODULE="fcitx")
    assert app("os.environ['QT_IM_MODULE']") == "ibus"
    environment = app("session.child_environment()")
    assert environment["QT_IM_MODULE"] == "fcitx"
    assert "IBUS_USE_PORTAL" not in environment
