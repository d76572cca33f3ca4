"""This package makes the tray start when the user logs in."""

import sys

from kbtray.core.loading import load
from kbtray.ui.desktop.autostart.base import Autostart

_BY_SYSTEM = {
    "win32": "kbtray.ui.desktop.autostart.windows:RunKey",
    "darwin": "kbtray.ui.desktop.autostart.macos:LaunchAgent",
}
_XDG = "kbtray.ui.desktop.autostart.xdg:DesktopEntry"


def open_autostart(command: list[str]) -> Autostart:
    """Return this system's login entry for `command`. Its program must be an absolute path, as PATH differs at
    login.
    """
    backend: type[Autostart] = load(_BY_SYSTEM.get(sys.platform, _XDG))
    return backend(command)
