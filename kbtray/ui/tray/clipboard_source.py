"""This module watches the clipboard and saves the links that the user copies."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QTimer

from kbtray.capture.captures import Capture
from kbtray.capture.copied_links import Verdict, judge
from kbtray.capture.feature import CLIPBOARD
from kbtray.capture.intake import MANY_LINKS, Accepted, Batch, save_batch, save_link
from kbtray.core.addresses import site_of
from kbtray.core.errors import KbtrayError, StorageError
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.links import is_document_link
from kbtray.feishu.mirror.settings import MirrorSettings
from kbtray.jobs.state import StateKey
from kbtray.links.link_finding import Link, copied_links
from kbtray.ui.common.background import WorkQueue, on_gui, timer
from kbtray.ui.common.commands import Command
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.tray.notices import Notices, ask_about_host
from kbtray.vault import origins

FOREVER = 1e12  # seconds
_PAUSED_UNTIL = StateKey("clipboard_paused_until", float, 0.0)
_RETRY_MILLISECONDS = 3_000
_MOST_HELD = 20

Saved = Sequence[Accepted] | Batch


class ClipboardSource:
    """The ClipboardSource saves each copied link, or holds it back for the user to decide. It can be paused."""

    def __init__(self, ui: UiContext, notices: Notices) -> None:
        self._ui = ui
        self._notices = notices
        self._saving = WorkQueue("clipboard")
        self._paused_until = 0.0
        # These stay in memory: links that must not be stored, and captures for which the disk has no room.
        self._held: deque[Link] = deque(maxlen=_MOST_HELD)
        self._unsaved: list[Callable[[], Saved]] = []
        self._mentioned_sites: set[str] = set()
        # The end of a pause is checked against the wall clock, which runs on while the computer sleeps.
        self._pause_check = timer(ui, 10_000, self.follow_switch, repeats=True)
        # This is read on the GUI thread, so that a link copied as soon as the icon appears is seen.
        with suppress(KbtrayError):
            self._paused_until = ui.app.state.get(_PAUSED_UNTIL)
        self.follow_switch()

    @property
    def is_paused(self) -> bool:
        return time.time() < self._paused_until

    def follow_switch(self) -> None:
        """Start or stop watching, as the setting and the pause now require."""
        ui, problem = self._ui, ""
        try:
            if CLIPBOARD.is_on(ui.settings) and not self.is_paused:
                ui.clipboard.watch(self._on_copy)
            else:
                ui.clipboard.stop()
        except KbtrayError as error:
            problem = str(error)
        if self.is_paused:
            self._pause_check.start()
        else:
            self._pause_check.stop()
        ui.set_problem("clipboard", problem)
        ui.changed.emit()

    def switch(self, is_on: bool) -> None:
        """Turn the clipboard's setting on or off."""
        if not is_on:
            self._ui.clipboard.stop()  # Stop at once, without waiting for the setting to be written.

        def failed(error: KbtrayError) -> None:
            self._ui.complain(error)
            self.follow_switch()

        write = partial(self._ui.app.settings_file.set, {CLIPBOARD.switch: is_on})
        self._ui.work.submit(write, on_error=failed)

    def pause(self, seconds: float) -> None:
        """Stop watching for this many seconds, even across a restart. With 0, resume."""
        until = self._paused_until = time.time() + seconds if seconds else 0
        self._ui.do(lambda: self._ui.app.state.set(_PAUSED_UNTIL, until))
        self.follow_switch()

    def held_commands(self) -> list[Command]:
        """Return a command for each link that was held back, which captures it after all."""
        newest_first = reversed(self._held)
        return [Command(site_of(link.url), partial(self._capture_anyway, link)) for link in newest_first]

    def save(self, accept: Callable[[], Saved], skipped: int = 0) -> None:
        """Run `accept`, which stores a capture, in the background, and announce its result.

        If the disk has no room even for the ledger, the capture waits in memory and is tried again. `skipped` counts
        the links of the same copy that were held back.
        """

        def keep(error: KbtrayError) -> None:
            if not isinstance(error, StorageError):
                self._ui.complain(error)
                return
            if not self._unsaved:
                QTimer.singleShot(_RETRY_MILLISECONDS, self._save_unsaved)
            self._unsaved.append(accept)
            advice = tr("{cause} Keep kbtray running, and nothing is lost.", cause=error)
            self._ui.set_problem("unsaved", advice)

        self._saving.submit(accept, partial(self._on_accepted, skipped), keep)

    def finish(self) -> None:
        """Stop watching, and wait for the captures that are still being stored."""
        self._ui.clipboard.stop()
        self._save_unsaved()
        self._saving.finish()

    def _on_copy(self, text: str) -> None:
        self._saving.submit(partial(self._save_or_hold_links, text), on_error=self._ui.complain)

    def _save_or_hold_links(self, text: str) -> None:
        """Judge each link in a copied text, and save it or hold it back. This runs in the background."""
        app, settings = self._ui.app, self._ui.app.settings
        if not CLIPBOARD.is_on(settings):
            return
        saves_documents = settings.table(MirrorSettings).copied_links == "save"
        wanted, questions = [], []
        for link in copied_links(text):
            if (verdict := judge(link.url, settings)) is not Verdict.CAPTURE:
                questions.append(partial(self._hold, link, verdict))
            elif is_document_link(settings, link.url) and not saves_documents:
                questions.append(partial(self._hold_feishu_document, link))
            else:
                wanted.append(link)
        for question in questions[-_MOST_HELD:]:
            on_gui(question)
        if len(wanted) > MANY_LINKS:
            self.save(partial(save_batch, app, wanted, Capture(origins.CLIPBOARD)), len(questions))
        else:
            for link in wanted:
                self._save_link(link, origins.CLIPBOARD)

    def _save_link(self, link: Link, via: str) -> None:
        capture = Capture(via, link.url, title=link.title, is_private=link.is_personal)
        self.save(lambda: [save_link(self._ui.app, capture)])

    def _hold(self, link: Link, verdict: Verdict) -> None:
        """Keep a link for the menu's "Capture anyway", and explain why if the user may not expect it."""
        ui, site = self._ui, site_of(link.url)
        if link not in self._held:
            self._held.append(link)
            ui.changed.emit()
        if verdict is Verdict.PRIVATE_HOST:
            ask_about_host(ui, link.url, partial(self._capture_anyway, link))
        elif verdict is Verdict.SECRET:
            reason = tr("The link to {host} looks like a sign-in or one-time link.", host=site)
            self._offer_to_capture(link, reason)
        elif verdict is Verdict.IGNORED_BY_DEFAULT and site not in self._mentioned_sites:
            self._mentioned_sites.add(site)  # Say it only once, since people copy meeting links all day.
            self._offer_to_capture(link, tr("{host} is among the ignored sites in the settings.", host=site))

    def _offer_to_capture(self, link: Link, reason: str) -> None:
        anyway = Command(tr("Capture anyway"), partial(self._capture_anyway, link))
        self._ui.toasts.show(tr("Not captured"), reason, [anyway], seconds=10)

    def _hold_feishu_document(self, link: Link) -> None:
        """Hold back a link to a Feishu document, and ask once whether to save such links.

        People copy links to their team's documents all day, and each would cost API calls.
        """
        ui = self._ui
        self._hold(link, Verdict.IGNORED)

        def always() -> None:
            ui.change_setting("mirror.copied_links", "save")
            self._capture_anyway(link)

        if ui.settings.table(MirrorSettings).copied_links == "ask":
            ui.change_setting("mirror.copied_links", "skip")  # Ask only once. A yes overwrites this.
            question = tr("Save the Feishu documents whose links you copy?")
            once = Command(tr("Only this one"), partial(self._capture_anyway, link))
            answers = [once, Command(tr("Always capture"), always)]
            ui.toasts.show(tr("Not captured"), question, answers, seconds=20)

    def _capture_anyway(self, link: Link) -> None:
        if link in self._held:
            self._held.remove(link)
        self._save_link(link, origins.TRAY)

    def _on_accepted(self, skipped: int, results: Saved) -> None:
        if not self._unsaved:
            self._ui.set_problem("unsaved", "")
        if isinstance(results, Batch):
            self._notices.batch_queued(results, skipped)
            return
        for accepted in results:
            if not accepted.note or accepted.note.awaits_content:
                self._notices.expect(accepted.id)  # It is announced when its job ends.
            elif accepted.is_new:
                self._notices.expect(accepted.id)
                self._notices.captured(accepted.id)
            else:
                self._notices.already_saved(accepted.note)

    def _save_unsaved(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        for accept in unsaved:
            self.save(accept)
