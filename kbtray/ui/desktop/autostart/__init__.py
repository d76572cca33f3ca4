"""Starting kbtray at login."""

import sys

from kbtray.ui.desktop.autostart.base import Autostart

__all__ = ["Autostart", "open_autostart"]


def open_autostart(command: list[str]) -> Autostart:
    """`command` starts the tray. Its program is an absolute path, since PATH differs at login."""
    if sys.platform == "win32":
        from kbtray.ui.desktop.autostart.windows import RunKey

        return RunKey(command)
    if sys.platform == "darwin":
        from kbtray.ui.desktop.autostart.macos import LaunchAgent

        return LaunchAgent(command)
    from kbtray.ui.desktop.autostart.xdg import DesktopEntry

    return DesktopEntry(command)
