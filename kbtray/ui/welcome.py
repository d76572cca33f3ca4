"""This module holds the window that a new user sees on the first run."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLabel, QWidget

from kbtray.core.i18n import tr
from kbtray.core.key_combinations import parse_keys
from kbtray.core.loading import load
from kbtray.settings import Settings
from kbtray.ui.common.dialogs import choose_folder
from kbtray.ui.common.theme import icon
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import Label, button, column, row
from kbtray.ui.settings.controls import ScrollingPage
from kbtray.ui.settings.model_installer import ModelInstaller

_WIDTH = 600
_SLACK = 16  # pixels, for a scroll bar beside the text and a progress bar below it
_MOST_VAULTS = 3


class Welcome(QWidget):
    """The Welcome window explains kbtray and offers another vault. Capture is already on, so it can be ignored."""

    def __init__(self, ui: UiContext, obsidian_vaults: list[Path]) -> None:
        super().__init__()
        self._ui = ui
        self.setWindowTitle(tr("Welcome to kbtray"))
        logo = QLabel()
        logo.setPixmap(icon("kbtray").pixmap(44))
        logo.setFixedWidth(48)
        title = Label(tr("Save first, organise later"), "title")
        page = column(row(logo, title), spacing=4, margins=(32, 24, 32, 8))
        self._vault = Label(ui.settings.vault)
        sections = [(heading, Label(text)) for heading, text in _introduction(ui.settings)]
        for heading, text in (*sections, (tr("Your notes are plain files, here"), self._vault)):
            page.addSpacing(10)
            page.addWidget(Label(heading, "heading"))
            page.addWidget(text)
        page.addSpacing(4)
        for vault in obsidian_vaults[:_MOST_VAULTS]:
            offer = tr("Use my Obsidian vault “{name}”", name=vault.name)
            page.addLayout(row(button(offer, partial(self._choose, vault)), None))
        page.addLayout(row(button(tr("Choose another folder…"), self._browse), None))
        page.addSpacing(10)
        page.addWidget(Label(tr("Find it even if you forget the words"), "heading"))
        page.addWidget(ModelInstaller(ui.app))
        self._feishu = column(spacing=4)
        page.addLayout(self._feishu)
        page.addStretch()
        done = button(tr("Got it"), self.close, "primary")
        # This is in the foot, because the end of the page may be out of sight.
        self._feishu_button = button(tr("Save from my phone, through Feishu…"), self._connect_feishu)
        foot = row(self._feishu_button, None, done, margins=(32, 8, 32, 20))
        area = ScrollingPage(page)
        self.setLayout(column(area, foot, grow=[area]))
        done.setAutoDefault(True)
        done.setFocus()
        QShortcut(QKeySequence("Esc"), self).activated.connect(self.close)
        self.ensurePolished()
        self.resize(_WIDTH, page.heightForWidth(_WIDTH - _SLACK) + foot.sizeHint().height() + _SLACK)

    def _connect_feishu(self) -> None:
        """Add the scan to the end of the page, and show its code."""
        connecting = load("kbtray.ui.feishu.connecting:ConnectPanel")(self._ui.app)
        self._feishu.addSpacing(10)
        self._feishu.addWidget(Label(tr("Save from your phone, through Feishu or Lark"), "heading"))
        self._feishu.addWidget(connecting)
        self._feishu_button.hide()
        connecting.scan.start()

    def _browse(self) -> None:
        if folder := choose_folder(self):
            self._choose(folder)

    def _choose(self, vault: Path) -> None:
        """Switch to this vault, and show the folder in it where new notes will go."""
        app = self._ui.app

        def choose() -> Path:
            app.choose_vault(vault)
            return vault / app.vault.layout.place("")

        self._ui.do(choose, lambda place: self._vault.setText(str(place)))


def _introduction(settings: Settings) -> Iterator[tuple[str, str]]:
    """Yield a heading and a text for each thing that a new user must know."""
    yield (
        tr("Copy a link, and it is saved"),
        tr(
            "Each page becomes a Markdown note. Other text is not stored. Links that look like sign-in or one-time "
            "links are held back, but no rule knows them all. In the tray menu, you can pause the clipboard or have "
            "kbtray ask first."
        )
        + "\n"
        + tr("For pages that need you to sign in, set up the browser extension in the settings."),
    )
    if settings.save_hotkey:
        yield (
            tr("Press {keys} to save anything else", keys=parse_keys(settings.save_hotkey).label),
            tr("It saves what you have copied: a passage, a screenshot, a file, or a link with your remark."),
        )
    if settings.hotkey:
        yield (
            tr("Press {keys} to find it", keys=parse_keys(settings.hotkey).label),
            tr("It searches all your notes, in Chinese and English, from any application."),
        )
    yield (
        tr("Read it in the library"),
        tr("Open the library from the tray menu to browse, read, highlight and tag your notes."),
    )
