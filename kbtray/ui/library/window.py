"""This module puts the library together, and routes its keys."""

from functools import partial

import msgspec
from PySide6.QtCore import QEvent, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from kbtray.core.events import Event, IndexUpdated, JobEnded, JobsChanged, SettingsChanged, SourceChanged
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit, Order
from kbtray.ui.common.background import timer
from kbtray.ui.common.commands import Action, Command, command_for, fill_menu
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import column, divider, row
from kbtray.ui.common.windows import fit_to_screen
from kbtray.ui.library import keys as library_keys
from kbtray.ui.library import lists
from kbtray.ui.library.attention import Attention
from kbtray.ui.library.browsing import Browsing
from kbtray.ui.library.contents import ListLoader, ListRequest, ProblemSource
from kbtray.ui.library.counting import Counting
from kbtray.ui.library.deciding import Deciding
from kbtray.ui.library.key_router import KeyRouter
from kbtray.ui.library.list_pane import ListPane
from kbtray.ui.library.navigation import Navigation
from kbtray.ui.library.reading_pane import ReadingPane
from kbtray.ui.library.sidebar import Sidebar
from kbtray.ui.notes.actions import NoteActions
from kbtray.ui.notes.footer import ACTIONS_KEYS, Footer
from kbtray.ui.notes.palette import Palette

_REFRESH_MILLISECONDS = 60
_FOR_MANY = ("L", "Shift+L", "R", "U", "S", "P", "K", "D")  # These get buttons when many are selected.
_IN_FOOTER = ("Z", "M", "K", "R", "L", "H", ACTIONS_KEYS)


class LibraryLayout(msgspec.Struct, frozen=True):
    """The LibraryLayout is how the user last arranged the window."""

    size: tuple[int, int] = (1360, 860)
    is_maximised: bool = False
    widths: tuple[int, int] = (212, 420)  # of the sidebar and the list
    order: Order = Order.BEST
    switched: frozenset[str] = frozenset()


