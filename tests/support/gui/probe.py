"""This program is the real tray, or one of its windows, and it answers questions about what it shows.

    python -m tests.support.gui.probe tray|models|feishu|bitable

Each line of input names a method of `Probe`, with its arguments. Windows are found by their titles, and controls
by the names that a screen reader would say.
"""

import json
import os
import sys
import threading
import traceback
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import msgspec
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QAccessible, QCursor, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QMenu,
    QPlainTextEdit,
    QScrollArea,
    QSystemTrayIcon,
    QTextEdit,
    QTreeWidget,
    QWidget,
)

from kbtray import cli
from kbtray.app import App
from kbtray.core.loading import load
from kbtray.core.logs import start_logging
from kbtray.core.paths import Folders
from kbtray.ui.common.background import WorkQueue, on_gui
from kbtray.ui.common.commands import Command, fill_menu, key_names
from kbtray.ui.common.windows import bring_forward
from kbtray.ui.desktop.clipboard.base import Clipboard
from kbtray.ui.library.sidebar import Sidebar
from kbtray.ui.notes.footer import Footer
from kbtray.ui.notes.note_list import NoteList
from kbtray.ui.notes.palette import Palette
from kbtray.ui.reader.text_view import TextView
from kbtray.ui.tray.toast import Toasts

CONTROLS = (QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QListWidget, QPlainTextEdit)
_EVERY_ROW = Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive
PAGES = {
    "models": "kbtray.ui.settings.models_page:ModelsPage",
    "feishu": "kbtray.ui.settings.feishu_page:FeishuPage",
    "bitable": "kbtray.ui.settings.bitable_page:BitablePage",
}


class _PressCounter(QObject):
    count = 0

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self.count += 1
        return False


