"""This module holds the popup's ask mode, which a query that starts with "?" turns on."""

import re
import threading
from collections.abc import Sequence
from functools import partial
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QWidget

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import column
from kbtray.ui.popup.page import HtmlView

if TYPE_CHECKING:
    from kbtray.recall.answers.answering import Answer
    from kbtray.recall.answers.evidence import Evidence

ASK_MARKS = ("?", "？")
COPY_KEYS = "Ctrl+Shift+C"
_CONTEXT_CHARACTERS = 36  # shown either side of a key sentence
_CUT_WORDS = re.compile("[A-Za-z]*\0[A-Za-z]*")  # the place of a cut, with the halves of words beside it
_STYLE = """
a {{ color: {accent}; text-decoration: none; }}
p {{ margin: 0; line-height: 125%; }}
.answer {{ font-size: 14px; margin: 6px 10px; }}
.hint {{ color: {muted}; font-size: 12px; margin: 8px 10px; }}
.error {{ color: {danger}; font-size: 12px; margin: 8px 10px; }}
.title {{ color: {text}; font-weight: 600; }}
.passage {{ color: {muted}; font-size: 12px; }}
.key {{ color: {text}; background-color: {mark}; }}
.selected {{ background-color: {selection}; }}
"""


class AskPane(QWidget):
    """The AskPane takes the place of the results. It shows an answer above the passages that it cites."""

    citation_chosen = Signal(str)  # the key sentence of the selected passage, or "" if there is none

    def __init__(self, ui: UiContext) -> None:
        super().__init__()
        self.answer: Answer | None = None
        self.is_waiting = False
        self._ui = ui
        self._cancel = threading.Event()
        self._row = 0
        self._chosen = ("", "")
        self._page = HtmlView(_STYLE, margin=8)
        self._page.anchorClicked.connect(self._on_clicked)
        self.setLayout(column(self._page))

    @property
    def selected(self) -> "Evidence | None":
        return self._listed[self._row] if self._row < len(self._listed) else None

    def ask(self, question: str) -> None:
        """Start to answer a question, and show the answer as it grows. An empty question leaves the hint showing."""
        self.cancel()
        if not question.strip():
            return
        app, cancel = self._ui.app, threading.Event()
        self._cancel, self.is_waiting = cancel, True

        def work() -> "Answer":
            with import_lock:  # An idle tray need not hold the code for answers and language models.
                from kbtray.recall.answers.answering import ask  # noqa: PLC0415

            so_far = partial(on_gui, self._show, cancel, True)
            return ask(app, app.indexer.searcher, question, cancel=cancel, on_progress=so_far)

        self._draw()
        in_background(work, partial(self._show, cancel, False), partial(self._fail, cancel))

    def cancel(self) -> None:
        """Stop the model, and clear the pane."""
        self._cancel.set()
        self.answer, self.is_waiting, self._row = None, False, 0
        self._draw()

    def on_keys(self, keys: str) -> bool:
        """Handle a key press, and return whether it was used."""
        if keys in ("Up", "Down") and self._listed:
            self._select(self._row + (1 if keys == "Down" else -1))
            self._scroll_to_selected()
        elif keys == "Esc" and self.is_waiting:
            self.cancel()
        elif keys == COPY_KEYS and self.answer and self.answer.citations:
            sources = [f"[{n}] {c.note.title} {c.note.source}".strip() for n, c in enumerate(self._listed, 1)]
            self._ui.clipboard.copy("\n".join([self.answer.text, "", *sources]))
        else:
            return False
        return True

    def showEvent(self, _: object) -> None:
        self._draw()  # The language or the theme may have changed.

    @property
    def _listed(self) -> "Sequence[Evidence]":
        """Return the passages that the answer cites, or the closest ones if it cites none."""
        return (self.answer.citations or self.answer.closest) if self.answer else ()

    def _show(self, cancel: threading.Event, is_waiting: bool, answer: "Answer") -> None:
        if not cancel.is_set():
            self.answer, self.is_waiting = answer, is_waiting
            self._select(self._row)

    def _fail(self, cancel: threading.Event, error: KbtrayError) -> None:
        if not cancel.is_set():
            self.cancel()
            self._page.show_html(_paragraph("error", str(error)))

    def _on_clicked(self, url: QUrl) -> None:
        self._select(int(url.fragment()))

    def _select(self, row: int) -> None:
        self._row = max(0, min(row, len(self._listed) - 1))
        self._draw()

    def _scroll_to_selected(self) -> None:
        """Scroll no further than is needed to show the selected passage, so that the answer stays in sight."""
        document, bar = self._page.document(), self._page.verticalScrollBar()
        box = document.documentLayout().frameBoundingRect(document.rootFrame().childFrames()[self._row])
        least = box.bottom() - self._page.viewport().height()
        bar.setValue(round(min(max(bar.value(), least), box.top())) if self._row else 0)

    def _draw(self) -> None:
        """Draw the pane again, and emit `citation_chosen` if the selected passage has changed."""
        page, position = self._page, self._page.verticalScrollBar().value()
        page.setAccessibleName(tr("Answer"))
        page.show_html("".join(self._blocks()))
        page.verticalScrollBar().setValue(position)
        chosen = (self.selected.note.path, self.selected.key_sentences[0]) if self.selected else ("", "")
        if chosen != self._chosen:
            self._chosen = chosen
            self.citation_chosen.emit(chosen[1])

    def _blocks(self) -> list[str]:
        if not (answer := self.answer):
            if self.is_waiting:
                return [_paragraph("hint", tr("Looking through your notes…"))]
            return [_paragraph("hint", tr("Type a question and press Enter."))]
        blocks = [_paragraph("error", notice) for notice in answer.notices]
        if answer.is_generated:
            for each in answer.statements:
                marks = "".join(f'<a href="#{place}">[{place + 1}]</a>' for place in each.sources)
                blocks.append(f'<p class="answer">{escape(each.text)} {marks}</p>')
        elif not answer.citations:
            blocks.append(_paragraph("answer", answer.text))
        if self.is_waiting:
            blocks.append(_paragraph("hint", tr("The model is writing. Esc stops it.")))
        elif self._listed:
            heading = tr("From your notes:") if answer.citations else tr("The closest passages:")
            blocks.append(_paragraph("hint", heading))
        is_cited = bool(answer.citations)
        return blocks + [self._passage(row, each, is_cited) for row, each in enumerate(self._listed)]

    def _passage(self, row: int, evidence: "Evidence", is_cited: bool) -> str:
        """Return the HTML of one passage: its key sentences, with the text between them cut short."""
        parts = evidence.parts()
        pieces = []
        for place, (text, is_key) in enumerate(parts):
            if is_key:
                pieces.append(f'<span class="{"key" if is_cited else "passage"}">{escape(text)}</span>')
            elif len(text) > _CONTEXT_CHARACTERS * 2:
                before = text[:_CONTEXT_CHARACTERS] if place > 0 else ""
                after = text[-_CONTEXT_CHARACTERS:] if place < len(parts) - 1 else ""
                pieces.append(escape(_CUT_WORDS.sub("…", f"{before}\0{after}")))
            else:
                pieces.append(escape(text))
        number = f'<a href="#{row}">[{row + 1}]</a> ' if is_cited else ""
        style = "selected" if row == self._row else ""
        title = f'<a class="title" href="#{row}">{escape(evidence.note.title)}</a>'
        return (
            f'<table width="100%" cellpadding="9"><tr><td class="{style}">'
            f'<p>{number}{title}</p><p><a class="passage" href="#{row}">{"".join(pieces)}</a></p></td></tr></table>'
        )


def _paragraph(style: str, text: str) -> str:
    return f'<p class="{style}">{escape(text)}</p>'
