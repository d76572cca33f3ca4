"""Captures that the user asks for: the save hotkey, a drop, an import, and signing in to a site."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QStandardPaths, QUrl

from kbtray.capture.captures import Capture
from kbtray.capture.imports.formats import file_suffixes
from kbtray.capture.intake import MANY_LINKS, Accepted, save_batch
from kbtray.core.addresses import is_web_address
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.links.link_finding import copied_links
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.commands import Command
from kbtray.ui.common.dialogs import ask_for_text, choose_file
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.desktop.clipboard.base import Clip, local_files
from kbtray.ui.tray.clipboard_source import ClipboardSource, Saved
from kbtray.vault import origins
from kbtray.vault.edits import annotate


class ManualCapture:
    def __init__(self, ui: UiContext, copies: ClipboardSource) -> None:
        self._ui = ui
        self._copies = copies

    def commands(self) -> list[Command]:
        return [
            Command(tr("Import bookmarks…"), self._choose_export),
            Command(tr("Sign in to a site…"), lambda: ask_for_text(tr("The site's address:"), self.sign_in)),
        ]

    def save_clipboard(self) -> None:
        try:
            clip = self._ui.clipboard.read()
        except KbtrayError as error:
            self._ui.complain(error)
            return
        self._save(clip, asks_remark=self._ui.settings.capture.ask_remark)

    def save_dropped(self, dropped: QMimeData) -> None:
        # Encoded, since Qt would otherwise turn %20 into a space, which ends a link.
        addresses = (url.toString(QUrl.ComponentFormattingOption.FullyEncoded) for url in dropped.urls())
        links = "\n".join(filter(is_web_address, addresses))
        self._save(Clip(links or dropped.text(), "" if links else dropped.html(), files=local_files(dropped)))

    def sign_in(self, address: str) -> None:
        def sign_in() -> None:
            with import_lock:
                from kbtray.capture.browser import sign_in

            sign_in(self._ui.app, address)

        in_background(sign_in, on_error=self._ui.complain)

    def _save(self, clip: Clip, *, asks_remark: bool = False) -> None:
        capture = Capture(origins.TRAY)

        def accept() -> Saved:
            with import_lock:
                from kbtray.capture.clips import save_clip

            if not clip.files and len(links := copied_links(clip.text)) > MANY_LINKS:
                return save_batch(self._ui.app, links, capture)
            saved = save_clip(self._ui.app, capture, **vars(clip))
            if asks_remark:  # only now, so the question can be ignored and is never about nothing
                on_gui(ask_for_text, tr("Saved. A remark, if you like:"), partial(self._add_remark, saved))
            return saved

        self._copies.save(accept)

    def _add_remark(self, saved: list[Accepted], remark: str) -> None:
        vault = self._ui.app.vault

        def add() -> list[Accepted]:
            with vault.locked():
                for note in filter(None, (vault.find(accepted.id) for accepted in saved)):
                    annotate(vault, note.path, remark=remark)
            return []

        self._copies.save(add)

    def _choose_export(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in file_suffixes())
        kinds = f"{tr('Bookmarks and read-later exports')} ({patterns});;* (*)"
        downloads = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DownloadLocation)
        start = downloads if Path(downloads).is_dir() else str(Path.home())
        if file := choose_file(tr("Import bookmarks…"), start, kinds):
            self.import_links(file)

    def import_links(self, file: Path) -> None:
        def read() -> str:
            with import_lock:
                from kbtray.capture.imports.importing import import_file

            summary = import_file(self._ui.app, file)
            notice = tr(
                "{added} links added, {known} already saved. Their pages are fetched in the background.",
                added=summary.added,
                known=summary.known,
            )
            lines = [notice]
            if summary.repeated:
                lines.append(
                    tr("Repeated links, each merged into its first entry: {count}.", count=summary.repeated)
                )
            if summary.skipped:
                count = len(summary.skipped)
                lines.append(tr("{count} skipped. “kbtray import --dry-run” names them all.", count=count))
                lines.append(str(summary.skipped[0]))
            return "\n".join(lines)

        self._ui.toasts.show(tr("Importing…"), file.name)
        in_background(
            read, lambda text: self._ui.toasts.show(tr("Imported"), text, seconds=12), self._ui.complain
        )
