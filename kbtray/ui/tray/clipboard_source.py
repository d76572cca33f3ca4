"""This module watches the clipboard and saves the links that the user copies."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QTimer

from kbtray.capture.captures import Capture
from kbtray.capture.clippings import saved_note
from kbtray.capture.copied_links import Verdict, judge
from kbtray.capture.feature import CLIPBOARD
from kbtray.capture.intake import MANY_LINKS, Accepted, Batch, save_batch, save_link
from kbtray.core.errors import KbtrayError, StorageError
from kbtray.core.i18n import tr
from kbtray.feishu.mirror.links import is_document_link
from kbtray.feishu.mirror.settings import MirrorSettings
from kbtray.jobs.state import StateKey
from kbtray.links.link_finding import Link, copied_links
from kbtray.ui.common.background import WorkQueue, on_gui, timer
from kbtray.ui.common.commands import Commands
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.tray.held_links import MOST_HELD, HeldLinks
from kbtray.ui.tray.link_questions import LinkQuestions
from kbtray.ui.tray.notices import Notices
from kbtray.vault import origins

FOREVER = 1e12  # seconds
_PAUSED_UNTIL = StateKey("clipboard_paused_until", float, 0.0)
_RETRY_MILLISECONDS = 3_000

Saved = Sequence[Accepted] | Batch


class ClipboardSource:
    """The ClipboardSource saves each copied link, or holds it back for the user to decide. It can be paused."""

    def __init__(self, ui: UiContext, notices: Notices) -> None:
        self._ui = ui
        self._notices = notices
        self._saving = WorkQueue("clipboard")
        self._paused_until = 0.0
        self._held = HeldLinks(ui, lambda link: self._save_link(link, origins.TRAY))
        self._questions = LinkQuestions(ui, self._save_copied)
        self._unsaved: list[Callable[[], Saved]] = []  # the captures for which the disk has no room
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

    def commands(self) -> Commands:
        """Yield the submenus for the copied links that have not been saved."""
        yield from self._questions.commands()
        yield from self._held.commands()

    def drop_answered_questions(self) -> None:
        """Stop asking about the links that have been saved meanwhile, by a command for instance."""
        if waiting := self._questions.waiting:
            self._saving.submit(
                lambda: [key for key, link in waiting.items() if self._is_saved(link)], self._questions.forget
            )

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
        """Judge each link in a copied text, and save it, hold it back or ask about it. This runs in the background."""
        settings = self._ui.app.settings
        if not (CLIPBOARD.is_on(settings) and (links := copied_links(text))):
            return
        on_gui(self._ui.toasts.withdraw_question)  # It would seem to be about this copy.
        saves_documents = settings.table(MirrorSettings).copied_links == "save"
        wanted, holds = [], []
        for link in links:
            if (verdict := judge(link.url, settings)) is not Verdict.CAPTURE:
                holds.append(partial(self._held.hold, link, verdict))
            elif is_document_link(settings, link.url) and not saves_documents:
                holds.append(partial(self._held.hold_feishu_document, link))
            else:
                wanted.append(link)
        for hold in holds[-MOST_HELD:]:
            on_gui(hold)
        if settings.capture.ask_first and (new := [link for link in wanted if not self._is_saved(link)]):
            on_gui(self._questions.ask, new)
        else:
            self._save_copied(wanted, len(holds))

    def _is_saved(self, link: Link) -> bool:
        try:
            return saved_note(self._ui.app.vault, link.url) is not None
        except KbtrayError:  # The vault is away, which the tray is already saying.
            return False

    def _save_copied(self, links: list[Link], skipped: int = 0) -> None:
        if len(links) > MANY_LINKS:
            self.save(partial(save_batch, self._ui.app, links, Capture(origins.CLIPBOARD)), skipped)
        else:
            for link in links:
                self._save_link(link, origins.CLIPBOARD)

    def _save_link(self, link: Link, via: str) -> None:
        capture = Capture(via, link.url, title=link.title, is_private=link.is_personal)
        self.save(lambda: [save_link(self._ui.app, capture)])

    def _on_accepted(self, skipped: int, results: Saved) -> None:
        if not self._unsaved:
            self._ui.set_problem("unsaved", "")
        if isinstance(results, Batch):
            self._questions.forget(results.ids)
            self._notices.batch_queued(results, skipped)
            return
        self._questions.forget([accepted.id for accepted in results])
        for accepted in results:
            if accepted.note and accepted.is_highlight:
                self._notices.highlighted(accepted.note)
            elif not accepted.note or accepted.note.awaits_content:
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
