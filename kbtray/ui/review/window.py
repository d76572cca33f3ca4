"""One note at a time, one key for each decision."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.recall.triage.decisions import Undo, add_thought
from kbtray.ui.common.commands import Command, pressed_keys
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import (
    ElidedLabel,
    KeyButton,
    Label,
    change_role,
    chip,
    line,
    replace_widgets,
    row,
)
from kbtray.ui.common.windows import bring_forward
from kbtray.ui.popup.field import TextField
from kbtray.ui.popup.preview import Preview
from kbtray.ui.popup.results import ResultList
from kbtray.ui.review.queue import COPIES, Decision, Item, decisions_for, load_shelves, shelf_names

_SIZE = (1040, 680)
_LIST_WIDTH = 330
_ALSO = {
    "Del": "D",
    "Ctrl+Z": "Z",
    "Space": "PgDown",
    "Shift+Space": "PgUp",
    "Right": "Tab",
}


class ReviewWindow(QWidget):
    def __init__(self, ui: UiContext) -> None:
        super().__init__()
        self._ui = ui
        self._shelves: list[list[Item]] = [[] for _ in shelf_names()]
        self._shelf = 0
        self._is_loading = False
        self._undoing: list[Callable[[], object]] = []  # the latest last
        self._undo_labels: list[str] = []  # what each of those, and any under way, would take back

        self._tabs = [chip(partial(self._show_shelf, shelf)) for shelf in range(len(self._shelves))]
        self._message = ElidedLabel(role="hint")
        self._list = ResultList()
        self._preview, self._twin = Preview(ui, shows_kin=False), Preview(ui, shows_kin=False)
        self._empty = Label(role="empty")
        self._middle = QStackedWidget()
        self._keys = row(spacing=0)
        self._thought = TextField("prompt", self._on_thought_keys)
        self._bottom = QStackedWidget()
        self._lay_out()
        self._list.selection_changed.connect(self._show_selected)
        self._list.doubleClicked.connect(lambda _: self._on_keys("Return"))
        for preview in (self._preview, self._twin):
            preview.note_chosen.connect(ui.open_note)

    def open(self) -> None:
        if not self.isVisible():
            self.setWindowTitle(tr("kbtray review"))
            self._thought.describe(tr("Add a thought"), tr("Your thought. Enter adds it to the note."))
            self._shelves, self._is_loading = [[] for _ in self._shelves], True
            self._undoing.clear()
            self._undo_labels.clear()
            self._message.clear()
            self._show_shelf(0)
            self._ui.work.submit(partial(load_shelves, self._ui.app), self._on_loaded, self._on_load_failed)
        bring_forward(self)

    def focusNextPrevChild(self, _: bool) -> bool:
        return False  # Tab changes the shelf

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._bottom.currentIndex():  # what the field for a thought had no use for
            return
        keys = pressed_keys(event)
        keys = _ALSO.get(keys, keys)
        # A key that is held down must not decide on notes that were never seen.
        if not (event.isAutoRepeat() and (len(keys) == 1 or keys == "Return")):
            self._on_keys(keys)

    def _lay_out(self) -> None:
        top = row(*self._tabs, self._message)
        top.setContentsMargins(14, 12, 18, 10)
        top.setStretch(len(self._tabs), 1)
        self._list.setFixedWidth(_LIST_WIDTH)
        self._between = line(vertical=True)
        notes, keys, writing = QWidget(), QWidget(), QWidget()
        notes.setLayout(
            panes := row(self._list, line(vertical=True), self._preview, self._between, self._twin, spacing=0)
        )
        panes.setContentsMargins(0, 0, 0, 0)
        keys.setLayout(self._keys)
        self._keys.setContentsMargins(10, 0, 10, 0)
        self._keys.setAlignment(Qt.AlignmentFlag.AlignLeft)
        writing.setLayout(prompt := row(self._thought))
        prompt.setContentsMargins(18, 0, 18, 0)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for stack, pages in ((self._middle, (notes, self._empty)), (self._bottom, (keys, writing))):
            for page in pages:
                stack.addWidget(page)
        self._bottom.setFixedHeight(40)
        body = QVBoxLayout(self)
        body.setContentsMargins(0, 0, 0, 0)
        body.setSpacing(0)
        body.addLayout(top)
        for widget in (line(), self._middle, line(), self._bottom):
            body.addWidget(widget, stretch=widget is self._middle)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.resize(*_SIZE)

    @property
    def _selected(self) -> Item | None:
        items = self._shelves[self._shelf]
        return items[self._list.row] if 0 <= self._list.row < len(items) else None

    def _on_loaded(self, shelves: list[list[Item]]) -> None:
        self._shelves, self._is_loading = shelves, False
        self._show_shelf(next((shelf for shelf, items in enumerate(shelves) if items), 0))

    def _on_load_failed(self, error: KbtrayError) -> None:
        self._empty.setText(str(error))

    def _show_shelf(self, shelf: int, at: int = 0) -> None:
        self._shelf, items = shelf, self._shelves[shelf]
        self._stop_writing()
        for place, (tab, name) in enumerate(zip(self._tabs, shelf_names(), strict=True)):
            tab.setText(f"{name}  {len(self._shelves[place])}")
            change_role(tab, "chosen" if place == shelf else "chip")
        advice = (
            tr("Nothing here. Tab shows the next list.")
            if any(self._shelves)
            else tr("Nothing is left to review.")
        )
        self._empty.setText(tr("Working…") if self._is_loading else advice)
        self._middle.setCurrentIndex(not items)
        for widget in (self._between, self._twin):
            widget.setVisible(shelf == COPIES)
        self._list.show_hits([item.hit for item in items], (), at)
        self._show_keys()

    def _show_selected(self) -> None:
        self._stop_writing()
        item = self._selected
        self._preview.show_hit(item.hit if item else None, ())
        self._twin.show_hit(item.twin if item else None, ())

    def _show_keys(self) -> None:
        buttons = (KeyButton(c.label, c.keys, partial(self._on_keys, c.keys)) for c in self._commands())
        replace_widgets(self._keys, *buttons)

    def _commands(self) -> list[Command]:
        commands = []
        if item := self._selected:
            commands = [
                Command(each.label, partial(self._decide, each, item), each.key)
                for each in decisions_for(self._shelf)
            ]
            if not item.twin:
                commands.append(Command(tr("Add a thought"), self._start_writing, "T"))
            commands.append(Command(tr("Open"), partial(self._ui.open_note, item.hit.path), "Return"))
            commands.append(Command(tr("Scroll"), partial(self._scroll, 1), "PgDown"))
        if self._undo_labels:
            commands.append(Command(tr("Undo “{action}”", action=self._undo_labels[-1]), self._undo, "Z"))
        commands.append(Command(tr("Next list"), partial(self._turn, 1), "Tab"))
        return commands

    def _on_keys(self, keys: str) -> None:
        actions: dict[str, Callable[[], object] | None] = {
            "Down": lambda: self._list.select(self._list.row + 1),
            "Up": lambda: self._list.select(self._list.row - 1),
            "PgUp": partial(self._scroll, -1),
            **dict.fromkeys(["Left", "Shift+Backtab"], partial(self._turn, -1)),
            **dict.fromkeys(["Esc", "Ctrl+W"], self.close),
            **{command.keys: command.run for command in self._commands()},
        }
        if keys == "Ctrl+C" and (text := self._preview.selected_text() or self._twin.selected_text()):
            self._ui.clipboard.copy(text)
        elif action := actions.get(keys):
            action()

    def _turn(self, step: int) -> None:
        self._show_shelf((self._shelf + step) % len(self._shelves))

    def _scroll(self, pages: int) -> None:
        self._preview.scroll_pages(pages)
        self._twin.scroll_pages(pages)

    def _decide(self, decision: Decision, item: Item) -> None:
        """The next note is shown at once, so that keys pressed in a row each meet their own."""
        shelf, at = self._shelf, self._list.row

        def put_back() -> None:
            self._shelves[shelf].insert(at, item)
            self._show_shelf(shelf, at)

        self._shelves[shelf].remove(item)
        self._perform(
            partial(decision.carry_out, self._ui.app, item),
            decision.label,
            f"{decision.outcome}  {item.hit.title}",
            put_back,
        )
        self._show_shelf(shelf, at)

    def _perform(
        self,
        work: Callable[[], Undo],
        label: str,
        outcome: str,
        put_back: Callable[[], object] = lambda: None,
    ) -> None:
        def done(undo: Undo) -> None:
            self._undoing.append(lambda: self._ui.work.submit(undo, undone, self._say))
            self._say(outcome)

        def undone(_: object) -> None:
            put_back()
            self._say(tr("Undone."))

        def failed(error: KbtrayError) -> None:
            del self._undo_labels[len(self._undoing) : len(self._undoing) + 1]
            put_back()
            self._say(error)

        self._undo_labels.append(label)
        self._ui.work.submit(work, done, failed)

    def _undo(self) -> None:
        # It queues behind any decision that is still being carried out, which is the one that is meant.
        self._ui.do(str, lambda _: self._undo_latest())

    def _undo_latest(self) -> None:
        if self._undoing:
            del self._undo_labels[len(self._undoing) - 1]
            self._undoing.pop()()

    def _say(self, text: object) -> None:
        self._message.setText(str(text))
        if not self._bottom.currentIndex():
            self._show_selected()  # with the thought that was added or taken back
        self._show_keys()

    def _start_writing(self) -> None:
        self._thought.clear()
        self._bottom.setCurrentIndex(1)
        self._thought.setFocus()

    def _stop_writing(self) -> None:
        self._bottom.setCurrentIndex(0)
        self.setFocus()

    def _on_thought_keys(self, keys: str) -> bool:
        if keys == "Return" and (item := self._selected) and (thought := self._thought.text().strip()):
            self._perform(
                partial(add_thought, self._ui.app, item.hit.path, thought),
                tr("Add a thought"),
                tr("Remark added."),
            )
        if keys in ("Return", "Esc"):
            self._stop_writing()
        return keys in ("Return", "Esc")
