"""This module holds the middle of the library: the list, under its name, its search field and its order."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLineEdit, QTableView, QWidget

from kbtray.core.i18n import tr
from kbtray.index.search.results import Order
from kbtray.ui.common.commands import command_for
from kbtray.ui.common.theme import LIGHT, tinted
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import ElidedLabel, IconButton, Label, button, column, row, stack
from kbtray.ui.library import lists
from kbtray.ui.library.browsing import Browsing
from kbtray.ui.notes.field import TextField
from kbtray.ui.notes.filters import FilterRow
from kbtray.ui.notes.interpretation import Interpretation
from kbtray.ui.notes.note_list import NoteList
from kbtray.ui.notes.rows import FullRow

SEARCH_KEYS, FILTER_KEYS, ORDER_KEYS, ARRIVALS_KEYS = "/", "Shift+F", "Shift+O", "N"


def order_names() -> dict[Order, str]:
    return {
        Order.BEST: tr("Best match, or newest"),
        Order.NEWEST: tr("Newest first"),
        Order.OLDEST: tr("Oldest first"),
        Order.TITLE: tr("By title"),
        Order.SHORTEST: tr("Shortest first"),
        Order.LONGEST: tr("Longest first"),
    }


class ListPane(QWidget):
    """The ListPane only shows. Its buttons go to `on_keys` as their keys."""

    def __init__(self, ui: UiContext, on_keys: Callable[[str], object]) -> None:
        super().__init__()
        self.notes = NoteList(FullRow)
        self.notes.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.notes.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.field = TextField("search", self._on_field_keys)
        self.field.describe(tr("Search this list"))
        self.field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.field.addAction(
            QIcon(tinted("search", LIGHT.muted, 16)), QLineEdit.ActionPosition.LeadingPosition
        )
        self.filters = FilterRow(ui, self.field, 14)
        self.filters.update_offers()
        self.filters.offers_changed.connect(lambda: self.filters.setVisible(self.filters.offers_values))
        self.understood = Interpretation(self.field, 14, is_one_line=False)
        self._name = ElidedLabel(role="pane")
        self._count = Label(role="hint", wraps=False)
        self._arrivals = button("", partial(on_keys, ARRIVALS_KEYS), "chosen")
        self._arrivals.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._empty = Label(role="empty")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty.setMargin(28)
        self._body = stack(self.notes, self._empty)
        filter_button = IconButton("filter", tr("Filter"), FILTER_KEYS, partial(on_keys, FILTER_KEYS))
        order_button = IconButton("order", tr("Order"), ORDER_KEYS, partial(on_keys, ORDER_KEYS))
        top = row(self._name, self._arrivals, self._count, margins=(18, 12, 16, 8), grow=[self._name])
        tools = row(
            self.field, filter_button, order_button, spacing=2, margins=(14, 0, 8, 8), grow=[self.field]
        )
        self.setLayout(column(top, tools, self.filters, self.understood, self._body, grow=[self._body]))
        self._name.setFixedHeight(28)
        self.filters.hide()
        self._arrivals.hide()

    def describe(self, browsing: Browsing) -> None:
        """Say which list this is, how long it is, and why it is empty if it is."""
        count, request = len(self.notes.keys), browsing.request
        matches = count if self.notes.first_guess is None else self.notes.first_guess
        length = f"{matches:,}" if browsing.contents.is_complete else f"{matches:,}+"
        order = "" if request.order is Order.BEST else order_names()[request.order]
        self._name.setText(request.chosen.label)
        self._count.setText(" · ".join(filter(None, [order, length])))
        self._arrivals.setText(tr("Show {count} new", count=browsing.arrivals))
        self._arrivals.setVisible(bool(browsing.arrivals))
        self.understood.describe(browsing.contents.listing)
        self._body.setCurrentWidget(self.notes if count else self._empty)
        if not count:
            self._empty.setText(_why_empty(browsing))

    def _on_field_keys(self, keys: str) -> bool:
        """Handle a key in the search field. Return False if the field should have it."""
        if keys == "Tab":
            self.filters.complete()
        elif keys == "Esc" and self.field.text():
            self.field.clear()
        elif keys in ("Return", "Down", "Esc"):
            self.window().setFocus()
        elif run := command_for(keys, self.understood.commands):
            run()
        else:
            return False
        return True


def _why_empty(browsing: Browsing) -> str:
    if browsing.is_indexing:
        return tr("Indexing your notes…")
    if browsing.contents.listing and browsing.contents.listing.plain_filters:
        return tr("Nothing found with these filters. Click one to remove it.")
    if browsing.request.typed.strip():
        return tr("Nothing found.")
    reasons = {
        lists.ALL: tr("No notes yet. Copy a link, and it appears here."),
        lists.UNREAD: tr("You have read everything."),
        lists.HIGHLIGHTS: tr("Select a passage in a note and press H, and the note appears here."),
        lists.PROBLEMS: tr("No problems"),
        "starred": tr("Press S on a note to star it."),
        **dict.fromkeys(lists.TO_REVIEW, tr("Nothing is left to review here. Tab shows the next list.")),
    }
    return reasons.get(browsing.request.chosen.name, tr("This list has no notes."))
