"""This module shows the selected note, scrolled to the passage that was found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Any

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QColor, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit, QWidget

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.recall.triage.merges import near_duplicate_of
from kbtray.text.folding import fold
from kbtray.ui.common.background import WorkQueue, timer
from kbtray.ui.common.commands import key_names
from kbtray.ui.common.theme import colours
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import ElidedLabel, Label, column
from kbtray.ui.popup.marks import marked_spans
from kbtray.ui.popup.page import HtmlView
from kbtray.ui.popup.rendering import NOTE_SCHEME, RenderedNote, render
from kbtray.ui.popup.results import describe
from kbtray.vault.note import Note
from kbtray.vault.versions import Version

_LOAD_DELAY_MILLISECONDS = 45  # The list is painted first, and fast typing skips previews.
_RELATED_DELAY_MILLISECONDS = 300  # Finding them holds the index, which the next keystroke needs.
_MOST_RELATED = 3
MERGE_KEYS = "Ctrl+M"
ACCEPT_TAGS_KEYS = "Ctrl+Shift+T"
_STYLE = """
a {{ color: {accent}; text-decoration: none; }}
p, li {{ line-height: 125%; }}
p {{ margin-top: 8px; margin-bottom: 8px; }}
h1, h2, h3, h4, h5, h6 {{ font-size: medium; font-weight: 600; margin-top: 14px; margin-bottom: 4px; }}
h1, h2 {{ font-size: large; }}
blockquote, .muted {{ color: {muted}; }}
.title {{ font-size: 18px; font-weight: 600; margin: 0; }}
.about {{ color: {muted}; font-size: 12px; margin-top: 4px; margin-bottom: 4px; }}
.tags {{ color: {accent}; }}
.error {{ color: {danger}; }}
pre {{ white-space: pre-wrap; font-size: 12px; margin: 0; line-height: 115%; }}
code, td.code {{ background-color: {surface}; }}
table {{ border-collapse: collapse; margin-top: 6px; margin-bottom: 6px; }}
td, th {{ border: 1px solid {line}; }}
"""


@dataclass(frozen=True)
class ShownNote:
    """A ShownNote holds all that was read from the disk for the note in the preview."""

    hit: Hit
    note: Note
    rendered: RenderedNote
    versions: Sequence[Version]


@dataclass(frozen=True)
class RelatedNotes:
    """RelatedNotes lists the notes on the same topic. If one is nearly the same, it is `duplicate` and comes first."""

    hits: Sequence[Hit] = ()
    duplicate: Hit | None = None


class Preview(QWidget):
    """The Preview reads and renders a note in the background, and a moment later lists related notes below it."""

    note_chosen = Signal(str)  # the path of a linked or related note that was clicked

    def __init__(self, ui: UiContext, *, shows_related: bool = True) -> None:
        super().__init__()
        self.shown: ShownNote | None = None
        self.related = RelatedNotes()
        self._ui = ui
        self._drawn: object = None  # everything that went into the page as it is now
        self._shows_related = shows_related
        self._loading = WorkQueue("preview", latest_only=True)
        self._wanted: tuple[Hit, Sequence[str]] | None = None
        self._load_soon = timer(self, _LOAD_DELAY_MILLISECONDS, self._load)
        self._load_related_soon = timer(self, _RELATED_DELAY_MILLISECONDS, self._load_related)
        self._page = HtmlView(_STYLE, margin=18)
        self._page.anchorClicked.connect(self._follow_link)
        self._links = [_Link() for _ in range(_MOST_RELATED)]
        for place, link in enumerate(self._links):
            link.clicked.connect(lambda place=place: self.note_chosen.emit(self.related.hits[place].path))
        self._strip_heading = Label(role="hint")
        self._strip = QFrame()
        self._strip.setObjectName("related")
        self._strip.setLayout(column(self._strip_heading, *self._links, spacing=3, margins=(18, 8, 18, 8)))
        self.setLayout(column(self._page, self._strip, grow=[self._page]))
        self._strip.hide()

    def show_hit(self, hit: Hit | None, words: Sequence[str]) -> None:
        """Show this note soon, with `words` marked in it. None clears the preview."""
        self._wanted = (hit, words) if hit else None
        self._load_related_soon.stop()
        if self.isVisible():  # A hidden preview must cost nothing, and must not start the model.
            self._load_soon.start(_LOAD_DELAY_MILLISECONDS)

    def showEvent(self, _: object) -> None:
        self._page.setAccessibleName(tr("Preview"))
        self._load_soon.start(0)

    def hideEvent(self, _: object) -> None:
        self._load_soon.stop()
        self._load_related_soon.stop()
        self._loading.supersede()
        self._show_message("")

    def scroll_pages(self, pages: int) -> None:
        """Scroll down by this many screenfuls, or up if the number is negative."""
        bar = self._page.verticalScrollBar()
        bar.setValue(bar.value() + pages * int(bar.pageStep() * 0.9))

    def selected_text(self) -> str:
        return self._page.textCursor().selection().toPlainText()

    def _load(self) -> None:
        if not self._wanted:
            self._loading.supersede()
            self._show_message("")
            return
        (hit, words), app, scale = self._wanted, self._ui.app, self.devicePixelRatioF()

        def read() -> ShownNote:
            note = app.vault.read(hit.path)
            resolve = partial(app.indexer.resolve_link, from_path=hit.path)
            rendered = render(app.vault.root, note, hit.passage, resolve, scale)
            return ShownNote(hit, note, rendered, app.vault.versions.of(note))

        self._loading.submit(read, partial(self._show, words), self._show_message)

    def _show_message(self, message: str | KbtrayError) -> None:
        """Show a message, or nothing, in place of a note."""
        self.shown, self._drawn = None, None
        self._page.show_html(escape(str(message)))
        self._show_related(RelatedNotes())

    def _show(self, words: Sequence[str], shown: ShownNote) -> None:
        """Show a note that has been read. If it is the same passage as before, keep the user's place in it."""
        before, self.shown = self.shown, shown
        hit = shown.hit
        html = _header(shown) + shown.rendered.html
        is_same_place = before and (before.hit.path, before.hit.passage) == (hit.path, hit.passage)
        if not is_same_place:
            self._show_related(RelatedNotes())
        # Each change to the index comes here. Drawing again is slow, and would drop the user's selection.
        if (drawn := (hit.path, html, shown.rendered.images, colours())) != self._drawn:
            position = self._page.verticalScrollBar().value()
            self._page.show_html(html, shown.rendered.images)
            self._page.verticalScrollBar().setValue(position)
            self._drawn = drawn
        text = self._page.toPlainText()
        self._page.setExtraSelections([self._mark(*span) for span in marked_spans(text, words)])
        if not is_same_place:
            self._scroll_to(text, hit, words)
        if self._shows_related:
            self._load_related_soon.start()

    def _load_related(self) -> None:
        if self.shown:
            self._loading.submit(partial(self._find_related, self.shown.hit.path), self._show_related)

    def _find_related(self, path: str) -> RelatedNotes:
        app, searcher = self._ui.app, self._ui.app.indexer.searcher
        duplicate = near_duplicate_of(app, searcher, path)
        hits = searcher.related(path, _MOST_RELATED)
        if duplicate:
            hits = [duplicate, *(hit for hit in hits if hit.path != duplicate.path)][:_MOST_RELATED]
        return RelatedNotes(hits, duplicate)

    def _scroll_to(self, text: str, hit: Hit, words: Sequence[str]) -> None:
        """Bring the first marked word of the hit's passage into view."""
        opening = fold(hit.passage.strip().partition("\n")[0])
        start = next((start for start, _ in marked_spans(text, [opening])), 0) if words else 0
        first_word = next((at for at, _ in marked_spans(text, words) if at >= start), start) if start else 0
        self._page.verticalScrollBar().setValue(0)
        cursor = self._page.textCursor()
        cursor.setPosition(first_word)
        # WORKAROUND: Qt lays a document out lazily. Measuring the block makes it lay out that far.
        self._page.document().documentLayout().blockBoundingRect(cursor.block())
        top, height = self._page.cursorRect(cursor).top(), self._page.viewport().height()
        if top > height * 0.55:  # The related notes are about to cover the foot of the page.
            self._page.verticalScrollBar().setValue(top - height // 3)

    def _mark(self, start: int, length: int) -> QTextEdit.ExtraSelection:
        selection: Any = QTextEdit.ExtraSelection()
        cursor = QTextCursor(self._page.document())
        cursor.setPosition(start)
        cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
        selection.cursor = cursor
        selection.format.setBackground(QColor(colours().mark))
        return selection  # type: ignore[no-any-return]

    def _show_related(self, related: RelatedNotes) -> None:
        self.related, hits = related, related.hits
        keys = key_names(MERGE_KEYS)
        merging = tr("Related notes. The first is nearly the same: {keys} merges them.", keys=keys)
        self._strip_heading.setText(merging if related.duplicate else tr("Related notes"))
        for place, link in enumerate(self._links):
            link.setText(hits[place].title if place < len(hits) else "")
            link.setVisible(place < len(hits))
        self._strip.setVisible(bool(hits))

    def _follow_link(self, url: QUrl) -> None:
        if url.scheme() == NOTE_SCHEME:
            self.note_chosen.emit(url.path(QUrl.ComponentFormattingOption.FullyDecoded))
        else:
            self._ui.open_link(bytes(url.toEncoded().data()).decode())


def _header(shown: ShownNote) -> str:
    """Return the HTML above a note's text: its title, origin and tags, and any error, summary or remark."""
    note = shown.note
    private = tr("Private") if note.is_private else ""
    about = escape("  ·  ".join(filter(None, [describe(shown.hit), note.get("author"), private])))
    tags = escape(" ".join(f"#{tag}" for tag in note.tags))
    parts = [
        f'<p class="title">{escape(note.title)}</p>',
        f'<p class="about">{about} &nbsp; <span class="tags">{tags}</span></p>',
    ]
    if note.awaits_content and note.get("error"):
        parts.append(f'<p class="error">{escape(note.get("error"))}</p>')
    if suggested := " ".join(f"#{tag}" for tag in note.items("suggested_tags")):
        offer = tr("{keys} adds {tags}", keys=key_names(ACCEPT_TAGS_KEYS), tags=suggested)
        parts.append(f'<p class="about">{escape(offer)}</p>')
    if summary := note.get("summary"):
        parts.append(f'<p class="muted">{escape(summary)}</p>')
    if remark := note.get("remark"):
        text = escape(remark).replace("\n", "<br>")
        parts.append(f'<table width="100%" cellpadding="8"><tr><td class="code">{text}</td></tr></table>')
    return "".join(parts)


class _Link(ElidedLabel):
    """A _Link is the clickable title of a related note."""

    clicked = Signal()

    def __init__(self) -> None:
        super().__init__(role="link")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, _: object) -> None:
        self.clicked.emit()
