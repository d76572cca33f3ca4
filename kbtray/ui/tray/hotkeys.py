"""The global hotkeys, kept as the settings have them."""

from collections.abc import Callable

from kbtray.core.errors import KbtrayError
from kbtray.core.key_combinations import parse_keys
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.desktop.hotkey import Hotkey, register_hotkey


class Hotkeys:
    def __init__(self, ui: UiContext, actions: dict[str, Callable[[], None]]) -> None:
        """`actions` are by the name of the setting that holds their keys."""
        self._ui = ui
        self._actions = actions
        self._keys = dict.fromkeys(actions, "")
        self._registered: dict[str, Hotkey] = {}
        self.follow_settings()

    def follow_settings(self) -> None:
        wanted = {name: getattr(self._ui.settings, name) for name in self._actions}
        changed = [name for name, keys in wanted.items() if keys != self._keys[name]]
        self._keys = wanted
        for name in self._registered.keys() & changed:  # first, since two may have been swapped
            self._registered.pop(name).release()
        for name in changed:
            trouble = ""
            try:
                if wanted[name]:
                    self._registered[name] = register_hotkey(parse_keys(wanted[name]), self._actions[name])
            except KbtrayError as error:
                trouble = str(error)
            self._ui.set_trouble(name, trouble)
