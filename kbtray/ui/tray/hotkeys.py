"""This module keeps the global hotkeys in step with the settings."""

from collections.abc import Callable

from kbtray.core.errors import KbtrayError
from kbtray.core.key_combinations import parse_keys
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.desktop.hotkey import Hotkey, register_hotkey


class Hotkeys:
    """Hotkeys registers a key combination for each of `actions`, which are keyed by the setting that holds it."""

    def __init__(self, ui: UiContext, actions: dict[str, Callable[[], None]]) -> None:
        self._ui = ui
        self._actions = actions
        self._keys = dict.fromkeys(actions, "")
        self._registered: dict[str, Hotkey] = {}
        self.follow_settings()

    def follow_settings(self) -> None:
        """Register the hotkeys whose settings have changed. One that is refused is listed as a problem."""
        wanted = {name: getattr(self._ui.settings, name) for name in self._actions}
        changed = [name for name, keys in wanted.items() if keys != self._keys[name]]
        self._keys = wanted
        for name in self._registered.keys() & changed:  # Release all first: two may have been swapped.
            self._registered.pop(name).release()
        for name in changed:
            problem = ""
            try:
                if wanted[name]:
                    self._registered[name] = register_hotkey(parse_keys(wanted[name]), self._actions[name])
            except KbtrayError as error:
                problem = str(error)
            self._ui.set_problem(name, problem)
