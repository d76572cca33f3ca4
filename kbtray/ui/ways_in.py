"""Captures that the user asks for: the save hotkey, a drop, an import, and signing in to a site."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog

from kbtray.capture import origins
from kbtray.capture.intake import Accepted, Capture
from kbtray.errors import KbtrayError
from kbtray.i18n import tr
from kbtray.ui.background import in_background
from kbtray.ui.copies import ClipboardSource
from kbtray.ui.desk import Desk
from kbtray.ui.desktop.clipboard.base import Clip, local_files
from kbtray.ui.widgets import Command, bring_forward
from kbtray.vault.edits import annotate


class WaysIn:
    def __init__(self, desk: Desk, copies: ClipboardSource) -> None:
        self._desk = desk
        self._copies = copies
        self._dialog: QInputDialog | None = None

    def commands(self) -> list[Command]:
        return [
            Command(tr("Import bookmarks…"), self._import),
            Command(tr("Sign in to a site…"), lambda: self._ask(tr("The site's address:"), self.sign_in)),
        ]

    def save_clipboard(self) -> None:
        try:
            clip = self._desk.clipboard.read()
        except KbtrayError as error:
            self._desk.complain(error)
            return
        saved = self._save(clip)
        # Saved first: the question can be ignored.
        if self._desk.settings.capture.ask_remark:
            self._ask(tr("Saved. A remark, if you like:"), lambda remark: self._add_remark(saved, remark))

    def save_dropped(self, dropped: QMimeData) -> None:
        links = "\n".join(url.toString() for url in dropped.urls() if not url.isLocalFile())
        self._save(Clip(links or dropped.text(), "" if links else dropped.html(), files=local_files(dropped)))

    def sign_in(self, address: str) -> None:
        def sign_in() -> None:
            from kbtray.capture.browser import sign_in

            sign_in(self._desk.app, address if "://" in address else f"https://{address}")

        in_background(sign_in, None, self._desk.complain)

    def _save(self, clip: Clip) -> list[Accepted]:
        """The list is filled once the clip has been saved."""
        saved: list[Accepted] = []

        def accept() -> list[Accepted]:
            from kbtray.capture.clips import save_clip

            saved.extend(save_clip(self._desk.app, Capture(origins.TRAY), **vars(clip)))
            return saved

        self._copies.save(accept)
        return saved

    def _add_remark(self, saved: list[Accepted], remark: str) -> None:
        vault = self._desk.app.vault

        def add() -> list[Accepted]:
            with vault.locked():
                for note in filter(None, (vault.find(accepted.id) for accepted in saved)):
                    annotate(vault, note.path, remark=remark)
            return []

        self._copies.save(add)  # behind the capture itself

    def _import(self) -> None:
        kinds = tr("Bookmarks and read-later exports") + " (*.html *.htm *.csv *.json *.zip);;* (*)"
        if not (file := QFileDialog.getOpenFileName(None, tr("Import bookmarks…"), filter=kinds)[0]):
            return

        def read() -> str:
            from kbtray.capture.imports import import_file

            summary = import_file(self._desk.app, Path(file), lambda *_: None)
            return tr(
                "{added} links added, {known} already saved. Their pages are fetched in the background.",
                added=summary.added,
                known=summary.known,
            )

        self._desk.toasts.show(tr("Importing…"), Path(file).name)
        in_background(
            read, lambda text: self._desk.toasts.show(tr("Imported"), text, seconds=12), self._desk.complain
        )

    def _ask(self, question: str, on_answer: Callable[[str], object]) -> None:
        dialog = self._dialog = QInputDialog(None, Qt.WindowType.WindowStaysOnTopHint)
        dialog.setWindowTitle("kbtray")
        dialog.setLabelText(question)
        dialog.setOkButtonText(tr("OK"))
        dialog.setCancelButtonText(tr("Cancel"))
        dialog.resize(420, 0)
        dialog.textValueSelected.connect(lambda text: text.strip() and on_answer(text.strip()))
        bring_forward(dialog)
