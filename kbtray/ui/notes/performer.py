"""This module makes the user's changes to notes in the background, says how they went, and can undo each."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.recall.triage.bulk import BulkResult, run_all
from kbtray.ui.common.background import WorkQueue, ignore, on_gui
from kbtray.ui.common.commands import Action, Command, key_names
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.notes.footer import Footer

UNDO_KEYS = "Ctrl+Z"


class Plan(NamedTuple):
    """A Plan has the steps of one change, each of which returns its own undo, and what to say when all is done."""

    message: str
    steps: Sequence[Callable[[], object]]
    note_count: int = 1


@dataclass(eq=False)
class _Change:
    """A _Change can be undone from the moment that it is asked for, since its undo waits its turn in the queue."""

    label: str
    restore_rows: Action = ignore
    is_lasting: bool = False
    undos: Sequence[Action] = ()
    notes_per_step: float = 1
    stop: threading.Event = field(default_factory=threading.Event)


class Performer(QObject):
    """A Performer carries out one window's changes in order, and keeps them so that they can be undone step by step."""

    changed = Signal()  # There is something else to undo, or nothing.
    finished = Signal()  # A change has been made or undone.

    def __init__(self, ui: UiContext, footer: Footer) -> None:
        super().__init__(footer)
        self.work = WorkQueue("changes")
        self.undo_keys = UNDO_KEYS  # as the messages name them
        self._ui, self._footer = ui, footer
        self._changes: list[_Change] = []
        self._running: threading.Event | None = None  # Setting it stops the change whose progress is shown.
        self._is_closed = False
        ui.queues_to_finish.add(self.work)

    def perform(self, label: str, plan: Callable[[], Plan], restore_rows: Action = ignore) -> None:
        """Make a change. `restore_rows` puts the list back as it was, if the change fails or is undone."""
        change = _Change(label, restore_rows)

        def work() -> tuple[Plan, BulkResult]:
            made = plan()
            change.notes_per_step = made.note_count / max(len(made.steps), 1)
            result = self._run_all(made.steps, label, change.stop, change.notes_per_step)
            change.undos = result.undos
            return made, result

        self._changes.append(change)
        self.changed.emit()
        self.work.submit(work, lambda done: self._on_done(change, *done), partial(self._on_failed, change))

    def remember(self, label: str, undo: Action, message: str, *, is_lasting: bool = False) -> None:
        """Offer to undo a change that has been made elsewhere. `forget` spares one that is lasting."""
        self._changes.append(_Change(label, is_lasting=is_lasting, undos=[undo]))
        self._offer_undo(message)
        self.changed.emit()

    def commands(self) -> list[Command]:
        if not self._changes:
            return []
        return [Command(tr("Undo “{action}”", action=self._changes[-1].label), self._undo, UNDO_KEYS)]

    @property
    def change_count(self) -> int:
        return len(self._changes)

    def undo_since(self, change_count: int) -> None:
        """Undo the changes that were asked for since there were this many."""
        while len(self._changes) > change_count:
            self._undo()

    def stop(self) -> bool:
        """Stop a long change where it has got to, and return whether one was under way."""
        running, self._running = self._running, None
        if running:
            running.set()
        return running is not None

    def forget(self) -> None:
        """Withdraw the offers to undo, so that a key pressed much later has no surprising effect."""
        self._changes = [change for change in self._changes[-1:] if change.is_lasting]

    def close(self) -> None:
        """Let the window go. The changes that have been asked for are still made."""
        self._is_closed = True
        self.work.close()

    def _run_all(
        self, steps: Sequence[Action], label: str, stop: threading.Event, notes_per_step: float
    ) -> BulkResult:
        def progress(done: int, total: int) -> None:
            on_gui(
                self._show_progress, label, stop, round(done * notes_per_step), round(total * notes_per_step)
            )

        return run_all(self._ui.app.vault, steps, progress, stop)

    def _show_progress(self, label: str, stop: threading.Event, done: int, total: int) -> None:
        if not (self._is_closed or stop.is_set()):
            self._running = stop
            text = tr("{action}: {done} of {total}. Esc stops.", action=label, done=done, total=total)
            self._footer.show_progress(text, done, total)

    def _on_done(self, change: _Change, plan: Plan, result: BulkResult) -> None:
        self._running = None
        self.finished.emit()
        if result.errors and not result.undos:
            self._on_failed(change, result.errors[0])
        elif result.errors or result.left:
            change.restore_rows()  # The rows of the notes that did go are removed again when the index follows.
            change.restore_rows = ignore
            cause = str(result.errors[0]) if result.errors else tr("Stopped.")
            done = round(len(result.undos) * change.notes_per_step)
            counts = tr("{done} of {total} done.", done=done, total=plan.note_count)
            self._footer.flash(f"{self._with_undo(counts)} {cause}", 20)
        elif plan.note_count > 1:
            self._offer_undo(tr("{count} notes: {message}", count=plan.note_count, message=plan.message))
        else:
            self._offer_undo(plan.message)

    def _on_failed(self, change: _Change, error: KbtrayError) -> None:
        if change in self._changes:
            self._changes.remove(change)
            change.restore_rows()
        self._footer.flash(error, 10)
        self.changed.emit()

    def _offer_undo(self, message: str) -> None:
        self._footer.flash(self._with_undo(message), 6)

    def _with_undo(self, message: str) -> str:
        return tr("{message} {keys} undoes it.", message=message, keys=key_names(self.undo_keys))

    def _undo(self) -> None:
        if not self._changes:
            return
        change, stop = self._changes.pop(), threading.Event()
        change.stop.set()  # What has not been done yet need not be done and then undone.

        def undo() -> BulkResult:
            result = self._run_all(change.undos, tr("Undo"), stop, change.notes_per_step)
            if not result.left and 0 < len(result.errors) == len(change.undos):
                change.restore_rows = ignore  # No note has come back, so no row may.
            change.undos = change.undos[len(change.undos) - result.left :]
            return result

        def undone(result: BulkResult) -> None:
            self._running = None
            self.finished.emit()
            if result.left:
                self._changes.append(change)
                self.changed.emit()
            else:
                change.restore_rows()
            message = tr("Stopped.") if result.left else tr("Undone.")
            self._footer.flash(result.errors[0] if result.errors else message)

        self.changed.emit()
        self.work.submit(undo, undone, self._footer.flash)
