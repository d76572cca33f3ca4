"""What can be done with the selected note."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from kbtray.capture import redo
from kbtray.context import Context
from kbtray.i18n import tr
from kbtray.index.results import Hit
from kbtray.recall import merges
from kbtray.recall.tags import accept_suggested_tags
from kbtray.ui.commands import Command, Commands, key_names
from kbtray.ui.desk import Desk
from kbtray.ui.popup.footer import Footer
from kbtray.ui.popup.preview import ACCEPT_TAGS_KEYS, MERGE_KEYS, Preview
from kbtray.vault import edits
from kbtray.vault.note import REVIEW

_UNDO_KEYS = "Ctrl+Z"


class NoteActions:
    def __init__(self, desk: Desk, footer: Footer, preview: Preview, leave: Callable[[], object]) -> None:
        self._desk = desk
        self._footer = footer
        self._preview = preview
        self._leave = leave
        self._undo: Callable[[], object] | None = None

    def commands(self, hit: Hit | None) -> Commands:
        if hit:
            yield from self._reading(hit)
            yield None
            yield Command(tr("Add a tag"), partial(self._ask_for_tags, hit), "Ctrl+T")
            yield Command(tr("Add a remark"), partial(self._ask_for_remark, hit), "Ctrl+R")
            yield from self._suggested(hit)
            if hit.status == REVIEW:
                yield Command(tr("Keep it as it is"), partial(self._accept, hit), "Ctrl+S")
            yield from self._redoing(hit)
            yield Command(tr("Move to the trash"), partial(self._trash, hit), "Ctrl+D")
        if self._undo:
            yield Command(tr("Undo"), self._run_undo, _UNDO_KEYS)

    def forget_undo(self) -> None:
        self._undo = None

    def _perform(self, work: Callable[[], object], message: str) -> None:
        self._desk.work.submit(work, lambda _: self._footer.flash(message), self._footer.flash)

    def _perform_undoably(self, work: Callable[[], Callable[[], object]], message: str) -> None:
        """`work` returns the way to undo it."""

        def done(undo: Callable[[], object]) -> None:
            self._undo = undo
            self._footer.flash(tr("{message} {keys} undoes it.", message=message, keys=key_names(_UNDO_KEYS)))

        self._desk.work.submit(work, done, self._footer.flash)

    def _reading(self, hit: Hit) -> Iterator[Command]:
        yield Command(tr("Open the note"), partial(self._open, hit), "Return")
        if hit.source:
            yield Command(tr("Open the source"), partial(self._open_source, hit), "Ctrl+Return")
        file = self._desk.file_of(hit.path)
        yield Command(tr("Copy the link"), partial(self._copy, hit.source or file.as_uri()), "Ctrl+L")
        yield Command(tr("Copy the note's path"), partial(self._copy, str(file)), "Ctrl+Shift+L")

    def _suggested(self, hit: Hit) -> Iterator[Command]:
        shown, app = self._preview.shown, self._desk.app
        if not shown or shown.hit.path != hit.path:
            return
        if shown.note.items("suggested_tags"):
            accept = partial(
                self._perform, lambda: accept_suggested_tags(app.vault, hit.path), tr("Tag added.")
            )
            yield Command(tr("Accept the suggested tags"), accept, ACCEPT_TAGS_KEYS)
        if duplicate := self._preview.kin.duplicate:

            def merge() -> Callable[[], object]:
                return partial(merges.undo, app, merges.merge(app, hit.path, duplicate.path))

            label = tr("Merge with “{title}”", title=duplicate.title)
            yield Command(label, partial(self._perform_undoably, merge, tr("Merged.")), MERGE_KEYS)

    def _redoing(self, hit: Hit) -> Iterator[Command]:
        if hit.kind == "web":
            yield Command(tr("Fetch again"), partial(self._redo, hit, redo.fetch_again), "F5")
            whole_page = partial(redo.extract_again, whole_page=True)
            yield Command(tr("Keep the whole page"), partial(self._redo, hit, whole_page))
        if hit.kind in ("web", "file", "image"):
            yield Command(tr("Extract again"), partial(self._redo, hit, redo.extract_again))

    def _redo(self, hit: Hit, request: Callable[[Context, str], object]) -> None:
        app = self._desk.app
        self._perform(lambda: request(app, app.vault.read(hit.path).id), tr("Working…"))

    def _open(self, hit: Hit) -> None:
        self._leave()
        self._desk.open_note(hit.path)

    def _open_source(self, hit: Hit) -> None:
        self._leave()
        self._desk.open_link(hit.source)
        self._desk.record_opened(hit.path)

    def _copy(self, text: str) -> None:
        self._desk.clipboard.copy(text)
        self._footer.flash(tr("Copied."))

    def _ask_for_tags(self, hit: Hit) -> None:
        def add(answer: str) -> None:
            tags = re.split(r"[\s,，、]+", answer)
            self._perform(lambda: edits.annotate(self._desk.app.vault, hit.path, tags), tr("Tag added."))

        self._footer.ask(tr("Tag"), tr("Separate several with spaces"), add)

    def _ask_for_remark(self, hit: Hit) -> None:
        def add(answer: str) -> None:
            self._perform(
                lambda: edits.annotate(self._desk.app.vault, hit.path, remark=answer), tr("Remark added.")
            )

        self._footer.ask(tr("Remark"), tr("Why is this worth keeping?"), add)

    def _accept(self, hit: Hit) -> None:
        self._perform(lambda: edits.accept_review(self._desk.app.vault, hit.path), tr("Kept."))

    def _trash(self, hit: Hit) -> None:
        app = self._desk.app

        def trash() -> Callable[[], object]:
            app.ledger.cancel(app.vault.read(hit.path).id)
            return partial(app.vault.restore, hit.path, app.vault.trash(hit.path))

        self._perform_undoably(trash, tr("Moved to the trash."))

    def _run_undo(self) -> None:
        if undo := self._undo:
            self._undo = None
            self._perform(undo, tr("Undone."))
