"""These fixtures show a real reader on Qt's off-screen platform, inside the test's process."""

import sys

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from kbtray.index.search.results import Hit
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.desktop.clipboard import Clipboard
from kbtray.ui.reader.reader import Reader
from kbtray.ui.tray.toast import Toasts
from tests.support.instance import wait_for

SIGNALS = (
    "whole_page_chosen",
    "note_chosen",
    "tag_chosen",
    "suggestion_accepted",
    "reached_end",
    "edited",
    "message",
)


class Desk:
    """A Desk uses one reader with keys and clicks, and keeps what its signals have said."""

    def __init__(self, kb, ui, is_preview):
        self.kb, self.ui = kb, ui
        self.reader = Reader(ui, is_preview=is_preview)
        self.view = self.reader.view
        self.heard = {name: [] for name in SIGNALS}
        for name, said in self.heard.items():
            getattr(self.reader, name).connect(lambda *arguments, said=said: said.append(arguments))
        self.reader.resize(700, 500)
        self.reader.show()
        self.reader.activateWindow()
        self.reader.setFocus()

    def wait(self, condition):
        return wait_for(lambda: QApplication.processEvents() or condition(), interval=0.003)

    def settle(self):
        self.ui.work.finish()
        QApplication.processEvents()

    def show(self, text=None, path="note.md", *, words=(), until="", **facts):
        """Show a note, after writing it if its text is given, and wait until the page holds `until`."""
        if text is not None:
            self.kb.write(path, text)
        note = self.kb.app.vault.read(path)
        self.reader.show_hit(hit := Hit(path, note.title, note.kind, "", note.source, 0, **facts), words)
        self.wait(lambda: (shown := self.reader.shown) and (shown.hit, shown.note.text) == (hit, note.text))
        self.wait(lambda: until in self.view.document.text)

    def text_on_screen(self):
        return "\n".join(self.view.document.blocks[index].text for index, _, _ in self.view.on_screen())

    def first_line(self):
        return self.view.document.text[slice(*self.view.line_around(self.view.first_line()[0]))]

    def press(self, *keys):
        for each in keys:
            combination = QKeySequence(each)[0]
            QTest.keyClick(self.reader.focusWidget(), combination.key(), combination.keyboardModifiers())

    def type(self, text):
        QTest.keyClicks(self.reader.focusWidget(), text)

    def point_at(self, text, offset=0):
        position = self.view.document.text.index(text) + offset
        return self.view.caret_rect(position).center().toPoint() + QPoint(1, 0)

    def click(self, text):
        QTest.mouseClick(self.view.viewport(), Qt.MouseButton.LeftButton, pos=self.point_at(text))

    def drag(self, first, last):
        """Select from the start of one text to the end of another."""
        viewport, end = self.view.viewport(), self.point_at(last, len(last))
        QTest.mousePress(viewport, Qt.MouseButton.LeftButton, pos=self.point_at(first))
        QTest.mouseMove(viewport, end)
        QTest.mouseRelease(viewport, Qt.MouseButton.LeftButton, pos=end)

    def await_file(self, text, path="note.md"):
        """Wait until the note's file holds exactly this, and the reader shows it."""
        self.wait(lambda: self.reader.shown.note.text == text)
        assert (self.kb.vault / path).read_bytes() == text.encode()

    def close(self):
        if self.reader:
            self.reader.close()
            self.reader.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.reader = self.view = None
            self.settle()


@pytest.fixture
def new_desk(qt, kb, monkeypatch):
    faults, desks = [], []
    # Qt reports the exceptions of its slots to this hook.
    monkeypatch.setattr(sys, "excepthook", lambda *fault: faults.append(fault[1]))
    ui = UiContext(kb.app, Toasts(QSystemTrayIcon()))
    ui.clipboard = Clipboard()  # This is Qt's own, which needs no desktop.

    def new_desk(*, is_preview=False):
        desks.append(Desk(kb, ui, is_preview))
        return desks[-1]

    yield new_desk
    for desk in desks:
        desk.close()
    ui.work.close()
    if faults:
        raise faults[0]


@pytest.fixture
def desk(new_desk):
    return new_desk()
