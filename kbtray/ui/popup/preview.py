"""The selected note, scrolled to the passage that was found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Any

from PySide6.QtCore import Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QColor, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit, QVBoxLayout, QWidget

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.recall.triage.merges import near_duplicate_of
from kbtray.text.folding import fold
from kbtray.ui.common.background import WorkQueue
from kbtray.ui.common.commands import key_names
from kbtray.ui.common.theme import colours
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import ElidedLabel, Label
from kbtray.ui.popup.marks import marked_spans
from kbtray.ui.popup.page import HtmlView
from kbtray.ui.popup.rendering import NOTE_SCHEME, RenderedNote, render
from kbtray.ui.popup.results import describe
from kbtray.vault.note import Note
from kbtray.vault.versions import Version

_SETTLE_MILLISECONDS = 45  # the list is painted first, and typing skips previews
_LINGER_MILLISECONDS = 300  # finding related notes holds the index, which the next keystroke needs
_RELATED = 3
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
    hit: Hit
    note: Note
    rendered: RenderedNote
    versions: Sequence[Version]


@dataclass(frozen=True)
class RelatedNotes:
    related: Sequence[Hit] = ()
    duplicate: Hit | None = None


class Preview(QWidget):
    note_chosen = Signal(str)

    def __init__(self, ui: UiContext, *, shows_kin: bool = True) -> None:
        super().__init__()
        self.shown: ShownNote | None = None
        self.kin = RelatedNotes()
        self._ui = ui
        self._drawn: object = None
        self._shows_kin = shows_kin
        self._loading = WorkQueue("preview", latest_only=True)
        self._wanted: tuple[Hit, Sequence[str]] | None = None
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._settle.timeout.connect(self._load)
        self._linger = QTimer(self, singleShot=True, interval=_LINGER_MILLISECONDS)
        self._linger.timeout.connect(self._load_kin)
        self._page = HtmlView(_STYLE, margin=18)
        self._page.anchorClicked.connect(self._follow)
        self._strip = QFrame()
        self._links = [_Link() for _ in range(_RELATED)]
        self._strip_heading = Label(role="hint")
        strip = QVBoxLayout(self._strip)
        self._strip.setObjectName("related")
        strip.setContentsMargins(18, 8, 18, 8)
        strip.setSpacing(3)
        for widget in (self._strip_heading, *self._links):
            strip.addWidget(widget)
        for place, link in enumerate(self._links):
            link.clicked.connect(lambda place=place: self.note_chosen.emit(self.kin.related[place].path))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._page, 1)
        layout.addWidget(self._strip)
        self._strip.hide()

    def show_hit(self, hit: Hit | None, words: Sequence[str]) -> None:
        self._wanted = (hit, words) if hit else None
        self._linger.stop()
        if self.isVisible():  # a hidden preview must cost nothing, and must not start the model
            self._settle.start(_SETTLE_MILLISECONDS)

    def showEvent(self, _: object) -> None:
        self._page.setAccessibleName(tr("Preview"))
        self._settle.start(0)

    def hideEvent(self, _: object) -> None:
        self._settle.stop()
        self._linger.stop()
        self._loading.supersede()
        self._say("")

    def scroll_pages(self, pages: int) -> None:
        bar = self._page.verticalScrollBar()
        bar.setValue(bar.value() + pages * int(bar.pageStep() * 0.9))

    def selected_text(self) -> str:
        return self._page.textCursor().selection().toPlainText()

    def _load(self) -> None:
        if not self._wanted:
            self._loading.supersede()
            self._say("")
            return
        (hit, words), app, scale = self._wanted, self._ui.app, self.devicePixelRatioF()

        def read() -> ShownNote:
            note = app.vault.read(hit.path)
            resolve = partial(app.indexer.resolve_link, from_path=hit.path)
            rendered = render(app.vault.root, note, hit.passage, resolve, scale)
            return ShownNote(hit, note, rendered, app.vault.versions.of(note))

        self._loading.submit(
            read, lambda shown: self._show(shown, words), lambda error: self._say(str(error))
        )

    def _say(self, text: str) -> None:
        self.shown, self._drawn = None, None
        self._page.show_html(escape(text))
        self._show_kin(RelatedNotes())

    def _show(self, shown: ShownNote, words: Sequence[str]) -> None:
        before, self.shown = self.shown, shown
        html = _header(shown) + shown.rendered.html
        is_same_place = before and (before.hit.path, before.hit.passage) == (
            shown.hit.path,
            shown.hit.passage,
        )
        if not is_same_place:
            self._show_kin(RelatedNotes())
        # Each change to the index comes here. Drawing again is slow, and would drop the user's selection.
        if (drawn := (shown.hit.path, html, shown.rendered.images, colours())) != self._drawn:
            position = self._page.verticalScrollBar().value()
            self._page.show_html(html, shown.rendered.images)
            self._page.verticalScrollBar().setValue(position)
            self._drawn = drawn
        text = self._page.toPlainText()
        self._page.setExtraSelections([self._mark(*span) for span in marked_spans(text, words)])
        if not is_same_place:
            self._scroll_to(text, shown.hit, words)
        if self._shows_kin:
            self._linger.start()

    def _load_kin(self) -> None:
        if self.shown:
            self._loading.submit(partial(self._find_kin, self.shown.hit.path), self._show_kin)

    def _find_kin(self, path: str) -> RelatedNotes:
        app, searcher = self._ui.app, self._ui.app.indexer.searcher
        duplicate = near_duplicate_of(app, searcher, path)
        others = [
            hit for hit in searcher.related(path, _RELATED) if not duplicate or hit.path != duplicate.path
        ]
        return RelatedNotes([duplicate, *others][:_RELATED] if duplicate else others, duplicate)

    def _scroll_to(self, text: str, hit: Hit, words: Sequence[str]) -> None:
        opening = fold(hit.passage.strip().partition("\n")[0])
        start = next((start for start, _ in marked_spans(text, [opening])), 0) if words else 0
        first_word = next((at for at, _ in marked_spans(text, words) if at >= start), start) if start else 0
        self._page.verticalScrollBar().setValue(0)
        cursor = self._page.textCursor()
        cursor.setPosition(first_word)
        self._page.document().documentLayout().blockBoundingRect(cursor.block())  # lays out that far
        top, height = self._page.cursorRect(cursor).top(), self._page.viewport().height()
        if top > height * 0.55:  # the related notes will cover the foot
            self._page.verticalScrollBar().setValue(top - height // 3)

    def _mark(self, start: int, length: int) -> QTextEdit.ExtraSelection:
        selection: Any = QTextEdit.ExtraSelection()
        cursor = QTextCursor(self._page.document())
        cursor.setPosition(start)
        cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
        selection.cursor = cursor
        selection.format.setBackground(QColor(colours().mark))
        return selection  # type: ignore[no-any-return]

    def _show_kin(self, kin: RelatedNotes) -> None:
        self.kin, hits = kin, kin.related
        merging = tr(
            "Related notes. The first is nearly the same: {keys} merges them.", keys=key_names(MERGE_KEYS)
        )
        self._strip_heading.setText(merging if kin.duplicate else tr("Related notes"))
        for place, link in enumerate(self._links):
            link.setText(hits[place].title if place < len(hits) else "")
            link.setVisible(place < len(hits))
        self._strip.setVisible(bool(hits))

    def _follow(self, url: QUrl) -> None:
        if url.scheme() == NOTE_SCHEME:
            self.note_chosen.emit(url.path(QUrl.ComponentFormattingOption.FullyDecoded))
        else:
            self._ui.open_link(bytes(url.toEncoded().data()).decode())


def _header(shown: ShownNote) -> str:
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
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__(role="link")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, _: object) -> None:
        self.clicked.emit()
