"""This module tells the user how their captures went."""

import time
from collections import OrderedDict
from collections.abc import Sequence
from functools import partial

from kbtray.capture.intake import Batch
from kbtray.capture.job_kinds import DRAWN_PAGE
from kbtray.core.addresses import host_of, site_of
from kbtray.core.errors import ErrorCode, KbtrayError
from kbtray.core.events import JobEnded
from kbtray.core.i18n import tr
from kbtray.core.installation import without_ocr
from kbtray.core.loading import import_lock
from kbtray.index.search.results import Hit
from kbtray.jobs.state import StateKey
from kbtray.privacy import UNDO_SECONDS
from kbtray.processes import ipc
from kbtray.recall.triage import merges
from kbtray.ui.common.background import WorkQueue, timer
from kbtray.ui.common.commands import Action, Command
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.tray.browser_rescue import BrowserRescue
from kbtray.vault import origins
from kbtray.vault.identity import ID, origin_id
from kbtray.vault.note import FAILED, PENDING, REVIEW, Note

_GATHER_MILLISECONDS = 250
_LISTED_TITLES = 3
_SHOWN_TITLE = 60  # characters, which leaves room for the cause of a failure
_REMEMBERED = 500
_WAS_ASKED = StateKey("asked:{}", bool, False)


class Notices:
    """Notices turns finished captures into notifications: one for each, or one for all that end together."""

    def __init__(self, ui: UiContext, rescue: BrowserRescue) -> None:
        self.rescue = rescue
        self._ui = ui
        self._waiting: dict[str, JobEnded | None] = {}  # by note id
        self._shown: list[str] = []  # the ids of the notes that the latest notice is about
        self._announced: OrderedDict[str, str] = OrderedDict()  # the status last announced, by note id
        self._finding_more = WorkQueue("related", latest_only=True)
        self._gathering = timer(ui, _GATHER_MILLISECONDS, self._look_up)

    def on_job_ended(self, event: JobEnded) -> None:
        """Announce the job's note, if it is a capture that the user is waiting for."""
        # The extension's popup reports its own saves, and whatever asked to fetch a page again reports a different one.
        is_told_elsewhere = event.kind == DRAWN_PAGE.name or event.code is ErrorCode.DIFFERENT_PAGE
        if event.urgent and ID.fullmatch(event.key) and not is_told_elsewhere:
            self.captured(event.key, event)

    def expect(self, note_id: str) -> None:
        """Announce this note's next result even if it repeats the last, since the user has asked for it anew."""
        self._announced.pop(note_id, None)

    def captured(self, note_id: str, ending: JobEnded | None = None) -> None:
        """Announce a note after a short wait for others. `ending` is the end of its job, if it had one."""
        self._waiting[note_id] = ending
        if not self._gathering.isActive():
            self._gathering.start()

    def already_saved(self, note: Note) -> None:
        """Say that what the user tried to save has a note already."""
        if self._ui.settings.notifications:
            self._shown = []
            self._ui.toasts.show(tr("Already saved"), note.title, [self._open_command(note)])

    def highlighted(self, note: Note) -> None:
        """Say that a selection has become a highlight in its page's note. An undo would trash the whole note."""
        if self._ui.settings.notifications:
            self._shown = []
            self._ui.toasts.show(tr("Highlighted in its note"), note.title, [self._open_command(note)])

    def batch_queued(self, batch: Batch, skipped: int = 0) -> None:
        """Say that many links are being saved, and offer to undo that.

        It is shown even with notifications off, since it is the only way to stop so many fetches.
        """
        ui, count = self._ui, len(batch.ids)
        text = tr("Their pages are fetched in the background.")
        if skipped:
            more = tr("{count} more were not captured: see “Capture anyway” in the menu.", count=skipped)
            text = f"{text} {more}"
        undo = Command(tr("Undo all {count}", count=count), partial(ui.undo_batch, batch))
        self._shown = []
        ui.toasts.show(tr("Saving {count} links", count=count), text, [undo], seconds=15)

    def undo_commands(self, notes: list[Note]) -> list[Command]:
        """Return the commands that take these captures back, for now or for their whole site.

        Only what was captured just now can be undone, because a retry must not offer to trash an old note.
        """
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
        sites = {site_of(note.source) if _was_unasked(note) else "" for note in notes}
        if len(sites) == 1 and "" not in sites:
            never = partial(ui.never_for_site, notes[0].source, ids)
            commands.append(Command(tr("Never for this site"), never))
        return commands

    def _look_up(self) -> None:
        """Read the notes that are waiting to be announced, off the GUI thread."""
        waiting, self._waiting = self._waiting, {}
        failures = {key: ending for key, ending in waiting.items() if ending and ending.error}
        vault = self._ui.app.vault
        # An error is not shown here: if the vault is missing, the tray is already saying so.
        announce = partial(self._announce, failures)
        self._ui.work.submit(lambda: {key: vault.find(key) for key in waiting}, announce)

    def _announce(self, failures: dict[str, JobEnded], found: dict[str, Note | None]) -> None:
        """Show the one notification that suits these notes. Both arguments are keyed by the id that was captured."""
        news = {}
        for key, note in found.items():
            if key in failures and failures[key].code is ErrorCode.PROXY:
                self._ui.toasts.warn(failures[key].error)  # The link is announced once it has been fetched.
            elif note and key in failures and not note.awaits_content:
                self._ui.complain(KbtrayError(failures[key].error))  # Fetching it again has failed.
            elif (
                note and (key in failures or not _is_confirmed_in_browser(note)) and self._is_news(key, note)
            ):
                news[key] = note
        if not news:
            return
        (key, note), *others = news.items()
        code = failures[key].code if key in failures else ErrorCode.NONE
        if not others and code is ErrorCode.PRIVATE_HOST and _was_unasked(note):
            self._ask_about_host(note)
        elif not others and code is ErrorCode.ONE_TIME_LINK:
            self._offer_to_capture_anyway(note)
        elif not others and note.id != key:  # The link led to a page that an earlier note holds.
            self.already_saved(note)
        elif self._ui.settings.notifications:
            self._show([note for key, note in news.items() if note.id == key], code)

    def _offer_to_capture_anyway(self, note: Note) -> None:
        def capture() -> None:
            self.expect(note.id)
            self._ui.capture_anyway(note.source)

        commands = [*self.undo_commands([note])[:1], Command(tr("Capture anyway"), capture)]
        self._shown = []
        self._show_failure(note, ErrorCode.ONE_TIME_LINK, commands)

    def _show_failure(self, note: Note, code: ErrorCode, commands: list[Command]) -> None:
        text = f"{note.title[:_SHOWN_TITLE]}\n{note.get('error')}"
        self._show_incomplete(tr("Link kept, but the page was not saved"), text, note, code, commands)

    def _show_incomplete(
        self, heading: str, text: str, note: Note, code: ErrorCode, commands: list[Command]
    ) -> None:
        """Announce a note that may lack its page's text, and offer the user's browser if that could help."""
        advice = ""
        if note.is_of_a_link and (in_browser := self.rescue.commands(note.source, code)):
            commands, advice = [*in_browser, *self.rescue.setup_commands(), *commands], self.rescue.advice()
        self._ui.toasts.show(heading, text, commands, seconds=12, hint=advice)

    def _is_news(self, key: str, note: Note) -> bool:
        """Tell whether the note has reached a status that has not been announced, and remember that status."""
        if note.status == PENDING or self._announced.get(key) == note.status:
            return False
        self._announced[key] = note.status
        if len(self._announced) > _REMEMBERED:
            self._announced.popitem(last=False)
        return True

    def _show(self, notes: list[Note], code: ErrorCode) -> None:
        """Announce one note, whose job has ended with this code, or several together."""
        show, commands = self._ui.toasts.show, self.undo_commands(notes)
        failed = sum(note.status == FAILED for note in notes)
        self._shown = [note.id for note in notes]
        if len(notes) > 1:
            text = tr("{count} could not be fetched, and their links are kept.", count=failed)
            titles = "\n".join(note.title for note in notes[:_LISTED_TITLES])
            show(tr("Saved {count} notes", count=len(notes)), text if failed else titles, commands)
        elif failed:
            self._show_failure(notes[0], code, commands)
        elif notes and notes[0].status == REVIEW:
            commands.insert(0, Command(tr("Open the note"), partial(self._ui.open_note, notes[0].path)))
            self._show_incomplete(tr("Saved as a short page"), notes[0].title, notes[0], code, commands)
        elif notes:
            show(tr("Saved"), notes[0].title, [self._open_command(notes[0]), *commands])
            self._finding_more.submit(partial(self._find_more, notes[0]), lambda mention: mention())

    def _find_more(self, note: Note) -> Action:
        """Return a function that adds to a saved note's notice whatever else is worth saying. This may be slow."""
        if note.kind == "image" and not self._ui.app.settings.llm.vision_model and not _has_ocr():
            return partial(self._mention_missing_ocr, note, without_ocr())
        return partial(self._mention_earlier_note, note, self._find_earlier_note(note))

    def _mention_missing_ocr(self, note: Note, advice: str) -> None:
        if self._shown == [note.id]:
            commands = [self._open_command(note), *self.undo_commands([note])]
            self._ui.toasts.show(tr("Saved: {title}", title=note.title), advice, commands, seconds=12)

    def _find_earlier_note(self, note: Note) -> tuple[Hit | None, bool]:
        """Return the closest earlier note, if any, and whether it is nearly the same as this one."""
        app, searcher = self._ui.app, self._ui.app.indexer.searcher
        ipc.notify(app.folders.data, ipc.ENGINE, "flush")
        if duplicate := merges.near_duplicate_of(app, searcher, note.path):
            return duplicate, True
        return next(iter(searcher.related(note.path, 1)), None), False

    def _mention_earlier_note(self, note: Note, found: tuple[Hit | None, bool]) -> None:
        """Add the earlier note to the notification, if that is still showing and still about `note`."""
        (earlier, is_duplicate), ui = found, self._ui
        if not earlier or not ui.toasts.is_showing or self._shown != [note.id]:
            return
        if is_duplicate:
            text = tr("It is nearly the same as “{title}”.", title=earlier.title)
            merge = partial(merges.merge, ui.app, note.path, earlier.path)
            first = Command(tr("Merge"), lambda: ui.do(merge, self._announce_merge))
        else:
            text = tr("You already saved “{title}” on this topic.", title=earlier.title)
            first = Command(tr("Open the earlier note"), partial(ui.open_note, earlier.path))
        commands = [first, *self.undo_commands([note])]
        ui.toasts.show(tr("Saved: {title}", title=note.title), text, commands, seconds=10)

    def _announce_merge(self, merge: merges.FinishedMerge) -> None:
        undo = Command(tr("Undo the merge"), partial(self._ui.do, partial(merges.undo, self._ui.app, merge)))
        self._ui.toasts.show(tr("Merged."), merge.merged.title, [undo], seconds=15)

    def _ask_about_host(self, note: Note) -> None:
        ask_about_host(self._ui, note.source, lambda: self._ui.retry([note.id]), [note.id])

    def _open_command(self, note: Note) -> Command:
        return Command(tr("Open"), lambda: self._ui.open_note(note.path))


