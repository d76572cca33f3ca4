"""This module puts the library together, and routes its keys."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import msgspec
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from kbtray.core.events import Event, IndexUpdated, JobEnded, JobsChanged, SettingsChanged, SourceChanged
from kbtray.core.i18n import tr
from kbtray.engine.status import Problem
from kbtray.index.search.results import Hit, Order
from kbtray.recall.triage import merges
from kbtray.ui.common.background import ignore, timer
from kbtray.ui.common.commands import Action, Command, Commands, command_for, fill_menu, pressed_keys
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import column, divider, row
from kbtray.ui.library import keys as library_keys
from kbtray.ui.library import list_pane, lists
from kbtray.ui.library.attention import Attention
from kbtray.ui.library.browsing import Browsing
from kbtray.ui.library.contents import ListLoader, ListRequest
from kbtray.ui.library.counting import Counting
from kbtray.ui.library.list_pane import ListPane
from kbtray.ui.library.lists import LibraryList
from kbtray.ui.library.reading_pane import ReadingPane
from kbtray.ui.library.sidebar import Sidebar
from kbtray.ui.notes.actions import NoteActions
from kbtray.ui.notes.footer import ACTIONS_KEYS, Footer
from kbtray.ui.notes.palette import Palette
from kbtray.ui.notes.performer import Plan

_REFRESH_MILLISECONDS = 60
_FOR_MANY = (
    "L",
    "Shift+L",
    "R",
    "U",
    "S",
    "P",
    "K",
    "D",
)  # the commands that get buttons when many are selected


class LibraryLayout(msgspec.Struct, frozen=True):
    """The LibraryLayout is how the user last arranged the window."""

    size: tuple[int, int] = (1360, 860)
    is_maximised: bool = False
    widths: tuple[int, int] = (212, 420)  # of the sidebar and the list
    order: Order = Order.BEST
    switched: frozenset[str] = frozenset()


@dataclass(frozen=True)
class ProblemSource:
    """A ProblemSource gives the library the tray's problems and their cures."""

    read: Callable[[], list[Problem]]
    cures: Callable[[Problem], Commands]


