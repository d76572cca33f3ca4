"""This module lists, below the popup's preview, the notes that are related to the one in it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.recall.triage.merges import near_duplicate_of
from kbtray.ui.common.background import WorkQueue, timer
from kbtray.ui.common.commands import key_names
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import ElidedLabel, Label, column
from kbtray.ui.notes.actions import MERGE_KEYS

_DELAY_MILLISECONDS = 350  # Finding them holds the index, which the next keystroke needs.
_MOST_RELATED = 3


class RelatedNotes(QFrame):
    """RelatedNotes lists the notes on the same topic. If one is nearly the same, it is `duplicate` and comes first."""

    note_chosen = Signal(str)  # its path

    def __init__(self, ui: UiContext) -> None:
        super().__init__()
        self.hits: Sequence[Hit] = ()
        self.duplicate: Hit | None = None
        self._app = ui.app
        self._path = ""
        self._loading = WorkQueue("related", latest_only=True)
        self._load_soon = timer(self, _DELAY_MILLISECONDS, self._load)
        self._links = [_Link() for _ in range(_MOST_RELATED)]
        for place, link in enumerate(self._links):
            link.clicked.connect(lambda place=place: self.note_chosen.emit(self.hits[place].path))
        self._heading = Label(role="hint")
        self.setObjectName("related")
        self.setLayout(column(self._heading, *self._links, spacing=3, margins=(18, 8, 18, 8)))
        self.hide()

    def follow(self, path: str) -> None:
        """List the notes that are related to this one, in a moment. With an empty path, list none."""
        self._loading.supersede()
        self._load_soon.stop()
        if path != self._path:
            self._path = path
            self._show(([], None))
        if path:
            self._load_soon.start()

    def _load(self) -> None:
        self._loading.submit(partial(self._find, self._path), self._show)

    def _find(self, path: str) -> tuple[list[Hit], Hit | None]:
        searcher = self._app.indexer.searcher
        duplicate = near_duplicate_of(self._app, searcher, path)
        hits = searcher.related(path, _MOST_RELATED)
        if duplicate:
            hits = [duplicate, *(hit for hit in hits if hit.path != duplicate.path)][:_MOST_RELATED]
        return hits, duplicate

    def _show(self, found: tuple[list[Hit], Hit | None]) -> None:
        self.hits, self.duplicate = found
        merging = tr(
            "Related notes. The first is nearly the same: {keys} merges them.", keys=key_names(MERGE_KEYS)
        )
        self._heading.setText(merging if self.duplicate else tr("Related notes"))
        for place, link in enumerate(self._links):
            link.setText(self.hits[place].title if place < len(self.hits) else "")
            link.setVisible(place < len(self.hits))
        self.setVisible(bool(self.hits))


class _Link(ElidedLabel):
    """A _Link is the clickable title of a related note."""

    clicked = Signal()

    def __init__(self) -> None:
        super().__init__(role="link")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, _: object) -> None:
        self.clicked.emit()
