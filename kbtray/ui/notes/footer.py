"""This module holds the bottom line of the popup and of the library."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QProgressBar, QWidget

from kbtray.ui.common.background import timer
from kbtray.ui.common.widgets import ElidedLabel, KeyButton, row

ACTIONS_KEYS = "Ctrl+K"


class Footer(QWidget):
    """The Footer shows a message beside the main keys. A click on one of those goes to `on_keys`."""

    def __init__(self, on_keys: Callable[[str], object]) -> None:
        super().__init__()
        self._on_keys = on_keys
        self._summary = ""
        self._offered: Sequence[tuple[str, str]] = ()
        # A button is hidden and kept when its key is no longer offered. Styling a new one would delay a keystroke.
        self._made: dict[tuple[str, str], KeyButton] = {}
        self._message = ElidedLabel(role="hint")
        self._progress = QProgressBar()
        self._progress.setFixedWidth(120)
        self._progress.hide()
        self._buttons = row(spacing=2)
        self._flash = timer(self, 0, lambda: self._message.setText(self._summary))
        parts = self._progress, self._message, self._buttons
        self.setLayout(row(*parts, margins=(18, 0, 10, 0), grow=[self._message]))
        self.setFixedHeight(38)

    def offer(self, keys: Sequence[tuple[str, str]]) -> None:
        """Show a button for each label and its keys."""
        if keys == self._offered:
            return
        self._offered = keys
        for place, (label, each) in enumerate(keys):
            if (label, each) not in self._made:
                self._made[label, each] = KeyButton(label, each, partial(self._on_keys, each))
            self._buttons.removeWidget(self._made[label, each])
            self._buttons.insertWidget(place, self._made[label, each])
        for offer, button in self._made.items():
            button.setVisible(offer in keys)

    def summarise(self, text: str) -> None:
        """Set the lasting message, which is shown whenever nothing is being flashed."""
        self._summary = text
        if not self._flash.isActive():
            self._message.setText(text)

    def flash(self, text: object, seconds: int = 5) -> None:
        """Show a message or an error for a few seconds. It ends any progress that was shown."""
        self._progress.hide()
        self._message.setText(str(text))
        self._flash.start(seconds * 1000)

    def show_progress(self, text: str, done: int, total: int) -> None:
        self.flash(text, 60)
        self._progress.setRange(0, total)
        self._progress.setValue(done)
        self._progress.show()
