"""This module notices which notes the user opens and finishes in the library."""

from functools import partial

from PySide6.QtCore import QObject

from kbtray.core.i18n import tr
from kbtray.recall.triage import decisions
from kbtray.ui.common.background import timer
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.library.browsing import Browsing
from kbtray.ui.library.lists import NEVER_OPENED
from kbtray.ui.notes.footer import Footer
from kbtray.ui.notes.performer import Performer
from kbtray.ui.reader.reader import Reader

_OPENED_MILLISECONDS = 10_000


class Attention(QObject):
    """Attention records a note as opened when the user stays on it, and marks it as read at its end.

    A note that needs no scrolling is marked only if the user went to it, and only until they change something.
    Otherwise marking it as unread, or undoing a change, would be followed by marking it as read.
    """

    def __init__(
        self, ui: UiContext, reader: Reader, browsing: Browsing, performer: Performer, footer: Footer
    ) -> None:
        super().__init__(reader)
        self._ui, self._reader, self._browsing = ui, reader, browsing
        self._performer, self._footer = performer, footer
        self._key: int | None = None
        self._stayed = timer(self, _OPENED_MILLISECONDS, self._record_opened)
        reader.shown_changed.connect(self._on_shown)
        reader.reached_end.connect(self._on_reached_end)

    def _on_shown(self) -> None:
        if (key := self._reader.shown.hit.key if self._reader.shown else None) != self._key:
            self._key = key
            self._stayed.start()

    def _record_opened(self) -> None:
        shown, browsing = self._reader.shown, self._browsing
        is_attended = browsing.is_in_hand and self._reader.isVisible() and self._reader.isActiveWindow()
        if shown and is_attended and browsing.request.chosen.name != NEVER_OPENED:
            self._ui.record_opened(shown.note.path)

    def _on_reached_end(self, path: str, was_scrolled: bool) -> None:
        shown = self._reader.shown
        if (
            shown
            and shown.note.is_unread
            and not shown.note.status
            and (was_scrolled or self._browsing.is_note_chosen)
        ):
            mark, flash = partial(decisions.annotate, self._ui.app, path, read=True), self._footer.flash
            self._performer.work.submit(mark, lambda _: flash(tr("Marked as read.")), flash)
