"""This module lists the settings pages, and holds the window that shows them."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from kbtray.app import App
from kbtray.core.i18n import tr
from kbtray.core.loading import load
from kbtray.ui.common.widgets import row
from kbtray.ui.common.windows import bring_forward

# Each page has a name, a title, and a class or function that makes it from the app.
_PAGES: dict[str, tuple[Callable[[], str], str]] = {
    "general": (lambda: tr("General"), "kbtray.ui.settings.general_page:GeneralPage"),
    "capture": (lambda: tr("Capture"), "kbtray.ui.settings.pages:capture_page"),
    "extension": (lambda: tr("Browser extension"), "kbtray.ui.settings.extension_page:ExtensionPage"),
    "notes": (lambda: tr("File names"), "kbtray.ui.settings.names_page:NamesPage"),
    "search": (lambda: tr("Search"), "kbtray.ui.settings.search_page:SearchPage"),
    "feishu": (lambda: tr("Feishu inbox"), "kbtray.ui.settings.feishu_page:FeishuPage"),
    "mirror": (lambda: tr("Feishu documents"), "kbtray.ui.settings.mirror_page:MirrorPage"),
    "bitable": (lambda: tr("Feishu Bitable"), "kbtray.ui.settings.bitable_page:BitablePage"),
    "weread": (lambda: tr("WeRead"), "kbtray.ui.settings.weread_page:WeReadPage"),
    "models": (lambda: tr("Language model"), "kbtray.ui.settings.models_page:ModelsPage"),
    "reviews": (lambda: tr("Reviews"), "kbtray.ui.settings.reviews_page:ReviewsPage"),
    "mcp": (lambda: tr("Assistants (MCP)"), "kbtray.ui.settings.pages:assistants_page"),
}


class SettingsWindow(QWidget):
    """The SettingsWindow lists the pages on its left, and shows the chosen one on its right."""

    def __init__(self, app: App) -> None:
        super().__init__()
        self.setWindowTitle(tr("kbtray settings"))
        self.resize(860, 690)
        self._list = QListWidget()
        self._list.setObjectName("pages")
        self._list.setAccessibleName(tr("Pages"))
        self._list.setFixedWidth(180)
        stack = QStackedWidget()
        for title, maker in _PAGES.values():
            QListWidgetItem(title(), self._list).setSizeHint(QSize(0, 34))
            stack.addWidget(load(maker)(app))
        self._list.currentRowChanged.connect(stack.setCurrentIndex)
        self._list.setCurrentRow(0)
        self.setLayout(row(self._list, stack, spacing=0))
        QShortcut(QKeySequence.StandardKey.Close, self).activated.connect(self.close)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # This is no shortcut, so that a field that is recording a hotkey gets Esc first.
        if event.key() == Qt.Key.Key_Escape:
            self.close()
        else:
            super().keyPressEvent(event)

    def open_page(self, name: str) -> None:
        """Bring the window forward on the page of this name. Any other name leaves the current page showing."""
        if name in _PAGES:
            self._list.setCurrentRow(list(_PAGES).index(name))
        bring_forward(self)
