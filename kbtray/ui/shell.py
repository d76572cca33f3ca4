"""This module wires the tray icon, the popup, the hotkeys and the engine together."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLibraryInfo, QTimer, QTranslator
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from kbtray.app import App
from kbtray.core.events import Event, JobEnded, JobsChanged, NoteChanged, SettingsChanged
from kbtray.core.i18n import current_language, tr
from kbtray.core.loading import load
from kbtray.core.paths import Folders
from kbtray.engine.engine import Engine
from kbtray.extension.registration.places import ExtensionPlaces
from kbtray.jobs.state import StateKey
from kbtray.processes import ipc
from kbtray.ui.common.background import in_background, on_gui
from kbtray.ui.common.commands import Command
from kbtray.ui.common.theme import Theme
from kbtray.ui.common.ui_context import UiContext
from kbtray.ui.common.windows import bring_forward
from kbtray.ui.desktop.opening import obsidian_vaults
from kbtray.ui.idle_memory import IdleMemory, drop_cached_source_code
from kbtray.ui.probe import no_tray_advice
from kbtray.ui.settings.window import SettingsWindow
from kbtray.ui.tray import transcripts
from kbtray.ui.tray.browser_rescue import BrowserRescue
from kbtray.ui.tray.clipboard_source import ClipboardSource
from kbtray.ui.tray.digests import announce_review, digest_commands
from kbtray.ui.tray.hotkeys import Hotkeys
from kbtray.ui.tray.icon import MenuActions, Tray
from kbtray.ui.tray.manual_capture import ManualCapture
from kbtray.ui.tray.notices import Notices
from kbtray.ui.tray.toast import Toasts
from kbtray.ui.welcome import Welcome

if TYPE_CHECKING:
    from kbtray.ui.note_windows import NoteWindows

_NOTE_WINDOWS = "kbtray.ui.note_windows:NoteWindows"
_WAS_WELCOMED = StateKey("welcomed", bool, False)
_ICON_MILLISECONDS = 150  # Loading holds the interpreter, so the icon gets this long to appear first.
_PANEL_WAIT_MILLISECONDS = 4_000  # At login, the desktop's panel may start after kbtray.


class Shell:
    """The Shell builds every part of the running tray, and passes the app's events on to the parts that show them."""

    def __init__(self, qt: QApplication, folders: Folders, tray_icon: QSystemTrayIcon) -> None:
        app = self._app = App(folders)
        app.tokenizer.saves_memory = True
        ui = self._ui = UiContext(app, Toasts(tray_icon))
        self._theme = Theme(qt)
        self._theme.choose(ui.settings.theme)
        self._notices = Notices(ui, BrowserRescue(ui, self._open_settings))
        self._clipboard_source = ClipboardSource(ui, self._notices)
        manual = self._manual = ManualCapture(ui, self._clipboard_source)
        actions = MenuActions(
            search=lambda: self.windows.popup.open(),
            open_library=self.open_library,
            save_clipboard=manual.save_clipboard,
            more_commands=self._more_commands,
            sign_in=manual.sign_in,
            open_settings=self._open_settings,
            quit=qt.exit,
        )
        self._tray = Tray(tray_icon, ui, self._clipboard_source, self._notices, actions)
        self._qt_translator = QTranslator(qt)
        self._follow_language()
        self._built: NoteWindows | None = None
        self._memory = IdleMemory(ui, lambda: bool(self._built and self._built.is_in_use))
        self._settings_window: SettingsWindow | None = None
        self._welcome: QWidget | None = None
        on_hotkeys = {"save_hotkey": manual.save_clipboard, "hotkey": lambda: self.windows.popup.toggle()}
        self._hotkeys = Hotkeys(ui, on_hotkeys)
        self._engine = Engine(app)
        app.events.subscribe(Event, self._on_own_event)
        requests: dict[str, Callable[..., object]] = {
            "show": lambda token: on_gui(lambda: self.windows.popup.open(token)),
            "library": lambda token, path="": on_gui(self.open_library, "", token, path),
            **ipc.hearing(lambda event: on_gui(self._on_event, event)),
        }
        self._server = ipc.Server(folders.data, ipc.TRAY, requests)
        self._engine.start()
        # The icon comes last, so that copying and the hotkey work as soon as it can be seen.
        tray_icon.show()
        self._tray.refresh()
        QTimer.singleShot(_ICON_MILLISECONDS, self._start_warming_up)
        QTimer.singleShot(_PANEL_WAIT_MILLISECONDS, self._check_tray)

    @property
    def windows(self) -> "NoteWindows":
        """Return the popup and the library. They are built on first use, so that the icon need not wait for them."""
        if not self._built:
            self._built = load(_NOTE_WINDOWS)(
                self._ui, self._tray, self._manual, self._memory.on_window_deleted
            )
        return self._built

    def stop(self) -> None:
        """Stop watching the clipboard, finish the work that the user has asked for, and stop the engine."""
        self._server.close()
        self._clipboard_source.finish()
        if self._built:
            self._built.library.close()
        for queue in list(self._ui.queues_to_finish):
            queue.finish()
        self._engine.stop()

    def open_library(self, name: str = "", token: str = "", path: str = "") -> None:
        """Open the library at the list with this name, at the note with this path, or where it is.

        A second launch supplies the token.
        """
        self.windows.popup.hide()
        if path:
            self.windows.library.open_at(path, token)
        else:
            self.windows.library.open(name, token=token)

    def _start_warming_up(self) -> None:
        in_background(self._warm_up, lambda _: self.windows.popup.warm_up(), lambda _: self._tray.refresh())
        in_background(self._refresh_extension, on_error=self._ui.complain)

    def _refresh_extension(self) -> None:
        """Renew the browsers' copy of the extension, in case kbtray has been upgraded or moved."""
        if ExtensionPlaces.of(self._app.folders).is_set_up:
            load("kbtray.extension.registration.installing:refresh")(self._app.folders)

    def _warm_up(self) -> None:
        """Greet a new user and load what the first search needs. This runs in the background."""
        if not self._app.state.get(_WAS_WELCOMED):
            self._app.state.set(_WAS_WELCOMED, True)
            on_gui(self._show_welcome, obsidian_vaults())
        load(_NOTE_WINDOWS)
        self._app.indexer.searcher.warm_up()
        drop_cached_source_code()
        gc.freeze()  # Otherwise each full collection visits every module, and stops all threads for 60 ms.

    def _show_welcome(self, vaults: list[Path]) -> None:
        self._welcome = Welcome(self._ui, vaults)
        bring_forward(self._welcome)

    def _open_settings(self, page: str) -> None:
        self.windows.popup.hide()
        self._settings_window = self._settings_window or SettingsWindow(self._app)
        self._settings_window.open_page(page)

    def _more_commands(self) -> list[Command]:
        digests = Command(tr("Write a digest"), children=digest_commands(self._ui))
        return [digests, *self._manual.commands()]

    def _check_tray(self) -> None:
        """Report a desktop that shows no tray icons, and keep checking until it does."""
        has_tray = QSystemTrayIcon.isSystemTrayAvailable()
        self._ui.set_problem("tray", "" if has_tray else no_tray_advice())
        if not has_tray:
            QTimer.singleShot(_PANEL_WAIT_MILLISECONDS * 5, self._check_tray)

    def _on_own_event(self, event: Event) -> None:
        """Pass an event of this process to the GUI thread, and to the engine if another process runs it."""
        on_gui(self._on_event, event)
        if isinstance(event, JobsChanged | NoteChanged | SettingsChanged) and not self._engine.is_engine:
            self._ui.do(lambda: ipc.publish(self._app.folders.data, ipc.ENGINE, event))

    def _on_event(self, event: Event) -> None:
        """Update the windows after an event of any process."""
        if isinstance(event, SettingsChanged):
            self._follow_settings()
        elif isinstance(event, JobEnded) and event.kind in transcripts.KINDS:
            transcripts.announce_transcript(self._ui, event)
        elif isinstance(event, JobEnded):
            self._notices.on_job_ended(event)
            announce_review(self._ui, event)
        if self._built:
            self._built.on_event(event)
        self._tray.refresh()

    def _follow_language(self) -> None:
        """Translate Qt's own dialogs and context menus into the current language."""
        self._language = current_language()
        QApplication.removeTranslator(self._qt_translator)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if self._language == "zh" and self._qt_translator.load("qtbase_zh_CN", folder):
            QApplication.installTranslator(self._qt_translator)

    def _follow_settings(self) -> None:
        """Apply changed settings. After a change of language, windows with fixed texts are built anew."""
        before, self._ui.settings = self._ui.settings, self._app.settings
        is_new_language = self._language != current_language()
        self._theme.choose(self._ui.settings.theme)
        if is_new_language:
            self._follow_language()
            if old := self._settings_window:
                self._settings_window = None
                if old.isVisible():
                    self._open_settings("")
                old.close()
        self._hotkeys.follow_settings()
        self._clipboard_source.follow_switch()
        if self._built:
            is_new_vault = before.vault != self._ui.settings.vault
            self._built.follow_settings(is_new_language=is_new_language, is_new_vault=is_new_vault)
