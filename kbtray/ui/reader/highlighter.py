"""This module acts on the reader's selection: it copies it, and makes, comments on and removes highlights."""

from collections.abc import Callable
from functools import partial

import shiboken6
from PySide6.QtCore import QObject, QPoint, QRectF, Qt, Signal
from PySide6.QtWidgets import QMenu

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.ui.common.commands import Command, fill_menu
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.reader.cards import Bubble, CommentPrompt
from kbtray.ui.reader.loading import LoadedNote
from kbtray.ui.reader.text_view import TextView
from kbtray.vault.highlights import add_highlight, remove_highlight, set_comment
from kbtray.vault.note import Edit, Note
from kbtray.vault.store import Vault

_CONTEXT_LENGTH = 20_000  # The text before a passage tells it from its repeats.

Change = Callable[[Vault], Note]


class Highlighter(QObject):
    """The Highlighter offers its commands to the keyboard, in a bubble beside the selection, and in a context menu."""

    edited = Signal(str, object)  # what was done, and the function that undoes it
    message = Signal(str)

    def __init__(self, ui: UiContext, view: TextView, *, has_keyboard: bool) -> None:
        super().__init__(view)
        self.loaded: LoadedNote | None = None
        self._ui, self._view, self._has_keyboard = ui, view, has_keyboard
        self._bubble = Bubble(view)
        self._prompt = CommentPrompt(view)
        view.selection_changed.connect(self._place_bubble)
        view.scrolled.connect(self._place_bubble)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._open_menu)

    def commands(self) -> list[Command]:
        number = self._chosen_highlight()
        has_comment = number is not None and self.loaded and self.loaded.highlights[number].comment
        label = tr("Highlight") if number is None else tr("Remove highlight")
        commands = [Command(label, self._toggle, "H" if self._has_keyboard else "")]
        if self._has_keyboard:
            commands.append(Command(tr("Edit comment") if has_comment else tr("Comment"), self._comment, "C"))
        return [*commands, Command(tr("Copy"), self._copy, "Ctrl+C")]

    def edit_comment(self, number: int) -> None:
        if self._has_keyboard and self.loaded and self.loaded.is_whole:
            change = partial(_comment_change, self.loaded.shown.note, number)
            self._ask(self.loaded.highlights[number].comment, change, tr("Comment saved."))

    def finish(self) -> None:
        """Save a comment that is being typed, because its note is about to leave."""
        self._prompt.finish()

    def _chosen_highlight(self) -> int | None:
        """Return the number of the highlight that holds the caret or the whole selection, if there is one."""
        view, (start, end) = self._view, self._view.selection
        if not (view.has_caret and self.loaded and self.loaded.is_whole):
            return None
        return view.document.highlight_around(start, end)

    def _toggle(self) -> None:
        if self.loaded and (number := self._chosen_highlight()) is not None:
            note = self.loaded.shown.note
            self._edit(
                lambda vault: remove_highlight(vault, _unchanged(vault, note), number),
                tr("Highlight removed."),
            )
        elif change := self._addition():
            self._edit(change(""), tr("Highlighted."))

    def _comment(self) -> None:
        if (number := self._chosen_highlight()) is not None:
            self.edit_comment(number)
        elif change := self._addition():
            self._ask("", change, tr("Highlighted."))

    def _copy(self) -> None:
        text, number = self._view.selected_text(), self._chosen_highlight()
        if not text and self.loaded and number is not None:
            text = self.loaded.highlights[number].text
        self._bubble.hide()
        try:
            if text:
                self._ui.clipboard.copy(text)
            self.message.emit(tr("Copied.") if text else tr("Select a passage first."))
        except KbtrayError as error:
            self.message.emit(str(error))

    def _addition(self) -> Callable[[str], Change] | None:
        """Return a function from a comment to the change that highlights the selection, or say why there is none."""
        document, (start, end) = self._view.document, self._view.selection
        start = max(start, document.body_start)
        if not (self.loaded and start < end and (passage := document.passage(start, end)).strip()):
            self.message.emit(
                tr("Select a passage of the note's text first, with the mouse or Shift and the arrows.")
            )
            return None
        path = self.loaded.shown.note.path
        before = document.passage(max(document.body_start, start - _CONTEXT_LENGTH), start)
        return lambda comment: lambda vault: add_highlight(vault, path, passage, comment, before=before)

    def _ask(self, comment: str, change: Callable[[str], Change], done: str) -> None:
        def save(typed: str) -> None:
            self._edit(change(typed), done, on_error=partial(self._ask, typed, change, done))

        self._bubble.hide()
        self._prompt.ask(comment, self._selection_line(), save)

    def _edit(self, change: Change, done: str, on_error: Callable[[], None] | None = None) -> None:
        vault, ui = self._ui.app.vault, self._ui

        def report(undo: Callable[[], None]) -> None:
            if shiboken6.isValid(self):
                self.edited.emit(done, undo)

        def report_failure(error: KbtrayError) -> None:
            if not shiboken6.isValid(self) or not self._view.isVisible():
                ui.complain(error)
                return
            self.message.emit(str(error))
            if on_error:
                on_error()

        assert self.loaded
        self._view.clear_selection()
        ui.work.submit(partial(_perform, vault, self.loaded.shown.note.path, change), report, report_failure)

    def _selection_line(self) -> QRectF:
        """Return the part of a line beside which a card belongs: the selection's last line, or the caret's."""
        view, (start, end) = self._view, self._view.selection
        if not view.has_caret:
            return QRectF(view.mapFromGlobal(view.cursor().pos()), view.mapFromGlobal(view.cursor().pos()))
        line_start, _ = view.line_around(max(start, end - 1))
        return next(view.rects_of(max(start, line_start), end), view.caret_rect(end))

    def _place_bubble(self) -> None:
        view = self._view
        if view.is_dragging:
            self._prompt.finish()
        is_wanted = view.anchor != view.caret or self._chosen_highlight() is not None
        is_busy = (
            view.is_dragging or view.is_selection_a_match or view.shows_caret or not self._prompt.isHidden()
        )
        if is_wanted and not is_busy and 0 < (line := self._selection_line()).bottom() < view.height():
            self._bubble.offer(self.commands(), line)
        else:
            self._bubble.hide()

    def _open_menu(self, point: QPoint) -> None:
        if self._view.anchor != self._view.caret or self._chosen_highlight() is not None:
            self._bubble.hide()
            fill_menu(menu := QMenu(self._view), self.commands())
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(self._view.viewport().mapToGlobal(point))


def _comment_change(note: Note, number: int, comment: str) -> Change:
    return lambda vault: set_comment(vault, _unchanged(vault, note), number, comment)


def _unchanged(vault: Vault, shown: Note) -> str:
    """Return the note's path, unless its text has changed so that a number may now mean another highlight."""
    if vault.read(shown.path).body != shown.body:
        raise KbtrayError(tr("The note has just changed. Please try again."))
    return shown.path


def _perform(vault: Vault, path: str, change: Change) -> Callable[[], None]:
    """Make a change, and return the function that undoes it."""
    with vault.locked():
        before, after = vault.read(path), change(vault)

    def put_text_back(note: Note) -> Edit:
        # Only the text goes back, so it does not matter if the note has been tagged or marked as read since.
        if note.written_body != after.written_body:
            raise KbtrayError(tr("The note's text has changed since, so this cannot be undone."))
        return Edit(written_body=before.written_body)

    def undo() -> None:
        vault.edit(path, put_text_back)

    return undo
