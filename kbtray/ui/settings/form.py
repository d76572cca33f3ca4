"""A page of controls, each bound to one setting."""

import functools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QGridLayout,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.ui.common.background import WorkQueue
from kbtray.ui.common.dialogs import choose_folder
from kbtray.ui.common.widgets import Label, button, row
from kbtray.ui.settings.controls import Choice, Lines, Number

_CAPTION_WIDTH = 140
_ROW_HEIGHT = 30
_saving = functools.cache(lambda: WorkQueue("settings"))


class Form(QWidget):
    def __init__(self, app: App, title: str) -> None:
        super().__init__()
        self.app = app
        self._name = ""  # of the last row that had one
        self._loaders: list[Callable[[], object]] = []
        self._error = Label(role="banner")  # outside the part that scrolls, so that it is always seen
        self._error.hide()
        self._rows = QGridLayout()  # a form layout clips text that wraps
        self._rows.setSpacing(12)
        self._rows.setColumnMinimumWidth(0, _CAPTION_WIDTH)
        self._rows.setColumnStretch(1, 1)
        content = QWidget()
        page = QVBoxLayout(content)
        page.setContentsMargins(28, 22, 28, 22)
        page.setSpacing(14)
        page.addWidget(Label(title, "title"))
        page.addLayout(self._rows)
        page.addStretch()
        area = QScrollArea(widgetResizable=True)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(content)
        frame = QVBoxLayout(self)
        frame.setContentsMargins(0, 0, 0, 0)
        frame.setSpacing(0)
        frame.addWidget(area, 1)
        frame.addWidget(self._error)

    def showEvent(self, _: QShowEvent) -> None:
        self.reload()

    def reload(self) -> None:
        for load in self._loaders:
            load()

    def add(self, name: str, *controls: QWidget | QLayout, hint: str = "") -> None:
        """The controls stand one below another, beside their name."""
        column = QVBoxLayout()
        column.setSpacing(4)
        for control in controls:
            column.addWidget(control) if isinstance(control, QWidget) else column.addLayout(control)
        if hint:
            column.addWidget(Label(hint, "hint"))
        caption = Label(name, wraps=False)
        caption.setFixedHeight(_ROW_HEIGHT)
        if isinstance(controls[0], Label):  # its first line is level with the caption
            margin = (_ROW_HEIGHT - caption.fontMetrics().height()) // 2
            controls[0].setContentsMargins(0, margin, 0, margin)
        place = self._rows.rowCount()
        self._rows.addWidget(caption, place, 0, Qt.AlignmentFlag.AlignTop)
        self._rows.addLayout(column, place, 1)
        self._name = name or self._name
        for widget in _widgets_in(column):
            if isinstance(widget, QAbstractButton):  # a screen reader says its text
                widget.setAccessibleDescription(f"{self._name} {hint}".strip())
            elif not isinstance(widget, Label):
                widget.setAccessibleName(self._name)
                widget.setAccessibleDescription(hint)

    def add_heading(self, text: str) -> None:
        self._rows.addWidget(Label(text, "heading"), self._rows.rowCount(), 0, 1, 2)

    def text(self, key: str, placeholder: str = "") -> QLineEdit:
        field = QLineEdit(placeholderText=placeholder)
        field.editingFinished.connect(self._bind(key, field.setText, lambda: field.text().strip()))
        return field

    def lines(self, key: str, height: int = 84) -> QPlainTextEdit:
        """A list, one item to a line."""
        field = Lines()
        field.setFixedHeight(height)

        def read() -> tuple[str, ...]:
            return tuple(filter(None, map(str.strip, field.toPlainText().splitlines())))

        field.left.connect(self._bind(key, lambda items: field.setPlainText("\n".join(items)), read))
        return field

    def switch(self, key: str, text: str) -> QCheckBox:
        box = QCheckBox(text)
        box.clicked.connect(self._bind(key, box.setChecked, box.isChecked))
        return box

    def number(self, key: str, most: int, suffix: str = "", *, least: int = 0) -> Number:
        box = Number(least, most, suffix)
        box.editingFinished.connect(self._bind(key, box.setValue, box.value))
        return box

    def choice(self, key: str, options: Mapping[Any, str]) -> Choice:
        box = Choice(options)
        box.activated.connect(self._bind(key, box.select, box.currentData))
        return box

    def folder(self, key: str, choose: Callable[[Path], object] | None = None, default: str = "") -> QLayout:
        field = QLineEdit(readOnly=True, placeholderText=default)
        field.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._bind(key, field.setText, field.text)
        save = choose or (lambda folder: self.app.settings_file.set({key: str(folder)}))

        def browse() -> None:
            if folder := choose_folder(self, field.text()):
                self.apply(lambda: save(folder), reload=True)

        return row(field, button(tr("Choose…"), browse))

    def apply(self, work: Callable[[], object], *, reload: bool = False) -> None:
        """Off the GUI thread. A failure is shown at the foot of the page."""

        def done(_: object) -> None:
            self.hide_error()
            if reload:
                self.reload()

        _saving().submit(work, done, self.show_error)

    def hide_error(self) -> None:
        self._error.hide()

    def show_error(self, error: KbtrayError) -> None:
        self._error.setText(str(error))
        self._error.show()

    def _bind(
        self, key: str, show: Callable[[Any], object], read: Callable[[], object]
    ) -> Callable[..., None]:
        shown: object = None

        def load() -> None:
            nonlocal shown
            show(self.app.settings_file.get(key))
            shown = read()

        def save(*_: object) -> None:
            # A control that was not touched must not undo a change made elsewhere.
            nonlocal shown
            if (value := read()) != shown:
                shown = value
                self.apply(lambda: self.app.settings_file.set({key: value}))

        self._loaders.append(load)
        return save


def _widgets_in(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if widget := item.widget():
            yield widget
        elif inner := item.layout():
            yield from _widgets_in(inner)
