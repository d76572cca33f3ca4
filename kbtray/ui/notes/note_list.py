"""This module holds the list of notes that the popup and the library show."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QPainter, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.ui.notes.rows import RowPainter, draw_divider

_Selection = QItemSelectionModel.SelectionFlag
_DIVIDER_HEIGHT = 30


class NoteList(QTableView):
    """A NoteList has a row for each of `keys`, however many, and needs a hit only for the rows that are in view.

    It takes no focus, so its window moves the selection. It is a table of one column, because Qt's own list lays
    out every row before it shows the first.
    """

    selection_changed = Signal()
    view_moved = Signal()  # Other rows have come into view.

    def __init__(self, painter: type[RowPainter]) -> None:
        super().__init__()
        self.keys: list[int] = []
        self.hits: dict[int, Hit] = {}
        self.words: Sequence[str] = ()
        self.closing_row = ""  # the label of a row that follows the last note, if there is one
        self.first_guess: int | None = None  # This row has a divider above it.
        self._rows = QStandardItemModel(0, 1, self)
        self._taller_row = QPersistentModelIndex()  # It follows its row when others are added or removed.
        self._anchor = 0  # the row at which a run of selected rows began
        self._is_changing = False
        self.setObjectName("results")
        self.setModel(self._rows)
        self.setItemDelegate(_Delegate(self, painter))
        self.setShowGrid(False)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(painter.HEIGHT)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(painter.HEIGHT // 3)
        self.setMouseTracking(True)
        self.selectionModel().currentChanged.connect(self._announce)
        self.selectionModel().selectionChanged.connect(self._announce)
        self.verticalScrollBar().valueChanged.connect(self.view_moved)
        self.pressed.connect(lambda index: setattr(self, "_anchor", index.row()))

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    @property
    def current(self) -> Hit | None:
        """Return the note that the cursor is on."""
        return self.hit_at(self.row)

    @property
    def listed(self) -> list[Hit]:
        """Return the hits that have been loaded, in the order of their rows."""
        return [self.hits[key] for key in self.keys if key in self.hits]

    @property
    def selected_keys(self) -> list[int]:
        runs = sorted((run.top(), run.bottom()) for run in self.selectionModel().selection().toList())
        return [key for top, bottom in runs for key in self.keys[top : bottom + 1]]

    @property
    def only_selected(self) -> Hit | None:
        """Return the selected note, if just one is."""
        return self.hits.get(keys[0]) if len(keys := self.selected_keys) == 1 else None

    def hit_at(self, row: int) -> Hit | None:
        return self.hits.get(self.keys[row]) if 0 <= row < len(self.keys) else None

    def rows_in_view(self, margin: int = 0) -> range:
        """Return the rows that are in view, and so many more on either side."""
        height = self.verticalHeader().defaultSectionSize()
        first = self.verticalScrollBar().value() // height
        last = first + self.viewport().height() // height + 2
        return range(max(first - margin, 0), min(last + margin, len(self.keys)))

    def show_hits(self, hits: Sequence[Hit], words: Sequence[str], row: int = 0) -> None:
        """Replace the list with these few notes, mark `words` in it, and select a row."""
        self.show_keys([hit.key for hit in hits], {hit.key: hit for hit in hits}, words, row)

    def show_keys(self, keys: list[int], hits: Mapping[int, Hit], words: Sequence[str], row: int = 0) -> None:
        """Replace the list. `hits` need cover only the first screen, since `update_hits` brings the others."""

        def replace() -> None:
            self.keys, self.hits, self.words = keys, dict(hits), words
            self._rows.setRowCount(len(keys) + bool(keys and self.closing_row))
            self.select(row)
            self.scrollTo(self.currentIndex())

        self._change(replace)

    def update_hits(self, hits: Mapping[int, Hit]) -> None:
        """Show these notes as they are now, each in the row that it has."""
        before = self.current
        self.hits.update(hits)
        self._place_divider()
        self.viewport().update()
        if self.current != before:
            self._announce()

    def insert_keys(self, places: Mapping[int, int]) -> None:
        """Add a row for each key at its place. The selection stays with its notes."""

        def insert() -> None:
            if len(places) > len(self.rows_in_view(50)):  # Many rows are quicker laid out anew.
                current = self.keys[self.row : self.row + 1]
                self.keys = _with_places(self.keys, places)
                self._rows.setRowCount(len(self.keys))
                self.select(self.keys.index(current[0]) if current else 0)
                return
            for key, row in sorted(places.items(), key=lambda place: place[1]):
                self.keys.insert(row := min(row, len(self.keys)), key)
                self._rows.insertRow(row)
            if self.row < 0:
                self.select(0)

        self._change(insert)

    def append_keys(self, keys: Sequence[int]) -> None:
        self.keys += keys
        self._rows.setRowCount(len(self.keys))
        self.view_moved.emit()

    def remove_keys(self, keys: Sequence[int]) -> dict[int, int]:
        """Remove these notes' rows, and return the row that each had. The cursor goes to the next note that stays."""
        unwanted = set(keys)
        places = {key: row for row, key in enumerate(self.keys) if key in unwanted}
        cursor = self.row - sum(row < self.row for row in places.values())

        def remove() -> None:
            selected = [key for key in self.selected_keys if key not in unwanted]
            self.keys = [key for key in self.keys if key not in unwanted]
            if len(selected) > 1:
                for row in reversed(places.values()):
                    self._rows.removeRow(row)
                return
            scrolled = self.verticalScrollBar().value()
            is_in_view = self.row in self.rows_in_view()
            self._rows.setRowCount(len(self.keys))
            self.select(cursor)
            if not is_in_view:
                self.verticalScrollBar().setValue(scrolled)

        if places:
            self._change(remove)
        return places

    def select(self, row: int, *, extend: bool = False) -> None:
        """Select this row, or the nearest one that exists. With `extend`, select the run that leads up to it."""
        index = self._rows.index(max(0, min(row, self._rows.rowCount() - 1)), 0)
        if not extend:
            self._anchor = index.row()
        run = QItemSelection(self._rows.index(min(self._anchor, self._rows.rowCount() - 1), 0), index)

        def move() -> None:
            self.selectionModel().setCurrentIndex(index, _Selection.NoUpdate)
            self.selectionModel().select(run, _Selection.ClearAndSelect)

        self._change(move)

    def select_key(self, key: int) -> None:
        """Select this note, if it is in the list."""
        if key in self.keys:
            self.select(self.keys.index(key))

    def move_cursor(self, row: int) -> None:
        """Go to a row without changing what is selected, so that `toggle` can pick notes that lie apart."""
        index = self._rows.index(max(0, min(row, len(self.keys) - 1)), 0)
        self.selectionModel().setCurrentIndex(index, _Selection.NoUpdate)

    def toggle(self) -> None:
        self.selectionModel().select(self.currentIndex(), _Selection.Toggle)

    def showEvent(self, _: object) -> None:
        self.setAccessibleName(tr("Notes"))

    def _change(self, change: Callable[[], None]) -> None:
        """Make a change in several steps, and tell of it once, when the rows and the selection agree again."""
        was_changing, self._is_changing = self._is_changing, True
        change()
        self._is_changing = was_changing
        if not was_changing:
            self._place_divider()
            self.viewport().update()
            self._announce()
            self.view_moved.emit()

    def _place_divider(self) -> None:
        """Make room for the divider above the guesses, which end the list."""
        row = len(self.keys)
        while (hit := self.hit_at(row - 1)) and hit.is_guess:
            row -= 1
        self.first_guess = row if row < len(self.keys) else None
        height, taller = self.verticalHeader().defaultSectionSize(), self._taller_row
        if taller.isValid() and taller.row() != self.first_guess:
            self.setRowHeight(taller.row(), height)
        self._taller_row = QPersistentModelIndex()
        if self.first_guess is not None:
            self.setRowHeight(row, height + _DIVIDER_HEIGHT)
            self._taller_row = QPersistentModelIndex(self._rows.index(row, 0))

    def _announce(self) -> None:
        if self._is_changing:
            return
        if hit := self.current:  # A screen reader says this.
            self._rows.setData(self.currentIndex(), hit.title, Qt.ItemDataRole.AccessibleTextRole)
        self.selection_changed.emit()


