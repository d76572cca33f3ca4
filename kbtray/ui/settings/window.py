"""The window that holds the pages."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from kbtray.app import App
from kbtray.core.i18n import tr
from kbtray.ui.common.widgets import row
from kbtray.ui.common.windows import bring_forward
from kbtray.ui.settings import pages
from kbtray.ui.settings.bitable_page import BitablePage
from kbtray.ui.settings.feishu_page import FeishuPage
from kbtray.ui.settings.mirror_page import MirrorPage
from kbtray.ui.settings.models_page import ModelsPage
from kbtray.ui.settings.reviews_page import ReviewsPage
from kbtray.ui.settings.search_page import SearchPage


class SettingsWindow(QWidget):
    def __init__(self, app: App) -> None:
        super().__init__()
        self.setWindowTitle(tr("kbtray settings"))
        self.resize(860, 690)
        makers: dict[str, tuple[str, Callable[[App], QWidget]]] = {
            "general": (tr("General"), pages.general_page),
            "capture": (tr("Capture"), pages.capture_page),
            "search": (tr("Search"), SearchPage),
            "feishu": (tr("Feishu inbox"), FeishuPage),
            "mirror": (tr("Feishu documents"), MirrorPage),
            "bitable": (tr("Feishu Bitable"), BitablePage),
            "models": (tr("Language model"), ModelsPage),
            "reviews": (tr("Reviews"), ReviewsPage),
        }
        self._names = list(makers)
        self._list = QListWidget()
        self._list.setObjectName("pages")
        self._list.setAccessibleName(tr("Pages"))
        self._list.setFixedWidth(180)
        stack = QStackedWidget()
        for title, make in makers.values():
            QListWidgetItem(title, self._list).setSizeHint(QSize(0, 34))
            stack.addWidget(make(app))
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
