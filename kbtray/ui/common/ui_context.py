"""This module gives every window the same ways to work in the background, report errors and act on notes."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar
from weakref import WeakSet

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
from kbtray.ui.common.background import WorkQueue, ignore, in_background, on_gui
from kbtray.ui.common.commands import Command
from kbtray.ui.desktop import opening
from kbtray.ui.desktop.clipboard import open_clipboard
from kbtray.ui.tray.toast import Toasts
from kbtray.vault import origins
from kbtray.vault.path_encoding import Root

T = TypeVar("T")
_LISTED_TITLES = 3


class UiContext(QObject):
    """The UiContext is what the tray and its windows share. Its actions return at once and run in order on `work`."""

    changed = Signal()  # Something that the tray's menu or icon shows has changed.

    def __init__(self, app: App, toasts: Toasts) -> None:
        super().__init__()
        self.app = app
        self.settings = app.settings  # The GUI thread reads this copy, so that it never waits for the disk.
        self.toasts = toasts
        self.clipboard = open_clipboard()
        self.work = WorkQueue("interface")
        self.queues_to_finish = WeakSet([self.work])  # These hold what the user has asked for.
        self.problems: dict[str, str] = {}  # what is wrong on this desktop, by subject

    def do(self, work: Callable[[], T], then: Callable[[T], object] = ignore) -> None:
        """Queue `work`, and give its result to `then` on the GUI thread. A failure is shown in a notification."""
        self.work.submit(work, then, self.complain)

    def complain(self, error: KbtrayError) -> None:
        """Show an error in a notification."""
        self.toasts.show(tr("That did not work"), str(error), seconds=12)

    def complain_later(self, error: KbtrayError) -> None:
        """Show an error in a notification. Unlike `complain`, this may be called from any thread."""
        on_gui(self.complain, error)

    def set_problem(self, subject: str, cause: str) -> None:
        """Record what is wrong with a part of the desktop, such as "clipboard". An empty `cause` clears it.

        A new cause is announced once, and then stays among the problems in the tray's menu.
        """
        if cause != self.problems.get(subject, ""):
            self.problems[subject] = cause
            self.changed.emit()
            if cause:
                self.toasts.show(tr("kbtray needs your attention"), cause, seconds=15)

    def change_setting(self, key: str, value: object) -> None:
        self.do(lambda: self.app.settings_file.set({key: value}))

    def wake_search(self) -> None:
        """Load the dictionary and the model in the background, because the user may be about to type a query."""

        def wake() -> None:
            self.app.indexer.searcher.wake_model()
            self.app.indexer.searcher.warm_up()

        in_background(wake)

    def file_of(self, path: str) -> Path:
        """Return the file of a note, given its path within the vault."""
        return Root(self.settings.vault) / path

    def open_note(self, path: str) -> None:
        """Open a note in the user's editor, and record that it was opened."""
        launch = partial(opening.open_note, self.file_of(path), self.settings.editor, self.complain_later)
        self.do(launch, lambda _: self.record_opened(path))

    def record_opened(self, path: str) -> None:
        self.work.submit(lambda: history.record_opened(self.app, path))

    def open_link(self, url: str) -> None:
        self.do(lambda: opening.open_link(url, self.complain_later))

    def open_vault(self) -> None:
        self.do(lambda: opening.open_folder(Path(self.settings.vault), self.complain_later))

    def undo_captures(self, note_ids: Iterable[str]) -> None:
        """Move notes that were just captured to the trash, and offer to put them back."""
        self.do(lambda: discarding.undo_captures(self.app, note_ids), self._announce_discarded)

    def undo_batch(self, batch: Batch) -> None:
        """Undo the capture of many links at once, and offer to put their notes back."""
        self.do(lambda: discarding.undo_batch(self.app, batch), self._announce_discarded)

    def capture_anyway(self, url: str) -> None:
        """Fetch a link that has its note already, as one that the user added on purpose."""
        self.do(lambda: save_link(self.app, Capture(origins.TRAY, url)))

    def never_for_site(self, url: str, note_ids: Iterable[str] = ()) -> None:
        """Add the link's site to the ignored ones, and undo the capture of these notes."""

        def ignore_site() -> None:
            # Only the user's own entries count, since a built-in one still lets the site's articles through.
            if not is_ignored_by_user(url, hosts := self.app.settings.capture.ignored_hosts):
                self.app.settings_file.set({"capture.ignored_hosts": [*hosts, site_of(url)]})

        self.do(ignore_site)
        self.undo_captures(note_ids)

    def trust_host(self, host: str) -> None:
        """Allow kbtray to fetch from a host on a private network."""

        def trust() -> None:
            if host not in (hosts := self.app.settings.capture.trusted_hosts):
                self.app.settings_file.set({"capture.trusted_hosts": [*hosts, host]})

        self.do(trust)

    def retry(self, keys: Iterable[str]) -> None:
        """Run the jobs that have these keys again."""
        self.do(lambda: self.app.ledger.retry(self.app.ledger.about(list(keys))))

    def _announce_discarded(self, discarded: discarding.Discarded) -> None:
        if not (titles := discarded.titles):
            return
        heading = tr("Moved to the trash.")
        if len(titles) > 1:
            heading = tr("Moved {count} notes to the trash.", count=len(titles))
        put_back = Command(tr("Put back"), lambda: self.do(lambda: discarding.put_back(self.app, discarded)))
        self.toasts.show(heading, "\n".join(titles[:_LISTED_TITLES]), [put_back], seconds=10)
