"""The window that holds the pages."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QScrollArea, QStackedWidget, QWidget

from kbtray.app import App
from kbtray.i18n import tr
from kbtray.ui.settings import pages
from kbtray.ui.widgets import bring_forward, row


class SettingsWindow(QWidget):
    def __init__(self, app: App) -> None:
        super().__init__()
        self.setWindowTitle(tr("kbtray settings"))
        self.resize(820, 660)
        makers: dict[str, tuple[str, Callable[[App], QWidget]]] = {
            "general": (tr("General"), pages.general_page),
            "capture": (tr("Capture"), pages.capture_page),
            "search": (tr("Search"), pages.search_page),
        }
        self._names = list(makers)
        self._list = QListWidget()
        self._list.setObjectName("pages")
        self._list.setFixedWidth(160)
        stack = QStackedWidget()
        for title, make in makers.values():
            self._list.addItem(title)
            area = QScrollArea(widgetResizable=True)
            area.setWidget(make(app))
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            stack.addWidget(area)
        self._list.currentRowChanged.connect(stack.setCurrentIndex)
        self._list.setCurrentRow(0)
        self.setLayout(layout := row(self._list, stack, spacing=0))
        layout.setContentsMargins(0, 0, 0, 0)
        for keys in (QKeySequence("Esc"), QKeySequence(QKeySequence.StandardKey.Close)):
            QShortcut(keys, self).activated.connect(self.close)

    def open_page(self, name: str) -> None:
        if name in self._names:
            self._list.setCurrentRow(self._names.index(name))
        bring_forward(self)
