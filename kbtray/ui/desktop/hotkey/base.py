"""This module holds what the hotkeys of all systems have in common."""

from collections.abc import Callable

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.key_combinations import Keys

# The system calls back into each hotkey, so this keeps it alive even if its caller drops it.
_registered: set["Hotkey"] = set()


class Hotkey:
    """A Hotkey holds a key combination from when it is made until it is released.

    A back end supplies `_register` and `_unregister`. `_register` raises one of the errors below if it fails.
    """

    def __init__(self, keys: Keys, on_press: Callable[[], None]) -> None:
        self.keys = keys
        self._on_press = on_press
        self._register()
        _registered.add(self)

    def release(self) -> None:
        if self in _registered:
            _registered.remove(self)
            self._unregister()

    def _register(self) -> None:
        raise NotImplementedError

    def _unregister(self) -> None:
        raise NotImplementedError

    def _taken(self) -> KbtrayError:
        return KbtrayError(
            tr("The hotkey {keys} is already in use. Choose another in the settings.", keys=self.keys)
        )

    def _not_on_keyboard(self) -> KbtrayError:
        return KbtrayError(
            tr("Your keyboard layout has no key for {keys}. Choose another in the settings.", keys=self.keys)
        )

    def _refused(self, code: int) -> KbtrayError:
        return KbtrayError(
            tr(
                "The system refused the hotkey {keys} (error {code}). Choose another in the settings.",
                keys=self.keys,
                code=code,
            )
        )
