"""This module moves the user about in the library: between lists, within one, and along links between notes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit, Order
from kbtray.ui.common.background import WorkQueue
from kbtray.ui.common.commands import Action, Command
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.library import list_pane, lists
from kbtray.ui.library.browsing import Browsing
from kbtray.ui.library.list_pane import ListPane
from kbtray.ui.library.lists import LibraryList
from kbtray.ui.library.sidebar import Sidebar
from kbtray.ui.notes.palette import Palette


class Navigation(QObject):
    """Navigation has the commands and keys that change what is listed and selected. None of them changes a note."""

    def __init__(
        self, ui: UiContext, sidebar: Sidebar, pane: ListPane, browsing: Browsing, palette: Palette
    ) -> None:
        super().__init__(pane)
        self.looking_up = WorkQueue("links", latest_only=True)
        self._ui, self._sidebar, self._pane = ui, sidebar, pane
        self._browsing, self._palette, self._notes = browsing, palette, pane.notes
        self._ways_back: list[Action] = []  # one for each link that was followed
        sidebar.list_chosen.connect(self.show)
        pane.field.textChanged.connect(lambda text: browsing.show(replace(browsing.request, typed=text)))
        pane.field.focused.connect(ui.wake_search)
        pane.notes.pressed.connect(self._take_in_hand)

    def show(self, chosen: LibraryList, typed: str = "", selected_key: int | None = None) -> None:
        """Show a list, searched for what is typed, with a note selected."""
        self._pane.field.setText(typed)
        self._sidebar.mark(chosen.name)
        self._pane.window().setFocus()
        self._browsing.show(replace(self._browsing.request, chosen=chosen, typed=typed), selected_key)

    def show_tag(self, tag: str) -> None:
        self._remember_the_way_back()
        self.show(lists.facet_list("tag", tag))

    def follow_link(self, path: str) -> None:
        """Show a note that was linked to, in this list if it is there and otherwise among all."""

        def select(hit: Hit | None) -> None:
            if not hit:  # It is in an excluded folder.
                self._ui.open_note(path)
                return
            self._remember_the_way_back()
            if hit.key in self._notes.keys:
                self._step_to(self._notes.keys.index(hit.key))
            else:
                self.show(self._sidebar.fixed_list(lists.ALL), selected_key=hit.key)

        self.looking_up.submit(lambda: self._ui.app.indexer.searcher.hit(path), select, self._ui.complain)

    def sort(self, order: Order) -> None:
        self._browsing.show(replace(self._browsing.request, order=order))

    def commands(self) -> Iterator[Command]:
        yield Command(tr("Search this list"), self._start_search, list_pane.SEARCH_KEYS)
        yield Command(tr("Filter"), self._choose_filter, list_pane.FILTER_KEYS)
        yield from self._pane.understood.commands
        yield Command(tr("Order"), self._choose_order, list_pane.ORDER_KEYS)
        if arrivals := self._browsing.arrivals:
            show_again = partial(self._browsing.show, self._browsing.request)
            yield Command(tr("Show {count} new", count=arrivals), show_again, list_pane.ARRIVALS_KEYS)
        if self._ways_back:
            yield Command(tr("Go back"), self._go_back, "Alt+Left")
        yield Command(tr("Go to a list, tag or site"), self._choose_list, "G")
        yield Command(tr("Next list"), partial(self._sidebar.step, 1), "Tab")
        yield Command(tr("Select all"), self._browsing.select_all, "Ctrl+A")
        yield Command(tr("Add this note to the selection"), self._notes.toggle, "X")
        yield Command(tr("Hide the lists"), self._toggle_lists, "F", checked=self._pane.isHidden())

    def moves(self) -> dict[str, Action]:
        """Return what the keys do that are too ordinary to be listed as commands."""
        at, page = self._notes.row, len(self._notes.rows_in_view()) - 2
        return {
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
            "Shift+Backtab": partial(self._sidebar.step, -1),
        }

    def back_out(self) -> bool:
        """Leave the innermost thing that the user is in, and return whether there was one."""
        if not self._pane.window().hasFocus():
            self._pane.window().setFocus()
        elif self._notes.keys and len(self._notes.selected_keys) != 1:
            self._notes.select(self._notes.row)
        elif self._pane.isHidden():
            self._toggle_lists()
        elif self._pane.field.text():
            self._pane.field.clear()
        else:
            return False
        return True

    def _remember_the_way_back(self) -> None:
        request, hit = self._browsing.request, self._notes.current
        self._ways_back.append(partial(self.show, request.chosen, request.typed, hit.key if hit else None))

    def _go_back(self) -> None:
        self._ways_back.pop()()

    def _take_in_hand(self) -> None:
        self._browsing.is_in_hand = self._browsing.is_note_chosen = True
        self._pane.window().setFocus()

    def _step_to(self, row: int, *, extend: bool = False) -> None:
        self._take_in_hand()
        self._notes.select(row, extend=extend)

    def _start_search(self) -> None:
        if self._pane.isHidden():
            self._toggle_lists()
        self._pane.field.setFocus()
        self._pane.field.selectAll()

    def _choose_list(self) -> None:
        self._palette.choose_among(tr("Go to a list, tag or site"), self._sidebar.commands())

    def _choose_filter(self) -> None:
        def choose(add_filter: Action) -> None:
            self._start_search()
            add_filter()

        offers = [
            Command(each.label, partial(choose, each.run)) for each in self._pane.filters.commands if each.run
        ]
        self._palette.choose_among(tr("Filter"), [*self._pane.understood.commands, *offers])

    def _choose_order(self) -> None:
        names, present = list_pane.order_names(), self._browsing.request.order
        offers = [
            Command(names[order], partial(self.sort, order), checked=order is present) for order in names
        ]
        self._palette.choose_among(tr("Order"), offers)

    def _toggle_lists(self) -> None:
        is_hidden = self._pane.isHidden()
        for part in (self._sidebar, self._pane):
            part.setVisible(is_hidden)