class LibraryWindow(QWidget):
    """The LibraryWindow has the lists, the notes of one list, and one note. It is deleted when it is closed."""

    closed = Signal(object)  # its layout

    def __init__(self, ui: UiContext, problems: ProblemSource, layout: LibraryLayout) -> None:
        super().__init__()
        self._ui, self._problems, self._layout = ui, problems, layout
        self._early_keys: list[str] = []
        self._sidebar = Sidebar(set(layout.switched))
        self._pane = ListPane(ui, self._on_keys, self._on_field_keys)
        self._notes = self._pane.notes
        self._reading = ReadingPane(ui, self._on_keys)
        self._reader = self._reading.reader
        self._footer = Footer(self._on_keys)
        self._palette = Palette(self)
        self._menu = QMenu(self)
        loader = ListLoader(ui.app, problems.read)
        request = ListRequest(self._fixed_list(lists.ALL), order=layout.order)
        self._browsing = Browsing(ui.app, self._notes, loader, request)
        self._counting = Counting(ui.app, self._sidebar, loader)
        self._actions = NoteActions(ui, self._notes, self._reader, self._footer, self._palette)
        self._actions.on_decided, self._actions.on_trashed = self._move_on, self._browsing.take_out
        self._performer = self._actions.performer
        self._performer.undo_keys = library_keys.UNDO
        Attention(ui, self._reader, self._browsing, self._performer, self._footer)
        self._refresh = timer(self, _REFRESH_MILLISECONDS, self._follow_changes)
        self._follow_soon = timer(self, 0, self._follow_selection)  # The list is painted first.
        self._lay_out()

        self._sidebar.list_chosen.connect(self._show_list)
        self._pane.field.textChanged.connect(lambda text: self._change_request(typed=text))
        self._browsing.listed.connect(self._on_listed)
        self._browsing.changed.connect(lambda: self._pane.describe(self._browsing))
        self._browsing.failed.connect(self._footer.flash)
        self._notes.selection_changed.connect(self._follow_soon.start)
        self._notes.pressed.connect(self._take_in_hand)
        self._notes.doubleClicked.connect(lambda _: self._on_keys("Return"))
        self._notes.customContextMenuRequested.connect(self._show_menu)
        self._performer.changed.connect(self._on_changing)
        self._performer.finished.connect(self._refresh_soon)
        self._palette.closed.connect(self.setFocus)
        self._reader.shown_changed.connect(self._offer_commands)
        for reader in (self._reader, *self._reading.pair):
            reader.note_chosen.connect(self._go_to)
            reader.tag_chosen.connect(lambda tag: self._show_list(lists.facet_list("tag", tag)))

    def show_list(self, name: str, query: str = "", selected: Hit | None = None) -> None:
        """Show one of the lists that every vault has, searched for a query, with a note selected."""
        self._show_list(self._fixed_list(name), query, selected.key if selected else None)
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

    def closeEvent(self, _: QCloseEvent) -> None:
        for part in (self._browsing, self._counting, self._performer, self._pane.filters.loading):
            part.close()
        size = self.normalGeometry().size()
        widths = self._panes.sizes()[:2] if self._pane.isVisible() else self._layout.widths
        order, switched = self._browsing.request.order, frozenset(self._sidebar.switched)
        self.closed.emit(
            LibraryLayout(
                (size.width(), size.height()), self.isMaximized(), (widths[0], widths[1]), order, switched
            )
        )

    def focusNextPrevChild(self, _: bool) -> bool:
        return False  # Tab must reach `keyPressEvent`, where it shows the next list.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = library_keys.usual_keys(pressed_keys(event))
        if not event.isAutoRepeat() or library_keys.may_repeat(keys):
            self._on_keys(keys)

    def _lay_out(self) -> None:
        self._panes = QSplitter(childrenCollapsible=False, handleWidth=1)
        for part, narrowest in ((self._sidebar, 150), (self._pane, 280), (self._reading, 380)):
            part.setMinimumWidth(narrowest)
            self._panes.addWidget(part)
        self._panes.setStretchFactor(2, 1)
        width, widths = self._layout.size[0], self._layout.widths
        self._panes.setSizes([*widths, width - sum(widths)])
        self.setLayout(column(self._panes, divider(), row(self._footer), grow=[self._panes]))
        self.setWindowTitle(tr("kbtray library"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFocus()
        self.resize(*self._layout.size)

    def _fixed_list(self, name: str) -> LibraryList:
        return self._sidebar.fixed_list(name) or self._fixed_list(lists.ALL)

    def _show_list(self, chosen: LibraryList, typed: str = "", selected_key: int | None = None) -> None:
        self._pane.field.setText(typed)
        self._sidebar.mark(chosen.name)
        self.setFocus()
        self._browsing.show(replace(self._browsing.request, chosen=chosen, typed=typed), selected_key)

    def _change_request(self, **changes: object) -> None:
        self._browsing.show(replace(self._browsing.request, **changes))  # type: ignore[arg-type]

    def _show_arrivals(self) -> None:
        chosen = self._browsing.request.chosen
        self._change_request(chosen=self._sidebar.fixed_list(chosen.name) or chosen)

    def _go_to(self, path: str) -> None:
        """Show a note that was linked to, in this list if it is there and otherwise among all."""

        def select(hit: Hit | None) -> None:
            if not hit:
                self._ui.open_note(path)
            elif hit.key in self._notes.keys:
                self._step_to(self._notes.keys.index(hit.key))
            else:
                self.show_list(lists.ALL, selected=hit)

        self._performer.work.submit(
            lambda: self._ui.app.indexer.searcher.hit(path), select, self._footer.flash
        )

    def _on_listed(self) -> None:
        """Act on the keys that were pressed before the list arrived, since they were meant for its notes."""
        listing = self._browsing.contents.listing
        hidden = listing.in_review if listing else 0
        self._footer.summarise(
            tr("{count} short pages also match: add status:review", count=hidden) if hidden else ""
        )
        early, self._early_keys = self._early_keys, []
        for keys in early:
            self._on_keys(keys)

    def _refresh_soon(self) -> None:
        if not self._refresh.isActive():
            self._refresh.start()

    def _follow_changes(self) -> None:
        self._browsing.refresh()
        self._counting.count_all()
        self._follow_selection()  # An edit of the text may have left the note's row as it was.

    def _take_in_hand(self) -> None:
        self._browsing.is_in_hand = True
        self.setFocus()

    def _on_changing(self) -> None:
        self._browsing.is_in_hand = True
        self._offer_commands()

    def _follow_selection(self) -> None:
        keys, contents = self._notes.selected_keys, self._browsing.contents
        hit = self._notes.hits.get(keys[0]) if len(keys) == 1 else None
        problem = contents.problems.get(hit.key) if hit else None
        self._reading.show_problem(
            problem.cause if problem else "", self._problems.cures(problem) if problem else ()
        )
        if len(keys) > 1:
            commands = [each for each in self._note_commands() if each.keys in _FOR_MANY]
            self._reading.show_message(tr("{count} notes selected", count=f"{len(keys):,}"), commands)
        elif hit and (duplicate := contents.duplicates.get(hit.key)):
            self._reading.show_pair(hit, duplicate)
        elif hit and hit.path:
            self._reading.show_note(hit, self._notes.words)
        else:
            self._reading.show_message("")
        self._offer_commands()

    def _move_on(self, keys: Sequence[int]) -> Action:
        """Go to the next note, once these have been decided on. Return what goes back to them."""
        if self._browsing.request.chosen.name in lists.TO_REVIEW:
            return self._browsing.take_out(keys)
        if len(keys) > 1:
            return ignore
        self._notes.select(self._notes.row + 1)
        return partial(self._notes.select_key, keys[0])

    def _note_commands(self) -> list[Command]:
        keys, contents = self._notes.selected_keys, self._browsing.contents
        hit = self._notes.hits.get(keys[0]) if len(keys) == 1 else None
        commands = list(
            self._actions.commands(offers_keeping=self._browsing.request.chosen.name == lists.NEVER_OPENED)
        )
        if hit and (problem := contents.problems.get(hit.key)):
            commands = [*self._problems.cures(problem), *(commands if hit.path else ())]
        if hit and (other := contents.duplicates.get(hit.key)):
            merge = self._actions.merge_command(hit, other, partial(self._browsing.take_out, keys))
            commands[:0] = [
                replace(merge, label=tr("Merge")),
                Command(tr("Keep both"), partial(self._keep_both, hit, other), "K"),
            ]
        return library_keys.with_letters(commands)

    def _keep_both(self, hit: Hit, other: Hit) -> None:
        def keep() -> Action:
            merges.dismiss(self._ui.app, hit.path, other.path)
            return partial(merges.offer_again, self._ui.app, hit.path, other.path)

        self._performer.perform(
            tr("Keep both"), lambda: Plan(tr("Kept."), [keep]), self._browsing.take_out([hit.key])
        )

    def _window_commands(self) -> Iterator[Command]:
        if self._reading.is_reading:
            yield Command(tr("Select text with the keyboard"), self._reader.setFocus, "V")
        yield Command(tr("Search this list"), self._start_search, list_pane.SEARCH_KEYS)
        yield Command(tr("Filter"), self._choose_filter, list_pane.FILTER_KEYS)
        yield Command(tr("Order"), self._choose_order, list_pane.ORDER_KEYS)
        if self._browsing.arrivals:
            label = tr("Show {count} new", count=self._browsing.arrivals)
            yield Command(label, self._show_arrivals, list_pane.ARRIVALS_KEYS)
        yield Command(tr("Go to a list, tag or site"), self._choose_list, "G")
        yield Command(tr("Next list"), partial(self._sidebar.step, 1), "Tab")
        yield Command(tr("Select all"), self._browsing.select_all, "Ctrl+A")
        yield Command(tr("Add this note to the selection"), self._notes.toggle, "X")
        yield Command(tr("Hide the lists"), self._toggle_lists, "F", checked=self._pane.isHidden())

    def _commands(self) -> list[Command]:
        reading = filter(None, self._reader.commands()) if self._reading.is_reading else ()
        return [*self._note_commands(), *reading, *self._window_commands()]

    def _offer_commands(self) -> None:
        """Make the buttons above the note and in the footer stand for what can be done now."""
        commands, hit = self._commands(), self._notes.current
        is_read = bool(hit and not hit.is_unread and len(self._notes.selected_keys) == 1)
        self._reading.follow([*commands, Command(tr("Actions"), keys=ACTIONS_KEYS)], is_read)
        labels = {each.keys: each.label for each in commands} | {ACTIONS_KEYS: tr("Actions")}
        if is_read:
            labels.pop("R", "")
        if "Z" in labels:
            labels["Z"] = tr("Undo")
        wanted = ["Z", "M", "K", "R", "L", "H", ACTIONS_KEYS]
        self._footer.offer([(labels[keys], keys) for keys in wanted if keys in labels])

    def _show_menu(self, point: QPoint) -> None:
        fill_menu(self._menu, self._note_commands())
        self._menu.popup(self._notes.viewport().mapToGlobal(point))

    def _start_search(self) -> None:
        if self._pane.isHidden():
            self._toggle_lists()
        self._pane.field.setFocus()
        self._pane.field.selectAll()
        self._ui.wake_search()

    def _choose_list(self) -> None:
        self._palette.choose_among(tr("Go to a list, tag or site"), self._sidebar.commands())

    def _choose_filter(self) -> None:
        def choose(command: Command) -> None:
            self._start_search()
            (command.run or ignore)()

        offers = [replace(each, run=partial(choose, each)) for each in self._pane.filters.commands]
        self._palette.choose_among(tr("Filter"), offers)

    def _choose_order(self) -> None:
        offers = [
            Command(
                name,
                partial(self._change_request, order=order),
                checked=order is self._browsing.request.order,
            )
            for order, name in list_pane.order_names().items()
        ]
        self._palette.choose_among(tr("Order"), offers)

    def _toggle_lists(self) -> None:
        is_hidden = self._pane.isHidden()
        for part in (self._sidebar, self._pane):
            part.setVisible(is_hidden)

    def _step_to(self, place: int, *, extend: bool = False) -> None:
        self._take_in_hand()
        self._notes.select(place, extend=extend)

    def _back_out(self) -> None:
        """Leave the innermost thing that the user is in, and in the end the window."""
        if self._performer.stop():
            return
        if not self.hasFocus():
            self.setFocus()
        elif self._notes.keys and len(self._notes.selected_keys) != 1:
            self._notes.select(self._notes.row)
        elif self._pane.isHidden():
            self._toggle_lists()
        elif self._pane.field.text():
            self._pane.field.clear()
        else:
            self.close()

    def _on_field_keys(self, keys: str) -> bool:
        """Handle a key in the search field. Return False if the field should have it."""
        if keys == "Tab":
            self._pane.filters.complete()
        elif keys == "Esc" and self._pane.field.text():
            self._pane.field.clear()
        elif keys in ("Return", "Down", "Esc"):
            self.setFocus()
        else:
            return False
        return True

    def _on_keys(self, keys: str) -> None:
        at, page = self._notes.row, len(self._notes.rows_in_view()) - 2
        moves: dict[str, Action] = {
            "Down": partial(self._step_to, at + 1),
            "Up": partial(self._step_to, at - 1),
            "Shift+Down": partial(self._step_to, at + 1, extend=True),
            "Shift+Up": partial(self._step_to, at - 1, extend=True),
            "Ctrl+Down": partial(self._notes.move_cursor, at + 1),
            "Ctrl+Up": partial(self._notes.move_cursor, at - 1),
            "Ctrl+PgDown": partial(self._step_to, at + page),
            "Ctrl+PgUp": partial(self._step_to, at - page),
            "Home": partial(self._step_to, 0),
            "End": partial(self._step_to, len(self._notes.keys)),
            "PgDown": partial(self._reading.scroll_pages, 1),
            "PgUp": partial(self._reading.scroll_pages, -1),
            "Shift+Backtab": partial(self._sidebar.step, -1),
            ACTIONS_KEYS: lambda: self._palette.choose_among(tr("Actions"), self._commands()),
            "Esc": self._back_out,
            "Ctrl+W": self.close,
        }
        if self._browsing.is_waiting and keys not in ("Tab", "Shift+Backtab", "Esc", "Ctrl+W", "/", "G"):
            self._early_keys.append(keys)
        elif run := moves.get(keys) or command_for(keys, self._commands()):
            run()
