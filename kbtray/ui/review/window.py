"""This module holds the window in which the user goes through notes and decides on each with one key."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.recall.triage.decisions import Undo, add_thought
from kbtray.ui.common.background import ignore
from kbtray.ui.common.commands import Action, Command, pressed_keys
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import (
    ElidedLabel,
    KeyButton,
    Label,
    change_role,
    chip,
    column,
    divider,
    panel,
    replace_widgets,
    row,
    stack,
)
from kbtray.ui.common.windows import bring_forward
from kbtray.ui.popup.field import TextField
from kbtray.ui.popup.preview import Preview
from kbtray.ui.popup.results import ResultList
from kbtray.ui.review.queue import DUPLICATES, Decision, Item, decisions_for, list_names, load_lists

_SIZE = (1040, 680)
_LIST_WIDTH = 330
_KEYS_PAGE, _THOUGHT_PAGE = range(2)  # what the bottom line shows
_KEY_ALIASES = {"Del": "D", "Ctrl+Z": "Z", "Space": "PgDown", "Shift+Space": "PgUp", "Right": "Tab"}


class ReviewWindow(QWidget):
    """The ReviewWindow has a tab for each list of notes that await a decision. Every decision can be undone."""

    def __init__(self, ui: UiContext) -> None:
        super().__init__()
        self._ui = ui
        self._lists: list[list[Item]] = [[] for _ in list_names()]
        self._tab = 0  # the index of the list that is shown
        self._is_loading = False
        self._undo_actions: list[Action] = []  # the latest last
        self._undo_labels: list[str] = []  # Each undo has a label, as has each running decision.

        self._tab_buttons = [chip(partial(self._show_tab, tab)) for tab in range(len(self._lists))]
        self._message = ElidedLabel(role="hint")
        self._list = ResultList()
        self._list.setFixedWidth(_LIST_WIDTH)
        self._preview, self._duplicate = Preview(ui, shows_related=False), Preview(ui, shows_related=False)
        self._between = divider(vertical=True)
        panes = self._list, divider(vertical=True), self._preview, self._between, self._duplicate
        self._notes = panel(row(*panes, spacing=0))
        self._empty = Label(role="empty")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._middle = stack(self._notes, self._empty)
        self._keys = row(spacing=0, margins=(10, 0, 10, 0))
        self._keys.setAlignment(Qt.AlignmentFlag.AlignLeft)
        self._thought = TextField("prompt", self._on_thought_keys)
        self._bottom = stack(panel(self._keys), panel(row(self._thought, margins=(18, 0, 18, 0))))
        self._bottom.setFixedHeight(40)
        top = row(*self._tab_buttons, self._message, margins=(14, 12, 18, 10), grow=[self._message])
        self.setLayout(column(top, divider(), self._middle, divider(), self._bottom, grow=[self._middle]))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.resize(*_SIZE)

        self._list.selection_changed.connect(self._show_selected)
        self._list.doubleClicked.connect(lambda _: self._on_keys("Return"))
        for preview in (self._preview, self._duplicate):
            preview.note_chosen.connect(ui.open_note)

    def open(self) -> None:
        """Bring the window forward. If it was closed, load the lists anew."""
        if not self.isVisible():
            self.setWindowTitle(tr("kbtray review"))
            self._thought.describe(tr("Add a thought"), tr("Your thought. Enter adds it to the note."))
            self._lists, self._is_loading = [[] for _ in self._lists], True
            self._undo_actions.clear()
            self._undo_labels.clear()
            self._message.clear()
            self._show_tab(0)
            self._ui.work.submit(partial(load_lists, self._ui.app), self._on_loaded, self._on_load_failed)
        bring_forward(self)

    def focusNextPrevChild(self, _: bool) -> bool:
        return False  # Tab must reach `keyPressEvent`, where it shows the next list.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._bottom.currentIndex() == _THOUGHT_PAGE:  # Keys that the field passes on must decide nothing.
            return
        keys = pressed_keys(event)
        keys = _KEY_ALIASES.get(keys, keys)
        # A key that is held down must not decide on notes that were never seen.
        if not (event.isAutoRepeat() and (len(keys) == 1 or keys == "Return")):
            self._on_keys(keys)

    @property
    def _selected(self) -> Item | None:
        items = self._lists[self._tab]
        return items[self._list.row] if 0 <= self._list.row < len(items) else None

    def _on_loaded(self, lists: list[list[Item]]) -> None:
        """Take the lists, and show the first that is not empty."""
        self._lists, self._is_loading = lists, False
        self._show_tab(next((tab for tab, items in enumerate(lists) if items), 0))

    def _on_load_failed(self, error: KbtrayError) -> None:
        self._empty.setText(str(error))

    def _show_tab(self, tab: int, at: int = 0) -> None:
        """Show one of the lists, with row `at` selected."""
        self._tab, items = tab, self._lists[tab]
        self._stop_writing()
        for place, (button, name) in enumerate(zip(self._tab_buttons, list_names(), strict=True)):
            button.setText(f"{name}  {len(self._lists[place])}")
            change_role(button, "chosen" if place == tab else "chip")
        if self._is_loading:
            self._empty.setText(tr("Working…"))
        elif any(self._lists):
            self._empty.setText(tr("Nothing here. Tab shows the next list."))
        else:
            self._empty.setText(tr("Nothing is left to review."))
        self._middle.setCurrentWidget(self._notes if items else self._empty)
        for widget in (self._between, self._duplicate):
            widget.setVisible(tab == DUPLICATES)
        self._list.show_hits([item.hit for item in items], (), at)
        self._show_keys()

    def _show_selected(self) -> None:
        self._stop_writing()
        item = self._selected
        self._preview.show_hit(item.hit if item else None, ())
        self._duplicate.show_hit(item.duplicate if item else None, ())

    def _show_keys(self) -> None:
        buttons = (KeyButton(c.label, c.keys, partial(self._on_keys, c.keys)) for c in self._commands())
        replace_widgets(self._keys, *buttons)

    def _commands(self) -> list[Command]:
        commands = []
        if item := self._selected:
            for decision in decisions_for(self._ui.app, item):
                commands.append(Command(decision.label, partial(self._decide, decision, item), decision.key))
            if not item.duplicate:
                commands.append(Command(tr("Add a thought"), self._start_writing, "T"))
            commands.append(Command(tr("Open"), partial(self._ui.open_note, item.hit.path), "Return"))
            commands.append(Command(tr("Scroll"), partial(self._scroll, 1), "PgDown"))
        if self._undo_labels:
            commands.append(Command(tr("Undo “{action}”", action=self._undo_labels[-1]), self._undo, "Z"))
        commands.append(Command(tr("Next list"), partial(self._move_tab, 1), "Tab"))
        return commands

    def _on_keys(self, keys: str) -> None:
        actions: dict[str, Action | None] = {
            "Down": lambda: self._list.select(self._list.row + 1),
            "Up": lambda: self._list.select(self._list.row - 1),
            "PgUp": partial(self._scroll, -1),
            **dict.fromkeys(["Left", "Shift+Backtab"], partial(self._move_tab, -1)),
            **dict.fromkeys(["Esc", "Ctrl+W"], self.close),
            **{command.keys: command.run for command in self._commands()},
        }
        if keys == "Ctrl+C" and (text := self._preview.selected_text() or self._duplicate.selected_text()):
            self._ui.clipboard.copy(text)
        elif action := actions.get(keys):
            action()

    def _move_tab(self, step: int) -> None:
        self._show_tab((self._tab + step) % len(self._lists))

    def _scroll(self, pages: int) -> None:
        self._preview.scroll_pages(pages)
        self._duplicate.scroll_pages(pages)

    def _decide(self, decision: Decision, item: Item) -> None:
        """Carry out a decision. The next note is shown at once, so that a quick second key applies to that one."""
        tab, at = self._tab, self._list.row

        def put_back() -> None:
            self._lists[tab].insert(at, item)
            self._show_tab(tab, at)

        self._lists[tab].remove(item)
        self._perform(decision.carry_out, decision.label, f"{decision.outcome}  {item.hit.title}", put_back)
        self._show_tab(tab, at)

    def _perform(self, work: Callable[[], Undo], label: str, outcome: str, put_back: Action = ignore) -> None:
        """Do work in the background and remember how to undo it.

        `put_back` restores the list after an undo or a failure.
        """

        def done(undo: Undo) -> None:
            self._undo_actions.append(lambda: self._ui.work.submit(undo, undone, self._report))
            self._report(outcome)

        def undone(_: object) -> None:
            put_back()
            self._report(tr("Undone."))

        def failed(error: KbtrayError) -> None:
            del self._undo_labels[len(self._undo_actions) : len(self._undo_actions) + 1]
            put_back()
            self._report(error)

        self._undo_labels.append(label)
        self._ui.work.submit(work, done, failed)

    def _undo(self) -> None:
        """Undo the latest decision. This waits its turn in the queue, since that decision may still be under way."""
        self._ui.do(ignore, lambda _: self._undo_latest())

    def _undo_latest(self) -> None:
        if self._undo_actions:
            del self._undo_labels[len(self._undo_actions) - 1]
            self._undo_actions.pop()()

    def _report(self, text: object) -> None:
        """Show how an action went, and update what it may have changed."""
        self._message.setText(str(text))
        if self._bottom.currentIndex() == _KEYS_PAGE:
            self._show_selected()  # A thought may have been added or taken back.
        self._show_keys()

    def _start_writing(self) -> None:
        self._thought.clear()
        self._bottom.setCurrentIndex(_THOUGHT_PAGE)
        self._thought.setFocus()

    def _stop_writing(self) -> None:
        self._bottom.setCurrentIndex(_KEYS_PAGE)
        self.setFocus()

    def _on_thought_keys(self, keys: str) -> bool:
        if keys == "Return" and (item := self._selected) and (thought := self._thought.text().strip()):
            add = partial(add_thought, self._ui.app, item.hit.path, thought)
            self._perform(add, tr("Add a thought"), tr("Remark added."))
        if keys in ("Return", "Esc"):
            self._stop_writing()
        return keys in ("Return", "Esc")
