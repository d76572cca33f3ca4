"""This module is the reader: one note, with find, an outline and highlights. The popup's preview is a reader too."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import unquote

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from kbtray.core.i18n import tr
from kbtray.index.search.results import Hit
from kbtray.ui.common.commands import Command, Commands, command_for, pressed_keys
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.widgets import column, row
from kbtray.ui.reader.document import Document, Link
from kbtray.ui.reader.find_bar import FindBar
from kbtray.ui.reader.highlighter import Highlighter
from kbtray.ui.reader.loader import Loader
from kbtray.ui.reader.loading import TEXT_PIXELS, LoadedNote, Opening, ShownNote
from kbtray.ui.reader.look import NORMAL_PIXELS, PREVIEW_PIXELS
from kbtray.ui.reader.matches import position_of_match
from kbtray.ui.reader.outline import Outline
from kbtray.ui.reader.progress import ReadingProgress
from kbtray.ui.reader.text_view import TextView

_SMALLEST_PIXELS, _LARGEST_PIXELS = 12, 32


class Reader(QWidget):
    """The Reader shows a whole note. A preview is smaller, takes no focus, and does not follow the user's progress."""

    shown_changed = Signal()
    note_chosen = Signal(str)  # the path of a linked note that was clicked
    tag_chosen = Signal(str)
    suggestion_accepted = Signal(str)
    whole_page_chosen = Signal(object)  # the Hit of the note
    reached_end = Signal(str, bool)  # the note's path, and whether the user had to scroll
    edited = Signal(str, object)  # what was done, and a function that undoes it off the GUI thread
    message = Signal(str)

    def __init__(self, ui: UiContext, *, is_preview: bool = False) -> None:
        super().__init__()
        self.shown: ShownNote | None = None
        self.view = TextView(PREVIEW_PIXELS, margin=20) if is_preview else TextView(NORMAL_PIXELS, margin=36)
        self._ui, self._is_preview = ui, is_preview
        self._is_in_part = False
        self._loader = Loader(ui, self.view, is_preview=is_preview)
        self._find_bar, self._outline = FindBar(self.view), Outline(self.view)
        self._highlighter = Highlighter(ui, self.view, has_keyboard=not is_preview)
        self._progress = ReadingProgress(ui, self.view)
        self._left_for_footnote: dict[str, int] = {}  # where the user was when they went to each footnote
        self.setLayout(column(self._find_bar, row(self.view, self._outline, spacing=0)))
        self.setFocusProxy(self.view)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus if is_preview else Qt.FocusPolicy.StrongFocus)
        self.view.link_chosen.connect(self._follow_link)
        self._loader.opened.connect(self._open)
        self._loader.updated.connect(self._update)
        self._loader.emptied.connect(self._empty)
        self._highlighter.message.connect(self.message)
        self._highlighter.edited.connect(self.edited)
        self._highlighter.edited.connect(self._loader.load)
        self._progress.reached_end.connect(self.reached_end)
        self._outline.jumped.connect(self._progress.note_jump)

    def show_hit(self, hit: Hit | None, words: Sequence[str]) -> None:
        """Show this note soon, with `words` marked in it. The same note keeps its place, and None clears the page."""
        self._loader.want(hit, words)

    def commands(self) -> Commands:
        if not self.shown:
            return []
        if self._is_preview:
            return self._highlighter.commands()
        return [
            *self._highlighter.commands(),
            None,
            Command(tr("Find in this note"), self._find_bar.open, "Ctrl+F"),
            Command(tr("Next match"), partial(self._find_bar.step, 1), "F3"),
            Command(tr("Previous match"), partial(self._find_bar.step, -1), "Shift+F3"),
            Command(tr("Outline"), self._outline.toggle, "O", checked=not self._outline.isHidden()),
            None,
            Command(tr("Larger text"), lambda: self._resize_text(self.view.look.pixels + 1), "Ctrl+="),
            Command(tr("Smaller text"), lambda: self._resize_text(self.view.look.pixels - 1), "Ctrl+-"),
            Command(tr("Normal text size"), lambda: self._resize_text(NORMAL_PIXELS), "Ctrl+0"),
        ]

    def scroll_pages(self, pages: int) -> None:
        """Scroll down by this many screenfuls, or up if the number is negative."""
        self.view.scroll_pages(pages)

    def start_selecting(self) -> None:
        """Give the text the keyboard, with a caret."""
        self.view.show_caret()

    def selected_text(self) -> str:
        return self.view.selected_text()

    def showEvent(self, _: object) -> None:
        self.view.setAccessibleName(tr("Preview") if self._is_preview else tr("Reader"))
        self._loader.catch_up()

    def hideEvent(self, _: object) -> None:
        self._highlighter.finish()
        self._progress.save_place()
        if self._is_preview:  # A hidden preview must cost nothing.
            self._loader.unload()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if run := command_for(pressed_keys(event), self.commands()):
            run()
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and not self._is_preview:
            self._resize_text(self.view.look.pixels + round(event.angleDelta().y() / 120))

    def _open(self, opening: Opening, words: Sequence[str]) -> None:
        view, loaded = self.view, opening.loaded
        self._leave_note()
        view.words = words
        view.assets.add(loaded.files, opening.pictures)
        if opening.is_match or not opening.position:
            view.show_document(loaded.document)
            view.reveal(opening.position)
        else:
            view.show_document(loaded.document, opening.position, 0)
        self._take(loaded)

    def _update(self, loaded: LoadedNote, words: Sequence[str]) -> None:
        view, end_sought = self.view, 0
        if loaded.document is not view.document:
            view.assets.add(loaded.files, {})
            # If the user went to an end of the note's first part, they meant the end of the note.
            end_sought = view.end_sought if self._is_in_part else 0
            self._highlighter.loaded = None
            view.replace_document(loaded.document)
        if words != view.words:
            view.words = words
            view.viewport().update()
            if words or self._is_preview:
                view.reveal(position_of_match(loaded.document, loaded.shown.hit, words))
        self._take(loaded)
        if end_sought:
            view.scroll_to_end(end_sought)

    def _empty(self, message: Document) -> None:
        self._leave_note()
        self.view.show_document(message)
        self._take(None)

    def _leave_note(self) -> None:
        self._highlighter.finish()
        self._highlighter.loaded = None
        self._progress.start_over()
        self._left_for_footnote.clear()
        self.view.clear_selection()
        self.view.assets.start_over(None)

    def _take(self, loaded: LoadedNote | None) -> None:
        """Tell the other parts, and the window, what the view now shows."""
        before, self.shown = self.shown, loaded.shown if loaded else None
        self._highlighter.loaded, self._is_in_part = loaded, bool(loaded and not loaded.is_whole)
        if not self._is_preview:
            self._progress.follow(loaded)
        self._find_bar.refresh()
        if self.shown != before:
            self.shown_changed.emit()

    def _resize_text(self, pixels: int) -> None:
        pixels, state = max(_SMALLEST_PIXELS, min(pixels, _LARGEST_PIXELS)), self._ui.app.state
        self.view.set_pixels(pixels)
        self._ui.do(lambda: state.set(TEXT_PIXELS, pixels))

    def _follow_link(self, link: Link) -> None:
        match link.kind:
            case "web":
                self._ui.open_link(link.target)
            case "tag":
                self.tag_chosen.emit(link.target)
            case "suggestion":
                self.suggestion_accepted.emit(link.target)
            case "whole page":
                self.whole_page_chosen.emit(self.shown and self.shown.hit)
            case "comment":
                self._highlighter.edit_comment(int(link.target))
            case "file" | "name":
                self._loader.find_file(link, partial(self._open_file, link))
            case _:
                self._jump_along(link)

    def _open_file(self, link: Link, path: str | None) -> None:
        """Follow a link to another note. Any other file might be a program, so it is never opened."""
        if path and path.endswith(".md"):
            self.note_chosen.emit(path)
        elif path:
            self.message.emit(tr("{name} is not a note, so it does not open here.", name=path))
        else:
            self.message.emit(tr("The vault has no note called {name}.", name=unquote(link.target)))

    def _jump_along(self, link: Link) -> None:
        view = self.view
        if link.kind == "footnote":
            self._left_for_footnote[link.target] = view.chosen_position
        way_back = self._left_for_footnote.get(link.target) if link.kind == "reference" else None
        position = way_back or view.document.destination_of(Link(link.kind, unquote(link.target)))
        if position is not None:
            view.reveal(position := min(position, len(view.document.text)))
            view.point_out(position)
