"""This module decides when the reader's note is read, and does so in the background."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from kbtray.core.errors import KbtrayError
from kbtray.index.search.results import Hit
from kbtray.text.syntax import parse
from kbtray.ui.common.background import WorkQueue, in_background, timer
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.reader.assets import Assets
from kbtray.ui.reader.document import Block, Document, Link
from kbtray.ui.reader.loading import TEXT_PIXELS, LoadedNote, Opening, open_note, refreshed
from kbtray.ui.reader.text_view import TextView
from kbtray.ui.reader.typesetter import typesetter

T = TypeVar("T")
_PREVIEW_DELAY_MILLISECONDS = 45  # The list is painted first, and fast typing skips previews.
_WHOLE_DELAY_MILLISECONDS = (
    120  # The first part is painted first, and passing over a note parses no more of it.
)


class Loader(QObject):
    """The Loader reads the wanted note while its view is visible. Its threads end when the view is deleted."""

    opened = Signal(object, object)  # the Opening of another note, and the words to mark
    updated = Signal(object, object)  # a LoadedNote of the same note, and the words to mark
    emptied = Signal(object)  # a Document that is empty, or says why the note cannot be read

    def __init__(self, ui: UiContext, view: TextView, *, is_preview: bool) -> None:
        super().__init__(view)
        self._app, self._view, self._is_preview = ui.app, view, is_preview
        self._hit: Hit | None = None
        self._words: Sequence[str] = ()
        self._loaded: LoadedNote | None = None
        self._has_opened_one = self._is_busy = self._is_outdated = False
        # Parsing a huge note cannot be stopped, so it has a queue of its own and the next note does not wait for it.
        self._opening = WorkQueue("reader", latest_only=True)
        self._parsing = WorkQueue("reader's parser", latest_only=True)
        self._load_soon = timer(self, 0, self.load)
        if not is_preview:
            # This loads the parser while the window is still being built.
            self._parsing.submit(partial(parse, ""))
        self.destroyed.connect(partial(_close, [self._opening, self._parsing], view.assets))

    def want(self, hit: Hit | None, words: Sequence[str]) -> None:
        if not (_is_same_note(hit, self._hit) and list(words) == self._words):
            self._drop_work()
        self._hit, self._words = hit, list(words)
        self._load_soon.start(_PREVIEW_DELAY_MILLISECONDS if self._is_preview else 0)

    def catch_up(self) -> None:
        """Read the wanted note now, unless that is about to happen anyway."""
        if not self._load_soon.isActive():
            self.load()

    def load(self) -> None:
        """Read the wanted note now, or read it again."""
        self._load_soon.stop()
        if not (hit := self._hit):  # Even a hidden view is emptied, or it would reappear with the wrong note.
            self.unload()
        elif not self._view.isVisible():
            return
        elif self._is_busy:  # Starting again at each change of the index might mean never finishing.
            self._is_outdated = True
        elif (
            self._loaded
            and _is_same_note(hit, self._loaded.shown.hit)
            and (self._loaded.is_whole or self._words == self._view.words)
        ):
            work = partial(refreshed, self._app, hit, self._loaded)
            self._submit(self._parsing, work, partial(self._update, self._words))
        else:
            self._open(hit)

    def unload(self, reason: Sequence[Block] = ()) -> None:
        self._load_soon.stop()
        self._drop_work()
        self._loaded = None
        self.emptied.emit(Document(reason))

    def find_file(self, link: Link, then: Callable[[str | None], object]) -> None:
        """Give `then` the path in the vault to which a link of the note leads, or None."""
        if self._loaded:
            in_background(
                partial(self._loaded.files.path_of, link), lambda path: isValid(self) and then(path)
            )

    def _submit(self, queue: WorkQueue, work: Callable[[], T], then: Callable[[T], object]) -> None:
        def finish(result: T) -> None:
            self._is_busy = False
            then(result)
            if self._is_outdated:
                self.catch_up()

        self._is_busy, self._is_outdated = True, False
        queue.submit(work, finish, self._fail)

    def _drop_work(self) -> None:
        self._opening.supersede()
        self._parsing.supersede()
        self._is_busy = False

    def _open(self, hit: Hit) -> None:
        app, words, is_preview = self._app, self._words, self._is_preview
        is_first = not (self._has_opened_one or is_preview)

        def read() -> tuple[Opening, int | None]:
            pixels = app.state.get(TEXT_PIXELS) if is_first else None
            return open_note(app, hit, words, remembers=not is_preview), pixels

        def show(result: tuple[Opening, int | None]) -> None:
            opening, pixels = result
            self._loaded, self._has_opened_one = opening.loaded, True
            if pixels:
                self._view.set_pixels(pixels)
                in_background(typesetter.wake)
            self.opened.emit(opening, words)
            if not opening.loaded.is_whole:
                self._load_soon.start(_WHOLE_DELAY_MILLISECONDS)

        self._submit(self._opening, read, show)

    def _update(self, words: Sequence[str], loaded: LoadedNote) -> None:
        self._loaded = loaded
        self.updated.emit(loaded, words)

    def _fail(self, error: KbtrayError) -> None:
        self.unload([Block("error", str(error))])


def _is_same_note(first: Hit | None, second: Hit | None) -> bool:
    return bool(first and second and (first.path == second.path or (first.key and first.key == second.key)))


def _close(queues: Sequence[WorkQueue], assets: Assets, *_: object) -> None:
    for queue in queues:
        queue.close()
    assets.start_over(None)
