"""What can be done with the selected note."""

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
from kbtray.ui.common.commands import Command, Commands, key_names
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
    label: str  # says what will be undone
    run: Callable[[], object]
    outlasts_the_popup: bool = False


class NoteActions:
    def __init__(self, ui: UiContext, footer: Footer, preview: Preview, leave: Callable[[], object]) -> None:
        self._ui = ui
        self._footer = footer
        self._preview = preview
        self._leave = leave
        self._undo: _Undo | None = None
        self._attempts: dict[str, tuple[Hit, redo.Attempt]] = {}  # by note id
        self._refused_path = ""  # of the note whose page has just proved to be a different one

    def commands(self, hit: Hit | None) -> Commands:
        if hit:
            yield from self._reading(hit)
            yield None
            yield Command(tr("Add a tag"), partial(self._ask_for_tags, hit), "Ctrl+T")
            yield Command(tr("Add a remark"), partial(self._ask_for_remark, hit), "Ctrl+R")
            yield Command(tr("Remove a tag"), partial(self._ask_for_untags, hit))
            yield Command(tr("Change the title"), partial(self._ask_for_title, hit), "F2")
            yield from self._about_the_shown_note(hit)
            if hit.status == REVIEW:
                yield Command(tr("Keep it as it is"), partial(self._accept, hit), "Ctrl+S")
            yield from self._redoing(hit)
            yield Command(tr("Move to the trash"), partial(self._trash, hit), "Ctrl+D")
        if self._undo:
            yield Command(self._undo.label, self._run_undo, _UNDO_KEYS)

    def forget_undo(self) -> None:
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
            question = tr(
                "The page is different now. {keys} replaces the note with it.", keys=key_names(_FORCE_KEYS)
            )
            self._footer.flash(question, _QUESTION_SECONDS)
        else:
            force = Command(tr("Replace it anyway"), partial(self._force, hit))
            self._ui.toasts.show(hit.title, str(error), [force], seconds=_QUESTION_SECONDS)

    def _perform(self, work: Callable[[], object], message: str) -> None:
        self._ui.work.submit(work, lambda _: self._footer.flash(message), self._footer.flash)

    def _perform_undoably(self, work: Callable[[], Callable[[], object]], message: str, label: str) -> None:
        """`work` returns the way to undo it, and `label` says what that does."""
        self._ui.work.submit(
            work, lambda undo: self._offer_undo(_Undo(label, undo), message), self._footer.flash
        )

    def _offer_undo(self, undo: _Undo, message: str) -> None:
        self._undo = undo
        self._footer.flash(tr("{message} {keys} undoes it.", message=message, keys=key_names(_UNDO_KEYS)))

    def _reading(self, hit: Hit) -> Iterator[Command]:
        yield Command(tr("Open the note"), partial(self._open, hit), "Return")
        if hit.source:
            yield Command(tr("Open the source"), partial(self._open_source, hit), "Ctrl+Return")
        file = self._ui.file_of(hit.path)
        yield Command(tr("Copy the link"), partial(self._copy, hit.source or file.as_uri()), "Ctrl+L")
        yield Command(tr("Copy the note's path"), partial(self._copy, str(file)), "Ctrl+Shift+L")

    def _about_the_shown_note(self, hit: Hit) -> Iterator[Command]:
        shown, app = self._preview.shown, self._ui.app
        if not shown or shown.hit.path != hit.path:
            return
        is_private = shown.note.is_private
        mark = partial(edits.annotate, app.vault, hit.path, private=not is_private)
        outcome = tr("No longer marked private.") if is_private else tr("Marked private.")
        yield Command(
            tr("Private"), partial(self._perform, mark, outcome), "Ctrl+Shift+P", checked=is_private
        )
        if shown.versions:
            versions = [self._restoring(shown.note, version) for version in shown.versions[:_LISTED_VERSIONS]]
            yield Command(tr("Restore an earlier text"), children=versions)
        if shown.note.items("suggested_tags"):
            accept = partial(
                self._perform, lambda: accept_suggested_tags(app.vault, hit.path), tr("Tag added.")
            )
            yield Command(tr("Accept the suggested tags"), accept, ACCEPT_TAGS_KEYS)
        if duplicate := self._preview.kin.duplicate:

            def merge() -> Callable[[], object]:
                return partial(merges.undo, app, merges.merge(app, hit.path, duplicate.path))

            label = tr("Merge with “{title}”", title=duplicate.title)
            run = partial(self._perform_undoably, merge, tr("Merged."), tr("Undo the merge"))
            yield Command(label, run, MERGE_KEYS)

    def _restoring(self, note: Note, version: Version) -> Command:
        app = self._ui.app

        def restore() -> Callable[[], object]:
            redo.restore_version(app, note, version)
            return partial(redo.restore_version, app, note, app.vault.versions.of(note)[0])

        label = tr("Bring back the earlier text of “{title}”", title=note.title)
        run = partial(self._perform_undoably, restore, tr("Restored."), label)
        return Command(tr("As it was until {time}", time=f"{version.replaced_at:%Y-%m-%d %H:%M}"), run)

    def _redoing(self, hit: Hit) -> Iterator[Command]:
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
        app, self._refused_path = self._ui.app, ""

        def start() -> None:
            note = app.vault.read(hit.path)
            attempt = redo.Attempt(app, note)
            request(app, note.id)
            self._attempts[note.id] = (hit, attempt)
            on_gui(self.on_job_ended, note.id)  # in case it has ended already

        self._perform(start, tr("Working…"))

    def _force(self, hit: Hit) -> None:
        self._redo(hit, partial(redo.fetch_again, force=True))

    def _open(self, hit: Hit) -> None:
        self._leave()
        self._ui.open_note(hit.path)

    def _open_source(self, hit: Hit) -> None:
        self._leave()
        self._ui.open_link(hit.source)
        self._ui.record_opened(hit.path)

    def _copy(self, text: str) -> None:
        self._ui.clipboard.copy(text)
        self._footer.flash(tr("Copied."))

    def _ask_for_tags(self, hit: Hit) -> None:
        def add(answer: str) -> None:
            self._edit(hit, tr("Tag added."), tags=_TAG.findall(answer))

        self._footer.ask(tr("Tag"), tr("Separate several with spaces"), add)

    def _ask_for_untags(self, hit: Hit) -> None:
        def remove(answer: str) -> None:
            self._edit(hit, tr("Tag removed."), untags=_TAG.findall(answer))

        self._footer.ask(tr("Remove a tag"), tr("Separate several with spaces"), remove)

    def _ask_for_remark(self, hit: Hit) -> None:
        def add(answer: str) -> None:
            self._edit(hit, tr("Remark added."), remark=answer)

        self._footer.ask(tr("Remark"), tr("Why is this worth keeping?"), add)

    def _ask_for_title(self, hit: Hit) -> None:
        self._footer.ask(
            tr("New title"), hit.title, lambda answer: self._edit(hit, tr("Saved"), title=answer)
        )

    def _edit(self, hit: Hit, message: str, **changes: Any) -> None:
        self._perform(lambda: edits.annotate(self._ui.app.vault, hit.path, **changes), message)

    def _accept(self, hit: Hit) -> None:
        self._perform(lambda: edits.accept_review(self._ui.app.vault, hit.path), tr("Kept."))

    def _trash(self, hit: Hit) -> None:
        label = tr("Put “{title}” back", title=hit.title)
        self._perform_undoably(
            partial(decisions.trash, self._ui.app, hit.path), tr("Moved to the trash."), label
        )

    def _run_undo(self) -> None:
        if undo := self._undo:
            self._undo = None
            self._perform(undo.run, tr("Undone."))
