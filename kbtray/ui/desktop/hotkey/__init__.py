"""This package registers keys that work in every application. Use it from the GUI thread."""

import sys
from collections.abc import Callable

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.installation import typed_command
from kbtray.core.key_combinations import Keys
from kbtray.core.loading import load
from kbtray.ui.desktop.hotkey.base import Hotkey
from kbtray.ui.desktop.session import on_wayland

__all__ = ["Hotkey", "register_hotkey"]

_BY_SYSTEM = {
    "win32": "kbtray.ui.desktop.hotkey.windows:WindowsHotkey",
    "darwin": "kbtray.ui.desktop.hotkey.macos:MacHotkey",
}
_X11 = "kbtray.ui.desktop.hotkey.x11:X11Hotkey"


def register_hotkey(keys: Keys, on_press: Callable[[], None]) -> Hotkey:
    """Call `on_press` on the GUI thread, once for each press, until the hotkey is released."""
    if sys.platform not in _BY_SYSTEM and on_wayland():
        raise KbtrayError(
            tr(
                "On Wayland an app cannot set its own hotkey. In your desktop's keyboard settings, "
                "bind {keys} to the command: {command}",
                command=typed_command(),
                keys=keys,
            )
        )
    backend: type[Hotkey] = load(_BY_SYSTEM.get(sys.platform, _X11))
    return backend(keys, on_press)