def ask_about_host(ui: UiContext, url: str, capture: Action, note_ids: Sequence[str] = ()) -> None:
    """Ask whether to trust the link's private host, unless that has been asked before.

    On a yes, `capture` is called. On a no, the site is ignored and the notes of `note_ids` are discarded.
    """
    host, state = host_of(url), ui.app.state

    def is_first_time() -> bool:
        # The key holds a hash, so that nothing is kept of a link that was not captured.
        key = _WAS_ASKED.of(origin_id("host", host))
        was_asked = state.get(key)
        state.set(key, True)
        return not was_asked

    def trust() -> None:
        ui.trust_host(host)
        capture()

    def ask(is_first: bool) -> None:
        if is_first:
            ui.toasts.show(tr("Not captured"), question, [always, never], seconds=20)

    question = tr("{host} is on a private network. Capture the links that you copy from it?", host=host)
    always = Command(tr("Always capture"), trust)
    never = Command(tr("Never for this site"), lambda: ui.never_for_site(url, note_ids))
    ui.do(is_first_time, ask)


def _has_ocr() -> bool:
    with import_lock:  # It loads the file readers, which would slow the start of the tray.
        from kbtray.capture.files.readers import ocr  # noqa: PLC0415
    return ocr.is_installed()


def _was_unasked(note: Note) -> bool:
    """Tell whether kbtray captured the note by itself, as it does with a copied link."""
    return origins.origin_of(note.get("via")).is_unasked


def _is_confirmed_in_browser(note: Note) -> bool:
    return note.is_from_browser or (note.get("via") == origins.BROWSER and not note.is_of_a_link)