class Probe:
    """A question about a window or control that is not shown is answered with None."""

    def __init__(self) -> None:
        self.copies: list[str] = []
        self._clicks: list[bool] = []
        self._toasts: Toasts | None = None
        self._icon_presses = _PressCounter()

    def copied(self) -> list[str]:
        """Return the texts that the clipboard's watcher has reported."""
        return self.copies

    def active_window(self) -> str:
        active = QApplication.activeWindow()
        return active.windowTitle() if active and active.windowHandle().isExposed() else ""

    def has_the_focus(self) -> bool:
        """Tell whether Qt thinks that kbtray is the active application. It notices a loss some time late."""
        return QApplication.applicationState() == Qt.ApplicationState.ApplicationActive

    def labels(self, title: str) -> list[str | None]:
        """Return what the window's labels say. One that Qt would read as markup says None."""
        return [
            each.text().replace("\u200b", "") if each.textFormat() == Qt.TextFormat.PlainText else None
            for each in _shown(_window(title), QLabel)
            if each.text()
        ]

    def buttons(self, title: str) -> list[str]:
        return [_name_of(each) for each in _shown(_window(title), QAbstractButton) if each.isEnabled()]

    def squeezed_buttons(self, title: str) -> list[str]:
        buttons = _shown(_window(title), QAbstractButton)
        return [_name_of(each) for each in buttons if each.width() < each.sizeHint().width()]

    def field(self, title: str, name: str) -> dict[str, str] | None:
        found = _control(title, name, QLineEdit)
        return found and {"text": found.text(), "placeholder": found.placeholderText()}

    def choice(self, title: str, name: str) -> dict[str, Any] | None:
        found = _control(title, name, QComboBox)
        return found and {"text": found.currentText(), "count": found.count()}

    def listed(self, title: str) -> list[str] | None:
        """Return the paths of the notes in the window's list."""
        window = _window(title)
        return window and [hit.path for hit in window.findChild(NoteList).listed]

    def rows(self, title: str) -> dict[str, Any] | None:
        """Describe the window's list: its length, the titles of the selected notes, and the loaded rows."""
        if not (window := _window(title)):
            return None
        notes = window.findChild(NoteList)
        selected = [notes.hits[key].title for key in notes.selected_keys if key in notes.hits]
        return {"count": len(notes.keys), "selected": selected, "hits": msgspec.to_builtins(notes.listed)}

    def sidebar(self, title: str) -> dict[str, int | None]:
        """Return the count beside each list that the sidebar shows."""
        rows = _window(title).findChild(Sidebar).rows
        return {row.label: row.leads_to.count for row in rows if row.leads_to}

    def aim_at_row(self, title: str, name: str, row: int | str) -> list[int]:
        """Return the X window of a list and the middle of a row there. The row goes by its number or its label."""
        view = _control(title, name, QAbstractItemView)
        number = view.model().stringList().index(row) if isinstance(row, str) else row
        view.scrollTo(index := view.model().index(number, 0))
        middle = view.viewport().mapTo(view.window(), view.visualRect(index).center())
        return [int(view.window().winId()), middle.x(), middle.y()]

    def page(self, title: str, name: str) -> dict[str, Any] | None:
        """Describe the reader, the preview or the answer."""
        if note := _control(title, name, TextView):
            spans = [span for block in note.document.blocks for span in block.spans]
            assets = [note.assets.get(span.inset) for span in spans if span.inset]
            return {
                "text": note.document.text,
                "images": sum(bool(each and each.image) for each in assets),
                "links": sorted(
                    {span.link.target for span in spans if span.link and span.link.kind == "web"}
                ),
                "scrolled": note.verticalScrollBar().value(),
            }
        answer = _control(title, name, QTextEdit)
        return answer and {"text": answer.toPlainText()}

    def tool_tips(self) -> list[str]:
        return [each.toolTip() for each in QApplication.allWidgets() if each.toolTip()]

    def menu(self) -> dict[str, Any] | None:
        """Describe the innermost open menu: its title, the entries that can be chosen, and the highlighted one."""
        if not isinstance(menu := QApplication.activePopupWidget(), QMenu):
            return next(map(_as_menu, _shown(QApplication.activeWindow(), Palette)), None)
        entries = [each.text() for each in menu.actions() if each.isEnabled() and not each.isSeparator()]
        active = menu.activeAction()
        return {"title": menu.title(), "entries": entries, "active": active.text() if active else None}

    def focus(self, title: str, name: str) -> bool:
        """Give a control the keyboard, if it can be used."""
        if found := _control(title, name, CONTROLS):
            found.setFocus()
        return bool(found and found.hasFocus())

    def place(self, title: str) -> dict[str, Any]:
        """Say which control of a settings page has the keyboard, and how far the page is scrolled."""
        window = _window(title)
        (area,) = _shown(window, QScrollArea)
        return {"focus": _name_of(window.focusWidget()), "scrolled": area.verticalScrollBar().value()}

    def select_row(self, title: str, name: str, row: int) -> bool:
        """Make this row of a list the current one, if there is such a row."""
        found = _control(title, name, QListWidget)
        found.setCurrentRow(row)
        return row < found.count()

    def tree(self, title: str) -> dict[str, str]:
        """Return the rows of the window's tree, each with "ticked", "covered" or ""."""
        window = _window(title)
        rows = window.findChild(QTreeWidget).findItems("", _EVERY_ROW) if window else []
        ticked = {row.text(0) for row in rows if row.checkState(0) == Qt.CheckState.Checked}
        states = {row.text(0): "covered" if row.isDisabled() else "ticked" for row in rows}
        return {text: state if text in ticked else "" for text, state in states.items()}

    def go_to_row(self, title: str, text: str) -> None:
        """Give the keyboard to a row of the window's tree."""
        tree = _window(title).findChild(QTreeWidget)
        tree.setFocus()
        tree.setCurrentItem(tree.findItems(text, _EVERY_ROW)[0])

    def aim_at(self, title: str, name: str) -> list[int] | None:
        """Return the X window of a button and its middle there. `was_clicked` then tells of that button."""
        found = _control(title, name, QAbstractButton)
        if not (found and found.window().windowHandle().isExposed()):
            return None
        self._clicks = clicks = []
        found.clicked.connect(lambda: clicks.append(True))
        middle = found.mapTo(found.window(), found.rect().center()) * found.devicePixelRatioF()
        return [int(found.window().winId()), middle.x(), middle.y()]

    def was_clicked(self) -> bool:
        return bool(self._clicks)

    def presses_on_icon(self) -> int:
        """Count the single clicks that have reached the tray's icon since this was first asked."""
        for each in QApplication.topLevelWidgets():
            if each.inherits("QSystemTrayIconSys"):
                each.installEventFilter(self._icon_presses)
        return self._icon_presses.count

    def faults(self, title: str) -> list[str]:
        """List what would stop someone with only a keyboard, a screen reader or a small screen."""
        window, reached = _window(title), []
        for _ in window.findChildren(QWidget):
            QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Tab)
            if window.focusWidget() in reached:
                break
            reached.append(window.focusWidget())
        controls = [
            each
            for each in _shown(window, CONTROLS)
            if each.isEnabled() and not isinstance(each.parent(), CONTROLS) and not each.property("readOnly")
        ]
        assert controls
        faults = [f"unreachable: {_name_of(each)}" for each in controls if each not in reached]
        faults += [f"unnamed: {each}" for each in controls if not _name_of(each)]
        faults += ["too wide" for area in _shown(window, QScrollArea) if area.horizontalScrollBar().maximum()]
        if window.size().boundedTo(window.screen().availableSize()) != window.size():
            faults.append("off the screen")
        return faults

    def changes_under_the_wheel(self, title: str) -> bool:
        """Turn the mouse wheel over each control, and tell whether any value has changed."""

        def values() -> list[object]:
            return [each.property("currentText") or each.property("value") for each in controls]

        controls = _shown(_window(title), (QComboBox, QAbstractSpinBox))
        before, here, no_keys = values(), QPointF(5, 5), Qt.KeyboardModifier.NoModifier
        turn = (
            QPoint(),
            QPoint(0, -120),
            Qt.MouseButton.NoButton,
            no_keys,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        for each in controls:
            QApplication.sendEvent(each, QWheelEvent(here, here, *turn))
        return values() != before

    def flash(self, title: str, text: str) -> None:
        _window(title).findChild(Footer).flash(text)

    def show_notice(self, heading: str, text: str) -> None:
        self._toasts = Toasts(QSystemTrayIcon())
        self._toasts.show(heading, text)

    def menu_entry_for(self, label: str) -> str:
        fill_menu(menu := QMenu(), [Command(label)])
        return menu.actions()[0].text()


def _as_menu(palette: Palette) -> dict[str, Any]:
    def text(entry: Command) -> str:
        return f"{entry.label}\t{key_names(entry.keys)}" if entry.keys else entry.label

    entries = [text(each) for each in palette.entries if each.run or each.children is not None]
    return {"title": palette.heading, "entries": entries, "active": palette.active and text(palette.active)}


def _window(title: str) -> Any:
    windows = QApplication.topLevelWidgets()
    return next((each for each in windows if each.isVisible() and each.windowTitle() == title), None)


def _shown(window: QWidget | None, kinds: Any) -> list[Any]:
    widgets = window.findChildren(QWidget) if window else []
    return [each for each in widgets if isinstance(each, kinds) and each.isVisible()]


def _control(title: str, name: str, kinds: Any) -> Any:
    usable = [each for each in _shown(_window(title), kinds) if each.isEnabled()]
    return next((each for each in usable if name in (each.objectName(), _name_of(each))), None)


def _name_of(widget: QWidget) -> str:
    if widget.accessibleName() or isinstance(widget, QComboBox):  # On X11, Qt gives its value as its name.
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def _note_copies(probe: Probe) -> None:
    watch = Clipboard.watch

    def watch_and_note(clipboard: Clipboard, on_text: Callable[[str], None]) -> None:
        watch(clipboard, lambda text: (on_text(text), probe.copies.append(text)))

    Clipboard.watch = watch_and_note


def _note_work_queues() -> "weakref.WeakSet[WorkQueue]":
    queues, create = weakref.WeakSet(), WorkQueue.__init__

    def create_and_note(queue: WorkQueue, *arguments: Any, **options: Any) -> None:
        create(queue, *arguments, **options)
        queues.add(queue)

    WorkQueue.__init__ = create_and_note
    return queues


def _after_earlier_input(function: Callable[..., object], *arguments: object) -> object:
    """Call it on the GUI thread, once that has handled every key and click that the X server has sent."""
    result = Future()

    def call() -> None:
        try:
            result.set_result(function(*arguments))
        except Exception as error:
            result.set_exception(error)

    def catch_up() -> None:
        QCursor.pos()  # The server's reply comes after its earlier events.
        QTimer.singleShot(2, call)

    on_gui(catch_up)
    return result.result()


def _answer(probe: Probe, queues: "weakref.WeakSet[WorkQueue]") -> None:
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        try:
            if name == "settle":  # This one waits, so it stays off the GUI thread.
                for queue in _after_earlier_input(list, queues):
                    queue.finish()
                answer = {"value": _after_earlier_input(bool)}
            else:
                answer = {"value": _after_earlier_input(getattr(probe, name), *arguments)}
        except Exception:
            answer = {"crashed": traceback.format_exc()}
        print(json.dumps(answer), flush=True)
    os._exit(0)


def _show_alone(name: str, on_ready: Callable[[], None]) -> None:
    qt, app = QApplication([]), App(Folders.locate())
    start_logging(app.folders.data)
    window = load(PAGES[name])(app)
    window.setWindowTitle(f"kbtray {name}")
    bring_forward(window)
    on_ready()
    qt.exec()


def main() -> None:
    probe, name = Probe(), sys.argv.pop()
    _note_copies(probe)
    answering = threading.Thread(target=_answer, args=[probe, _note_work_queues()], daemon=True)
    if name == "tray":
        answering.start()  # The first question comes only once the icon is up.
        cli.main()
    else:
        _show_alone(name, answering.start)


if __name__ == "__main__":
    main()