class LibraryWindow(QWidget):
    """The LibraryWindow has the lists, the notes of one list, and one note. It is deleted when it is closed."""

    closed = Signal(object)  # its layout

    def __init__(self, ui: UiContext, problems: ProblemSource, layout: LibraryLayout) -> None:
        super().__init__()
        self._problems, self._layout = problems, layout
        self._sidebar = Sidebar(set(layout.switched))
        self._pane = ListPane(ui, self._on_keys)
        self._notes = self._pane.notes
        self._reading = ReadingPane(ui, self._on_keys)
        self._reader = self._reading.reader
        self._footer = Footer(self._on_keys)
        self._palette = Palette(self)
        self._menu = QMenu(self)
        loader = ListLoader(ui.app, problems)
        request = ListRequest(self._sidebar.fixed_list(lists.ALL), order=layout.order)
        self._browsing = Browsing(ui.app, self._notes, loader, request)
        self._counting = Counting(ui.app, self._sidebar, loader)
        self._navigation = Navigation(ui, self._sidebar, self._pane, self._browsing, self._palette)
        self._actions = NoteActions(ui, self._notes, self._reader, self._footer, self._palette)
        self._deciding = Deciding(ui.app, self._actions, self._notes, self._browsing, problems)
        self._performer = self._actions.performer
        Attention(ui, self._reader, self._browsing, self._performer, self._footer)
        self._refresh = timer(self, _REFRESH_MILLISECONDS, self._follow_changes)
        self._follow_soon = timer(self, 0, self._follow_selection)  # The list is painted first.
        self._lay_out()

        self._browsing.changed.connect(lambda: self._pane.describe(self._browsing))
        self._browsing.failed.connect(self._footer.flash)
        self._notes.selection_changed.connect(self._follow_soon.start)
        self._notes.doubleClicked.connect(lambda _: self._on_keys("Return"))
        self._notes.customContextMenuRequested.connect(self._show_menu)
        self._performer.changed.connect(self._on_changing)
        self._performer.finished.connect(self._refresh_soon)
        self._palette.closed.connect(self.setFocus)
        self._reader.shown_changed.connect(self._offer_commands)
        for reader in (self._reader, *self._reading.pair):
            reader.note_chosen.connect(self._navigation.follow_link)
            reader.tag_chosen.connect(self._navigation.show_tag)
        self._reader.view.scrolled.connect(self._on_note_scrolled)
        router = KeyRouter(self, self._browsing, self._performer, self._on_keys)
        router.strayed.connect(
            lambda: self._footer.flash(tr("Letters are shortcuts here. Press / to search."))
        )
        for part in (self, self._reader):
            part.installEventFilter(router)

    def show_list(self, name: str, query: str = "", selected: Hit | None = None) -> None:
        """Show one of the lists that every vault has, searched for a query, with a note selected."""
        self._navigation.show(self._sidebar.fixed_list(name), query, selected.key if selected else None)
        self._counting.count_all()

    def on_event(self, event: Event) -> None:
        """Follow what has happened in any process."""
        if isinstance(event, JobEnded):
            self._actions.redoing.on_job_ended(event.key)
        is_about_problems = isinstance(event, JobEnded | JobsChanged | SourceChanged)
        # An empty list says whether notes are being indexed, which is a job too.
        follows_jobs = self._browsing.request.chosen.name == lists.PROBLEMS or not self._notes.keys
        if isinstance(event, IndexUpdated | SettingsChanged) or (is_about_problems and follows_jobs):
            self._refresh_soon()
        elif is_about_problems:
            self._counting.count_problems_soon()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._refresh_soon()  # A new day may have begun.

    def closeEvent(self, _: QCloseEvent) -> None:
        queues = self._pane.filters.loading, self._navigation.looking_up
        for part in (self._browsing, self._counting, self._performer, *queues):
            part.close()
        size = self.normalGeometry().size()
        sidebar, pane = self._panes.sizes()[:2] if self._pane.isVisible() else self._layout.widths
        order, switched = self._browsing.request.order, frozenset(self._sidebar.switched)
        layout = LibraryLayout(
            (size.width(), size.height()), self.isMaximized(), (sidebar, pane), order, switched
        )
        self.closed.emit(layout)

    def focusNextPrevChild(self, _: bool) -> bool:
        return False  # Tab must arrive as a key, since it shows the next list.

    def _lay_out(self) -> None:
        self._panes = QSplitter(childrenCollapsible=False, handleWidth=1)
        for part, narrowest in ((self._sidebar, 184), (self._pane, 280), (self._reading, 380)):
            part.setMinimumWidth(narrowest)
            self._panes.addWidget(part)
        self._panes.setStretchFactor(2, 1)
        width = fit_to_screen(QSize(*self._layout.size)).width()
        widths = [each * width // self._layout.size[0] for each in self._layout.widths]
        self._panes.setSizes([*widths, width - sum(widths)])
        self.setLayout(column(self._panes, divider(), row(self._footer), grow=[self._panes]))
        self.setWindowTitle(tr("kbtray library"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFocus()
        self.resize(width, self._layout.size[1])

    def _refresh_soon(self) -> None:
        if not self._refresh.isActive():
            self._refresh.start()

    def _follow_changes(self) -> None:
        if self._browsing.is_waiting:  # The list that is on its way may be older than the change.
            self._refresh_soon()
            return
        self._browsing.refresh()
        self._counting.count_all()
        self._follow_selection()  # An edit of the text may have left the note's row as it was.

    def _on_changing(self) -> None:
        self._browsing.is_in_hand, self._browsing.is_note_chosen = True, False
        self._offer_commands()

    def _on_note_scrolled(self, is_by_user: bool) -> None:
        self._browsing.is_in_hand |= is_by_user

    def _follow_selection(self) -> None:
        count, hit, contents = (
            len(self._notes.selected_keys),
            self._notes.only_selected,
            self._browsing.contents,
        )
        if hit and (problem := contents.problems.get(hit.key)):
            self._reading.show_problem(problem.cause, self._problems.cures(problem))
        else:
            self._reading.show_problem("", ())
        if count > 1:
            commands = [each for each in self._deciding.commands() if each.keys in _FOR_MANY]
            self._reading.show_message(tr("{count} notes selected", count=f"{count:,}"), commands)
        elif hit and (duplicate := contents.duplicates.get(hit.key)):
            self._reading.show_pair(hit, duplicate)
        elif hit and hit.path:
            self._reading.show_note(hit, self._notes.words)
        else:
            self._reading.show_message("")
        self._offer_commands()

    def _commands(self) -> list[Command]:
        return [*self._deciding.commands(), *self._reading.commands(), *self._navigation.commands()]

    def _offer_commands(self) -> None:
        """Make the buttons above the note and in the footer stand for what can be done now."""
        commands = [*self._commands(), Command(tr("Actions"), keys=ACTIONS_KEYS)]
        hit = self._notes.only_selected
        is_read = bool(hit and not hit.is_unread)
        self._reading.follow(commands, is_read)
        labels = {
            each.keys: tr("Undo") if each.keys == library_keys.UNDO else each.label for each in commands
        }
        if is_read:
            labels.pop("R", "")
        self._footer.offer([(labels[keys], keys) for keys in _IN_FOOTER if keys in labels])

    def _show_menu(self, point: QPoint) -> None:
        fill_menu(self._menu, self._deciding.commands())
        self._menu.popup(self._notes.viewport().mapToGlobal(point))

    def _back_out(self) -> None:
        if not (self._performer.stop() or self._navigation.back_out()):
            self.close()

    def _on_keys(self, keys: str) -> bool:
        """Run the command that has these keys, and return whether there is one."""
        moves: dict[str, Action] = {
            **self._navigation.moves(),
            "PgDown": partial(self._reading.scroll_pages, 1),
            "PgUp": partial(self._reading.scroll_pages, -1),
            ACTIONS_KEYS: lambda: self._palette.choose_among(tr("Actions"), self._commands()),
            "Esc": self._back_out,
            "Ctrl+W": self.close,
        }
        if run := moves.get(keys) or command_for(keys, self._commands()):
            self._browsing.is_in_hand = True
            run()
        return run is not None
