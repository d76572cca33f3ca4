"""Keys that work in every application. Use it from the GUI thread."""

import sys
from collections.abc import Callable

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.installation import typed_command
from kbtray.core.key_combinations import Keys
from kbtray.ui.desktop.hotkey.base import Hotkey
from kbtray.ui.desktop.session import on_wayland

__all__ = ["Hotkey", "register_hotkey"]


def register_hotkey(keys: Keys, on_press: Callable[[], None]) -> Hotkey:
    """Call `on_press` on the GUI thread, once for each press, until the hotkey is released."""
    if sys.platform == "win32":
        from kbtray.ui.desktop.hotkey.windows import WindowsHotkey

        return WindowsHotkey(keys, on_press)
    if sys.platform == "darwin":
        from kbtray.ui.desktop.hotkey.macos import MacHotkey

        return MacHotkey(keys, on_press)
    if on_wayland():
        raise KbtrayError(
            tr(
                "On Wayland an app cannot set its own hotkey. In your desktop's keyboard settings, "
                "bind {keys} to the command: {command}",
                command=typed_command(),
                keys=keys,
            )
        )
    from kbtray.ui.desktop.hotkey.x11 import X11Hotkey

    return X11Hotkey(keys, on_press)
