"""A page of controls, each bound to one setting."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QDir, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QGridLayout,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from kbtray.app import App
from kbtray.errors import KbtrayError
from kbtray.i18n import tr
from kbtray.ui.background import Queue
from kbtray.ui.widgets import button, label, row

_saving = functools.cache(lambda: Queue("settings"))


class Form(QWidget):
    def __init__(self, app: App, title: str) -> None:
        super().__init__()
        self.app = app
        self._loaders: list[Callable[[], object]] = []
        self._error = label(role="error")
        self._error.hide()
        self._rows = QGridLayout()  # a form layout clips text that wraps
        self._rows.setSpacing(12)
        self._rows.setColumnStretch(1, 1)
        page = QVBoxLayout(self)
        page.setContentsMargins(28, 22, 28, 22)
        page.setSpacing(14)
        page.addWidget(label(title, "title"))
        page.addWidget(self._error)
        page.addLayout(self._rows)
        page.addStretch()

    def showEvent(self, _: QShowEvent) -> None:
        self.reload()

    def reload(self) -> None:
        for load in self._loaders:
            load()

    def add(self, name: str, control: QWidget | QLayout, hint: str = "") -> None:
        column = QVBoxLayout()
        column.setSpacing(4)
        if isinstance(control, QWidget):
            control.setAccessibleName(name)
            column.addWidget(control)
        else:
            column.addLayout(control)
        if hint:
            column.addWidget(label(hint, "hint"))
        caption = label(name)
        caption.setWordWrap(False)
        caption.setFixedHeight(30)
        place = self._rows.rowCount()
        self._rows.addWidget(caption, place, 0, Qt.AlignmentFlag.AlignTop)
        self._rows.addLayout(column, place, 1)

    def add_heading(self, text: str) -> None:
        self._rows.addWidget(label(text, "heading"), self._rows.rowCount(), 0, 1, 2)

    def text(self, key: str, placeholder: str = "") -> QLineEdit:
        field = QLineEdit(placeholderText=placeholder)
        field.editingFinished.connect(self._bind(key, field.setText, lambda: field.text().strip()))
        return field

    def lines(self, key: str, height: int = 84) -> QPlainTextEdit:
        """A list, one item to a line."""
        field = _Lines()
        field.setFixedHeight(height)

        def read() -> tuple[str, ...]:
            return tuple(filter(None, map(str.strip, field.toPlainText().splitlines())))

        field.left.connect(self._bind(key, lambda items: field.setPlainText("\n".join(items)), read))
        return field

    def switch(self, key: str, text: str) -> QCheckBox:
        box = QCheckBox(text)
        box.clicked.connect(self._bind(key, box.setChecked, box.isChecked))
        return box

    def number(self, key: str, most: int, suffix: str = "") -> QSpinBox:
        box = QSpinBox(maximum=most, suffix=suffix)
        box.editingFinished.connect(self._bind(key, box.setValue, box.value))
        return box

    def choice(self, key: str, options: Mapping[Any, str]) -> QComboBox:
        box = QComboBox()
        for value, text in options.items():
            box.addItem(text, value)

        def show(value: object) -> None:
            if box.findData(value) < 0:  # set in the file to something that is not offered
                box.addItem(str(value), value)
            box.setCurrentIndex(box.findData(value))

        box.activated.connect(self._bind(key, show, box.currentData))
        return box

    def folder(self, key: str, choose: Callable[[str], object] | None = None, default: str = "") -> QLayout:
        field = QLineEdit(readOnly=True, placeholderText=default)
        field.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._bind(key, field.setText, field.text)

        def browse() -> None:
            if folder := QDir.toNativeSeparators(QFileDialog.getExistingDirectory(self, "", field.text())):
                self.apply(
                    lambda: choose(folder) if choose else self.app.settings_file.set({key: folder}),
                    reload=True,
                )

        return row(field, button(tr("Choose…"), browse))

    def apply(self, work: Callable[[], object], *, reload: bool = False) -> None:
        """Off the GUI thread. A failure is shown at the top of the page."""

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


class _Lines(QPlainTextEdit):
    left = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.left.emit()

    def hideEvent(self, _: QHideEvent) -> None:
        self.left.emit()
