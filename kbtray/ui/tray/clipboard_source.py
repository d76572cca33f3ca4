"""The clipboard as a source: watching it, pausing, and saving it on request."""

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
from kbtray.core.addresses import host_of, site_of
from kbtray.core.errors import KbtrayError, StorageError
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.links import is_document_link
from kbtray.feishu.mirror.settings import MirrorSettings
from kbtray.jobs.state import StateKey
from kbtray.links.link_finding import Link, copied_links
from kbtray.ui.common.background import WorkQueue, on_gui
from kbtray.ui.common.commands import Command
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.tray.notices import Notices, ask_about_host
from kbtray.vault import origins

FOREVER = 1e12
_PAUSED_UNTIL = StateKey("clipboard_paused_until", float, 0.0)
_RETRY_MILLISECONDS = 3_000
_HELD = 20

Saved = Sequence[Accepted] | Batch


class ClipboardSource:
    def __init__(self, ui: UiContext, notices: Notices) -> None:
        self._ui = ui
        self._notices = notices
        self._saving = WorkQueue("clipboard")
        self._paused_until = 0.0
        # Both only in memory: links that may not be stored, and captures for which there is no room yet.
        self._held: deque[Link] = deque(maxlen=_HELD)
        self._unsaved: list[Callable[[], Saved]] = []
        self._mentioned_sites: set[str] = set()
        self._pause_check = QTimer(ui, interval=10_000)  # by the wall clock, which runs on during sleep
        self._pause_check.timeout.connect(self.follow_switch)
        # Not in the background: a link copied the moment that the icon appears must be seen.
        with suppress(KbtrayError):
            self._paused_until = ui.app.state.get(_PAUSED_UNTIL)
        self.follow_switch()

    @property
    def is_paused(self) -> bool:
        return time.time() < self._paused_until

    def follow_switch(self) -> None:
        ui, trouble = self._ui, ""
        try:
            if CLIPBOARD.is_on(ui.settings) and not self.is_paused:
                ui.clipboard.watch(self._on_copy)
            else:
                ui.clipboard.stop()
        except KbtrayError as error:
            trouble = str(error)
        self._pause_check.start() if self.is_paused else self._pause_check.stop()
        ui.set_trouble("clipboard", trouble)
        ui.changed.emit()

    def switch(self, is_on: bool) -> None:
        if not is_on:
            self._ui.clipboard.stop()  # at once, not when the setting has been written

        def failed(error: KbtrayError) -> None:
            self._ui.complain(error)
            self.follow_switch()

        self._ui.work.submit(
            partial(self._ui.app.settings_file.set, {CLIPBOARD.switch: is_on}), on_error=failed
        )

    def pause(self, seconds: float) -> None:
        """0 resumes."""
        until = self._paused_until = time.time() + seconds if seconds else 0
        self._ui.do(lambda: self._ui.app.state.set(_PAUSED_UNTIL, until))
        self.follow_switch()

    def held_commands(self) -> list[Command]:
        return [
            Command(site_of(link.url), partial(self._capture_anyway, link)) for link in reversed(self._held)
        ]

    def save(self, accept: Callable[[], Saved], skipped: int = 0) -> None:
        """If the disk has no room even for the ledger, the capture waits here."""

        def keep(error: KbtrayError) -> None:
            if not isinstance(error, StorageError):
                self._ui.complain(error)
                return
            if not self._unsaved:
                QTimer.singleShot(_RETRY_MILLISECONDS, self._save_unsaved)
            self._unsaved.append(accept)
            self._ui.set_trouble(
                "unsaved", tr("{cause} Keep kbtray running, and nothing is lost.", cause=error)
            )

        self._saving.submit(accept, partial(self._on_accepted, skipped), keep)

    def finish(self) -> None:
        self._ui.clipboard.stop()
        self._save_unsaved()
        self._saving.finish()

    def _on_copy(self, text: str) -> None:
        self._saving.submit(partial(self._sort, text), on_error=self._ui.complain)

    def _sort(self, text: str) -> None:
        app, settings = self._ui.app, self._ui.app.settings
        wanted, questions = [], []
        for link in copied_links(text) if CLIPBOARD.is_on(settings) else ():
            if (verdict := judge(link.url, settings)) is not Verdict.CAPTURE:
                questions.append(partial(self._hold, link, verdict))
            elif (
                is_document_link(settings, link.url) and settings.table(MirrorSettings).copied_links != "save"
            ):
                questions.append(partial(self._hold_document, link))
            else:
                wanted.append(link)
        for question in questions[-_HELD:]:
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
        ui, site = self._ui, site_of(link.url)
        if link not in self._held:
            self._held.append(link)
            ui.changed.emit()
        if verdict is Verdict.PRIVATE_HOST:

            def trust() -> None:
                ui.trust_host(host_of(link.url))
                self._capture_anyway(link)

            ask_about_host(ui, link.url, trust)
        elif verdict is Verdict.SECRET:
            self._offer(link, tr("The link to {host} looks like a sign-in or one-time link.", host=site))
        elif verdict is Verdict.IGNORED_BY_DEFAULT and site not in self._mentioned_sites:
            self._mentioned_sites.add(site)  # people copy meeting links all day
            self._offer(link, tr("{host} is among the ignored sites in the settings.", host=site))

    def _offer(self, link: Link, reason: str) -> None:
        anyway = Command(tr("Capture anyway"), partial(self._capture_anyway, link))
        self._ui.toasts.show(tr("Not captured"), reason, [anyway], seconds=10)

    def _hold_document(self, link: Link) -> None:
        """People copy links to their team's documents all day, and each would cost API calls."""
        ui = self._ui
        self._hold(link, Verdict.IGNORED)

        def always() -> None:
            ui.change_setting("mirror.copied_links", "save")
            self._capture_anyway(link)

        if ui.settings.table(MirrorSettings).copied_links == "ask":
            ui.change_setting("mirror.copied_links", "skip")  # unless the answer is yes
            question = tr("Save the Feishu documents whose links you copy?")
            once = Command(tr("Only this one"), partial(self._capture_anyway, link))
            ui.toasts.show(
                tr("Not captured"), question, [once, Command(tr("Always capture"), always)], seconds=20
            )

    def _capture_anyway(self, link: Link) -> None:
        if link in self._held:
            self._held.remove(link)
        self._save_link(link, origins.TRAY)

    def _on_accepted(self, skipped: int, results: Saved) -> None:
        if not self._unsaved:
            self._ui.set_trouble("unsaved", "")
        if isinstance(results, Batch):
            self._notices.batch_queued(results, skipped)
            return
        for accepted in results:
            if accepted.note and not accepted.is_new and not accepted.note.awaits_content:
                self._notices.already_saved(accepted.note)
            elif accepted.note and not accepted.note.awaits_content:
                self._notices.expect(accepted.id)
                self._notices.captured(accepted.id)
            else:
                self._notices.expect(accepted.id)

    def _save_unsaved(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        for accept in unsaved:
            self.save(accept)
