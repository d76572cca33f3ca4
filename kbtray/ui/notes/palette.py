"""This module holds the panel in which the user picks a command, or answers a question, by typing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QMouseEvent, QPainter
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from kbtray.core.i18n import tr
from kbtray.text.completion import is_spelt_in
from kbtray.text.folding import fold, one_line
from kbtray.ui.common.commands import Command, Commands, key_names
from kbtray.ui.common.theme import colours, tinted
from kbtray.ui.common.widgets import ElidedLabel, column, divider, row
from kbtray.ui.notes.field import TextField

Offers = Callable[[str], Sequence[Command]]  # from what has been typed to what can be chosen
_WIDTH, _ROW_HEIGHT, _MOST_ROWS, _MOST_MATCHES = 460, 32, 10, 100


class Palette(QWidget):
    """The Palette lies over its window while it is open. It has a field, and below it the commands that fit."""

    closed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.entries: Sequence[Command] = ()
        self._offers: Offers = lambda _: ()
        self._trail: list[tuple[str, str, Offers]] = []  # the heading, hint and offers of each open level
        self._heading = ElidedLabel(role="hint")
        self._field = TextField("prompt", self._on_keys)
        self._labels = QStringListModel(self)
        self._list = QListView(uniformItemSizes=True)
        self._list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._list.setObjectName("choices")
        self._list.setModel(self._labels)
        self._list.setItemDelegate(_EntryPainter(self))
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setMouseTracking(True)
        self._card = QFrame(self)
        self._card.setObjectName("palette")
        top = column(self._heading, self._field, spacing=4, margins=(14, 10, 14, 10))
        self._card.setLayout(column(top, divider(), row(self._list, margins=(2, 6, 2, 6)), margins=(1,) * 4))
        self._field.textChanged.connect(self.refresh)
        self._list.clicked.connect(lambda _: self._choose())
        window.installEventFilter(self)
        self.hide()

    @property
    def heading(self) -> str:
        return self._heading.text()

    @property
    def active(self) -> Command | None:
        """Return the entry that Enter would choose."""
        at = self._list.currentIndex().row()
        return self.entries[at] if 0 <= at < len(self.entries) else None

    def choose_among(self, heading: str, commands: Commands) -> None:
        """Offer commands, which typing narrows down. It finds those in submenus too."""
        self._trail.clear()
        self._enter(heading, tr("Type to search"), _searchable(commands))

    def ask(self, question: str, hint: str, offers: Offers, text: str = "") -> None:
        """Ask for text. `offers` turns it into the commands that answer, of which Enter runs the first."""
        self._trail.clear()
        self._enter(question, hint, offers, text)

    def refresh(self) -> None:
        """Ask for the offers again, because the text has changed, or what they are drawn from."""
        self.entries = self._offers(self._field.text())
        self._labels.setStringList([entry.label for entry in self.entries])
        self._move(-1, 1)
        self._place()

    def dismiss(self) -> None:
        if not self.isHidden():
            # The window takes the focus first. If Qt passed it on, a field that got it would select all its text.
            self.closed.emit()
            self.hide()
            self._trail, self._offers, self.entries = [], lambda _: (), ()

    def eventFilter(self, _: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._card.geometry().contains(event.position().toPoint()):
            self.dismiss()

    def keyPressEvent(self, _: object) -> None:
        """Keep the keys that the field has no use for, so that they do nothing to the notes behind."""

    def paintEvent(self, _: object) -> None:
        QPainter(self).fillRect(self.rect(), QColor(0, 0, 0, 50))

    def _enter(self, heading: str, hint: str, offers: Offers, text: str = "") -> None:
        self._trail.append((heading, hint, offers))
        self._offers = offers
        self._heading.setText(heading)
        self._field.describe(heading, hint)
        self._field.setText(text)
        self._field.selectAll()
        self.refresh()
        self.show()
        self.raise_()
        self._field.setFocus()

    def _place(self) -> None:
        area = self.parentWidget().rect()  # type: ignore[union-attr]
        self.setGeometry(area)
        top = min(area.height() // 7, 110)
        rows = max(min(len(self.entries), _MOST_ROWS, (area.height() - top - 100) // _ROW_HEIGHT), 1)
        self._list.setFixedHeight(rows * _ROW_HEIGHT)
        self._card.layout().activate()  # type: ignore[union-attr]
        self._card.setGeometry((area.width() - _WIDTH) // 2, top, _WIDTH, self._card.sizeHint().height())

    def _move(self, start: int, step: int) -> None:
        """Go to the next entry that can be chosen, round the end if need be."""
        count = len(self.entries)
        for at in ((start + step * distance) % count for distance in range(1, count + 1)):
            if self.entries[at].run or self.entries[at].children is not None:
                self._list.setCurrentIndex(self._labels.index(at))
                return

    def _choose(self) -> None:
        if not (entry := self.active):
            return
        if entry.children is not None:
            self._enter(entry.label, tr("Type to search"), _searchable(entry.children))
        elif entry.run:
            self.dismiss()
            entry.run()

    def _back(self) -> None:
        if len(self._trail) > 1:
            self._trail.pop()
            self._enter(*self._trail.pop())
        else:
            self.dismiss()

    def _on_keys(self, keys: str) -> bool:
        at, entry, is_empty = self._list.currentIndex().row(), self.active, not self._field.text()
        if keys in ("Down", "Up"):
            self._move(at, 1 if keys == "Down" else -1)
        elif keys == "Return" or (keys == "Right" and is_empty and entry and entry.children is not None):
            self._choose()
        elif keys == "Esc" or (keys == "Left" and is_empty and len(self._trail) > 1):
            self._back()
        elif keys == "Tab":
            if completion := next((each.completion for each in self.entries[at:] if each.completion), ""):
                self._field.setText(completion)
        else:
            return False
        return True


def _searchable(commands: Commands) -> Offers:
    """Return offers that list these commands, or those at any depth whose labels hold each typed word."""
    top = list(_frozen(commands))

    def offers(typed: str) -> Sequence[Command]:
        if not (words := fold(typed).split()):
            return top
        found = [entry for entry in _flattened(top) if all(is_spelt_in(word, entry.label) for word in words)]
        return sorted(found, key=lambda entry: not fold(entry.label).startswith(words[0]))[:_MOST_MATCHES]

    return offers


def _frozen(commands: Commands) -> Iterator[Command]:
    """Yield the commands with their submenus as lists, since a generator could be gone through only once."""
    for command in filter(None, commands):
        if command.children is None:
            yield command
        elif children := list(_frozen(command.children)):
            yield replace(command, children=children)


def _flattened(commands: Commands, way: str = "") -> Iterator[Command]:
    for command in filter(None, commands):
        if command.children is not None:
            yield from _flattened(command.children, f"{command.label} › ")
        elif command.run:
            yield replace(command, label=way + command.label)


class _EntryPainter(QStyledItemDelegate):
    """The _EntryPainter draws a command with its key, its tick, or the arrow of its submenu."""

    def __init__(self, palette: Palette) -> None:
        super().__init__(palette)
        self._palette = palette

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, _ROW_HEIGHT)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        entry, theme, box = self._palette.entries[index.row()], colours(), option.rect.adjusted(4, 0, -4, 0)
        is_selected = option.state & QStyle.StateFlag.State_Selected
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if is_selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.selection if is_selected else theme.surface))
            painter.drawRoundedRect(box, 6, 6)
        box.adjust(8, 0, -8, 0)
        if entry.keys:
            box.setRight(_draw_key(painter, box, key_names(entry.keys), option.font) - 6)
        if entry.checked or entry.children is not None:
            name, colour = ("check", theme.accent) if entry.checked else ("closed", theme.muted)
            painter.drawPixmap(box.right() - 15, box.center().y() - 7, tinted(name, colour, 16))
            box.setRight(box.right() - 22)
        painter.setFont(option.font)
        painter.setPen(QColor(theme.text if entry.run or entry.children is not None else theme.muted))
        label = option.fontMetrics.elidedText(one_line(entry.label), Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, label)


def _draw_key(painter: QPainter, box: QRect, name: str, font: QFont) -> int:
    """Draw a key's name in a frame at the end of the box, and return where the frame starts."""
    font = QFont(font)
    font.setPixelSize(11)
    painter.setFont(font)
    width = max(painter.fontMetrics().horizontalAdvance(name) + 10, 20)
    frame = QRect(box.right() - width, box.center().y() - 9, width, 20)
    painter.setPen(QColor(colours().border))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(frame.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
    painter.setPen(QColor(colours().muted))
    painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, name)
    return frame.left()
