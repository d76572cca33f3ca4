"""This module keeps the tray's icon and its menu up to date."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from kbtray.capture.feature import CLIPBOARD
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.paths import own_command
from kbtray.engine.status import Problem, Status, read_status
from kbtray.features import SourceKind, all_sources
from kbtray.index.semantic.model import has_former_model
from kbtray.jobs.ledger import DAMAGE
from kbtray.processes import ipc
from kbtray.ui.common.background import WorkQueue, on_gui, timer
from kbtray.ui.common.commands import Action, Command, Commands, fill_menu
from kbtray.ui.common.theme import icon
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.desktop.autostart import open_autostart
from kbtray.ui.tray.clipboard_source import FOREVER, ClipboardSource
from kbtray.ui.tray.notices import Notices
from kbtray.ui.tray.problem_menu import ProblemMenu
from kbtray.vault.note import Note

_REFRESH_MILLISECONDS = 200
_PROGRESS_MILLISECONDS = 5_000
_RECENT = 8


@dataclass(frozen=True)
class _Snapshot:
    """A _Snapshot holds what the menu needs from the disk. It is read in the background, so the menu never waits."""

    status: Status | None = None
    recent: list[Note] = field(default_factory=list)
    starts_at_login: bool = False
    has_former_model: bool = False


@dataclass(frozen=True)
class MenuActions:
    """MenuActions gives the menu the actions that other parts of the interface carry out."""

    search: Action
    # It takes the name of a list, such as "problems", or "" for the usual one.
    open_library: Callable[[str], object]
    save_clipboard: Action
    more_commands: Callable[[], list[Command]]
    sign_in: Callable[[str], object]
    open_settings: Callable[[str], object]  # takes the name of a page, or "" for the current one
    quit: Action


class Tray:
    """The Tray shows kbtray's state in its icon, and lists its sources, recent captures and problems in the menu."""

    def __init__(
        self,
        tray_icon: QSystemTrayIcon,
        ui: UiContext,
        clipboard_source: ClipboardSource,
        notices: Notices,
        actions: MenuActions,
    ) -> None:
        self._icon = tray_icon
        self._ui = ui
        self._clipboard_source = clipboard_source
        self._notices = notices
        self._actions = actions
        self._problem_menu = ProblemMenu(
            ui, notices, actions.sign_in, actions.open_settings, partial(actions.open_library, "problems")
        )
        self._snapshot = _Snapshot()
        self._icon_name = ""
        self._autostart = open_autostart(own_command())
        self._reading = WorkQueue("status")
        self._refresh = timer(ui, _REFRESH_MILLISECONDS, self._read_in_background)
        self._follow_progress = timer(ui, _PROGRESS_MILLISECONDS, self.refresh)
        self._menu = QMenu()
        self._menu.aboutToShow.connect(self._fill_menu)
        self._fill_menu()
        tray_icon.setContextMenu(self._menu)
        tray_icon.activated.connect(self._on_activated)
        ui.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Read the status again soon. Many calls in a row cause one reading."""
        if not self._refresh.isActive():
            self._refresh.start()

    def commands(self) -> Commands:
        """Yield the menu's entries. The popup offers them too, for desktops with no tray."""
        ui, actions, clipboard_source = self._ui, self._actions, self._clipboard_source
        yield Command(tr("Save the clipboard now"), actions.save_clipboard)
        yield from clipboard_source.commands()
        yield None
        yield from self._source_commands()
        if clipboard_source.is_paused:
            yield Command(tr("Resume"), partial(clipboard_source.pause, 0))
        else:
            spans = {tr("For 15 minutes"): 900, tr("For an hour"): 3600, tr("Until I resume"): FOREVER}
            pauses = [Command(name, partial(clipboard_source.pause, span)) for name, span in spans.items()]
            yield Command(tr("Pause the clipboard"), children=pauses)
        yield None
        yield from self._model_commands()
        yield Command(tr("Recent captures"), children=list(self._recent_commands()))
        count = self._count_problems()
        heading = tr("Problems ({count})", count=count) if count else tr("No problems")
        yield Command(heading, children=list(self._problem_menu.commands(self._problems(), count)))
        yield Command(tr("Open the vault"), ui.open_vault)
        yield from actions.more_commands()
        yield None
        yield Command(tr("Settings…"), partial(actions.open_settings, ""))
        yield Command(tr("Start at login"), self._toggle_autostart, checked=self._snapshot.starts_at_login)
        yield Command(tr("Quit"), actions.quit)

    def _fill_menu(self) -> None:
        search = Command(tr("Search…"), self._actions.search)
        library = Command(tr("Library…"), partial(self._actions.open_library, ""))
        fill_menu(self._menu, [search, library, *self.commands()])

    def _on_activated(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS a click opens the menu, so it must not open the popup too.
        if reason == QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self._actions.search()

    def _read_in_background(self) -> None:
        self._clipboard_source.drop_answered_questions()
        self._reading.submit(self._read, self._show, self._ui.complain)

    def _read(self) -> _Snapshot:
        app = self._ui.app
        try:
            recent = app.vault.read_all(entry.path for entry in app.vault.catalogue.recent(_RECENT))
        except KbtrayError:
            recent = []
        return _Snapshot(read_status(app), recent, self._autostart.is_enabled(), has_former_model(app))

    def _show(self, snapshot: _Snapshot) -> None:
        """Take a new snapshot into the icon and the menu, and announce new problems that are not about one capture."""
        before = {problem.cause for problem in self._problems()}
        self._snapshot = snapshot
        if snapshot.status and snapshot.status.vectors and not snapshot.status.vectors.is_paused:
            self._follow_progress.start()
        problems = [problem for problem in self._problems() if not problem.is_quiet]
        for problem in problems:
            if problem.key in ("", DAMAGE) and problem.cause not in before:
                self._ui.toasts.warn(problem.cause, list(self._problem_menu.setup_commands(problem)))
        if problems:
            icon_name, tip = "problem", tr("Problems ({count})", count=self._count_problems())
        elif snapshot.status and snapshot.status.jobs["running"]:
            icon_name, tip = "working", tr("Working…")
        elif self._clipboard_source.is_paused or not CLIPBOARD.is_on(self._ui.settings):
            icon_name, tip = "paused", tr("The clipboard is not being watched")
        else:
            icon_name, tip = "kbtray", tr("Watching the clipboard for links")
        self._icon.setToolTip(f"kbtray: {tip}")
        if icon_name != self._icon_name:
            self._icon_name = icon_name
            self._icon.setIcon(icon(icon_name))
        if not self._menu.isVisible():
            self._fill_menu()  # WORKAROUND: Some desktops show the menu without sending `aboutToShow`.

    def _source_commands(self) -> Commands:
        """Yield a switch for each source that the features declare, with its state below it."""
        ui, status, sources = self._ui, self._snapshot.status, all_sources()
        for source in sources:
            is_on = source.is_on(ui.settings)
            if is_on or source.is_offered(ui.settings):
                yield Command(source.title(), partial(self._switch, source, not is_on), checked=is_on)
            if is_on and source is CLIPBOARD:
                asks = ui.settings.capture.ask_first
                yield Command(
                    tr("Ask first"), partial(ui.change_setting, "capture.ask_first", not asks), checked=asks
                )
            if is_on and status and (detail := status.sources[source.name].detail):
                yield Command(detail)
        titles = [each.check_title() for each in sources if each.check_title and each.is_on(ui.settings)]
        check = partial(ipc.notify, ui.app.folders.data, ipc.ENGINE, "check")
        for title in dict.fromkeys(titles):
            yield Command(title, partial(ui.do, check))

    def _switch(self, source: SourceKind, is_on: bool) -> None:
        """Turn a source on or off. One that has not been set up opens its settings page instead."""
        ui = self._ui

        def switch() -> None:
            if is_on and source.needs_setup(ui.settings, ui.app.folders):
                on_gui(self._actions.open_settings, source.name)
            else:
                ui.app.settings_file.set({source.switch: is_on})

        if source is CLIPBOARD:
            self._clipboard_source.switch(is_on)
        else:
            ui.do(switch)

    def _model_commands(self) -> Commands:
        """Yield the search model's progress, and the offer of a better model. Both lead to its settings."""
        open_page, status = partial(self._actions.open_settings, "search"), self._snapshot.status
        if status and status.vectors:
            yield Command(status.vectors.line, open_page)
        if self._snapshot.has_former_model:
            yield Command(tr("Get the better search model…"), open_page)

    def _recent_commands(self) -> Commands:
        for note in self._snapshot.recent:
            yield Command(note.title, partial(self._ui.open_note, note.path))
        if self._snapshot.recent and (commands := self._notices.undo_commands(self._snapshot.recent[:1])):
            yield None
            yield Command(tr("The last capture"), children=commands)

    def problems(self, status: Status | None) -> list[Problem]:
        """Return the desktop's problems and then those of this status.

        A desktop's problem is quiet, and leaves the icon alone, unless a capture could not be saved.
        """
        own = self._ui.problems
        problems = [Problem(cause, is_quiet=name != "unsaved") for name, cause in own.items() if cause]
        return problems + status.problems if status else problems

    def cure_commands(self, problem: Problem) -> Commands:
        """Yield what the user can do about a problem. There may be nothing."""
        return self._problem_menu.cures(problem)

    def _problems(self) -> list[Problem]:
        return self.problems(self._snapshot.status)

    def _count_problems(self) -> int:
        status = self._snapshot.status
        return len(self._problems()) + (status.more_problems if status else 0)

    def _toggle_autostart(self) -> None:
        toggle = partial(self._autostart.set_enabled, not self._snapshot.starts_at_login)
        self._ui.do(toggle, lambda _: self.refresh())
