"""The packaged app starts here, and undoes those of PyInstaller's settings that other programs must not inherit."""

import ctypes
import io
import os
import sys

from kbtray.cli import main

_ERROR_ICON = 0x10


def restore_environment() -> None:
    """Undo PyInstaller's settings, or an editor or wl-paste would load the bundle's libraries in place of its own."""
    bundle = vars(sys)["_MEIPASS"]
    # Without these, a child kbtray sets itself up afresh.
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]
    if sys.platform == "linux":
        # The loader has read it already.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    elif sys.platform == "win32":
        # Children would inherit SetDllDirectory, but do not inherit add_dll_directory.
        os.add_dll_directory(bundle)
        ctypes.windll.kernel32.SetDllDirectoryW(None)
    else:
        # PyInstaller's hook has also told Qt directly.
        for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
            os.environ.pop(name, None)


def main_without_console() -> None:
    """Run the Windows tray, and show in a dialog why it could not start, since it has nowhere to print that."""
    sys.stderr = complaint = io.StringIO()
    try:
        main()
    except SystemExit as end:
        if end.code:
            ctypes.windll.user32.MessageBoxW(None, complaint.getvalue(), "kbtray", _ERROR_ICON)
        raise


restore_environment()
if sys.platform == "win32" and sys.argv[1:2] == ["installer-step"]:
    from windows_setup import STEPS

    STEPS[sys.argv[2]]()
elif sys.platform == "win32" and sys.stderr is None:
    main_without_console()
else:
    main()
