"""This module follows the user through a note, to remember their place and to tell when they have finished it."""

from PySide6.QtCore import QObject, Signal

from kbtray.recall.history import History
from kbtray.ui.common.background import timer
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.reader.loading import LoadedNote
from kbtray.ui.reader.text_view import TextView

_SAVE_MILLISECONDS = 800
_LOOK_MILLISECONDS = 1000
_LOOKS_AT_A_SHORT_NOTE = 4


class ReadingProgress(QObject):
    """ReadingProgress counts only what the user does. A jump to a match or to a remembered place changes nothing."""

    reached_end = Signal(str, bool)  # the note's path, and whether the user had to scroll

    def __init__(self, ui: UiContext, view: TextView) -> None:
        super().__init__(view)
        self._loaded: LoadedNote | None = None
        self._ui, self._view = ui, view
        self._has_ended = False
        self._looks = 0
        self._save_soon = timer(self, _SAVE_MILLISECONDS, self.save_place)
        self._look_again = timer(self, _LOOK_MILLISECONDS, self._count_look, repeats=True)
        self._is_place_unsaved = False
        view.scrolled.connect(self._follow)

    def start_over(self) -> None:
        """Save the place in the note that is leaving, and get ready for another."""
        self.save_place()
        self._look_again.stop()
        self._loaded, self._has_ended, self._looks = None, False, 0

    def follow(self, loaded: LoadedNote | None) -> None:
        """Take the version of the note that the view now shows."""
        self._loaded = loaded
        self._follow(is_by_user=False)

    def save_place(self) -> None:
        if self._loaded and self._is_place_unsaved:
            view, app, note = self._view, self._ui.app, self._loaded.shown.note
            position, _ = view.first_line()
            place = view.document.place_of(position) if position > view.document.body_start else None
            self._ui.work.submit(lambda: app.shared(History).remember_place(note, place))
        self._is_place_unsaved = False

    def note_jump(self) -> None:
        """Remember the place that the user has chosen to jump to."""
        self._is_place_unsaved = True
        self._save_soon.start()

    def _follow(self, is_by_user: bool) -> None:
        if is_by_user:
            self.note_jump()
        view = self._view
        if (
            self._has_ended
            or not self._loaded
            or not self._loaded.is_whole
            or self._loaded.shown.note.awaits_content
        ):
            return
        if view.fits:
            if not self._look_again.isActive():
                self._look_again.start()
        elif view.was_scrolled_down and view.is_at_end:
            self._end(was_scrolled=True)

    def _count_look(self) -> None:
        view = self._view
        if not view.fits:
            self._look_again.stop()
        elif view.isVisible() and view.isActiveWindow() and view.is_at_end:
            self._looks += 1
            if self._looks >= _LOOKS_AT_A_SHORT_NOTE:
                self._end(was_scrolled=False)

    def _end(self, *, was_scrolled: bool) -> None:
        assert self._loaded
        self._has_ended = True
        self._look_again.stop()
        self.reached_end.emit(self._loaded.shown.note.path, was_scrolled)
