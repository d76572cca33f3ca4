"""This module joins the popup and the library to each other and to the tray. It is loaded after the icon is up."""

from functools import partial

from kbtray.core.events import Event, IndexUpdated, JobEnded
from kbtray.engine.status import read_status
from kbtray.index.job_kinds import EMBED, INDEX
from kbtray.ui.common.commands import Action
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.library.contents import ProblemSource
from kbtray.ui.library.launcher import LibraryLauncher
from kbtray.ui.popup.window import Popup, PopupLinks
from kbtray.ui.tray.icon import Tray
from kbtray.ui.tray.manual_capture import ManualCapture

_INDEX_JOBS = (INDEX.name, EMBED.name)


class NoteWindows:
    """NoteWindows holds the two windows that show notes, and keeps them up to date."""

    def __init__(self, ui: UiContext, tray: Tray, manual: ManualCapture, on_library_closed: Action) -> None:
        problems = ProblemSource(
            lambda: tray.problems(read_status(ui.app, most_problems=None)), tray.cure_commands
        )
        self.library = LibraryLauncher(ui, problems, on_library_closed)
        open_library = partial(self.library.open, "")
        self.popup = Popup(ui, PopupLinks(tray.commands, manual.save_dropped, manual.save_text, open_library))

    @property
    def is_in_use(self) -> bool:
        return self.popup.isVisible() or self.library.window is not None

    def on_event(self, event: Event) -> None:
        if isinstance(event, JobEnded):
            self.popup.on_job_ended(event.key)
        if isinstance(event, IndexUpdated) or (isinstance(event, JobEnded) and event.kind in _INDEX_JOBS):
            self.popup.refresh()
        if self.library.window:
            self.library.window.on_event(event)

    def follow_settings(self, *, is_new_language: bool, is_new_vault: bool) -> None:
        if is_new_language:
            self.popup.retranslate()
        self.popup.refresh()
        # The library's texts are fixed when it is built, and its rows and what it can undo belong to one vault.
        if self.library.window and (is_new_language or is_new_vault):
            self.library.close()
            self.library.open()
