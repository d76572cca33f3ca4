"""This module holds the settings page that sets the browser extension up."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.core.paths import Folders
from kbtray.extension.feature import EXTENSION
from kbtray.extension.registration import checking, installing
from kbtray.extension.registration.installing import BrowserState
from kbtray.extension.registration.places import ExtensionPlaces
from kbtray.extension.registration.steps import loading_steps
from kbtray.settings.file import SettingsFile
from kbtray.ui.common.background import WorkQueue, in_background, on_gui
from kbtray.ui.common.widgets import Label, button, change_role, row
from kbtray.ui.desktop.opening import open_folder
from kbtray.ui.settings.controls import copy_button
from kbtray.ui.settings.form import Form


class ExtensionPage(Form):
    """The ExtensionPage registers kbtray with the browsers, says how that stands, and gives the steps that remain."""

    def __init__(self, app: App) -> None:
        super().__init__(app, tr("Browser extension"))
        self._places = ExtensionPlaces.of(app.folders)
        self._looking = WorkQueue("extension", latest_only=True)
        self._state = Label()
        self._install = button(tr("Install"), partial(self._change, _install), "primary")
        self._remove = button(tr("Remove"), partial(self._change, installing.uninstall))
        self.add(tr("Set-up"), self._state, row(self._install, self._remove, None))
        self._switch = self.switch(EXTENSION.switch, tr("Save what the extension sends"))
        self.add("", self._switch)

        # The steps are in a field, so that an address in them can be selected and copied.
        self._steps = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._steps.setFixedHeight(340)
        copy = copy_button(tr("Copy the folder's path"), lambda: str(self._places.unpacked))
        self._buttons = QWidget()
        self._buttons.setLayout(row(button(tr("Open the folder"), self._open_folder), copy))
        self.add(tr("Steps"), self._steps, self._buttons)
        hint = tr(
            "Pages from your browser are marked private, as they may be signed-in ones. Those of these sites are not. "
            "One to a line."
        )
        self.add(tr("Public sites"), self.lines("extension.public_sites", 60), hint=hint)
        self._show(None)

    def reload(self) -> None:
        super().reload()
        places = self._places
        self._looking.submit(
            lambda: checking.survey(places) if places.is_set_up else None, self._show, self.show_error
        )

    def _show(self, states: list[BrowserState] | None) -> None:
        """Show how the browsers stand. There are no states while the extension is not set up."""
        ready = [state.browser for state in states or () if not state.problem]
        if states is None:
            lines = [tr("The extension saves the page that you see, even one that needs you to sign in.")]
        else:
            lines = (
                [state.problem for state in states if state.problem]
                if states
                else [installing.no_browser_advice()]
            )
        if ready:
            names = ", ".join(browser.name for browser in ready)
            lines.insert(0, tr("kbtray is registered with {browsers}.", browsers=names))
        self._state.setText("\n".join(lines))
        change_role(self._state, "" if states is None or ready else "error")
        self._install.setText(tr("Install") if states is None else tr("Install again"))
        change_role(self._install, "" if ready else "primary")
        self._remove.setEnabled(states is not None)
        self._switch.setVisible(states is not None or self._switch.isChecked())
        self._buttons.setEnabled(states is not None)
        self._steps.setPlaceholderText(tr("Click Install, and the steps for your browsers appear here."))
        self._steps.setPlainText("\n\n".join(loading_steps(ready, self._places)) if ready else "")

    def _change(self, change: Callable[[Folders, SettingsFile], object]) -> None:
        def run() -> None:
            try:
                change(self.app.folders, self.app.settings_file)
            finally:  # A failure may have come after most of the work.
                on_gui(self.reload)

        self.apply(run)

    def _open_folder(self) -> None:
        in_background(
            partial(open_folder, self._places.unpacked, self.show_error_later), on_error=self.show_error
        )


def _install(folders: Folders, settings_file: SettingsFile) -> None:
    states = installing.install(folders, settings_file)
    if failures := [state.problem for state in states if state.is_fault]:
        raise KbtrayError("\n".join(failures))
