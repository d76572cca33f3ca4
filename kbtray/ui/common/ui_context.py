"""What every window can do: work in the background, say how it went, and act on a note."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from kbtray.app import App
from kbtray.capture import discarding
from kbtray.capture.captures import Capture
from kbtray.capture.ignored_hosts import is_ignored_by_user
from kbtray.capture.intake import Batch, save_link
from kbtray.core.addresses import site_of
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.recall import history
from kbtray.ui.common.background import WorkQueue, ignore, on_gui
from kbtray.ui.common.commands import Command
from kbtray.ui.desktop import opening
from kbtray.ui.desktop.clipboard import open_clipboard
from kbtray.ui.tray.toast import Toasts
from kbtray.vault import origins
from kbtray.vault.path_encoding import Root

T = TypeVar("T")
_LISTED_TITLES = 3


class UiContext(QObject):
    changed = Signal()  # something that the menu or the icon shows

    def __init__(self, app: App, toasts: Toasts) -> None:
        super().__init__()
        self.app = app
        self.settings = app.settings  # the GUI thread's copy
        self.toasts = toasts
        self.clipboard = open_clipboard()
        self.work = WorkQueue("interface")
        self.troubles: dict[str, str] = {}  # what is wrong on this desktop, by subject

    def do(self, work: Callable[[], T], then: Callable[[T], object] = ignore) -> None:
        self.work.submit(work, then, self.complain)

    def complain(self, error: KbtrayError) -> None:
        self.toasts.show(tr("That did not work"), str(error), seconds=12)

    def set_trouble(self, subject: str, cause: str) -> None:
        """Said once, and then listed among the problems until the cause is empty."""
        if cause != self.troubles.get(subject, ""):
            self.troubles[subject] = cause
            self.changed.emit()
            if cause:
                self.toasts.show(tr("kbtray needs your attention"), cause, seconds=15)

    def change_setting(self, key: str, value: object) -> None:
        self.do(lambda: self.app.settings_file.set({key: value}))

    def file_of(self, path: str) -> Path:
        return Root(self.settings.vault) / path

    def open_note(self, path: str) -> None:
        file, editor = self.file_of(path), self.settings.editor
        self.do(
            lambda: opening.open_note(file, editor, self._complain_later), lambda _: self.record_opened(path)
        )

    def record_opened(self, path: str) -> None:
        self.work.submit(lambda: history.record_opened(self.app, path))

    def open_link(self, url: str) -> None:
        self.do(lambda: opening.open_link(url, self._complain_later))

    def open_vault(self) -> None:
        self.do(lambda: opening.open_folder(Path(self.settings.vault), self._complain_later))

    def undo_captures(self, note_ids: Iterable[str]) -> None:
        self.do(lambda: discarding.undo_captures(self.app, note_ids), self._say_discarded)

    def undo_batch(self, batch: Batch) -> None:
        self.do(lambda: discarding.undo_batch(self.app, batch), self._say_discarded)

    def capture_anyway(self, url: str) -> None:
        """Fetch a link that has its note already, as one that the user added on purpose."""
        self.do(lambda: save_link(self.app, Capture(origins.TRAY, url)))

    def never_for_site(self, url: str, note_ids: Iterable[str] = ()) -> None:
        def ignore_site() -> None:
            # A built-in entry of the same name spares the site's articles, so it is not enough.
            if not is_ignored_by_user(url, hosts := self.app.settings.capture.ignored_hosts):
                self.app.settings_file.set({"capture.ignored_hosts": [*hosts, site_of(url)]})

        self.do(ignore_site)
        self.undo_captures(note_ids)

    def trust_host(self, host: str) -> None:
        def trust() -> None:
            if host not in (hosts := self.app.settings.capture.trusted_hosts):
                self.app.settings_file.set({"capture.trusted_hosts": [*hosts, host]})

        self.do(trust)

    def retry(self, keys: Iterable[str]) -> None:
        self.do(lambda: self.app.ledger.retry(self.app.ledger.about(list(keys))))

    def _say_discarded(self, discarded: discarding.Discarded) -> None:
        if titles := discarded.titles:
            heading = (
                tr("Moved {count} notes to the trash.", count=len(titles))
                if len(titles) > 1
                else tr("Moved to the trash.")
            )
            put_back = Command(
                tr("Put back"), lambda: self.do(lambda: discarding.put_back(self.app, discarded))
            )
            self.toasts.show(heading, "\n".join(titles[:_LISTED_TITLES]), [put_back], seconds=10)

    def _complain_later(self, error: KbtrayError) -> None:
        on_gui(self.complain, error)
