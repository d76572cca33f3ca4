"""This module holds the Form, from which every settings page is built."""

import functools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QCheckBox,
    QGridLayout,
    QLayout,
    QLineEdit,
    QWidget,
)

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.ui.common.background import WorkQueue, on_gui, timer
from kbtray.ui.common.commands import Action
from kbtray.ui.common.dialogs import choose_folder
from kbtray.ui.common.widgets import Label, button, column, panel, row
from kbtray.ui.settings.controls import Choice, Lines, Number, ScrollingPage

_CAPTION_WIDTH = 140
_ROW_HEIGHT = 30
_saving_queue = functools.cache(lambda: WorkQueue("settings"))  # One for all pages keeps changes in order.


class Form(QWidget):
    """A Form is a settings page: a title above rows of controls, each of which loads and saves one setting.

    `text`, `lines`, `switch`, `number`, `choice` and `folder` each make a control, and `add` puts it on the page.
    A control's `key` is the dotted name of its setting, as `kbtray config` takes it:

        def capture_page(app: App) -> Form:
            form = Form(app, tr("Capture"))
            form.add(tr("Images"), form.switch("capture.save_images", tr("Keep a copy of each page's images")))
            form.add(tr("Ignored sites"), form.lines("capture.ignored_hosts"), hint=tr("One to a line."))
            return form

    There is no Save button. A change is saved as it is made, and a value that the settings refuse is explained at
    the foot of the page. `add` also takes any other widget, such as a `button` that calls `apply`. A page with state
    of its own is a subclass. To show a page, name it in `kbtray.ui.settings.window._PAGES`.
    """

    def __init__(self, app: App, title: str) -> None:
        super().__init__()
        self.app = app
        self._last_name = ""
        self._loaders: list[Action] = []
        self._polls: dict[QTimer, Action] = {}
        self._error = Label(role="banner")  # It does not scroll with the page, so it is always seen.
        self._error.hide()
        self._rows = _new_rows()
        page = column(Label(title, "title"), self._rows, None, spacing=14, margins=(28, 22, 28, 22))
        area = self._area = ScrollingPage(page)
        self.setLayout(column(area, self._error, grow=[area]))

    def showEvent(self, _: QShowEvent) -> None:
        self.reload()
        for repeat, refresh in self._polls.items():
            refresh()
            repeat.start()

    def hideEvent(self, _: QHideEvent) -> None:
        for repeat in self._polls:
            repeat.stop()

    def poll(self, milliseconds: int, refresh: Action) -> None:
        """Call `refresh` on the GUI thread when the page appears, and at this interval for as long as it is shown."""
        self._polls[timer(self, milliseconds, refresh, repeats=True)] = refresh

    def reload(self) -> None:
        """Show the settings' current values. This runs each time that the page appears.

        A subclass extends it to show what is not a setting.
        """
        for load in self._loaders:
            load()

    def add(self, name: str, *controls: QWidget | QLayout, hint: str = "") -> None:
        """Add a row: the caption `name` on the left, and on the right the controls, one below another, and the hint.

        Wrap controls in `row` to put them side by side. An empty `name` continues the row above. A screen reader is
        given the name and the hint for each control.
        """
        cell = column(*controls, spacing=4)
        if hint:
            cell.addWidget(Label(hint, "hint"))
        caption = Label(name, wraps=False)
        caption.setFixedHeight(_ROW_HEIGHT)
        if isinstance(controls[0], Label):  # Its first line should be level with the caption.
            margin = (_ROW_HEIGHT - caption.fontMetrics().height()) // 2
            controls[0].setContentsMargins(0, margin, 0, margin)
        place = self._rows.rowCount()
        self._rows.addWidget(caption, place, 0, Qt.AlignmentFlag.AlignTop)
        self._rows.addLayout(cell, place, 1)
        self._last_name = name or self._last_name
        for widget in _widgets_in(cell):
            if isinstance(widget, QAbstractButton):  # A screen reader takes a button's text for its name.
                widget.setAccessibleDescription(f"{self._last_name} {hint}".strip())
            elif not isinstance(widget, Label):
                widget.setAccessibleName(self._last_name)
                widget.setAccessibleDescription(hint)

    def add_heading(self, text: str) -> None:
        """Begin a new section of the page."""
        self._rows.addWidget(Label(text, "heading"), self._rows.rowCount(), 0, 1, 2)

    def begin_fold(self, text: str) -> None:
        """Add a button with this text. The rest of the page's rows are hidden until it is pressed."""
        outer, self._rows = self._rows, _new_rows()
        folded = panel(self._rows)

        def show(is_open: bool) -> None:
            folded.setVisible(is_open)
            opener.setText(f"{'▾' if is_open else '▸'} {text}")

        opener = button("", lambda: show(folded.isHidden()), "link")
        opener.setAccessibleName(text)
        outer.addLayout(column(row(opener, None), folded, spacing=12), outer.rowCount(), 0, 1, 2)
        show(False)

    def add_privacy_switches(self, name: str, table: str, hint: str = "") -> None:
        """Add the switches for `send_private` and `send_own_files` of a table of settings, such as "llm"."""
        self.add(name, self.switch(f"{table}.send_private", tr("Private notes")))
        own_files = self.switch(f"{table}.send_own_files", tr("My own files, which kbtray did not write"))
        self.add("", own_files, hint=hint)

    def text(self, key: str, placeholder: str = "") -> QLineEdit:
        """Return a one-line field for a string. It is saved, stripped, on Enter or when the user leaves the field."""
        field = QLineEdit(placeholderText=placeholder)
        field.editingFinished.connect(self.bind(key, field.setText, lambda: field.text().strip()))
        return field

    def lines(self, key: str, height: int = 84) -> Lines:
        """Return a field for a list of strings, one to a line.

        It is saved without blank lines when the user leaves it.
        """
        field = Lines()
        field.setFixedHeight(height)

        def read() -> tuple[str, ...]:
            return tuple(filter(None, map(str.strip, field.toPlainText().splitlines())))

        field.left.connect(self.bind(key, lambda items: field.setPlainText("\n".join(items)), read))
        return field

    def switch(self, key: str, text: str) -> QCheckBox:
        """Return a tick box for a boolean, with `text` beside it. It is saved at each click."""
        box = QCheckBox(text)
        box.clicked.connect(self.bind(key, box.setChecked, box.isChecked))
        return box

    def number(self, key: str, most: int, suffix: str = "", *, least: int = 0) -> Number:
        """Return a field for a whole number from `least` to `most`. `suffix` is its unit, such as " days"."""
        box = Number(least, most, suffix)
        box.editingFinished.connect(self.bind(key, box.setValue, box.value))
        return box

    def choice(self, key: str, options: Mapping[Any, str]) -> Choice:
        """Return a drop-down list. `options` maps each value of the setting to the text that is shown for it."""
        box = Choice(options)
        box.activated.connect(self.bind(key, box.select, box.currentData))
        return box

    def folder(self, key: str, choose: Callable[[Path], object] | None = None, default: str = "") -> QLayout:
        """Return a field that shows a folder, beside a button that chooses another.

        `default` is shown while the setting is empty. If choosing takes more than saving the setting, give `choose`,
        which is then called instead, off the GUI thread.
        """
        field = QLineEdit(readOnly=True, placeholderText=default)
        field.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.bind(key, field.setText, field.text)
        save = choose or (lambda folder: self.app.settings_file.set({key: str(folder)}))

        def browse() -> None:
            if folder := choose_folder(self, field.text()):
                self.apply(lambda: save(folder), reload=True)

        return row(field, button(tr("Choose…"), browse))

    def apply(self, work: Action, *, reload: bool = False) -> None:
        """Run `work` off the GUI thread, after the changes that were made before it. Use this for a button's action.

        A KbtrayError is shown at the foot of the page. With `reload`, the page is reloaded after a success. Later
        changes wait for `work`, so give anything slow to `in_background` instead.
        """

        def done(_: object) -> None:
            self.hide_error()
            if reload:
                self.reload()

        _saving_queue().submit(work, done, self.show_error)

    def hide_error(self) -> None:
        self._error.hide()

    def go_to(self, control: QWidget) -> None:
        """Give the keyboard to a control that the user must correct, and scroll no further than it takes to see it."""
        control.setFocus()
        if isinstance(control, QLineEdit):
            control.selectAll()
        self._area.ensureWidgetVisible(control, 0, 0)

    def show_error(self, error: KbtrayError) -> None:
        """Show an error at the foot of the page, until `apply` next succeeds or `hide_error` is called."""
        self._error.setText(str(error))
        self._error.show()

    def show_error_later(self, error: KbtrayError) -> None:
        """Show an error at the foot of the page. Unlike `show_error`, this may be called from any thread."""
        on_gui(self.show_error, error)

    def bind(self, key: str, show: Callable[[Any], object], read: Callable[[], Any]) -> Callable[..., None]:
        """Tie any control to a setting, and return the function that saves it.

        `show` puts a value into the control, and `read` takes it out.
        """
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


def _new_rows() -> QGridLayout:
    rows = QGridLayout()  # WORKAROUND: QFormLayout clips text that wraps.
    rows.setContentsMargins(0, 0, 0, 0)
    rows.setSpacing(12)
    rows.setColumnMinimumWidth(0, _CAPTION_WIDTH)
    rows.setColumnStretch(1, 1)
    return rows


def _widgets_in(layout: QLayout) -> Iterator[QWidget]:
    """Yield the widgets of a layout and of the layouts within it."""
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if widget := item.widget():
            yield widget
        elif inner := item.layout():
            yield from _widgets_in(inner)
