"""The popup's bottom line: a message and the main keys, or a question that takes one line to answer."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from kbtray.core.i18n import tr
from kbtray.ui.common.background import ignore
from kbtray.ui.common.widgets import ElidedLabel, KeyButton, Label, replace_widgets, row
from kbtray.ui.popup.field import TextField

ACTIONS_KEYS = "Ctrl+K"


class Footer(QWidget):
    answered = Signal()

    def __init__(self, open_note: Callable[[], object], show_actions: Callable[[], object]) -> None:
        super().__init__()
        self._summary = ""
        self._message = ElidedLabel(role="hint")
        self._question = Label(role="heading", wraps=False)
        self._answer = TextField("prompt", self._on_keys)
        self._on_answer: Callable[[str], object] = ignore
        self._open_note, self._show_actions = open_note, show_actions
        self._keys, self._buttons = QWidget(), row(spacing=2)
        self._keys.setLayout(self._buttons)
        self._buttons.setContentsMargins(0, 0, 0, 0)
        self._flash = QTimer(self, singleShot=True)
        self._flash.timeout.connect(lambda: self._message.setText(self._summary))
        self.setLayout(layout := row(self._question, self._answer, self._message, self._keys))
        layout.setContentsMargins(18, 0, 10, 0)
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        self.setFixedHeight(38)
        self.stop_asking()

    def retranslate(self) -> None:
        replace_widgets(
            self._buttons,
            KeyButton(tr("Open"), "Return", self._open_note),
            KeyButton(tr("Actions"), ACTIONS_KEYS, self._show_actions),
        )

    def summarise(self, text: str) -> None:
        self._summary = text
        if not self._flash.isActive():
            self._message.setText(text)

    def flash(self, text: object, seconds: int = 5) -> None:
        self._message.setText(str(text))
        self._flash.start(seconds * 1000)

    def ask(self, question: str, hint: str, on_answer: Callable[[str], object]) -> None:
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
        if keys == "Return" and self._answer.text().strip():
            self._on_answer(self._answer.text().strip())
        return True
