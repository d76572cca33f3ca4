"""This module holds the commands that make a note's text again, or bring back an earlier one."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from kbtray.capture.pages import redo
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.ui.common.commands import Action, Command, key_names
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.notes.footer import Footer
from kbtray.ui.notes.performer import Performer, Plan
from kbtray.vault.fields import TYPES
from kbtray.vault.note import Note
from kbtray.vault.versions import Version

_FORCE_KEYS = "Shift+F5"
_QUESTION_SECONDS = 20
_LISTED_VERSIONS = 10


class Redoing:
    """Redoing queues the jobs that fetch or extract a note again, and reports in the footer how they went."""

    def __init__(self, ui: UiContext, footer: Footer, performer: Performer) -> None:
        self._ui, self._footer, self._performer = ui, footer, performer
        self._attempts: dict[str, tuple[Hit, redo.Attempt]] = {}  # by note id
        self._refused_path = ""  # of the note whose page has just proved to be a different one

    def commands(self, hit: Hit, *, can_fetch: bool) -> Iterator[Command]:
        # The user may have given a page's note a `type` of their own.
        is_page = hit.kind == "web" or bool(hit.source and hit.kind and hit.kind not in TYPES)
        if is_page and can_fetch:
            yield Command(tr("Fetch again"), partial(self._redo, hit, redo.fetch_again), "F5")
            if hit.path == self._refused_path:
                yield Command(tr("Replace it anyway"), partial(self._force, hit), _FORCE_KEYS)
        if is_page:
            yield Command(tr("Keep the whole page"), partial(self.keep_whole_page, hit))
        if is_page or hit.kind in ("file", "image"):
            yield Command(tr("Extract again"), partial(self._redo, hit, redo.extract_again))

    def keep_whole_page(self, hit: Hit) -> None:
        self._redo(hit, partial(redo.extract_again, whole_page=True))

    def version_commands(self, note: Note, versions: Sequence[Version]) -> Iterator[Command]:
        if versions:
            restores = [self._restore_command(note, each) for each in versions[:_LISTED_VERSIONS]]
            yield Command(tr("Restore an earlier text"), children=restores)

    def withdraw_offer(self) -> None:
        """Stop offering to replace a note with a different page."""
        self._refused_path = ""

    def on_job_ended(self, note_id: str) -> None:
        """Say how fetching or extracting a note again has gone."""
        if not (waiting := self._attempts.get(note_id)):
            return
        hit, attempt = waiting

        def look() -> redo.Result | None:
            if note_id not in self._attempts or not attempt.is_over:
                return None
            del self._attempts[note_id]
            return attempt.result()

        self._performer.work.submit(look, self._on_redone, partial(self._on_not_redone, hit))

    def _on_redone(self, result: redo.Result | None) -> None:
        if result and result.replaced:
            restore = partial(redo.restore_version, self._ui.app, result.note, result.replaced)
            label = tr("Replace the text of {title}", title=result.note.title)
            self._performer.remember(label, restore, result.message, is_lasting=True)
        elif result:
            self._footer.flash(result.message)

    def _on_not_redone(self, hit: Hit, error: KbtrayError) -> None:
        if not isinstance(error, redo.DifferentPageError):
            self._footer.flash(error)
        elif self._footer.isVisible():
            self._refused_path = hit.path
            keys = key_names(_FORCE_KEYS)
            question = tr("The page is different now. {keys} replaces the note with it.", keys=keys)
            self._footer.flash(question, _QUESTION_SECONDS)
        else:
            force = Command(tr("Replace it anyway"), partial(self._force, hit))
            self._ui.toasts.show(hit.title, str(error), [force], seconds=_QUESTION_SECONDS)

    def _restore_command(self, note: Note, version: Version) -> Command:
        app, label = self._ui.app, tr("Replace the text of {title}", title=note.title)

        def restore() -> Action:
            redo.restore_version(app, note, version)
            return partial(redo.restore_version, app, note, app.vault.versions.of(note)[0])

        run = partial(self._performer.perform, label, lambda: Plan(tr("Restored."), [restore]))
        return Command(tr("As it was until {time}", time=f"{version.replaced_at:%Y-%m-%d %H:%M}"), run)

    def _redo(self, hit: Hit, request: Callable[[Context, str], object]) -> None:
        """Queue the job that fetches or extracts the note again. `on_job_ended` reports how it went."""
        app, self._refused_path = self._ui.app, ""

        def start() -> str:
            note = app.vault.read(hit.path)
            attempt = redo.Attempt(app, note)
            request(app, note.id)
            self._attempts[note.id] = (hit, attempt)
            return note.id

        self._footer.flash(tr("Working…"))
        # The job may have ended before the attempt was noted, so it is looked at once straight away.
        self._performer.work.submit(start, self.on_job_ended, self._footer.flash)

    def _force(self, hit: Hit) -> None:
        """Fetch the page again, and replace the note even if the page is now a different one."""
        self._redo(hit, partial(redo.fetch_again, force=True))
