"""This module holds the right of the library: the note that is being read, under the buttons that act on it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.ui.common.commands import Command, Commands
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import (
    IconButton,
    KeyButton,
    Label,
    button,
    column,
    divider,
    panel,
    replace_widgets,
    row,
    stack,
)
from kbtray.ui.notes.footer import ACTIONS_KEYS
from kbtray.ui.reader.reader import Reader

# Each button is the icon of the command that has these keys. None is the gap between the left and the right ones.
_BUTTONS = (
    ("sidebar", "F"),
    ("outline", "O"),
    None,
    ("read", "R"),
    ("star", "S"),
    ("tag", "L"),
    ("remark", "T"),
    ("private", "P"),
    ("trash", "D"),
    ("note", "Return"),
    ("source", "Ctrl+Return"),
    ("more", ACTIONS_KEYS),
)


class ReadingPane(QWidget):
    """The ReadingPane shows one note, two near-duplicates side by side, or a message. Its buttons go to `on_keys`."""

    def __init__(self, ui: UiContext, on_keys: Callable[[str], object]) -> None:
        super().__init__()
        self.reader = Reader(ui)
        self.pair = Reader(ui, is_preview=True), Reader(ui, is_preview=True)
        self._on_keys = on_keys
        self._read_keys = "R"  # The same button marks a note that has been read as unread.
        self._buttons = {
            keys: IconButton(icon, "", keys, partial(self._press, keys))
            for icon, keys in filter(None, _BUTTONS)
        }
        self._compared = panel(row(self.pair[0], divider(vertical=True), self.pair[1], spacing=0))
        self._message = Label(role="title", wraps=False)
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._choices = column(spacing=4)
        self._instead = panel(column(None, self._message, row(None, self._choices, None), None, spacing=18))
        self._body = stack(self._instead, self.reader, self._compared)
        self._cause = Label()
        self._cures = row(spacing=6)
        self._problem = QFrame()
        self._problem.setObjectName("problem")
        self._problem.setLayout(
            column(self._cause, row(self._cures, None), spacing=10, margins=(24, 14, 24, 14))
        )
        tools = row(
            *(each and self._buttons[each[1]] for each in _BUTTONS), spacing=2, margins=(10, 8, 10, 4)
        )
        self.setLayout(column(tools, self._problem, self._body, grow=[self._body]))
        self._problem.hide()

    def commands(self) -> list[Command]:
        """Return the reader's commands, if it is what the pane shows."""
        if self._body.currentWidget() is not self.reader or not self.reader.shown:
            return []
        select = Command(tr("Select text with the keyboard"), self.reader.start_selecting, "V")
        return [*filter(None, self.reader.commands()), select]

    def show_note(self, hit: Hit, words: Sequence[str]) -> None:
        self.reader.show_hit(hit, words)
        self._body.setCurrentWidget(self.reader)

    def show_pair(self, hit: Hit, duplicate: Hit) -> None:
        for reader, each in zip(self.pair, (hit, duplicate), strict=True):
            reader.show_hit(each, ())
        self._body.setCurrentWidget(self._compared)

    def show_message(self, text: str, commands: Sequence[Command] = ()) -> None:
        """Show a message in place of a note, with a button for each command."""
        self.reader.show_hit(None, ())
        self._body.setCurrentWidget(self._instead)
        self._message.setText(text)
        choices = [
            KeyButton(each.label, each.keys, partial(self._on_keys, each.keys), is_wide=True)
            for each in commands
        ]
        replace_widgets(self._choices, *choices)

    def show_problem(self, cause: str, cures: Commands) -> None:
        """Say above the note what has gone wrong with it. An empty cause hides that."""
        self._problem.setVisible(bool(cause))
        self._cause.setText(cause)
        replace_widgets(self._cures, *_buttons_for(cures))

    def follow(self, commands: Sequence[Command], is_read: bool) -> None:
        """Make each button stand for its command, and grey it if there is none."""
        by_keys = {command.keys: command for command in commands}
        self._read_keys = "U" if is_read else "R"
        for keys, each in self._buttons.items():
            command = by_keys.get(self._read_keys if keys == "R" else keys)
            each.setEnabled(command is not None)
            if command:
                each.describe(command.label, command.keys)
        is_starred, is_private = (keys in by_keys and by_keys[keys].checked for keys in "SP")
        self._buttons["R"].show_icon("read", "accent" if is_read else "muted")
        self._buttons["S"].show_icon(*(("starred", "star") if is_starred else ("star", "muted")))
        self._buttons["P"].show_icon("private", "accent" if is_private else "muted")

    def scroll_pages(self, pages: int) -> None:
        for reader in (self.reader, *self.pair):
            if reader.isVisible():
                reader.scroll_pages(pages)

    def _press(self, keys: str) -> None:
        self._on_keys(self._read_keys if keys == "R" else keys)


def _buttons_for(commands: Commands) -> list[QWidget]:
    made: list[QWidget] = [button(each.label, each.run) for each in commands if each and each.run]
    for each in made:
        each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made
