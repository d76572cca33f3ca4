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
        self.reader, self.second_reader = Reader(ui), Reader(ui, is_preview=True)
        self._on_keys = on_keys
        self._read_keys = "R"  # The same button marks a note that has been read as unread.
        self._buttons = {
            keys: IconButton(icon, "", keys, partial(self._press, keys))
            for icon, keys in filter(None, _BUTTONS)
        }
        self._between = divider(vertical=True)
        self._notes = panel(row(self.reader, self._between, self.second_reader, spacing=0))
        self._message = Label(role="empty")
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._choices = column(spacing=6)
        self._instead = panel(column(None, self._message, row(None, self._choices, None), None, spacing=16))
        self._body = stack(self._notes, self._instead)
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
        self.show_message("")
        self.show_problem("", ())

    def show_note(self, hit: Hit, words: Sequence[str], duplicate: Hit | None) -> None:
        self._body.setCurrentWidget(self._notes)
        self._show_hits(hit, words, duplicate)

    def show_message(self, text: str, commands: Sequence[Command] = ()) -> None:
        """Show a message in place of a note, with a button for each command."""
        self._body.setCurrentWidget(self._instead)
        self._show_hits(None, (), None)
        self._message.setText(text)
        replace_widgets(self._choices, *_buttons_for(commands))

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
        self._buttons[ACTIONS_KEYS].describe(tr("Actions"), ACTIONS_KEYS)

    def scroll_pages(self, pages: int) -> None:
        self.reader.scroll_pages(pages)
        self.second_reader.scroll_pages(pages)

    def _show_hits(self, hit: Hit | None, words: Sequence[str], duplicate: Hit | None) -> None:
        for widget in (self._between, self.second_reader):
            widget.setVisible(duplicate is not None)
        self.reader.show_hit(hit, words)
        self.second_reader.show_hit(duplicate, words)

    def _press(self, keys: str) -> None:
        self._on_keys(self._read_keys if keys == "R" else keys)


def _buttons_for(commands: Commands) -> list[QWidget]:
    made: list[QWidget] = [button(each.label, each.run) for each in commands if each and each.run]
    for each in made:
        each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made
