"""The popup's window. It is built once and kept, so that the hotkey only has to show it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLabel, QMenu, QStackedWidget, QWidget

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit, Results
from kbtray.text.folding import fold
from kbtray.ui.common.commands import Command, Commands, fill_menu
from kbtray.ui.common.theme import icon
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import Label, line, row
from kbtray.ui.common.windows import FloatingWindow, fitting, working_area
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
_LIST_SHARE = 0.43
_REFRESH_MILLISECONDS = 100
_LEAVING_MILLISECONDS = 150  # opened again at once, it may still hear of the focus that it lost on closing
_WAKE_MILLISECONDS = 30  # after the window has the focus
# Pressed ahead of the results, these are meant for the note that is about to be selected.
_PATIENT_KEYS = ("Return", "Ctrl+Return", "Down", "Up", "Ctrl+D", "Ctrl+L", "Ctrl+Shift+L", "Ctrl+S", "F5")


class Popup(FloatingWindow):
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
        self._asked = ""
        self._left = QStackedWidget()
        self._preview = Preview(ui)
        self._empty = Label(role="empty")
        self._middle = QStackedWidget()
        self._footer = Footer(partial(self._on_keys, "Return"), self._show_actions)
        self._actions = NoteActions(ui, self._footer, self._preview, self.dismiss)
        self.on_job_ended = self._actions.on_job_ended
        self._menu = QMenu(self)
        self._searching = Searching(ui)
        self._refresh = QTimer(self, singleShot=True, interval=_REFRESH_MILLISECONDS)
        self._leaving = QTimer(self, singleShot=True, interval=_LEAVING_MILLISECONDS)
        self._lay_out()

        self._query.textChanged.connect(self._on_typed)
        self._refresh.timeout.connect(self._search_again)
        self._leaving.timeout.connect(self._on_left)
        self._searching.found.connect(self._show_results)
        self._searching.blended.connect(self._blend)
        self._searching.failed.connect(self._footer.flash)
        self._list.selection_changed.connect(
            lambda: self._preview.show_hit(self._list.selected, self._list.words)
        )
        self._list.doubleClicked.connect(lambda _: self._on_keys("Return"))
        self._preview.note_chosen.connect(self._go_to)
        self._answer.citation_chosen.connect(self._show_citation)
        self._footer.answered.connect(self._query.setFocus)
        self.setAcceptDrops(True)
        self.retranslate()

    def retranslate(self) -> None:
        self._query.describe(tr("Search your notes"))
        self._footer.retranslate()
        self._filters.follow()

    def warm_up(self) -> None:
        """Draw once off screen, so that the first hotkey does not wait for fonts and styles."""
        self.winId()
        self.grab()
        self._search_again()

    def toggle(self) -> None:
        self.dismiss() if self.isActiveWindow() and self.isVisible() else self.summon()

    def summon(self, activation_token: str = "") -> None:
        if not self.isVisible():
            area, size = working_area(), fitting(_SIZE)
            spare = area.size() - size
            self.setGeometry(QRect(area.topLeft() + QPoint(spare.width() // 2, spare.height() // 3), size))
        if not self._list.hits:  # such as just after a start
            self._search_again()
        self._leaving.stop()
        self._query.setFocus()
        self._focus.take(self, activation_token)
        QTimer.singleShot(_WAKE_MILLISECONDS, self._searching.wake)

    def dismiss(self) -> None:
        self.hide()
        self._focus.give_back()

    def refresh(self) -> None:
        """The notes or the settings have changed."""
        if not self._refresh.isActive():
            self._refresh.start(_REFRESH_MILLISECONDS * (1 if self.isVisible() else 5))

    def hideEvent(self, _: QEvent) -> None:
        self._is_pinned = False
        self._early_keys.clear()
        self._actions.forget_undo()
        self._footer.stop_asking()
        self._query.clear()
        self._list.select(0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:
            self._leaving.stop() if self.isActiveWindow() else self._leaving.start()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and (event.mimeData().hasUrls() or event.mimeData().hasText()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a file manager must not take it for a move
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self._on_drop(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _lay_out(self) -> None:
        glass = QLabel()
        glass.setPixmap(icon("search").pixmap(22))
        top = row(glass, self._query, spacing=12)
        top.setContentsMargins(18, 14, 18, 10)
        self._left.addWidget(self._list)
        self._left.addWidget(self._answer)
        found = QWidget()
        found.setLayout(panes := row(self._left, line(vertical=True), self._preview, spacing=0))
        panes.setContentsMargins(0, 0, 0, 0)
        panes.setStretch(0, round(100 * _LIST_SHARE))
        panes.setStretch(2, round(100 * (1 - _LIST_SHARE)))
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._middle.addWidget(found)
        self._middle.addWidget(self._empty)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(0)
        self.body.addLayout(top)
        for widget in (self._filters, line(), self._middle, line(), self._footer):
            self.body.addWidget(widget, stretch=widget is self._middle)
        self.resize(_SIZE)

    def _on_left(self) -> None:
        if not self._is_pinned and not self._menu.isVisible():
            self.hide()

    def _on_typed(self, text: str) -> None:
        self._keeps_selection = False
        if self._asked:
            self._asked = ""
            self._answer.cancel()
        self._left.setCurrentIndex(self._is_asking)
        if self._is_asking:
            self._searching.stop()
            self._list.show_hits([], [])
            self._middle.setCurrentIndex(0)
            self._footer.summarise("")
        else:
            self._searching.ask(text)

    @property
    def _is_asking(self) -> bool:
        return self._query.text().startswith(ASK_MARKS)

    def _show_citation(self, sentence: str) -> None:
        """The hidden list holds the cited note, so that the preview and every action apply to it."""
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
        if self._searching.is_busy:  # if each search replaced the last, none would end during an import
            self.refresh()
        else:
            self._keeps_selection = self.isVisible()
            self._searching.ask_again()

    def _show_results(self, results: Results) -> None:
        selected, paths = self._list.selected, [hit.path for hit in results.hits]
        row = 0
        if self._keeps_selection and selected:
            row = paths.index(selected.path) if selected.path in paths else self._list.row
        self._fill(results, results.hits, row)
        early, self._early_keys = self._early_keys, []
        for keys in early:
            self._on_keys(keys)

    def _blend(self, results: Results) -> None:
        """The selected note stays selected, and where it is."""
        hits, row = list(results.hits), max(self._list.row, 0)
        if selected := self._list.selected:
            hits = [hit for hit in hits if hit.path != selected.path]
            hits.insert(row := min(row, len(hits)), selected)
        self._fill(results, hits, row)

    def _fill(self, results: Results, hits: list[Hit], row: int) -> None:
        self._list.show_hits(hits, results.words, row)
        self._middle.setCurrentIndex(not hits)
        if not self._query.text().strip():
            summary, advice = tr("Recent notes"), tr("No notes yet. Copy a link, and it appears here.")
        else:
            summary = tr("{count} in review also match: add status:review", count=results.in_review)
            summary, advice = summary if results.in_review else "", tr("Nothing found.")
            if not self._searching.has_model:
                advice += "\n\n" + tr(
                    "To find notes by their meaning too, install the model in Settings › Search."
                )
        self._footer.summarise(summary)
        self._empty.setText(advice)

    def _go_to(self, path: str) -> None:
        def insert(hit: Hit | None) -> None:
            if hit:
                hits = [other for other in self._list.hits if other.path != path]
                hits.insert(row := min(self._list.row + 1, len(hits)), hit)
                self._list.show_hits(hits, self._list.words, row)

        self._ui.do(lambda: self._ui.app.indexer.searcher.hit(path), insert)

    def _commands(self) -> Commands:
        yield from self._actions.commands(self._list.selected)
        if related := self._preview.kin.related:
            yield Command(
                tr("Related notes"),
                children=[Command(h.title, partial(self._go_to, h.path)) for h in related],
            )
        yield None
        yield Command(tr("Filter"), children=self._filters.commands)
        yield Command(tr("Keep open, to drop files here"), self._pin, "Ctrl+P", checked=self._is_pinned)

    def _pin(self) -> None:
        self._is_pinned = not self._is_pinned
        self._footer.flash(tr("It stays open. Drop files or links on it.") if self._is_pinned else "")

    def _show_actions(self) -> None:
        tray = Command("kbtray", children=self._app_commands())
        self._show_menu([*self._commands(), *self._ui.toasts.offer(), tray])

    def _show_menu(self, commands: Commands) -> None:
        fill_menu(self._menu, commands)
        size, corner = self._menu.sizeHint(), self._footer.mapToGlobal(self._footer.rect().topRight())
        self._menu.popup(corner - QPoint(size.width() + 8, size.height() + 6))
        if choices := [action for action in self._menu.actions() if action.isEnabled() and action.text()]:
            self._menu.setActiveAction(choices[0])

    def _on_keys(self, keys: str) -> bool:
        moves: dict[str, Callable[[], object]] = {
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
        if keys in _PATIENT_KEYS and self._searching.is_waiting:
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
