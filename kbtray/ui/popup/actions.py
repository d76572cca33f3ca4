"""This module holds what the user can do with the note that is selected in the popup."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from kbtray.capture.pages import redo
from kbtray.context import Context
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.recall.summaries.tags import accept_suggested_tags
from kbtray.recall.triage import decisions, merges
from kbtray.ui.common.background import on_gui
from kbtray.ui.common.commands import Action, Command, Commands, key_names
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.popup.footer import Footer
from kbtray.ui.popup.preview import ACCEPT_TAGS_KEYS, MERGE_KEYS, Preview
from kbtray.vault import edits
from kbtray.vault.fields import TYPES
from kbtray.vault.note import REVIEW, Note
from kbtray.vault.versions import Version

_UNDO_KEYS = "Ctrl+Z"
_FORCE_KEYS = "Shift+F5"
_TAG = re.compile(r"[^\s,，、]+")
_QUESTION_SECONDS = 20
_LISTED_VERSIONS = 10


@dataclass(frozen=True)
class _Undo:
    """An _Undo is what Ctrl+Z would do next."""

    label: str  # says what will be undone
    run: Action
    outlasts_the_popup: bool = False


class NoteActions:
    """NoteActions lists the commands for a note, carries them out in the background, and reports in the footer."""

    def __init__(self, ui: UiContext, footer: Footer, preview: Preview, close_popup: Action) -> None:
        self._ui = ui
        self._footer = footer
        self._preview = preview
        self._close_popup = close_popup
        self._undo: _Undo | None = None
        self._attempts: dict[str, tuple[Hit, redo.Attempt]] = {}  # by note id
        self._refused_path = ""  # of the note whose page has just proved to be a different one

    def commands(self, hit: Hit | None) -> Commands:
        """Yield the commands for this note, if there is one, and the command that undoes the last action."""
        if hit:
            yield from self._reading_commands(hit)
            yield None
            yield Command(tr("Add a tag"), partial(self._ask_and_edit, hit, "tags"), "Ctrl+T")
            yield Command(tr("Add a remark"), partial(self._ask_and_edit, hit, "remark"), "Ctrl+R")
            yield Command(tr("Remove a tag"), partial(self._ask_and_edit, hit, "untags"))
            yield Command(tr("Change the title"), partial(self._ask_and_edit, hit, "title"), "F2")
            yield from self._preview_commands(hit)
            if hit.status == REVIEW:
                yield Command(tr("Keep it as it is"), partial(self._accept, hit), "Ctrl+S")
            yield from self._redo_commands(hit)
            yield Command(tr("Move to the trash"), partial(self._trash, hit), "Ctrl+D")
        if self._undo:
            yield Command(self._undo.label, self._run_undo, _UNDO_KEYS)

    def on_popup_hidden(self) -> None:
        """Withdraw the offers to undo and to replace, so that a key pressed much later has no surprising effect."""
        self._refused_path = ""
        if self._undo and not self._undo.outlasts_the_popup:
            self._undo = None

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

        self._ui.work.submit(look, partial(self._on_redone, hit), partial(self._on_not_redone, hit))

    def _on_redone(self, hit: Hit, result: redo.Result | None) -> None:
        if result and result.replaced:
            restore = partial(redo.restore_version, self._ui.app, result.note, result.replaced)
            label = tr("Bring back the earlier text of “{title}”", title=hit.title)
            self._offer_undo(_Undo(label, restore, outlasts_the_popup=True), result.message)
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

    def _perform(self, work: Action, message: str) -> None:
        """Do the work in the background, and then flash the message or the error."""
        self._ui.work.submit(work, lambda _: self._footer.flash(message), self._footer.flash)

    def _perform_undoably(self, work: Callable[[], Action], message: str, label: str) -> None:
        """Do work that returns the way to undo it, and offer that under `label`."""
        failed = self._footer.flash
        self._ui.work.submit(work, lambda undo: self._offer_undo(_Undo(label, undo), message), failed)

    def _offer_undo(self, undo: _Undo, message: str) -> None:
        self._undo = undo
        self._footer.flash(tr("{message} {keys} undoes it.", message=message, keys=key_names(_UNDO_KEYS)))

    def _reading_commands(self, hit: Hit) -> Iterator[Command]:
        yield Command(tr("Open the note"), partial(self._open, hit), "Return")
        if hit.source:
            yield Command(tr("Open the source"), partial(self._open_source, hit), "Ctrl+Return")
        file = self._ui.file_of(hit.path)
        yield Command(tr("Copy the link"), partial(self._copy, hit.source or file.as_uri()), "Ctrl+L")
        yield Command(tr("Copy the note's path"), partial(self._copy, str(file)), "Ctrl+Shift+L")

    def _preview_commands(self, hit: Hit) -> Iterator[Command]:
        """Yield the commands that need what the preview has read. Until it shows this note, there are none."""
        shown, app = self._preview.shown, self._ui.app
        if not shown or shown.hit.path != hit.path:
            return
        is_private = shown.note.is_private
        mark = partial(edits.annotate, app.vault, hit.path, private=not is_private)
        outcome = tr("No longer marked private.") if is_private else tr("Marked private.")
        toggle = partial(self._perform, mark, outcome)
        yield Command(tr("Private"), toggle, "Ctrl+Shift+P", checked=is_private)
        if shown.versions:
            versions = [self._restore_command(shown.note, each) for each in shown.versions[:_LISTED_VERSIONS]]
            yield Command(tr("Restore an earlier text"), children=versions)
        if shown.note.items("suggested_tags"):
            accept = partial(accept_suggested_tags, app.vault, hit.path)
            run = partial(self._perform, accept, tr("Tag added."))
            yield Command(tr("Accept the suggested tags"), run, ACCEPT_TAGS_KEYS)
        if duplicate := self._preview.related.duplicate:

            def merge() -> Action:
                return partial(merges.undo, app, merges.merge(app, hit.path, duplicate.path))

            label = tr("Merge with “{title}”", title=duplicate.title)
            run = partial(self._perform_undoably, merge, tr("Merged."), tr("Undo the merge"))
            yield Command(label, run, MERGE_KEYS)

    def _restore_command(self, note: Note, version: Version) -> Command:
        """Return the command that brings back an earlier text of the note."""
        app = self._ui.app

        def restore() -> Action:
            redo.restore_version(app, note, version)
            return partial(redo.restore_version, app, note, app.vault.versions.of(note)[0])

        label = tr("Bring back the earlier text of “{title}”", title=note.title)
        run = partial(self._perform_undoably, restore, tr("Restored."), label)
        return Command(tr("As it was until {time}", time=f"{version.replaced_at:%Y-%m-%d %H:%M}"), run)

    def _redo_commands(self, hit: Hit) -> Iterator[Command]:
        # The user may have given a page's note a `type` of their own.
        is_page = hit.kind == "web" or bool(hit.source and hit.kind and hit.kind not in TYPES)
        if is_page:
            yield Command(tr("Fetch again"), partial(self._redo, hit, redo.fetch_again), "F5")
            if hit.path == self._refused_path:
                yield Command(tr("Replace it anyway"), partial(self._force, hit), _FORCE_KEYS)
            whole_page = partial(redo.extract_again, whole_page=True)
            yield Command(tr("Keep the whole page"), partial(self._redo, hit, whole_page))
        if is_page or hit.kind in ("file", "image"):
            yield Command(tr("Extract again"), partial(self._redo, hit, redo.extract_again))

    def _redo(self, hit: Hit, request: Callable[[Context, str], object]) -> None:
        """Queue the job that fetches or extracts the note again. `on_job_ended` reports how it went."""
        app, self._refused_path = self._ui.app, ""

        def start() -> None:
            note = app.vault.read(hit.path)
            attempt = redo.Attempt(app, note)
            request(app, note.id)
            self._attempts[note.id] = (hit, attempt)
            on_gui(self.on_job_ended, note.id)  # The job may have ended already.

        self._perform(start, tr("Working…"))

    def _force(self, hit: Hit) -> None:
        """Fetch the page again, and replace the note even if the page is now a different one."""
        self._redo(hit, partial(redo.fetch_again, force=True))

    def _open(self, hit: Hit) -> None:
        self._close_popup()
        self._ui.open_note(hit.path)

    def _open_source(self, hit: Hit) -> None:
        self._close_popup()
        self._ui.open_link(hit.source)
        self._ui.record_opened(hit.path)

    def _copy(self, text: str) -> None:
        self._ui.clipboard.copy(text)
        self._footer.flash(tr("Copied."))

    def _ask_and_edit(self, hit: Hit, field: str) -> None:
        """Ask for a value in the footer, and pass it to `edits.annotate` as the argument that `field` names."""
        question, hint, message = {
            "tags": (tr("Tag"), tr("Separate several with spaces"), tr("Tag added.")),
            "untags": (tr("Remove a tag"), tr("Separate several with spaces"), tr("Tag removed.")),
            "remark": (tr("Remark"), tr("Why is this worth keeping?"), tr("Remark added.")),
            "title": (tr("New title"), hit.title, tr("Saved")),
        }[field]

        def edit(answer: str) -> None:
            value: Any = _TAG.findall(answer) if field in ("tags", "untags") else answer
            self._perform(lambda: edits.annotate(self._ui.app.vault, hit.path, **{field: value}), message)

        self._footer.ask(question, hint, edit)

    def _accept(self, hit: Hit) -> None:
        self._perform(lambda: edits.accept_review(self._ui.app.vault, hit.path), tr("Kept."))

    def _trash(self, hit: Hit) -> None:
        label = tr("Put “{title}” back", title=hit.title)
        trash = partial(decisions.trash, self._ui.app, hit.path)
        self._perform_undoably(trash, tr("Moved to the trash."), label)

    def _run_undo(self) -> None:
        if undo := self._undo:
            self._undo = None
            self._perform(undo.run, tr("Undone."))
