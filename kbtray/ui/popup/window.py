"""This module puts the search popup together, and routes its keys."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLabel, QMenu

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit, Results
from kbtray.text.folding import fold
from kbtray.ui.common.background import timer
from kbtray.ui.common.commands import Action, Command, Commands, fill_menu
from kbtray.ui.common.theme import icon
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import Label, column, divider, panel, row, stack
from kbtray.ui.common.windows import FloatingWindow, fit_to_screen, working_area
from kbtray.ui.desktop.focus import open_focus
from kbtray.ui.popup.actions import NoteActions
from kbtray.ui.popup.asking import AskPane
from kbtray.ui.popup.field import TextField
from kbtray.ui.popup.filters import ASK_MARKS, FilterRow
from kbtray.ui.popup.footer import ACTIONS_KEYS, Footer
from kbtray.ui.popup.preview import Preview
from kbtray.ui.popup.results import ResultList
from kbtray.ui.popup.searching import Searching

_SIZE = QSize(880, 592)
_LIST_PERCENT = 43
_REFRESH_MILLISECONDS = 100
_HIDE_MILLISECONDS = 150  # If it is reopened at once, the news that it lost the focus may come late.
_WAKE_MILLISECONDS = 30  # Loading the model waits until the window has the focus.
# If these are pressed before the results arrive, they wait: they are meant for the note about to be selected.
_WAITING_KEYS = ("Return", "Ctrl+Return", "Down", "Up", "Ctrl+D", "Ctrl+L", "Ctrl+Shift+L", "Ctrl+S", "F5")


class Popup(FloatingWindow):
    """The Popup searches as the user types. It is built once and kept, so that the hotkey only has to show it.

    `app_commands` gives the tray's menu, for desktops with no tray. `on_drop` saves what is dropped on the window.
    """

    def __init__(
        self, ui: UiContext, app_commands: Callable[[], Commands], on_drop: Callable[[QMimeData], object]
    ) -> None:
        super().__init__("kbtray search")
        self._ui = ui
        self._app_commands = app_commands
        self._on_drop = on_drop
        self._focus = open_focus()
        self._is_pinned = False
        self._keeps_selection = False
        self._early_keys: list[str] = []

        self._query = TextField("query", self._on_keys)
        self._filters = FilterRow(ui, self._query)
        self._list = ResultList()
        self._answer = AskPane(ui)
        self._asked = ""  # the question that the answer is for
        self._left = stack(self._list, self._answer)
        self._preview = Preview(ui)
        self._empty = Label(role="empty")
        panes = row(self._left, divider(vertical=True), self._preview, spacing=0)
        panes.setStretchFactor(self._left, _LIST_PERCENT)
        panes.setStretchFactor(self._preview, 100 - _LIST_PERCENT)
        self._panes = panel(panes)
        self._middle = stack(self._panes, self._empty)
        self._footer = Footer(partial(self._on_keys, "Return"), self._show_actions)
        self._actions = NoteActions(ui, self._footer, self._preview, self.dismiss)
        self.on_job_ended = self._actions.on_job_ended
        self._menu = QMenu(self)
        self._searching = Searching(ui)
        self._refresh = timer(self, _REFRESH_MILLISECONDS, self._search_again)
        self._hide_soon = timer(self, _HIDE_MILLISECONDS, self._hide_unless_in_use)
        self._lay_out()

        self._query.textChanged.connect(self._on_typed)
        self._searching.found.connect(self._show_results)
        self._searching.found_more.connect(self._show_more_results)
        self._searching.failed.connect(self._footer.flash)
        self._list.selection_changed.connect(self._preview_selected)
        self._list.doubleClicked.connect(lambda _: self._on_keys("Return"))
        self._preview.note_chosen.connect(self._go_to)
        self._answer.citation_chosen.connect(self._show_citation)
        self._footer.answered.connect(self._query.setFocus)
        self.setAcceptDrops(True)
        self.retranslate()

    def retranslate(self) -> None:
        """Set the fixed texts in the current language."""
        self._query.describe(tr("Search your notes"))
        self._footer.retranslate()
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
        if not self._list.hits:  # The tray may have only just started.
            self._search_again()
        self._hide_soon.stop()
        self._query.setFocus()
        self._focus.take(self, activation_token)
        QTimer.singleShot(_WAKE_MILLISECONDS, self._searching.wake)

    def dismiss(self) -> None:
        """Hide the popup, and return the focus to the window that had it."""
        self.hide()
        self._focus.give_back()

    def refresh(self) -> None:
        """Search again soon, because the notes or the settings have changed. A hidden popup does so less often."""
        if not self._refresh.isActive():
            self._refresh.start(_REFRESH_MILLISECONDS * (1 if self.isVisible() else 5))

    def hideEvent(self, _: QEvent) -> None:
        """Reset the popup now, so that the next opening has nothing to wait for."""
        self._is_pinned = False
        self._early_keys.clear()
        self._actions.on_popup_hidden()
        self._footer.stop_asking()
        self._query.clear()
        self._list.select(0)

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
        self._on_drop(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _lay_out(self) -> None:
        glass = QLabel()
        glass.setPixmap(icon("search").pixmap(22))
        top = row(glass, self._query, spacing=12, margins=(18, 14, 18, 10))
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = top, self._filters, divider(), self._middle, divider(), self._footer
        self.card.setLayout(column(*parts, grow=[self._middle]))
        self.resize(_SIZE)

    def _hide_unless_in_use(self) -> None:
        if not self._is_pinned and not self._menu.isVisible():
            self.hide()

    def _preview_selected(self) -> None:
        self._preview.show_hit(self._list.selected, self._list.words)

    def _on_typed(self, text: str) -> None:
        self._keeps_selection = False
        if self._asked:
            self._asked = ""
            self._answer.cancel()
        self._left.setCurrentWidget(self._answer if self._is_asking else self._list)
        if self._is_asking:
            self._searching.stop()
            self._list.show_hits([], [])
            self._middle.setCurrentWidget(self._panes)
            self._footer.summarise("")
        else:
            self._searching.search(text)

    @property
    def _is_asking(self) -> bool:
        return self._query.text().startswith(ASK_MARKS)

    def _show_citation(self, sentence: str) -> None:
        """Select the cited note in the hidden list, so that the preview and every action apply to it."""
        if self._is_asking:
            cited = self._answer.selected
            self._list.show_hits([cited.hit] if cited else [], [fold(sentence)])

    def _on_asking_keys(self, keys: str) -> bool:
        if keys == "Return" and (question := self._query.text()[1:].strip()) != self._asked:
            self._asked = question
            self._answer.ask(question)
            return True
        return self._answer.on_keys(keys)

    def _search_again(self) -> None:
        if self._is_asking:
            return
        if self._searching.is_busy:  # If each search replaced the last, none would end during an import.
            self.refresh()
        else:
            self._keeps_selection = self.isVisible()
            self._searching.search_again()

    def _show_results(self, results: Results) -> None:
        """List new results, and then act on the keys that were waiting for them."""
        selected, paths = self._list.selected, [hit.path for hit in results.hits]
        row = 0
        if self._keeps_selection and selected:
            row = paths.index(selected.path) if selected.path in paths else self._list.row
        self._fill(results, results.hits, row)
        early, self._early_keys = self._early_keys, []
        for keys in early:
            self._on_keys(keys)

    def _show_more_results(self, results: Results) -> None:
        """List the full results, but keep the selected note selected and in its row."""
        hits, row = list(results.hits), max(self._list.row, 0)
        if selected := self._list.selected:
            hits = [hit for hit in hits if hit.path != selected.path]
            hits.insert(row := min(row, len(hits)), selected)
        self._fill(results, hits, row)

    def _fill(self, results: Results, hits: list[Hit], row: int) -> None:
        """List the hits, and set the footer's summary and the advice that is shown if there are none."""
        self._list.show_hits(hits, results.words, row)
        self._middle.setCurrentWidget(self._panes if hits else self._empty)
        summary, advice = "", tr("Nothing found.")
        if not self._query.text().strip():
            summary, advice = tr("Recent notes"), tr("No notes yet. Copy a link, and it appears here.")
        else:
            if results.in_review:
                summary = tr("{count} in review also match: add status:review", count=results.in_review)
            if not self._searching.has_model:
                tip = tr("To find notes by their meaning too, install the model in Settings › Search.")
                advice += f"\n\n{tip}"
        self._footer.summarise(summary)
        self._empty.setText(advice)

    def _go_to(self, path: str) -> None:
        """Select a linked or related note, by putting it into the list below the current one."""

        def insert(hit: Hit | None) -> None:
            if hit:
                hits = [other for other in self._list.hits if other.path != path]
                hits.insert(row := min(self._list.row + 1, len(hits)), hit)
                self._list.show_hits(hits, self._list.words, row)

        self._ui.do(lambda: self._ui.app.indexer.searcher.hit(path), insert)

    def _commands(self) -> Commands:
        yield from self._actions.commands(self._list.selected)
        if related := self._preview.related.hits:
            links = [Command(hit.title, partial(self._go_to, hit.path)) for hit in related]
            yield Command(tr("Related notes"), children=links)
        yield None
        yield Command(tr("Filter"), children=self._filters.commands)
        label = tr("Keep open, to drop files here")
        yield Command(label, self._toggle_pin, "Ctrl+P", checked=self._is_pinned)

    def _toggle_pin(self) -> None:
        self._is_pinned = not self._is_pinned
        self._footer.flash(tr("It stays open. Drop files or links on it.") if self._is_pinned else "")

    def _show_actions(self) -> None:
        tray = Command("kbtray", children=self._app_commands())
        self._show_menu([*self._commands(), *self._ui.toasts.last_commands(), tray])

    def _show_menu(self, commands: Commands) -> None:
        """Open a menu above the footer's right end, with its first entry ready for Enter."""
        fill_menu(self._menu, commands)
        size, corner = self._menu.sizeHint(), self._footer.mapToGlobal(self._footer.rect().topRight())
        self._menu.popup(corner - QPoint(size.width() + 8, size.height() + 6))
        if choices := [action for action in self._menu.actions() if action.isEnabled() and action.text()]:
            self._menu.setActiveAction(choices[0])

    def _on_keys(self, keys: str) -> bool:
        """Handle a key that was pressed in the query field. Return False if the field should have it."""
        moves: dict[str, Action] = {
            "Down": lambda: self._list.select(self._list.row + 1),
            "Up": lambda: self._list.select(self._list.row - 1),
            "PgDown": partial(self._preview.scroll_pages, 1),
            "PgUp": partial(self._preview.scroll_pages, -1),
            "Tab": self._filters.complete,
            "Ctrl+F": lambda: self._show_menu(self._filters.commands),
            ACTIONS_KEYS: self._show_actions,
            "Esc": self.dismiss,
        }
        if self._is_asking and self._on_asking_keys(keys):
            return True
        if keys in _WAITING_KEYS and self._searching.is_waiting:
            self._early_keys.append(keys)
        elif keys == "Ctrl+C" and (text := self._preview.selected_text()):
            self._ui.clipboard.copy(text)
        elif move := moves.get(keys):
            move()
        elif len(keys) > 1 and (run := next((c.run for c in self._commands() if c and c.keys == keys), None)):
            run()
        else:
            return False
        return True
