"""This module carries out the captures that the user asks for, as opposed to those that kbtray notices."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QStandardPaths, QUrl

from kbtray.capture import browser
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
    """ManualCapture saves the clipboard or a drop, imports bookmarks, and opens the browser to sign in to a site."""

    def __init__(self, ui: UiContext, clipboard_source: ClipboardSource) -> None:
        self._ui = ui
        self._clipboard_source = clipboard_source

    def commands(self) -> list[Command]:
        """Return the entries for the tray's menu."""
        return [
            Command(tr("Import bookmarks or highlights…"), self._choose_export),
            Command(tr("Sign in to a site…"), lambda: ask_for_text(tr("The site's address:"), self.sign_in)),
        ]

    def save_clipboard(self) -> None:
        """Save whatever is on the clipboard, be it links, text, an image or files."""
        try:
            clip = self._ui.clipboard.read()
        except KbtrayError as error:
            self._ui.complain(error)
            return
        self._save(clip, asks_remark=self._ui.settings.capture.ask_remark)

    def save_text(self, text: str) -> None:
        """Save something that the user typed. A link is saved as a link, and anything else as a text note."""
        self._save(Clip(text))

    def save_dropped(self, dropped: QMimeData) -> None:
        """Save what was dropped on the popup."""
        # WORKAROUND: By default Qt turns %20 into a space, which would end the link.
        addresses = (url.toString(QUrl.ComponentFormattingOption.FullyEncoded) for url in dropped.urls())
        links = "\n".join(filter(is_web_address, addresses))
        self._save(Clip(links or dropped.text(), "" if links else dropped.html(), files=local_files(dropped)))

    def sign_in(self, address: str) -> None:
        """Open kbtray's own browser at this address, so that later fetches can use the user's sign-in."""

        in_background(partial(browser.sign_in, self._ui.app, address), on_error=self._ui.complain)

    def _save(self, clip: Clip, *, asks_remark: bool = False) -> None:
        capture = Capture(origins.TRAY)

        def accept() -> Saved:
            with import_lock:  # It brings in requests and chardet.
                from kbtray.capture.clips import save_clip  # noqa: PLC0415

            if not clip.files and len(links := copied_links(clip.text)) > MANY_LINKS:
                return save_batch(self._ui.app, links, capture)
            saved = save_clip(self._ui.app, capture, **vars(clip))
            if asks_remark:  # Asking after the save means that the user may ignore the question.
                on_gui(ask_for_text, tr("Saved. A remark, if you like:"), partial(self._add_remark, saved))
            return saved

        self._clipboard_source.save(accept)

    def _add_remark(self, saved: list[Accepted], remark: str) -> None:
        """Add a remark to notes that were just saved.

        It queues like a capture, so that a full disk does not lose it.
        """
        vault = self._ui.app.vault

        def add() -> list[Accepted]:
            with vault.locked():
                for note in filter(None, (accepted.note_now(vault) for accepted in saved)):
                    annotate(vault, note.path, remark=remark)
            return []

        self._clipboard_source.save(add)

    def _choose_export(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in file_suffixes())
        kinds = f"{tr('Bookmarks, read-later exports and highlights')} ({patterns});;* (*)"
        downloads = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DownloadLocation)
        start = downloads if Path(downloads).is_dir() else str(Path.home())
        if file := choose_file(tr("Import bookmarks or highlights…"), start, kinds):
            self.import_links(file)

    def import_links(self, file: Path) -> None:
        """Import a file of bookmarks or highlights in the background, and then show what came of it."""

        def read() -> str:
            with import_lock:  # It brings in dateutil.
                from kbtray.capture.imports.importing import import_file  # noqa: PLC0415

            summary = import_file(self._ui.app, file)
            export = summary.export
            added = tr(
                "{added} links added, {known} already saved. Their pages are fetched in the background.",
                added=summary.added,
                known=summary.known,
            )
            lines = [added, *summary.lines] if export.links else summary.lines
            if count := export.repeated:
                lines.append(tr("Repeated links, each merged into its first entry: {count}.", count=count))
            if count := len(export.skipped):
                lines.append(tr("{count} skipped. “kbtray import --dry-run” names them all.", count=count))
                lines.append(str(export.skipped[0]))
            return "\n".join(lines)

        show = self._ui.toasts.show
        show(tr("Importing…"), file.name)
        in_background(read, lambda text: show(tr("Imported"), text, seconds=12), self._ui.complain)
