"""This module shows the HTML that kbtray makes for the preview and for answers."""

from collections.abc import Mapping
from dataclasses import asdict

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QTextBrowser

from kbtray.ui.common.theme import colours


class HtmlView(QTextBrowser):
    """An HtmlView shows kbtray's own HTML.

    It follows no link by itself, and loads only the images that it is handed.

    `style` is CSS, with the theme's colours in `{braces}`.
    """

    def __init__(self, style: str, margin: int) -> None:
        super().__init__(openLinks=False)
        self._style = style
        self._images: Mapping[str, QImage] = {}
        self.setObjectName("preview")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(margin)
        self.document().setIndentWidth(20)

    def show_html(self, html: str, images: Mapping[str, QImage] | None = None) -> None:
        """Replace the page. `images` holds the pictures by their `src`."""
        self._images = images or {}
        self.clear()  # WORKAROUND: Qt caches images by name, and would show an earlier page's.
        self.document().setDefaultStyleSheet(self._style.format_map(asdict(colours())))
        self.setHtml(html)

    def loadResource(self, _: int, name: QUrl | str) -> QImage:
        return self._images.get(QUrl(name).toString(), QImage())
