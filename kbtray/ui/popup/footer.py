"""This module holds the popup's bottom line."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from kbtray.core.i18n import tr
from kbtray.ui.common.background import ignore, timer
from kbtray.ui.common.commands import Action
from kbtray.ui.common.widgets import ElidedLabel, KeyButton, Label, panel, replace_widgets, row
from kbtray.ui.popup.field import TextField

ACTIONS_KEYS = "Ctrl+K"


class Footer(QWidget):
    """The Footer shows a message beside the main keys, or else a question that takes one line to answer."""

    answered = Signal()  # The question has gone, so the query can have the keyboard again.

    def __init__(self, open_note: Action, show_actions: Action) -> None:
        super().__init__()
        self._summary = ""
        self._message = ElidedLabel(role="hint")
        self._question = Label(role="heading", wraps=False)
        self._answer = TextField("prompt", self._on_keys)
        self._on_answer: Callable[[str], object] = ignore
        self._open_note, self._show_actions = open_note, show_actions
        self._buttons = row(spacing=2)
        self._keys = panel(self._buttons)
        self._flash = timer(self, 0, lambda: self._message.setText(self._summary))
        parts = self._question, self._answer, self._message, self._keys
        self.setLayout(row(*parts, margins=(18, 0, 10, 0), grow=[self._answer, self._message]))
        self.setFixedHeight(38)
        self.stop_asking()

    def retranslate(self) -> None:
        open_note = KeyButton(tr("Open"), "Return", self._open_note)
        replace_widgets(self._buttons, open_note, KeyButton(tr("Actions"), ACTIONS_KEYS, self._show_actions))

    def summarise(self, text: str) -> None:
        """Set the lasting message, which is shown whenever nothing is being flashed."""
        self._summary = text
        if not self._flash.isActive():
            self._message.setText(text)

    def flash(self, text: object, seconds: int = 5) -> None:
        """Show a message or an error for a few seconds."""
        self._message.setText(str(text))
        self._flash.start(seconds * 1000)

    def ask(self, question: str, hint: str, on_answer: Callable[[str], object]) -> None:
        """Show a question with a field. Enter gives a non-empty answer to `on_answer`, and Esc gives up."""
        self._on_answer = on_answer
        self._question.setText(question)
        self._answer.describe(question, hint)
        self._answer.clear()
        self._show_question(True)
        self._answer.setFocus()

    def stop_asking(self) -> None:
        self._show_question(False)
        self.answered.emit()

    def _show_question(self, is_asking: bool) -> None:
        for widget in (self._question, self._answer):
            widget.setVisible(is_asking)
        for other in (self._message, self._keys):
            other.setVisible(not is_asking)

    def _on_keys(self, keys: str) -> bool:
        if keys not in ("Return", "Esc"):
            return False
        self.stop_asking()
        if keys == "Return" and (answer := self._answer.text().strip()):
            self._on_answer(answer)
        return True
