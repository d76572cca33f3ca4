"""This module holds the window that a new user sees on the first run."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLabel, QWidget

from kbtray.core.i18n import tr
from kbtray.ui.common.dialogs import choose_folder
from kbtray.ui.common.theme import icon
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import Label, button, column, row

_WIDTH = 520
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
        page = column(row(logo, title), spacing=6, margins=(32, 28, 32, 24))
        self.setLayout(page)
        self._vault = Label(ui.settings.vault)
        capturing = tr(
            "kbtray watches the clipboard and saves each page as a Markdown note. Other text is not stored. A link "
            "that looks like a sign-in or one-time link is held back, but no rule knows them all: pause the "
            "clipboard in the tray menu when it matters."
        )
        searching = tr("It searches all your notes, in Chinese and English, from any application.")
        for heading, text in (
            (tr("Copy a link, and it is saved"), Label(capturing)),
            (tr("Press {keys} to find it", keys=ui.settings.hotkey or "…"), Label(searching)),
            (tr("Your notes are plain files, here"), self._vault),
        ):
            page.addSpacing(12)
            page.addWidget(Label(heading, "heading"))
            page.addWidget(text)
        page.addSpacing(4)
        for vault in obsidian_vaults[:_MOST_VAULTS]:
            offer = tr("Use my Obsidian vault “{name}”", name=vault.name)
            page.addLayout(row(button(offer, partial(self._choose, vault)), None))
        page.addSpacing(16)
        done = button(tr("Got it"), self.close, "primary")
        page.addLayout(row(button(tr("Choose another folder…"), self._browse), None, done))
        done.setAutoDefault(True)
        done.setFocus()
        QShortcut(QKeySequence("Esc"), self).activated.connect(self.close)
        self.ensurePolished()
        self.resize(_WIDTH, self.heightForWidth(_WIDTH))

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
