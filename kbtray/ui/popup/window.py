"""This module puts the search popup together, and routes its keys."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit, Results
from kbtray.text.folding import fold
from kbtray.ui.common.background import timer
from kbtray.ui.common.commands import Action, Command, Commands, command_for
from kbtray.ui.common.theme import icon
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import Label, column, divider, panel, row, stack
from kbtray.ui.common.windows import FloatingWindow, fit_to_screen, working_area
from kbtray.ui.desktop.focus import open_focus
from kbtray.ui.notes.actions import NoteActions
from kbtray.ui.notes.field import TextField
from kbtray.ui.notes.filters import FilterRow, filter_text
from kbtray.ui.notes.footer import ACTIONS_KEYS, Footer
from kbtray.ui.notes.interpretation import Interpretation
from kbtray.ui.notes.note_list import NoteList
from kbtray.ui.notes.palette import Palette
from kbtray.ui.notes.rows import CompactRow
from kbtray.ui.popup.asking import ASK_MARKS, COPY_KEYS, AskPane
from kbtray.ui.popup.related import RelatedNotes
from kbtray.ui.popup.results import ResultRows
from kbtray.ui.popup.searching import Searching
from kbtray.ui.reader.reader import Reader

_SIZE = QSize(960, 604)
_LIST_PERCENT = 48
_REFRESH_MILLISECONDS = 100
_HIDE_MILLISECONDS = 150  # If it is reopened at once, the news that it lost the focus may come late.
_WAKE_MILLISECONDS = 30  # Loading the model waits until the window has the focus.
# If these are pressed before the results arrive, they wait: they are meant for the note about to be selected.
_WAITING_KEYS = re.compile(
    r"(?:Ctrl\+)?Return|Down|Up|Ctrl\+(?:Shift\+)?[BDELOSTRY1-5]|Ctrl\+Shift\+[FP]|F[25]"
)
_LIBRARY_KEYS, _SAVE_KEYS = "Ctrl+O", "Shift+Return"


@dataclass(frozen=True)
class PopupLinks:
    """PopupLinks gives the popup the actions that other parts of the interface carry out."""

    tray_commands: Callable[[], Commands]  # for desktops with no tray
    save_dropped: Callable[[QMimeData], object]
    save_text: Callable[[str], object]
    open_library: Callable[[str, Hit | None], object]  # with a query, and the note to select


class Popup(FloatingWindow):
    """The Popup searches as the user types. It is built once and kept, so that the hotkey only has to show it."""

    def __init__(self, ui: UiContext, links: PopupLinks) -> None:
        super().__init__("kbtray search")
        self._ui = ui
        self._links = links
        self._focus = open_focus()
        self._is_pinned = False
        self._is_stale = False  # The notes changed while it was hidden.
        self._early_keys: list[str] = []

        self._query = TextField("query", self._on_keys)
        self._filters = FilterRow(ui, self._query, 18, lambda: [Command(tr("? Ask"), self._start_question)])
        self._understood = Interpretation(self._query, 18, is_one_line=True)
        self._list = NoteList(CompactRow)
        self._rows = ResultRows(ui, self._list)
        self._answer = AskPane(ui, self._query)
        self._left = stack(panel(column(self._list, margins=(0, 5, 0, 0))), self._answer)
        self._preview = Reader(ui, is_preview=True)
        self._related = RelatedNotes(ui)
        self._empty = Label(role="empty")
        note = panel(column(self._preview, self._related, grow=[self._preview]))
        self._right = panel(row(divider(vertical=True), note, spacing=0))
        panes = row(self._left, self._right, spacing=0)
        panes.setStretchFactor(self._left, _LIST_PERCENT)
        panes.setStretchFactor(self._right, 100 - _LIST_PERCENT)
        self._panes = panel(panes)
        self._middle = stack(self._panes, self._empty)
        self._footer = Footer(self._on_keys)
        self._palette = Palette(self.card)
        self._actions = NoteActions(ui, self._list, self._preview, self._footer, self._palette)
        self._actions.before_opening = self.dismiss
        self.on_job_ended = self._actions.redoing.on_job_ended
        self._searching = Searching(ui)
        self._refresh = timer(self, _REFRESH_MILLISECONDS, self._search_again)
        self._hide_soon = timer(self, _HIDE_MILLISECONDS, self._hide_unless_pinned)
        self._lay_out()

        self._query.textChanged.connect(self._on_typed)
        self._searching.found.connect(self._show_first_results)
        self._searching.found_more.connect(self._rows.show_more)
        self._searching.found_again.connect(self._rows.show_changed)
        self._rows.filled.connect(self._describe)
        self._searching.failed.connect(self._footer.flash)
        self._list.selection_changed.connect(self._preview_selected)
        self._list.pressed.connect(self._rows.take_in_hand)
        self._list.clicked.connect(self._open_library_at_closing_row)
        self._list.doubleClicked.connect(lambda _: self._on_keys("Return"))
        self._actions.performer.changed.connect(self._rows.take_in_hand)
        self._preview.note_chosen.connect(self._rows.go_to)
        self._preview.tag_chosen.connect(lambda tag: self._query.setText(f"{filter_text('tag', tag)} "))
        self._related.note_chosen.connect(self._rows.go_to)
        self._answer.changed.connect(self._follow_answer)
        self._palette.closed.connect(self._query.setFocus)
        self.setAcceptDrops(True)
        self.retranslate()

    def retranslate(self) -> None:
        """Set the fixed texts in the current language."""
        self._query.describe(tr("Search your notes"), tr("Search your notes, or type a thought to save"))
        self._offer_keys()
        self._filters.update_offers()

    def warm_up(self) -> None:
        """Draw once off screen, so that the first hotkey does not wait for fonts and styles."""
        self.winId()
        self.grab()
        self._search_again()

    def toggle(self) -> None:
        """Close the popup if the user is in it, and otherwise open it."""
        if self.isActiveWindow() and self.isVisible():
            self.dismiss()
        else:
            self.open()

    def open(self, activation_token: str = "") -> None:
        """Show the popup on the pointer's screen and give it the keyboard. A second launch supplies the token."""
        if not self.isVisible():
            area, size = working_area(), fit_to_screen(_SIZE)
            spare = area.size() - size
            self.setGeometry(QRect(area.topLeft() + QPoint(spare.width() // 2, spare.height() // 3), size))
        self._hide_soon.stop()
        self._palette.dismiss()
        self._query.setFocus()
        self._query.selectAll()  # The last query is still there, and typing replaces it.
        self._focus.take(self, activation_token)
        if self._is_stale or not self._list.keys:  # The tray may have only just started.
            self._search_again()
        self._preview_selected()
        QTimer.singleShot(_WAKE_MILLISECONDS, self._ui.wake_search)

    def dismiss(self) -> None:
        """Hide the popup, and return the focus to the window that had it."""
        self.hide()
        self._focus.give_back()

    def refresh(self) -> None:
        """Search again soon, because the notes or the settings have changed. A hidden popup does so less often."""
        if not self._refresh.isActive():
            self._refresh.start(_REFRESH_MILLISECONDS * (1 if self.isVisible() else 5))

    def hideEvent(self, _: QEvent) -> None:
        """Reset all but the query and its selected result, so that the next opening has nothing to wait for."""
        self._is_pinned = False
        self._early_keys.clear()
        self._actions.performer.forget()
        self._footer.flash("", 0)  # It may be offering one of those undos.
        self._actions.redoing.withdraw_offer()
        self._palette.dismiss()
        self._related.follow("")
        if self._answer.is_waiting:
            self._answer.cancel()
        if not self._query.text().strip():  # The newest note must be first and selected next time.
            self._rows.is_in_hand = False
            self._list.select(0)
            self.refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            if self.isActiveWindow():
                self._hide_soon.stop()
            else:
                self._hide_soon.start()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and (event.mimeData().hasUrls() or event.mimeData().hasText()):
            event.setDropAction(Qt.DropAction.CopyAction)  # A file manager must not take it for a move.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self._links.save_dropped(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _lay_out(self) -> None:
        glass = QLabel()
        glass.setPixmap(icon("search").pixmap(22))
        top = row(glass, self._query, spacing=12, margins=(18, 14, 18, 10))
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        filters = row(self._understood, self._filters, spacing=0, grow=[self._filters])
        parts = top, filters, divider(), self._middle, divider(), self._footer
        self.card.setLayout(column(*parts, grow=[self._middle]))
        self.resize(_SIZE)

    def _hide_unless_pinned(self) -> None:
        if not self._is_pinned and not QApplication.activePopupWidget():
            self.hide()

    def _preview_selected(self) -> None:
        hit = self._list.current
        self._preview.show_hit(hit, self._list.words)
        # A hidden popup must cost nothing, and must not start the model.
        self._related.follow(hit.path if hit and self.isVisible() else "")
        self._offer_keys()

    def _offer_keys(self) -> None:
        keys = [(tr("Library"), _LIBRARY_KEYS), (tr("Actions"), ACTIONS_KEYS)]
        if self._is_asking and self._answer.has_new_question:
            keys.insert(0, (tr("Ask"), "Return"))
        elif self._list.keys:
            keys.insert(0, (tr("Open"), "Return"))
        if self._is_asking:
            keys[:0] = [(each.label, each.keys) for each in self._answer.commands() if each.keys != COPY_KEYS]
        if self._thought:
            keys.insert(0, (tr("Save as a note"), _SAVE_KEYS))
        self._footer.offer(keys)

    def _on_typed(self, text: str) -> None:
        self._rows.is_in_hand = False
        self._answer.follow_field()
        if self._is_asking:
            self._searching.stop()
            self._follow_answer()
        else:
            self._left.setCurrentIndex(0)
            self._right.show()
            self._searching.search(text)

    def _follow_answer(self) -> None:
        """Arrange the window for the answer.

        The cited note is selected in the hidden list, so that the preview and every action apply to it.
        """
        if not self._is_asking:
            return
        self._left.setCurrentWidget(self._answer)
        self._middle.setCurrentWidget(self._panes)
        self._right.setVisible(not self._answer.is_wide)
        self._understood.describe(None)
        self._footer.summarise(tr("Type a follow-up question.") if self._answer.awaits_follow_up else "")
        cited = self._answer.selected
        hits, words = ([cited.hit], [fold(cited.key_sentences[0])]) if cited else ([], [])
        if (self._list.listed, list(self._list.words)) != (hits, words):
            self._list.closing_row = ""
            self._list.show_hits(hits, words)
        self._offer_keys()

    @property
    def _thought(self) -> str:
        """Return what has been typed, unless it is a question."""
        return "" if self._is_asking else self._query.text().strip()

    @property
    def _is_asking(self) -> bool:
        return self._query.text().startswith(ASK_MARKS)

    def _start_question(self) -> None:
        if not self._is_asking:
            self._query.setText(f"? {self._query.text()}")

    def _search_again(self) -> None:
        # A hidden popup keeps only its recent notes current, since searching for words could start the model.
        self._is_stale = bool(self._thought) and not self.isVisible()
        if self._is_asking or self._is_stale:
            return
        if self._searching.is_busy:  # If each search replaced the last, none would end during an import.
            self.refresh()
        else:
            self._searching.search_again()

    def _show_first_results(self, results: Results) -> None:
        """List the results of a new query, and then act on the keys that were waiting for them."""
        self._rows.show_first(results)
        early, self._early_keys = self._early_keys, []
        for keys in early:
            self._on_keys(keys)

    def _describe(self, results: Results) -> None:
        """Set the footer's summary, and the advice that is shown if nothing is listed."""
        self._middle.setCurrentWidget(self._panes if self._list.keys else self._empty)
        self._understood.describe(results)
        summary, advice = "", tr("Nothing found.")
        if not self._thought:
            summary, advice = tr("Recent notes"), tr("No notes yet. Copy a link, and it appears here.")
        elif results.plain_filters:
            advice = tr("Nothing found with these filters. Click one to remove it.")
        elif not self._searching.has_model:
            tip = tr("To find notes by their meaning too, install the model in Settings › Search.")
            advice += f"\n\n{tip}"
        self._footer.summarise(summary)
        self._empty.setText(tr("Indexing your notes…") if self._searching.is_indexing else advice)

    def _commands(self) -> Commands:
        yield from self._answer.commands()
        yield from self._actions.commands()
        if (hit := self._list.current) and (duplicate := self._related.duplicate):
            yield self._actions.merge_command(hit, duplicate)
        links = [Command(each.title, partial(self._rows.go_to, each.path)) for each in self._related.hits]
        yield Command(tr("Related notes"), children=links)
        yield Command(
            tr("Read in the library") if hit else tr("Open the library"), self._open_library, _LIBRARY_KEYS
        )
        if self._thought:
            yield Command(tr("Save what I typed as a note"), self._save_thought, _SAVE_KEYS)
        yield from self._understood.commands
        yield Command(tr("Filter"), children=self._filters.commands)
        label = tr("Keep open, to drop files here")
        yield Command(label, self._toggle_pin, "Ctrl+P", checked=self._is_pinned)

    def _open_library(self) -> None:
        query, hit = self._thought, self._list.current
        self.hide()
        self._links.open_library(query, hit)

    def _open_library_at_closing_row(self) -> None:
        if not self._list.current:
            self._open_library()

    def _save_thought(self) -> None:
        self._links.save_text(self._thought)
        self._query.clear()

    def _toggle_pin(self) -> None:
        self._is_pinned = not self._is_pinned
        self._footer.flash(tr("It stays open. Drop files or links on it.") if self._is_pinned else "")

    def _show_actions(self) -> None:
        tray = Command("kbtray", children=self._links.tray_commands())
        heading = hit.title if (hit := self._list.current) else tr("Actions")
        self._palette.choose_among(heading, [*self._commands(), *self._ui.toasts.last_commands(), tray])

    def _step(self, rows: int) -> None:
        self._rows.take_in_hand()
        self._list.select(self._list.row + rows)

    def _on_keys(self, keys: str) -> bool:
        """Handle a key that was pressed in the query field. Return False if the field should have it."""
        moves: dict[str, Action] = {
            "Down": partial(self._step, 1),
            "Up": partial(self._step, -1),
            "PgDown": partial(self._preview.scroll_pages, 1),
            "PgUp": partial(self._preview.scroll_pages, -1),
            "Tab": self._filters.complete,
            "Ctrl+F": lambda: self._palette.choose_among(
                tr("Filter"), [*self._understood.commands, *self._filters.commands]
            ),
            ACTIONS_KEYS: self._show_actions,
            "Esc": self.dismiss,
        }
        if self._is_asking and self._answer.on_keys(keys):
            return True
        if _WAITING_KEYS.fullmatch(keys) and self._searching.is_waiting:
            self._early_keys.append(keys)
        elif keys == "Ctrl+C" and (text := self._preview.selected_text()):
            self._ui.clipboard.copy(text)
        elif keys == "Return" and self._list.keys and not self._list.current:
            self._open_library()
        elif run := moves.get(keys) or (len(keys) > 1 and command_for(keys, self._commands())):
            run()
        else:
            return False
        return True