def _with_places(keys: list[int], places: Mapping[int, int]) -> list[int]:
    merged: list[int] = []
    taken = 0
    for key, row in sorted(places.items(), key=lambda place: place[1]):
        gap = keys[taken : taken + max(row - len(merged), 0)]
        merged += [*gap, key]
        taken += len(gap)
    return merged + keys[taken:]


class _Delegate(QStyledItemDelegate):
    """The _Delegate has each row drawn by the list's kind of RowPainter."""

    def __init__(self, view: NoteList, painter: type[RowPainter]) -> None:
        super().__init__(view)
        self._view, self._painter = view, painter

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        view, state = self._view, QStyle.StateFlag
        box = QRect(option.rect)
        if index.row() == view.first_guess:
            label = tr("Perhaps related") if index.row() else tr("Nothing matches. These are the nearest")
            draw_divider(
                painter, QRect(box.left(), box.top(), box.width(), _DIVIDER_HEIGHT), label, view.font()
            )
            box.setTop(box.top() + _DIVIDER_HEIGHT)
        row = self._painter(painter, box, view.font(), view.words)
        row.draw_background(
            is_selected=bool(option.state & state.State_Selected),
            is_under_pointer=bool(option.state & state.State_MouseOver),
            has_cursor=index.row() == view.row,
        )
        if hit := view.hit_at(index.row()):
            row.draw(hit)
        elif index.row() == len(view.keys):
            row.draw_link(view.closing_row)
