"""This module decides whether, and when, a key that is pressed in the library acts.

Single letters change notes there, so a key must meet the note that it was meant for, and typed words must do nothing.
"""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QWidget

from kbtray.ui.common.background import ignore, timer
from kbtray.ui.common.commands import pressed_keys
from kbtray.ui.library import keys as library_keys
from kbtray.ui.library.browsing import Browsing
from kbtray.ui.library.list_pane import SEARCH_KEYS
from kbtray.ui.notes.held_keys import held_keys
from kbtray.ui.notes.performer import Performer

_TYPING_PAUSE_MILLISECONDS = 1_000
_LETTER_GAP_MILLISECONDS = 400  # Letters that follow each other sooner than this may be one word.
_NEVER_WAITING = ("Tab", "Shift+Backtab", "Esc", "Ctrl+W")
_TYPING_AIDS = (Qt.Key.Key_Shift, Qt.Key.Key_CapsLock, Qt.Key.Key_Backspace, Qt.Key.Key_Delete)


class KeyRouter(QObject):
    """The KeyRouter gives key presses to `on_keys`, which returns whether they have a command."""

    strayed = Signal()  # The user seems to be typing words, and no field has the keyboard.

    def __init__(
        self, window: QWidget, browsing: Browsing, performer: Performer, on_keys: Callable[[str], bool]
    ) -> None:
        super().__init__(window)
        self._window, self._browsing, self._on_keys = window, browsing, on_keys
        self._performer = performer
        self._early: list[QKeyEvent] = []
        self._word = timer(self, _LETTER_GAP_MILLISECONDS, ignore)
        self._changes_before_word = 0
        self._stray_typing = timer(self, _TYPING_PAUSE_MILLISECONDS, ignore)
        browsing.listed.connect(self._press_early_keys)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Take over the keys of each widget that has this router as its event filter."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyRelease:
            held_keys.note_release(event)
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        keys = library_keys.usual_keys(pressed_keys(event))
        if held_keys.is_repeat(event) and not library_keys.may_repeat(keys):
            return True
        if self._browsing.is_waiting and (self._early or keys not in _NEVER_WAITING):
            self._early.append(QKeyEvent(event.type(), event.key(), event.modifiers(), event.text()))
        elif not self._drops(event, keys):
            self._act(event, keys)
        return True

    def _drops(self, event: QKeyEvent, keys: str) -> bool:
        """Tell whether this key belongs to words that are typed astray. A pause, Enter or an arrow ends those."""
        if not self._stray_typing.isActive():
            return False
        if (_is_character(event) and keys != SEARCH_KEYS) or event.key() in _TYPING_AIDS:
            self._stray_typing.start()
            return True
        self._stray_typing.stop()
        return keys == "Return"

    def _act(self, event: QKeyEvent, keys: str) -> None:
        """Run a key's command. If the key shows that a word is being typed, undo what its first letters did."""
        if not (self._word.isActive() and _is_character(event)):
            self._changes_before_word = self._performer.change_count
        has_command, focus = self._on_keys(keys), self._window.focusWidget()
        is_in_field = bool(focus and focus.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled))
        # A highlight needs a selection, so H is always meant as a shortcut.
        if _is_character(event) and not is_in_field and keys != "H":
            self._word.start()
        else:
            self._word.stop()
        lacks_field = keys in library_keys.FOLLOWED_BY_TEXT and not is_in_field
        is_stray = _is_character(event) and not has_command and keys not in library_keys.SOMETIMES_OFFERED
        if lacks_field or is_stray:
            self._stray_typing.start()
            has_changed_notes = self._performer.change_count > self._changes_before_word
            self._performer.undo_since(self._changes_before_word)
            if has_changed_notes or not lacks_field:  # Otherwise the command may have said what it lacks.
                self._performer.work.submit(ignore, lambda _: self.strayed.emit())  # This follows the undos.

    def _press_early_keys(self) -> None:
        """Press again the keys that came before the list did, since they were meant for its notes.

        Each goes to whatever has the keyboard by then. After an L, the letters are a tag and no commands.
        """
        early, self._early = self._early, []
        for event in early:
            QApplication.sendEvent(self._window.focusWidget() or self._window, event)


def _is_character(event: QKeyEvent) -> bool:
    shortcut = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
    return bool(event.text()) and event.text().isprintable() and not event.modifiers() & shortcut
