"""This module keeps the global hotkeys in step with the settings."""

from collections.abc import Callable

from kbtray.core.errors import KbtrayError
from kbtray.core.key_combinations import parse_keys
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.desktop.hotkey import Hotkey, register_hotkey
from kbtray.ui.desktop.hotkey.recording import recording


class Hotkeys:
    """Hotkeys registers a key combination for each of `actions`, which are keyed by the setting that holds it."""

    def __init__(self, ui: UiContext, actions: dict[str, Callable[[], None]]) -> None:
        self._ui = ui
        self._actions = actions
        self._keys = dict.fromkeys(actions, "")
        self._registered: dict[str, Hotkey] = {}
        self._is_recording = False
        recording.changed.connect(self._follow_recording)
        self.follow_settings()

    def follow_settings(self) -> None:
        """Register the hotkeys whose settings have changed. One that is refused is listed as a problem."""
        if self._is_recording:
            return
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

    def _follow_recording(self, is_recording: bool) -> None:
        """Release the hotkeys while one is being recorded, so that their keys reach the recorder."""
        self._is_recording = is_recording
        if is_recording:
            for name in list(self._registered):
                self._registered.pop(name).release()
                self._keys[name] = ""
        self.follow_settings()
