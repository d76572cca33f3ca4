"""This module holds the popup's ask mode, which a query that starts with "?" turns on."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.loading import import_lock
from kbtray.text.inert import inert
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.commands import Command, command_for
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import column
from kbtray.ui.popup import answer_page
from kbtray.ui.popup.answer_page import paragraph
from kbtray.ui.popup.page import HtmlView

if TYPE_CHECKING:
    from kbtray.recall.answers.answering import Answer
    from kbtray.recall.answers.evidence import Evidence

ASK_MARKS = ("?", "？")
COPY_KEYS, SOURCE_KEYS, NEW_KEYS = "Ctrl+Shift+C", "Tab", "Ctrl+N"
# The field holds this while it awaits a follow-up. Deleting it, or typing over it, ends the conversation.
_FOLLOW_UP = "? "


class AskPane(QWidget):
    """The AskPane takes the place of the results. It answers the question in `field`, above the passages that it cites.

    Once a model has answered, the field is cleared for a follow-up, and the earlier answers stay on the page.
    """

    changed = Signal()  # The answer, the selected passage or the width that it needs has changed.

    def __init__(self, ui: UiContext, field: QLineEdit) -> None:
        super().__init__()
        self.answer: Answer | None = None
        self.is_waiting = False
        self._ui, self._field = ui, field
        self._asked = ""  # the question that the answer is for
        # The last of these is shown unless another is awaited.
        self._conversation: list[tuple[str, Answer]] = []
        self._shows_source = False
        self._cancel = threading.Event()
        self._row = 0
        self._followed_to = 0
        self._page = HtmlView(answer_page.STYLE, margin=8)
        self._page.anchorClicked.connect(self._on_clicked)
        self.setLayout(column(self._page))

    @property
    def selected(self) -> "Evidence | None":
        return self._listed[self._row] if self._row < len(self._listed) else None

    @property
    def is_wide(self) -> bool:
        """Return whether it needs the whole window. Quoted passages are read beside their notes instead."""
        return not (self.selected and self._shows_source) if self._is_written else not self.selected

    @property
    def has_new_question(self) -> bool:
        is_answered = self._typed == self._asked and (self.is_waiting or not self._conversation)
        return bool(self._typed) and not is_answered

    @property
    def awaits_follow_up(self) -> bool:
        return bool(self._conversation) and not self.is_waiting

    def follow_field(self) -> None:
        """Stop answering, because the question has been changed. A conversation stays while a follow-up is typed."""
        if not self._field.text().startswith(_FOLLOW_UP) and self._conversation:
            self._conversation.clear()
            self.cancel()
        elif self.is_waiting or (self._asked and not self._conversation):
            self.cancel()

    def cancel(self) -> None:
        """Stop the model, and go back to the conversation's last answer, or else clear the pane."""
        self._cancel.set()
        self._asked, self.answer = self._conversation[-1] if self._conversation else ("", None)
        self.is_waiting, self._shows_source, self._row = False, False, 0
        self._draw()

    def commands(self) -> Iterator[Command]:
        if self._is_written and self.selected and not self._typed:
            label = tr("Hide the source") if self._shows_source else tr("Show the source")
            yield Command(label, self._toggle_source, SOURCE_KEYS)
        if self._conversation:
            yield Command(tr("New question"), partial(self._field.setText, ASK_MARKS[0]), NEW_KEYS)
        if self.answer and self.answer.citations:
            yield Command(tr("Copy the answer"), partial(self._copy, self.answer), COPY_KEYS)

    def on_keys(self, keys: str) -> bool:
        """Handle a key press, and return whether it was used."""
        if keys == "Return" and self.has_new_question:
            self._ask(self._typed)
        elif keys in ("Up", "Down") and self._listed:
            self._select(self._row + (1 if keys == "Down" else -1))
            self._scroll_to_selected(is_upwards=keys == "Up")
        elif keys in ("PgUp", "PgDown") and self.is_wide:
            bar = self._page.verticalScrollBar()
            bar.setValue(bar.value() + bar.pageStep() * (9 if keys == "PgDown" else -9) // 10)
        elif run := command_for(keys, self.commands()):
            run()
        elif keys == "Esc" and self.is_waiting:
            self.cancel()
        else:
            return False
        return True

    def showEvent(self, _: object) -> None:
        self._draw()  # The language or the theme may have changed.

    @property
    def _typed(self) -> str:
        return self._field.text()[1:].strip()

    @property
    def _is_written(self) -> bool:
        """Return whether the page has a model's words, or is about to."""
        return bool(self.is_waiting or self._conversation)

    @property
    def _listed(self) -> "Sequence[Evidence]":
        """Return the passages that the answer cites, or the closest ones if it cites none."""
        return (self.answer.citations or self.answer.closest) if self.answer else ()

    def _ask(self, question: str) -> None:
        """Start to answer a question, and show the answer as it grows."""
        self._cancel.set()
        app, cancel = self._ui.app, threading.Event()
        earlier = self._conversation[-1][1].turns if self._conversation else ()
        self._cancel, self._asked, self.answer, self.is_waiting, self._row = cancel, question, None, True, 0
        self._followed_to = self._page.verticalScrollBar().value()

        def work() -> "Answer":
            with import_lock:  # An idle tray need not hold the code for answers and language models.
                from kbtray.recall.answers.answering import ask  # noqa: PLC0415

            so_far = partial(on_gui, self._show, cancel, True)
            return ask(
                app, app.indexer.searcher, question, earlier=earlier, cancel=cancel, on_progress=so_far
            )

        self._draw()
        in_background(work, partial(self._show, cancel, False), partial(self._fail, cancel))

    def _show(self, cancel: threading.Event, is_waiting: bool, answer: "Answer") -> None:
        if cancel.is_set():
            return
        self.answer, self.is_waiting = answer, is_waiting
        if answer.notes:  # As a search, the list has its chips, follows changes and leads to the library.
            self._field.setText(f"{answer.notes.query} ")
        elif not is_waiting and (answer.is_generated or self._conversation):
            self._conversation.append((self._asked, answer))
            self._field.setText(_FOLLOW_UP)
        self._select(self._row)

    def _fail(self, cancel: threading.Event, error: KbtrayError) -> None:
        if not cancel.is_set():
            self.cancel()
            self._page.show_html(paragraph("error", str(error)))

    def _copy(self, answer: "Answer") -> None:
        sources = [f"[{n}] {c.note.title} {c.note.source}".strip() for n, c in enumerate(answer.citations, 1)]
        self._ui.clipboard.copy(
            inert("\n".join([answer.text, "", *sources]))
        )  # It may be pasted into Obsidian.

    def _toggle_source(self) -> None:
        self._shows_source = not self._shows_source
        self._draw()

    def _on_clicked(self, url: QUrl) -> None:
        self._shows_source = True
        self._select(int(url.fragment()))

    def _select(self, row: int) -> None:
        self._row = max(0, min(row, len(self._listed) - 1))
        self._draw()

    def _scroll_to_selected(self, *, is_upwards: bool) -> None:
        """Scroll no further than is needed to show the selected passage, so that the answer stays in sight."""
        document, bar = self._page.document(), self._page.verticalScrollBar()
        frame = document.rootFrame().childFrames()[self._row - len(self._listed)]
        box = document.documentLayout().frameBoundingRect(frame)
        if is_upwards and not self._row:
            self._page.scrollToAnchor("latest")
        else:
            bar.setValue(
                round(min(max(bar.value(), box.bottom() - self._page.viewport().height()), box.top()))
            )

    def _draw(self) -> None:
        """Draw the pane again, at the place to which it was scrolled."""
        page, position = self._page, self._page.verticalScrollBar().value()
        # A follow-up starts at the foot of the page, and moves up as its answer grows, unless the user scrolls.
        follows_answer = position == self._followed_to
        page.setAccessibleName(tr("Answer"))
        self.changed.emit()
        page.show_html("".join([*self._earlier_turns(), *self._latest_turn()]))
        page.verticalScrollBar().setValue(position)
        if follows_answer:
            page.scrollToAnchor("latest")
            self._followed_to = page.verticalScrollBar().value()

    def _earlier_turns(self) -> Iterator[str]:
        for question, answer in self._conversation[: None if self.is_waiting else -1]:
            yield paragraph("question", question)
            yield from answer_page.written_answer(answer.blocks, has_links=False)
            yield from (paragraph("hint", each) for each in answer.notices)
            yield answer_page.source_list(answer.citations)
            yield "<hr>" if answer.blocks else paragraph("answer", answer.text) + "<hr>"

    def _latest_turn(self) -> Iterator[str]:
        answer = self.answer
        if self._is_written:
            yield f'<p class="question"><a name="latest"></a>{escape(self._asked)}</p>'
        if not answer:
            yield paragraph(
                "hint",
                tr("Looking through your notes…")
                if self.is_waiting
                else tr("Type a question and press Enter."),
            )
            return
        if answer.is_generated:
            yield from answer_page.written_answer(answer.blocks, has_links=True)
        elif not answer.citations:
            yield paragraph("answer", answer.text)
        yield from (
            paragraph("notice" if answer.is_generated else "error", notice) for notice in answer.notices
        )
        if self.is_waiting:
            yield paragraph("hint", tr("The model is writing. Esc stops it."))
        elif self._listed:
            yield paragraph(
                "hint", tr("From your notes:") if answer.citations else tr("The closest passages:")
            )
        for row, each in enumerate(self._listed):
            yield answer_page.passage(
                row,
                each,
                is_cited=bool(answer.citations),
                is_selected=row == self._row,
                is_brief=answer.is_generated,
            )
