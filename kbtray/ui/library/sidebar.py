"""This module holds the library's sidebar, which names each list with the number of its notes."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from kbtray.core.i18n import tr
from kbtray.index.search.results import Counts
from kbtray.ui.common.commands import Command
from kbtray.ui.common.theme import colours, tinted
from kbtray.ui.library import lists
from kbtray.ui.library.lists import LibraryList, SidebarRow
from kbtray.ui.notes.rows import draw_site_icon

_ROW_HEIGHT, _HEADING_HEIGHT, _INDENT = 29, 38, 16


class Sidebar(QListView):
    """The Sidebar takes no focus. Its window moves through it with `step`, and offers every list as a command."""

    list_chosen = Signal(object)

    def __init__(self, switched: set[str]) -> None:
        super().__init__()
        self.rows: list[SidebarRow] = []
        self.chosen_name = ""
        self.switched = switched  # the sections and tags that the user has opened or closed
        self._counts: Counts | None = None
        self._slow_counts: dict[str, int] = {}
        self._labels = QStringListModel(self)
        self.setObjectName("sidebar")
        self.setAccessibleName(tr("Lists"))
        self.setModel(self._labels)
        self.setItemDelegate(_SidebarPainter(self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setMouseTracking(True)
        self._arrange()

    def show_counts(self, counts: Counts) -> None:
        self._counts = counts
        self._arrange()

    def show_slow_count(self, name: str, count: int) -> None:
        self._slow_counts[name] = count
        self._arrange()

    def fixed_list(self, name: str) -> LibraryList:
        """Return the list with this name among those that every vault has, or else the list of all notes."""
        known = {each.name: each for each in lists.fixed_lists(self._counts, self._slow_counts)}
        return known.get(name) or known[lists.ALL]

    def mark(self, name: str) -> None:
        """Show that this list is the chosen one."""
        self.chosen_name = name
        if (row := self._chosen_row()) is not None:
            self.scrollTo(self._labels.index(row))
        self.viewport().update()

    def step(self, distance: int) -> None:
        """Choose the next or the previous list, round the end if need be."""
        places = [at for at, row in enumerate(self.rows) if row.leads_to]
        here = self._chosen_row()
        self.list_chosen.emit(self.rows[places[(places.index(here or 0) + distance) % len(places)]].leads_to)

    def commands(self) -> Iterator[Command]:
        """Yield a command for every list, whether or not it is in sight."""
        for each in lists.fixed_lists(self._counts, self._slow_counts):
            yield Command(each.label, partial(self.list_chosen.emit, each))
        for facet, heading, values in lists.facets_of(self._counts or Counts()):
            found = (lists.facet_list(facet, value, count) for value, count in values.items())
            yield Command(
                heading, children=(Command(e.label, partial(self.list_chosen.emit, e)) for e in found)
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not (index := self.indexAt(event.position().toPoint())).isValid():
            return
        row = self.rows[index.row()]
        is_on_arrow = event.position().x() < 42 + row.depth * _INDENT
        if row.switch and (is_on_arrow or not row.leads_to):
            self.switched ^= {row.switch}
            self._arrange()
        elif row.leads_to:
            self.list_chosen.emit(row.leads_to)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def _chosen_row(self) -> int | None:
        names = (row.leads_to and row.leads_to.name for row in self.rows)
        return next((at for at, name in enumerate(names) if name == self.chosen_name), None)

    def _arrange(self) -> None:
        self.rows = lists.sidebar_rows(self._counts, self._slow_counts, self.switched)
        if (labels := [row.label for row in self.rows]) != self._labels.stringList():
            scrolled = self.verticalScrollBar().value()
            self._labels.setStringList(labels)
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        self.viewport().update()


class _SidebarPainter(QStyledItemDelegate):
    """The _SidebarPainter draws a row of the sidebar."""

    def __init__(self, sidebar: Sidebar) -> None:
        super().__init__(sidebar)
        self._sidebar = sidebar

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, _HEADING_HEIGHT if self._sidebar.rows[index.row()].is_heading else _ROW_HEIGHT)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        row, theme, font = self._sidebar.rows[index.row()], colours(), QFont(option.font)
        box = option.rect.adjusted(8, option.rect.height() - _ROW_HEIGHT, -4, -1)
        is_chosen = bool(row.leads_to) and row.leads_to.name == self._sidebar.chosen_name  # type: ignore[union-attr]
        is_pointed_at = bool(option.state & QStyle.StateFlag.State_MouseOver)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if is_chosen or (is_pointed_at and not row.is_heading):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.pressed if is_chosen else theme.selection))
            painter.drawRoundedRect(box, 6, 6)
        box.adjust(9 + row.depth * _INDENT, 0, -9, 0)
        arrow, top = tinted("open" if row.is_open else "closed", theme.muted, 16), box.center().y() - 7
        if row.is_heading:
            font.setPixelSize(11)
            font.setWeight(QFont.Weight.DemiBold)
            if row.switch and (is_pointed_at or not row.is_open):
                painter.drawPixmap(box.right() - 12, top, arrow)
        elif each := row.leads_to:
            if row.switch:
                painter.drawPixmap(box.left(), top, arrow)
            elif each.icon:
                colour = theme.danger if each.name == lists.PROBLEMS and each.count else theme.muted
                painter.drawPixmap(
                    box.left(), top, tinted(each.icon, theme.accent if is_chosen else colour, 16)
                )
            else:
                draw_site_icon(painter, QRect(box.left(), top, 16, 16), each.query.partition(":")[2], font)
            box.setRight(self._draw_count(painter, box, each.count, font))
        if not row.is_heading:
            box.setLeft(box.left() + 25)
        painter.setFont(font)
        painter.setPen(QColor(theme.text if row.leads_to else theme.muted))
        label = painter.fontMetrics().elidedText(row.label, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, label)

    def _draw_count(self, painter: QPainter, box: QRect, count: int | None, font: QFont) -> int:
        """Draw the count at the end of the row, and return where the label must end."""
        text, font = f"{count:,}" if count else "", QFont(font)
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(QColor(colours().muted))
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, text)
        return box.right() - painter.fontMetrics().horizontalAdvance(text) - 6
