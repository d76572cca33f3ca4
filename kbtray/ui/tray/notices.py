"""Tells the user how captures went: one notification each, or one for those that end together."""

import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer

from kbtray.capture.intake import Batch
from kbtray.core.addresses import host_of, site_of
from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.events import JobEnded
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.jobs.state import StateKey
from kbtray.privacy import UNDO_SECONDS
from kbtray.processes import ipc
from kbtray.recall.triage import merges
from kbtray.ui.common.background import WorkQueue
from kbtray.ui.common.commands import Command
from kbtray.ui.common.ui_context import UiContext
from kbtray.vault import origins
from kbtray.vault.identity import ID, origin_id
from kbtray.vault.note import FAILED, PENDING, REVIEW, Note

_GATHER_MILLISECONDS = 250
_LISTED_TITLES = 3
_SHOWN_TITLE = 60  # characters, which leaves room for the cause of a failure
_REMEMBERED = 500
_WAS_ASKED = StateKey("asked:{}", bool, False)


class Notices:
    def __init__(self, ui: UiContext) -> None:
        self._ui = ui
        self._waiting: dict[str, JobEnded | None] = {}  # by note id
        self._shown: list[str] = []  # the ids of the notes that the latest notice is about
        self._announced: OrderedDict[str, str] = OrderedDict()
        self._kin = WorkQueue("kin", latest_only=True)
        self._gathering = QTimer(ui, singleShot=True, interval=_GATHER_MILLISECONDS)
        self._gathering.timeout.connect(self._look_up)

    def on_job_ended(self, event: JobEnded) -> None:
        # Whoever asked for the page again is asked whether to take a different one.
        if event.urgent and ID.fullmatch(event.key) and event.code is not ErrorCode.DIFFERENT_PAGE:
            self.captured(event.key, event)

    def expect(self, note_id: str) -> None:
        """The user has asked for this anew, so its result is news even if it is the same as before."""
        self._announced.pop(note_id, None)

    def captured(self, note_id: str, ending: JobEnded | None = None) -> None:
        self._waiting[note_id] = ending
        if not self._gathering.isActive():
            self._gathering.start()

    def already_saved(self, note: Note) -> None:
        if self._ui.settings.notifications:
            self._shown = []
            self._ui.toasts.show(tr("Already saved"), note.title, [self._open(note)])

    def batch_queued(self, batch: Batch, skipped: int = 0) -> None:
        """Shown even with notifications off, since it is the only way to stop so many fetches."""
        ui, count = self._ui, len(batch.ids)
        text = tr("Their pages are fetched in the background.")
        if skipped:
            text += " " + tr(
                "{count} more were not captured: see “Capture anyway” in the menu.", count=skipped
            )
        undo = Command(tr("Undo all {count}", count=count), partial(ui.undo_batch, batch))
        self._shown = []
        ui.toasts.show(tr("Saving {count} links", count=count), text, [undo], seconds=15)

    def commands_for(self, notes: list[Note]) -> list[Command]:
        """Only what was captured just now can be undone: a retry must not offer to trash an old note."""
        ui, commands = self._ui, []
        fresh = [note for note in notes if abs(time.time() - note.timestamp) < UNDO_SECONDS]
        ids = [note.id for note in fresh]
        if fresh:
            if len(notes) == 1:
                label = tr("Undo this save")
            elif len(fresh) == len(notes):
                label = tr("Undo all {count}", count=len(fresh))
            else:
                label = tr("Undo the {count} just saved", count=len(fresh))
            commands.append(Command(label, partial(ui.undo_captures, ids)))
        sites = {
            site_of(note.source) if origins.origin_of(note.get("via")).is_unasked else "" for note in notes
        }
        if len(sites) == 1 and "" not in sites:
            commands.append(
                Command(tr("Never for this site"), lambda: ui.never_for_site(notes[0].source, ids))
            )
        return commands

    def _look_up(self) -> None:
        waiting, self._waiting = self._waiting, {}
        failures = {key: ending for key, ending in waiting.items() if ending and ending.error}
        vault = self._ui.app.vault
        # If the vault is away, the tray is already saying so.
        self._ui.work.submit(
            lambda: {key: vault.find(key) for key in waiting}, partial(self._announce, failures)
        )

    def _announce(self, failures: dict[str, JobEnded], found: dict[str, Note | None]) -> None:
        news = {}
        for key, note in found.items():
            if note and key in failures and not note.awaits_content:  # such as fetching a whole note again
                self._ui.complain(KbtrayError(failures[key].error))
            elif note and self._is_news(key, note):
                news[key] = note
        if not news:
            return
        (key, note), *_ = news.items()
        is_private = key in failures and failures[key].code is ErrorCode.PRIVATE_HOST
        if is_private and origins.origin_of(note.get("via")).is_unasked and len(news) == 1:
            self._ask_about_host(note)
        elif key in failures and failures[key].code is ErrorCode.ONE_TIME_LINK and len(news) == 1:
            self._offer_anyway(note)
        elif note.id != key and len(news) == 1:  # folded into an earlier note
            self.already_saved(note)
        elif self._ui.settings.notifications:
            self._show([note for key, note in news.items() if note.id == key])

    def _offer_anyway(self, note: Note) -> None:
        def capture() -> None:
            self.expect(note.id)
            self._ui.capture_anyway(note.source)

        commands = [*self.commands_for([note])[:1], Command(tr("Capture anyway"), capture)]
        self._shown = []
        self._show_failure(note, commands)

    def _show_failure(self, note: Note, commands: list[Command]) -> None:
        text = f"{note.title[:_SHOWN_TITLE]}\n{note.get('error')}"
        self._ui.toasts.show(tr("Link kept, but the page was not saved"), text, commands, seconds=10)

    def _is_news(self, key: str, note: Note) -> bool:
        if note.status == PENDING or self._announced.get(key) == note.status:
            return False
        self._announced[key] = note.status
        if len(self._announced) > _REMEMBERED:
            self._announced.popitem(last=False)
        return True

    def _show(self, notes: list[Note]) -> None:
        show, commands = self._ui.toasts.show, self.commands_for(notes)
        failed = sum(note.status == FAILED for note in notes)
        self._shown = [note.id for note in notes]
        if len(notes) > 1:
            text = tr("{count} could not be fetched, and their links are kept.", count=failed)
            titles = "\n".join(note.title for note in notes[:_LISTED_TITLES])
            show(tr("Saved {count} notes", count=len(notes)), text if failed else titles, commands)
        elif failed:
            self._show_failure(notes[0], commands)
        elif notes:
            heading = tr("Saved for review: little text") if notes[0].status == REVIEW else tr("Saved")
            show(heading, notes[0].title, [self._open(notes[0]), *commands])
            self._kin.submit(partial(self._earlier_on_the_topic, notes[0]), partial(self._mention, notes[0]))

    def _earlier_on_the_topic(self, note: Note) -> tuple[Hit | None, bool]:
        """The closest earlier note, and whether it is nearly the same."""
        app, searcher = self._ui.app, self._ui.app.indexer.searcher
        ipc.notify(app.folders.data, ipc.ENGINE, "flush")
        if duplicate := merges.near_duplicate_of(app, searcher, note.path):
            return duplicate, True
        return next(iter(searcher.related(note.path, 1)), None), False

    def _mention(self, note: Note, found: tuple[Hit | None, bool]) -> None:
        (earlier, is_duplicate), ui = found, self._ui
        if not earlier or not ui.toasts.is_showing or self._shown != [note.id]:
            return
        if is_duplicate:
            text = tr("It is nearly the same as “{title}”.", title=earlier.title)
            merge = partial(merges.merge, ui.app, note.path, earlier.path)
            first = Command(tr("Merge"), lambda: ui.do(merge, self._merged))
        else:
            text = tr("You already saved “{title}” on this topic.", title=earlier.title)
            first = Command(tr("Open that"), partial(ui.open_note, earlier.path))
        ui.toasts.show(
            tr("Saved: {title}", title=note.title), text, [first, *self.commands_for([note])], seconds=10
        )

    def _merged(self, merge: merges.MergeOffer) -> None:
        undo = Command(tr("Undo the merge"), partial(self._ui.do, partial(merges.undo, self._ui.app, merge)))
        self._ui.toasts.show(tr("Merged."), merge.merged.title, [undo], seconds=15)

    def _ask_about_host(self, note: Note) -> None:
        ui, host = self._ui, host_of(note.source)

        def trust() -> None:
            ui.trust_host(host)
            ui.retry([note.id])

        ask_about_host(ui, note.source, trust, [note.id])

    def _open(self, note: Note) -> Command:
        return Command(tr("Open"), lambda: self._ui.open_note(note.path))


def ask_about_host(ui: UiContext, url: str, trust: Callable[[], None], note_ids: Sequence[str] = ()) -> None:
    """Asks whether to capture from a private host, the first time that one of its links is copied."""
    host, state = host_of(url), ui.app.state

    def is_first_time() -> bool:
        key = _WAS_ASKED.of(
            origin_id("host", host)
        )  # A hash, so nothing is kept of a link that was not captured.
        was_asked = state.get(key)
        state.set(key, True)
        return not was_asked

    commands = [
        Command(tr("Always capture"), trust),
        Command(tr("Never for this site"), lambda: ui.never_for_site(url, note_ids)),
    ]
    question = tr("{host} is on a private network. Capture the links that you copy from it?", host=host)
    ask = partial(ui.toasts.show, tr("Not captured"), question, commands, seconds=20)
    ui.do(is_first_time, lambda is_first: ask() if is_first else None)
