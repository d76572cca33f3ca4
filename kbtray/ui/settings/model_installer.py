"""This module holds the control that installs the search model, for the settings and the first run alike."""

from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from kbtray.app import App
from kbtray.core.errors import KbtrayError
from kbtray.core.i18n import tr
from kbtray.engine.status import VectorProgress, vector_progress
from kbtray.index.semantic.model import has_former_model, is_installed
from kbtray.ui.common.background import in_background, on_gui, timer
from kbtray.ui.common.widgets import Label, button, column, row

_REFRESH_MILLISECONDS = 2_000


class _Cancelled(KbtrayError):
    """The progress callback raises this to stop a download that the user has cancelled."""


class _ModelState(NamedTuple):
    is_installed: bool = False
    is_former: bool = False  # It is the default of earlier versions.
    progress: VectorProgress | None = None


class ModelInstaller(QWidget):
    """A ModelInstaller says whether the model is there, and downloads it. `role` gives its main button's look."""

    def __init__(self, app: App, role: str = "") -> None:
        super().__init__()
        self._app = app
        self._is_installing = False
        self._is_cancelled = False
        self._state = Label()
        self._error = Label(role="error")
        self._bar = QProgressBar(maximum=1000)
        # The same button cancels, so that the focus has no need to move.
        self._install = button("", self._install_or_cancel, role)
        self._mirror = button(tr("Install from a mirror"), partial(self._start, mirror=True))
        self._polling = timer(self, _REFRESH_MILLISECONDS, self._refresh, repeats=True)
        buttons = row(self._install, self._mirror, None)
        self.setLayout(column(self._state, self._bar, buttons, self._error, spacing=8))
        self._error.hide()
        self._show(_ModelState())

    def showEvent(self, _: QShowEvent) -> None:
        self._refresh()
        self._polling.start()

    def hideEvent(self, _: QHideEvent) -> None:
        self._polling.stop()

    def _refresh(self) -> None:
        def read() -> _ModelState:
            app = self._app
            return _ModelState(is_installed(app), has_former_model(app), vector_progress(app))

        in_background(read, self._show, self._show_error)

    def _show(self, state: _ModelState) -> None:
        can_install = state.is_former or not state.is_installed
        offer = tr("Install the new model") if state.is_former else tr("Install the model")
        self._install.setText(tr("Cancel") if self._is_installing else offer)
        self._install.setVisible(self._is_installing or can_install)
        self._mirror.setVisible(not self._is_installing and can_install)
        self._bar.setVisible(self._is_installing or bool(state.progress and not can_install))
        if self._is_installing:
            text = tr("Downloading. If it stops, it resumes from there.")
        elif state.is_former:
            text = tr(
                "A new model understands Chinese better than the one that you have. It is a download of about "
                "220 MB, and then reads your notes again in the background, the newest first."
            )
        elif not state.is_installed:
            text = tr(
                "With a model, search also finds notes that say the same in other words, or in another "
                "language. It is a download of about 220 MB, and runs on this computer."
            )
        elif state.progress:
            text = state.progress.without_label
            self._show_share(state.progress.done, state.progress.total)
        else:
            text = tr("The model is installed, and has read every note.")
        self._state.setText(text)

    def _show_share(self, done: int, total: int) -> None:
        self._bar.setValue(1000 * done // max(total, 1))

    def _install_or_cancel(self) -> None:
        if self._is_installing:
            self._is_cancelled = True
        else:
            self._start(mirror=False)

    def _start(self, *, mirror: bool) -> None:
        def progress(done: int, total: int) -> None:
            if self._is_cancelled:
                raise _Cancelled
            on_gui(self._show_share, done, total)

        self._is_installing, self._is_cancelled = True, False
        self._install.setFocus()
        self._error.hide()
        self._show(_ModelState())
        install = partial(self._app.indexer.install_model, mirror=mirror, progress=progress)
        in_background(install, self._on_ended, self._on_ended)

    def _on_ended(self, result: object) -> None:
        self._is_installing = False
        if isinstance(result, KbtrayError) and not isinstance(result, _Cancelled):
            self._show_error(result)
        self._refresh()

    def _show_error(self, error: KbtrayError) -> None:
        self._error.setText(str(error))
        self._error.show()
